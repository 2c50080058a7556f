"""One thread that owns the engine, and serves every reply in the same forward passes."""

import queue
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from abacist.errors import AbacistError, CancelledError, ContextOverflowError, ModelError
from abacist.models.local.drafting import Drafter, share_rows
from abacist.models.local.engine import MAX_ROWS, Engine, Row
from abacist.models.local.sequences import Sequences, Slot
from abacist.models.local.writing import Writing, common_length
from abacist.models.protocol import Finish, Piece

MAX_ACTIVE = 48
FEW_REPLIES = 4
WORTH_WAITING = 16  # Tokens that another reply is about to read, and this one could then share.


@dataclass(eq=False)
class Job:
    writing: Writing
    shared: int
    """How many leading tokens to keep on disk."""
    decode: Callable[[int], str]
    events: queue.SimpleQueue[Piece | Finish | AbacistError] = field(default_factory=queue.SimpleQueue)
    abandoned: bool = False

    def __post_init__(self) -> None:
        self.drafter = Drafter(self.writing.tokens)


class Batcher:
    def __init__(self, engine: Engine, drafting: bool) -> None:
        self._engine = engine
        self._drafting = drafting
        self._sequences = Sequences(engine)
        self._waiting: deque[Job] = deque()
        self._active: dict[Job, Slot] = {}
        self._most_active = MAX_ACTIVE
        self._changed = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="abacist-model", daemon=True)
        self._thread.start()

    def submit(self, job: Job) -> None:
        with self._changed:
            if self._closed:
                raise CancelledError("The model was closed.")
            self._waiting.append(job)
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._waiting or self._active)
                if self._closed:
                    break
            try:
                self._admit()
                if self._active:
                    self._pass()
            except Exception as error:  # Whatever it was, the callers must hear of it rather than wait for ever.
                self._fail_all(error if isinstance(error, AbacistError) else ModelError(f"The model failed: {error!r}"))
        self._fail_all(CancelledError("The model was closed."))

    def _admit(self) -> None:
        for job in [*self._active, *self._waiting.copy()]:
            if job.abandoned or job.writing.request.cancellation.requested:
                self._end(job, CancelledError("The reply was cancelled."))
        for job in self._waiting.copy():
            if len(self._active) < self._most_active and not self._should_wait(job):
                # The last token is read again, for its logits.
                self._active[job] = self._sequences.claim(job.writing.tokens[:-1], job.shared)
                self._waiting.remove(job)

    def _should_wait(self, job: Job) -> bool:
        coming = max((common_length(other.writing.tokens, job.writing.tokens) for other in self._active), default=0)
        return coming > self._sequences.known(job.writing.tokens) + WORTH_WAITING

    def _pass(self) -> None:
        plan = self._plan()
        rows = [
            Row(token, position, self._active[job].number, wants_logits=position >= len(job.writing.tokens) - 1)
            for job, tokens in plan.items()
            for position, token in enumerate(tokens, len(self._active[job].tokens))
        ]
        if not self._engine.forward(rows):
            self._make_room()
            return
        first_row = 0
        for job, tokens in plan.items():
            self._take(job, tokens, first_row)
            first_row += len(tokens)

    def _plan(self) -> dict[Job, list[int]]:
        """The tokens of the next pass: one for each reply being written, then prompts, then drafts."""
        unread = {job: job.writing.tokens[len(slot.tokens) :] for job, slot in self._active.items()}
        most = MAX_ROWS if len(unread) <= FEW_REPLIES else self._engine.most_mixed_rows
        plan, free = {}, most
        for job in sorted(unread, key=lambda job: len(unread[job]) > 1):
            if free:
                plan[job] = unread[job][:free]
                free -= len(plan[job])
        if self._drafting:
            writers = [job for job in plan if len(unread[job]) == 1]
            drafts = [job.drafter.draft(job.writing.room - 1) for job in writers]
            for job, draft in zip(writers, share_rows(drafts, most - free), strict=True):
                plan[job] += draft
        return plan

    def _take(self, job: Job, tokens: list[int], first_row: int) -> None:
        """Write a token from the last unread row, and one more for each drafted token that proves right."""
        writing, slot, vocabulary = job.writing, self._active[job], self._engine.vocabulary
        start = len(slot.tokens)
        slot.tokens += tokens
        if start < job.shared <= len(slot.tokens):
            self._sequences.keep_on_disk(slot, job.shared)
        for index in range(len(writing.tokens) - 1 - start, len(tokens)):
            if writing.done or tokens[index] != writing.tokens[-1]:
                self._sequences.truncate(slot, start + index)
                break
            token = writing.choose(self._engine.logits(first_row + index))
            text = job.decode(token)
            writing.add(token, text, vocabulary.ends_turn(token))
            job.events.put(Piece(text))
        if writing.done:
            self._end(job, writing.finish())

    def _make_room(self) -> None:
        if self._sequences.evict():
            return
        newest = next(reversed(self._active))
        if len(self._active) == 1:
            self._end(newest, ContextOverflowError("The model's context is full. Raise --context-tokens."))
            return
        # It will read its tokens again when another reply has finished.
        self._sequences.release(self._active.pop(newest))
        self._waiting.appendleft(newest)
        self._most_active = len(self._active)

    def _end(self, job: Job, event: Finish | AbacistError) -> None:
        if slot := self._active.pop(job, None):
            self._sequences.release(slot)
            self._most_active = min(self._most_active + 1, MAX_ACTIVE)
        else:
            self._waiting.remove(job)
        job.events.put(event)

    def _fail_all(self, error: AbacistError) -> None:
        for slot in self._active.values():
            self._sequences.truncate(slot, 0)
        for job in [*self._active, *self._waiting.copy()]:
            self._end(job, error)
