"""Read a user's own questions from CSV, JSONL or a JSON list."""

import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from abacist.answers.choices import LETTERS
from abacist.errors import InputError
from abacist.eval.fields import as_choices, as_text, as_tolerance, errors_at
from abacist.eval.questions import Question, make_question
from abacist.eval.tables import find_separator, read_rows
from abacist.reading import place, read_jsonl, read_lines, read_text

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
QUESTION_NAMES = ("question", "problem", "input", "prompt", "questions")
ANSWER_NAMES = ("answer", "gold", "target", "final_answer", "correct_answer", "expected", "answers", "solution")

_NEEDS = "a 'question' (or problem, input, prompt) and an 'answer' (or gold, target, expected)"
_DECIMAL_COMMA = re.compile(r"\D{0,2}(?:\d+|\d{1,3}(?:[.\s]\d{3})+),\d+ ?\D?")
_COMMA_GROUPS = re.compile(r"\D{0,2}[1-9]\d{0,2},\d{3} ?\D?")
_POINT_GROUPS = re.compile(r"\D{0,2}[1-9]\d{0,2}(?:\.\d{3})+ ?\D?")
_LEDGER_MINUS = re.compile(r"\(\W?\d[\d.]*\)|\W?\d[\d.,]*-")

Rows = Iterator[tuple[int | None, dict[str, Any]]]


def read_own_file(path: Path) -> Iterator[Question]:
    for number, (line, row) in enumerate(_rows(path), start=1):
        with errors_at(path if line else f"{path}, item {number}", line):
            question = _question({_column(key): value for key, value in row.items()}, number)
        yield question


def read_json_list(path: Path) -> list[dict[str, Any]]:
    text = read_text(path)
    try:
        rows = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not JSON ({error})") from None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InputError(f"{path}: not a JSON list of objects")
    return rows


def _rows(path: Path) -> Rows:
    start = next((line.lstrip() for line in read_lines(path) if line.strip()), "")
    if path.suffix.lower() in (".csv", ".tsv") or (path.suffix.lower() not in SUFFIXES and start[:1] not in "[{"):
        return _table_rows(path)
    return ((None, row) for row in read_json_list(path)) if start.startswith("[") else read_jsonl(path)


def _question(row: dict[str, Any], number: int) -> Question:
    text, gold = _first(row, QUESTION_NAMES), _first(row, ANSWER_NAMES)
    if not text or not gold:
        raise InputError(f"each row needs {_NEEDS}")
    return make_question(
        id=as_text(row.get("id"), "id") or str(number),
        text=as_text(row[text], text),
        gold=as_text(row[gold], gold),
        subject=as_text(row.get("subject") or row.get("category") or row.get("topic"), "subject"),
        choices=_choices(row),
        tolerance=as_tolerance(row.get("tolerance")),
    )


def _choices(row: dict[str, Any]) -> tuple[str, ...]:
    """From columns A, B, C…, or from one that holds a JSON list or values parted by bars."""
    listed = row.get("choices") or row.get("options")
    if isinstance(listed, str):
        try:
            listed = json.loads(listed) if listed.startswith("[") else listed.split("|")
        except (ValueError, RecursionError):
            listed = []
        if len(listed) < 2:
            raise InputError("""'choices' must be a list such as ["4", "6"], or 4|6""")
    if not listed:
        cells = (
            row.get(letter, row.get(f"choice_{letter}", row.get(f"option_{letter}"))) for letter in LETTERS.lower()
        )
        listed = list(itertools.takewhile(lambda cell: cell not in (None, ""), cells))
    return as_choices(listed) if len(listed) > 1 else ()


def _table_rows(path: Path) -> Rows:
    if not (separator := find_separator(path, _is_header)):
        raise InputError(f"{path}: no header row was found. The columns must include {_NEEDS}.")
    has_decimal_commas = separator == ";" and any(
        _DECIMAL_COMMA.fullmatch(row[name]) and not _COMMA_GROUPS.fullmatch(row[name])
        for _, row in _named_cells(path, separator)
        for name in (*ANSWER_NAMES, "tolerance")
        if name in row
    )
    for line, row in _named_cells(path, separator):
        name = _first(row, ANSWER_NAMES)
        with errors_at(path, line):
            row[name] = _with_decimal_point(row[name], separator, has_decimal_commas)
        yield line, row


def _named_cells(path: Path, separator: str) -> Iterator[tuple[int, dict[str, str]]]:
    header: list[str] = []
    for line, cells in read_rows(path, separator):
        if _is_header(cells):
            header = [_column(cell) for cell in cells]
            if twice := next((name for name in header if name and header.count(name) > 1), None):
                raise InputError(f"{place(path, line)}: two columns are named {twice!r}")
        elif header and len(cells) > len(header):
            raise InputError(
                f"{place(path, line)}: more cells than the header has. Quote text that holds {separator!r}."
            )
        elif header:
            yield line, dict(itertools.zip_longest(header, cells, fillvalue=""))


def _with_decimal_point(answer: str, separator: str, has_decimal_commas: bool) -> str:
    """Spreadsheets that part cells with semicolons write 1234.5 as 1.234,5."""
    if _LEDGER_MINUS.fullmatch(answer):
        raise InputError(f"the answer {answer!r} may be a negative number. If it is, put a minus sign in front.")
    if has_decimal_commas and (_DECIMAL_COMMA.fullmatch(answer) or _POINT_GROUPS.fullmatch(answer)):
        return answer.replace(".", "").replace(",", ".")
    if _DECIMAL_COMMA.fullmatch(answer) and (separator == ";" or not _COMMA_GROUPS.fullmatch(answer)):
        raise InputError(
            f"the comma in the answer {answer!r} could mean several things. "
            "Write a decimal as 3.5, thousands as 3500, and a list as '3, 5'."
        )
    return answer


def _is_header(cells: list[str]) -> bool:
    names = dict.fromkeys(map(_column, cells))
    return bool(_first(names, QUESTION_NAMES) and _first(names, ANSWER_NAMES))


def _first(row: dict[str, Any], names: tuple[str, ...]) -> str:
    return next((name for name in names if name in row), "")


def _column(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())
