"""Tables and results as short text for a model to read."""

from __future__ import annotations

import itertools
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress

from .database import Database
from .model import Column, Table, counted, excerpt, listed
from .names import as_written

MAX_DESCRIPTION_CHARACTERS = 3000
MAX_RESULT_CHARACTERS = 1300
MAX_RESULT_ROWS = 50
_MAX_COUNTED_ROWS = 100_000
_MAX_CATEGORIES = 8
_CATEGORY_SAMPLE_ROWS = 20_000
# First rows, columns and notes for each table, from the fullest description to the barest.
_DETAIL = ((3, 200, 30), (1, 200, 12), (0, 60, 6), (0, 20, 2), (0, 6, 0), (0, 0, 0))


def describe_all(database: Database) -> str:
    faults = [excerpt(fault, 300) for fault in database.faults[:5]]
    if len(database.faults) > len(faults):
        faults.append(f"{len(database.faults) - len(faults)} more can't be read either.")
    for detail in _DETAIL:
        text = "\n".join([*faults, *(_describe(database, table, *detail) for table in database.tables)])
        if len(text) <= MAX_DESCRIPTION_CHARACTERS:
            return text
    tables = listed([table.name for table in database.tables], 20)
    return "\n".join([*faults, f"The tables are: {tables}. In Python each is a DataFrame, with df_ before its name."])


def _describe(database: Database, table: Table, rows: int, columns: int, notes: int) -> str:
    connection = database.connection
    size = "a view" if table.rows is None else counted(table.rows, "row")
    lines = [f"Table {table.name} (from {excerpt(table.source, 80)}), {size}."]
    if frame := next((name for name, each in database.frame_names().items() if each is table), None):
        lines[0] += f" In Python it is the DataFrame {frame}, already loaded."
    if columns:
        shown = [_column(connection, table, column, rows > 1) for column in table.columns[:columns]]
        lines.append(f"Columns: {listed(shown + [''] * (len(table.columns) - columns), columns)}")
    if rows and table.rows:
        with suppress(sqlite3.Error):  # a query may have dropped it
            first = connection.execute(f"SELECT * FROM {table.name} LIMIT {rows}").fetchall()
            lines += ["First rows:" if table.rows > rows else "Rows:", *(_row(row, 30) for row in first)]
    caveats = table.doubts + table.column_doubts() + table.notes
    remarks: dict[str, list[str]] = {}
    for column in table.columns:
        for remark in column.remarks:
            remarks.setdefault(remark, []).append(column.label)
    caveats += [f"{listed(names, 6)}: {remark}." for remark, names in remarks.items()]
    lines += [f"Note: {caveat}" for caveat in caveats[:notes]]
    if len(caveats) > notes:
        lines.append(f"No room for {counted(len(caveats) - notes, 'note')} on how it was read.")
    return "\n".join(lines)


def _column(connection: sqlite3.Connection, table: Table, column: Column, with_values: bool) -> str:
    text = f"{as_written(column.label)} {'DURATION' if column.is_in_hours else column.kind}".strip()
    if column.heading and column.label != column.heading:
        text += f" (headed {excerpt(column.heading)!r})"
    if with_values and column.kind == "TEXT" and 3 < (table.rows or 0) <= _CATEGORY_SAMPLE_ROWS:
        query = f"SELECT DISTINCT {column.name} FROM {table.name} WHERE {column.name} NOT NULL"
        with suppress(sqlite3.Error):
            values = [value for (value,) in connection.execute(f"{query} LIMIT {_MAX_CATEGORIES + 1}")]
            if 0 < len(values) <= min(_MAX_CATEGORIES, (table.rows or 0) - 1) and len(str(values)) < 120:
                text += f" ({', '.join(map(repr, values))})"
    return text


def show_result(headings: Sequence[str], cursor: sqlite3.Cursor, room: int = MAX_RESULT_CHARACTERS) -> str:
    with closing(cursor):
        width = max(20, room // 3 // len(headings))
        lines = [_row(headings, width, room // 2)]
        for row in cursor:
            line = _row(row, width, room // 2)
            room -= len(lines[-1]) + 1
            if len(lines) > MAX_RESULT_ROWS or (len(lines) > 1 and len(line) > room):
                shown = len(lines) - 1
                total = shown + 1 + sum(1 for _ in itertools.islice(cursor, _MAX_COUNTED_ROWS - shown))
                count = f"over {_MAX_COUNTED_ROWS:,}" if total > _MAX_COUNTED_ROWS else f"{total:,}"
                return "\n".join([*lines, f"(the first {shown} of {count} rows)"])
            lines.append(line)
    return "\n".join(lines if lines[1:] else [*lines, "(no rows)"])


def _row(values: Iterable[object], width: int, room: int = MAX_RESULT_CHARACTERS) -> str:
    """A row that is too long loses whole cells, since a number that is cut short is another number."""
    cells = [_cell(value, width) for value in values]
    fitting = max(1, sum(end <= room for end in itertools.accumulate(len(cell) + 3 for cell in cells)))
    return " | ".join(cells[:fitting]) + (f" | ({len(cells) - fitting} more)" if len(cells) > fitting else "")


def _cell(value: object, width: int) -> str:
    if isinstance(value, float) and 1e15 <= abs(value) <= 2**53:
        return f"{value:.0f}"
    if isinstance(value, float):  # without the noise that a long sum leaves in the last digits
        return f"{value + 0.0:.{12 if abs(value) < 1e9 else 15}g}"
    if isinstance(value, bytes):
        return f"<{counted(len(value), 'byte')}>"
    if isinstance(value, str):
        return excerpt(value, width) or "''"
    return "NULL" if value is None else str(value)
