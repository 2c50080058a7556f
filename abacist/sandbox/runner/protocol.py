"""What the host, the supervisor and the kernel say to each other.

Every message is a header (its kind and its length) and a body. The host may send ahead without waiting:
the supervisor takes messages in order, and answers each RUN with STARTED, the block's output, and one DONE.
"""

from __future__ import annotations

import struct

HEADER = struct.Struct(">4sI")

# From the host.
LOAD = b"load"  # import these modules, so that later sessions start with them
LIMIT = b"time"  # the seconds that the next RUN may take
RUN = b"run "  # a parcel with a block, or a snapshot to take or restore; passed on to the kernel
INTERRUPT = b"stop"  # end the running block, keeping its variables if it will listen
RESET = b"next"  # end the session and clean up after it
RESTART = b"anew"  # start again with nothing imported; the runner's sources follow

# From the supervisor.
HELLO = b"helo"  # the limits as they are seen from inside
LOADED = b"have"
STARTED = b"strt"  # the kernel's process id
STDOUT = b"out "
STDERR = b"err "
REPLY = b"\xab\xac\x15\x7e"  # part of the kernel's parcel; unlike anything that stray writes would hold
DONE = b"done"  # how the block ended

GRACE_SECONDS = 0.75  # from interrupting a block to killing it
MAX_FILES_ON_DISK = 10_000
MAX_RETURNED_FILES = 100
MAX_RETURNED_BYTES = 48 * 2**20
OUT_OF_MEMORY_EXIT = 211


def parcel_label(text: str) -> bytes:
    """A parcel is one line of JSON, then the bytes of the files that it lists."""
    return text.encode("ascii") + b"\n"


def cut_marker(count: int, unit: str) -> str:
    return f"\n[... {count:,} {unit} cut ...]\n"
