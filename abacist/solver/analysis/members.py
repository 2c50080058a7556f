"""The members of a family of points, such as π/6 + 2πn."""

import math
from collections.abc import Iterable

import numpy as np

from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.precise import as_root, constant_value, inexact
from abacist.solver.algebra.sampled import sample
from abacist.solver.answers import InconclusiveError
from abacist.solver.tree import Expr, Sym, number, substitute

MAX_MEMBERS = 2000
_FAR = 100_000


def counts_between(family: Expr, n: Sym, low: float, high: float) -> list[int]:
    """The values of n that put the family between two numbers, and perhaps one more at each end."""
    if family.symbols != {n}:
        raise InconclusiveError("a general solution with letters in it can't be placed in an interval")
    if parts := linear_parts(family, n):
        step, start = (float(sample(part, {})) for part in parts)
        first, last = sorted([(low - start) / step, (high - start) / step])
        found = range(math.floor(first), math.ceil(last) + 1) if last - first < MAX_MEMBERS else None
    else:
        counts = np.arange(-_FAR, _FAR + 1)
        values = sample(family, {n: counts})
        found = counts[(values > low - 1e-9) & (values < high + 1e-9)].tolist()
    if found is None or len(found) > MAX_MEMBERS or _FAR in map(abs, found):
        raise InconclusiveError(f"there are more than {MAX_MEMBERS:,} solutions to list")
    return list(found)


def members_near(point: Expr, n: Sym, at: float) -> list[Expr]:
    """A few members of a family on each side of a number. A single point is its own only member."""
    if n not in point.symbols:
        return [point]
    if not (parts := linear_parts(point, n)):
        raise InconclusiveError("the members of a general solution can't be put in order")
    reach = 4 * abs(float(sample(parts[0], {})))
    return [substitute(point, {n: number(count)}) for count in counts_between(point, n, at - reach, at + reach)]


def is_among(at: float, points: Iterable[Expr], n: Sym) -> bool:
    """Whether it is one of the points, or a member of one that is a family, as nearly as floats can tell."""
    for point in points:
        point = as_root(inexact(value)) if (value := constant_value(point)) is not None else point
        counts = np.arange(-3000, 3001) if n in point.symbols else np.zeros(1)
        if parts := linear_parts(point, n):
            step, start = (sample(part, {}) for part in parts)
            counts, size = np.round([(at - start) / step]), abs(start) + abs(step)
        else:
            size = 1e-3 if not at else 0.0
        if (np.abs(sample(point, {n: counts}) - at) <= 1e-9 * abs(at) + 1e-12 * size).any():
            return True
    return False
