"""A sandbox session whose variables outlast its container, so that it can be put aside, copied and saved.

They travel as a snapshot. Running the code again would not do: random numbers, the clock and a block that was cut
short come out otherwise the second time.
"""

import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from abacist.cancellation import Cancellation
from abacist.errors import AbacistError
from abacist.sandbox import File, Result, Sandbox, Session, Snapshot
from abacist.sandbox.outcome import LOST

_ALL_LOST = "The variables of earlier code, and the files that it wrote, were lost."
ROLLED_BACK = "The variables and files are as they were before this block."


@dataclass(frozen=True)
class NotebookState:
    """All that a notebook needs to go on in another session, but for its files."""

    snapshot: Snapshot | None = None
    definitions: tuple[str, ...] = ()
    due: tuple[str, ...] = ()
    """The definitions that the snapshot lacks."""
    blocks: tuple[str, ...] = ()
    """Code that must run to make the variables. Only a chat of format version 1 has it."""
    notices: tuple[str, ...] = ()
    """What the user and the model have yet to be told."""


class Notebook:
    def __init__(self, sandbox: Sandbox, files: Sequence[File] = (), state: NotebookState | None = None) -> None:
        state = state or NotebookState()
        self.sandbox = sandbox
        self.files = tuple(files)
        self.definitions = list(state.definitions)
        """Code such as templates. Unlike other blocks, it runs again after a lost session."""
        self.blocks = list(state.blocks)
        self._snapshot, self._due, self._notices = state.snapshot, list(state.due), list(state.notices)
        self._session: Session | None = None
        self._is_changed = False
        """Whether the session has gone beyond the snapshot."""
        self._defined: list[str] = []
        """The definitions that the session has and the snapshot lacks."""
        self._left_out: tuple[str, ...] = ()
        """What else the session has and the snapshot lacks."""
        self._lock = threading.RLock()
        self._running: Cancellation | None = None

    def define(self, code: str) -> None:
        """It runs just before the next block, so a question that needs no code starts no container."""
        self.definitions += [code] * (code not in self.definitions)
        self._due += [code] * (code not in self._due)

    def run(self, code: str, cancellation: Cancellation, *, remember: bool = True) -> Result:
        """Without `remember`, the block must change nothing, and its result is not for the user's eyes."""
        with self._lock:
            self._running = cancellation
            try:
                result = self._run(code, cancellation, remember)
            finally:
                self._running = None
            if remember and (notice := self.take_notice()):
                return replace(result, stderr=f"{notice}\n{result.stderr}")
            return result

    def take_notice(self) -> str | None:
        """What was lost, for the user and the model. Unless it is taken, it leads the next result's `stderr`."""
        notices, self._notices = self._notices, []
        return " ".join(dict.fromkeys(notices)) or None

    def state(self) -> NotebookState:
        with self._lock:
            self._take_snapshot()
            due, notices = (*self._defined, *self._due), (*self._notices, *_not_kept(self._left_out))
            return NotebookState(self._snapshot, tuple(self.definitions), due, tuple(self.blocks), notices)

    def copy(self, files: Sequence[File] | None = None) -> "Notebook":
        """The same variables, in a session of its own."""
        return Notebook(self.sandbox, self.files if files is None else files, self.state())

    def release(self) -> None:
        """Give the container back and keep the variables. Safe from any thread; a block that is running stops."""
        self._stop_block()
        with self._lock:
            self._take_snapshot()
            self._close_session()

    def discard(self) -> None:
        """Give the container back, when no block will follow."""
        self._stop_block()
        with self._lock:
            self._end_session()

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.release()

    def _stop_block(self) -> None:
        if running := self._running:
            running.request()

    def _run(self, code: str, cancellation: Cancellation, remember: bool) -> Result:
        session = self._ready(code, cancellation)
        try:
            result = session.run(code, cancellation=cancellation)
        except BaseException:
            if session.has_state:
                self._is_changed |= remember
            else:
                self._end_session()
            raise
        if not result.state_lost:
            self._is_changed |= remember
        elif not remember:
            self._end_session()
        elif self._snapshot and not self._is_changed and not self._left_out:
            self._close_session()
            return replace(result, state_lost=False, stderr=result.stderr.replace(LOST, ROLLED_BACK))
        else:
            self._forget()  # The result says so.
        return result

    def _ready(self, code: str, cancellation: Cancellation) -> Session:
        if self._session and not self._session.has_state:
            self._end_session()
        try:
            session = self._session or self._open(code, cancellation)
            while self._due:
                if session.run(self._due[0], cancellation=cancellation).state_lost:
                    self.definitions.remove(self._due.pop(0))
                    self._end_session()
                    return self._ready(code, cancellation)
                self._defined.append(self._due.pop(0))
        except BaseException:
            if not self._is_changed:
                self._close_session()
            raise
        return session

    def _open(self, code: str, cancellation: Cancellation) -> Session:
        self._session = session = self.sandbox.session(self.files, prelude=True)
        called = set(re.findall(r"(\w+)\(", code))
        used = [each for each in self.definitions if called.intersection(re.findall(r"(?m)^def (\w+)", each))]
        session.expect("\n".join([code, *used, *self.blocks]))  # A template that isn't called costs no import.
        lost = session.restore(self._snapshot, cancellation=cancellation) if self._snapshot else ()
        if lost is None or any(session.run(block, cancellation=cancellation).state_lost for block in self.blocks):
            self._notices.append(_ALL_LOST)
            self._forget()
            return self._open(code, cancellation)
        self._notices += _not_kept(lost)
        self._is_changed, self.blocks = bool(lost or self.blocks), []
        return session

    def _take_snapshot(self) -> None:
        if not (self._session and self._is_changed):
            return
        snapshot = None
        with suppress(AbacistError):  # Such as a sandbox that has been closed.
            snapshot = self._session.snapshot()
        if snapshot:
            self._snapshot, self._left_out, self._defined, self._is_changed = snapshot, snapshot.left_out, [], False
        if not (snapshot and self._session.has_state):
            self._end_session()

    def _end_session(self) -> None:
        """With no snapshot taken. An earlier one would bring back values that have changed since."""
        if self._is_changed:
            self._notices.append(_ALL_LOST)
            self._forget()
        self._close_session()

    def _forget(self) -> None:
        self._snapshot, self._left_out, self._is_changed, self.blocks = None, (), False, []
        self._defined, self._due = [], self.definitions.copy()
        self._close_session()

    def _close_session(self) -> None:
        session, self._session = self._session, None
        self._notices += _not_kept(self._left_out)
        self._due, self._defined, self._left_out = list(dict.fromkeys(self._defined + self._due)), [], ()
        if session:
            session.close()


def _not_kept(names: Sequence[str]) -> list[str]:
    return [f"These could not be kept from earlier code, and no longer exist: {', '.join(names)}."] if names else []
