"""What the loop needs of a tool."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Protocol

from abacist.agent.notebook import Notebook
from abacist.agent.steps import Step
from abacist.cancellation import Cancellation

OUTPUT_CHARACTERS = 2000


@dataclass(frozen=True)
class Observation:
    """What the model is told."""

    text: str
    fault: str | None = None
    """If the call failed, a line that is the same whenever it fails that way."""


class Tool(Protocol):
    tag: str
    description: str
    """For the system prompt. Empty for a tool that the prompt explains itself."""

    def call(
        self, source: str, notebook: Notebook, cancellation: Cancellation
    ) -> Generator[Step, None, Observation]: ...
