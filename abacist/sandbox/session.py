"""A run of blocks that share variables and files."""

import threading
import time
import weakref
from collections.abc import Sequence
from typing import Self

from abacist.cancellation import Cancellation
from abacist.errors import CancelledError, InputError, SandboxError, SetupError
from abacist.sandbox import outcome
from abacist.sandbox.file import File, Files, read_files
from abacist.sandbox.link import Exchange, Link
from abacist.sandbox.outcome import Outcome, Request
from abacist.sandbox.pool import POLL_SECONDS, Pool
from abacist.sandbox.preloading import implied_libraries
from abacist.sandbox.result import Result
from abacist.sandbox.runner.protocol import GRACE_SECONDS
from abacist.sandbox.settings import MAX_SECONDS
from abacist.sandbox.snapshot import Snapshot, snapshot_limit
from abacist.threads import run_async

MAX_CODE_CHARACTERS = 4 * 2**20
MAX_INPUT_BYTES = 16 * 2**20
MAX_GIVEN_FILES = 1000
_START_SECONDS = 180  # for a container to start and import its libraries, on a busy machine
_SNAPSHOT_SECONDS = 60
_SLACK_SECONDS = 5  # after which the host stops trusting the runner's own clock
_PAGE = 4096


class Session:
    """Made by `Sandbox.session`. It takes a container at its first block, and gives it back when it is closed."""

    def __init__(
        self, pool: Pool, owner: object, files: Files, *, single_block: bool = False, prelude: bool = False
    ) -> None:
        self._owner = owner  # a sandbox closes when it is collected, which must wait for its sessions
        self._pool, self._settings = pool, pool.settings
        self._files = _checked(read_files(files), self._settings.disk_mb)
        self._unsent: tuple[File, ...] = ()
        self._single_block, self._prelude = single_block, prelude
        self._closed = threading.Event()
        self._running = threading.RLock()
        self._cancellation: Cancellation | None = None
        self._expected = ""
        self._link: Link | None = None
        self._give_back: weakref.finalize | None = None

    def run(
        self,
        code: str,
        *,
        stdin: str | bytes = "",
        timeout: float | None = None,
        last: bool = False,
        cancellation: Cancellation | None = None,
    ) -> Result:
        """Run one block. Whatever the code does comes back as a Result; only the sandbox's own failures raise.

        `timeout` takes the place of the sandbox's. With `last`, the block ends as a script does, and its variables
        go. `cancellation` stops it as Ctrl-C would, and raises CancelledError.
        """
        if not isinstance(code, str):
            raise InputError(f"Code must be text, not {type(code).__name__}.")
        if len(code) > MAX_CODE_CHARACTERS:
            raise InputError(f"A block of code may have at most {MAX_CODE_CHARACTERS:,} characters.")
        details = {"code": code, "prelude": self._prelude, "last": last}
        request = Request("run", self._seconds(timeout), details, self._input(stdin))
        return self._submit(request, "" if self._expected else code, cancellation, last).result

    async def run_async(self, code: str, *, stdin: str | bytes = "", timeout: float | None = None) -> Result:
        """Cancelling the task stops the block."""
        return await run_async(lambda stop: self.run(code, stdin=stdin, timeout=timeout, cancellation=stop))

    def add_files(self, files: Files) -> None:
        """They are in the working folder from the next block on, in place of any with the same name."""
        added = read_files(files)
        with self._running:
            self._files = _checked(_latest(self._files, added), self._settings.disk_mb)
            self._unsent = _latest(self._unsent, added)

    def expect(self, code: str) -> None:
        """Choose the libraries that the container has ready by this code, and not by the first block."""
        self._expected = code

    def snapshot(self) -> Snapshot | None:
        """The variables and files as they are now. None if there are none, or if they were lost in the attempt.

        A session whose memory is nearly full gives up its largest variables for it, and has no state afterwards.
        """
        if not self.has_state:
            return None
        return self._submit(Request("snapshot", _SNAPSHOT_SECONDS, {"limit": snapshot_limit(self._settings)})).snapshot

    def restore(self, snapshot: Snapshot, *, cancellation: Cancellation | None = None) -> tuple[str, ...] | None:
        """Begin with a snapshot's variables and files. Return the names of any that failed, or None if all did."""
        if self.has_state:
            raise InputError("Only a session that has run nothing yet can restore a snapshot.")
        request = Request("restore", _SNAPSHOT_SECONDS, {}, snapshot.data)
        restored = self._submit(request, " ".join(snapshot.libraries), cancellation).snapshot
        return restored.left_out if restored else None

    @property
    def has_state(self) -> bool:
        """Whether the variables of earlier blocks are still there, which Ctrl-C leaves in doubt."""
        return self._link is not None and not self._link.inherited

    def close(self) -> None:
        """Safe from any thread. A block that is running stops, and its `run` raises CancelledError."""
        self._closed.set()
        if not (self._link and self._link.inherited):
            with self._running:
                self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await run_async(lambda _: self.close())

    def _seconds(self, timeout: float | None) -> float:
        if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout <= MAX_SECONDS):
            raise InputError(f"timeout must be a number of seconds above 0, and at most {MAX_SECONDS:,}.")
        return float(timeout or self._settings.timeout)

    def _input(self, stdin: str | bytes) -> bytes:
        if not isinstance(stdin, str | bytes):
            raise InputError(f"stdin must be text or bytes, not {type(stdin).__name__}.")
        data = stdin.encode(errors="replace") if isinstance(stdin, str) else stdin
        room = min(MAX_INPUT_BYTES, self._settings.disk_mb * 2**20 - _size_on_disk(self._files))
        if len(data) > room:
            raise InputError(f"stdin may have at most {room:,} bytes.")
        return data

    def _submit(
        self, request: Request, names: str = "", cancellation: Cancellation | None = None, last: bool = False
    ) -> Outcome:
        """`names` is text that names the libraries that the request needs."""
        if self._link and self._link.inherited:
            raise SandboxError("This session's variables belong to the process that forked this one. Open another.")
        with self._running:
            self._cancellation = cancellation
            self._check()
            done = self._run_next(self._link, request) if self._link else self._run_first(request, names)
            self._unsent = ()
            if done.result.state_lost or last:
                self._release()
            return done

    def _run_first(self, request: Request, names: str) -> Outcome:
        names = f"{names}\n{self._expected}"
        names += implied_libraries(names, self._prelude, has_files=bool(self._files))
        # A runner may turn out to be dead, or give way to the jail. Since the block never began, another can take it.
        for _ in range(self._settings.pool_size + 2):
            preloading = self._pool.preloading()
            modules = preloading.for_session(names, more_may_follow=not self._single_block)
            # A lone block that runs out of memory can run again with more room, unless it may have reached out.
            may_run_again = preloading.takes_memory and not self._settings.network
            lean = preloading.takes_memory and not (self._single_block and may_run_again)
            self._link = link = self._pool.acquire(modules, lean, self._check)
            self._give_back = weakref.finalize(self, self._pool.release, link)
            done = self._run_on(link, request, self._files, is_first=True)
            if done and may_run_again and _was_crowded_out(done.result, link, modules):
                link.restart()
                link.load(modules)
                done = self._run_on(link, request, self._files, is_first=True) or done
            if done:
                return done
            self._release()
            if isinstance(link.failure, SetupError):
                break
        raise link.failure or SandboxError("The sandbox's containers keep stopping before they can run anything.")

    def _run_next(self, link: Link, request: Request) -> Outcome:
        stopped = "The sandbox was stopped from outside since the last block, so this block didn't run."
        return self._run_on(link, request, self._unsent) or outcome.lost(Result(), "error", stopped)

    def _run_on(self, link: Link, request: Request, files: tuple[File, ...], is_first: bool = False) -> Outcome | None:
        """None if the runner was gone before the block began."""
        exchange = None
        try:
            exchange = link.run(request.parcel(files), request.seconds)
            return self._wait(link, request, exchange)
        except BaseException as error:  # Ctrl-C too
            is_over = isinstance(error, SandboxError) or self._closed.is_set() or self._pool.closed
            if is_over or (is_first and isinstance(error, CancelledError)):
                self._release()
            else:
                self._interrupt(link, request, exchange)
            raise

    def _wait(self, link: Link, request: Request, exchange: Exchange) -> Outcome | None:
        patience = request.seconds + GRACE_SECONDS + _SLACK_SECONDS
        while True:
            finished = exchange.finished.wait(POLL_SECONDS)
            self._check()
            so_far = Result(seconds=time.monotonic() - (exchange.started_at or exchange.sent_at))
            if exchange.started_at and link.process and (overrun := link.process.overrun(exchange.kernel_pid)):
                return outcome.lost(self._stop(link, exchange) or so_far, "error", overrun)
            if finished and exchange.ending:
                return outcome.read_outcome(exchange, request, self._settings)
            if finished:
                stopped = "The sandbox was stopped from outside while the block ran."
                return outcome.lost(so_far, "error", stopped) if exchange.started_at else None
            if not exchange.started_at and link.warming:
                self._check_start(link, exchange)
            elif time.monotonic() - max(exchange.started_at or exchange.sent_at, link.ready_at) > patience:
                link.close()
                return outcome.lost(so_far, "timeout", outcome.timeout_reason(request))

    def _check_start(self, link: Link, exchange: Exchange) -> None:
        if link.launched_at and time.monotonic() - max(link.launched_at, exchange.sent_at) > _START_SECONDS:
            link.close()
            raise SandboxError(f"The sandbox didn't answer within {_START_SECONDS} s.")

    def _stop(self, link: Link, exchange: Exchange) -> Result | None:
        """End the session at once, and return what its block had printed."""
        link.reset()
        exchange.finished.wait(_SLACK_SECONDS)
        return outcome.read_output(exchange) if exchange.ending else None

    def _interrupt(self, link: Link, request: Request, exchange: Exchange | None) -> None:
        kept = False
        try:
            if exchange and link.report:
                link.interrupt()
                exchange.finished.wait(GRACE_SECONDS + 1)
                if exchange.ending:
                    kept = not outcome.read_outcome(exchange, request, self._settings).result.state_lost
        finally:
            if not kept:
                self._release()

    def _check(self) -> None:
        if self._closed.is_set() or self._pool.closed:
            raise CancelledError("The sandbox was closed." if self._pool.closed else "The session was closed.")
        if self._cancellation:
            self._cancellation.check()

    def _release(self) -> None:
        self._link = None
        if self._give_back:
            self._give_back()


def _was_crowded_out(result: Result, link: Link, modules: list[str]) -> bool:
    """Whether libraries that the block didn't ask for may have cost it its memory."""
    return result.status == "memory" and result.state_lost and not link.loaded.issubset(modules)


def _latest(old: Sequence[File], new: Sequence[File]) -> tuple[File, ...]:
    return tuple({file.name: file for file in (*old, *new)}.values())


def _size_on_disk(files: Sequence[File]) -> int:
    return sum(-(-len(file.data) // _PAGE) * _PAGE for file in files)


def _checked(files: Sequence[File], disk_mb: int) -> tuple[File, ...]:
    if len(files) > MAX_GIVEN_FILES:
        raise InputError(f"A session takes at most {MAX_GIVEN_FILES} files.")
    if _size_on_disk(files) > disk_mb * 2**20:
        raise InputError(f"The files don't fit in the sandbox's {disk_mb} MiB. Raise --disk-mb and --memory-mb.")
    return tuple(files)
