"""A run of blocks that share variables and files."""

import threading
import time
import weakref
from collections import Counter
from collections.abc import Iterable
from typing import Self

from abacist.errors import CancelledError, InputError, SandboxError, SetupError
from abacist.sandbox import outcome
from abacist.sandbox.file import File
from abacist.sandbox.link import Exchange, Link
from abacist.sandbox.pool import POLL_SECONDS, Pool
from abacist.sandbox.result import Result
from abacist.sandbox.runner.protocol import GRACE_SECONDS

MAX_CODE_CHARACTERS = 4 * 2**20
MAX_GIVEN_FILES = 1000
_START_SECONDS = 180  # for a container to start and import its libraries, on a busy machine
_SLACK_SECONDS = 5  # after which the host stops trusting the runner's own clock
_PAGE = 4096


class Session:
    """Made by `Sandbox.session`. It takes a container at its first block, and gives it back when it is closed."""

    def __init__(self, pool: Pool, owner: object, files: Iterable[File], *, single_block: bool = False) -> None:
        self._owner = owner  # a sandbox closes when it is collected, which must wait for its sessions
        self._pool, self._settings = pool, pool.settings
        self._files = _checked(tuple(files), self._settings.disk_mb)
        self._single_block = single_block
        self._closed = threading.Event()
        self._running = threading.RLock()
        self._link: Link | None = None
        self._give_back: weakref.finalize | None = None

    def run(self, code: str) -> Result:
        """Run one block. Whatever the code does comes back as a Result; only the sandbox's own failures raise."""
        if not isinstance(code, str):
            raise InputError(f"Code must be text, not {type(code).__name__}.")
        if len(code) > MAX_CODE_CHARACTERS:
            raise InputError(f"A block of code may have at most {MAX_CODE_CHARACTERS:,} characters.")
        with self._running:
            self._raise_if_closed()
            result = self._run_next(self._link, code) if self._link else self._run_first(code)
            if result.state_lost:
                self._release()
            return result

    @property
    def has_state(self) -> bool:
        """Whether the variables of earlier blocks are still there, which Ctrl-C leaves in doubt."""
        return self._link is not None

    def close(self) -> None:
        """Safe from any thread. A block that is running stops, and its `run` raises CancelledError."""
        self._closed.set()
        with self._running:
            self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _run_first(self, code: str) -> Result:
        preloading = self._pool.preloading()
        modules = preloading.for_session(code, more_may_follow=not self._single_block)
        # A lone block that runs out of memory can simply run again with more room, unless it may have reached out.
        may_run_again = preloading.takes_memory and not self._settings.network
        lean = preloading.takes_memory and not (self._single_block and may_run_again)
        # An idle runner may turn out to be dead. Since the block never began, another can take it.
        for _ in range(self._settings.pool_size + 2):
            self._link = link = self._pool.acquire(modules, lean, self._closed)
            self._give_back = weakref.finalize(self, self._pool.release, link)
            result = self._run_on(link, code, self._files)
            if result and may_run_again and _was_crowded_out(result, link, modules):
                link.restart()
                link.load(modules)
                result = self._run_on(link, code, self._files) or result
            if result:
                return result
            self._release()
            if isinstance(link.failure, SetupError):
                break
        raise link.failure or SandboxError("The sandbox's containers keep stopping before they can run anything.")

    def _run_next(self, link: Link, code: str) -> Result:
        stopped = "The sandbox was stopped from outside since the last block, so this block didn't run."
        return self._run_on(link, code, ()) or outcome.lost(Result(), "error", stopped)

    def _run_on(self, link: Link, code: str, files: tuple[File, ...]) -> Result | None:
        """None if the runner was gone before the block began."""
        exchange = None
        try:
            exchange = link.run(outcome.request(code, files))
            return self._wait(link, exchange)
        except (CancelledError, SandboxError):
            self._release()
            raise
        except BaseException:  # Ctrl-C
            self._interrupt(link, exchange)
            raise

    def _wait(self, link: Link, exchange: Exchange) -> Result | None:
        while True:
            finished = exchange.finished.wait(POLL_SECONDS)
            self._raise_if_closed()
            so_far = Result(seconds=time.monotonic() - (exchange.started_at or exchange.sent_at))
            if exchange.started_at and link.process and (overrun := link.process.overrun(exchange.kernel_pid)):
                return outcome.lost(self._stop(link, exchange) or so_far, "error", overrun)
            if finished and exchange.ending:
                return outcome.read_result(exchange, self._settings)
            if finished:
                stopped = "The sandbox was stopped from outside while the block ran."
                return outcome.lost(so_far, "error", stopped) if exchange.started_at else None
            if not exchange.started_at and link.warming:
                self._check_start(link, exchange)
            elif time.monotonic() - max(exchange.started_at or exchange.sent_at, link.ready_at) > self._patience:
                link.close()
                return outcome.lost(so_far, "timeout", outcome.timeout_reason(self._settings))

    @property
    def _patience(self) -> float:
        return self._settings.timeout + GRACE_SECONDS + _SLACK_SECONDS

    def _check_start(self, link: Link, exchange: Exchange) -> None:
        if link.launched_at and time.monotonic() - max(link.launched_at, exchange.sent_at) > _START_SECONDS:
            link.close()
            raise SandboxError(f"The sandbox didn't answer within {_START_SECONDS} s.")

    def _stop(self, link: Link, exchange: Exchange) -> Result | None:
        """End the session at once, and return what its block had printed."""
        link.reset()
        exchange.finished.wait(_SLACK_SECONDS)
        return outcome.read_output(exchange) if exchange.ending else None

    def _interrupt(self, link: Link, exchange: Exchange | None) -> None:
        kept = False
        try:
            if exchange and link.report:
                link.interrupt()
                exchange.finished.wait(GRACE_SECONDS + 1)
                kept = bool(exchange.ending) and not outcome.read_result(exchange, self._settings).state_lost
        finally:
            if not kept:
                self._release()

    def _raise_if_closed(self) -> None:
        if self._closed.is_set() or self._pool.closed:
            raise CancelledError("The sandbox was closed." if self._pool.closed else "The session was closed.")

    def _release(self) -> None:
        self._link = None
        if self._give_back:
            self._give_back()


def _was_crowded_out(result: Result, link: Link, modules: list[str]) -> bool:
    """Whether libraries that the block didn't ask for may have cost it its memory."""
    return result.status == "memory" and result.state_lost and not link.loaded.issubset(modules)


def _checked(files: tuple[File, ...], disk_mb: int) -> tuple[File, ...]:
    if not all(isinstance(file, File) for file in files):
        raise InputError("A session's files must be File objects. Make them with File.read(path) or File(name, data).")
    if len(files) > MAX_GIVEN_FILES:
        raise InputError(f"A session takes at most {MAX_GIVEN_FILES} files.")
    if repeated := [name for name, count in Counter(file.name for file in files).items() if count > 1]:
        raise InputError(f"Two files are both named {repeated[0]}. Rename one.")
    if sum(-(-len(file.data) // _PAGE) * _PAGE for file in files) > disk_mb * 2**20:
        raise InputError(f"The files don't fit in the sandbox's {disk_mb} MiB. Raise --disk-mb and --memory-mb.")
    return files
