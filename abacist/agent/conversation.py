"""Questions that share a history and variables, and the way that each takes to its answer."""

import os
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any, Self

from abacist.agent.context import Context
from abacist.agent.loop import Attempt
from abacist.agent.notebook import Notebook
from abacist.agent.opening import opening
from abacist.agent.prepare import prepare
from abacist.agent.shortcut import shortcut
from abacist.agent.steps import Answer, Delta, Step, Usage
from abacist.agent.strategies import STRATEGIES
from abacist.agent.stream import Stream
from abacist.agent.task import Task
from abacist.agent.verdict import judge
from abacist.cancellation import Cancellation
from abacist.errors import ContextOverflowError, InputError, ModelError, SandboxError
from abacist.models import Message
from abacist.sandbox import File

MAX_QUESTION_CHARACTERS = 100_000

MessageLike = Message | Mapping[str, Any]
FileLike = File | str | os.PathLike[str]


class Conversation:
    """One question at a time. It holds a container from its first block of code until it is closed."""

    def __init__(self, context: Context, history: Iterable[MessageLike] = (), files: Iterable[FileLike] = ()) -> None:
        self._context = context
        self.history = [Message.of(message) for message in history]
        self.notebook = Notebook(context.sandbox, _read_files(files, context.settings.encoding))

    def ask(self, question: str) -> Answer:
        return self.stream(question).answer()

    def stream(self, question: str, *, last: bool = False) -> Stream:
        """With `last`, no question will follow, so the variables are dropped when the stream ends."""
        _check(question)
        cancellation = Cancellation()
        return Stream(self._recorded(self._answer(question.strip(), cancellation), last), cancellation)

    def close(self) -> None:
        self.notebook.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _recorded(self, steps: Generator[Step, None, None], last: bool) -> Generator[Step, None, None]:
        """Give the answer its steps and time."""
        started, kept = time.monotonic(), []
        try:
            with closing(steps):
                for step in steps:
                    if isinstance(step, Answer):
                        break
                    if not isinstance(step, Delta):
                        kept.append(step)
                    yield step
        finally:
            if last:
                self.notebook.discard()
        assert isinstance(step, Answer)
        yield replace(step, steps=tuple(kept), seconds=round(time.monotonic() - started, 3))

    def _answer(self, question: str, cancellation: Cancellation) -> Generator[Step, None, None]:
        solved = None if self.notebook.files else (yield from shortcut(question, self.history, self._context))
        if solved:
            answer, work = solved
            self.history += [Message("user", question), Message("assistant", work)]
            yield answer
        else:
            yield from self._ask_model(question, cancellation)

    def _ask_model(self, question: str, cancellation: Cancellation) -> Iterator[Step]:
        context, task = self._context, None
        if context.settings.mode != "text":
            context.sandbox.warm()
        try:
            briefing = yield from prepare(question, context, self.notebook, cancellation)
            native = context.model.caller().native_tools and bool(briefing.tools)
            task = Task(question, briefing, context, cancellation)
            start = Attempt(task, opening(task, self.history, self.notebook, native), self.notebook)
            attempts = yield from STRATEGIES[context.strategy](start)
        except (ModelError, SandboxError) as error:
            usage, overflowed = task.usage if task else Usage(), isinstance(error, ContextOverflowError)
            yield Answer("error", usage=usage, error=str(error), overflowed=overflowed)
            return
        best, judgement = attempts[0], judge(attempts)
        said = task.spelled([best.transcript.question, *best.transcript.work])
        self.history += [message.without_reasoning() for message in said]
        self.notebook, outcome = best.notebook, best.candidate
        yield Answer(
            outcome.status,
            outcome.answer,
            outcome.text,
            usage=task.usage,
            code=outcome.code,
            verdict=judgement.verdict,
            reason=judgement.reason,
            alternatives=judgement.alternatives,
            messages=tuple(best.messages),
            tools=tuple(briefing.specs if best.transcript.native else ()),
        )


def _check(question: str) -> None:
    if not isinstance(question, str) or not question.strip():
        raise InputError("The question is empty.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"The question is longer than {MAX_QUESTION_CHARACTERS:,} characters. Give data with --file.")
    if question.encode(errors="ignore").decode() != question:
        raise InputError("The question holds bytes that aren't text. Check the terminal's encoding.")


def _read_files(files: Iterable[FileLike], encoding: str) -> list[File]:
    read = [file if isinstance(file, File) else File.read(file, encoding) for file in files]
    names = [file.name for file in read]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"Two files are both named {twice}. Rename one.")
    return read
