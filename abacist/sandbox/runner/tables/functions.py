"""The maths, statistics and date functions that other databases have and SQLite may lack."""

from __future__ import annotations

import functools
import math
import re
import sqlite3
from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from .times import read_hours

Numbers = Sequence[float]


def _covariance(ys: Numbers, xs: Numbers, lost: int = 1) -> float:
    mean_y, mean_x = math.fsum(ys) / len(ys), math.fsum(xs) / len(xs)
    return math.fsum((y - mean_y) * (x - mean_x) for y, x in zip(ys, xs)) / (len(xs) - lost)


def _variance(xs: Numbers, lost: int = 1) -> float:
    return _covariance(xs, xs, lost)


def _correlation(ys: Numbers, xs: Numbers) -> float:
    return _covariance(ys, xs) / math.sqrt(_variance(ys) * _variance(xs))


def _slope(ys: Numbers, xs: Numbers) -> float:
    return _covariance(ys, xs) / _variance(xs)


def _quantile(xs: Numbers, fraction: float) -> float:
    if not 0 <= fraction <= 1:
        raise LookupError
    ordered, place = sorted(xs), fraction * (len(xs) - 1)
    below, above = ordered[math.floor(place)], ordered[math.ceil(place)]
    return below + (above - below) * (place % 1)


# Each takes whole columns, without the rows where an argument is NULL.
_STATISTICS: dict[str, Callable[..., float]] = {
    "mean average": lambda xs: math.fsum(xs) / len(xs),
    "median": lambda xs: _quantile(xs, 0.5),
    "variance var var_samp": lambda xs: _variance(xs),
    "var_pop": lambda xs: _variance(xs, 0),
    "stddev stdev std stddev_samp": lambda xs: math.sqrt(_variance(xs)),
    "stddev_pop stdevp": lambda xs: math.sqrt(_variance(xs, 0)),
    "product": lambda xs: math.prod(xs),
    "geomean": lambda xs: math.exp(math.fsum(map(math.log, xs)) / len(xs)),
    "corr": _correlation,
    "covar_samp": lambda ys, xs: _covariance(ys, xs),
    "covar_pop": lambda ys, xs: _covariance(ys, xs, 0),
    "regr_slope": _slope,
    "regr_intercept": lambda ys, xs: (math.fsum(ys) - _slope(ys, xs) * math.fsum(xs)) / len(xs),
    "regr_r2": lambda ys, xs: _correlation(ys, xs) ** 2,
    "quantile quantile_cont percentile_cont": lambda xs, fractions: _quantile(xs, fractions[0]),
    # SQLite's own takes 90, and Spark's 0.9.
    "percentile": lambda xs, parts: _quantile(xs, parts[0] if parts[0] < 1 else parts[0] / 100),
}
_OF_ONE_NUMBER = "sqrt exp log10 log2 sin cos tan asin acos atan sinh cosh tanh floor ceil trunc degrees radians"
_MATHS: dict[str, tuple[int, Callable[..., Any]]] = {
    **{name: (1, getattr(math, name)) for name in _OF_ONE_NUMBER.split()},
    "ln": (1, math.log),
    "log": (1, math.log10),
    "ceiling": (1, math.ceil),
    "sign": (1, lambda x: (x > 0) - (x < 0)),
    "pi": (0, lambda: math.pi),
    "pow": (2, math.pow),
    "power": (2, math.pow),
    "mod": (2, math.fmod),
    "atan2": (2, math.atan2),
    "len": (1, lambda text: len(str(text))),
    "regexp": (2, lambda pattern, text: re.search(pattern, str(text)) is not None),
    "year": (1, lambda date: _date_part(date, 1)),
    "quarter": (1, lambda date: (_date_part(date, 2) + 2) // 3),
    "month": (1, lambda date: _date_part(date, 2)),
    "hours": (1, lambda time: read_hours(str(time))),
    "day": (1, lambda date: _date_part(date, 3)),
}
_SKIPPING_NULLS: dict[str, Callable[[list[Any]], Any]] = {
    "greatest": lambda values: max(values, default=None),
    "least": lambda values: min(values, default=None),
    "concat": lambda values: "".join(map(str, values)),
}
NAMES = [*(names.split()[0] for names in _STATISTICS), "mode", *_MATHS, *_SKIPPING_NULLS]


def add_functions(connection: sqlite3.Connection) -> None:
    for names, statistic in _STATISTICS.items():
        for name in names.split():
            connection.create_aggregate(name, statistic.__code__.co_argcount, _aggregate(statistic))
    connection.create_collation(
        "numbered", lambda a, b: (_by_number(a) > _by_number(b)) - (_by_number(a) < _by_number(b))
    )
    connection.create_aggregate("mode", 1, _Mode)
    for name, (count, function) in _MATHS.items():
        try:
            connection.execute(f"SELECT {name}({', '.join(['1'] * count)})")
        except sqlite3.OperationalError:
            connection.create_function(name, count, _null_outside_domain(function))
    for name, combine in _SKIPPING_NULLS.items():
        connection.create_function(name, -1, lambda *values, f=combine: f([x for x in values if x is not None]))


@functools.lru_cache(2**11)
def _by_number(label: str) -> tuple[list[object], str]:
    parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", label.lower())
    years = re.findall(r"\b(?:19|20)\d\d\b", label) if len(parts) > 3 else []  # Q4 2023 comes before Q1 2024
    return [years, *(float(part) if place % 2 else part for place, part in enumerate(parts))], label.lower()


def _date_part(date: str, index: int) -> int:
    if not (match := re.match(r"(\d{4})-(\d\d)(?:-(\d\d))?", date)):
        raise LookupError
    return int(match[index])


def _null_outside_domain(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        try:
            return None if None in arguments else function(*arguments)
        except (ValueError, ArithmeticError):
            return None

    return call


def _aggregate(statistic: Callable[..., float]) -> Any:
    class Aggregate:
        def __init__(self) -> None:
            self.values = array("d")

        def step(self, *row: Any) -> None:
            if None not in row and "" not in row:
                self.values.extend(map(float, row))

        def finalize(self) -> float | None:
            count = statistic.__code__.co_argcount
            columns = [self.values[start::count] for start in range(count)]
            return _null_outside_domain(statistic)(*columns) if self.values else None

    return Aggregate


class _Mode:
    def __init__(self) -> None:
        self.counts: Counter[Any] = Counter()

    def step(self, value: Any) -> None:
        self.counts[value] += value is not None

    def finalize(self) -> Any:
        return max(self.counts, key=self.counts.__getitem__, default=None)
