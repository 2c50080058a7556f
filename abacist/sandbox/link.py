"""The host's end of one runner.

Two threads do all the waiting on it, so a caller can be interrupted at any point without leaving half a message.
A link takes messages from the moment it is made, and sends them once its process has started and been verified.
"""

import json
import logging
import os
import queue
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from abacist.errors import AbacistError, SandboxError, SetupError
from abacist.sandbox.backend import Process, Report
from abacist.sandbox.choice import LazyBackend
from abacist.sandbox.runner import protocol
from abacist.sandbox.runner.protocol import HEADER

log = logging.getLogger(__name__)

_MAX_MESSAGE_BYTES = 2**26
_SEND_PROGRAM = object()


class Exchange:
    """One block on its way. `finished` is set when it has an `ending`, or when the runner is gone."""

    def __init__(self) -> None:
        self.finished = threading.Event()
        self.sent_at = time.monotonic()
        self.started_at: float | None = None
        self.kernel_pid = 0
        self.received = {kind: bytearray() for kind in (protocol.STDOUT, protocol.STDERR, protocol.REPLY)}
        self.ending: dict[str, Any] = {}


class Link:
    def __init__(self, choice: LazyBackend) -> None:
        self.loaded: frozenset[str] = frozenset()
        self.report: Report | None = None
        self.failure: AbacistError | None = None
        """Why it never started."""
        self.launched_at: float | None = None
        """When the slow set-up was over."""
        self.process: Process | None = None
        self.alive = True
        self.inherited = False
        """Whether this process is a fork of the one that the runner serves."""
        self.released_at = 0.0
        self.ready_at = 0.0
        self._chores_sent, self._chores_done = 1, 0  # starting, restarting and loading
        self._lock = threading.Lock()
        self._exchanges: deque[Exchange] = deque()
        self._outbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._live, args=(choice,), name="abacist-sandbox", daemon=True)
        self._thread.start()

    def load(self, modules: Iterable[str]) -> None:
        if missing := [name for name in modules if name not in self.loaded]:
            self.loaded |= set(missing)
            self._chores_sent += 1
            self._send(protocol.LOAD, " ".join(missing).encode())

    def run(self, parcel: list[bytes], seconds: float) -> Exchange:
        exchange = Exchange()
        with self._lock:
            if self.alive:
                self._exchanges.append(exchange)
                limit = repr(seconds).encode()
                self._send(protocol.RUN, *parcel, after=HEADER.pack(protocol.LIMIT, len(limit)) + limit)
            else:
                exchange.finished.set()
        return exchange

    def interrupt(self) -> None:
        self._send(protocol.INTERRUPT)

    def reset(self) -> None:
        self._send(protocol.RESET)

    def restart(self) -> None:
        self.loaded = frozenset()
        self._chores_sent += 1
        self._outbox.put([HEADER.pack(protocol.RESTART, 0), _SEND_PROGRAM])

    def close(self) -> None:
        """Start removing the process. `join` waits until it is gone."""
        self.alive = False
        self._outbox.put(None)
        if self.process:
            try:
                threading.Thread(target=self.process.close, name="abacist-sandbox-close", daemon=True).start()
            except RuntimeError:  # some Pythons start no thread at exit
                self.process.close()

    def disown(self) -> None:
        """In a forked child: let go of the pipes, without a word to the runner."""
        self.inherited, self.alive = True, False
        with suppress(OSError, ValueError, AttributeError), Path(os.devnull).open("r+b") as nothing:
            for descriptor in self.process.descriptors() if self.process else ():
                os.dup2(nothing.fileno(), descriptor, inheritable=False)

    def join(self) -> None:
        # Before the launch there is nothing to remove, and an image may be building.
        if self.launched_at is not None and self._thread is not threading.current_thread():
            self._thread.join(timeout=60)

    @property
    def warming(self) -> bool:
        return self._chores_done < self._chores_sent

    @property
    def gone(self) -> bool:
        return not self._thread.is_alive()

    def _send(self, kind: bytes, *parts: bytes, after: bytes = b"") -> None:
        first, *rest = parts or (b"",)
        self._outbox.put([after + HEADER.pack(kind, sum(map(len, parts))) + first, *rest])

    def _live(self, choice: LazyBackend) -> None:
        try:
            if (messages := self._start(choice)) and self.process:
                self._listen(self.process, messages)
        except AbacistError as error:
            self.failure = error
        except Exception as error:
            log.debug("A sandbox's stream broke", exc_info=True)
            if not self.report:
                self.failure = SandboxError(f"The sandbox didn't start: {error}")
        finally:
            self._end()

    def _start(self, choice: LazyBackend) -> Iterator[tuple[bytes, bytes]] | None:
        """Return the runner's messages, or None if the link was closed meanwhile."""
        while True:
            backend = choice.chosen()
            try:
                choice.prepare(backend)
                self.launched_at = time.monotonic()
                self.process = backend.start() if self.alive else None
                if not (self.alive and self.process):
                    return None
                messages = self._greet(self.process)
            except SetupError as error:
                if not self.alive or choice.after_failure(backend, error).name != backend.name:
                    # The libraries were chosen for this back end, so the session must ask again.
                    raise SandboxError(str(error)) from None
                if self.process:
                    self.process.close()
            else:
                choice.settle(backend)
                return messages

    def _greet(self, process: Process) -> Iterator[tuple[bytes, bytes]]:
        with suppress(OSError):  # if it has died, its last words say more than a broken pipe does
            process.write(process.program)
        messages = _messages(process.output())
        kind, body = next(messages, (None, b""))
        if kind != protocol.HELLO and (words := process.last_words()):
            raise SetupError(f"The sandbox's runner, which needs Python 3.9+, didn't start:\n{words}")
        if kind != protocol.HELLO:
            raise SandboxError("The sandbox was stopped as it started.")
        self.report = process.verify(json.loads(body))
        return messages

    def _listen(self, process: Process, messages: Iterator[tuple[bytes, bytes]]) -> None:
        self._finish_chore()
        threading.Thread(target=self._write, args=(process,), name="abacist-sandbox-write", daemon=True).start()
        for kind, body in messages:
            if kind in (protocol.LOADED, protocol.HELLO):
                self._finish_chore()
            else:
                self._receive(self._exchanges[0], kind, body)
        log.debug("A sandbox's runner ended. %s", process.last_words())

    def _finish_chore(self) -> None:
        self.ready_at = time.monotonic()
        self._chores_done += 1

    def _receive(self, exchange: Exchange, kind: bytes, body: bytes) -> None:
        if kind == protocol.STARTED:
            exchange.kernel_pid, exchange.started_at = int(body), time.monotonic()
        elif kind == protocol.DONE:
            exchange.ending = json.loads(body)
            self._exchanges.popleft().finished.set()
        else:
            exchange.received[kind] += body

    def _write(self, process: Process) -> None:
        with suppress(Exception):  # the reading thread sees the same break, and deals with it
            while parts := self._outbox.get():
                for part in parts:
                    process.write(process.program if part is _SEND_PROGRAM else part)

    def _end(self) -> None:
        with self._lock:
            self.alive = False
        self._outbox.put(None)
        while self._exchanges:
            self._exchanges.popleft().finished.set()
        if self.process:
            self.process.close()


def _messages(chunks: Iterator[bytes]) -> Iterator[tuple[bytes, bytes]]:
    pending = bytearray()
    for chunk in chunks:
        pending += chunk
        while len(pending) >= HEADER.size:
            kind, size = HEADER.unpack_from(pending)
            if size > _MAX_MESSAGE_BYTES:
                raise SetupError("The sandbox's Python printed something of its own as it started.")
            end = HEADER.size + size
            if len(pending) < end:
                break
            yield kind, bytes(pending[HEADER.size : end])
            del pending[:end]
