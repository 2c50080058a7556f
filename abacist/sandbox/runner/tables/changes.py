"""What queries have made or changed in the database, as plain data that can be carried to another session."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from .names import quoted

_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)


class Entry(NamedTuple):
    """A table, view, index or trigger."""

    schema: str
    kind: str
    name: str
    table: str
    sql: str


class Changes:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self._loaded: dict[Entry, Path] = {}
        self._written: set[str] = set()

    def entries(self) -> list[Entry]:
        query = "SELECT '{0}', type, name, tbl_name, sql FROM {0}.sqlite_master WHERE name NOT GLOB 'sqlite_*'"
        return [Entry(*row) for schema in ("main", "temp") for row in self.connection.execute(query.format(schema))]

    @contextmanager
    def loading(self, path: Path) -> Iterator[None]:
        before = set(self.entries())
        self.connection.set_authorizer(lambda *_: sqlite3.SQLITE_OK)
        try:
            yield
        finally:
            self.connection.set_authorizer(self._watch)
            self._loaded |= {entry: path for entry in self.entries() if entry not in before}

    def _watch(self, action: int, table: str | None, *_: str | None) -> int:
        if action in _WRITES and table:
            self._written.add(table)
        return sqlite3.SQLITE_OK

    def save(self) -> Any:
        """None if the files alone would give the same database."""
        entries = self.entries()
        gone = [x for x in self._loaded if x not in entries or x.table in self._written]
        made = sorted((x for x in entries if x not in self._loaded or x in gone), key=lambda x: x.kind != "table")
        dropped = {entry.name: _checksum(self._loaded[entry]) for entry in gone}
        return (dropped, [(*entry, *self._content(entry)) for entry in made]) if dropped or made else None

    def _content(self, entry: Entry) -> tuple[str, list[Any]]:
        if entry.kind != "table":
            return "", []
        described = self.connection.execute(f"PRAGMA {entry.schema}.table_info({quoted(entry.name)})")
        names = ", ".join(quoted(row[1]) for row in described)
        return names, self.connection.execute(f"SELECT {names} FROM {entry.schema}.{quoted(entry.name)}").fetchall()

    def restore(self, saved: Any) -> None:
        """A file that is new, or has been replaced, keeps its own table."""
        dropped, made = saved
        for entry, path in self._loaded.items():
            if entry.name in dropped and dropped[entry.name] == _checksum(path):
                self.connection.execute(f"DROP {entry.kind} {entry.schema}.{quoted(entry.name)}")
        taken = {entry.name for entry in self.entries()}
        for schema, _, name, _, sql, names, rows in made:
            if name not in taken:
                self.connection.execute(
                    sql.replace("CREATE", "CREATE TEMP", schema == "temp" and "INDEX" not in sql[:20])
                )
                if rows:
                    values = ", ".join("?" * len(rows[0]))
                    self.connection.executemany(
                        f"INSERT INTO {schema}.{quoted(name)} ({names}) VALUES ({values})", rows
                    )


def _checksum(path: Path) -> int | None:
    return zlib.crc32(path.read_bytes()) if path.exists() else None
