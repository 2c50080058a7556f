"""What the supervisor needs from the place that it runs in, and the part that a container and a jail share."""

from __future__ import annotations

import ctypes
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from .folders import empty_folder

libc = ctypes.CDLL(None, use_errno=True)
PR_SET_DUMPABLE, PR_SET_NO_NEW_PRIVS = 4, 38
HOME = "session"
_WORK = f"{HOME}/work"


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, *arguments: int) -> None:
    padded = (*arguments, 0, 0, 0, 0)[:4]
    checked(libc.prctl(option, *map(ctypes.c_ulong, padded)))


class Confinement:
    """A session has a home for libraries' caches and temporary files, and works in the folder `work` inside it."""

    def __init__(self, root: str) -> None:
        # What is done for every session uses relative paths and open descriptors, because with some of Docker's
        # storage drivers each path through / waits for another process.
        os.chdir(root)
        home = f"{root}/{HOME}"
        os.environ.update(HOME=home, TMPDIR=home, MPLCONFIGDIR=f"{home}/.matplotlib")
        prctl(PR_SET_DUMPABLE, 0)  # so that no session can read or trace the supervisor

    def describe(self) -> dict[str, Any]:
        """The limits in force, as the kernel reports them."""
        raise NotImplementedError

    def enter(self) -> None:
        """Called in a new child, before it is given any code."""
        prctl(PR_SET_DUMPABLE, 1)
        os.chdir(_WORK)

    def pause_all(self) -> None:
        """Stop the session's other processes, if it can have any."""

    def end_block(self, pid: int) -> None:
        """Remove whatever a block left running."""

    def killed_for_memory(self) -> bool:
        return False

    def usable_address_space(self) -> int | None:
        """Called in a session: how far it could grow before it is killed for memory, if it ever would be."""
        return None

    def is_starved(self) -> bool:
        """Whether memory has run out in all but name."""
        return False

    def has_too_many_files(self) -> bool:
        return False

    def kill_all(self) -> None:
        """Kill the session's other processes, if it can have any."""

    def clean(self) -> None:
        """Remove every trace of the last session, or raise, which ends the runner."""
        with suppress(OSError):
            os.rmdir(_WORK)  # noqa: PTH106 (pathlib would touch, and so copy, many more pages)
            os.rmdir(HOME)  # noqa: PTH106
        if folders := self.used_folders():
            _empty_in_a_fork(folders)
            if self.used_folders():
                raise RuntimeError("The last session's files can't be removed.")

    def make_folders(self) -> None:
        os.mkdir(HOME, 0o700)  # noqa: PTH102
        os.mkdir(_WORK, 0o700)  # noqa: PTH102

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
