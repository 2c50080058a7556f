"""Stop `to_numeric(errors="coerce")` from silently dropping most of a column."""

from __future__ import annotations

from functools import cache, wraps
from typing import Any


@cache
def guard_to_numeric() -> None:
    import pandas as pd

    convert = pd.to_numeric

    @wraps(convert)
    def to_numeric(arg: Any, *args: Any, **kwargs: Any) -> Any:
        numbers = convert(arg, *args, **kwargs)
        if isinstance(arg, pd.Series) and isinstance(numbers, pd.Series):
            lost = arg[numbers.isna().to_numpy()].dropna().astype(str)
            lost = lost[lost.str.match(r"\W*\d").to_numpy(dtype=bool)]
            if 2 * len(lost) > arg.count():
                raise ValueError(
                    f"{len(lost)} of {arg.count()} cells, such as {lost.iloc[0][:60]!r}, would be lost. "
                    "Take their numbers out first, with .str.extract."
                )
        return numbers

    pd.to_numeric = to_numeric
