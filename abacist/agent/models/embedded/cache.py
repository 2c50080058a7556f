"""Converted weights and read prompts on disk: bounded, written atomically, and safe to delete."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from abacist.paths import cache_dir, replacing


@dataclass(frozen=True)
class Cache:
    name: str
    max_bytes: int

    @property
    def folder(self) -> Path:
        return cache_dir() / self.name

    def entries(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*"))

    def find(self, name: str) -> Path | None:
        path = self.folder / name
        with suppress(OSError):  # The access time orders eviction; the modification time identifies the content.
            os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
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
                abandoned.unlink(missing_ok=True)
            if not path.exists():
                with replacing(path) as draft:
                    write(draft)
            self._evict(keep=path)
        return path

    def _evict(self, keep: Path) -> None:
        total = keep.stat().st_size
        for path in sorted(set(self.entries()) - {keep}, key=lambda each: each.stat().st_atime, reverse=True):
            total += path.stat().st_size
            if total > self.max_bytes:
                with suppress(OSError):
                    path.unlink()


WEIGHTS = Cache("weights", 12 * 2**30)
PREFIXES = Cache("prefixes", 2**30)
