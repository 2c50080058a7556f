"""Find out that a file can't be written before the work, not after it, and never write over the user's own."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

from abacist.errors import InputError
from abacist.storage import replacing


def check_writable(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    with _plain_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()


def check_output(path: Path, kind: str, is_same_kind: Callable[[Path], bool]) -> None:
    """An output may take the place of an earlier one of its kind, and of nothing else."""
    if path.name in ("run.json", "results.jsonl"):
        raise InputError(f"{path} is a name that runs use. Choose another.")
    with _plain_errors(path):
        if path.is_file() and path.stat().st_size and not is_same_kind(path):
            raise InputError(f"{path} exists and is not {kind}, so it was left as it is. Choose another name.")
    if not _is_stream(path):
        check_writable(path)


@contextmanager
def open_output(path: Path) -> Iterator[IO[str]]:
    """UTF-8 text that takes the path's place only when it is whole."""
    with (
        _plain_errors(path),
        nullcontext(path) if _is_stream(path) else replacing(Path(os.path.realpath(path))) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        yield file


def _is_stream(path: Path) -> bool:
    return path.is_char_device() or path.is_fifo()


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror or error}") from None
