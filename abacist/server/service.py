"""What the HTTP API, the page and the MCP server all do, and the limits that they share."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import Any, Self, TypeVar

from abacist import solver
from abacist.agent import Agent, Answer, Conversation, Step, Stream
from abacist.agent.context import Context
from abacist.agent.conversation import MessageLike
from abacist.cancellation import Cancellation
from abacist.sandbox import File, Result, Sandbox
from abacist.server.sessions import KeptSession, Sessions
from abacist.server.settings import ServerSettings
from abacist.server.work import Work
from abacist.solver import CheckedWorking, Solution
from abacist.templates import Template
from abacist.templates.catalog import TemplateCatalog
from abacist.worker import MAX_WORKERS

T = TypeVar("T")


class Service:
    """For use from one event loop. The agent stays the caller's to close."""

    def __init__(self, agent: Agent, settings: ServerSettings) -> None:
        self.agent, self.settings = agent, settings
        self.encoding = agent.settings.encoding
        # A question holds its container while the model writes, so callers' own code gets other containers.
        limits = agent.sandbox.settings
        roomier = limits.model_copy(update={"pool_size": limits.pool_size + settings.max_sessions})
        self.sandbox = Sandbox(**roomier.model_dump())
        self.sessions = Sessions(self.sandbox, settings.max_sessions, settings.session_ttl)
        self.work = Work(settings.max_queue)
        self.outcomes: Counter[tuple[str, str]] = Counter()
        self.tokens: Counter[str] = Counter()
        self._questions = asyncio.Semaphore(settings.max_questions)
        self._blocks = asyncio.Semaphore(limits.pool_size)
        self._problems = asyncio.Semaphore(MAX_WORKERS)

    def context(self, templates: Sequence[Template] = (), max_tokens: int | None = None, **choices: Any) -> Context:
        """The agent's model and sandbox, with a caller's choices, which can lower the token budget but not raise it.

        Beside the built-in templates it has only the caller's, and never those that the operator has stored.
        """
        context = self.agent.context
        choices["max_tokens"] = max_tokens and min(max_tokens, context.max_tokens)
        context = context.with_settings(**{name: value for name, value in choices.items() if value is not None})
        return replace(context, catalog=TemplateCatalog(templates))

    def conversation(
        self,
        history: Sequence[MessageLike] = (),
        files: Sequence[File] = (),
        templates: Sequence[Template] = (),
        **choices: Any,
    ) -> Conversation:
        return Conversation(self.context(templates, **choices), history, files)

    async def follow(self, stream: Stream) -> AsyncGenerator[Step, None]:
        async with aclosing(self.work.steps(self._questions, stream)) as steps:
            async for step in steps:
                if isinstance(step, Answer):
                    self.outcomes["question", step.status] += 1
                    self.tokens.update(prompt=step.usage.prompt_tokens, completion=step.usage.completion_tokens)
                yield step

    async def answer(self, stream: Stream) -> Answer:
        return [step async for step in self.follow(stream) if isinstance(step, Answer)][-1]

    async def run(self, code: str, files: Sequence[File] = ()) -> Result:
        """Run one block in a fresh session."""
        return await self.run_job(partial(self.sandbox.run, code, files))

    async def run_in(self, session: KeptSession, code: str, fresh: bool = False, files: Sequence[File] = ()) -> Result:
        return await self.run_job(partial(session.run, code, fresh, files), session.lane)

    async def run_job(
        self, job: Callable[..., Result], lane: asyncio.Semaphore | None = None, *, bulk: bool = False
    ) -> Result:
        """The job runs code in the sandbox, and takes the keyword `cancellation`."""
        cancellation = Cancellation()
        job = partial(job, cancellation=cancellation)
        result = await self.work.run(lane or self._blocks, job, cancellation.request, bulk=bulk)
        self.outcomes["block", result.status] += 1
        return result

    async def solve(self, problem: str, **options: Any) -> Solution:
        wolfram = self.agent.context.toolbox.wolfram
        solution = await self.calculate(lambda: solver.solve(problem, fallback=wolfram, **options))
        self.outcomes["problem", solution.status] += 1
        return solution

    async def check(self, working: str | Sequence[str]) -> CheckedWorking:
        report = await self.calculate(lambda: solver.check_working(working))
        self.outcomes["working", report.status] += 1
        return report

    async def calculate(self, job: Callable[[], T], *, bulk: bool = False) -> T:
        """For the solver's and the grader's work, which a hang-up stops."""
        cancellation = Cancellation()

        def while_wanted() -> T:
            with cancellation.ambient():
                return job()

        return await self.work.run(self._problems, while_wanted, cancellation.request, bulk=bulk)

    def close(self) -> None:
        self.work.abandon()
        self.sandbox.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
