"""The steps of one question, which any thread may close."""

import threading
from collections.abc import Generator
from contextlib import suppress
from typing import Self, TypeVar

from abacist.agent.steps import Answer, Step
from abacist.cancellation import Cancellation
from abacist.errors import CancelledError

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
        with self._running, suppress(CancelledError):
            return next(self._steps)
        raise StopIteration

    def answer(self) -> Answer:
        """Wait for the last step."""
        with self:
            for step in self:
                if isinstance(step, Answer):
                    return step
        raise CancelledError("The question was cancelled.")

    def close(self) -> None:
        """Stop the model and any running code, and free the container."""
        self._cancellation.request()
        with self._running:
            self._steps.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
