"""Tables and results as DataFrames, with dates as dates."""

from __future__ import annotations

import sqlite3
from contextlib import suppress
from typing import Any

from .dates import STANDARD
from .model import Column, Table


def table_frame(connection: sqlite3.Connection, table: Table) -> Any:
    """It is fetched a column at a time, since all its rows as tuples might not fit in memory."""
    import pandas

    series = {}
    for column in table.columns:
        values = [value for (value,) in connection.execute(f"SELECT {column.name} FROM {table.name} NOT INDEXED")]
        if column.kind == "TEXT":
            spellings: dict[Any, Any] = {}  # shared strings save memory too
            values = [spellings.setdefault(x.lower() if x and column.ignores_case else x, x) for x in values]
        series[column.label] = _series(values, column)
    return pandas.DataFrame(series, copy=False)


def result_frame(cursor: sqlite3.Cursor, headings: list[str], columns: dict[str, list[Column]]) -> Any:
    import pandas

    frame = pandas.DataFrame.from_records(cursor.fetchall(), columns=headings)
    for place, heading in enumerate(headings):
        if frame.dtypes.iloc[place].kind == "O":
            values = [None if value != value else value for value in frame.iloc[:, place]]
            if (dates := _dates(values, columns.get(heading.lower(), []))) is not None:
                frame.isetitem(place, dates)
    return frame


def _series(values: list[Any], column: Column) -> Any:
    import pandas

    if (dates := _dates(values, [column])) is not None:
        return pandas.Series(dates)
    if column.is_in_hours:
        return pandas.to_timedelta(pandas.Series(values, dtype=float), unit="h").dt.round("us")
    if column.is_truth and None not in values:
        return pandas.Series(values, dtype=bool)
    return pandas.Series(values, dtype=None if any(value is not None for value in values) else float)


def _dates(values: list[Any], columns: list[Column]) -> Any:
    """None unless the values are all dates. A month is one only in a column of months, and not as a group's label."""
    import numpy

    def is_date(value: Any) -> Any:
        return isinstance(value, str) and STANDARD.fullmatch(f"{value}-01" if kinds == {"MONTH"} else value)

    kinds, filled = {column.kind for column in columns}, (value for value in values if value is not None)
    first = next(filled, None)
    could_be = kinds in ({"DATE"}, {"MONTH"}) if first is None else is_date(first)
    if could_be and not any(column.is_twin for column in columns) and all(map(is_date, set(filled))):
        with suppress(ValueError):  # a database's text may be no date at all
            return numpy.array(values, dtype="datetime64[us]")
    return None
