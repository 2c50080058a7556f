"""Run the synchronous core for asynchronous callers: in turn, in threads, and only while somebody wants the result."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from abacist.agent import Answer, Step, Stream
from abacist.errors import CancelledError
from abacist.server.refusals import busy

T = TypeVar("T")

_MAX_THREADS = 4096  # Never reached: the lanes set the real bounds.
_SHUTTING_DOWN = "The server shut down before this was finished."


class Work:
    """Each kind of work has a lane, a semaphore, so that slow questions can't hold up quick calculations."""

    def __init__(self, max_queue: int) -> None:
        self.running = self.waiting = 0
        self._max_queue = max_queue
        self._stops: list[Callable[[], None]] = []
        self._abandoned = False
        self._threads = ThreadPoolExecutor(_MAX_THREADS, "abacist-work")

    async def run(self, lane: asyncio.Semaphore, job: Callable[[], T], stop: Callable[[], None] = lambda: None) -> T:
        """Wait for a place in the lane, then for the job. If the caller is cancelled, `stop` must end the job."""
        await self._enter(lane)
        self.running += 1
        self._stops.append(stop)

        def leave(finished: asyncio.Future[T]) -> None:
            finished.exception()  # If the caller has gone, the error is of no interest.
            self.running -= 1
            self._stops.remove(stop)
            lane.release()

        # The place is held until the thread ends, so callers who hang up can't pile up work.
        outcome = asyncio.wrap_future(self._threads.submit(job))
        outcome.add_done_callback(leave)
        try:
            await asyncio.wait([outcome])
        except asyncio.CancelledError:
            _in_background(stop)
            raise
        if self._abandoned and isinstance(outcome.exception(), CancelledError):
            raise CancelledError(_SHUTTING_DOWN)
        return outcome.result()

    async def steps(self, lane: asyncio.Semaphore, stream: Stream) -> AsyncGenerator[Step, None]:
        """The steps as they happen, ending with an `Answer`. The work doesn't wait for a slow reader."""
        loop = asyncio.get_running_loop()
        made: asyncio.Queue[Step | None] = asyncio.Queue()

        def relay() -> None:
            step = None
            with stream:
                for step in stream:
                    loop.call_soon_threadsafe(made.put_nowait, step)
            if not isinstance(step, Answer):
                raise CancelledError("The question was cancelled.")

        relaying = asyncio.create_task(self.run(lane, relay, stream.close))
        relaying.add_done_callback(lambda _: made.put_nowait(None))
        try:
            while (step := await made.get()) is not None:
                yield step
            relaying.result()
        finally:
            relaying.cancel()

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
            _in_background(stop)

    async def _enter(self, lane: asyncio.Semaphore) -> None:
        if lane.locked() and self.waiting >= self._max_queue:
            raise busy("queue_full", f"The server is busy, and its queue of {self._max_queue} is full. Try again.")
        self.waiting += 1
        try:
            await lane.acquire()
        finally:
            self.waiting -= 1
        if self._abandoned:
            lane.release()
            raise CancelledError(_SHUTTING_DOWN)


def _in_background(stop: Callable[[], None]) -> None:
    """Stopping waits for the job's thread, which the event loop must not do."""
    threading.Thread(target=stop, daemon=True).start()
