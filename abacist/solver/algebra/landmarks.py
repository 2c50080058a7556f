"""The places on the number line where something happens to an expression, however far from 0 they are."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

import numpy as np

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.polynomials import coefficients, is_rational_in
from abacist.solver.algebra.precise import Point, sign_of
from abacist.solver.algebra.sampled import sample
from abacist.solver.tree import Add, Call, Div, Expr, Pow, Relation, Sym, addends, walk

_SIZES = np.concatenate([10 ** np.arange(-15, 15, 0.125), 10.0 ** np.arange(15, 300, 5)]) * 1.0137
_MOST_PER_PART = 8  # a wave has no end of zeros, so those nearest to the other landmarks must do
_MOST_PARTS = 60
_MAX_DEGREE = 30
_USUAL_SLOPE = 20


def landmarks(exprs: Iterable[Expr], x: Sym, letters: Mapping[Sym, float] | None = None) -> list[float]:
    """In order: where a sum, an argument or a denominator is zero or nearly so, and where the domain ends.

    They say where to look. Nothing may rest on there being no others.
    """
    parts = dict.fromkeys(part for expr in exprs for part in _parts(expr) if x in part.symbols)
    found: list[float] = []
    for part in sorted(parts, key=lambda part: part.leaves)[:_MOST_PARTS]:
        roots = _polynomial_roots(part, x, letters or {})
        found += _sign_changes(part, x, letters or {}, found) if roots is None else roots
    kept: list[float] = []
    for mark in sorted(filter(math.isfinite, found)):
        if not kept or mark - kept[-1] > 1e-10 * abs(mark):
            kept.append(mark)
    return kept


def grid_around(marks: Iterable[float]) -> np.ndarray:
    """Points at every distance from 0 and from each mark."""
    return np.unique([centre + side * _SIZES for centre in {0.0, *marks} for side in (1, -1)])


def narrowed(
    expr: Expr, x: Sym, letters: Mapping[Sym, float], low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Brackets round changes of sign, each made about a billion times tighter."""
    rows = np.arange(low.size)
    for _ in range(7):
        points = np.linspace(low, high, 33, axis=1)
        signs = np.sign(sample(expr, {**letters, x: points}))
        first = np.argmax(signs[:, :-1] * signs[:, 1:] <= 0, axis=1)
        low, high = points[rows, first], points[rows, first + 1]
    return low, high


@lru_cache(maxsize=1024)
def _parts(expr: Expr) -> list[Expr]:
    found = [limit.difference for limit in restrictions(expr)]
    for node in walk(expr):
        match node:
            case Relation():
                found.append(node.difference)
            case Add():
                found.append(node)
            case Call() | Pow():
                found += node.children
            case Div(_, bottom):
                found.append(bottom)
    return found


def _polynomial_roots(part: Expr, x: Sym, letters: Mapping[Sym, float]) -> list[float] | None:
    """The real part of a complex root is where the polynomial comes near zero."""
    if part is x:
        return [0.0]
    with suppress(ArithmeticError, np.linalg.LinAlgError):
        if is_rational_in(part, [x]) and (found := coefficients(part, x)) and max(found) <= _MAX_DEGREE:
            values = [float(sample(found[k], letters)) if k in found else 0.0 for k in range(max(found), -1, -1)]
            with np.errstate(all="ignore"):
                if len(values) != 2:
                    return np.roots(values).real.tolist()
                # A steep or a shallow line has a scale of its own, on which it gets from 0 to 1.
                levels = (0,) if 1 / _USUAL_SLOPE < abs(values[0]) < _USUAL_SLOPE else (-1, 0, 1)
                return [(level - values[1]) / values[0] for level in levels]
    return None


def _sign_changes(part: Expr, x: Sym, letters: Mapping[Sym, float], marks: list[float]) -> list[float]:
    centres = [*dict.fromkeys(filter(math.isfinite, marks))][:_MOST_PER_PART] or [0.0]
    grid = grid_around(centres)
    terms = np.array([sample(term, {**letters, x: grid}) for term in addends(part)])
    with np.errstate(all="ignore"):
        values = terms.sum(axis=0)
        is_clear = ~(np.abs(values) <= 1e-14 * np.abs(terms).max(axis=0))  # a sign that rounding decides is no sign
    grid, signs = grid[is_clear], np.sign(values[is_clear])
    changes = np.flatnonzero(signs[:-1] * signs[1:] < 0)
    distances = np.abs(grid[changes, None] - centres).min(axis=1)
    changes = changes[np.argsort(distances)[:_MOST_PER_PART]]
    is_doubtful = (np.abs(values[is_clear]) < 1e-6 * np.abs(terms).max(axis=0)[is_clear]) | (np.abs(grid) > 1e7)
    kept = [k for k in changes if not is_doubtful[k] or _changes_sign(part, x, letters, grid[k : k + 2])]
    changes = np.array(kept, int)
    # A change of sign at a known landmark is that landmark, and not a new one very close by.
    is_known = np.isin(changes, np.searchsorted(grid, [0.0, *marks]) - 1) & (np.diff(grid)[changes] < 1e-9)
    found = [0.0] * bool((is_known & (grid[changes] < 0) & (grid[changes + 1] > 0)).any())
    changes = changes[~is_known]
    return found + (narrowed(part, x, letters, grid[changes], grid[changes + 1])[0].tolist() if changes.size else [])


def _changes_sign(part: Expr, x: Sym, letters: Mapping[Sym, float], ends: np.ndarray) -> bool:
    """With more digits than floats have."""
    fixed = {symbol: Fraction(value) for symbol, value in letters.items()}
    with suppress(ArithmeticError):
        first, second = (sign_of(Point(fixed | {x: Fraction(end)}).value(part)) for end in ends.tolist())
        return first * second < 0
    return False
