"""What the model can call, each by its tag."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Protocol

from abacist import solver
from abacist.agent.cancellation import Cancellation
from abacist.agent.notebook import Notebook
from abacist.agent.settings import Mode
from abacist.agent.steps import Code, Ran, Solved, Step
from abacist.agent.transcript import cut_middle
from abacist.sandbox import Result

OUTPUT_CHARACTERS = 2000


@dataclass(frozen=True)
class Observation:
    """What the model is told."""

    text: str
    fault: str | None = None
    """If the call failed, a line that is the same whenever it fails that way."""


class Tool(Protocol):
    tag: str

    def call(self, source: str) -> Generator[Step, None, Observation]: ...


@dataclass
class CodeTool:
    notebook: Notebook
    cancellation: Cancellation
    tag: str = "CODE"

    def call(self, source: str) -> Generator[Step, None, Observation]:
        yield Code(source)
        result = self.notebook.run(source, self.cancellation)
        yield Ran.of(result)
        fault = None if result.status == "ok" else result.stderr.strip().rpartition("\n")[2] or result.status
        return Observation(_describe(result), fault)


@dataclass
class SolveTool:
    tag: str = "SOLVE"

    def call(self, source: str) -> Generator[Step, None, Observation]:
        solution = solver.solve(source)
        yield Solved(source, solution)
        if solution.status in ("invalid", "unsolved"):
            return Observation(f"Not solved: {solution.error}\nUse <CODE> instead.", solution.status)
        lines = [f"Read as: {solution.read_as}", solution.answer, solution.approximation, *solution.conditions]
        if not solution.complete:
            lines.append("There may be other solutions.")
        return Observation(cut_middle("\n".join(filter(None, lines)), OUTPUT_CHARACTERS))


def tools_for(mode: Mode, notebook: Notebook, cancellation: Cancellation) -> dict[str, Tool]:
    code = CodeTool(notebook, cancellation)
    tools: dict[Mode, list[Tool]] = {"auto": [code, SolveTool()], "code": [code], "text": []}
    return {tool.tag: tool for tool in tools[mode]}


def _describe(result: Result) -> str:
    shown = result.value or (None if result.stdout.strip() else result.assigned)
    output = "\n".join(part.rstrip() for part in (result.stdout, shown) if part)
    lines = [cut_middle(output, OUTPUT_CHARACTERS), cut_middle(result.stderr.rstrip(), OUTPUT_CHARACTERS // 2)]
    if result.files:
        lines.append(cut_middle("Given to the user: " + ", ".join(file.name for file in result.files), 400))
    return "\n".join(filter(None, lines)) or "The code printed nothing. Print the values that you need."
