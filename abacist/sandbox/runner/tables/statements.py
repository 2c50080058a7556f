"""Run SQL as its writer meant it: `/` doesn't round, and a name may be spelled as the file spells it."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from ..explain import PlainError
from .database import Database
from .literals import respell_literals
from .model import by_name
from .names import plain_name, quoted
from .tokens import Statement, split_statements, unquoted

_TRUE_DIVISION = "*1.0/"
_MAX_CHARACTERS = 100_000
_MAX_MENDS = 200
_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)
_OUTSIDE_TRANSACTIONS = {"begin", "commit", "end", "rollback", "vacuum", "attach", "detach"}
_BEFORE_A_VALUE = {"=", "==", "!=", "<>", "<", ">", "<=", ">=", "||", "like", "glob", "is", "then", "else", "between"}


def parse(sql: str) -> list[Statement]:
    if len(sql) > _MAX_CHARACTERS:
        raise PlainError(f"SQL error: a query may have at most {_MAX_CHARACTERS:,} characters.")
    if re.search("[\0\ud800-\udfff]", sql):
        raise PlainError("SQL error: the query has a character that isn't text.")
    if not (statements := list(split_statements(_FENCE.sub("", sql.lstrip("\ufeff"))))):
        raise PlainError("SQL error: there is no statement. Write a query such as SELECT * FROM a table.")
    return statements


@contextmanager
def all_or_nothing(database: Database, statements: list[Statement]) -> Iterator[None]:
    """So that a script which failed halfway can be mended and run again."""
    connection = database.connection
    if not any(statement.words()[0].lower() in _OUTSIDE_TRANSACTIONS for statement in statements):
        connection.execute("BEGIN")
    with connection:
        try:
            yield
        except sqlite3.Error as error:
            from .hints import explain

            raise PlainError(f"SQL error: {explain(str(error), statements, database)}") from None


def execute(database: Database, statement: Statement) -> sqlite3.Cursor:
    for _ in range(_MAX_MENDS):
        respell_literals(statement, by_name(database.tables_in(statement.words())))
        try:
            return database.connection.execute(_text(statement))
        except sqlite3.OperationalError as error:
            if not _mend(statement, str(error), database):
                raise
    return database.connection.execute(_text(statement))


def headings(cursor: sqlite3.Cursor) -> list[str]:
    return [column[0].replace(_TRUE_DIVISION, "/").replace("`", '"') for column in cursor.description]


def _text(statement: Statement) -> str:
    def meant(token: str) -> str:
        if token.startswith('"') and len(token) > 1:
            return quoted(unquoted(token))
        return {"/": _TRUE_DIVISION, "ilike": "LIKE"}.get(token.lower(), token)

    return "".join(map(meant, statement.tokens))


def _mend(statement: Statement, message: str, database: Database) -> bool:
    """Only a name that SQLite has refused is replaced, so a valid query never changes its meaning."""
    before = list(statement.tokens)
    kind, _, name = message.partition(": ")
    if kind == "no such column":
        _mend_column(statement, name, database)
    elif kind == "no such table" or message.endswith("syntax error") or kind == "unrecognized token":
        _mend_tables(statement, name.removeprefix("main.") if kind == "no such table" else None, database)
    return statement.tokens != before


def _mend_column(statement: Statement, refused: str, database: Database) -> None:
    columns = {column.name.strip('"').lower(): column.name for table in database.tables for column in table.columns}
    columns |= {
        plain_name(column.heading): column.name for table in database.tables[::-1] for column in table.columns[::-1]
    }
    places, words = statement.places(), statement.words()
    labels = {label: named[0].name for label, named in by_name(database.tables_in(words)).items()}
    for index, word in enumerate(words):
        name = unquoted(word)
        if word.startswith("'") or not f".{refused}".endswith(f".{name}"):
            continue
        if word.startswith('"') and _stands_for_value(words, index) and not _is_heading(name, database):
            statement.tokens[places[index]] = "'" + name.replace("'", "''") + "'"
        elif known := labels.get(name.lower()) or columns.get(plain_name(name)):
            statement.tokens[places[index]] = known


def _is_heading(name: str, database: Database) -> bool:
    return any(name == column.heading for table in database.tables for column in table.columns)


def _stands_for_value(words: list[str], index: int) -> bool:
    """As "North" does after `=` or in a list, and "%Y" anywhere."""
    if not re.match(r'"\w', words[index]):
        return True
    while index > 2 and words[index - 1] in (",", "AND", "and") and words[index - 2][0] in "\"'":
        index -= 2
    before = [word.lower() for word in words[max(index - 2, 0) : index]]
    return bool(before) and (before[-1] in _BEFORE_A_VALUE or before == ["in", "("])


def _mend_tables(statement: Statement, refused: str | None, database: Database) -> None:
    """Such as `"Sales 2024"`, `sales.csv`, a sheet's title, or a bare `order`."""
    known = database.aliases | {plain_name(table.name): table.name for table in database.tables}
    tokens, places = statement.tokens, statement.places()
    for previous, start in zip(places, places[1:]):
        if tokens[previous].lower() not in ("from", "join", ","):
            continue
        end = start + 1
        while end + 1 < len(tokens) and tokens[end] in (".", "-"):
            end += 2
        name = "".join(map(unquoted, tokens[start:end]))
        meant = name == refused if refused else tokens[previous] != "," and not re.fullmatch(r"[^\W\d]\w*", name)
        if (meant or plain_name(name) == f"{name.lower()}_") and (table := known.get(plain_name(name))):
            tokens[start:end] = [table] + [""] * (end - start - 1)
