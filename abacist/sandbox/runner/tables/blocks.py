"""What a block calls: `describe` and `query` for the host, and `sql` and `frame` for the model's own Python."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..explain import PlainError
from . import formats
from .database import Database
from .display import MAX_RESULT_CHARACTERS, describe_all, show_result
from .model import Table, by_name, counted, excerpt
from .statements import all_or_nothing, execute, headings, parse
from .tokens import Statement

_MAX_RESULTS = 6
_MAX_WARNINGS = 3
_MAX_NOTES = 10

_opened: list[Database] = []


def describe(names: list[str]) -> None:
    _database().load(names)
    if not _database().tables:
        raise PlainError(describe_all(_database()))
    for table in _database().tables:
        table.is_introduced = True
    sys.stdout.write(describe_all(_database()) + "\n")


def query(text: str, names: list[str]) -> None:
    database = _database()
    database.load(names)
    results: list[str] = []
    statements = parse(text)
    room = MAX_RESULT_CHARACTERS // min(_MAX_RESULTS, sum(map(_looks_like_query, statements)) or 1)
    changes = database.connection.total_changes
    with all_or_nothing(database, statements):
        for statement in statements:
            if (cursor := execute(database, statement)).description:
                results.append(show_result(headings(cursor), cursor, room))
    if len(results) > _MAX_RESULTS:
        results[:-_MAX_RESULTS] = [f"({counted(len(results) - _MAX_RESULTS, 'earlier result')} left out)"]
    changes = database.connection.total_changes - changes
    done = f"Done: {counted(changes, 'row')} changed." if changes else "Done."
    sys.stdout.write(("\n\n".join(results) or done) + "\n" + _notes(statements))


def sql(text: str) -> Any:
    """The last statement's rows as a DataFrame, from the tables in the working folder."""
    from .frames import result_frame

    database = _with_all_files()
    statements, result = parse(text), None
    with all_or_nothing(database, statements):
        for statement in statements:
            if (cursor := execute(database, statement)).description:
                result = result_frame(cursor, headings(cursor), by_name(database.tables_in(statement.words())))
    sys.stdout.write(_notes(statements))
    return result


def frame(name: str) -> Any:
    """The table that has this name in Python, as a DataFrame. None if there is none."""
    if name != "df" and not name.startswith("df_"):
        return None
    from .frames import table_frame

    database = _with_all_files()
    if not (table := database.frame_names().get(name)):
        return None
    if not table.is_introduced:
        _introduce([table], [*table.doubts, *table.column_doubts()])
    return table_frame(database.connection, table)


def save_state() -> object:
    """What SQL has made or changed, as plain data. None if there is nothing."""
    return _database().carried or _database().changes.save()


def restore_state(state: object) -> None:
    _database().carried = state


def use_folder(folder: str) -> None:
    """Read the tables anew from there, and keep what SQL has changed. An exported notebook calls it too."""
    state = save_state() if _opened else None
    _opened[:] = [Database(Path(folder))]
    restore_state(state)


def _with_all_files() -> Database:
    database = _database()
    database.load([path.name for path in database.folder.iterdir() if _holds_tables(path)])
    return database


def _introduce(tables: list[Table], more: Sequence[str] = ()) -> None:
    """Say what was left out of a table, to a session that has had no description of it."""
    for table in tables:
        if not table.is_introduced:
            sys.stderr.writelines(f"Note: {table.name}: {note}\n" for note in [*table.notes, *more][:_MAX_NOTES])
            table.is_introduced = True


def _database() -> Database:
    if not _opened:
        use_folder(os.environ["HOME"] + "/work")  # where the session began, wherever its code has gone since
    return _opened[0]


def _holds_tables(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return formats.holds_tables(path.name, file.read(formats.START_BYTES))


def _looks_like_query(statement: Statement) -> bool:
    return statement.words()[0].lower() in ("select", "with", "values", "pragma", "explain")


def _notes(statements: list[Statement]) -> str:
    from .pitfalls import warnings

    _introduce(_database().tables_in(word for statement in statements for word in statement.words()))
    found = warnings(statements, _database())
    more = [f"{counted(len(found) - _MAX_WARNINGS, 'more note')} left out."] * (len(found) > _MAX_WARNINGS)
    return "".join(f"Note: {excerpt(note, 200)}\n" for note in found[:_MAX_WARNINGS] + more)
