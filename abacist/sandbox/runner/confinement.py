"""What the supervisor needs from the place that it runs in, and the part that a container and a jail share."""

from __future__ import annotations

import ctypes
import itertools
import os
import signal
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

libc = ctypes.CDLL(None, use_errno=True)
PR_SET_DUMPABLE = 4


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, *arguments: int) -> None:
    padded = (*arguments, 0, 0, 0, 0)[:4]
    checked(libc.prctl(option, *map(ctypes.c_ulong, padded)))


class Confinement:
    """A session has `home` for libraries' caches and temporary files, and works in the folder `work` inside it."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.home = f"{root}/session"
        self.work = f"{self.home}/work"
        os.environ.update(HOME=self.home, TMPDIR=self.home, MPLCONFIGDIR=f"{self.home}/.matplotlib")
        prctl(PR_SET_DUMPABLE, 0)  # so that no session can read or trace the supervisor

    def describe(self) -> dict[str, Any]:
        """The limits in force, as the kernel reports them."""
        raise NotImplementedError

    def enter(self) -> None:
        """Called in a new child, before it is given any code."""
        prctl(PR_SET_DUMPABLE, 1)
        os.chdir(self.work)

    def pause(self, pid: int) -> None:
        """Between blocks a session gets no processor time."""
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGSTOP)

    def end_block(self, pid: int) -> None:
        """Remove whatever a block left running."""

    def killed_for_memory(self) -> bool:
        return False

    def kill_all(self) -> None:
        """Kill the session's other processes, if it can have any."""

    def clean(self) -> None:
        """Remove every trace of the last session, or raise, which ends the runner."""
        with suppress(OSError):
            os.rmdir(self.work)  # noqa: PTH106 (pathlib doubles the cost of a session)
            os.rmdir(self.home)  # noqa: PTH106
        if folders := self.used_folders():
            _empty_in_a_fork(folders)
            if self.used_folders():
                raise RuntimeError("The last session's files can't be removed.")

    def make_folders(self) -> None:
        os.mkdir(self.home, 0o700)  # noqa: PTH102
        os.mkdir(self.work, 0o700)  # noqa: PTH102

    def used_folders(self) -> list[str]:
        """The folders that aren't empty, found without reading any name in them."""
        raise NotImplementedError

    def close(self) -> None:
        """The runner is about to exit."""


def _empty_in_a_fork(folders: list[str]) -> None:
    """File names are a session's data too, so the supervisor doesn't read them itself."""
    if pid := os.fork():
        os.waitpid(pid, 0)
        return
    try:
        for folder in folders:
            empty_folder(Path(folder))
    finally:
        os._exit(0)


def empty_folder(folder: Path) -> None:
    """Unlike shutil.rmtree, this copes with any depth and any permissions: it lifts nested folders to the top."""
    names = (f".{os.urandom(8).hex()}-{number}" for number in itertools.count())
    while entries := list(folder.iterdir()):
        for entry in entries:
            if _unlock_or_remove(entry):
                for inner in entry.iterdir():
                    if _unlock_or_remove(inner):
                        inner.rename(folder / next(names))
                entry.rmdir()


def _unlock_or_remove(path: Path) -> bool:
    """Remove the path, unless it is a folder; then make it writable and return True."""
    if not stat.S_ISDIR(path.lstat().st_mode):
        path.unlink()
        return False
    path.chmod(0o700)
    return True
