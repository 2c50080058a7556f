"""Names that a query can use without quotes."""

from __future__ import annotations

import functools
import itertools
import re
import sqlite3
import unicodedata
from collections.abc import Container
from contextlib import closing

_MAX_LENGTH = 60
_SPELLED = str.maketrans({"%": " percent ", "#": " number ", "'": "", "’": ""})


def plain_name(text: str) -> str:
    """`Unit Price ($)` is `unit_price`, `2024` is `_2024` and `Order` is `order_`. Empty if nothing is left."""
    text = unicodedata.normalize("NFKC", text[: 4 * _MAX_LENGTH]).lower().translate(_SPELLED)
    words = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in text).split()
    name = "_".join(words)[:_MAX_LENGTH]
    if re.match(r"[0-9]|sqlite_", name):
        return f"_{name}"
    return name if not name or _needs_no_quotes(name) else f"{name}_"


def unused(name: str, taken: Container[str]) -> str:
    numbered = (f"{name.rstrip('_')}_{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)


def quoted(name: str) -> str:
    """In backticks, since SQLite takes an unknown name in double quotes for a string."""
    return "`" + name.replace("`", "``") + "`"


def as_written(name: str) -> str:
    return name if _needs_no_quotes(name) else '"' + name.replace('"', '""') + '"'


@functools.cache
def _needs_no_quotes(name: str) -> bool:
    """SQLite is asked, since it lets most of its keywords serve as names."""
    if not re.fullmatch(r"(?![0-9])(?:\w|[^\0-\x7f])+", name):
        return False
    with closing(sqlite3.connect(":memory:")) as trial:
        try:
            table = f"SELECT 7 AS {quoted(name)}"
            return trial.execute(f"WITH {name} AS ({table}) SELECT {name} FROM {name}").fetchone() == (7,)
        except sqlite3.Error:
            return False
