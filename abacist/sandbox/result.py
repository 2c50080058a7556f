"""What a block of code did."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from abacist.sandbox.file import File

Status = Literal["ok", "error", "timeout", "memory"]


@dataclass(frozen=True)
class Result:
    """What one block of code did. Whatever went wrong is told at the end of `stderr`."""

    status: Status = "ok"
    stdout: str = ""
    stderr: str = ""
    value: str | None = None
    """The repr of the closing expression."""
    assigned: str | None = None
    """Such as `answer = 42`, if the block closed with an assignment."""
    files: tuple[File, ...] = ()
    """The plots that the block drew, and the files that it wrote or changed."""
    truncated: bool = False
    state_lost: bool = False
    """Whether the session's variables are gone."""
    seconds: float = 0.0

    def to_dict(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(Result)}
        return values | {"files": [file.to_dict() for file in self.files]}

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Result":
        """Other keys are ignored, so a step that carries a result's fields can be passed whole."""
        known = {each.name: values[each.name] for each in fields(Result) if each.name in values}
        known["files"] = tuple(File.from_dict(file) for file in values.get("files", ()))
        return cls(**known)
