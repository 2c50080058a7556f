"""Read CSV and its relatives, whatever separates their cells."""

from __future__ import annotations

import codecs
import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from .cells import kind_of
from .model import MAX_COLUMNS, Row, Sheet, UnreadableError, check_time
from .numbers import read_number

_SEPARATORS = "\t;|,"  # a comma is the likeliest to stand inside a cell, so it loses a tie
_NO_SEPARATOR = "\x1f"
_SAMPLE_LINES = 200
_MAX_LINE_CHARACTERS = 2**20
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_PADDING_AFTER_QUOTE = re.compile(r'" +(?=[,;|\t]|\s*$)')


def read_delimited(path: Path) -> Iterator[Sheet]:
    lines = _lines(path)
    sample = list(itertools.islice(lines, _SAMPLE_LINES))
    if sample and re.match(r"\s*<(!doctype|html|table|\?xml)", sample[0], re.IGNORECASE):
        raise UnreadableError("it is a web page or XML. Open it in a spreadsheet, and save it as .xlsx or CSV")
    if declared := sample and _DECLARED.fullmatch(sample[0]):
        separator, sample[0] = declared[1], ""
    else:
        separator = _find_separator([line for line in sample if line.strip()])
    yield Sheet(_rows(sample, lines, separator), separator=separator)


def _lines(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    # Bad bytes become NUL, which text never has, so that the error can name their line.
    codecs.register_error("as_nul", lambda error: ("\0", error.end))
    with path.open(encoding="utf-16" if wide else "utf-8-sig", errors="as_nul") as text:
        count = 0
        while lines := text.readlines(_MAX_LINE_CHARACTERS // 4):
            check_time()
            if len(lines[-1]) > _MAX_LINE_CHARACTERS:
                raise UnreadableError(f"line {count + len(lines)} has over {_MAX_LINE_CHARACTERS:,} characters")
            if "\0" in "".join(lines):
                number = next(number for number, line in enumerate(lines, count + 1) if "\0" in line)
                raise UnreadableError(
                    f"line {number} isn't UTF-8 text. Name its encoding with --encoding, such as gbk or cp1252"
                )
            count += len(lines)
            yield from lines


def _find_separator(lines: list[str]) -> str:
    lines = [*itertools.dropwhile(lambda line: line.startswith("#"), lines[:-1]), *lines[-1:]]
    best = max(_SEPARATORS, key=lambda separator: _regularity(lines, separator))
    # A lone column of numbers such as 1,5 under a heading that has no comma.
    lone = best == "," and len(lines) > 1 and "," not in lines[0] and all(read_number(x.strip()) for x in lines[1:])
    if _regularity(lines, best) and not lone:
        return best
    return " " if _is_aligned(lines) else _NO_SEPARATOR


def _is_aligned(lines: list[str]) -> bool:
    """Whether spaces alone part the lines into columns, of which the last holds numbers."""
    rows = [line.split() for line in lines]
    if len(rows) < 3 or len(set(map(len, rows))) > 1 or len(rows[0]) < 2:
        return False
    return all(read_number(row[-1]) and kind_of(" ".join(row)) == "words" for row in rows[1:])


def _regularity(lines: list[str], separator: str) -> int:
    """How well the separator cuts the lines into rows of one length."""
    widths: list[int] = []
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while reader.line_num < len(lines):
        start = reader.line_num
        with suppress(csv.Error):  # a line whose quotes don't fit this separator counts for nothing
            widths += [len(next(reader))] * (reader.line_num - start)
    cut = Counter(width for width in widths if width > 1)
    if not cut or (3 * sum(cut.values()) < len(widths) and widths[0] == 1):
        return 0
    return sum(cut.values()) + max(cut.values())


def _rows(sample: list[str], rest: Iterable[str], separator: str) -> Iterator[Row]:
    lines: Iterable[str] = itertools.chain(sample, rest)
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True, "strict": True}
    if not _parses(sample, dialect):
        if _parses(map(_unpadded, sample), dialect):
            lines = map(_unpadded, lines)
        elif _parses(sample, dialect | {"escapechar": "\\"}):
            dialect["escapechar"] = "\\"
        elif separator in ("\t", _NO_SEPARATOR):
            dialect["quoting"] = csv.QUOTE_NONE
    reader, number = csv.reader(lines, **dialect), 1
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                del cells[len("\0".join(cells).rstrip("\0").split("\0")) :]
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        fault = "isn't closed, or stands inside a cell without being doubled"
        if "limit" in str(error):
            fault = f"isn't closed, or a cell has over {csv.field_size_limit():,} characters"
        raise UnreadableError(f"a quotation mark on line {number} {fault}") from None


def _unpadded(line: str) -> str:
    return _PADDING_AFTER_QUOTE.sub('"', line)


def _parses(sample: Iterable[str], dialect: dict[str, Any]) -> bool:
    try:
        list(csv.reader(sample, **dialect))
    except csv.Error as error:
        return "end of data" in str(error)  # the sample may stop inside a cell
    return True
