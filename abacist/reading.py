"""Read a user's file, or standard input for `-`, with errors that name the line."""

import contextlib
import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from abacist.errors import InputError

__all__ = ["place", "read_jsonl", "read_lines", "read_text"]

MAX_LINE_CHARACTERS = 16_000_000
MAX_TEXT_CHARACTERS = 64_000_000


def place(path: Path | str, line: int | None = None) -> str:
    """How an error names a file, or a line of it."""
    name = "standard input" if str(path) == "-" else str(path)
    return name if line is None else f"{name}, line {line}"


def read_lines(path: Path | str) -> Iterator[str]:
    """Each line of UTF-8 text as it arrives, with any byte-order mark dropped and any line ending made `\\n`."""
    try:
        with _open(path) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), start=1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(f"{place(path, number)}: longer than {MAX_LINE_CHARACTERS:,} characters")
                if not _is_text(line):
                    raise InputError(f"{place(path, number)}: not UTF-8 text. Save the file as UTF-8.")
                yield line.removeprefix("\ufeff")
    except OSError as error:
        raise InputError(f"Can't read {place(path)}: {error.strerror or error}") from None


def read_text(path: Path | str, max_characters: int = MAX_TEXT_CHARACTERS) -> str:
    text = io.StringIO()
    for line in read_lines(path):
        text.write(line)
        if text.tell() > max_characters:
            raise InputError(f"{place(path)}: longer than {max_characters:,} characters")
    return text.getvalue()


def read_jsonl(path: Path | str, required: tuple[str, ...] = ()) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and its object, which has the `required` keys. Blank lines are skipped."""
    for number, line in enumerate(read_lines(path), start=1):
        if not line.strip():
            continue
        row = _parse_object(line, place(path, number))
        if missing := [key for key in required if key not in row]:
            raise InputError(f"{place(path, number)}: no {missing[0]!r}. Each line needs {', '.join(required)}.")
        yield number, row


def _parse_object(line: str, where: str) -> dict[str, Any]:
    try:
        row = json.loads(line.strip())
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise InputError(f"{where}: not JSON ({fault}). Put one JSON object on each line.") from None
    except RecursionError:
        raise InputError(f"{where}: nested too deeply") from None
    except ValueError:
        raise InputError(f"{where}: a number has too many digits. Put it in quotes.") from None
    if not isinstance(row, dict):
        raise InputError(f"{where}: not a JSON object. Put one object, in braces, on each line.")
    return row


@contextlib.contextmanager
def _open(path: Path | str) -> Iterator[IO[str]]:
    # Bad bytes are let through as surrogates, so that the error can name their line.
    if str(path) != "-":
        with Path(path).open(encoding="utf-8", errors="surrogateescape") as file:
            yield file
        return
    stdin = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8", errors="surrogateescape")
    try:
        yield stdin
    finally:
        stdin.detach()


def _is_text(line: str) -> bool:
    try:
        return b"\0" not in line.encode()
    except UnicodeEncodeError:
        return False
