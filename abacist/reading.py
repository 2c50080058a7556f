"""Read a user's file, or standard input for `-`, with errors that name the line."""

import codecs
import contextlib
import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from abacist.errors import InputError

MAX_LINE_CHARACTERS = 16_000_000
MAX_TEXT_CHARACTERS = 64_000_000


def place(path: Path | str, line: int | None = None) -> str:
    """How an error names a file, or a line of it."""
    name = "standard input" if str(path) == "-" else str(path)
    return name if line is None else f"{name}, line {line}"


def not_text(where: str, encoding: str) -> InputError:
    return InputError(
        f"{where}: not {encoding.upper()} text. Name its encoding with --encoding, such as gbk or cp1252."
    )


def check_encoding(encoding: str) -> str:
    """Python's own name for a text encoding."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"There is no text encoding named {encoding!r}. Try gbk, big5, cp1252 or utf-16.") from None
    return codecs.lookup(encoding).name


def decode(data: bytes, encoding: str, name: str) -> str:
    """The text of a file that is already in memory, without any byte-order mark."""
    try:
        return data.decode(check_encoding(encoding)).removeprefix("\ufeff")
    except UnicodeError as error:
        raise not_text(place(name, data.count(b"\n", 0, getattr(error, "start", 0)) + 1), encoding) from None


def read_lines(path: Path | str, encoding: str = "utf-8") -> Iterator[str]:
    """Each line of text as it arrives, with any byte-order mark dropped and any line ending made `\\n`."""
    try:
        with _open(path, check_encoding(encoding)) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), start=1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(f"{place(path, number)}: longer than {MAX_LINE_CHARACTERS:,} characters")
                if not _is_text(line):
                    raise not_text(place(path, number), encoding)
                yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise not_text(place(path), encoding) from None
    except OSError as error:
        raise InputError(f"Can't read {place(path)}: {error.strerror or error}") from None


def read_text(path: Path | str, max_characters: int = MAX_TEXT_CHARACTERS, encoding: str = "utf-8") -> str:
    text = io.StringIO()
    for line in read_lines(path, encoding):
        text.write(line)
        if text.tell() > max_characters:
            raise InputError(f"{place(path)}: longer than {max_characters:,} characters")
    return text.getvalue()


def read_jsonl(
    path: Path | str, required: tuple[str, ...] = (), encoding: str = "utf-8"
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and its object, which has the `required` keys. Blank lines are skipped."""
    for number, line in enumerate(read_lines(path, encoding), start=1):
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
def _open(path: Path | str, encoding: str) -> Iterator[IO[str]]:
    # Bad bytes are let through as surrogates, so that the error can name their line.
    if str(path) != "-":
        with Path(path).open(encoding=encoding, errors="surrogateescape") as file:
            yield file
        return
    stdin = io.TextIOWrapper(sys.stdin.buffer, encoding=encoding, errors="surrogateescape")
    try:
        yield stdin
    finally:
        stdin.detach()


def _is_text(line: str) -> bool:
    try:
        return b"\0" not in line.encode()
    except UnicodeEncodeError:
        return False
