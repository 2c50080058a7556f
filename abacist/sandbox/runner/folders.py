"""Remove what a session wrote, whatever its depth and permissions."""

from __future__ import annotations

import itertools
import os
import stat
from contextlib import suppress
from pathlib import Path


def remove_folder(folder: Path) -> None:
    # Twice, since a process that has just been killed may still be making a file.
    for _ in range(2):
        with suppress(OSError):
            empty_folder(folder)
            folder.rmdir()


def empty_folder(folder: Path) -> None:
    """Nested folders are lifted to the top, where shutil.rmtree would run out of stack or descriptors."""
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
