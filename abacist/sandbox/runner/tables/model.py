"""What the readers produce, and what is known of a table once it is loaded."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from ..clock import clock

MAX_COLUMNS = 900  # SQLite allows 2,000, and each may get a twin that holds its text

Row = tuple[int, list[str]]
"""A line number, and the cells as they were written."""
Reader = Callable[[str], object]
"""Gives a cell's value, or None if it has none."""


class UnreadableError(Exception):
    """Why a file or a sheet can't be a table, in words for its owner."""


@dataclass
class Sheet:
    rows: Iterator[Row]
    title: str = ""
    separator: str = ""
    """Empty in a workbook."""


@dataclass
class Column:
    name: str
    kind: str
    heading: str = ""
    """As the file has it."""
    remarks: list[str] = field(default_factory=list)
    """How it was read."""
    doubts: list[str] = field(default_factory=list)
    """What may make an answer wrong. They are told again with each query that names the column."""
    label: str = ""
    """Its name in the description and in a DataFrame: the heading, unless that is blank or repeated."""
    read: Reader | None = None
    keeps_text: bool = False
    """Whether the values lose something, so that the cells as written need a twin column."""
    is_twin: bool = False
    is_truth: bool = False
    is_in_hours: bool = False
    ignores_case: bool = False


@dataclass
class Table:
    name: str
    """As it is written in SQL."""
    source: str
    columns: list[Column] = field(default_factory=list)
    rows: int | None = None
    notes: list[str] = field(default_factory=list)
    """What was left out. They are told once: in the description, or else when the table is first used."""
    doubts: list[str] = field(default_factory=list)
    is_introduced: bool = False

    def column_doubts(self) -> list[str]:
        return [f"{column.label}: {doubt}." for column in self.columns for doubt in column.doubts]


def by_name(tables: Sequence[Table]) -> dict[str, list[Column]]:
    """The tables' columns under their names and their labels, in lower case."""
    columns: dict[str, list[Column]] = {}
    for table in tables:
        for column in table.columns:
            for name in {column.name.strip('"').lower(), column.label.lower()}:
                columns.setdefault(name, []).append(column)
    return columns


def check_time() -> None:
    if clock.is_nearly_up():
        raise UnreadableError(too_slow())


def too_slow() -> str:
    return f"it is too large to load in {clock.limit:g} s. Raise --timeout or --cpus"


def excerpt(text: str, width: int = 40) -> str:
    short = " ".join(text[: 4 * width].split())
    return short if len(short) <= width and len(text) <= 4 * width else short[: width - 1] + "…"


def listed(items: Sequence[object], most: int = 3) -> str:
    return ", ".join(map(str, items[:most])) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def at_lines(numbers: Sequence[int]) -> str:
    return f"line{'s' if len(numbers) > 1 else ''} {listed(numbers)}"
