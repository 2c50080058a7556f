"""All that touches xllamacpp, the wheel that holds llama.cpp. Run as a program, it is the server's process.

It imports nothing of Abacist, so that the process starts quickly.
"""

import ctypes
import json
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any, NoReturn


@cache
def quantiser() -> Callable[..., int]:
    """`ggml_quantize_chunk(type, source, target, start, rows, width, importance)`, which has no Python wrapper."""
    from xllamacpp import xllamacpp

    function = ctypes.CDLL(xllamacpp.__file__).ggml_quantize_chunk
    function.argtypes = [ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * 3, ctypes.c_void_p]
    return function


def start_server(options: dict[str, Any]) -> Any:
    """The options are fields of llama.cpp's `common_params`, with dots for those inside another."""
    import xllamacpp

    parameters = xllamacpp.CommonParams()
    devices = {device["type"].name.rpartition("_")[2] for device in xllamacpp.get_device_info()}
    parameters.fit_params = "GPU" in devices  # Puts on the card only what fits, at the cost of a trial load.
    if "GPU" not in devices:  # The weights are repacked, so mapping them would hold them twice.
        parameters.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    for name, value in options.items():
        inner, _, field = name.rpartition(".")
        setattr(getattr(parameters, inner) if inner else parameters, field, value)
    return xllamacpp.Server(parameters)


def main(parent: int, folder: str) -> None:
    """Read the options, print the address, and serve for as long as the parent lives."""

    def leave_after(wait: Callable[[], object]) -> NoReturn:
        wait()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)

    def orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)

    options = json.loads(sys.stdin.readline())
    threading.Thread(target=leave_after, args=[lambda: os.read(0, 1)], daemon=True).start()
    server = start_server(options)
    print(f"\nlistening {server.listening_address}", flush=True)  # noqa: T201
    os.dup2(2, 1)  # Nobody reads the pipe from here on.
    leave_after(orphaned)  # The pipe stays open if the parent had forked.


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
