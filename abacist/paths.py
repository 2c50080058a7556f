"""Where Abacist keeps things between runs, and how it writes them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """For what can be made again, so it is always safe to delete."""
    return Path(os.environ.get("ABACIST_CACHE_DIR") or platformdirs.user_cache_dir("abacist"))


def data_dir() -> Path:
    """For what the user made."""
    return Path(os.environ.get("ABACIST_DATA_DIR") or platformdirs.user_data_dir("abacist"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, which then takes the path's place at once, so that no reader sees half a file."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
