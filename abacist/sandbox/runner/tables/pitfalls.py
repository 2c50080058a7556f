"""Warn where a query runs, but its result may not be what was meant."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .database import Database
from .model import Column, by_name
from .tokens import Statement, unquoted

_NAME = r"(?:[^\s(]+ \. )?([^\s()]+)"


def warnings(statements: list[Statement], database: Database) -> list[str]:
    words = [word.lower() for statement in statements for word in statement.words()]
    names = ["'" if word.startswith("'") else unquoted(word) for word in words]
    text = " ".join(names)
    tables = database.tables_in(word for word in words if not word.startswith("'"))
    every_column = bool(re.search(r"(?:select|\.|,) \*", text))
    columns = {name: named[-1] for name, named in by_name(tables).items()}
    found = [*_slips(text, " ".join(words), columns), *(doubt for table in tables for doubt in table.doubts)]
    for table in tables:
        named = [column for column in table.columns if every_column or unquoted(column.name).lower() in names]
        found += [f"{column.name}: {doubt}." for column in named for doubt in column.doubts]
    return list(dict.fromkeys(found))


def _slips(text: str, with_strings: str, columns: dict[str, Column]) -> Iterator[str]:
    def kind(name: str) -> str:
        return columns[name].kind if name in columns else ""

    for name in re.findall(rf"\b(?:sum|avg|total) \( {_NAME} \)", text):
        if kind(name) == "TIME":
            yield f"{name} holds times as text, so its sum or average means nothing. Use hours({name})."
        elif kind(name) in ("TEXT", "DATE", "MONTH"):
            yield f"{name} isn't a column of numbers, so its sum or average may mean nothing."
    computed = set(map(kind, re.findall(r"(\S+)(?: \))? [-+/%] ", text)))
    if computed & {"DATE", "MONTH"} and "julianday" not in text:
        yield "Dates are text. Use julianday(a) - julianday(b) for days, or date(d, '+7 days')."
    if "TIME" in computed and "hours (" not in text:
        yield "Times are text. Use hours(a) - hours(b)."
    for name, value in re.findall(r"(\S+) (?:[<>=!]=?|<>|between|like) ('[^']*'|\d+)", with_strings):
        if kind(name) in ("DATE", "MONTH") and not re.match(r"'(?:\d{4}(?:-\d\d|-?[%'])|%-|_)", value):
            yield f"Compare {name} with a date written as '2024-12-31', or use year({name})."
    if "MONTH" in map(kind, re.findall(rf"(?:strftime \( ' ,|date \(|julianday \() {_NAME} [,)]", text)):
        yield "A month such as '2024-09' has no day. Use year(m), month(m) or date(m || '-01')."
    if re.search(r"strftime \( [^()]* \) (?:[<>=!]=?|between|in \() \d", text):
        yield "strftime gives text, which equals no number. Use year(d) or month(d)."
    if re.search(r" as (?:date|datetime|timestamp) \)", text):
        yield "CAST(x AS DATE) keeps only the year. Use date(x)."
    if re.search(r"(?<!floor \( )\b\w+ / (\d+)(?: \))? \* \1\b", text):
        yield "Here / doesn't round down. Use floor(x / y) for that."
