"""Questions that take longer than a client waits for one call."""

import asyncio
import secrets
from collections.abc import Coroutine
from typing import Any, Generic, TypeVar

from abacist.errors import InputError

WAIT_SECONDS = 25.0

T = TypeVar("T")


class Jobs(Generic[T]):
    """A job's id is the only right to it. It is stopped and forgotten when nobody has asked after it for `ttl` s."""

    def __init__(self, ttl: float) -> None:
        self._ttl = ttl
        self._tasks: dict[str, asyncio.Task[T]] = {}
        self._timers: dict[str, asyncio.TimerHandle] = {}

    def start(self, work: Coroutine[Any, Any, T]) -> str:
        name = secrets.token_hex(16)
        self._tasks[name] = asyncio.create_task(work)
        return name

    async def wait(self, name: str) -> T | None:
        """None if it needs longer. Cancelling the wait leaves the job running."""
        if not (task := self._tasks.get(name)):
            raise InputError(f"There is no such job. Its answer was collected, or nobody asked for {self._ttl:g} s.")
        if timer := self._timers.get(name):
            timer.cancel()
        self._timers[name] = asyncio.get_running_loop().call_later(WAIT_SECONDS + self._ttl, self.forget, name)
        await asyncio.wait([task], timeout=WAIT_SECONDS)
        if not task.done():
            return None
        self.forget(name)
        return task.result()

    def forget(self, name: str) -> None:
        if timer := self._timers.pop(name, None):
            timer.cancel()
        if task := self._tasks.pop(name, None):
            task.cancel()
