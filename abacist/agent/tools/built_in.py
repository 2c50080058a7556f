"""Python and SQL in the sandbox, and the solver."""

from typing import Any

from abacist import solver
from abacist.agent.notebook import Notebook
from abacist.agent.steps import Code, Query, Ran, Solved
from abacist.agent.tools.protocol import OUTPUT_CHARACTERS, Calling, Observation
from abacist.agent.transcript import cut_middle
from abacist.cancellation import Cancellation
from abacist.errors import InputError
from abacist.models import ToolSpec
from abacist.sandbox import Result, tables
from abacist.wolfram import Wolfram

_PYTHON = (
    "Run Python in a sandbox. Gives what is printed. Variables are kept between calls, and plots are shown to the user."
)
_SQL = "Run a SQLite query over the attached tables. It also has median, stddev, corr, sqrt, year and month."
_SOLVE = "Solve one problem of algebra or calculus exactly, such as `x^2 - 5x + 6 = 0` or `integrate x sin x dx`."


def _taking_text(name: str, tag: str, parameter: str, description: str) -> ToolSpec:
    schema = {"type": "object", "properties": {parameter: {"type": "string"}}, "required": [parameter]}
    return ToolSpec(name, tag, description, schema)


class _TextTool:
    spec: ToolSpec
    description = ""

    @property
    def tag(self) -> str:
        return self.spec.tag

    def check(self, arguments: dict[str, Any]) -> str:
        (parameter,) = self.spec.parameters["required"]
        if not isinstance(text := arguments.get(parameter), str):
            raise InputError(f"The tool {self.spec.name} needs the argument {parameter}, as text.")
        return text


class CodeTool(_TextTool):
    spec = _taking_text("python", "CODE", "code", _PYTHON)

    def call(self, checked: str, notebook: Notebook, cancellation: Cancellation) -> Calling:
        yield Code(checked)
        return (yield from _run(checked, notebook, cancellation))


class SqlTool(_TextTool):
    spec = _taking_text("sql", "SQL", "query", _SQL)

    def call(self, checked: str, notebook: Notebook, cancellation: Cancellation) -> Calling:
        yield Query(checked)
        return (yield from _run(tables.query_block(checked, notebook.files), notebook, cancellation))


class SolveTool(_TextTool):
    spec = _taking_text("solve", "SOLVE", "problem", _SOLVE)

    def __init__(self, fallback: Wolfram | None) -> None:
        self._fallback = fallback

    def call(self, checked: str, notebook: Notebook, cancellation: Cancellation) -> Calling:
        with cancellation.ambient():
            solution = solver.solve(checked, fallback=self._fallback)
        yield Solved(checked, solution)
        if solution.status in ("invalid", "unsolved"):
            return Observation(f"Not solved: {solution.error}\nUse Python instead.", solution.status)
        lines = [f"Read as: {solution.read_as}", solution.answer, solution.approximation]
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
