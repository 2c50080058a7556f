"""The runner as process 1 of a container. Docker sets the limits; this keeps one session from the next."""

from __future__ import annotations

import ctypes
import os
import resource
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

from .confinement import PR_SET_NO_NEW_PRIVS, Confinement, libc, prctl
from .protocol import MAX_FILES_ON_DISK

_CGROUP = Path("/sys/fs/cgroup")
_IN_MEMORY = ("tmpfs", "mqueue", "devtmpfs")
_PR_GET_NO_NEW_PRIVS = 39
_IPC_TABLES = ("/proc/sysvipc/shm", "/proc/sysvipc/msg", "/proc/sysvipc/sem")
_STARVED_CACHE_BYTES = 3 * 2**20
_STARVED_FAULTS = 600
_RESOURCES = sorted({value for name, value in vars(resource).items() if name.startswith("RLIMIT_")})


class Container(Confinement):
    def __init__(self) -> None:
        if os.getpid() != 1:
            raise RuntimeError("The runner must be process 1 of its container.")
        super().__init__("/tmp")
        prctl(PR_SET_NO_NEW_PRIVS, 1)  # not every host lets Docker do it
        self.proc = os.open("/proc", os.O_RDONLY)
        self.writable = _writable_mounts()
        self.folders = {folder: os.open(folder, os.O_RDONLY) for folder in self.writable}
        self.empty_sizes = {folder: _size(descriptor) for folder, descriptor in self.folders.items()}
        self.ipc_tables = [os.open(path, os.O_RDONLY) for path in _IPC_TABLES if os.access(path, os.R_OK)]
        self.memory_events = _open("memory.events", "memory/memory.oom_control")
        self.memory_use = _open("memory.stat", "memory/memory.stat")
        self.faults_before_starving: int | None = None
        self.oom_kills = self._count_oom_kills()
        self.stat = os.open("self/stat", os.O_RDONLY, dir_fd=self.proc)
        self.inheritance = _inheritance(self.stat)

    def describe(self) -> dict[str, Any]:
        status = _table(Path("/proc/self/status"))
        quota, _, period = _read("cpu.max", "cpu/cpu.cfs_quota_us").partition(" ")
        microseconds, period = _number(quota), period or _read("cpu/cpu.cfs_period_us")
        memory, with_swap = _memory_limit(), None
        if swap := _read("memory.swap.max", "memory/memory.memsw.limit_in_bytes"):
            with_swap = _number(swap) if not (_CGROUP / "memory.swap.max").exists() else _sum(memory, _number(swap))
        disk = os.statvfs("/tmp")
        return {
            "memory_bytes": memory,
            "can_swap": with_swap != memory and _table(Path("/proc/meminfo"))["SwapTotal"] != "0 kB",
            "cpus": microseconds / int(period) if microseconds else None,
            "processes": _number(_read("pids.max", "pids/pids.max")),
            "user_processes": resource.getrlimit(resource.RLIMIT_NPROC)[1],
            "open_files": resource.getrlimit(resource.RLIMIT_NOFILE)[1],
            "disk_bytes": disk.f_blocks * disk.f_frsize,
            "user": os.getuid(),
            "capabilities": int(status["CapEff"], 16) | int(status["CapBnd"], 16),
            "no_new_privileges": libc.prctl(_PR_GET_NO_NEW_PRIVS, *[ctypes.c_ulong(0)] * 4) == 1,
            "read_only_root": bool(os.statvfs("/").f_flag & os.ST_RDONLY),
            "writable_on_disk": [folder for folder, kind in self.writable.items() if kind not in _IN_MEMORY],
        }

    def enter(self) -> None:
        super().enter()
        # When memory runs out, the kernel should kill the session and not the supervisor.
        with suppress(OSError):
            descriptor = os.open("self/oom_score_adj", os.O_WRONLY, dir_fd=self.proc)
            os.write(descriptor, b"1000")
            os.close(descriptor)
        for each in (
            self.proc,
            self.stat,
            self.memory_events,
            self.memory_use,
            *self.folders.values(),
            *self.ipc_tables,
        ):
            os.close(each)

    def pause_all(self) -> None:
        _signal_all(signal.SIGSTOP)

    def end_block(self, pid: int) -> None:
        for name in os.listdir(self.proc):  # noqa: PTH208
            if name.isdigit() and int(name) not in (1, pid):
                with suppress(ProcessLookupError):
                    os.kill(int(name), signal.SIGKILL)
        self.oom_kills, self.faults_before_starving = self._count_oom_kills(), None

    def killed_for_memory(self) -> bool:
        return self._count_oom_kills() > self.oom_kills

    def _count_oom_kills(self) -> int:
        return _counters(self.memory_events).get(b"oom_kill", 0)

    def usable_address_space(self) -> int | None:
        if not (limit := _memory_limit()):
            return None
        with _control_file("memory.stat", "memory/memory.stat").open() as file:
            use = _counters(file.fileno())
        taken = use.get(b"anon", use.get(b"rss", 0)) + use.get(b"shmem", 0)
        return int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + limit - taken

    def is_starved(self) -> bool:
        """Before it kills, Linux evicts Python's own code and reads it back again and again, which can last minutes."""
        use = _counters(self.memory_use)
        cached = use.get(b"file", use.get(b"cache", 0)) - use.get(b"shmem", 0)
        faults = use.get(b"pgmajfault", 0)
        if cached > _STARVED_CACHE_BYTES or self.faults_before_starving is None:
            self.faults_before_starving = faults
        return faults - self.faults_before_starving > _STARVED_FAULTS

    def has_too_many_files(self) -> bool:
        """Podman takes no such limit for a tmpfs."""
        disk = os.statvfs(self.folders["/tmp"])
        return disk.f_files - disk.f_ffree > MAX_FILES_ON_DISK and disk.f_ffree > 0

    def kill_all(self) -> None:
        _signal_all(signal.SIGKILL)

    def clean(self) -> None:
        with suppress(ChildProcessError):
            while True:
                os.wait()
        super().clean()
        if any(os.pread(table, 512, 0).count(b"\n") > 1 for table in self.ipc_tables):
            raise RuntimeError("The last session left a System V IPC object.")
        if _inheritance(self.stat) != self.inheritance:
            raise RuntimeError("The last session changed the supervisor's limits or priority.")

    def used_folders(self) -> list[str]:
        return [folder for folder, empty in self.empty_sizes.items() if _size(self.folders[folder]) != empty]


def confine(config: dict[str, Any]) -> Confinement:
    return Container()


def _signal_all(number: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(-1, number)


def _writable_mounts() -> dict[str, str]:
    """Each with the type of its file system. Container engines differ in which they add."""
    mounts = dict(line.split()[1:3] for line in Path("/proc/self/mounts").read_text().splitlines())
    return {path: kind for path, kind in mounts.items() if os.access(path, os.W_OK) and Path(path).is_dir()}


def _size(folder: int) -> int:
    """On Linux's file systems in memory, a folder's size counts its entries. On gVisor's it is 0."""
    return os.fstat(folder).st_size or len(os.listdir(folder))


def _inheritance(stat: int) -> tuple[Any, ...]:
    """What a process of the same user may change about the supervisor, and a later session would inherit."""
    limits = [resource.getrlimit(each) for each in _RESOURCES]
    policy = os.pread(stat, 1024, 0).rpartition(b")")[2].split()[38]  # on musl, sched_getscheduler always fails
    return limits, os.getpriority(os.PRIO_PROCESS, 0), os.sched_getaffinity(0), policy


def _control_file(*names: str) -> Path:
    """The first of these that exists, since cgroup v2 and v1 name them differently. Else an empty one."""
    return next((_CGROUP / name for name in names if (_CGROUP / name).exists()), Path(os.devnull))


def _read(*names: str) -> str:
    return _control_file(*names).read_text().strip()


def _open(*names: str) -> int:
    return os.open(_control_file(*names), os.O_RDONLY)


def _memory_limit() -> int | None:
    return _number(_read("memory.max", "memory/memory.limit_in_bytes"))


def _counters(descriptor: int) -> dict[bytes, int]:
    words = os.pread(descriptor, 8192, 0).split()
    return dict(zip(words[::2], map(int, words[1::2])))


def _number(text: str) -> int | None:
    return int(text) if text.isdigit() else None


def _sum(first: int | None, second: int | None) -> int | None:
    return None if first is None or second is None else first + second


def _table(path: Path) -> dict[str, str]:
    return {key: value.strip() for key, _, value in (line.partition(":") for line in path.read_text().splitlines())}
