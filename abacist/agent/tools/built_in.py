"""Python and SQL in the sandbox, and the solver."""

from collections.abc import Generator

from abacist import solver
from abacist.agent.notebook import Notebook
from abacist.agent.steps import Code, Query, Ran, Solved, Step
from abacist.agent.tools.protocol import OUTPUT_CHARACTERS, Observation
from abacist.agent.transcript import cut_middle
from abacist.cancellation import Cancellation
from abacist.sandbox import Result, tables
from abacist.wolfram import Wolfram

Calling = Generator[Step, None, Observation]


class CodeTool:
    tag, description = "CODE", ""

    def call(self, source: str, notebook: Notebook, cancellation: Cancellation) -> Calling:
        yield Code(source)
        return (yield from _run(source, notebook, cancellation))


class SqlTool:
    tag, description = "SQL", ""

    def call(self, source: str, notebook: Notebook, cancellation: Cancellation) -> Calling:
        yield Query(source)
        return (yield from _run(tables.query_block(source, notebook.files), notebook, cancellation))


class SolveTool:
    tag, description = "SOLVE", ""

    def __init__(self, fallback: Wolfram | None) -> None:
        self._fallback = fallback

    def call(self, source: str, notebook: Notebook, cancellation: Cancellation) -> Calling:
        solution = solver.solve(source, fallback=self._fallback)
        yield Solved(source, solution)
        if solution.status in ("invalid", "unsolved"):
            return Observation(f"Not solved: {solution.error}\nUse <CODE> instead.", solution.status)
        lines = [f"Read as: {solution.read_as}", solution.answer, solution.approximation, *solution.conditions]
        if not solution.complete:
            lines.append("There may be other solutions.")
        return Observation(cut_middle("\n".join(filter(None, lines)), OUTPUT_CHARACTERS))


def _run(code: str, notebook: Notebook, cancellation: Cancellation) -> Calling:
    result = notebook.run(code, cancellation)
    yield Ran.of(result)
    fault = None if result.status == "ok" else result.stderr.strip().rpartition("\n")[2] or result.status
    return Observation(_describe(result), fault)


def _describe(result: Result) -> str:
    shown = result.value or (None if result.stdout.strip() else result.assigned)
    output = "\n".join(part.rstrip() for part in (result.stdout, shown) if part)
    lines = [cut_middle(output, OUTPUT_CHARACTERS), cut_middle(result.stderr.rstrip(), OUTPUT_CHARACTERS // 2)]
    if result.files:
        lines.append(cut_middle("Given to the user: " + ", ".join(file.name for file in result.files), 400))
    return "\n".join(filter(None, lines)) or "The code printed nothing. Print the values that you need."
