"""Read a workbook with calamine, and give each cell as the text that a clean CSV file would have."""

from __future__ import annotations

import datetime
import io
import mmap
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from .cells import NO_SAVED_VALUE
from .model import Row, Sheet, UnreadableError, check_time
from .numbers import write_number

_MAX_UNPACKED_BYTES = 512 * 2**20
_MAX_EMPTY_CELLS = 2_000_000
_BYTES_A_CELL = 100
_PLACE = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^>/]*>')
_UNCOMPUTED = re.compile(rb'<c( r="\w+")(?![^>]*t="str")[^>]*><f(?:[^<]*</f>|[^<>]*/>)(?:<v ?/>|<v></v>)?</c>')
_ERROR = re.compile(rb'(<c [^>]*)t="e"')


def read_sheets(path: Path) -> Iterator[Sheet]:
    import python_calamine as calamine

    with path.open("rb") as file:  # calamine would trust a path's suffix
        try:
            book = calamine.load_workbook(_prepared(file) if file.peek(2).startswith(b"PK") else file)
        except calamine.CalamineError:
            if b"E\0n\0c\0r\0y\0p\0t\0" in (data := path.read_bytes()) or b"encryption-data" in data:
                raise UnreadableError("it is protected by a password. Save a copy without one") from None
            raise
    with book:
        for sheet in book.sheets_metadata:
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet:
                yield Sheet(_rows(book.get_sheet_by_name(sheet.name)), sheet.name)


def _prepared(file: IO[bytes]) -> IO[bytes]:
    """Calamine gives an error, or a formula with no saved value, as an empty cell. So a copy has them as text."""
    with zipfile.ZipFile(file) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise UnreadableError(f"it unpacks to over {_MAX_UNPACKED_BYTES // 2**20} MiB")
        sheets = [name for name in archive.namelist() if re.search(r"worksheets/[^/]*\.xml$", name)]
        if sum(_inspect(archive, name) for name in sheets):
            with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
                for name in archive.namelist():
                    with copy.open(name, "w") as member:
                        member.writelines(map(_marked, _pieces(archive, name)))
    file.seek(0)
    return file


def _pieces(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """They end between cells."""
    with archive.open(name) as member:
        rest = b""
        while more := member.read(2**20):
            check_time()
            piece, end, last = more.rpartition(b"</c>")
            yield rest + piece + end
            rest = last
        yield rest


def _marked(xml: bytes) -> bytes:
    if b' t="e"' in xml:
        xml = _ERROR.sub(rb'\1t="str"', xml)
    return _UNCOMPUTED.sub(rb'<c\1 t="str"><v>%b</v></c>' % NO_SAVED_VALUE.encode(), xml) if b"<f" in xml else xml


def _inspect(archive: zipfile.ZipFile, name: str) -> bool:
    """Whether a sheet has cells to mark. Calamine holds its whole rectangle, and ends the process if it can't."""
    filled, last_row, columns, needs_marks = 0, 0, set(), False
    for xml in _pieces(archive, name):
        if places := _PLACE.findall(xml):
            filled, last_row = filled + len(places), max(last_row, int(places[-1][1]))
            columns.update(column for column, _ in places)
        needs_marks = needs_marks or _marked(xml) != xml
    last_column = max(columns, key=lambda letters: (len(letters), letters), default=b"")
    area = last_row * sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last_column)))
    if area - filled > _MAX_EMPTY_CELLS:
        corner = f"{last_column.decode()}{last_row}"
        raise UnreadableError(f"a sheet is nearly empty, but reaches as far as {corner}. Delete its stray cells")
    try:
        mmap.mmap(-1, 1 + _BYTES_A_CELL * filled + _BYTES_A_CELL * (area - filled) * 2 // 3).close()
    except OSError:
        raise MemoryError from None
    return needs_marks


def _rows(sheet: Any) -> Iterator[Row]:
    """A label that is merged down over several rows belongs to each. An amount doesn't, or it would count twice."""
    if not sheet.start:
        return
    merges: dict[int, list[tuple[int, int]]] = {}
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        merges.setdefault(first, []).append((column - sheet.start[1], last))
    labels: dict[int, tuple[str, int]] = {}
    for index, row in enumerate(sheet.iter_rows()):
        check_time()
        if row.count("") == len(row):
            yield index + 1, []
            continue
        cells = list(map(_text, row))
        labels = {column: label for column, label in labels.items() if label[1] >= index}
        for column, (label, _) in labels.items():
            cells[column] = label
        for column, last in merges.get(index, ()):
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
    return str(value)
