"""A session's own process: it takes blocks from the supervisor, runs them and replies."""

from __future__ import annotations

import atexit
import gc
import io
import mmap
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from json import dumps, loads
from os import _exit, dup2, getpid, write
from pathlib import Path
from resource import RLIMIT_NOFILE, getrlimit, setrlimit
from typing import Any, NoReturn

from . import protocol
from .clock import clock
from .confinement import Confinement
from .files import Outgoing, WorkFolder, copy_bytes
from .notebook import Notebook, interrupt
from .protocol import HEADER
from .room import failing_softly, make_room
from .script import flush_files

_RESERVE_BYTES = 4 * 2**20
_RESERVE_DESCRIPTORS = 12


class Kernel:
    def __init__(
        self, requests: int, replies: int, stdout: int, stderr: int, output_limit: int, confinement: Confinement
    ) -> None:
        self.confinement = confinement
        self.requests = io.BufferedReader(io.FileIO(requests))
        self.replies, self.stdout, self.stderr = replies, stdout, stderr
        self.pid = getpid()
        self.folder = WorkFolder()
        _rehearse(self.folder)
        self.notebook = Notebook(output_limit, self.folder.path)
        self.streams: list[io.TextIOWrapper] = []
        sys.path.append(self.folder.path)
        sys.dont_write_bytecode = True
        atexit._clear()  # the handlers of the supervisor's libraries aren't this session's
        _reseed()

    def serve(self) -> NoReturn:
        try:
            while True:
                self._restore_process()
                if not self.requests.read(HEADER.size):
                    _exit(0)
                self._handle(loads(self.requests.readline()))
        except MemoryError:
            _exit(protocol.OUT_OF_MEMORY_EXIT)

    def _restore_process(self) -> None:
        """Undo what the last block may have done to the things that the next one relies on."""
        signal.signal(signal.SIGINT, interrupt)
        dup2(self.stdout, 1)
        dup2(self.stderr, 2)
        if not self.streams or any(map(_is_closed, self.streams)):
            self.streams = [io.TextIOWrapper(io.BytesIO()), _unbuffered(1), _unbuffered(2)]
        sys.stdin, sys.stdout, sys.stderr = sys.__stdin__, sys.__stdout__, sys.__stderr__ = self.streams  # type: ignore[misc]

    def _handle(self, request: dict[str, Any]) -> None:
        self.folder.receive(request["files"], self.requests)
        _reap()
        clock.start(request["seconds"])
        action = {"run": self._run, "snapshot": self._snapshot, "restore": self._restore}[request["action"]]
        reply, parts = action(request)
        label = protocol.parcel_label(dumps(reply))
        self._send(HEADER.pack(protocol.REPLY, len(label) + sum(part.size for part in parts)) + label)
        for part in parts:
            for chunk in part.chunks():
                self._send(chunk)

    def _run(self, request: dict[str, Any]) -> tuple[dict[str, Any], list[Outgoing]]:
        with self._input(request["bytes"]), _reserve():
            failure = self.notebook.run(request["code"], request["prelude"], request["last"])
        if getpid() != self.pid:
            _exit(0)  # a fork that ran off the end of the block
        with suppress(Exception):
            sys.stdout.flush()  # in case the block put a buffered stream there
        has_files = not self.folder.is_empty
        if has_files and (unwritten := flush_files()) and (failure is None or isinstance(failure, SystemExit)):
            failure = unwritten
        reply, plots = self.notebook.conclude(failure), self.notebook.plots()
        if has_files and request["last"]:
            del failure
            self.notebook.namespace.clear()  # an archive writes its end only when it is closed
            gc.collect()
        files, left_out = self.folder.changes(plots)
        return {**reply, "left_out": left_out, "files": [(file.name, file.size) for file in files]}, files

    @contextmanager
    def _input(self, size: int) -> Iterator[None]:
        """A real file, since programs also read descriptor 0 itself."""
        if not size:
            yield
            return
        copy_bytes(self.requests, size, path := Path(self.folder.path).with_name(".input"))
        with path.open("rb") as file:
            dup2(file.fileno(), 0, inheritable=True)
        path.unlink()
        sys.stdin = sys.__stdin__ = io.TextIOWrapper(io.BufferedReader(io.FileIO(0, closefd=False)), "utf-8")  # type: ignore[misc]
        yield
        with suppress(OSError), Path(os.devnull).open("rb") as nothing:
            dup2(nothing.fileno(), 0)

    def _snapshot(self, request: dict[str, Any]) -> tuple[dict[str, Any], list[Outgoing]]:
        with failing_softly(self.confinement.usable_address_space()):
            deleted = make_room(self.notebook.namespace)
            from .snapshot import Taking

            flush_files()
            taking = Taking(self.notebook, self.folder, request["limit"])
            parts = taking.parts()
        packages = {".".join(name.split(".")[:2]) for name in taking.modules}
        return {"lost": deleted + taking.lost, "libraries": sorted(packages), "is_spent": bool(deleted)}, parts

    def _restore(self, request: dict[str, Any]) -> tuple[dict[str, Any], list[Outgoing]]:
        from .snapshot import restore

        return {"lost": restore(self.notebook, self.folder, self.requests, request["bytes"])}, []

    def _send(self, data: bytes | memoryview) -> None:
        data = memoryview(data)
        while data:
            data = data[write(self.replies, data) :]


def _rehearse(folder: WorkFolder) -> None:
    """A fork copies each page at its first write. Do much of that now, while nobody is waiting."""
    notebook = Notebook(100, folder.path)
    with _reserve():
        failure = notebook.run(loads('"x = [1 + 1]\\nstr(x)"'))
    dumps([notebook.conclude(failure), folder.changes(notebook.plots())])


def _unbuffered(descriptor: int) -> io.TextIOWrapper:
    """What was printed must be out of this process before it is killed."""
    raw = io.FileIO(descriptor, "w", closefd=False)
    return io.TextIOWrapper(raw, encoding="utf-8", errors="backslashreplace", write_through=True)


def _is_closed(stream: io.TextIOWrapper) -> bool:
    try:
        return stream.closed
    except ValueError:  # detached
        return True


@contextmanager
def _reserve() -> Iterator[None]:
    """Hold back some address space and descriptors, so that a block which uses up the rest can still be reported."""
    most_files = getrlimit(RLIMIT_NOFILE)[1]
    setrlimit(RLIMIT_NOFILE, (most_files - _RESERVE_DESCRIPTORS, most_files))
    memory = None
    with suppress(OSError):
        memory = mmap.mmap(-1, _RESERVE_BYTES, mmap.MAP_PRIVATE)
    yield
    del memory
    with suppress(ValueError):
        setrlimit(RLIMIT_NOFILE, (most_files, most_files))


def _reap() -> None:
    """The last block's processes were killed, and until they are reaped they count against the limit."""
    with suppress(OSError):
        while True:
            os.wait()


def _reseed() -> None:
    """Forks share their parent's random state. Python reseeds its own `random`, but not these."""
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(int.from_bytes(os.urandom(4), "big"))
    if sympy_random := sys.modules.get("sympy.core.random"):
        sympy_random.seed()
