"""The agent that users hold: a model, a sandbox and settings, shared by any number of questions."""

from collections.abc import Callable, Iterable
from typing import Any, Self, Unpack

from abacist.agent.context import Context
from abacist.agent.conversation import Conversation, MessageLike
from abacist.agent.keeping import template_from
from abacist.agent.scorers import Scorer, find_scorer
from abacist.agent.settings import AgentOptions, AgentSettings
from abacist.agent.steps import Answer
from abacist.agent.stream import Stream
from abacist.agent.tools import Toolbox
from abacist.models import Model
from abacist.models.loading import LazyModel
from abacist.prompts import Prompts
from abacist.sandbox import Sandbox
from abacist.sandbox.file import Files, read_files
from abacist.templates import Template, TemplateStore
from abacist.templates.catalog import TemplateCatalog
from abacist.threads import run_async


class Agent:
    """Safe from many threads. Nothing is loaded or started until a question needs it.

    `model` and `scorer` take a name, or an object of your own. `sandbox` takes a back end's name, or a `Sandbox`
    that stays yours to close. `tools` takes functions of your own, and `own_templates` takes the place of those that
    you have stored. The other arguments are the fields of `AgentSettings`.
    """

    def __init__(
        self,
        model: str | Model | None = None,
        *,
        sandbox: str | Sandbox | None = None,
        scorer: str | Scorer | None = None,
        tools: str | Iterable[Callable[..., object]] | None = None,
        own_templates: TemplateStore | Iterable[Template] | None = None,
        **settings: Unpack[AgentOptions],
    ) -> None:
        named = {"model": model, "scorer": scorer, "tools": tools}
        values: dict[str, Any] = {**settings, **{key: name for key, name in named.items() if isinstance(name, str)}}
        self.settings = AgentSettings(**values)
        self._owns_sandbox = not isinstance(sandbox, Sandbox)
        self.context = Context(
            settings=self.settings,
            prompts=Prompts(self.settings.prompts),
            scorer=scorer if callable(scorer) else find_scorer(self.settings.scorer),
            toolbox=Toolbox(self.settings.tools if tools is None else tools),
            catalog=TemplateCatalog(TemplateStore() if own_templates is None else own_templates),
            model=LazyModel(self.settings, None if isinstance(model, str) else model),
            sandbox=sandbox if isinstance(sandbox, Sandbox) else Sandbox(backend=sandbox) if sandbox else Sandbox(),
        )
        self.sandbox = self.context.sandbox

    def ask(self, question: str, history: Iterable[MessageLike] = (), files: Files = ()) -> Answer:
        return self.stream(question, history, files).answer()

    async def ask_async(self, question: str, history: Iterable[MessageLike] = (), files: Files = ()) -> Answer:
        """Cancelling the task stops the model and the code."""
        return [step async for step in self.stream(question, history, files) if isinstance(step, Answer)][-1]

    def stream(self, question: str, history: Iterable[MessageLike] = (), files: Files = ()) -> Stream:
        """The steps as they happen, ending with an `Answer`. Closing the stream cancels the work."""
        return self.conversation(history, files).stream(question, last=True)

    def conversation(self, history: Iterable[MessageLike] = (), files: Files = ()) -> Conversation:
        """For several questions that share their history, variables and files."""
        return Conversation(self.context, history, read_files(files, self.settings.encoding))

    def make_template(self, name: str, question: str, answer: Answer) -> Template:
        """The answer's code as a function of the question's numbers, tried in the sandbox, for a store to keep."""
        return template_from(name, question, answer.code, self.sandbox, self.context.catalog.templates())

    def load_model(self) -> Model:
        """Load the model now, if it isn't loaded."""
        return self.context.model.caller().model

    def close(self) -> None:
        if self._owns_sandbox:
            self.sandbox.close()
        self.context.model.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await run_async(lambda _: self.close())
