"""What a block calls: `describe` and `query` for the host, and `sql` for the model's own Python."""

from __future__ import annotations

import functools
import os
import sys
from pathlib import Path
from typing import Any

from ..explain import PlainError
from . import formats
from .database import Database
from .display import MAX_RESULT_CHARACTERS, describe_all, show_result
from .hints import QueryError
from .model import counted, excerpt
from .pitfalls import warnings
from .statements import all_or_nothing, execute, headings, parse
from .tokens import Statement

_MAX_RESULTS = 6
_MAX_WARNINGS = 3


def describe(names: list[str]) -> None:
    _database().load(names)
    if not _database().tables:
        raise PlainError(describe_all(_database()))
    sys.stdout.write(describe_all(_database()) + "\n")


def query(text: str, names: list[str]) -> None:
    database = _database()
    database.load(names)
    results: list[str] = []
    try:
        statements = parse(text)
        room = MAX_RESULT_CHARACTERS // min(_MAX_RESULTS, sum(map(_looks_like_query, statements)) or 1)
        changes = database.connection.total_changes
        with all_or_nothing(database, statements):
            for statement in statements:
                if (cursor := execute(database, statement)).description:
                    results.append(show_result(headings(cursor), cursor, room))
    except QueryError as error:
        raise PlainError(str(error)) from None
    if len(results) > _MAX_RESULTS:
        results[:-_MAX_RESULTS] = [f"({counted(len(results) - _MAX_RESULTS, 'earlier result')} left out)"]
    changes = database.connection.total_changes - changes
    done = f"Done: {counted(changes, 'row')} changed." if changes else "Done."
    sys.stdout.write(("\n\n".join(results) or done) + "\n" + _notes(statements))


def sql(text: str) -> Any:
    """The last statement's rows as a DataFrame, from the tables in the working folder."""
    import pandas

    database = _database()
    database.load([path.name for path in database.folder.iterdir() if _holds_tables(path)])
    statements, frame = parse(text), None
    with all_or_nothing(database, statements):
        for statement in statements:
            if (cursor := execute(database, statement)).description:
                frame = pandas.DataFrame.from_records(cursor.fetchall(), columns=headings(cursor))
    sys.stdout.write(_notes(statements))
    return frame


@functools.cache
def _database() -> Database:
    return Database(Path(os.environ["HOME"], "work"))  # where the session began, wherever its code has gone since


def _holds_tables(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return formats.holds_tables(path.name, file.read(formats.START_BYTES))


def _looks_like_query(statement: Statement) -> bool:
    return statement.words()[0].lower() in ("select", "with", "values", "pragma", "explain")


def _notes(statements: list[Statement]) -> str:
    found = warnings(statements, _database())
    more = [f"{counted(len(found) - _MAX_WARNINGS, 'more note')} left out."] * (len(found) > _MAX_WARNINGS)
    return "".join(f"Note: {excerpt(note, 200)}\n" for note in found[:_MAX_WARNINGS] + more)
