"""The runner's main process. It imports the heavy libraries once, and keeps a fork ready for the next session."""

from __future__ import annotations

import gc
import json
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from . import protocol
from .block import Block
from .channel import Capture, Host
from .child import Child
from .confinement import Confinement
from .interpreter import prepare_interpreter
from .preload import preload


class Supervisor:
    def __init__(self, config: dict[str, Any], confinement: Confinement) -> None:
        self.host = Host()
        self.confinement = confinement
        self.timeout = 0.0
        self.reply_limit = max(protocol.MAX_RETURNED_BYTES, config["snapshot_bytes"]) + 2**20
        self.output_limit = config["output_bytes"]
        self.captures = (Capture(self.output_limit), Capture(self.output_limit))
        self.child: Child | None = None

    def serve(self) -> None:
        self.confinement.make_folders()
        self.host.send((protocol.HELLO, json.dumps(self.confinement.describe()).encode()))
        while True:
            kind, size = self.host.next_message()
            if kind == protocol.LIMIT:
                self.timeout = float(self.host.read(size))
            elif kind == protocol.RUN:
                self._run(size)
            elif kind == protocol.RESET:
                self._prepare_next_session()
            elif kind == protocol.LOAD:
                self.end_session()
                preload(self.host.read(size).decode().split())
                self._prepare_next_session()
                self.host.send((protocol.LOADED, b""))
            elif kind == protocol.RESTART:
                self._restart()

    def _run(self, size: int) -> None:
        self.child = self.child or self._fork()
        block = Block(self.host, self.child, self.confinement, self.captures, self.reply_limit)
        block.run(size, self.timeout)
        if block.abandoned:
            self._prepare_next_session()

    def _prepare_next_session(self) -> None:
        if not self.child or self.child.used:
            self.end_session()
            self.confinement.clean()
            self.confinement.make_folders()
            self.child = self._fork()

    def _fork(self) -> Child:
        gc.freeze()  # or the child's collector would copy every page that holds an object
        return Child(self.confinement, self.output_limit, self._forget_host)

    def _forget_host(self) -> None:
        os.close(self.host.incoming)
        os.close(self.host.outgoing)

    def end_session(self) -> None:
        if self.child:
            self.confinement.kill_all()
            self.child.kill()
            self.child.close()
            self.child = None

    def _restart(self) -> None:
        self.end_session()
        self.confinement.clean()
        self.host.restore()
        os.execv(sys.executable, Path("/proc/self/cmdline").read_bytes().split(b"\0")[:-1])


def main(config: dict[str, Any]) -> None:
    # With no handler, a signal from inside a container doesn't reach its process 1.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.path = [entry for entry in sys.path if entry] + config.get("library_paths", [])
    confinement = import_module(f"{__package__}.{config['confinement']}").confine(config)
    supervisor = Supervisor(config, confinement)
    prepare_interpreter(config["fonts"])
    try:
        with suppress(EOFError, BrokenPipeError):
            supervisor.serve()
    finally:
        supervisor.end_session()
        confinement.close()
    os._exit(0)
