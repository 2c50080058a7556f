"""What the loop needs of a tool, and how a call reaches one."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from abacist.agent.notebook import Notebook
from abacist.agent.steps import Called, Step
from abacist.agent.transcript import cut_middle
from abacist.cancellation import Cancellation
from abacist.errors import InputError
from abacist.models import Call, ToolSpec

OUTPUT_CHARACTERS = 2000


@dataclass(frozen=True)
class Observation:
    """What the model is told."""

    text: str
    fault: str | None = None
    """If the call failed, a line that is the same whenever it fails that way."""


Calling = Generator[Step, None, Observation]


class Tool(Protocol):
    spec: ToolSpec
    description: str
    """For a prompt that offers tools in tags. Empty for a tool that the prompt explains itself."""

    def check(self, arguments: dict[str, Any]) -> Any:
        """What `call` takes, or an `InputError` that the model can act on."""

    def call(self, checked: Any, notebook: Notebook, cancellation: Cancellation) -> Calling: ...


def run_call(call: Call, tools: Mapping[str, Tool], notebook: Notebook, cancellation: Cancellation) -> Calling:
    """A call that no tool can take is a failure like any other, which the model is told of."""
    try:
        if not (tool := tools.get(call.name)):
            cause = f"There is no tool {call.name[:80]}." if call.name else "That call can't be read."
            raise InputError(f"{cause} " + (f"The tools are: {', '.join(tools)}." if tools else "Answer in words."))
        checked = tool.check(tool.spec.read(call))
    except InputError as error:
        fault = cut_middle(str(error), OUTPUT_CHARACTERS)
        yield Called(call.name[:80].upper(), call.arguments, fault, "error")
        return Observation(fault, fault)
    return (yield from tool.call(checked, notebook, cancellation))
