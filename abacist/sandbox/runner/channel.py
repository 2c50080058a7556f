"""The supervisor's input and output.

Whatever the supervisor holds, each later session inherits. So a session's bytes pass only through buffers
that a fork leaves behind, and never become Python objects.
"""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator

from .protocol import HEADER, cut_marker

CHUNK = 2**16


def private_buffer(size: int) -> memoryview:
    memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_DONTFORK)  # type: ignore[attr-defined,unused-ignore]
    return memoryview(memory)


class Host:
    """The pipes to the host. When they close, EOFError or BrokenPipeError ends the runner."""

    def __init__(self) -> None:
        # Moved aside, so that a library which prints while it loads can't write into them.
        self.incoming, self.outgoing = os.dup(0), os.dup(1)
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.dup2(2, 1)
        os.close(nothing)
        self.buffer = private_buffer(CHUNK)

    def restore(self) -> None:
        os.dup2(self.incoming, 0)
        os.dup2(self.outgoing, 1)

    def next_message(self) -> tuple[bytes, int]:
        kind, size = HEADER.unpack(self.read(HEADER.size))
        return kind, size

    def read(self, size: int) -> bytes:
        return b"".join(bytes(chunk) for chunk in self.chunks(size))

    def chunks(self, size: int) -> Iterator[memoryview]:
        while size:
            count = os.readv(self.incoming, [self.buffer[:size]])
            if not count:
                raise EOFError
            size -= count
            yield self.buffer[:count]

    def send(self, *messages: tuple[bytes, bytes | memoryview]) -> None:
        """One write for all, since each costs a trip through Docker."""
        parts = [part for kind, body in messages for part in (HEADER.pack(kind, len(body)), body)]
        written = os.writev(self.outgoing, parts)
        for part in parts:
            rest, written = memoryview(part)[written:], max(0, written - len(part))
            while rest:
                rest = rest[os.write(self.outgoing, rest) :]


class Capture:
    """The start and the end of an output stream, in bounded memory."""

    def __init__(self, limit: int) -> None:
        self.half = limit // 2
        self.buffer = private_buffer(limit + self.half + CHUNK)
        self.held = self.total = 0

    def read_from(self, descriptor: int) -> int:
        if self.held == len(self.buffer):
            self.buffer[self.half : 2 * self.half] = self.buffer[-self.half :]
            self.held = 2 * self.half
        count = os.readv(descriptor, [self.buffer[self.held :]])
        self.held += count
        self.total += count
        return count

    @property
    def truncated(self) -> bool:
        return self.total > 2 * self.half

    def parts(self) -> list[bytes | memoryview]:
        if not self.truncated:
            return [self.buffer[: self.held]] if self.held else []
        marker = cut_marker(self.total - 2 * self.half, "bytes").encode()
        return [self.buffer[: self.half], marker, self.buffer[self.held - self.half : self.held]]

    def clear(self) -> None:
        self.held = self.total = 0
