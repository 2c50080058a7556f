"""The session's one database, and the files that have been put into it."""

from __future__ import annotations

import gc
import itertools
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..clock import clock
from ..explain import PlainError
from . import formats
from .changes import Changes
from .functions import add_functions
from .layout import find_tables
from .loading import load_table
from .model import Column, Sheet, Table, UnreadableError, excerpt, too_slow
from .names import as_written, plain_name, quoted, unused
from .tokens import unquoted

MAX_TABLES = 200
_PROGRESS_STEPS = 50_000
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # zip, and the container of .xls
_WAL_BYTE = 18
_LOADING = "_loading"
_INTERRUPTED = "loading it was interrupted"


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False, uri=True)
        self.connection.text_factory = lambda data: data.decode(errors="replace")
        self.connection.execute("PRAGMA temp_store = MEMORY")
        self._let_signals_in()
        add_functions(self.connection)
        self.changes = Changes(self.connection)
        self.carried: object = None
        """What queries changed in an earlier session. It is applied when the files have been loaded."""
        self.tables: list[Table] = []
        self.faults: list[str] = []
        self.aliases: dict[str, str] = {}
        """Other names that a query may give a table, as `plain_name` has them."""
        self._files: set[str] = set()

    def load(self, names: Sequence[str]) -> None:
        stems = Counter(_stem(name) for name in {*names, *self._files})
        for name in sorted(set(names) - self._files, key=self._turn):
            self._files.add(name)
            stem = _stem(name) if stems[_stem(name)] == 1 else plain_name(name)
            tables, faults = len(self.tables), len(self.faults)
            try:
                with self.changes.loading(self.folder / name), _collector_off(), self._stopping_in_time():
                    self._load(self.folder / name, stem)
            except KeyboardInterrupt:
                self.faults.append(f"{name} can't be read: {_INTERRUPTED}.")
                raise
            except BaseException as error:  # a damaged file raises every kind, and a panic in Rust is no Exception
                self.faults.append(f"{name} can't be read: {_cause(error)}.")
            if (len(self.tables), len(self.faults)) == (tables + 1, faults):
                self.aliases[plain_name(name)] = self.tables[-1].name
        if self.carried:
            with self.connection:
                self.connection.execute("BEGIN")
                carried, self.carried = self.carried, None
                try:
                    self.changes.restore(carried)
                except sqlite3.Error as error:
                    raise PlainError(f"What earlier SQL made or changed is lost: {error}.") from None

    def tables_in(self, words: Iterable[str]) -> list[Table]:
        """Those that a query with these words names, in any spelling."""
        plain = {plain_name(unquoted(word)) for word in set(words)}
        named = {self.aliases.get(word) for word in plain}
        return [x for x in self.tables if x.name in named or plain_name(x.name.rpartition(".")[2]) in plain]

    def frame_names(self) -> dict[str, Table]:
        """Each table's names in Python. The first is the one that the description gives."""
        named = {f"df_{plain_name(table.name).strip('_')}": table for table in reversed(self.tables)}
        main = _without_notes(self.tables)
        return ({"df": main[0]} if len(main) == 1 else {}) | named

    def own_tables(self) -> list[str]:
        """Those that the main database has now, with any that queries made."""
        return [entry.name for entry in self.changes.entries() if entry.kind in ("table", "view")]

    @contextmanager
    def _stopping_in_time(self) -> Iterator[None]:
        self.connection.set_progress_handler(clock.is_nearly_up, _PROGRESS_STEPS)
        try:
            yield
        finally:
            self._let_signals_in()

    def _let_signals_in(self) -> None:
        """Python handles a signal only while it runs, so this is what lets the time limit stop a query."""
        self.connection.set_progress_handler(lambda: 0, _PROGRESS_STEPS)

    def _turn(self, name: str) -> tuple[bool, int, str]:
        """Small files come first, so that one which is too large doesn't use up their time.

        Databases come last, since their tables have a longer name to fall back on.
        """
        path = self.folder / name
        return path.suffix.lower() in formats.DATABASES, path.stat().st_size if path.exists() else 0, name

    def _free(self, name: str) -> str:
        taken = [*self.own_tables(), *(table.name.strip('"') for table in self.tables)]
        return unused(name, {each.lower() for each in taken})

    def _load(self, path: Path, stem: str) -> None:
        with path.open("rb") as file:
            start = file.read(formats.START_BYTES)
        if not start:
            raise UnreadableError("it is empty")
        if start.startswith(formats.SQLITE_MAGIC):
            return self._attach(path, stem, uses_wal=start[_WAL_BYTE : _WAL_BYTE + 1] == b"\2")
        if path.suffix.lower() in formats.DATABASES:
            raise UnreadableError("it isn't a SQLite database, or it is encrypted")
        if path.suffix.lower() == ".numbers":
            raise UnreadableError(".numbers isn't supported. Save it as .xlsx or CSV")
        if start.startswith(_WORKBOOK_MAGIC):
            from .workbooks import read_sheets  # each session compiles what it imports
        else:
            from .delimited import read_sheets
        return self._add_sheets(read_sheets(path), path.name, stem)

    def _add_sheets(self, sheets: Iterator[Sheet], file: str, stem: str) -> None:
        found: list[Table] = []
        faults = len(self.faults)
        for sheet in sheets:
            source = f"{file}, sheet {excerpt(sheet.title)}" if sheet.title else file
            try:
                for table in self._add_sheet(sheet, source, stem):
                    self.aliases.setdefault(plain_name(sheet.title), table.name)
                    found.append(table)
            except UnreadableError as error:
                self.faults.append(f"{source} can't be read: {error}.")
        if len(self.faults) == faults:  # or one sheet would pass for the whole file
            self._name_after_file(found, stem)

    def _add_sheet(self, sheet: Sheet, source: str, stem: str) -> Iterator[Table]:
        name = plain_name(f"{stem} {sheet.title}")
        for body in find_tables(sheet):
            if len(self.tables) >= MAX_TABLES:
                raise UnreadableError(f"there are over {MAX_TABLES} tables")
            table = Table(self._free(name), source)
            self.connection.execute(f"SAVEPOINT {_LOADING}")
            try:
                load_table(self.connection, table, body, self._free)
            except BaseException:
                self.connection.rollback()
                raise
            self.connection.execute(f"RELEASE {_LOADING}")
            self.tables.append(table)
            yield table

    def _name_after_file(self, found: list[Table], stem: str) -> None:
        """A workbook's only table needs no sheet in its name."""
        if not found:
            raise UnreadableError("it is empty")
        real = _without_notes(found)
        if len(real) == 1 and self._free(stem) == stem:
            old, real[0].name = real[0].name, stem
            self.connection.execute(f"ALTER TABLE {old} RENAME TO {stem}")
            self.aliases = {alias: stem if name == old else name for alias, name in self.aliases.items()} | {old: stem}

    def _attach(self, path: Path, stem: str, uses_wal: bool) -> None:
        """Read in place, so that its indexes and views still work."""
        schemas = [name for _, name, _ in self.connection.execute("PRAGMA database_list")]
        schema = unused(stem, {*schemas, "temp"})
        self.connection.execute(f"ATTACH ? AS {schema}", (f"{path.as_uri()}?mode=ro&immutable=1",))
        listing = f"SELECT name, type FROM {schema}.sqlite_master WHERE type IN ('table', 'view')"
        found = [(name, kind) for name, kind in self.connection.execute(listing) if not name.startswith("sqlite_")]
        if not 0 < len(found) <= MAX_TABLES:
            raise UnreadableError(f"it has over {MAX_TABLES} tables" if found else "it has no tables")
        earlier = {name.lower() for name in itertools.chain(*map(self._names_in, {*schemas, "temp"}))}
        for name, kind in found:
            full = f"{schema}.{as_written(name)}"
            try:
                table = self._inspect(schema, name, kind, path.name)
            except sqlite3.Error as error:
                self.faults.append(f"{path.name}, table {excerpt(name)} can't be read: {_cause(error)}.")
                continue
            if len(found) == 1 and (stem != name.lower() or stem in earlier):
                table.name = self._free(stem)
                self.connection.execute(f"CREATE TEMP VIEW {table.name} AS SELECT * FROM {full}")
            elif name.lower() in earlier:
                table.name = full
            if uses_wal:
                table.notes.append(f"Changes that are still in {path.name}-wal aren't seen.")
                uses_wal = False
            for alias in (name, f"{stem} {name}"):
                self.aliases.setdefault(plain_name(alias), table.name)
            self.tables.append(table)

    def _names_in(self, schema: str) -> list[str]:
        return [name for (name,) in self.connection.execute(f"SELECT name FROM {quoted(schema)}.sqlite_master")]

    def _inspect(self, schema: str, name: str, kind: str, file: str) -> Table:
        table, full = Table(as_written(name), file), f"{schema}.{quoted(name)}"
        described = self.connection.execute(f"PRAGMA {schema}.table_xinfo({quoted(name)})").fetchall()
        table.columns = [
            Column(as_written(row[1]), excerpt(row[2], 20).upper(), row[1], label=row[1]) for row in described
        ]
        if kind == "table":  # a view may take any time
            table.rows = self.connection.execute(f"SELECT count(*) FROM {full}").fetchone()[0]
            for column in table.columns:
                each = quoted(column.heading)
                digits = f"typeof({each}) = 'text' AND {each} GLOB '*[0-9]' AND {each} NOT GLOB '?*[^0-9.,]*'"
                sample = f"SELECT {each} FROM {full} WHERE {each} != '' LIMIT 100"
                if self.connection.execute(f"SELECT min({digits}) FROM ({sample})").fetchone()[0]:
                    column.doubts.append(f"its numbers are stored as text. Use CAST({column.name} AS REAL) to compare")
        return table


@contextmanager
def _collector_off() -> Iterator[None]:
    """It would walk each batch of rows over and over, to find nothing."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _without_notes(tables: list[Table]) -> list[Table]:
    """A table of one column of text, such as a cover sheet, is just a note beside any others."""
    return [table for table in tables if [column.kind for column in table.columns] != ["TEXT"]] or tables


def _stem(name: str) -> str:
    return plain_name(Path(name).stem) or "data"


def _cause(error: BaseException) -> str:
    if isinstance(error, UnreadableError):
        return str(error)
    if isinstance(error, MemoryError):
        return "it is too large for the sandbox's memory. Raise --memory-mb"
    if isinstance(error, ModuleNotFoundError):
        return f"the sandbox lacks the library {error.name}. Save it as CSV"
    if isinstance(error, FileNotFoundError):
        return "it is no longer in the working folder"
    if str(error) == "interrupted":
        return too_slow() if clock.is_nearly_up() else _INTERRUPTED
    if "too many attached" in str(error):
        return f"there are {error}".replace("attached", "SQLite")
    return f"it is damaged, or isn't what its name says ({excerpt(str(error) or type(error).__name__, 80)})"
