"""Watch over one block from outside the process that runs it. Nothing that the kernel sends is trusted."""

from __future__ import annotations

import json
import os
import select
import signal
import time
from contextlib import suppress

from . import protocol
from .channel import Capture, Host
from .child import Child
from .confinement import Confinement
from .protocol import HEADER

_TICK_MS = 20
_MEMORY_CHECK_SECONDS = 0.1


class Block:
    def __init__(
        self, host: Host, child: Child, confinement: Confinement, captures: tuple[Capture, Capture], reply_limit: int
    ) -> None:
        self.host, self.child, self.confinement = host, child, confinement
        self.captures = dict(zip((child.stdout, child.stderr), captures))
        self.reply_header = b""
        self.reply_left = -1
        self.reply_limit = reply_limit + 32 * captures[0].half  # for the value and the error, as JSON
        self.cause: str | None = None  # why the block was stopped, if it was
        self.abandoned = False  # the host ended the session meanwhile
        self.deadline = self.next_interrupt = float("inf")
        self.next_memory_check = time.monotonic() + _MEMORY_CHECK_SECONDS

    def run(self, size: int, timeout: float) -> None:
        self.host.send((protocol.STARTED, str(self.child.pid).encode()))
        started = time.monotonic()
        self.deadline = started + timeout
        self.child.used = True
        self.child.signal(signal.SIGCONT)
        self._pass_request(size)
        self._wait()
        self.child.signal(signal.SIGSTOP)  # between blocks a session gets no processor time
        self.confinement.pause_all()
        self._report(time.monotonic() - started)
        self.confinement.end_block(self.child.pid)

    def _pass_request(self, size: int) -> None:
        self._write(memoryview(HEADER.pack(protocol.RUN, size)))
        for chunk in self.host.chunks(size):
            self._write(chunk)

    def _write(self, data: memoryview) -> None:
        while data and self.child.exit_code is None:
            try:
                data = data[os.write(self.child.requests, data) :]
            except BlockingIOError:
                if not select.select([], [self.child.requests], [], max(0, self.deadline - time.monotonic()))[1]:
                    self._kill("timeout")
            except BrokenPipeError:
                self.child.kill()

    def _wait(self) -> None:
        poller = select.poll()
        for descriptor in (*self.captures, self.child.replies, self.host.incoming):
            poller.register(descriptor, select.POLLIN)
        while self.reply_left and self.child.exit_code is None:
            for descriptor, _ in poller.poll(_TICK_MS):
                with suppress(BlockingIOError):
                    if not self._read(descriptor):
                        poller.unregister(descriptor)
            now = time.monotonic()
            if self.reply_left and not self.child.has_exited():
                self._watch_clock(now)
                self._watch_memory(now)

    def _read(self, descriptor: int) -> int:
        if descriptor in self.captures:
            return self.captures[descriptor].read_from(descriptor)
        if descriptor == self.child.replies:
            return self._read_reply_header() if self.reply_left < 0 else self._pass_reply()
        if self.host.next_message()[0] == protocol.INTERRUPT:
            self._interrupt("interrupt")
        else:
            self.abandoned = True
            self._kill("interrupt")
        return HEADER.size

    def _read_reply_header(self) -> int:
        data = os.read(self.child.replies, HEADER.size - len(self.reply_header))
        self.reply_header += data
        if len(self.reply_header) == HEADER.size:
            kind, size = HEADER.unpack(self.reply_header)
            if kind == protocol.REPLY and size <= self.reply_limit:
                self.reply_left = size
            else:
                self._kill("garbled")
        return len(data)

    def _pass_reply(self) -> int:
        count = os.readv(self.child.replies, [self.host.buffer[: self.reply_left]])
        self.reply_left -= count
        self.host.send((protocol.REPLY, self.host.buffer[:count]))
        return count

    def _watch_memory(self, now: float) -> None:
        if now >= self.next_memory_check:
            self.next_memory_check = now + _MEMORY_CHECK_SECONDS
            if self.confinement.is_starved():
                self.cause = "memory"
                self.child.kill()
            elif self.confinement.has_too_many_files():
                self._kill("files")

    def _watch_clock(self, now: float) -> None:
        if now >= self.deadline and self.cause:
            self.child.kill()
        elif now >= self.deadline:
            self._interrupt("timeout")
        # Repeated, since the first may come before the code has begun, or be caught by it.
        if now >= self.next_interrupt:
            self.child.signal(signal.SIGINT)
            self.next_interrupt = now + protocol.GRACE_SECONDS / 4

    def _interrupt(self, cause: str) -> None:
        if not self.cause:
            self.cause = cause
            self.deadline = time.monotonic() + protocol.GRACE_SECONDS
            self.next_interrupt = 0

    def _kill(self, cause: str) -> None:
        self.cause = self.cause or cause
        self.child.kill()

    def _report(self, seconds: float) -> None:
        for descriptor, capture in self.captures.items():
            with suppress(BlockingIOError):
                enough = capture.total + 2**20  # the most that a pipe holds
                while capture.read_from(descriptor) and capture.total < enough:
                    pass
        exit_code = self.child.exit_code
        if exit_code == protocol.OUT_OF_MEMORY_EXIT or (exit_code is not None and self.confinement.killed_for_memory()):
            self.cause = "memory"
        stdout, stderr = self.captures.values()
        ending = {
            "cause": self.cause,
            "exit_code": exit_code,
            "truncated": stdout.truncated or stderr.truncated,
            "seconds": seconds,
        }
        self.host.send(
            *((protocol.STDOUT, part) for part in stdout.parts()),
            *((protocol.STDERR, part) for part in stderr.parts()),
            (protocol.DONE, json.dumps(ending).encode()),
        )
        stdout.clear()
        stderr.clear()
