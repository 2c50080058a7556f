"""The one bridge from a thread to a queue, so that work which blocks can't hold up a deadline or a cancellation."""

import math
import queue
import threading
import time
from collections.abc import AsyncGenerator, Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from abacist.cancellation import Cancellation

T = TypeVar("T")


@dataclass(frozen=True)
class _End:
    error: BaseException | None = None


def _start(source: Callable[[], Iterable[T]], put: Callable[[T | _End], None]) -> None:
    def relay() -> None:
        try:
            for item in source():
                put(item)
        except BaseException as error:
            put(_End(error))
        else:
            put(_End())

    # A daemon, unlike a pool's thread, doesn't hold up the exit after Ctrl-C.
    threading.Thread(target=relay, daemon=True).start()


class Relay(Generic[T]):
    """Runs each source in a thread of its own, and hands their items to one reader."""

    def __init__(self, *sources: Callable[[], Iterable[T]]) -> None:
        self._queue: queue.SimpleQueue[T | _End] = queue.SimpleQueue()
        self._running = 0
        for source in sources:
            self.start(source)

    def start(self, source: Callable[[], Iterable[T]]) -> None:
        """The reader may start more as it goes."""
        self._running += 1
        _start(source, self._queue.put)

    def follow(self, cancellation: Cancellation | None = None, seconds: float = math.inf) -> Generator[T, None, None]:
        """Items as they come, until every source has ended or the time is up. A source's error is raised here."""
        cancellation, deadline = cancellation or Cancellation(), time.monotonic() + seconds
        with cancellation.calling(lambda: self._queue.put(_End())), suppress(queue.Empty):
            while self._running and (left := deadline - time.monotonic()) > 0:
                item = self._queue.get(timeout=min(left, threading.TIMEOUT_MAX))
                cancellation.check()
                if not isinstance(item, _End):
                    yield item
                    continue
                self._running -= 1
                if item.error:
                    raise item.error


async def follow_async(
    source: Callable[[], Iterable[T]], stop: Callable[[], None], ended: Callable[[], None] = lambda: None
) -> AsyncGenerator[T, None]:
    """The same for an event loop. If the reader leaves, `stop` must end the source. `ended` is called once it has."""
    import asyncio

    loop = asyncio.get_running_loop()
    items: asyncio.Queue[T | _End] = asyncio.Queue()

    def put(item: T | _End) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            if isinstance(item, _End):
                loop.call_soon_threadsafe(ended)
            loop.call_soon_threadsafe(items.put_nowait, item)

    _start(source, put)
    try:
        while not isinstance(item := await items.get(), _End):
            yield item
    except BaseException:
        in_background(stop)
        raise
    if item.error:
        raise item.error


async def run_async(work: Callable[[Cancellation], T]) -> T:
    """If the task is cancelled, so is the work."""
    cancellation = Cancellation()
    (result,) = [each async for each in follow_async(lambda: [work(cancellation)], cancellation.request)]
    return result


def in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()
