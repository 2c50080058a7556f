"""Where Abacist keeps things between runs."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """For what can be made again, so it is always safe to delete."""
    return Path(os.environ.get("ABACIST_CACHE_DIR") or platformdirs.user_cache_dir("abacist"))


def data_dir() -> Path:
    """For what the user made."""
    return Path(os.environ.get("ABACIST_DATA_DIR") or platformdirs.user_data_dir("abacist"))
