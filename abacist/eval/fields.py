"""Check the values in a row of a user's file."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from abacist.errors import InputError
from abacist.reading import place

_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)\"""")
_PRINTED_LIST = re.compile(rf"\[\s*(?:(?:{_QUOTED.pattern}),?\s*)++\]")


def is_missing(value: Any) -> bool:
    """pandas writes NaN for an empty cell."""
    return value is None or value == "" or (isinstance(value, float) and math.isnan(value))


def as_text(value: Any, field: str) -> str:
    """JSON may hold an answer as a number or a list, and a missing one as null."""
    match value:
        case None:
            return ""
        case list() if not any(isinstance(item, list | dict) for item in value):
            return ", ".join(as_text(item, field) for item in value)
        case list() | dict() | bytes():
            raise InputError(f"'{field}' must be text or a number")
        case float() if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
    return str(value).strip()


def as_list(text: str) -> list[Any] | None:
    """The list that a cell holds as JSON, or as Python or NumPy print a list of strings."""
    if _PRINTED_LIST.fullmatch(text) and not (text.startswith('["') and re.search(r"\\u[0-9a-f]{4}", text)):
        return [re.sub(r"""\\([\\'"])""", r"\1", single or double) for single, double in _QUOTED.findall(text)]
    with suppress(ValueError, RecursionError):
        return json.loads(text) if text.startswith("[") else None
    return None


def as_gold(value: Any, field: str) -> str:
    """A list that was saved as text is that list again. `[1, 2]` stays as it is, since it may be an interval."""
    listed = as_list(value.strip()) if isinstance(value, str) else None
    if listed and not isinstance(listed[0], list) and (len(listed) == 1 or isinstance(listed[0], str)):
        value = listed
    return as_text(value, field)


def as_choices(value: Any) -> tuple[str, ...]:
    if isinstance(value, dict) and isinstance(value.get("text"), list):  # beside a list of labels, as in ARC
        value = value["text"]
    if isinstance(value, dict) and [key.upper() for key in sorted(value)] == [chr(65 + n) for n in range(len(value))]:
        value = [value[letter] for letter in sorted(value)]
    if value and not isinstance(value, list):
        raise InputError("'choices' must be a list")
    return tuple("None" if choice is None else as_text(choice, "choices") for choice in value or ())


def as_tolerance(value: Any) -> float:
    try:
        tolerance = 0.0 if is_missing(value) else float(str(value).replace(",", "."))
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
