"""Put one table of a sheet into the database."""

from __future__ import annotations

import itertools
import sqlite3
from collections.abc import Callable

from .columns import Reading, as_text, choose_reading
from .labels import find_labels
from .layout import Body
from .model import Column, Table, UnreadableError, at_lines
from .names import plain_name, unused
from .survey import Habits, Survey
from .totals import Totals

_MAX_LABEL = 80


def load_table(connection: sqlite3.Connection, table: Table, body: Body, name_for: Callable[[str], str]) -> None:
    table.notes += body.notes()
    surveys = {index: Survey(cells, body.lines) for index, cells in enumerate(body.columns)}
    if not (readings := _readings(body, surveys)):
        raise UnreadableError("it has only notes, and no rows of data")
    table.columns = [reading.column for _, reading in readings]
    labels = find_labels([body.columns[index] for index in dict.fromkeys(index for index, _ in readings)], body.lines)
    # A label among numbers or dates becomes NULL. That is no loss if its row is left out.
    nulled = [
        (
            column,
            {body.lines[position]: cell for position, cell in surveys[index].cells.find(surveys[index].total_labels)},
        )
        for index, (column, _, _) in readings
        if column.read and surveys[index].total_labels
    ]
    declarations = ", ".join(f"{reading.column.name} {reading.declaration}" for _, reading in readings)
    connection.execute(f"CREATE TABLE {table.name} ({declarations})")
    _insert(connection, table, body, readings)
    table.rows = len(body.lines)
    totals = Totals(connection, table, labels, body.lines[-1] if body.lines else 0)
    totals.move_to(name_for(f"{table.name.rstrip('_')}_totals"))
    table.rows -= len(totals.found)
    for column, cells in nulled:
        if lost := sorted(cells.keys() - set(totals.found)):
            column.doubts.append(f"NULL for {cells[lost[0]]!r} on {at_lines(lost)}")
    _note_thin_rows(connection, table, body)
    _note_outline(connection, table)
    _note_order(connection, table)


def _readings(body: Body, surveys: dict[int, Survey]) -> list[tuple[int, Reading]]:
    """Each column of the table, with the index of its cells. One with no heading and no cells is left out."""
    headings = [" ".join(heading.split()) for heading in body.header.headings] + [""] * len(body.columns)
    surveys = {index: survey for index, survey in surveys.items() if headings[index] or not survey.is_empty}
    habits = Habits.of(list(surveys.values()), body.separator)
    names = {index: plain_name(headings[index]) for index in surveys}
    taken: set[str] = set()
    readings = []
    for position, (index, survey) in enumerate(surveys.items(), 1):
        name = names[index]
        if not name or name in taken:
            name = unused(name or f"column_{position}", {*taken, *names.values()})
        taken.add(name)
        heading = headings[index]
        is_distinct = heading and heading.lower() not in {each.lower() for each in headings[:index]}
        column = Column(name, "", heading, label=heading if is_distinct and len(heading) <= _MAX_LABEL else name)
        readings.append((index, choose_reading(survey, column, habits)))
        if column.keeps_text:
            taken.add(twin := unused(f"{name.rstrip('_')}_text", {*taken, *names.values()}))
            column.doubts[-1] += f". {twin} has the cells as written"
            readings.append((index, Reading(Column(twin, "TEXT", label=twin, is_twin=True), "TEXT", as_text)))
    return readings


def _insert(connection: sqlite3.Connection, table: Table, body: Body, readings: list[tuple[int, Reading]]) -> None:
    names = ", ".join(column.name for column in table.columns)
    # Many rows a statement are quicker, and an old SQLite takes 999 values.
    row, width = f"(?{', ?' * len(readings)})", len(readings) + 1
    step, start = max(1, 999 // width) * width, 0
    for batch, size in enumerate(body.batch_sizes):
        columns = [each.convert(body.columns[index].batch(batch)) for index, each in readings]
        values = list(itertools.chain.from_iterable(zip(body.lines[start : start + size], *columns)))
        for part in (values[at : at + step] for at in range(0, len(values), step)):
            rows = ", ".join([row] * (len(part) // width))
            connection.execute(f"INSERT INTO {table.name} (_rowid_, {names}) VALUES {rows}", part)
        start += size
        for cells in body.columns:
            cells.packed[batch] = b""  # so that the table is never in memory twice


def _note_thin_rows(connection: sqlite3.Connection, table: Table, body: Body) -> None:
    lone: list[int] = []
    if len(table.columns) > 2:
        rest = " AND ".join(f"{column.name} IS NULL" for column in table.columns[1:100])
        lone = [line for (line,) in connection.execute(f"SELECT _rowid_ FROM {table.name} WHERE {rest}")]
    if lone:
        table.doubts.append(
            f"Only the first cell is filled on {at_lines(lone)}. Such a row counts, even if it is a title."
        )
    if short := sorted(set(body.short).difference(lone)):
        table.notes.append(f"Cells are missing at the end of {at_lines(short)}, and are NULL.")


def _note_order(connection: sqlite3.Connection, table: Table) -> None:
    """Prices are often listed from the latest back, and a change from row to row then has the wrong sign."""
    if column := next((column for column in table.columns if column.kind in ("DATE", "MONTH")), None):
        query = f"SELECT {column.name} FROM {table.name} WHERE {column.name} NOT NULL LIMIT 200"
        dates = [date for (date,) in connection.execute(query)]
        if len(set(dates)) > 2 and dates == sorted(dates, reverse=True):
            column.remarks.append("the newest row is first, so sort by it before computing any change")


def _note_outline(connection: sqlite3.Connection, table: Table) -> None:
    """A report often names each group only on its first row, and a sum by group would then miss the others."""
    first = table.columns[0]
    if first.kind in ("TEXT", "DATE") and len(table.columns) > 1:
        labels = [label for (label,) in connection.execute(f"SELECT {first.name} FROM {table.name} LIMIT 200")]
        if labels and labels[0] and 3 * labels.count(None) >= len(labels):
            first.doubts.append("many cells are empty, and so NULL. If each means the label above it, fill them in")
