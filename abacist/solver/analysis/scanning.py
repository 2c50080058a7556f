"""Finding where a function of one variable crosses zero, by looking."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction

import numpy as np

from abacist.solver.algebra.landmarks import landmarks, narrowed
from abacist.solver.algebra.precise import Point, sign_of
from abacist.solver.algebra.sampled import sample
from abacist.solver.tree import TRIG, Expr, Relation, Sym


def scan_grid(expr: Expr, size: int, reach: float = 1e4) -> np.ndarray:
    """Dense near zero, and off the round numbers at which things tend to be undefined."""
    reach = reach if expr.kinds.isdisjoint(TRIG) else min(reach, 100.0) ** 0.75
    return np.sinh(np.linspace(-1, 1, size) * np.arcsinh(reach * 10)) / 10 + 1e-4 * np.pi


def search_grid(expr: Expr, x: Sym, size: int, reach: float = 1e4) -> np.ndarray:
    """That grid, and a copy round each landmark that is far from zero."""
    grid = scan_grid(expr, size, reach)
    marks = [mark for part in expr.children for mark in landmarks([part], x) if 20 < abs(mark) < 1e12][:8]
    return np.unique(np.concatenate([grid, *(mark + grid for mark in marks)])) if marks else grid


def holds_on_a_stretch(relation: Relation, x: Sym, grid: np.ndarray) -> bool:
    """Whether the two sides are equal at points that are nothing special."""
    left, right = (sample(side, {x: grid}) for side in relation.children)
    with np.errstate(invalid="ignore"):
        flat = grid[np.abs(left - right) < 1e-9 * np.maximum(np.abs(left), 1)]
    for at in flat[flat.size // 8 :: max(flat.size // 4, 1)].tolist():
        point = Point({x: Fraction(at)})
        with suppress(ArithmeticError):
            if not point.gap(relation) and not point.is_blurred:
                return True
    return False


def crossings(
    expr: Expr, x: Sym, grid: np.ndarray, known: Iterable[float] = (), most: int = 400
) -> list[tuple[float, float]]:
    """Tight brackets round each root where the sign changes, other than those known. Poles are left out."""
    values = sample(expr, {x: grid})
    changes = np.flatnonzero(np.sign(values[:-1]) * np.sign(values[1:]) < 0)
    explained = np.searchsorted(grid, np.fromiter(known, float)) - 1
    changes = changes[~np.isin(changes, explained)]
    changes = changes[np.sort(np.argsort(np.abs(grid[changes]))[:most])]
    if not changes.size:
        return []
    low, high = narrowed(expr, x, {}, grid[changes], grid[changes + 1])
    size = np.abs(sample(expr, {x: low})) + np.abs(sample(expr, {x: high}))
    is_root = size < 1e-3 * (np.abs(values[changes]) + np.abs(values[changes + 1]))
    return [
        (a, b) for a, b in zip(low[is_root].tolist(), high[is_root].tolist(), strict=True) if _is_real(expr, x, a, b)
    ]


def _is_real(expr: Expr, x: Sym, low: float, high: float) -> bool:
    """Not an artefact of rounding."""
    margin = 1e-9 * (abs(low) + 1e-6)
    try:
        first, second = (sign_of(Point({x: Fraction(end)}).value(expr)) for end in (low - margin, high + margin))
    except ArithmeticError:
        return False
    return first * second < 0
