"""The Model Context Protocol server: the sandbox, the solver and the agent as another assistant's tools."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import aclosing, contextmanager
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent, ToolAnnotations
from pydantic import Field

from abacist.agent.shortcut import working
from abacist.agent.steps import Answer, Delta, Ran
from abacist.agent.transcript import cut_middle
from abacist.errors import AbacistError
from abacist.sandbox import File, Result
from abacist.server import narration, schemas
from abacist.server.service import Service
from abacist.server.sessions import KeptSession

OUTPUT_CHARACTERS = 20_000
PROGRESS_SECONDS = 5

Files = Annotated[list[schemas.GivenFile], Field(description="Data files to put in the working folder.")]


def create_server(service: Service) -> MCPServer:
    tools, limits = _Tools(service), service.sandbox.settings
    server = MCPServer(
        "abacist",
        title="Abacist",
        version=version("abacist"),
        instructions="Compute instead of guessing: `solve` for equations and calculus, `run_python` for other maths.",
        log_level="WARNING",
    )
    run_python = (
        "Run Python in a sandbox with math, numpy, scipy, sympy, pandas, statsmodels and matplotlib. Returns what is "
        "printed, the last expression's value, and plots as images. Variables last between calls. A call has "
        f"{limits.timeout:g} s and {limits.memory_mb} MiB{'' if limits.network else ', and no network'}."
    )
    contained = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=limits.network)
    server.add_tool(tools.run_python, description=run_python, annotations=contained)
    server.add_tool(tools.solve, annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
    server.add_tool(tools.ask, annotations=contained)
    return server


class _Tools:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._session = KeptSession(service.sandbox)

    async def run_python(
        self,
        code: schemas.Text,
        fresh: Annotated[bool, Field(description="Forget the earlier variables and files first.")] = False,
    ) -> CallToolResult:
        with _told_to_caller():
            result = await self._service.run_in(self._session, code, fresh)
        content = [_text(narration.output_of(result, OUTPUT_CHARACTERS)), *_images(narration.plots(result))]
        return CallToolResult(content=content, structured_content=_summary(result), is_error=result.status != "ok")

    async def solve(
        self,
        problem: Annotated[schemas.Problem, Field(description="Such as `x^2 - 5x + 6 = 0` or `x+y=3; x-y=1`.")],
        unknowns: Annotated[list[schemas.Name] | None, Field(description="What to solve for.")] = None,
        domain: Annotated[schemas.Name, Field(description="real, complex, or an interval such as [0, 2pi).")] = "real",
        variable: Annotated[schemas.Name | None, Field(description="The independent variable in calculus.")] = None,
    ) -> CallToolResult:
        """Solve an equation, inequality, system or calculus problem exactly, in checked steps. Takes text or LaTeX."""
        with _told_to_caller():
            solution = await self._service.solve(problem, unknowns=unknowns, domain=domain, variable=variable)
        content: list[ContentBlock] = [_text(working(solution))]
        return CallToolResult(content=content, structured_content=solution.to_dict(), is_error=not solution.answer)

    async def ask(self, question: schemas.Problem, context: Context, files: Files = []) -> CallToolResult:  # noqa: B006
        """Hand a maths question in words to Abacist's own model, which reasons, computes and shows its work."""
        narrator, told = narration.Narrator(images=False, ends_with_verdict=True), []
        with _told_to_caller(), _reporting_progress(context):
            stream = self._service.conversation(files=[file.read() for file in files]).stream(question, last=True)
            async with aclosing(self._service.follow(stream)) as steps:
                async for step in steps:
                    told += [] if isinstance(step, Delta) else [narrator.tell(step)]
        assert isinstance(step, Answer)
        if step.error:
            raise ToolError(step.error)
        plots = [plot for each in step.steps if isinstance(each, Ran) for plot in narration.plots(each)]
        summary = {name: value for name, value in step.to_dict().items() if name in schemas.OUTCOME}
        return CallToolResult(content=[_text("".join(told)), *_images(plots)], structured_content=summary)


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
    """Some clients show this to their model as text, so it is cut short and leaves out the files' content."""
    fields = result.to_dict() | {"files": [{"name": f.name, "media_type": f.media_type} for f in result.files]}
    long = {name: text for name, text in fields.items() if isinstance(text, str) and len(text) > OUTPUT_CHARACTERS}
    cut = {name: cut_middle(text, OUTPUT_CHARACTERS) for name, text in long.items()}
    return fields | cut | {"truncated": result.truncated or bool(cut)}


def _text(text: str) -> TextContent:
    return TextContent(type="text", text=text.encode(errors="replace").decode())


def _images(files: Iterable[File]) -> list[ContentBlock]:
    return [ImageContent(type="image", data=file.to_dict()["base64"], mime_type=file.media_type) for file in files]
