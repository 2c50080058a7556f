"""The runner as an ordinary process. Each session confines itself, for good, before it is given any code."""

from __future__ import annotations

import ctypes
import json
import mimetypes
import mmap
import os
import resource
import signal
import socket
import struct
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import landlock, seccomp
from .confinement import HOME, PR_SET_NO_NEW_PRIVS, Confinement, checked, libc, prctl
from .folders import remove_folder

_PR_SET_PDEATHSIG = 1
_CAPABILITY_VERSION = 0x20080522
_SYSTEM_FILES = ("/etc/ld.so.cache", "/usr/share/zoneinfo", "/dev/urandom", "/dev/zero")


class Jail(Confinement):
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(config["folder"])
        self.config = config
        self.supervisor = os.getpid()
        self.filter = b""
        readable = [*sys.path, *_shared_library_folders(), *_SYSTEM_FILES, config["fonts"]]
        self.rights = dict.fromkeys(readable, landlock.READ)
        self.rights.update({HOME: landlock.WRITE, os.devnull: landlock.WRITE})
        mimetypes.knownfiles.clear()  # it would fail on finding the system's tables, which a session can't read

    def describe(self) -> dict[str, Any]:
        """Confine a trial child, and let it report what it finds."""
        reading, writing = os.pipe()
        try:
            self.filter = seccomp.compile_filter()
        except OSError as error:
            return {"fault": f"it needs the system's libseccomp (the package libseccomp2 or libseccomp): {error}"}
        if not (pid := os.fork()):
            try:
                os.write(writing, json.dumps(self._trial()).encode())
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading) as answer:
            found = answer.read()
        os.waitpid(pid, 0)
        return json.loads(found) if found else {"fault": "the kernel killed a trial process as it was being confined"}

    def _trial(self) -> dict[str, Any]:
        try:
            abi = landlock.version()
        except OSError as error:
            return {"fault": f"it needs Landlock, which is in Linux 5.13+ if it was enabled at boot ({error.strerror})"}
        try:
            own_bytes = self._confine()
        except (OSError, ValueError) as error:
            return {"fault": f"the kernel refused to confine a process ({error})"}
        forbidden: dict[str, Callable[[], object]] = {
            "read outside its folder": lambda: next(Path(self.config["folder"]).iterdir()),
            "open a socket": socket.socket,
            "start a process": lambda: os.fork() or os._exit(0),
            "signal its supervisor": lambda: os.kill(self.supervisor, 0),
        }
        if allowed := [name for name, attempt in forbidden.items() if not _is_refused(attempt)]:
            return {"fault": f"a confined process could still {' and '.join(allowed)}"}
        return {
            "landlock": abi,
            "memory_bytes": resource.getrlimit(resource.RLIMIT_AS)[1] - own_bytes,
            "open_files": resource.getrlimit(resource.RLIMIT_NOFILE)[1],
            "disk_bytes": resource.getrlimit(resource.RLIMIT_FSIZE)[1],
            "user": os.getuid(),
        }

    def enter(self) -> None:
        self._confine()

    def _confine(self) -> int:
        """Return the address space that the process had beforehand."""
        own_bytes = int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
        limits = {
            resource.RLIMIT_AS: own_bytes + self.config["memory_bytes"],
            resource.RLIMIT_NOFILE: self.config["open_files"],
            resource.RLIMIT_FSIZE: self.config["disk_bytes"],
            resource.RLIMIT_CORE: 0,
        }
        for kind, limit in limits.items():
            resource.setrlimit(kind, (limit, limit))
        _drop_capabilities()
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        prctl(PR_SET_NO_NEW_PRIVS, 1)
        landlock.restrict(self.rights)
        super().enter()
        seccomp.install(self.filter)
        return own_bytes

    def used_folders(self) -> list[str]:
        return ["."] if os.access(HOME, os.F_OK) else []

    def close(self) -> None:
        remove_folder(Path(self.config["folder"]))


def confine(config: dict[str, Any]) -> Confinement:
    return Jail(config)


def _shared_library_folders() -> set[str]:
    """Where the libraries that Python links to are kept; its extensions link to others beside them."""
    mapped = (line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines())
    return {str(Path(path).parent) for path in mapped if ".so" in Path(path).name}


def _drop_capabilities() -> None:
    """Root keeps its user id, since Python may be in a folder that only root can read."""
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0))
    checked(libc.capset(header, bytes(24)))


def _is_refused(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except PermissionError:
        return True
    return False
