"""Keep the taking of a snapshot from costing a session its life, when memory is nearly full."""

from __future__ import annotations

import gc
import mmap
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

_MARGIN_BYTES = 16 * 2**20  # for Python's own code, and for shared pages that get copied when they are touched
_LEAST_BYTES = 12 * 2**20


@contextmanager
def failing_softly(address_space: int | None) -> Iterator[None]:
    """A cgroup kills a process that asks for too much. Under a limit on address space, it gets a MemoryError."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    with suppress(ValueError):
        if address_space:
            resource.setrlimit(resource.RLIMIT_AS, (address_space - _MARGIN_BYTES, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, before)


def make_room(namespace: dict[str, Any]) -> list[str]:
    """Delete the largest variables until there is room to work, and return their names."""
    deleted = []
    while not _has_room():
        size, name = max((_size(value), name) for name, value in namespace.items())
        if size < 2**20:
            break
        del namespace[name]
        deleted.append(name)
        gc.collect()
    return deleted


def _has_room() -> bool:
    try:
        mmap.mmap(-1, _LEAST_BYTES, mmap.MAP_PRIVATE).close()
    except OSError:
        return False
    return True


def _size(value: Any) -> int:
    try:
        return max(sys.getsizeof(value), int(getattr(value, "nbytes", 0)))
    except Exception:
        return 0
