"""Cut a sheet into tables: each one's header and body, less the titles and footnotes around it."""

from __future__ import annotations

import itertools
import re
from array import array
from collections.abc import Iterator

from .cells import INVISIBLE, Cells, tidy
from .header import Header, Line, find_header
from .labels import read_label
from .model import MAX_COLUMNS, Row, Sheet, UnreadableError, at_lines, excerpt

_SAMPLE_ROWS = 100
_MAX_FOOTNOTES = 30
_BATCH_CELLS = 20_000
_MAY_BE_NOTHING = "=" + INVISIBLE
_RULE = re.compile(r"[\s:+]*[-=_]{3}[-=_\s:+]*|```\w*")
_NOTE = re.compile(
    r"©|\(?\d+ rows?\b|(?:sources?|notes?|quelle|fuente)\s*:|end of report|"
    r"(?:generated|exported|printed)(?::| on\b| at\b| by\b)|"
    r"(?:[备備]?[注註]|说明|(?:数据|资料)?来源|制表\w{0,2}|导出时间)\s*[:：]",
    re.IGNORECASE,
)
_NOTE_MARK = re.compile(r"[*†‡#]|\[\d\]")

Spaced = tuple[int, list[str], int]
"""A row, and how many empty ones come just before it."""


class Body:
    """One table's cells, by column."""

    def __init__(self, header: Header, separator: str) -> None:
        self.header, self.separator = header, separator
        self.columns = [Cells() for _ in header.headings]
        self.lines = array("q")
        self.batch_sizes: list[int] = []
        self.short: list[int] = []
        self.repeated_headers: list[int] = []
        self.footnotes: list[Line] = []

    def add(self, rows: list[Spaced]) -> None:
        if not rows:
            return
        numbers, cells, _ = zip(*rows)
        if self.separator and set(map(len, cells)) != {len(self.columns)}:
            self._check_lengths(rows)
        batches = list(itertools.zip_longest(*cells, fillvalue=""))
        if len(batches) > MAX_COLUMNS:
            raise UnreadableError(f"it has over {MAX_COLUMNS} columns")
        while len(self.columns) < len(batches):
            self.columns.append(Cells())
            for size in self.batch_sizes:
                self.columns[-1].add([""] * size)
        for column, batch in zip(self.columns, itertools.chain(batches, itertools.repeat(("",) * len(rows)))):
            column.add(batch)
        self.lines.extend(numbers)
        self.batch_sizes.append(len(rows))

    def _check_lengths(self, rows: list[Spaced]) -> None:
        width = len(self.header.headings)
        named = max((column for column, heading in enumerate(self.header.headings, 1) if heading), default=0)
        for number, cells, _ in rows if width else ():
            if "".join(cells[width:]).strip():
                raise UnreadableError(
                    f"line {number} has {len(cells)} cells and the header has {width}, so its columns can't be "
                    f"matched. Name every column, and put quotes around a cell that holds {self.separator!r}"
                )
            if len(cells) < named:
                self.short.append(number)

    def notes(self) -> list[str]:
        notes = [] if self.header.headings else ["It has no header, so its columns are numbered."]
        for place, lines in (("above", self.header.above), ("below", self.footnotes)):
            if lines:
                text = excerpt(" ".join(cell for line in lines for cell in line.filled), 80)
                notes.append(f"Left out {at_lines([line.number for line in lines])}, {place} the data: {text}")
        if self.repeated_headers:
            notes.append(f"Left out the repeated header on {at_lines(self.repeated_headers)}.")
        return notes


def find_tables(sheet: Sheet) -> Iterator[Body]:
    rows = _filled(sheet.rows)
    sample = list(itertools.islice(rows, _SAMPLE_ROWS))
    while sample:
        spacing = min((blanks for _, _, blanks in sample[2:]), default=0)  # some files are double-spaced
        header = find_header([_line(row, spacing) for row in sample])
        body = Body(header, sheet.separator)
        remaining = iter(sample[header.body :])
        raw_header = sample[header.index][1] if header.headings else None
        sample = [*_fill(body, itertools.chain(remaining, rows), raw_header, spacing), *remaining]
        sample += itertools.islice(rows, max(0, _SAMPLE_ROWS - len(sample)))
        yield body


def _filled(rows: Iterator[Row]) -> Iterator[Spaced]:
    blanks = 0
    for number, cells in rows:
        text = "".join(cells).strip()
        if not text or (text[0] in _MAY_BE_NOTHING and not any(map(tidy, cells))):
            blanks += 1
        elif text[0] not in "-=_:+`" or not _RULE.fullmatch(text):
            yield number, cells, blanks
            blanks = 0


def _line(row: Spaced, spacing: int) -> Line:
    return Line(row[0], row[1], after_gap=row[2] > spacing)


def _fill(body: Body, rows: Iterator[Spaced], header: list[str] | None, spacing: int) -> list[Spaced]:
    """Take rows until the table ends. Return those that were taken from the next table."""
    batch_size = _MAX_FOOTNOTES + max(200, _BATCH_CELLS // max(len(header or ()), 5))
    pending: list[Spaced] = []
    next_table: list[Spaced] = []
    after_gap = False
    for row in rows:
        if after_gap and _starts_table(_line(pending[-1], spacing), _line(row, spacing), body.header):
            next_table = [pending.pop(), row]
            break
        after_gap = False
        if row[1] == header:
            body.repeated_headers.append(row[0])
            continue
        pending.append(row)
        after_gap = row[2] > spacing
        if len(pending) == batch_size:
            body.add(pending[:-_MAX_FOOTNOTES])
            del pending[:-_MAX_FOOTNOTES]
    last = [_line(row, spacing) for row in pending[-_MAX_FOOTNOTES:]]
    body.footnotes = _footnotes(last, body.header)
    body.add(pending[: len(pending) - len(body.footnotes)])
    return next_table


def _starts_table(line: Line, below: Line, header: Header) -> bool:
    labels = len(line.filled) > 1 and set(line.kinds.values()) == {"words"}
    return labels and bool(header.measures.keys() & line.kinds.keys()) and below.has_measures


def _footnotes(lines: list[Line], header: Header) -> list[Line]:
    """The closing lines that hold no data, from the first of them that is set apart or reads like a note."""
    width = sum(map(bool, header.headings)) or len(header.measures)
    start = len(lines)
    while start and not _holds_data(lines[start - 1], header, width):
        start -= 1
    for index, line in enumerate(lines[start:], start):
        first = min(line.kinds)
        apart = line.after_gap or (index > 0 and read_label(lines[index - 1].filled[0]))
        prose = width > 1 and len(line.filled) == 1 and re.search(r"\S+ \S+ \S+ \S+|: ", line.filled[0])
        misplaced = first in header.measures and line.kinds[first] == "words" and (width > 1 or " " in line.filled[0])
        marked = _NOTE.match(line.filled[0]) or (width > 1 and _NOTE_MARK.match(line.filled[0]))
        if marked or (apart and (width > 1 or header.measures)) or prose or misplaced:
            return lines[index:]
    return []


def _holds_data(line: Line, header: Header, width: int) -> bool:
    if _NOTE.match(line.filled[0]):
        return False
    if any(line.kinds.get(column) in (kind, "missing") for column, kind in header.measures.items()):
        return True
    long = line.after_gap and any(len(cell.split()) > 3 for cell in line.filled)
    sentence = bool(header.measures and (long or _NOTE_MARK.match(line.filled[0])))
    return len(line.filled) > 1 and 2 * len(line.filled) > width and not sentence
