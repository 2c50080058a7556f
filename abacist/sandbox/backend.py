"""The contract between the pool and a back end. A back end only starts a confined process for the runner."""

import functools
import importlib.util
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from abacist.errors import SetupError
from abacist.sandbox.settings import SandboxSettings
from abacist.sandbox.snapshot import snapshot_limit

LABEL = "abacist.sandbox"
ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",  # so that a set prints in the same order every time
    # A numerical library's threads would count against the limits on processes and memory.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}

# Reads exactly the program and no further, since the first messages may be right behind it.
_BOOT = """import os, sys
program, size = b'', int(sys.argv[1])
while len(program) < size: program += os.read(0, size - len(program)) or sys.exit()
exec(program)"""


@dataclass(frozen=True)
class Report:
    """What a running sandbox is and does, for a person to read."""

    backend: str
    image: str | None
    limits: dict[str, str]
    """Each limit in force, as read back from inside."""


class Process(Protocol):
    """One confined runner. `close` may be called from any thread, more than once."""

    program: bytes
    """What the runner must be sent first, at its start and after each restart."""

    def write(self, data: bytes) -> None: ...

    def output(self) -> Iterator[bytes]:
        """The runner's standard output, until it ends."""

    def last_words(self) -> str:
        """The end of the runner's standard error."""

    def verify(self, seen: dict[str, Any]) -> Report:
        """Raise SetupError unless the limits that the runner sees are those that were asked for."""

    def overrun(self, kernel_pid: int) -> str | None:
        """Name a limit that the session is past, among those that the operating system doesn't hold it to."""

    def close(self) -> None: ...

    def descriptors(self) -> list[int]:
        """The host's ends of its pipes. The runner exits once no process holds them."""


class Backend(Protocol):
    name: str
    preloads_take_memory: bool
    """Whether the libraries that the runner has imported come out of a session's memory."""

    def prepare(self) -> None:
        """Do the slow set-up, such as building an image."""

    def start(self) -> Process: ...

    def adapted(self, refusal: SetupError) -> "Backend | None":
        """A back end that is as safe without what the host has refused, if there is one."""

    def close(self) -> None: ...


def runner_program(settings: SandboxSettings, **config: Any) -> bytes:
    sources = _runner_sources()
    config |= {"snapshot_bytes": snapshot_limit(settings), "output_bytes": settings.output_kb * 1024}
    return f"{sources['boot']}\nstart({sources!r}, {config!r})".encode()


def boot_arguments(program: bytes) -> list[str]:
    return ["-c", _BOOT, str(len(program))]


@functools.cache
def _runner_sources() -> dict[str, str]:
    folder = Path(__file__).with_name("runner")
    modules = {".".join(path.relative_to(folder).with_suffix("").parts): path for path in folder.rglob("*.py")}
    # Sent along, so that snapshots work in any image. The host doesn't even import it.
    if (library := importlib.util.find_spec("cloudpickle")) and library.origin:
        modules["cloudpickle"] = Path(library.origin).with_name("cloudpickle.py")
    return {name: path.read_text(encoding="utf-8") for name, path in modules.items()}


def mebibytes(size: int) -> str:
    return f"{size / 2**20:g} MiB"
