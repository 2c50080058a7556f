"""Read CSV files as spreadsheets save them: with any usual separator, blank rows, or a title on top."""

import csv
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

from abacist.errors import InputError
from abacist.reading import place, read_lines

SEPARATORS = ",;\t|"
OPENING_ROWS = 20

Row = tuple[int, list[str]]


def find_separator(path: Path, is_expected: Callable[[list[str]], bool], encoding: str) -> str | None:
    """The separator with which one of the first rows looks as expected."""
    for separator in SEPARATORS:
        opening = itertools.islice(read_rows(path, separator, encoding, strict=False), OPENING_ROWS)
        if any(is_expected(cells) for _, cells in opening):
            return separator
    return None


def read_rows(path: Path, separator: str, encoding: str, strict: bool = True) -> Iterator[Row]:
    """Each row that isn't blank, with the line that it starts on and without its empty last cells."""
    reader = csv.reader(read_lines(path, encoding), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"{place(path, line)}: not valid CSV ({error}). Check this row's quotes.") from None
