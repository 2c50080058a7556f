"""The jail back end: the runner as a process of the host's own Python, confined by Landlock and seccomp."""

import importlib.util
import logging
import os
import signal
import stat
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from abacist.errors import MissingExtraError, SetupError
from abacist.sandbox.backend import (
    ENVIRONMENT,
    LABEL,
    Report,
    boot_arguments,
    mebibytes,
    runner_program,
)
from abacist.sandbox.image import FONTS
from abacist.sandbox.runner.folders import remove_folder
from abacist.sandbox.runner.protocol import MAX_FILES_ON_DISK
from abacist.sandbox.settings import SandboxSettings

log = logging.getLogger(__name__)

_LIBRARIES = (
    *("numpy", "scipy", "sympy", "mpmath", "pandas", "statsmodels", "matplotlib"),
    *("openpyxl", "xlrd", "python_calamine", "pint", "tabulate"),
)
_BOOKKEEPING_BYTES = 2**20  # so that a single file meets the kernel's limit, with its ordinary error, before ours


class JailBackend:
    name = "jail"
    preloads_take_memory = False

    def __init__(self, settings: SandboxSettings, owner: str) -> None:
        if sys.platform != "linux":
            raise SetupError("The jail needs Linux. On other systems, use Docker.")
        if given := [name for name in ("image", "packages", "runtime", "network") if getattr(settings, name)]:
            raise SetupError(f"--{given[0]} needs Docker, and the jail can't honour it.")
        self.settings, self.owner = settings, owner
        self.library_paths: list[str] = []

    def prepare(self) -> None:
        specs = {name: importlib.util.find_spec(name) for name in _LIBRARIES}
        if missing := [name for name, spec in specs.items() if not spec]:
            log.warning("%s", MissingExtraError("jail", f"Code in the jail that imports {' or '.join(missing)}"))
        # Not sys.path, which may hold the user's own project.
        homes = [str(Path(spec.origin).parent.parent) for spec in specs.values() if spec and spec.origin]
        self.library_paths = list(dict.fromkeys([sysconfig.get_path("purelib"), sysconfig.get_path("platlib"), *homes]))

    def start(self) -> "Jail":
        return Jail(self.settings, self.owner, self.library_paths)

    def adapted(self, refusal: SetupError) -> None:
        return None

    def close(self) -> None:
        pass


class Jail:
    def __init__(self, settings: SandboxSettings, owner: str, library_paths: list[str]) -> None:
        self._settings = settings
        self._folder = Path(tempfile.mkdtemp(prefix=f"abacist-jail-{owner}-")).resolve()
        self.program = runner_program(
            settings,
            confinement="jail",
            folder=str(self._folder),
            fonts=str(FONTS),
            library_paths=library_paths,
            memory_bytes=settings.memory_mb * 2**20,
            disk_bytes=settings.disk_mb * 2**20,
            open_files=settings.open_files,
        )
        # Each further arena would reserve 64 MiB of the address space.
        environment = ENVIRONMENT | {"MALLOC_ARENA_MAX": "1", "MPL_IGNORE_SYSTEM_FONTS": "1"}
        if library_path := os.environ.get("LD_LIBRARY_PATH"):
            environment["LD_LIBRARY_PATH"] = library_path
        self._closing = threading.Lock()
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `close`)
        self._process: Any = subprocess.Popen(
            [sys.executable, "-S", "-s", *boot_arguments(self.program), f"{LABEL}={owner}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            cwd=self._folder,
            env=environment,
            start_new_session=True,  # out of reach of the terminal, and of its Ctrl-C
        )

    def write(self, data: bytes) -> None:
        self._process.stdin.write(data)
        self._process.stdin.flush()

    def output(self) -> Iterator[bytes]:
        return iter(self._process.stdout.read1, b"")

    def last_words(self) -> str:
        with suppress(ValueError):  # closed meanwhile
            self._stderr.seek(0)
            return self._stderr.read()[-2000:].decode(errors="replace").strip()
        return ""

    def verify(self, seen: dict[str, Any]) -> Report:
        if "fault" in seen:
            raise SetupError(f"The jail can't confine code on this machine, so it won't run any: {seen['fault']}.")
        limits = {
            "time": f"{self._settings.timeout:g} s a block",
            "memory": f"{mebibytes(seen['memory_bytes'])} of address space above the runner's own",
            "cpu": "not limited, except by the time",
            "processes": f"1, with at most {self._settings.processes} threads",
            "open files": str(seen["open_files"]),
            "disk": f"{mebibytes(seen['disk_bytes'])}, in the session's own folder",
            "network": "none",
            "user": f"{seen['user']}, with no capabilities and no new privileges",
            "runtime": f"Landlock ABI {seen['landlock']} and seccomp",
        }
        return Report("jail", None, limits)

    def descriptors(self) -> list[int]:
        return [self._process.stdin.fileno(), self._process.stdout.fileno()]

    def overrun(self, kernel_pid: int) -> str | None:
        """With no cgroup and no file system of its own, the kernel can't count these for us."""
        process = Path(f"/proc/{kernel_pid}")
        with suppress(OSError):
            if (process / "task").stat().st_nlink - 2 > self._settings.processes:
                return f"The block started more than the limit of {self._settings.processes} threads."
        room = self._settings.disk_mb * 2**20 + _BOOKKEEPING_BYTES
        try:
            for count, status in enumerate(_files_held(self._folder, process)):
                room -= status.st_blocks * 512
                if room < 0 or count > MAX_FILES_ON_DISK:
                    limit = f"{self._settings.disk_mb} MiB and {MAX_FILES_ON_DISK:,} files"
                    return f"No space left on device: a session's files are limited to {limit}."
        except OSError as error:
            return f"The session's folder can't be measured: {error.strerror}."
        return None

    def close(self) -> None:
        with self._closing:
            if self._process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(self._process.pid, signal.SIGKILL)
                self._process.wait()
            for stream in (self._process.stdin, self._process.stdout, self._stderr):
                with suppress(OSError):
                    stream.close()
            remove_folder(self._folder)


def _files_held(folder: Path, process: Path) -> Iterator[os.stat_result]:
    """Everything in the folder, and the files that were deleted but are still open. A session can't make links."""
    with suppress(OSError):
        for descriptor in (process / "fd").iterdir():
            with suppress(OSError):
                if (status := descriptor.stat()).st_nlink == 0:
                    yield status
    pending = [folder]
    while pending:
        with suppress(FileNotFoundError, NotADirectoryError):
            for path in pending.pop().iterdir():
                with suppress(FileNotFoundError):
                    yield (status := path.lstat())
                    if stat.S_ISDIR(status.st_mode):
                        if ~status.st_mode & stat.S_IRWXU:
                            path.chmod(stat.S_IRWXU)
                        pending.append(path)
