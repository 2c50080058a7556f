"""What the files about data lean on."""

import math
from collections.abc import Iterable

from abacist.templates.library._common import _need


def _rows(*columns: Iterable[float], least: int = 2) -> list[list[float]]:
    """The columns as floats, without the rows in which any is missing. Series are matched by their index."""
    if len(columns) > 1 and all(hasattr(column, "align") for column in columns):
        columns = columns[0].align(columns[1], join="inner")  # type: ignore[attr-defined]
    values = [[math.nan if each is None else float(each) for each in column] for column in columns]
    _need(len(set(map(len, values))) == 1, f"The lists must be equally long, and have {[*map(len, values)]} values.")
    rows = [row for row in zip(*values, strict=True) if not any(map(math.isnan, row))]
    _need(len(rows) >= least, f"At least {least} values are needed.")
    return [list(column) for column in zip(*rows, strict=True)]


def _mean(values: list[float]) -> float:
    return math.fsum(values) / len(values)


def _covariance(xs: list[float], ys: list[float]) -> float:
    """Of a sample."""
    mean_x, mean_y = _mean(xs), _mean(ys)
    return math.fsum((x - mean_x) * (y - mean_y) for x, y in zip(xs, ys, strict=True)) / (len(xs) - 1)


def _sd(values: list[float]) -> float:
    return math.sqrt(_covariance(values, values))
