"""Turn SQLite's errors into one line that says what to write instead."""

from __future__ import annotations

import difflib
import re
import sqlite3
from contextlib import suppress

from . import functions
from .database import Database
from .model import excerpt, listed
from .names import as_written, plain_name
from .tokens import Statement, unquoted

_MAX_CHARACTERS = 900
_MOST_NAMED = 40
# What other dialects have, as it stands in a query whose tokens are joined by spaces.
_DIALECTS = {
    r"\^|\* \*": "Use power(x, y).",
    r": :": "Use CAST(x AS REAL).",
    r"select (distinct )?top \d|fetch first": "Use LIMIT at the end.",
    r"\b(extract|date_?part|date_trunc|date_format|to_char) \(": "Use year(d), month(d) or strftime('%Y-%m', d).",
    r"\bdate_?diff \(": "Use julianday(a) - julianday(b).",
    r"\binterval\b|\bdate_?(add|sub) \(": "Use date(d, '+7 days').",
    r"\bwithin group\b": "Use median(x) or quantile(x, 0.9).",
    r"\b(left|right) \(": "Use substr(text, start, length).",
    r"^(describe|desc|show|\.) ": "Use SELECT * FROM a table with LIMIT 5.",
}
_ADVICE = {
    "misuse of aggregate": "Put a condition on an aggregate in HAVING, or compute the aggregate in a subquery.",
    "ambiguous column": "Put its table's name before it.",
    "user-defined aggregate": "Statistics need columns of numbers, and quantile(x, p) needs p from 0 to 1.",
    "user-defined function": "Maths functions need numbers, and year(d) or month(d) needs a DATE.",
    "as a window function": "Compute it in a subquery.",
    "readonly database": "Copy the table first, with CREATE TABLE copy AS SELECT …",
    "because it is a view": "Copy it first, with CREATE TABLE copy AS SELECT …",
    "already exists": "Choose another name, or DROP it first.",
    "integer overflow": "Use total(x), or multiply by 1.0.",
    "incomplete input": "Close every bracket, and finish the statement.",
}


def explain(message: str, statements: list[Statement], database: Database) -> str:
    words = [word for statement in statements for word in statement.words()]
    return excerpt(
        f"{excerpt(message.replace('*1.0/', '/'), 150)}. {_advice(message, words, database)}", _MAX_CHARACTERS
    )


def _advice(message: str, words: list[str], database: Database) -> str:
    kind, _, name = message.partition(": ")
    if kind == "no such table":
        return f"{_tables(database)} {' '.join(database.faults)}"
    if kind == "no such column":
        return _columns(words, database, name)
    if advice := next((advice for sign, advice in _ADVICE.items() if sign in message), None):
        return advice
    text = " ".join(word.lower() for word in words if word[0] not in "'\"")
    if advice := next((advice for sign, advice in _DIALECTS.items() if re.search(sign, text)), None):
        return f"This is SQLite. {advice}"
    if kind == "no such function":
        close = difflib.get_close_matches(name.lower(), functions.NAMES, 3)
        return f"SQLite's own work, and so do {', '.join(close or functions.NAMES[1:9])}."
    return f"This is SQLite. {_columns(words, database)}" if "syntax" in message or "token" in message else ""


def _all_tables(database: Database) -> list[str]:
    own = [as_written(name) for name in database.own_tables()]
    return list(dict.fromkeys([*(table.name for table in database.tables), *own]))


def _tables(database: Database) -> str:
    names = _all_tables(database)
    return f"The tables are: {listed(names, _MOST_NAMED)}." if names else "There are no tables."


def _columns(words: list[str], database: Database, unknown: str = "") -> str:
    mentioned = {plain_name(unquoted(word)) for word in words}
    tables = _all_tables(database)
    named = [table for table in tables if plain_name(table.rpartition(".")[2]) in mentioned] or tables
    lines = []
    for table in named[:5]:
        with suppress(sqlite3.Error):  # it may have been dropped
            cursor = database.connection.execute(f"SELECT * FROM {table} LIMIT 0")
            names = [as_written(column[0]) for column in cursor.description]
            if len(names) > _MOST_NAMED:
                names = list(dict.fromkeys(difflib.get_close_matches(unknown.lower(), names, 5) + names))
            lines.append(f"The columns of {table} are: {listed(names, _MOST_NAMED)}.")
    before = [words[at - 1].lower() for at, word in enumerate(words) if at and unquoted(word) == unknown]
    if {"=", "!=", "<>", "like"}.intersection(before):
        lines.append("Text goes in single quotes.")
    if "from" not in mentioned and "from_" not in mentioned:
        lines.append("The query has no FROM.")
    return " ".join(lines)
