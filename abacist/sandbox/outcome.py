"""Write a request for the runner, and turn what comes back into a Result. The kernel's reply may be forged."""

import json
import signal
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from abacist.sandbox.file import File, safe_name
from abacist.sandbox.link import Exchange
from abacist.sandbox.result import Result, Status
from abacist.sandbox.runner import protocol
from abacist.sandbox.settings import SandboxSettings
from abacist.sandbox.snapshot import Snapshot

_KEPT = "The variables were kept."
LOST = "The session's variables, and the files that it wrote, were lost."
_MAX_NAMES, _MAX_NAME_CHARACTERS = 20, 60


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


class _StateReply(BaseModel):
    lost: list[str]
    libraries: list[str] = []
    is_spent: bool = False
    """Whether variables were deleted to make room."""


@dataclass(frozen=True)
class Request:
    action: Literal["run", "snapshot", "restore"]
    seconds: float
    details: dict[str, Any]
    data: bytes = b""
    """A block's standard input, or the snapshot to restore."""

    def parcel(self, files: Sequence[File]) -> list[bytes]:
        label = {"action": self.action, "seconds": self.seconds, "bytes": len(self.data), **self.details}
        label["files"] = [(file.name, len(file.data)) for file in files]
        return [protocol.parcel_label(json.dumps(label)), *(file.data for file in files), *filter(None, [self.data])]


class Outcome(NamedTuple):
    result: Result
    snapshot: Snapshot | None = None
    """The reply to a request about one. After restoring, it has no data and names what didn't come back."""


def read_output(exchange: Exchange) -> Result:
    return Result(
        stdout=exchange.received[protocol.STDOUT].decode(errors="replace"),
        stderr=exchange.received[protocol.STDERR].decode(errors="replace"),
        truncated=exchange.ending["truncated"],
        seconds=exchange.ending["seconds"],
    )


def read_outcome(exchange: Exchange, request: Request, settings: SandboxSettings) -> Outcome:
    result, ending, parcel = read_output(exchange), exchange.ending, exchange.received[protocol.REPLY]
    cause = ending["cause"]
    if ending["exit_code"] is not None:
        return lost(result, *_why_it_stopped(cause, request, settings, ending["exit_code"]))
    try:
        if request.action != "run":
            return _with_snapshot(result, parcel)
        result = _with_reply(result, parcel, interrupted=cause is not None)
    except ValueError:
        return lost(result, *_why_it_stopped("garbled", request, settings))
    if cause or result.status == "memory":
        status, reason = _why_it_stopped(cause or "memory", request, settings)
        return Outcome(_noted(replace(result, status=status), f"{reason} {_KEPT}"))
    return Outcome(result)


def lost(result: Result, status: Status, reason: str) -> Outcome:
    result = replace(result, status=status, state_lost=True, value=None, assigned=None)
    return Outcome(_noted(result, f"{reason} {LOST}"))


def timeout_reason(request: Request) -> str:
    return f"Timeout: the block was stopped at its time limit of {request.seconds:g} s."


def _with_snapshot(result: Result, parcel: bytearray) -> Outcome:
    start = parcel.index(b"\n") + 1
    reply = _StateReply.model_validate_json(parcel[:start])
    names = [name[:_MAX_NAME_CHARACTERS] for name in reply.lost if name != "_"]
    if len(names) > _MAX_NAMES:
        names[_MAX_NAMES - 1 :] = [f"{len(names) - _MAX_NAMES + 1} more"]
    libraries = [name[:_MAX_NAME_CHARACTERS] for name in reply.libraries[:1000]]
    snapshot = Snapshot(bytes(memoryview(parcel)[start:]), tuple(libraries), tuple(names))
    return Outcome(replace(result, state_lost=reply.is_spent), snapshot)


def _why_it_stopped(
    cause: str | None, request: Request, settings: SandboxSettings, exit_code: int = 0
) -> tuple[Status, str]:
    if cause == "timeout":
        return "timeout", timeout_reason(request)
    if cause == "memory":
        return "memory", f"Out of memory: the block needed more than the limit of {settings.memory_mb} MiB."
    if cause == "files":
        return "error", f"No space left on device: a session may have {protocol.MAX_FILES_ON_DISK:,} files."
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
