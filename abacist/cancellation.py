"""A way for one thread to stop what another is waiting for."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar

from abacist.errors import CancelledError


class Cancellation:
    def __init__(self) -> None:
        self.requested = False
        self._lock = threading.Lock()
        self._interrupts: list[Callable[[], None]] = []

    def request(self) -> None:
        with self._lock:
            self.requested = True
            interrupts = list(self._interrupts)
        for interrupt in interrupts:
            interrupt()

    def check(self) -> None:
        if self.requested:
            raise CancelledError("The question was cancelled.")

    def sleep(self, seconds: float) -> None:
        woken = threading.Event()
        with self.calling(woken.set):
            woken.wait(seconds)
        self.check()

    @contextmanager
    def ambient(self) -> Iterator[None]:
        """Within the block, work that is handed no cancellation, such as the solver's, heeds this one."""
        token = AMBIENT.set(self)
        try:
            yield
        finally:
            AMBIENT.reset(token)

    def hanging_up(self, line: socket.socket) -> AbstractContextManager[None]:
        """Unlike closing a socket, shutting it down wakes a thread that is waiting to read."""

        def hang_up() -> None:
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)

        return self.calling(hang_up)

    @contextmanager
    def calling(self, interrupt: Callable[[], None]) -> Iterator[None]:
        """Call `interrupt` if cancellation is requested during the block."""
        with self._lock:
            self.check()
            self._interrupts.append(interrupt)
        try:
            yield
        finally:
            with self._lock:
                self._interrupts.remove(interrupt)


AMBIENT: ContextVar[Cancellation | None] = ContextVar("cancellation", default=None)
