"""What is settled about a question before the model sees it: its tools, its route and its templates."""

from collections.abc import Generator
from dataclasses import dataclass, field

from abacist.agent.context import Context
from abacist.agent.notebook import Notebook
from abacist.agent.settings import AgentSettings
from abacist.agent.steps import Offered, Routed, Step, Tables
from abacist.agent.tools import Tool
from abacist.cancellation import Cancellation
from abacist.errors import InputError
from abacist.models import ToolSpec
from abacist.sandbox import tables
from abacist.templates import Template
from abacist.templates.matching import fitting


@dataclass(frozen=True)
class Briefing:
    tools: dict[str, Tool] = field(default_factory=dict)
    route: Routed | None = None
    templates: tuple[Template, ...] = ()
    tables: str = ""
    """The files' tables and columns, as the sandbox read them."""

    @property
    def specs(self) -> list[ToolSpec]:
        return [tool.spec for tool in self.tools.values()]

    @property
    def choice(self) -> str | None:
        return self.route.choice if self.route else None


def prepare(
    question: str, context: Context, notebook: Notebook, cancellation: Cancellation
) -> Generator[Step, None, Briefing]:
    settings, has_tables = context.settings, any(map(tables.is_table, notebook.files))
    if not (tools := context.toolbox.for_question(settings.mode, has_tables)):
        return Briefing()
    if route := _route(question, settings, has_tables):
        yield route
    in_words = route and route.choice == "text"
    templates = fitting(question, context.catalog.templates()) if settings.templates and not in_words else []
    if templates:
        yield Offered.of(templates)
    for template in templates:
        notebook.define(template.source)
    if described := _describe_tables(notebook, cancellation) if has_tables else "":
        yield Tables(described)
    return Briefing(tools, route, tuple(templates), described)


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
    if result.status != "ok":
        return "The files could not be read as tables. " + result.stderr.strip().rpartition("\n")[2]
    return result.stdout.strip()
