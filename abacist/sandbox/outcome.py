"""Write a request for the runner, and turn what comes back into a Result. The kernel's reply may be forged."""

import json
import signal
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from abacist.sandbox.file import File, safe_name
from abacist.sandbox.link import Exchange
from abacist.sandbox.result import Result, Status
from abacist.sandbox.runner import protocol
from abacist.sandbox.settings import SandboxSettings

_KEPT = "The variables were kept."
_LOST = "The session's variables, and the files that it wrote, were lost."


class _Reply(BaseModel):
    status: Literal["ok", "error", "memory"]
    value: str | None
    assigned: str | None
    error: str | None
    truncated: bool
    left_out: int
    files: list[tuple[str, Annotated[int, Field(ge=0, le=protocol.MAX_RETURNED_BYTES)]]] = Field(
        max_length=protocol.MAX_RETURNED_FILES
    )


def request(code: str, files: Sequence[File]) -> list[bytes]:
    label = json.dumps({"code": code, "files": [(file.name, len(file.data)) for file in files]})
    return [protocol.parcel_label(label), *(file.data for file in files)]


def read_output(exchange: Exchange) -> Result:
    return Result(
        stdout=exchange.received[protocol.STDOUT].decode(errors="replace"),
        stderr=exchange.received[protocol.STDERR].decode(errors="replace"),
        truncated=exchange.ending["truncated"],
        seconds=exchange.ending["seconds"],
    )


def read_result(exchange: Exchange, settings: SandboxSettings) -> Result:
    result, ending = read_output(exchange), exchange.ending
    cause = ending["cause"]
    if ending["exit_code"] is not None:
        return lost(result, *_why_it_stopped(cause, settings, ending["exit_code"]))
    try:
        result = _with_reply(result, exchange.received[protocol.REPLY], interrupted=cause is not None)
    except ValueError:
        return lost(result, *_why_it_stopped("garbled", settings))
    if cause or result.status == "memory":
        status, reason = _why_it_stopped(cause or "memory", settings)
        return _noted(replace(result, status=status), f"{reason} {_KEPT}")
    return result


def lost(result: Result, status: Status, reason: str) -> Result:
    return _noted(replace(result, status=status, state_lost=True, value=None, assigned=None), f"{reason} {_LOST}")


def timeout_reason(settings: SandboxSettings) -> str:
    return f"Timeout: the block was stopped at its time limit of {settings.timeout:g} s."


def _why_it_stopped(cause: str | None, settings: SandboxSettings, exit_code: int = 0) -> tuple[Status, str]:
    if cause == "timeout":
        return "timeout", timeout_reason(settings)
    if cause == "memory":
        return "memory", f"Out of memory: the block needed more than the limit of {settings.memory_mb} MiB."
    if cause == "garbled":
        return "error", "The block wrote to a file descriptor that the sandbox itself uses."
    if cause == "interrupt":
        return "error", "The block was interrupted."
    if exit_code < 0:
        name = next((each.name for each in signal.Signals if each == -exit_code), f"signal {-exit_code}")
        return "error", f"The block's process was killed by {name}."
    return "error", f"The block's process exited with status {exit_code}."


def _with_reply(result: Result, parcel: bytearray, interrupted: bool) -> Result:
    start = parcel.index(b"\n") + 1
    reply = _Reply.model_validate_json(parcel[:start])
    files: dict[str, File] = {}
    for name, size in reply.files:
        name = safe_name(name, taken=files)
        files[name] = File(name, bytes(memoryview(parcel)[start : start + size]))
        start += size
    result = replace(
        result,
        status=reply.status,
        value=reply.value,
        assigned=reply.assigned,
        files=tuple(files.values()),
        truncated=result.truncated or reply.truncated or reply.left_out > 0,
    )
    if reply.left_out:
        most = f"{protocol.MAX_RETURNED_FILES} files and {protocol.MAX_RETURNED_BYTES // 2**20} MiB"
        result = _noted(result, f"Files not returned: {reply.left_out}. A block returns at most {most}.")
    if reply.error:
        # The interrupt is only the means of stopping it; the lines above say where the time went.
        result = _noted(result, reply.error.removesuffix("KeyboardInterrupt\n") if interrupted else reply.error)
    return result


def _noted(result: Result, note: str) -> Result:
    parts = (result.stderr.removesuffix("\n"), note.removesuffix("\n"))
    return replace(result, stderr="".join(f"{part}\n" for part in parts if part))
