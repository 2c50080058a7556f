"""The number line, cut at the points where a statement may turn from true to false."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from abacist.solver.algebra.landmarks import landmarks
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand
from abacist.solver.algebra.precise import Point, Value, accurate_value, constant_value, equal, inexact
from abacist.solver.answers import InconclusiveError
from abacist.solver.tree import Expr, Rational, Relation, Sym, TooLargeError, ratio


class Cell(NamedTuple):
    """A boundary point, which is its own two ends, or the open interval between two."""

    low: Expr | None
    high: Expr | None
    test: Value
    holds: bool

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low is self.high


def cells_of(points: Iterable[Expr], x: Sym, clauses: Sequence[Sequence[Relation]]) -> list[Cell]:
    """Where one of the clauses is true, given that this can change only at these points."""
    cells = []
    for (low, start), (high, end) in pairwise([(None, None), *in_order(points), (None, None)]):
        cells.append(Cell(low, high, *_test_between(start, end, x, clauses)))
        if high:
            point = Point({x: end})
            cells.append(Cell(high, high, end, any(point.satisfies(*clause) for clause in clauses)))
    return cells


def _test_between(
    low: Value | None, high: Value | None, x: Sym, clauses: Sequence[Sequence[Relation]]
) -> tuple[Rational, bool]:
    """The simplest point at which the arithmetic can tell the sides apart, and the verdict there."""
    for test in _test_points(low, high, x, clauses):
        point = Point({x: test})
        with suppress(TooLargeError):
            holds = any(point.satisfies(*clause) for clause in clauses)
            if not (point.is_blurred and point.has_cancelled):
                return test, holds
    raise InconclusiveError("the two sides are too close to compare")


def _test_points(
    low: Value | None, high: Value | None, x: Sym, clauses: Sequence[Sequence[Relation]]
) -> Iterable[Rational]:
    yield simplest_between(low, high)
    marks = [Fraction(mark) for mark in landmarks([each for clause in clauses for each in clause], x)]
    for mark in (*marks, *(_as_fraction(end) for end in (low, high) if end is not None)):
        for step in (1, -1, Fraction(1, 10**6), Fraction(-1, 10**6)):
            if (low is None or _as_fraction(low) < mark + step) and (high is None or mark + step < _as_fraction(high)):
                yield mark + step


def in_order(points: Iterable[Expr]) -> list[tuple[Expr, Value]]:
    valued = [(point, value) for point in points if (value := constant_value(point)) is not None]
    found: list[tuple[Expr, Value]] = []
    for point, value in sorted(valued, key=lambda pair: _as_fraction(pair[1])):
        if not found or not equal(found[-1][1], value):
            found.append((neatest(point), value))
        elif not is_same_number(found[-1][0], point):
            raise InconclusiveError("two boundary points are too close to tell apart")
    return found


def is_same_number(first: Expr, second: Expr) -> bool:
    """100 and 100 + e^-300 have the same 120 digits, but their difference is not zero."""
    return first is second or not accurate_value(expand(first - second), complex_allowed=True)


def _as_fraction(value: Value) -> Rational:
    if isinstance(value, int | Fraction):
        return value
    mantissa, exponent = inexact(value).man_exp
    return (1 if value > 0 else -1) * abs(int(mantissa)) * Fraction(2) ** max(min(exponent, 20_000), -20_000)


def simplest_between(low: Value | None, high: Value | None) -> Rational:
    """A whole number near zero if there is one, or else a short decimal."""
    if (low is None or low < 0) and (high is None or high > 0):
        return 0
    if low is None or low < 0:
        return -simplest_between(-high, None if low is None else -low)  # type: ignore[operator]
    start, scale = _as_fraction(low), 1
    start += 0 if isinstance(low, int | Fraction) else Fraction(start, 10**40)  # step clear of a rounded whole number
    end = (
        None
        if high is None
        else _as_fraction(high) * (1 if isinstance(high, int | Fraction) else 1 - Fraction(1, 10**40))
    )
    while end is not None and ratio(math.floor(start * scale) + 1, scale) >= end:
        if scale > 10**4000:
            raise InconclusiveError("two boundary points are too close to tell apart")
        scale = 2 if scale == 1 else 10 if scale == 2 else scale * 10
    return ratio(math.floor(start * scale) + 1, scale)
