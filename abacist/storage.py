"""Writing to disk: whole files or none, format versions, and caches."""

import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from abacist.errors import InputError
from abacist.paths import cache_dir


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to make, as a file or a folder. It takes the path's place at once, so nobody sees half of it."""
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        yield draft
        if draft.is_file():
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)  # A private file stays private.
        draft.replace(path)
    finally:
        _remove(draft)


def write_file(path: Path, data: bytes | str) -> None:
    """All of it or nothing, with an error that the user can read. Text is written as UTF-8."""
    try:
        if path.is_char_device() or path.is_fifo():  # Such as /dev/stdout, which must not be replaced.
            path.write_bytes(_as_bytes(data))
            return
        with replacing(Path(os.path.realpath(path))) as draft:
            draft.write_bytes(_as_bytes(data))
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror or error}.") from None


def check_version(path: Path | str, found: int, known: int) -> None:
    if found > known:
        raise InputError(f"{path} has format version {found}. Upgrade Abacist to open it.")


@dataclass(frozen=True)
class Cache:
    """Files or folders that can be made again. Past `max_bytes`, the least recently used go."""

    name: str
    max_bytes: int

    @property
    def folder(self) -> Path:
        return cache_dir() / self.name

    def entries(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*"))

    def find(self, name: str) -> Path | None:
        path = self.folder / name
        with suppress(OSError):  # A file's modification time identifies its content, so it stays.
            now = time.time_ns()
            os.utime(path, ns=(now, now if path.is_dir() else path.stat().st_mtime_ns))
        return path if path.exists() else None

    def get(self, name: str, write: Callable[[Path], None]) -> Path:
        """The entry, made by `write` if no process has made it yet."""
        if path := self.find(name):
            return path
        from filelock import FileLock

        path = self.folder / name
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            for abandoned in self.folder.glob(".*.draft*"):
                _remove(abandoned)
            if not path.exists():
                with replacing(path) as draft:
                    write(draft)
            self._evict(keep=path)
        return path

    def _evict(self, keep: Path) -> None:
        total = size_of(keep)
        for path in sorted(set(self.entries()) - {keep}, key=_last_used, reverse=True):
            total += size_of(path)
            if total > self.max_bytes:
                _remove(path)


def size_of(path: Path) -> int:
    return sum(each.stat().st_size for each in [path, *path.rglob("*")] if each.is_file())


def _last_used(path: Path) -> float:
    # Listing a folder to measure it changes its access time.
    return path.stat().st_mtime if path.is_dir() else path.stat().st_atime


def _as_bytes(data: bytes | str) -> bytes:
    return data.encode(errors="replace") if isinstance(data, str) else data


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
