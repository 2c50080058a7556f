"""The tools that an MCP client is offered."""

import asyncio
from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from dataclasses import replace
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ToolAnnotations
from pydantic import Field

from abacist.agent import Stream
from abacist.agent.shortcut import working
from abacist.agent.steps import Answer, Delta
from abacist.agent.transcript import cut_middle
from abacist.errors import AbacistError
from abacist.sandbox import Result
from abacist.sandbox.session import MAX_GIVEN_FILES
from abacist.server import narration, schemas
from abacist.server.mcp.jobs import Jobs
from abacist.server.mcp.results import tool_result
from abacist.server.mcp.variables import Variables
from abacist.server.service import Service

OUTPUT_CHARACTERS = 20_000
PROGRESS_SECONDS = 5
FILES_KB = 1024

Files = Annotated[
    list[schemas.GivenFile], Field(max_length=MAX_GIVEN_FILES, description="Files to put in the working folder.")
]
FilesKb = Annotated[int, Field(ge=0, description="Most KiB of plots and written files to send back.")]


def create_server(service: Service) -> MCPServer:
    tools, limits = _Tools(service), service.sandbox.settings
    server = MCPServer(
        "abacist",
        title="Abacist",
        version=version("abacist"),
        instructions="Compute instead of guessing: `solve` for algebra, calculus and matrices, `check_working` for a "
        "student's steps, and `run_python` for other maths and for data.",
        log_level="WARNING",
    )
    run_python = (
        f"Run Python in a sandbox with {service.agent.context.libraries}. Returns what is "
        "printed, the last expression's value, plots, and the files that it wrote. Variables and files last between "
        f"calls. A call has {limits.timeout:g} s and {limits.memory_mb} MiB"
        f"{'' if limits.network else ', and no network'}."
    )
    contained = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=limits.network)
    harmless = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    server.add_tool(tools.run_python, description=run_python, annotations=contained)
    server.add_tool(tools.solve, annotations=harmless)
    server.add_tool(tools.check_working, annotations=harmless)
    server.add_tool(tools.ask, annotations=contained)
    server.add_tool(tools.wait, annotations=harmless)
    return server


class _Tools:
    def __init__(self, service: Service) -> None:
        self._service, self._variables = service, Variables(service)
        self._jobs: Jobs[CallToolResult] = Jobs(service.settings.session_ttl)

    async def run_python(
        self,
        code: schemas.Text,
        context: Context,
        fresh: Annotated[bool, Field(description="Forget the earlier variables and files first.")] = False,
        files: Files = [],  # noqa: B006
        max_files_kb: FilesKb = FILES_KB,
    ) -> CallToolResult:
        with _told_to_caller():
            given = [file.read(self._service.encoding) for file in files]
            result = await self._variables.run(context, code, fresh, given)
        text, failed = narration.output_of(result, OUTPUT_CHARACTERS), result.status != "ok"
        return tool_result(text, _summary(result), is_error=failed, files=result.files, most_kb=max_files_kb)

    async def solve(
        self,
        problem: Annotated[
            schemas.Problem,
            Field(description="Such as `x^2 - 5x + 6 = 0`, `x+y=3; x-y=1`, `factor x^3 - 8` or `lim x->0 sin(x)/x`."),
        ],
        unknowns: Annotated[list[schemas.Name] | None, Field(description="What to solve for.")] = None,
        domain: Annotated[schemas.Name, Field(description="real, complex, or an interval such as [0, 2pi).")] = "real",
        variable: Annotated[schemas.Name | None, Field(description="The independent variable in calculus.")] = None,
    ) -> CallToolResult:
        """Work a maths problem exactly, in checked steps. Takes text or LaTeX, with an instruction in words.

        Solve equations, inequalities, systems and differential equations. Evaluate, simplify, expand, factor, divide
        polynomials, find partial fractions, expand or condense logarithms. Find a function's domain, inverse or
        critical points; derivatives, integrals, limits, sums, convergence and Taylor polynomials; a matrix's
        determinant, inverse, rank, row reduction, eigenvalues and eigenvectors. It doesn't read word problems.
        """
        with _told_to_caller():
            solution = await self._service.solve(problem, unknowns=unknowns, domain=domain, variable=variable)
        text = working(solution)
        return tool_result(text, solution.to_dict() | {"working": text}, is_error=not solution.answer)

    async def check_working(
        self, working: Annotated[schemas.Problem, Field(description="The problem, and then one line of working a row.")]
    ) -> CallToolResult:
        """Check a student's working: name the first line that doesn't follow, say why, and give a right next step."""
        with _told_to_caller():
            report = await self._service.check(working)
        return tool_result(report.text, report.to_dict(), is_error=report.status == "invalid")

    async def ask(
        self,
        question: schemas.Problem,
        context: Context,
        files: Files = [],  # noqa: B006
        max_files_kb: FilesKb = FILES_KB,
    ) -> CallToolResult:
        """Hand a maths question in words to Abacist's own model, which reasons, computes and shows its work.

        If it needs more than 25 s, the result has the status `working` and a `job`, to pass to `wait`.
        """
        with _told_to_caller():
            given = [file.read(self._service.encoding) for file in files]
            stream = self._service.conversation(files=given).stream(question, last=True)
        job = self._jobs.start(self._answer(stream, max_files_kb))
        try:
            return await self.wait(job, context)
        except asyncio.CancelledError:
            self._jobs.forget(job)  # The caller never learnt its id.
            raise

    async def wait(self, job: schemas.Name, context: Context) -> CallToolResult:
        """Wait up to 25 s for the answer to a slow `ask`. Call it again for as long as the status is `working`."""
        with _told_to_caller(), _reporting_progress(context):
            if result := await self._jobs.wait(job):
                return result
        text = f'There is no answer yet. Call the tool `wait` with {{"job": "{job}"}}, and don\'t ask again.'
        return tool_result(text, {"status": "working", "job": job, "text": text})

    async def _answer(self, stream: Stream, max_files_kb: int) -> CallToolResult:
        narrator, told = narration.Narrator(images=False, ends_with_verdict=True), []
        async with aclosing(self._service.follow(stream)) as steps:
            async for step in steps:
                told += [] if isinstance(step, Delta) else [narrator.tell(step)]
        assert isinstance(step, Answer)
        if step.error:
            raise ToolError(step.error)
        work = "".join(told)
        fields = schemas.outcome_of(step) | {"working": work}
        return tool_result(work, fields, files=narration.written_files(step), most_kb=max_files_kb)


@contextmanager
def _told_to_caller() -> Iterator[None]:
    """The SDK hides the message of any error but its own."""
    try:
        yield
    except AbacistError as error:
        raise ToolError(str(error)) from None


@contextmanager
def _reporting_progress(context: Context) -> Iterator[None]:
    """Many clients give up on a call that stays silent for a minute, which a model on a CPU often needs."""

    async def report() -> None:
        seconds = 0
        while True:
            await context.report_progress(seconds, message="Working on the question")
            await asyncio.sleep(PROGRESS_SECONDS)
            seconds += PROGRESS_SECONDS

    reporting = asyncio.create_task(report())
    try:
        yield
    finally:
        reporting.cancel()


def _summary(result: Result) -> dict[str, Any]:
    """Some clients show this to their model as text, so it is cut short as the content is."""
    fields = replace(result, files=()).to_dict()
    long = {name: text for name, text in fields.items() if isinstance(text, str) and len(text) > OUTPUT_CHARACTERS}
    cut = {name: cut_middle(text, OUTPUT_CHARACTERS) for name, text in long.items()}
    return fields | cut | {"truncated": result.truncated or bool(cut)}
