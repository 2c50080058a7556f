"""Which files hold tables. The host asks too, so this looks at a name and a few bytes, and parses nothing."""

from __future__ import annotations

from pathlib import PurePosixPath

SQLITE_MAGIC = b"SQLite format 3\0"
START_BYTES = 4096
DATABASES = (".db", ".db3", ".sqlite", ".sqlite3")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")  # the last only to say how to save it
_SUFFIXES = (".csv", ".tsv", ".tab", *DATABASES, *_WORKBOOKS)


def holds_tables(name: str, data: bytes) -> bool:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == ".txt":  # as Excel names tab-separated text
        lines = [line for line in data[:START_BYTES].splitlines() if line.strip(b"\0")]
        return 2 * sum(b"\t" in line.lstrip(b"\t\0 ") for line in lines) > len(lines) > 1
    return suffix in _SUFFIXES or data.startswith(SQLITE_MAGIC)
