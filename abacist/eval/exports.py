"""Write a comparison as one self-contained page, or as CSV."""

import base64
import csv
import hashlib
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import jinja2

from abacist.errors import InputError
from abacist.eval.comparison import Comparison, verdict
from abacist.eval.report_tables import report_tables
from abacist.eval.summary import Summary

PAGE = Path(__file__).parent / "page"
CSV_COLUMNS = (
    *("run", "id", "subject", "question", "gold", "extracted", "verdict", "status", "error"),
    *("prompt_tokens", "completion_tokens", "seconds", "blocks", "failed_blocks"),
)


class _Point(NamedTuple):
    number: int
    name: str
    tokens: float
    accuracy: float
    interval: tuple[float, float]


def write_html(comparison: Comparison, path: Path) -> None:
    loader = jinja2.FileSystemLoader(PAGE)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    script = (PAGE / "filter.js").read_text(encoding="utf-8")
    points = [
        _Point(number, entry.name, entry.total.tokens / entry.total.graded, entry.total.accuracy, entry.total.ci95)
        for number, entry in enumerate(comparison.entries, start=1)
        if entry.total.accuracy is not None
    ]
    pieces = environment.get_template("report.html").generate(
        comparison=comparison,
        tables=report_tables(comparison),
        points=points,
        token_step=_round_step(max((point.tokens for point in points), default=0) / 4.5),
        verdict=verdict,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with _created(path, "utf-8") as file:
        file.writelines(pieces)


def write_csv(comparison: Comparison, path: Path) -> None:
    """A row for each question of each run. The byte-order mark tells a spreadsheet that it is UTF-8."""
    with _created(path, "utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(CSV_COLUMNS)
        for entry in comparison.entries:
            for record in entry.run.records():
                counts = Summary.of([record])
                cells = vars(record) | vars(record.usage) | {"run": entry.name, "verdict": verdict(record)}
                cells |= {"blocks": counts.blocks, "failed_blocks": counts.failed_blocks}
                writer.writerow(_inert(cells[column]) for column in CSV_COLUMNS)


def _inert(cell: object) -> object:
    """A spreadsheet would run a cell such as `=1+1`. A plain negative number is left as it is."""
    if isinstance(cell, str) and re.match(r"\s*[-+=@]|[\t\r]", cell) and not re.fullmatch(r"-\d+(\.\d+)?", cell):
        return f"'{cell}"
    return cell


def _round_step(least: float) -> int:
    power = 10 ** math.floor(math.log10(max(least, 1)))
    return next(power * step for step in (1, 2, 5, 10) if power * step >= least)


@contextmanager
def _created(path: Path, encoding: str) -> Iterator[IO[str]]:
    if path.name in ("run.json", "results.jsonl"):
        raise InputError(f"{path} is a name that runs use. Choose another.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding=encoding, errors="replace", newline="") as file:
            yield file
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror or error}") from None
