"""A session's working folder: the files that are given to it, and those that a block writes."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from .protocol import MAX_RETURNED_BYTES, MAX_RETURNED_FILES

_CHUNK = 2**16
_MAX_DEPTH = 8


class Outgoing:
    """Bytes in memory or a file on disk. Files are streamed, since they already count as memory once."""

    def __init__(self, name: str, size: int, source: bytes | memoryview | Path) -> None:
        self.name, self.size, self.source = name, size, source

    def chunks(self) -> Iterator[bytes | memoryview]:
        if not isinstance(self.source, Path):
            yield self.source
            return
        with self.source.open("rb") as stream:
            for start in range(0, self.size, _CHUNK):
                size = min(_CHUNK, self.size - start)
                yield stream.read(size).ljust(size, b"\0")  # the size is promised, and a thread may still be writing


class WorkFolder:
    def __init__(self) -> None:
        self.path = os.getcwd()  # noqa: PTH109
        self.descriptor = os.open(".", os.O_RDONLY)
        self.versions: dict[str, tuple[int, ...]] = {}
        self.given: dict[str, list[int]] = {}
        """The size and checksum of each file that was given, by its path from the session's home."""
        self.pictures = 0

    @property
    def is_empty(self) -> bool:
        """Most folders stay empty, and the descriptor tells that without a walk from /."""
        return not os.listdir(self.descriptor)  # noqa: PTH208

    def receive(self, files: list[tuple[str, int]], stream: BinaryIO) -> None:
        for name, size in files:
            self.given[f"work/{name}"] = [size, copy_bytes(stream, size, Path(self.path, name))]
        if files:
            self.mark_returned()

    def mark_returned(self) -> None:
        self.versions = {} if self.is_empty else dict(_scan(self.path))

    def changes(self, pictures: list[bytes]) -> tuple[list[Outgoing], int]:
        """What is new since the last block, and how many more files didn't fit the limits."""
        before = self.versions
        self.mark_returned()
        found = [Outgoing(self._picture_name(), len(picture), picture) for picture in pictures]
        for path, version in sorted(self.versions.items()):
            if before.get(path) != version:
                found.append(
                    Outgoing(os.fsencode(path[len(self.path) + 1 :]).decode(errors="replace"), version[0], Path(path))
                )
        kept: list[Outgoing] = []
        room = MAX_RETURNED_BYTES
        for file in found:
            if file.size <= room and len(kept) < MAX_RETURNED_FILES:
                kept.append(file)
                room -= file.size
        return kept, len(found) - len(kept)

    def differences(self, unreadable: list[str]) -> tuple[list[Outgoing], list[str], list[str]]:
        """From a new session: the files that were written, the folders, and the given files that are gone."""
        home = Path(self.path).parent
        written, folders, removed = [], [], set(self.given)
        # In a container, code can also write in /tmp, which holds the home.
        for path in _everything(home.parent if _lists(home.parent) else home, home):
            removed.discard(place := os.path.relpath(path, home))
            if path.is_symlink() or not os.access(path, os.R_OK) or not (path.is_dir() or path.is_file()):
                unreadable.append(f"the file {path.name}")
            elif path.is_dir():
                folders.append(place)
            elif place not in self.given or self.given[place] != [path.stat().st_size, _checksum(path)]:
                written.append(Outgoing(place, path.stat().st_size, path))
        return written, folders, sorted(removed)

    def _picture_name(self) -> str:
        self.pictures += 1
        return f"plot-{self.pictures}.png"


def copy_bytes(stream: BinaryIO, size: int, target: Path) -> int:
    """Return their checksum."""
    checksum = 0
    with target.open("wb") as file:
        for start in range(0, size, _CHUNK):
            file.write(chunk := stream.read(min(_CHUNK, size - start)))
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def _lists(folder: Path) -> bool:
    try:
        return any(folder.iterdir())
    except OSError:
        return False


def _everything(root: Path, home: Path) -> Iterator[Path]:
    """A folder comes before what it holds. The hidden entries of the home are libraries' caches."""
    pending = [root]
    while pending:
        with suppress(OSError):
            for path in sorted((folder := pending.pop()).iterdir()):
                if not (folder == home and path.name.startswith(".")):
                    yield path
                    pending += [path] * (path.is_dir() and not path.is_symlink())


def _scan(folder: str, depth: int = 0) -> Iterator[tuple[str, tuple[int, ...]]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False) and depth < _MAX_DEPTH:
                yield from _scan(entry.path, depth + 1)
            elif entry.is_file(follow_symlinks=False):
                with suppress(OSError):
                    yield entry.path, _version(entry)


def _version(entry: os.DirEntry[str]) -> tuple[int, ...]:
    """Two quick blocks can fall within one tick of the file system's clock, so the first bytes count too."""
    status = entry.stat()
    with Path(entry.path).open("rb") as file:
        return status.st_size, status.st_mtime_ns, zlib.crc32(file.read(4096))
