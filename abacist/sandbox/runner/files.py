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
    """A picture in memory or a file on disk. Files are streamed, since they already count as memory once."""

    def __init__(self, name: str, size: int, source: bytes | Path) -> None:
        self.name, self.size, self.source = name, size, source

    def chunks(self) -> Iterator[bytes]:
        if isinstance(self.source, bytes):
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
        self.pictures = 0

    def receive(self, files: list[tuple[str, int]], stream: BinaryIO) -> None:
        for name, size in files:
            with Path(self.path, name).open("wb") as file:
                for start in range(0, size, _CHUNK):
                    file.write(stream.read(min(_CHUNK, size - start)))
        if files:
            self.versions = dict(_scan(self.path))

    def changes(self, pictures: list[bytes]) -> tuple[list[Outgoing], int]:
        """What is new since the last block, and how many more files didn't fit the limits."""
        # Most folders stay empty, and the descriptor tells that without a walk from /.
        empty = not os.listdir(self.descriptor)  # noqa: PTH208
        before, self.versions = self.versions, {} if empty else dict(_scan(self.path))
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

    def _picture_name(self) -> str:
        self.pictures += 1
        return f"plot-{self.pictures}.png"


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
