"""Dates as people write them, turned into the form that SQLite sorts and computes with."""

from __future__ import annotations

import datetime
import functools
import re

from .times import read_time

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_NAMED = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CHINESE_WEEKDAY = r"(?: ?[(（]?(?:星期|周|週)[一二三四五六日天][)）]?)?"
ZONE = r"Z|UTC|GMT|[-+]\d\d:?\d\d"
_TIME = (
    r"(?:(?:T|,? +|(?<=[日号])|(?<=\d{8}))"
    rf"(?P<time>(?:[上下]午 ?)?\d\d?[:时時点][\d:.分秒]*(?:\s?[ap]m)?|\d{{6}}) ?(?P<zone>{ZONE})?)?"
)
_DATES = [
    _WEEKDAY + form + _CHINESE_WEEKDAY + _TIME
    for form in (
        r"(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?) ?[日号號일]?",
        rf"(?!\d\.\d\d?\.\d\d$|\d\d\.\d\.\d\d$)(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}",
        rf"{_DAY}[- /]?{_NAMED},?[- /]?{_YEAR}",
        rf"{_NAMED}[- ]{_DAY},?[- ]{_YEAR}",
        rf"(?P<year>\d{{4}})[- /]{_NAMED}[- /]{_DAY}",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<year>\d\d)年(?P<month>\d\d?)月(?P<day>\d\d?)[日号]",
    )
]
_MONTH_FORMS = [
    r"(?P<year>\d{4})(?: ?[-/.年년M] ?|(?=\d\d$))(?P<month>\d\d?) ?(?:月份?|월)?",
    r"(?P<month>\d\d?)[-/.](?P<year>\d{4})",
    rf"{_NAMED}(?:,? (?=\d{{4}})|[-/]| ?'){_YEAR}",
    rf"(?P<year>\d{{4}})[- ]{_NAMED}",
]
STANDARD = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?)?")
_MAX_CHARACTERS = 60
_LAST_SHORT_YEAR = 68  # as in POSIX: 68 is 2068, and 69 is 1969


@functools.lru_cache(2**12)
def match_date(text: str) -> re.Match[str] | None:
    return _match(_DATES, text)


def _match(forms: list[str], text: str) -> re.Match[str] | None:
    """A form is compiled only once it is needed, since every session pays for that again."""
    if len(text) > _MAX_CHARACTERS or not re.search(r"\d\d", text):
        return None
    return next(filter(None, (re.fullmatch(form, text, re.IGNORECASE) for form in forms)), None)


def read_date(text: str, day_first: bool = False, zone: datetime.timedelta | None = None) -> str | None:
    """`YYYY-MM-DD`, with any time after it. None if there is no such date. A time with a zone is moved to `zone`."""
    try:
        if STANDARD.fullmatch(text):
            datetime.datetime.fromisoformat(text[:19])  # to see that it exists
            return text.replace("T", " ")
        if not (match := match_date(text)):
            return None
        parts = match.groupdict("")
        if "first" in parts:
            parts["day"], parts["month"] = (parts["first"], parts["second"])[:: 1 if day_first else -1]
        date = datetime.date(*_year_and_month(parts), int(parts["day"]))
        if not parts["time"]:
            return str(date)
        if not (time := read_time(_with_colons(parts["time"]) if parts["time"].isdigit() else parts["time"])):
            return None
        if parts["zone"] and zone is not None:
            moment = datetime.datetime.fromisoformat(f"{date} {time[:8]}") + zone - offset_of(parts["zone"])
            return f"{moment}{time[8:]}"
        return f"{date} {time}"
    except (ValueError, OverflowError):
        return None


def offset_of(zone: str) -> datetime.timedelta:
    if zone[0] not in "+-":
        return datetime.timedelta()
    return datetime.timedelta(hours=int(zone[:3]), minutes=int(zone[0] + zone[-2:]))


def read_month(text: str) -> str | None:
    """`YYYY-MM`."""
    match = _match(_MONTH_FORMS, text)
    year, month = _year_and_month(match.groupdict("")) if match else (0, 0)
    return f"{year}-{month:02}" if 1800 <= year < 2200 and 1 <= month <= 12 else None


def read_compact_date(text: str) -> str | None:
    return read_date(text) if re.fullmatch(r"(?:19|20)\d{6}(?:\d{6})?", text) else None


def read_serial_date(text: str) -> str | None:
    """From Excel's count of days, for the years 1954 to 2064."""
    if not re.fullmatch(r"[2-5]\d{4}(?:\.\d+)?", text):
        return None
    moment = datetime.datetime(1899, 12, 30) + datetime.timedelta(seconds=round(float(text) * 86_400))
    return str(moment).removesuffix(" 00:00:00")


def _with_colons(digits: str) -> str:
    return f"{digits[:2]}:{digits[2:4]}:{digits[4:]}"


def _year_and_month(parts: dict[str, str]) -> tuple[int, int]:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year <= _LAST_SHORT_YEAR else 1900
    return year, _MONTHS.get(parts["month"].casefold()) or int(parts["month"])
