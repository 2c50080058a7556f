"""Run work that can hang or swell, such as SymPy's, in a process that can be killed.

The workers are plain subprocesses, because `multiprocessing` needs a `__main__` guard and refuses to start inside a
pool's worker, and because an executor that loses one process fails every call in flight.
"""

import atexit
import contextlib
import faulthandler
import os
import pickle
import pkgutil
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from typing import IO, Any, TypeVar, overload

from abacist.cancellation import AMBIENT, Cancellation
from abacist.errors import AbacistError

__all__ = ["WorkerError", "WorkerMemoryError", "WorkerTimeoutError", "run_in_worker"]

T = TypeVar("T")

# More workers than cores would spend one call's time limit on another's work.
MAX_WORKERS = min(max(os.cpu_count() or 1, 2), 8)


class WorkerError(AbacistError):
    """The worker died before it gave a result."""


class WorkerTimeoutError(WorkerError):
    """The work ran past its time limit."""


class WorkerMemoryError(WorkerError):
    """The work ran past its memory limit."""


@overload
def run_in_worker(function: Callable[..., T], *args: Any, timeout: float, memory_mb: int = ...) -> T: ...
@overload
def run_in_worker(function: str, *args: Any, timeout: float, memory_mb: int = ...) -> Any: ...
def run_in_worker(function: Callable[..., Any] | str, *args: Any, timeout: float, memory_mb: int = 1024) -> Any:
    """Return `function(*args)` from a warm worker, or raise what it raised. Safe from many threads.

    `function` is importable, or is named as "module:function", which spares the caller that import. Neither the wait
    for a free worker nor the import of the function's module counts against `timeout`. Only Linux caps the memory.
    """
    call = pickle.dumps((function, args))
    with _pool.slots:
        worker = _pool.take()
        try:
            outcome = worker.run(call, timeout, memory_mb)
        except BaseException:
            _pool.retire(worker)
            raise
        _pool.idle.append(worker)
    if isinstance(outcome, Exception):
        raise outcome
    return pickle.loads(outcome)


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from abacist.worker import _serve; _serve({os.getpid()})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OMP_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the caller to act on
        )
        assert self.process.stdin and self.process.stdout
        self.requests, self.replies = self.process.stdin, self.process.stdout

    def run(self, call: bytes, timeout: float, memory_mb: int) -> bytes | Exception:
        """The pickled result or the function's own error. If this raises, the worker is of no more use."""
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self.process.kill()

        timer = threading.Timer(timeout, expire)
        timer.daemon = True
        outcome, cancellation = None, AMBIENT.get() or Cancellation()
        with cancellation.calling(self.process.kill), contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            _send(self.requests, (call, timeout, memory_mb))
            if import_error := pickle.load(self.replies):
                return import_error
            timer.start()
            try:
                outcome = pickle.load(self.replies)
            finally:
                timer.cancel()
                timer.join()
        cancellation.check()
        if expired.is_set():
            raise WorkerTimeoutError(f"The work took longer than {timeout:g} s")
        if isinstance(outcome, MemoryError):
            raise WorkerMemoryError(f"The work needed more than {memory_mb} MB of memory")
        if outcome is None:
            raise WorkerError("The worker process died")
        return outcome


class _Pool:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.slots = threading.Semaphore(MAX_WORKERS)
        self.idle: list[_Worker] = []
        self.alive: set[_Worker] = set()

    def take(self) -> _Worker:
        with contextlib.suppress(IndexError):
            while (worker := self.idle.pop()).process.poll() is not None:
                self.retire(worker)
            return worker
        worker = _Worker()
        self.alive.add(worker)
        return worker

    def retire(self, worker: _Worker) -> None:
        self.alive.discard(worker)
        worker.process.kill()
        with contextlib.suppress(OSError):
            worker.process.__exit__(None, None, None)

    def kill_all(self) -> None:
        for worker in list(self.alive):
            worker.process.kill()
            worker.process.wait()


_pool = _Pool()
atexit.register(_pool.kill_all)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_pool.forget)  # the parent's workers stay the parent's


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve(parent: int) -> None:
    """The worker's side. Each call gets two messages: one when its imports are done, and one with its outcome."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land among the replies
    _die_with(parent)
    while True:
        call, timeout, memory_mb = pickle.load(sys.stdin.buffer)
        _limit_memory(memory_mb)
        try:
            function, args = pickle.loads(call)
            if isinstance(function, str):
                function = pkgutil.resolve_name(function)
        except Exception as error:
            _send(replies, _portable(error))
            continue
        _send(replies, None)
        # This watchdog needs no interpreter lock, so it ends even an orphan that is stuck in C code.
        faulthandler.dump_traceback_later(timeout + 5, exit=True)
        _send(replies, _attempt(function, args))
        faulthandler.cancel_dump_traceback_later()


def _attempt(function: Callable[..., Any], args: tuple[Any, ...]) -> bytes | Exception:
    try:
        return pickle.dumps(function(*args))
    except MemoryError:
        return MemoryError()
    except Exception as error:
        return _portable(error)


def _portable(error: Exception) -> Exception:
    """The error as it will arrive, with the traceback that pickling loses."""
    try:
        copy = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = WorkerError(f"{type(error).__name__}: {error}")
    copy.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__, limit=-20)))
    return copy


def _die_with(parent: int) -> None:
    """Poll by a signal, which long arithmetic heeds although it lets no other thread run."""

    def check(*_: object) -> None:
        if os.getppid() != parent:
            os._exit(1)

    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, check)
        signal.setitimer(signal.ITIMER_REAL, 0.5, 0.5)


def _limit_memory(megabytes: int) -> None:
    if sys.platform == "linux":
        import resource

        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        limit = megabytes << 20 if ceiling == resource.RLIM_INFINITY else min(megabytes << 20, ceiling)
        resource.setrlimit(resource.RLIMIT_DATA, (limit, ceiling))
