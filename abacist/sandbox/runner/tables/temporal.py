"""Recognise a column of dates, months, times or durations, and choose how its cells are read."""

from __future__ import annotations

import datetime
import functools
import re

from . import dates
from .model import Column, Reader
from .survey import DAY_AND_MONTH, Habits, Survey
from .times import read_hours, read_time

_MOST = 0.8
_ZONE = re.compile(rf":\d\d(?:\.\d+)? ?({dates.ZONE})(?=\0|$)")
# What a heading says of cells that could be plain numbers, or times of day.
_DATE = re.compile(r"(?:\w+_)?(?<!to_)date|date_of_\w+|datum|fecha|timestamp|datetime|\w*日期|时间")
_DATE_WORD = re.compile(r"date|day|time|birth|日|时间|時間|(?:^|_)(?:dt|dob|at|on)$")
_MONTH_WORD = re.compile(r"(?:^|_)(?:(?:year|yr)?_?month|period|yyyymm|ym|monat)$|月份$|年月$|月度$|期间$|^月$")
_CODE_WORD = re.compile(
    r"id$|(?:^|_)(?:no|nr)(?:_|$)|num|code|ref|invoice|order|batch|version|sku|serial|[号號码碼]|批次"
)
_DURATION_WORD = re.compile(
    r"duration|elapsed|hours|hrs|length|spent|taken|took|worked|pace|wait|delay|avg|average|total|dauer|时长|時長|[耗用工历]时"
)


def temporal_reader(survey: Survey, column: Column, habits: Habits) -> Reader | None:
    """None for any other column. Otherwise the column is given its kind, and its notes."""
    if survey.kind == "date":
        return _dates(survey, column, habits)
    name, is_number = column.name, survey.kind == "number"
    if is_number and _DATE.fullmatch(name) and survey.holds(dates.read_serial_date):
        column.kind, column.keeps_text = "DATE", True
        column.doubts.append(f"numbers such as {survey.example(survey.numbers)} were read as a spreadsheet's dates")
        return lambda cell: dates.read_serial_date(cell) or dates.read_date(cell)
    is_dated = bool(_DATE_WORD.search(name))
    if _CODE_WORD.search(name) and not is_dated:
        return None
    if is_number and survey.holds(dates.read_compact_date, _MOST if is_dated else 1):
        column.kind = "DATE"
        return lambda cell: dates.read_compact_date(cell) if cell.isdigit() else dates.read_date(cell)
    if (not is_number or _MONTH_WORD.search(name) or _DATE.fullmatch(name)) and _holds_months(survey):
        return _months(survey, column)
    if not is_number or len({number.unit for number in survey.numbers.values()} - {""}) > 1:
        return _times(survey, column)
    return None


def _dates(survey: Survey, column: Column, habits: Habits) -> Reader:
    column.kind = "DATE"
    shapes = survey.shapes["date"]
    shown = survey.day_firsts or habits.day_firsts
    dotted = any(re.match(r"\d\d?\.", shape) for shape in shapes)
    day_first = min(shown) if len(shown) == 1 else dotted or habits.separator == ";" or habits.decimal_marks == {","}
    either_way = list(filter(DAY_AND_MONTH.search, shapes))
    if len(shown) != 1 and (ambiguous := [shape for shape in either_way if not re.match(r"\d\d?\.", shape)]):
        order = "day" if day_first else "month"
        column.doubts.append(
            f"dates such as {survey.example(ambiguous)} are ambiguous, and were read with the {order} first. "
            "Save them as YYYY-MM-DD to be sure"
        )
    zone = _zone(survey, column) if any(map(_ZONE.search, shapes)) else None
    # Dates are compared as text, so beside a bare date, midnight must be written as one too.
    midnight = " 00:00:00" * any(":" not in shape for shape in shapes)

    @functools.lru_cache(2**12)
    def read(cell: str) -> str | None:
        if not either_way and DAY_AND_MONTH.match(cell):  # in a query, where the file settles nothing
            readings = {dates.read_date(cell, order, zone) for order in (True, False)} - {None}
            date = readings.pop() if len(readings) == 1 else None
        else:
            date = dates.read_date(cell, day_first, zone)
        return date and date.removesuffix(midnight)

    return read


def _zone(survey: Survey, column: Column) -> datetime.timedelta | None:
    """The zone that all times are moved to. None keeps each as written, since summer time shouldn't move a date."""
    offsets = {dates.offset_of(zone): zone for zone in survey.search(_ZONE)}
    if len(offsets) == 1:
        column.remarks.append(f"times are in the zone {min(offsets.values())}")
        return min(offsets)
    if max(offsets) - min(offsets) <= datetime.timedelta(hours=1):
        column.doubts.append("times are as the clock showed them, without their offsets, which differ by an hour")
        column.keeps_text = True
        return None
    column.doubts.append("times are in several zones, and were all moved to UTC")
    column.keeps_text = True
    return datetime.timedelta()


def _holds_months(survey: Survey) -> bool:
    """But `2010-11` and `2011-12` are seasons, and `Jan-11` and `Jan-12` are days."""
    if not survey.holds(dates.read_month):
        return False
    named = survey.search(re.compile(r"([A-Za-z]{3,})[-/](\d\d)\b"))
    are_days = len({month for month, _ in named}) < min(12, len({number for _, number in named}))
    years = survey.search(re.compile(r"\d\d(\d\d)[-/](\d\d)"))
    return not (are_days or (years and all(int(end) == int(start) + 1 for start, end in years)))


def _months(survey: Survey, column: Column) -> Reader:
    column.kind = "MONTH"
    if short := [shape for shape in survey.shapes["words"] if re.fullmatch(r"\D+[-/]\d\d", shape)]:
        column.doubts.append(f"cells such as {survey.example(short)} were read as a month and a year, not a day")
        column.keeps_text = True

    def read(cell: str) -> str | None:
        date = dates.read_month(cell) or dates.read_date(cell) or ""
        return date[:7] if date[7:] in ("", "-01") and date else None

    return read


def _times(survey: Survey, column: Column) -> Reader | None:
    shapes = [*survey.shapes["words"], *survey.shapes["number"]]
    colons = {shape.count(":") for shape in shapes} - {0}
    # They are times of day unless the heading, or a cell such as 55:30, shows otherwise.
    if survey.holds(read_hours, _MOST) and (
        _DURATION_WORD.search(column.name) or survey.unread(read_time)[0] > survey.unread(read_hours)[0]
    ):
        column.kind, column.keeps_text = "REAL", True
        column.is_in_hours = colons != {1}
        column.doubts.append(
            "durations are in the unit before the colon, so 3:45 is 3.75"
            if colons == {1}
            else "durations are in hours in SQL, and Timedeltas in the DataFrame"
            + ". A short one such as 3:45 was taken for minutes and seconds" * (1 in colons)
        )
        return lambda cell: read_hours(cell, short_is_minutes=colons == {1, 2})
    if survey.holds(read_time, _MOST):
        column.kind = "TIME"
        unwritten = ":00" * (colons == {1})
        return lambda cell: (time := read_time(cell)) and time.removesuffix(unwritten)
    return None
