"""The supervisor's handle on the process that runs one session."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable
from contextlib import suppress

from . import kernel
from .confinement import Confinement


class Child:
    def __init__(self, confinement: Confinement, output_limit: int, forget_host: Callable[[], None]) -> None:
        their_requests, self.requests = os.pipe()
        self.replies, their_replies = os.pipe()
        self.stdout, their_stdout = os.pipe()
        self.stderr, their_stderr = os.pipe()
        theirs = (their_requests, their_replies, their_stdout, their_stderr)
        self.exit_code: int | None = None
        self.used = False
        self.pid = os.fork()
        if not self.pid:
            try:
                forget_host()
                self.close()
                os.dup2(their_stdout, 1)
                os.dup2(their_stderr, 2)
                confinement.enter()
                kernel.Kernel(*theirs, output_limit, confinement).serve()
            finally:
                os._exit(1)  # never back into the supervisor's code
        for descriptor in theirs:
            os.close(descriptor)
        for descriptor in (self.requests, self.replies, self.stdout, self.stderr):
            os.set_blocking(descriptor, False)

    def signal(self, number: int) -> None:
        if self.exit_code is None:
            os.kill(self.pid, number)

    def has_exited(self) -> bool:
        """Orphans are reaped on the way, as process 1 must."""
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.pid:
                    self.exit_code = os.waitstatus_to_exitcode(ended[1])
        return self.exit_code is not None

    def kill(self) -> None:
        if self.exit_code is None:
            self.signal(signal.SIGKILL)
            self.exit_code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])

    def close(self) -> None:
        for descriptor in (self.requests, self.replies, self.stdout, self.stderr):
            os.close(descriptor)
