"""Questions that share a history and variables, and the way that each takes to its answer."""

import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from abacist.agent.context import Context
from abacist.agent.loop import Attempt
from abacist.agent.notebook import Notebook, NotebookState
from abacist.agent.opening import opening
from abacist.agent.prepare import UnreadableFilesError, prepare
from abacist.agent.shortcut import shortcut
from abacist.agent.steps import Answer, Delta, Step, Usage
from abacist.agent.strategies import STRATEGIES
from abacist.agent.stream import Stream
from abacist.agent.task import Task
from abacist.agent.turn import Turn, ending_of
from abacist.agent.verdict import judge
from abacist.cancellation import Cancellation
from abacist.errors import ContextOverflowError, InputError, ModelError, SandboxError
from abacist.models import Message
from abacist.sandbox import File
from abacist.sandbox.file import Files, read_files

MAX_QUESTION_CHARACTERS = 100_000
_UNFINISHED = "It ended before an answer."
_SAMPLES_A_TRY = 1000  # More than a strategy takes, so that no two tries share a seed.

T = TypeVar("T")
MessageLike = Message | Mapping[str, Any]


@dataclass(frozen=True)
class Checkpoint:
    """A conversation as it was between two questions."""

    history: tuple[Message, ...]
    turns: tuple[Turn, ...]
    files: tuple[File, ...]
    variables: NotebookState


class Conversation:
    """One question at a time. It holds a container from its first block of code until it is closed."""

    def __init__(self, context: Context, history: Iterable[MessageLike] = (), files: Files = ()) -> None:
        self._context = context
        self.history = [Message.of(message) for message in history]
        self.turns: list[Turn] = []
        self.notebook = Notebook(context.sandbox, read_files(files, context.settings.encoding))

    def ask(self, question: str) -> Answer:
        return self.stream(question).answer()

    def stream(self, question: str, *, last: bool = False, retries: int = 0) -> Stream:
        """With `last`, no question will follow, so the variables are dropped when the stream ends.

        `retries` counts the earlier tries at this question. After any, the model's words are drawn afresh.
        """
        _check(question)
        cancellation = Cancellation()
        return Stream(self._recorded(self._answer(question.strip(), cancellation, retries), last), cancellation)

    def add_files(self, files: Files) -> None:
        """For the questions to come. One with the name of an earlier file takes its place. The variables stay."""
        given = read_files(files, self._context.settings.encoding)
        latest = list({file.name: file for file in (*self.notebook.files, *given)}.values())
        self._context.sandbox.session(latest).close()  # Refuses files that don't fit, while nothing has changed.
        self._switch(self.notebook.copy(latest))

    def checkpoint(self) -> Checkpoint:
        """What `go_back` takes. It holds a snapshot of the variables."""
        return Checkpoint(tuple(self.history), tuple(self.turns), self.notebook.files, self.notebook.state())

    def go_back(self, checkpoint: Checkpoint) -> None:
        """To the history, files and variables as they were then."""
        self.history, self.turns = list(checkpoint.history), list(checkpoint.turns)
        self._switch(Notebook(self._context.sandbox, checkpoint.files, checkpoint.variables))

    def close(self) -> None:
        self.notebook.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _switch(self, notebook: Notebook) -> None:
        old, self.notebook = self.notebook, notebook
        old.discard()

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

    def _answer(self, question: str, cancellation: Cancellation, retries: int) -> Generator[Step, None, None]:
        steps: list[Step] = []
        solving = _noting(shortcut(question, self.history, self._context), steps)
        if not self.notebook.files and (solved := (yield from solving)):
            answer, work = solved
            self.history += [Message("user", question), Message("assistant", work)]
            self._note_turn(question, steps, ending_of(answer))
            yield answer
            return
        try:
            yield from self._ask_model(question, cancellation, retries)
        except UnreadableFilesError as error:
            if (earlier := self._last_files) == self.notebook.files:
                raise
            names = ", ".join(file.name for file in self.notebook.files if file not in earlier)
            self._switch(self.notebook.copy(earlier))  # Or no later question could be asked.
            raise InputError(f"{error}\nNot attached: {names}.") from None

    @property
    def _last_files(self) -> tuple[File, ...]:
        return self.turns[-1].files if self.turns else ()

    def _told(self) -> list[str]:
        """The questions that may have described the files as they are now."""
        answered = next((turn.files for turn in reversed(self.turns) if turn.ending != _UNFINISHED), ())
        return [each.content for each in self.history if each.role == "user"] if answered == self.notebook.files else []

    def _note_turn(self, question: str, work: Iterable[Step], ending: str) -> None:
        self.turns.append(Turn(question, tuple(work), self.notebook.files, tuple(self.notebook.definitions), ending))

    def _ask_model(self, question: str, cancellation: Cancellation, retries: int) -> Iterator[Step]:
        context, task, start, attempts = self._context, None, None, None
        if context.settings.mode != "text":
            context.sandbox.warm()
        try:
            briefing = yield from prepare(question, context, self.notebook, cancellation, self._told())
            native = context.model.caller().native_tools and bool(briefing.tools)
            task = Task(question, briefing, context, cancellation, first_sample=retries * _SAMPLES_A_TRY)
            start = Attempt(task, opening(task, self.history, self.notebook, native), self.notebook)
            attempts = yield from STRATEGIES[context.strategy](start)
        except (ModelError, SandboxError) as error:
            usage, overflowed = task.usage if task else Usage(), isinstance(error, ContextOverflowError)
            failure = Answer("error", usage=usage, error=str(error), overflowed=overflowed)
        finally:
            if start and not attempts and start.candidate.programs:  # What its code did to the variables stays.
                self._note_turn(question, start.candidate.steps, _UNFINISHED)
        if not (task and attempts):
            yield failure
            return
        best, judgement = attempts[0], judge(attempts)
        said = task.spelled([best.transcript.question, *best.transcript.work])
        self.history += [message.without_reasoning() for message in said]
        self.notebook, outcome = best.notebook, best.candidate
        answer = Answer(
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
        self._note_turn(question, outcome.steps, ending_of(answer))
        yield answer


def _noting(steps: Generator[Step, None, T], noted: list[Step]) -> Generator[Step, None, T]:
    try:
        while True:
            noted.append(next(steps))
            yield noted[-1]
    except StopIteration as end:
        return end.value


def _check(question: str) -> None:
    if not isinstance(question, str) or not question.strip():
        raise InputError("The question is empty.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"The question is longer than {MAX_QUESTION_CHARACTERS:,} characters. Give data with --file.")
    if question.encode(errors="ignore").decode() != question:
        raise InputError("The question holds bytes that aren't text. Check the terminal's encoding.")
