"""The Docker back end."""

import copy
import logging
import math
import re
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from docker.api import APIClient
from docker.client import from_env
from docker.errors import APIError, DockerException
from docker.types import LogConfig, Ulimit
from docker.utils.socket import STDOUT, frames_iter

from abacist.errors import InputError, SandboxError, SetupError
from abacist.sandbox import image
from abacist.sandbox.backend import (
    ENVIRONMENT,
    LABEL,
    Report,
    boot_arguments,
    mebibytes,
    runner_program,
)
from abacist.sandbox.runner.protocol import MAX_FILES_ON_DISK
from abacist.sandbox.settings import SandboxSettings

log = logging.getLogger(__name__)

USER = "65534:65534"
_CPU_PERIOD = 100_000
_ORPHAN_SECONDS = 300
_READ_ONLY = "ro,size=4k"
_RUNTIME_THREADS = 256
_OTHERS_PROCESSES = 4096
# What some hosts refuse and a container is as safe without, with their words for the refusal.
_DISPENSABLE = {
    "nr_inodes": "nr_inodes",  # Podman. The runner counts the files.
    "default nproc": "rlimit type 6",  # Podman's own default, where it may not raise limits
    "no-new-privileges": "no.new.priv|operation not permitted",  # Ubuntu's snap. The runner sets it.
}


def host_limits(settings: SandboxSettings) -> dict[str, Any]:
    """The limits of a container, as the Docker SDK names them."""
    return {
        "mem_limit": settings.memory_mb * 2**20,
        "memswap_limit": settings.memory_mb * 2**20,
        "cpu_period": _CPU_PERIOD,
        "cpu_quota": round(settings.cpus * _CPU_PERIOD),
        "pids_limit": settings.processes,
        "ulimits": [
            Ulimit(name="nofile", soft=settings.open_files, hard=settings.open_files),
            Ulimit(name="core", soft=0, hard=0),
        ],
        "network_mode": "bridge" if settings.network else "none",
        "cap_drop": ["ALL"],
        "security_opt": ["no-new-privileges"],
        "read_only": True,
        "tmpfs": {"/tmp": f"size={settings.disk_mb}m,nr_inodes={MAX_FILES_ON_DISK},mode=1777,noexec,nosuid,nodev"},
        "ipc_mode": "private",
        "shm_size": "8m",
        "runtime": settings.runtime,
    }


class DockerBackend:
    name = "docker"
    preloads_take_memory = True

    def __init__(self, settings: SandboxSettings, owner: str) -> None:
        self.settings, self.owner = settings, owner
        if settings.image and settings.packages:
            raise InputError("--packages adds to the built-in image, so it can't be used with --image.")
        self.image = settings.image or image.default_tag(settings.package_list)
        self._volumes: list[str] = []
        self._refused: frozenset[str] = frozenset()
        self.api = _connect()
        self.runtime = settings.runtime or ""

    def prepare(self) -> None:
        with _docker_errors(f"prepare the image {self.image}"):
            if self.settings.image:
                image.ensure_own_image(self.api, self.image)
            else:
                image.ensure_built(self.api, self.image, self.settings.base_image, self.settings.package_list)
            self._volumes = list(self.api.inspect_image(self.image)["Config"].get("Volumes") or ())
            self.runtime = self.runtime or self.api.info().get("DefaultRuntime", "")
            self._remove_orphans()

    def adapted(self, refusal: SetupError) -> "DockerBackend | None":
        for option, words in _DISPENSABLE.items():
            if option not in self._refused and re.search(words, str(refusal), re.IGNORECASE):
                log.debug("Trying again without %s: %s", option, refusal)
                twin = copy.copy(self)
                twin._refused |= {option}
                return twin
        return None

    def _limits(self) -> dict[str, Any]:
        limits, read_only = host_limits(self.settings), list(self._volumes)  # volumes are folders on the host's disk
        if "nr_inodes" in self._refused:
            limits["tmpfs"] = {path: re.sub(r"nr_inodes=\d+,", "", each) for path, each in limits["tmpfs"].items()}
            read_only += ["/run", "/var/tmp"]  # Podman would make them writable, with no limit of their own
        if "no-new-privileges" in self._refused:
            limits["security_opt"] = None
        if _has_own_kernel(self.runtime):
            # The cgroup counts the runtime's own threads, so the session's are counted by that kernel.
            limits["pids_limit"] += _RUNTIME_THREADS + self.settings.processes
            limits["ulimits"].append(_nproc(self.settings.processes))
        elif "default nproc" in self._refused:
            # Here it counts all of this user's processes on the host, so it mustn't be the limit that binds.
            limits["ulimits"].append(_nproc(_OTHERS_PROCESSES + self.settings.pool_size * self.settings.processes))
        return limits | {"tmpfs": dict.fromkeys(read_only, _READ_ONLY) | limits["tmpfs"]}

    def _remove_orphans(self) -> None:
        """A container removes itself when its client goes, unless the client was killed before it could start it."""
        for container in self.api.containers(all=True, filters={"label": LABEL, "status": "created"}):
            if time.time() - container["Created"] > _ORPHAN_SECONDS:
                with suppress(APIError):
                    self.api.remove_container(container["Id"], v=True)

    def start(self) -> "Container":
        program = runner_program(self.settings, confinement="container", fonts=image.FONTS_IN_IMAGE)
        with _docker_errors("start a container"):
            created = self.api.create_container(
                self.image,
                entrypoint=["python3", "-s", *boot_arguments(program)],
                user=USER,
                working_dir="/",
                hostname="sandbox",
                environment=ENVIRONMENT,
                use_config_proxy=False,  # the host's proxy addresses can hold passwords
                stdin_open=True,
                labels={LABEL: self.owner},
                healthcheck={"test": ["NONE"]},
                host_config=self.api.create_host_config(
                    **self._limits(), auto_remove=True, init=False, log_config=LogConfig(type="none")
                ),
            )
            container = Container(self, created["Id"], program)
            try:
                container.attach_and_start()
            except BaseException:
                container.close()
                raise
        return container

    def close(self) -> None:
        self.api.close()


class Container:
    def __init__(self, backend: DockerBackend, identifier: str, program: bytes) -> None:
        self.program = program
        self._backend, self._api, self._id = backend, backend.api, identifier
        self._stream: Any = None
        self._socket: Any = None
        self._stderr = b""
        self._accepted: dict[str, Any] = {}

    def attach_and_start(self) -> None:
        self._accepted = self._api.inspect_container(self._id)["HostConfig"]
        self._stream = self._api.attach_socket(self._id, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
        self._socket = getattr(self._stream, "_sock", self._stream)  # a named pipe or an SSH channel has no `_sock`
        if isinstance(self._socket, socket.socket):
            self._socket.settimeout(None)
        self._api.start(self._id)

    def write(self, data: bytes) -> None:
        self._socket.sendall(data)

    def output(self) -> Iterator[bytes]:
        for stream, data in frames_iter(self._socket, tty=False):
            if stream == STDOUT:
                yield data
            else:
                self._stderr = (self._stderr + data)[-2000:]

    def last_words(self) -> str:
        return self._stderr.decode(errors="replace").strip()

    def verify(self, seen: dict[str, Any]) -> Report:
        settings = self._backend.settings
        if _has_own_kernel(self._backend.runtime) or _has_own_kernel(self._accepted["Runtime"]):
            seen = seen | self._as_docker_reports(seen)
        if missing := missing_limits(settings, seen):
            raise SetupError(
                f"Docker didn't apply the sandbox's {', '.join(missing)}, so no code will run in it. "
                "`docker info` warns of what this host can't enforce; rootless Docker needs cgroup v2 with "
                "the memory, cpu and pids controllers delegated."
            )
        network = self._accepted["NetworkMode"]
        limits = {
            "time": f"{settings.timeout:g} s a block",
            "memory": f"{mebibytes(seen['memory_bytes'])}, no swap",
            "cpu": f"{seen['cpus']:.0%} of a core",
            "processes": str(seen["processes"]),
            "open files": str(seen["open_files"]),
            "disk": f"{mebibytes(seen['disk_bytes'])}; the root is read-only",
            "network": "none" if network == "none" else f"allowed ({network})",
            "user": f"{seen['user']}, with no capabilities and no new privileges",
            "runtime": self._backend.runtime,
        }
        return Report("docker", self._backend.image, limits)

    def _as_docker_reports(self, seen: dict[str, Any]) -> dict[str, Any]:
        """A runtime with its own kernel hides the host's cgroup. Docker's record omits any limit that it dropped."""
        accepted, pids = self._accepted, self._accepted["PidsLimit"] or 0
        return {
            "memory_bytes": accepted["Memory"],
            "can_swap": accepted["MemorySwap"] != accepted["Memory"],
            "cpus": accepted["CpuQuota"] / _CPU_PERIOD,
            "processes": seen["user_processes"] if 0 < seen["user_processes"] < pids else pids,
        }

    def descriptors(self) -> list[int]:
        return [self._socket.fileno()]

    def overrun(self, kernel_pid: int) -> None:
        return None

    def close(self) -> None:
        with suppress(DockerException, OSError):
            try:
                self._api.remove_container(self._id, force=True, v=True)
            except APIError as error:
                if error.status_code == 409:  # it is removing itself
                    self._api.wait(self._id, timeout=30, condition="removed")
        with suppress(OSError, AttributeError):
            self._socket.shutdown(socket.SHUT_RDWR)  # wakes a thread that is reading it
        for each in (getattr(self._stream, "_response", None), self._stream, self._socket):
            with suppress(OSError, AttributeError, ValueError):
                each.close()  # type: ignore[union-attr]


def _has_own_kernel(runtime: str) -> bool:
    return not re.search(r"^(oci)?$|runc|crun|youki|nvidia", runtime)


def _nproc(count: int) -> Ulimit:
    return Ulimit(name="nproc", soft=count, hard=count)


def missing_limits(settings: SandboxSettings, seen: dict[str, Any]) -> list[str]:
    """Docker drops a limit that the host can't enforce, with only a warning."""
    held = {
        "memory limit": seen["memory_bytes"] == settings.memory_mb * 2**20,
        "ban on swap": not seen["can_swap"],
        "CPU quota": math.isclose(seen["cpus"] or 0, settings.cpus, rel_tol=0.01),
        "process limit": seen["processes"] == settings.processes,
        "open file limit": seen["open_files"] == settings.open_files,
        "disk limit": seen["disk_bytes"] == settings.disk_mb * 2**20,
        "unprivileged user": seen["user"] != 0 and not seen["capabilities"] and seen["no_new_privileges"],
        "read-only root": seen["read_only_root"] and not seen["writable_on_disk"],
    }
    return [name for name, holds in held.items() if not holds]


def _connect() -> APIClient:
    try:
        api = from_env(max_pool_size=32).api
        system = api.version().get("Os")
    except (DockerException, OSError) as error:
        if "Permission denied" in str(error):
            raise SetupError(
                "This user may not use Docker. Run `sudo usermod -aG docker $USER` and log in again, "
                "or set up rootless Docker."
            ) from None
        log.debug("Docker: %s", error)
        raise SetupError(
            "Docker isn't running, or isn't installed. Start it (`sudo systemctl start docker`, or open "
            "Docker Desktop), or install it from https://docs.docker.com/get-docker/. If DOCKER_HOST is set, check it."
        ) from None
    if system != "linux":
        raise SetupError("Docker is set to run Windows containers. Switch it to Linux containers.")
    return api


@contextmanager
def _docker_errors(action: str) -> Iterator[None]:
    try:
        yield
    except APIError as error:
        hint = " The image needs `python3` on its PATH." if '"python3"' in str(error.explanation) else ""
        raise SetupError(f"Docker couldn't {action}: {error.explanation}.{hint}") from None
    except (DockerException, OSError) as error:
        raise SandboxError(f"Docker couldn't {action}: {error}") from None
