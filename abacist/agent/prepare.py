"""What is settled about a question before the model sees it: its tools, its route and its templates."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field

from abacist.agent.context import Context
from abacist.agent.notebook import Notebook
from abacist.agent.settings import AgentSettings
from abacist.agent.steps import Note, Offered, Routed, Step, Tables
from abacist.agent.tools import Tool
from abacist.cancellation import Cancellation
from abacist.errors import InputError
from abacist.models import ToolSpec
from abacist.sandbox import tables
from abacist.templates import Template
from abacist.templates.matching import fitting


class UnreadableFilesError(InputError):
    """No question can be asked with these files."""


@dataclass(frozen=True)
class Briefing:
    tools: dict[str, Tool] = field(default_factory=dict)
    route: Routed | None = None
    templates: tuple[Template, ...] = ()
    tables: str = ""
    """The files' tables and columns, as the sandbox read them."""
    notice: str = ""
    """What was lost of the earlier questions' variables."""
    is_known: bool = False
    """Whether an earlier question in the history has described the files as they are now."""

    @property
    def specs(self) -> list[ToolSpec]:
        return [tool.spec for tool in self.tools.values()]

    @property
    def choice(self) -> str | None:
        return self.route.choice if self.route else None


def prepare(
    question: str, context: Context, notebook: Notebook, cancellation: Cancellation, told: Sequence[str] = ()
) -> Generator[Step, None, Briefing]:
    """`told` has the earlier questions as the model saw them, if the files haven't changed since the last."""
    settings, has_tables = context.settings, any(map(tables.is_table, notebook.files))
    if not (tools := context.toolbox.for_question(settings.mode, has_tables)):
        return Briefing(is_known=_is_known(notebook, "", told))
    if route := _route(question, settings, has_tables):
        yield route
    in_words = route and route.choice == "text"
    templates = fitting(question, context.catalog.templates()) if settings.templates and not in_words else []
    if templates:
        yield Offered.of(templates)
    for template in templates:
        notebook.define(template.source)
    described = _describe_tables(notebook, cancellation) if has_tables else ""
    is_known = _is_known(notebook, described, told)
    if described and not is_known:
        yield Tables(described)
    if notice := notebook.take_notice() or "":
        yield Note(notice)
    return Briefing(tools, route, tuple(templates), described, notice, is_known)


def _is_known(notebook: Notebook, described: str, told: Sequence[str]) -> bool:
    facts = [described, *(file.name for file in notebook.files)]
    return bool(notebook.files) and any(all(fact in question for fact in facts) for question in told)


def _route(question: str, settings: AgentSettings, has_tables: bool) -> Routed | None:
    if settings.mode != "auto":
        return None
    if settings.route == "sql" and not has_tables:
        raise InputError("The route sql needs a table. Give a CSV, TSV, Excel or SQLite file with --file.")
    if settings.route:
        return Routed.by_user(settings.route)
    if not settings.router:
        return None
    from abacist.router import advise

    advice = advise(question, has_tables=has_tables, weights=settings.router_weights)
    return Routed.by_router(advice.choice, advice.confidence)


def _describe_tables(notebook: Notebook, cancellation: Cancellation) -> str:
    result = notebook.run(tables.describe_block(notebook.files), cancellation, remember=False)
    if result.status == "ok":
        return result.stdout.strip()
    if all(map(tables.is_table, notebook.files)):
        raise UnreadableFilesError(f"No file could be read. {result.stderr.strip()[-2000:]}")
    return f"No table could be read. {result.stderr.strip()[-2000:]}"
