"""Grade a run's records, with Abacist's grader or the user's own."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from abacist.answers import Grade, grade
from abacist.errors import InputError
from abacist.eval.manifest import Grading
from abacist.eval.records import Record

Grader = Callable[[Record], bool | Grade]


def graded(record: Record, grading: Grading, grader: Grader | None) -> Record:
    if record.is_error:
        return record
    if not grader:
        tolerance = record.tolerance or grading.tolerance
        result = grade(record.response, record.gold, record.choices, tolerance=tolerance, strict=grading.strict)
    elif not isinstance(result := grader(record), Grade):  # type: ignore[assignment]
        if result not in (True, False):
            raise InputError(f"A grader must return True, False or a Grade, not {str(result)[:40]!r}.")
        result = Grade(record.answer, bool(result))
    return record.model_copy(update=vars(result))


def chosen_grading(kept: Grading, tolerance: float | None, strict: bool | None, grader: Grader | None) -> Grading:
    """A run keeps its way of grading until the user asks for another."""
    if kept.grader and not grader:
        raise InputError(f"This run is graded by {kept.grader.split()[0]}. Give that function again, with --grader.")
    return Grading(
        tolerance=kept.tolerance if tolerance is None else tolerance,
        strict=kept.strict if strict is None else strict,
        grader=f"{getattr(grader, '__name__', type(grader).__name__)} {source_hash(grader)[:12]}" if grader else None,
    )


def source_hash(function: Any) -> str:
    """Of the file that defines a function, or of the function alone if it has no file, as in a notebook."""
    with suppress(TypeError, OSError):
        return hashlib.sha256(Path(inspect.getfile(inspect.unwrap(function))).read_bytes()).hexdigest()
    code = getattr(function, "__code__", None)
    constants = [each for each in code.co_consts if not inspect.iscode(each)] if code else []
    return hashlib.sha256(repr(code and (code.co_code, code.co_names, constants)).encode()).hexdigest()
