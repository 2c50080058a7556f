"""Check the values in a row of a user's file."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from abacist.errors import InputError
from abacist.reading import place


def as_text(value: Any, field: str) -> str:
    """JSON may hold an answer as a number or a list, and a missing one as null."""
    match value:
        case None:
            return ""
        case list() if not any(isinstance(item, list | dict) for item in value):
            return ", ".join(as_text(item, field) for item in value)
        case list() | dict():
            raise InputError(f"'{field}' must be text or a number")
        case float() if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
    return str(value).strip()


def as_choices(value: Any) -> tuple[str, ...]:
    if isinstance(value, dict) and [key.upper() for key in sorted(value)] == [chr(65 + n) for n in range(len(value))]:
        value = [value[letter] for letter in sorted(value)]
    if value and not isinstance(value, list):
        raise InputError("'choices' must be a list")
    return tuple("None" if choice is None else as_text(choice, "choices") for choice in value or ())


def as_tolerance(value: Any) -> float:
    try:
        tolerance = float(str(value or 0).replace(",", "."))
    except ValueError:
        tolerance = math.nan
    if not 0 <= tolerance < math.inf:
        raise InputError(f"'tolerance' must be a number that isn't negative, not {str(value)[:40]!r}")
    return tolerance


@contextmanager
def errors_at(path: Path | str, line: int | None = None) -> Iterator[None]:
    """Say where in a file an `InputError` arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place(path, line)}: {error}") from None
