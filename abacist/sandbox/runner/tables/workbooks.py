"""Read a workbook, and give each cell as the text that a clean CSV file would have.

Calamine is quick and reads every format. But it holds a sheet's whole rectangle, and ends the process if it can't.
So openpyxl streams an .xlsx file that is very large, or that has a stray cell far away.
"""

from __future__ import annotations

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from .cells import NO_SAVED_VALUE
from .model import Row, Sheet, UnreadableError, check_time
from .numbers import write_number

_MAX_UNPACKED_BYTES = 512 * 2**20
_MAX_HELD_CELLS = 1_000_000  # about 100 MB
_ASIAN_DATE_FORMATS = (*range(27, 32), 36, *range(50, 59))
_PLACE = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^>/]*>')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCOMPUTED = re.compile(rb'<c( r="\w+")(?![^>]*t="str")[^>]*><f(?:[^<]*</f>|[^<>]*/>)(?:<v ?/>|<v></v>)?</c>')
_ERROR = re.compile(rb'(<c [^>]*)t="e"')

Merge = tuple[int, int, int]
"""The column of a merged range, and its first and last rows, all from 0."""


def read_sheets(path: Path) -> Iterator[Sheet]:
    with path.open("rb") as file:  # the libraries would trust a path's suffix
        source, cells = _prepared(file) if file.peek(2).startswith(b"PK") else (file, 0)
        yield from _streamed(source) if cells > _MAX_HELD_CELLS else _held(source, path)


def _held(file: IO[bytes], path: Path) -> Iterator[Sheet]:
    import python_calamine as calamine

    try:
        book = calamine.load_workbook(file)
    except calamine.CalamineError:
        if "Encrypt".encode("utf-16-le") in (data := path.read_bytes()) or b"encryption-data" in data:
            raise UnreadableError("it is protected by a password. Save a copy without one") from None
        raise
    with book:
        for name in (each.name for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet):
            if (sheet := book.get_sheet_by_name(name)).start:
                ranges = sheet.merged_cell_ranges or ()
                merges = [(column - sheet.start[1], first, last) for (first, column), (last, _) in ranges]
                yield Sheet(_rows(sheet.iter_rows(), merges), name)


def _streamed(file: IO[bytes]) -> Iterator[Sheet]:
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it would drop on saving
    openpyxl.styles.numbers.BUILTIN_FORMATS.update(dict.fromkeys(_ASIAN_DATE_FORMATS, "yyyy-mm-dd"))
    with zipfile.ZipFile(file) as archive:
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets:
            sheet.reset_dimensions()  # some programs record them wrongly, and the rest of the sheet would be cut off
            ranges = (each for xml in _pieces(archive, sheet._worksheet_path) for each in _MERGED.findall(xml))
            corners = (openpyxl.utils.range_boundaries(each.decode()) for each in ranges)
            merges = [(column - 1, first - 1, last - 1) for column, first, _, last in corners]
            yield Sheet(_rows(sheet.iter_rows(values_only=True), merges), sheet.title)


def _prepared(file: IO[bytes]) -> tuple[IO[bytes], int]:
    """The file, and the cells of its largest sheet.

    An error, or a formula with no saved value, would come as an empty cell. So a copy has them as text.
    """
    with zipfile.ZipFile(file) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise UnreadableError(f"it unpacks to over {_MAX_UNPACKED_BYTES // 2**20} MiB")
        sheets = [_inspect(archive, name) for name in archive.namelist() if re.search(r"worksheets/[^/]*\.xml$", name)]
        if any(needs_marks for _, needs_marks in sheets):
            with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
                for name in archive.namelist():
                    with copy.open(name, "w") as member:
                        member.writelines(map(_marked, _pieces(archive, name)))
    file.seek(0)
    return file, max((cells for cells, _ in sheets), default=0)


def _pieces(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """They end between cells, or else between tags."""
    with archive.open(name) as member:
        rest = b""
        while more := member.read(2**20):
            check_time()
            piece, end, rest = (rest + more).rpartition(b"</c>" if b"</c>" in more else b">")
            yield piece + end
        yield rest


def _marked(xml: bytes) -> bytes:
    if b' t="e"' in xml:
        xml = _ERROR.sub(rb'\1t="str"', xml)
    return _UNCOMPUTED.sub(rb'<c\1 t="str"><v>%b</v></c>' % NO_SAVED_VALUE.encode(), xml) if b"<f" in xml else xml


def _inspect(archive: zipfile.ZipFile, name: str) -> tuple[int, bool]:
    """How many cells a sheet's rectangle has, and whether any needs a mark."""
    written, last_row, columns, needs_marks = 0, 0, {b""}, False
    for xml in _pieces(archive, name):
        if written <= _MAX_HELD_CELLS and (places := _PLACE.findall(xml)):
            last_row = max(last_row, int(places[-1][1]))
            columns.update(column for column, _ in places)
        written += xml.count(b"c>")  # a cell needn't give its place
        needs_marks = needs_marks or _marked(xml) != xml
    width = max(sum((letter - 64) * 26**place for place, letter in enumerate(each[::-1])) for each in columns)
    return max(written, last_row * width), needs_marks


def _rows(values: Iterable[Sequence[object]], merges: list[Merge]) -> Iterator[Row]:
    """A label that is merged down over several rows belongs to each. An amount doesn't, or it would count twice."""
    starting: dict[int, list[Merge]] = {}
    for merge in merges:
        starting.setdefault(merge[1], []).append(merge)
    labels: dict[int, tuple[str, int]] = {}
    for index, row in enumerate(values):
        check_time()
        if not any(cells := list(map(_text, row))):
            yield index + 1, []
            continue
        labels = {column: label for column, label in labels.items() if label[1] >= index}
        for column, (label, _) in labels.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = label
        for column, _, last in starting.get(index, ()):
            if 0 <= column < len(row) and (column == 0 or not isinstance(row[column], (int, float))):
                labels[column] = cells[column], last
        while cells and not cells[-1]:
            cells.pop()
        yield index + 1, cells


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.replace("\0", "")
    if isinstance(value, float):
        return write_number(value)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60:.0f}h {minutes % 60:.0f}m {round(seconds, 3):g}s"
    return "" if value is None else str(value).removesuffix(" 00:00:00")
