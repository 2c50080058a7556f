"""The steps of one question, which any thread may close."""

import threading
from collections.abc import AsyncGenerator, Generator, Iterator
from contextlib import suppress
from typing import Self, TypeVar

from abacist.agent.steps import Answer, Step
from abacist.cancellation import Cancellation
from abacist.errors import CancelledError
from abacist.threads import follow_async

T = TypeVar("T")


def drain(steps: Generator[Step, None, T]) -> T:
    """Run a generator for its result alone."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


class Stream:
    """Iterates like the generator that it wraps, which alone could not be closed while it is running."""

    def __init__(self, steps: Generator[Step, None, None], cancellation: Cancellation) -> None:
        self._steps = steps
        self._cancellation = cancellation
        self._running = threading.RLock()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Step:
        with self._running, self._cancellation.ambient(), suppress(CancelledError):
            return next(self._steps)
        raise StopIteration

    def __aiter__(self) -> AsyncGenerator[Step, None]:
        """Leaving the loop early, or cancelling its task, closes the stream."""
        return follow_async(self.to_the_answer, self.close)

    def to_the_answer(self) -> Iterator[Step]:
        """Every step, with an error if the stream is closed before its answer."""
        with self:
            for step in self:
                yield step
                if isinstance(step, Answer):
                    return
        raise CancelledError("The question was cancelled.")

    def answer(self) -> Answer:
        """Wait for the last step."""
        return [step for step in self.to_the_answer() if isinstance(step, Answer)][-1]

    def close(self) -> None:
        """Stop the model and any running code, and free the container."""
        self._cancellation.request()
        with self._running:
            self._steps.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
