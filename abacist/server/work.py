"""Run the synchronous core for asynchronous callers: in turn, in threads, and only while somebody wants the result."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from typing import TypeVar

from abacist.agent import Step, Stream
from abacist.errors import CancelledError
from abacist.server.refusals import busy
from abacist.threads import follow_async, in_background

T = TypeVar("T")

_BULK_QUEUES = 8
_SHUTTING_DOWN = "The server shut down before this was finished."


class Work:
    """Each kind of work has a lane, a semaphore, so that slow questions can't hold up quick calculations."""

    def __init__(self, max_queue: int) -> None:
        self.running = 0
        self._max_queue = max_queue
        self._waiting: Counter[bool] = Counter()
        self._stops: list[Callable[[], None]] = []
        self._abandoned = False

    @property
    def waiting(self) -> int:
        return self._waiting.total()

    async def run(
        self, lane: asyncio.Semaphore, job: Callable[[], T], stop: Callable[[], None] = lambda: None, bulk: bool = False
    ) -> T:
        """Wait for a place in the lane, then for the job. If the caller is cancelled, `stop` must end the job.

        Jobs in `bulk` have a longer queue of their own: a trainer sends hundreds at once, and scores a refusal as 0.
        """
        (result,) = [each async for each in self._follow(lane, lambda: [job()], stop, bulk)]
        return result

    def steps(self, lane: asyncio.Semaphore, stream: Stream) -> AsyncGenerator[Step, None]:
        """The steps as they happen, ending with an `Answer`. The work doesn't wait for a slow reader."""
        return self._follow(lane, stream.to_the_answer, stream.close)

    async def _follow(
        self, lane: asyncio.Semaphore, source: Callable[[], Iterable[T]], stop: Callable[[], None], bulk: bool = False
    ) -> AsyncGenerator[T, None]:
        await self._enter(lane, bulk)
        self.running += 1
        self._stops.append(stop)

        def leave() -> None:
            self.running -= 1
            self._stops.remove(stop)
            lane.release()

        try:
            # The place is held until the thread ends, so callers who hang up can't pile up work.
            async with aclosing(follow_async(source, stop, leave)) as items:
                async for item in items:
                    yield item
        except CancelledError:
            if self._abandoned:
                raise CancelledError(_SHUTTING_DOWN) from None
            raise

    async def finish(self, seconds: float) -> None:
        """Let the work that was accepted go on for so long, and then stop what is left."""
        deadline = asyncio.get_running_loop().time() + seconds
        while (self.running or self.waiting) and asyncio.get_running_loop().time() < deadline:
            await asyncio.sleep(0.05)
        if self.running or self.waiting:
            self.abandon()

    def abandon(self) -> None:
        self._abandoned = True
        for stop in self._stops.copy():
            in_background(stop)

    async def _enter(self, lane: asyncio.Semaphore, bulk: bool) -> None:
        most = self._max_queue * (_BULK_QUEUES if bulk else 1)
        if lane.locked() and self._waiting[bulk] >= most:
            raise busy("queue_full", f"The server is busy, and its queue of {most} is full. Try again.")
        self._waiting[bulk] += 1
        try:
            await lane.acquire()
        finally:
            self._waiting[bulk] -= 1
        if self._abandoned:
            lane.release()
            raise CancelledError(_SHUTTING_DOWN)
