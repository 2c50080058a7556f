"""Put questions to an agent in this process."""

import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Protocol

from abacist.agent import Agent, AgentSettings, Answer, Conversation, Stream
from abacist.errors import CancelledError, InputError
from abacist.eval.questions import Question
from abacist.eval.records import Record
from abacist.sandbox import File, Sandbox, SandboxSettings

CANCEL_SECONDS = 3


class Evaluator(Protocol):
    concurrency: int

    def ask(self, question: Question, files: Sequence[File], seed: int) -> Record:
        """The answer, not yet graded. Safe from `concurrency` threads."""

    def close(self) -> None: ...


class LocalEvaluator:
    def __init__(self, settings: AgentSettings, limits: SandboxSettings, concurrency: int) -> None:
        self.concurrency = concurrency
        self._streams: set[Stream] = set()
        self._closed = False
        # An answer holds its container while the model writes, so a wait for one is long and no failure.
        pool = {"pool_wait": max(limits.pool_wait, min(settings.max_seconds, 86_400))}
        if limits.pool_size == SandboxSettings.model_fields["pool_size"].default:
            pool["pool_size"] = max(limits.pool_size, concurrency)
        with ExitStack() as stack:
            sandbox = stack.enter_context(Sandbox(**limits.model_copy(update=pool).model_dump()))
            # A template of the user's own may have come from one of these very questions.
            self.agent = stack.enter_context(Agent(sandbox=sandbox, own_templates=(), **dict(settings)))
            self.agent.load_model()  # now, so that no question's time includes it
            self._resources = stack.pop_all()

    def ask(self, question: Question, files: Sequence[File], seed: int) -> Record:
        stream = Conversation(self.agent.context.with_settings(seed=seed), (), files).stream(question.prompt, last=True)
        self._streams.add(stream)
        try:
            if self._closed:
                raise CancelledError("The run was stopped.")
            return Record.of(question, stream.answer())
        except InputError as error:  # such as a file that is no table, which shouldn't stop the other questions
            return Record.of(question, Answer("error", error=str(error)))
        finally:
            self._streams.discard(stream)

    def close(self) -> None:
        """Cancel what is under way, without waiting long for an endpoint that is silent."""
        self._closed = True
        closers = [threading.Thread(target=stream.close, daemon=True) for stream in list(self._streams)]
        for closer in closers:
            closer.start()
        deadline = time.monotonic() + CANCEL_SECONDS
        for closer in closers:
            closer.join(max(deadline - time.monotonic(), 0))
        self._resources.close()
