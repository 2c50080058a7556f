"""Sandbox sessions that last between calls."""

import asyncio
import math
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from abacist.cancellation import Cancellation
from abacist.errors import CancelledError
from abacist.sandbox import File, Result, Sandbox
from abacist.server.refusals import RefusedError, busy


class KeptSession:
    """Runs one block at a time. If a cancelled block takes the variables with it, the next result says so."""

    def __init__(self, sandbox: Sandbox, files: Sequence[File] = ()) -> None:
        self.lane = asyncio.Semaphore(1)
        self._sandbox, self._files = sandbox, files
        self._session = sandbox.session(files)
        self._lost = self._closed = False

    def run(self, code: str, fresh: bool, files: Sequence[File], cancellation: Cancellation) -> Result:
        if fresh:
            self._start_again()
        had_state = self._session.has_state
        try:
            if files:
                self._session.add_files(files)
            result = self._session.run(code, cancellation=cancellation)
        except CancelledError:
            self._lost |= had_state and not self._session.has_state
            raise
        lost, self._lost = self._lost, False
        note = "An earlier block was cancelled, and the variables from before this block were lost with it.\n"
        return replace(result, state_lost=True, stderr=note + result.stderr) if lost else result

    def close(self) -> None:
        self._closed = True
        self._session.close()

    def _start_again(self) -> None:
        old, self._session, self._lost = self._session, self._sandbox.session(self._files), False
        old.close()
        if self._closed:
            self._session.close()


class Sessions:
    """A session's id is the only right to it. It expires when nobody has used it for `ttl` seconds."""

    def __init__(self, sandbox: Sandbox, most: int, ttl: float) -> None:
        self._sandbox, self._most, self.ttl = sandbox, most, ttl
        self._open: dict[str, KeptSession] = {}
        self._users: dict[str, int] = {}
        self._timers: dict[str, asyncio.TimerHandle] = {}

    def __len__(self) -> int:
        return len(self._open)

    def __contains__(self, name: str) -> bool:
        return name in self._open

    def open(self, files: Sequence[File], name: str = "") -> str:
        """A name that is given must be as hard to guess as our own."""
        if len(self._open) >= self._most:
            message = f"All {self._most} sessions are taken. Delete one, wait for one to expire, or see --max-sessions."
            raise busy("too_many_sessions", message, self._seconds_until_room())
        name = name or secrets.token_hex(16)
        self._open[name], self._users[name] = KeptSession(self._sandbox, files), 0
        self._wind_timer(name)
        return name

    @contextmanager
    def using(self, name: str) -> Iterator[KeptSession]:
        session = self._find(name)
        self._users[name] += 1
        self._stop_timer(name)
        try:
            yield session
        except CancelledError:
            self._find(name)  # It may have been deleted meanwhile, which is the better thing to say.
            raise
        finally:
            if name in self._open:
                self._users[name] -= 1
                self._wind_timer(name)

    def close(self, name: str) -> asyncio.Future[None]:
        """The session is gone at once, and its container is free when the future is done."""
        session = self._find(name)
        del self._open[name], self._users[name]
        self._stop_timer(name)
        return asyncio.get_running_loop().run_in_executor(None, session.close)

    def _find(self, name: str) -> KeptSession:
        if name not in self._open:
            message = f"There is no such session. It was deleted, or it expired after {self.ttl:g} s without use."
            raise RefusedError(404, "session_not_found", message)
        return self._open[name]

    def _wind_timer(self, name: str) -> None:
        if not self._users[name]:
            self._timers[name] = asyncio.get_running_loop().call_later(self.ttl, self.close, name)

    def _stop_timer(self, name: str) -> None:
        if timer := self._timers.pop(name, None):
            timer.cancel()

    def _seconds_until_room(self) -> int:
        """At most a minute, since a session may well be deleted before it expires."""
        now = asyncio.get_running_loop().time()
        return max(1, math.ceil(min([60, self.ttl, *(timer.when() - now for timer in self._timers.values())])))
