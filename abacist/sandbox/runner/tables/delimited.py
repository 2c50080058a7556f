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
_TAB_BETWEEN_CELLS = re.compile(r"[^,;|\s] *\t+ *(?:[^,;|\s]|$)")


def read_sheets(path: Path) -> Iterator[Sheet]:
    chunks = _chunks(path)
    lines: list[str] = []
    while len(lines) < _SAMPLE_LINES and (chunk := next(chunks, None)):
        lines += chunk
    sample = lines[:_SAMPLE_LINES]
    if sample and re.match(r"\s*<(!doctype|html|table|\?xml)", sample[0], re.IGNORECASE):
        raise UnreadableError("it is a web page or XML. Open it in a spreadsheet, and save it as .xlsx or CSV")
    if declared := sample and _DECLARED.fullmatch(sample[0]):
        separator, sample[0], lines[0] = declared[1], "", ""
    else:
        separator = _find_separator(sample)
    yield Sheet(_rows(sample, itertools.chain([lines], chunks), separator), separator=separator)


def _chunks(path: Path) -> Iterator[list[str]]:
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
                    f"line {number} has a NUL, or isn't UTF-8. Name its encoding with --encoding, such as gbk or cp1252"
                )
            count += len(lines)
            yield lines


def _find_separator(sample: list[str]) -> str:
    sample = [*itertools.dropwhile(lambda line: line.startswith("#") or not line.strip(), sample[:-1]), *sample[-1:]]
    lines = [line for line in sample if line.strip()]
    # Banks put a tab beside a comma, so that a spreadsheet keeps the cell as text.
    separators = _SEPARATORS if any(_TAB_BETWEEN_CELLS.search(line.rstrip()) for line in lines) else _SEPARATORS[::-1]
    best = max(separators, key=lambda separator: _regularity(lines, separator))
    if _regularity(lines, best) and not _is_one_column(sample, best):
        return best
    return " " if _is_aligned(lines) else _NO_SEPARATOR


def _is_one_column(sample: list[str], separator: str) -> bool:
    """Whether the separator only stands inside some cells, such as `1,5` or `blue;green`, below a lone heading."""
    rows = list(csv.reader(_unpadded(sample, separator), delimiter=separator, skipinitialspace=True))
    widths = [len(row) if "".join(row).strip() else 0 for row in rows]
    first = next((at for at, width in enumerate(widths) if width > 1), 0)
    if first == 0 or widths[first - 1] == 0:
        return False
    if separator == "," and all(read_number(line.strip()) for line in sample[1:] if line.strip()):
        return True
    has_measures = [
        not {"number", "date"}.isdisjoint(kind_of(cell.strip()) for cell in row) for row in rows[first:][:3]
    ]
    if widths[first + 1 : first + 2] > [1] and any(has_measures[1:]) and not has_measures[0]:
        return False  # a header, below a title
    is_prose = separator == "," and all(line.count(",") == line.count(", ") for line in sample)
    interrupted = 1 in widths[first : first + 3] or 2 * sum(width > 1 for width in widths) <= sum(map(bool, widths))
    return interrupted or (is_prose and not any(has_measures))


def _is_aligned(lines: list[str]) -> bool:
    """Whether spaces alone part the lines into columns, of which the last holds numbers."""
    rows = [line.split() for line in lines]
    if len(rows) < 3 or len(set(map(len, rows))) > 1 or len(rows[0]) < 2:
        return False
    return all(read_number(row[-1]) and kind_of(" ".join(row)) == "words" for row in rows[1:])


def _regularity(lines: list[str], separator: str) -> int:
    """How well the separator cuts the lines into rows of one length."""
    widths: list[int] = []
    reader = csv.reader(_unpadded(lines, separator), delimiter=separator, skipinitialspace=True, strict=True)
    while reader.line_num < len(lines):
        start = reader.line_num
        with suppress(csv.Error):  # a line whose quotes don't fit this separator counts for nothing
            widths += [len(next(reader))] * (reader.line_num - start)
    cut = Counter(width for width in widths if width > 1)
    if not cut or (3 * sum(cut.values()) < len(widths) and widths[0] == 1):
        return 0
    return sum(cut.values()) + max(cut.values())


def _rows(sample: list[str], chunks: Iterable[list[str]], separator: str) -> Iterator[Row]:
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True, "strict": True}
    lines = itertools.chain.from_iterable(_unpadded(chunk, separator) for chunk in chunks)
    if not _parses(_unpadded(sample, separator), dialect):
        if _parses(sample, dialect | {"escapechar": "\\"}):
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


def _unpadded(lines: list[str], separator: str) -> list[str]:
    """Without the spaces and tabs between a quoted cell and its separator, which the csv module refuses."""
    text, mark, pad = "".join(lines), re.escape(separator), " +" if separator == "\t" else "[ \t]+"
    if not ('"' in text and ('" ' in text or (separator != "\t" and "\t" in text))):
        return lines
    padding = re.compile(rf""""(?<!"")((?:"")*){pad}(?={mark}|$)""")
    return [
        re.sub(rf'(^|{mark}){pad}"', r'\1"', padding.sub(r'"\1', x)) if '" ' in x or "\t" in x else x for x in lines
    ]


def _parses(sample: Iterable[str], dialect: dict[str, Any]) -> bool:
    try:
        list(csv.reader(sample, **dialect))
    except csv.Error as error:
        return "end of data" in str(error)  # the sample may stop inside a cell
    return True
