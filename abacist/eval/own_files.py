"""Read the rows of a user's file of questions: CSV, JSONL, a JSON list or Parquet."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from abacist.errors import InputError
from abacist.eval.columns import NEEDS, Columns, column_name
from abacist.eval.fields import errors_at
from abacist.eval.parquet import is_parquet, read_parquet
from abacist.eval.tables import find_separator, read_rows
from abacist.reading import place, read_jsonl, read_lines, read_text

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet")

_DECIMAL_COMMA = re.compile(r"\D{0,2}(?:\d+|\d{1,3}(?:[.\s]\d{3})+),\d+ ?\D?")
_COMMA_GROUPS = re.compile(r"\D{0,2}[1-9]\d{0,2},\d{3} ?\D?")
_POINT_GROUPS = re.compile(r"\D{0,2}[1-9]\d{0,2}(?:\.\d{3})+ ?\D?")
_LEDGER_MINUS = re.compile(r"\(\W?\d[\d.]*\)|\W?\d[\d.,]*-")
_SHORT_DATE = re.compile(r"(?i)(?:\d\d?-)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:-\d\d)?")

Rows = Iterator[tuple[str, dict[str, Any]]]  # each with its place, for errors


def read_own_rows(path: Path, columns: Columns, encoding: str = "utf-8") -> Rows:
    if is_parquet(path):
        return numbered(read_parquet(path), f"{path}, row")
    start = next((line.lstrip() for line in read_lines(path, encoding) if line.strip()), "")
    if path.suffix.lower() in (".csv", ".tsv") or (path.suffix.lower() not in SUFFIXES and start[:1] not in "[{"):
        return _table_rows(path, columns, encoding)
    if start.startswith("["):
        return numbered(read_json_list(path, encoding), f"{path}, item")
    return ((place(path, line), row) for line, row in read_jsonl(path, encoding=encoding))


def numbered(rows: Iterable[dict[str, Any]], name: str) -> Rows:
    return ((f"{name} {number}", row) for number, row in enumerate(rows, start=1))


def read_json_list(path: Path, encoding: str = "utf-8") -> list[dict[str, Any]]:
    text = read_text(path, encoding=encoding)
    try:
        rows = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not JSON ({error})") from None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InputError(f"{path}: not a JSON list of objects")
    return rows


def _table_rows(path: Path, columns: Columns, encoding: str) -> Rows:
    def is_header(cells: list[str]) -> bool:
        return columns.has_needed(dict.fromkeys(map(column_name, cells)))

    def named_cells(separator: str) -> Iterator[tuple[int, dict[str, str]]]:
        header: list[str] = []
        for line, cells in read_rows(path, separator, encoding):
            if is_header(cells):
                header = [column_name(cell) for cell in cells]
                if twice := next((name for name in header if name and header.count(name) > 1), None):
                    raise InputError(f"{place(path, line)}: two columns are named {twice!r}")
            elif header and len(cells) > len(header):
                fault = f"more cells than the header has. Quote text that holds {separator!r}."
                raise InputError(f"{place(path, line)}: {fault}")
            elif header:
                yield line, dict(itertools.zip_longest(header, cells, fillvalue=""))

    if not (separator := find_separator(path, is_header, encoding)):
        raise InputError(f"{path}: no header row was found. The columns must include {NEEDS}")
    has_decimal_commas = separator == ";" and any(
        _DECIMAL_COMMA.fullmatch(row[name]) and not _COMMA_GROUPS.fullmatch(row[name])
        for _, row in named_cells(separator)
        for name in _gold_columns(row, columns) + columns.present(row, "tolerance")
    )
    for line, row in named_cells(separator):
        with errors_at(path, line):
            row |= {name: _as_typed(row[name], separator, has_decimal_commas) for name in _gold_columns(row, columns)}
        yield place(path, line), row


def _gold_columns(row: dict[str, str], columns: Columns) -> list[str]:
    return columns.present(row, columns.gold_field(row) or "")


def _as_typed(answer: str, separator: str, has_decimal_commas: bool) -> str:
    """Undo what a spreadsheet did. One that parts cells with semicolons writes 1234.5 as 1.234,5."""
    if _LEDGER_MINUS.fullmatch(answer):
        raise InputError(f"the answer {answer!r} may be a negative number. If it is, put a minus sign in front.")
    if "-" in answer and _SHORT_DATE.fullmatch(answer):
        raise InputError(f"the answer {answer!r} may be a fraction that a spreadsheet took for a date. Retype it.")
    if has_decimal_commas and (_DECIMAL_COMMA.fullmatch(answer) or _POINT_GROUPS.fullmatch(answer)):
        return answer.replace(".", "").replace(",", ".")
    if _DECIMAL_COMMA.fullmatch(answer) and (separator == ";" or not _COMMA_GROUPS.fullmatch(answer)):
        raise InputError(
            f"the comma in the answer {answer!r} could mean several things. "
            "Write a decimal as 3.5, thousands as 3500, and a list as '3, 5'."
        )
    return answer
