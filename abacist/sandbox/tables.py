"""Blocks that put a session's files behind SQL. The files are read in the sandbox, by `runner.tables`."""

from collections.abc import Iterable

from abacist.sandbox.file import File
from abacist.sandbox.runner.boot import PACKAGE
from abacist.sandbox.runner.tables.formats import holds_tables

__all__ = ["describe_block", "is_table", "query_block"]


def is_table(file: File) -> bool:
    return holds_tables(file.name, file.data)


def describe_block(files: Iterable[File]) -> str:
    """Python that prints each table's name, size, columns and first rows, or why a file can't be read.

    It fails, with the causes as its error, if no table at all could be read.
    """
    return _call("describe", _names(files))


def query_block(sql: str, files: Iterable[File]) -> str:
    """Python that prints the result of some SQL, or fails with one line that says what to mend."""
    return _call("query", sql, _names(files))


def _names(files: Iterable[File]) -> list[str]:
    return [file.name for file in files if is_table(file)]


def _call(function: str, *arguments: str | list[str]) -> str:
    """A single expression, so that it binds no name in the session."""
    return f"__import__('{PACKAGE}.tables.blocks').tables.blocks.{function}({', '.join(map(ascii, arguments))})"
