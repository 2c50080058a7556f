"""What Python does for a script as it exits, so that the files that the script wrote are whole."""

from __future__ import annotations

import atexit
import gc
import io
import os
import stat
import sys
import time
from contextlib import suppress

_THREAD_SECONDS = 2
_BUFFERED = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)


def flush_files() -> OSError | None:
    """Return what went wrong, such as a full disk. The collector lists only the objects made since the fork."""
    failure = None
    for file in [each for each in gc.get_objects() if issubclass(type(each), _BUFFERED)]:
        with suppress(ValueError, AttributeError):  # closed, or in memory
            if _is_on_disk(file.fileno()):  # a pipe could make it wait
                try:
                    file.flush()
                except OSError as error:
                    failure = OSError(error.errno, error.strerror, getattr(file, "name", None))
                    with suppress(OSError):
                        file.close()  # or every later block would fail in the same way
    return failure


def _is_on_disk(descriptor: int) -> bool:
    try:
        return stat.S_ISREG(os.fstat(descriptor).st_mode)
    except OSError:
        return False


def finish_work() -> None:
    """Wait a little for threads, and call the exit handlers."""
    if threading := sys.modules.get("threading"):
        if executors := sys.modules.get("concurrent.futures.thread"):
            executors._python_exit()
        deadline = time.monotonic() + _THREAD_SECONDS
        threads = [each for each in threading.enumerate() if not each.daemon and each is not threading.current_thread()]
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))
        if any(thread.is_alive() for thread in threads):
            sys.stderr.write("A thread was stopped, so what it was writing may be incomplete. Join it to wait.\n")
    atexit._run_exitfuncs()
