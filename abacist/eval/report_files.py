"""Write a comparison as one self-contained page, or as CSV."""

import base64
import csv
import hashlib
import math
import re
from pathlib import Path
from typing import IO, NamedTuple

import jinja2

from abacist.eval.comparison import Comparison
from abacist.eval.records import Record
from abacist.eval.report_tables import report_tables
from abacist.eval.summary import Summary

PAGE = Path(__file__).parent / "page"
CSV_COLUMNS = (
    *("run", "id", "subject", "question", "gold", "extracted", "verdict", "status", "error"),
    *("prompt_tokens", "completion_tokens", "seconds", "blocks", "failed_blocks"),
    *("repeat", "answer_verdict", "reasoning_tokens", "cached_tokens", "cost"),
)
_FIRST_COLUMNS = 14  # those that every release has written


class _Point(NamedTuple):
    number: int
    name: str
    tokens: float
    accuracy: float
    interval: tuple[float, float]


def is_html_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b"<title>Abacist report</title>" in file.read(2000)


def is_csv_report(path: Path) -> bool:
    """A report that has gained a column of the user's is theirs."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return tuple(file.readline(2000).strip().split(",")) in (CSV_COLUMNS, CSV_COLUMNS[:_FIRST_COLUMNS])


def write_html(comparison: Comparison, file: IO[str]) -> None:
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
        overall_mark=_overall_mark,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    file.writelines(pieces)


def write_csv(comparison: Comparison, file: IO[str]) -> None:
    """A row for each answer of each run. The byte-order mark tells a spreadsheet that it is UTF-8."""
    file.write("\ufeff")
    writer = csv.writer(file)
    writer.writerow(CSV_COLUMNS)
    for entry in comparison.entries:
        for record in entry.run.records():
            counts = Summary.of([record], prices=entry.total.prices)
            cells = vars(record) | vars(record.usage) | {"run": entry.name, "cost": counts.cost}
            cells |= {"verdict": record.mark, "answer_verdict": record.verdict}
            cells |= {"blocks": counts.blocks, "failed_blocks": counts.failed_blocks}
            writer.writerow(_inert(cells[column]) for column in CSV_COLUMNS)


def _overall_mark(answers: list[Record]) -> str:
    """Of one run's answers to a question."""
    marks = {record.mark for record in answers}
    return "absent" if not marks else "mixed" if {"right", "wrong"} <= marks else max(marks)


def _inert(cell: object) -> object:
    """A spreadsheet would run a cell such as `=1+1`. A plain negative number is left as it is."""
    if isinstance(cell, str) and re.match(r"\s*[-+=@]|[\t\r]", cell) and not re.fullmatch(r"-\d+(\.\d+)?", cell):
        return f"'{cell}"
    return cell


def _round_step(least: float) -> int:
    power = 10 ** math.floor(math.log10(max(least, 1)))
    return next(power * step for step in (1, 2, 5, 10) if power * step >= least)
