"""What the commands that use the agent share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from abacist.agent import Agent, AgentSettings
from abacist.cli.options import option
from abacist.sandbox import Sandbox, SandboxSettings

Files = Annotated[list[Path] | None, option("--file", "A file for the code's working folder. Repeatable.")]
SaveTo = Annotated[Path, option("--save-to", "Where plots and written files are saved.")]


@contextmanager
def open_agent(settings: AgentSettings, limits: SandboxSettings) -> Iterator[Agent]:
    with Sandbox(**limits.model_dump()) as sandbox, Agent(sandbox=sandbox, **settings.model_dump()) as agent:
        yield agent
