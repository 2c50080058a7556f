"""What a sandbox runs on, and the limits that it holds code to."""

import re
from collections.abc import Sequence
from typing import Literal, TypedDict

from pydantic import Field, field_validator

from abacist.settings import Settings

MAX_SECONDS = 86_400
# No option, path or address, since these become pip's arguments.
_PACKAGE = re.compile(r"[a-z0-9][\w.-]*(?<!\.whl)(?:[=<>~]=[\w.]+)?", re.ASCII)


class SandboxSettings(Settings):
    backend: Literal["auto", "docker", "jail"] = Field(
        "auto", alias="sandbox", description="Where code runs. auto takes Docker, else the jail."
    )
    timeout: float = Field(10.0, gt=0, le=MAX_SECONDS, description="Seconds that one block of code may run.")
    memory_mb: int = Field(256, ge=64, le=2**20, description="Memory of a session in MiB, its files included.")
    cpus: float = Field(0.5, ge=0.01, le=1024, description="Processor time of a session: 0.5 is half of one core.")
    network: bool = Field(False, description="Let code use the network (Docker only).")
    processes: int = Field(64, ge=4, le=2**16, description="Most processes and threads in a session.")
    open_files: int = Field(256, ge=32, le=2**16, description="Most files that a process may hold open.")
    disk_mb: int = Field(64, ge=1, le=2**20, description="Size of a session's writable space in MiB.")
    output_kb: int = Field(256, ge=1, le=2**16, description="KiB kept of each output stream; the middle is cut.")
    image: str | None = Field(None, description="A Docker image with Python 3.9+, in place of the built-in one.")
    packages: str = Field("", description="More libraries for the built-in image, such as networkx,scikit-learn.")
    base_image: str = Field(
        "python:3.11-slim", description="What the built-in image is built on. 'host' takes this machine's Python."
    )
    runtime: str | None = Field(None, description="Docker's container runtime, such as runsc for gVisor.")
    pool_size: int = Field(4, ge=1, le=1024, description="Most sessions that hold a container at one time.")
    pool_wait: float = Field(
        60.0, ge=0, le=MAX_SECONDS, description="Seconds that a session waits for a free container."
    )

    @field_validator("packages", mode="before")
    @classmethod
    def _in_order(cls, given: str | Sequence[str]) -> str:
        """Any spelling of one list gives one image."""
        names = sorted(set((given if isinstance(given, str) else ",".join(given)).lower().replace(",", " ").split()))
        if bad := next((name for name in names if not _PACKAGE.fullmatch(name)), None):
            raise ValueError(f"{bad[:40]!r} is not a package. Write NAME or NAME==VERSION")
        return ",".join(names)

    @property
    def package_list(self) -> list[str]:
        return self.packages.split(",") if self.packages else []


class SandboxOptions(TypedDict, total=False):
    """The same settings as keywords, for a type checker."""

    backend: str
    timeout: float
    memory_mb: int
    cpus: float
    network: bool
    processes: int
    open_files: int
    disk_mb: int
    output_kb: int
    image: str | None
    packages: str | Sequence[str]
    base_image: str
    runtime: str | None
    pool_size: int
    pool_wait: float
