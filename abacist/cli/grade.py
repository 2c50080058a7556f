"""`abacist grade`: judge replies against gold answers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from abacist.answers import Grade, grade
from abacist.cli.console import err, print_json
from abacist.cli.options import JsonFlag, option
from abacist.eval.fields import as_choices, as_text, as_tolerance, errors_at
from abacist.reading import read_jsonl

_FILE_HELP = "JSONL with id, response, gold and optional choices; - for standard input; or a run's folder."


def command(
    file: Annotated[str, typer.Argument(metavar="FILE", help=_FILE_HELP)],
    tolerance: Annotated[float, option("--tolerance", "How far off a number may be, unless its row says.", min=0)] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Grade replies, and print {id, extracted, correct} for each. A run is graded again in place, with no model."""
    rows = right = 0
    for id, result in _grade_run(Path(file)) if Path(file).is_dir() else _grade_file(file, tolerance):
        print_json({"id": id, "extracted": result.extracted, "correct": result.correct})
        rows, right = rows + 1, right + result.correct
    if not as_json:
        err.print(f"{right} of {rows} correct")


def _grade_file(file: str, tolerance: float) -> Iterator[tuple[Any, Grade]]:
    for line, row in read_jsonl(file, required=("response", "gold")):
        with errors_at(file, line):
            response, gold = as_text(row["response"], "response"), as_text(row["gold"], "gold")
            allowed = as_tolerance(row.get("tolerance", tolerance))
            yield row.get("id", line), grade(response, gold, as_choices(row.get("choices")), tolerance=allowed)


def _grade_run(folder: Path) -> Iterator[tuple[str, Grade]]:
    from abacist.eval.runner import grade_again

    for record in grade_again(folder).records():
        if not record.is_error:
            yield record.id, Grade(record.extracted, record.correct)
