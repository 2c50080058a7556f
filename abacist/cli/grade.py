"""`abacist grade`: judge replies against gold answers."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from abacist.answers import grade
from abacist.cli.console import err, print_json
from abacist.cli.options import Encoding, JsonFlag, option
from abacist.errors import InputError
from abacist.eval.fields import as_choices, as_gold, as_text, as_tolerance, errors_at, is_missing
from abacist.reading import read_jsonl

_FILE_HELP = "JSONL with id, response, gold and optional choices; - for standard input; or a run's folder."
_TOLERANCE_HELP = "How far off a number may be, unless its row says."


def command(
    file: Annotated[str, typer.Argument(metavar="FILE", help=_FILE_HELP)],
    tolerance: Annotated[float | None, option("--tolerance", _TOLERANCE_HELP, min=0)] = None,
    strict: Annotated[
        bool | None, option("--strict/--no-strict", "Judge form too: 2+3 is then no answer for 5.")
    ] = None,
    grader: Annotated[str | None, option("--grader", "For a run: your own function, as FILE.py:NAME.")] = None,
    encoding: Encoding = "utf-8",
    as_json: JsonFlag = False,
) -> None:
    """Grade replies, and print {id, extracted, correct} for each. A run is graded again in place, with no model."""
    if not math.isfinite(tolerance or 0):
        raise InputError("--tolerance must be a finite number.")
    if Path(file).is_dir():
        results = _grade_run(Path(file), tolerance, strict, grader)
    elif grader:
        raise InputError("--grader is for a run's folder.")
    else:
        results = _grade_file(file, tolerance or 0, bool(strict), encoding)
    rows = right = 0
    for result in results:
        print_json(result)
        rows, right = rows + 1, right + result["correct"]
    if not as_json:
        err.print(f"{right} of {rows} correct")


def _grade_file(file: str, tolerance: float, strict: bool, encoding: str) -> Iterator[dict[str, Any]]:
    for line, row in read_jsonl(file, ("response", "gold"), encoding):
        with errors_at(file, line):
            response, gold = as_text(row["response"], "response"), as_gold(row["gold"], "gold")
            allowed = tolerance if is_missing(row.get("tolerance")) else as_tolerance(row["tolerance"])
            result = grade(response, gold, as_choices(row.get("choices")), tolerance=allowed, strict=strict)
        yield {"id": row.get("id", line)} | vars(result)


def _grade_run(folder: Path, tolerance: float | None, strict: bool | None, grader: str | None) -> Iterator[dict]:
    from abacist.eval.runner import find_grader, grade_again

    run = grade_again(folder, tolerance, strict, find_grader(grader))
    if tolerance is None and strict is None and not grader and run.manifest.grading.note:
        err.print(f"{run.manifest.grading.note} A run keeps that until --tolerance 0 or --no-strict is given.")
    shown = {"id", "extracted", "correct"} | ({"repeat"} if run.manifest.repeats > 1 else set())
    return (record.model_dump(include=shown) for record in run.records() if not record.is_error)
