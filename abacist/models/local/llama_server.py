"""llama.cpp's server as a child process that only this one can reach."""

import ctypes
import json
import os
import platform
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Generator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from abacist.cancellation import Cancellation
from abacist.errors import ModelError, SetupError
from abacist.models.local import binding

MAX_SOCKET_PATH = 100
# The RAM cache has been reported to mix conversations up.
FIXED = {"ui": False, "warmup": False, "cache_ram_mib": 0, "cors_origins": "localhost", "verbosity": 1}
TUNING = {
    "GOMP_SPINCOUNT": "5000",  # With the default, threads spin for so long that another busy program stalls them.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # Huge pages for the weights
}
NO_OPENMP = "it needs the system's OpenMP library. On Debian or Ubuntu: sudo apt install libgomp1"
NO_AVX2 = "its build needs a processor with AVX2. Use --engine torch, or an endpoint."


class LlamaServer:
    """It listens in a private folder, or on loopback where there are no Unix sockets, and wants a key on either."""

    def __init__(self, weights: Path, options: dict[str, Any]) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="abacist-"))
        self._key, self._log = secrets.token_hex(16), self.folder / "log"
        host = str(self.folder / "model.sock")
        if not hasattr(socket, "AF_UNIX") or len(os.fsencode(host)) > MAX_SOCKET_PATH:
            host = "127.0.0.1"
        private = {"hostnames": [host], "api_keys": [self._key], "slot_save_path": f"{self.folder}{os.sep}"}
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-P", binding.__file__, str(os.getpid()), self.folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=TUNING | dict(os.environ),
                start_new_session=True,  # Ctrl-C in a chat stops the reply, not the model.
            )
        self.close = weakref.finalize(self, _stop, self.process, self.folder, os.getpid())
        try:
            self._address = self._start(weights, {"model.path": str(weights), **FIXED, **options, **private})
        except BaseException:
            self.close()
            raise

    @property
    def is_running(self) -> bool:
        """Memory may have run out, or the temporary folder been cleaned."""
        return self.process.poll() is None and (not isinstance(self._address, str) or Path(self._address).exists())

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        [reply] = self.stream(path, body, Cancellation())
        return reply

    def stream(self, path: str, body: dict[str, Any] | None, cancellation: Cancellation) -> Generator[Any, None, None]:
        """The reply's events, or the whole of a plain reply. Hanging up stops the work."""
        is_unix = isinstance(self._address, str)
        try:
            with (
                socket.socket(socket.AF_UNIX if is_unix else socket.AF_INET) as line,
                line.dup() as spare,  # http.client closes its own when it pleases.
                closing(HTTPConnection("localhost")) as connection,
                cancellation.hanging_up(spare),
            ):
                line.connect(self._address)
                cancellation.check()
                connection.sock = line
                data = json.dumps(body, ensure_ascii=False).encode(errors="replace") if body is not None else None
                headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
                connection.request("POST" if data else "GET", path, data, headers)
                with connection.getresponse() as response:
                    for text in (each.removeprefix(b"data: ") for each in response):
                        if text.startswith((b"{", b"[")):
                            if "error" in (event := json.loads(text)):
                                raise ModelError(f"llama.cpp failed: {event['error']['message']}")
                            yield event
        except (OSError, HTTPException, json.JSONDecodeError):
            cancellation.check()
            raise self.failure() from None
        cancellation.check()

    def failure(self) -> ModelError:
        return ModelError(f"llama.cpp stopped: {self._cause()}")

    def _start(self, weights: Path, options: dict[str, Any]) -> str | tuple[str, int]:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError):
            os.write(self.process.stdin.fileno(), json.dumps(options).encode() + b"\n")
        for line in self.process.stdout:
            if line.startswith(b"listening "):
                [host] = options["hostnames"]
                return host if host.endswith(".sock") else (host, int(line.rpartition(b":")[2]))
        raise SetupError(f"llama.cpp can't load {weights}: {self._cause()}")

    def _cause(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(2)
        lines = []
        with suppress(OSError):
            lines = self._log.read_text(errors="replace").strip().splitlines()
        if any("libgomp" in line for line in lines):
            return NO_OPENMP
        if self.process.returncode in (-signal.SIGILL, 0xC000001D):  # The second is Windows' code.
            return NO_AVX2
        if self.process.returncode == -9:
            return "it was killed, perhaps for lack of memory."
        errors = [line.partition(" E ")[2] for line in lines if " E " in line]
        return next(iter(errors or lines[-1:]), "it gave no reason.")


def unmet_need() -> str | None:
    """What the Linux wheel needs and this machine lacks. Better known before gigabytes are downloaded."""
    if sys.platform != "linux":
        return None
    with suppress(OSError):
        if platform.machine() == "x86_64" and "avx2" not in Path("/proc/cpuinfo").read_text():
            return NO_AVX2
    try:
        ctypes.CDLL("libgomp.so.1")
    except OSError:
        return NO_OPENMP
    return None


def _stop(process: subprocess.Popen[bytes], folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked copy leaves the server to its parent.
        with process:
            process.kill()
        shutil.rmtree(folder, ignore_errors=True)
