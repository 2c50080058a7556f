"""Ask Linux for huge pages under the weights. Every token reads them all, so small pages cost a walk every 4 KB."""

import ctypes
import mmap
from contextlib import suppress
from pathlib import Path

LARGE_BYTES = 64 * 2**20


def advise_huge_pages() -> None:
    """llama.cpp doesn't say where its buffers are, so this advises every large anonymous one. It is only a hint."""
    with suppress(OSError):
        for line in Path("/proc/self/maps").read_bytes().splitlines():
            span, permissions, _, _, _, *name = line.split()
            start, end = (int(address, 16) for address in span.split(b"-"))
            if permissions == b"rw-p" and not name and end - start >= LARGE_BYTES:
                ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_HUGEPAGE)
