"""Numbers from which a page can draw both sides of an equation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from abacist.errors import InputError
from abacist.solver.algebra.sampled import sample
from abacist.solver.analysis.scanning import crossings, scan_grid
from abacist.solver.interpreting import read_problem
from abacist.solver.notation.printing import show
from abacist.solver.tree import Expr, Relation, Sym

_POINTS = 401
_MOST_ROOTS_IN_VIEW = 6


@dataclass(frozen=True)
class Sides:
    """`left` and `right` go with `xs`, and hold None where a curve is undefined or should be broken."""

    unknown: str
    left_label: str
    right_label: str
    xs: list[float]
    left: list[float | None]
    right: list[float | None]
    roots: list[float]  # where the curves cross, within view


def sample_sides(problem: str, *, unknowns: str | Sequence[str] | None = None, domain: str = "real") -> Sides | None:
    """None unless the problem is one equation or inequality with one real unknown and no other letter."""
    try:
        parsed = read_problem(problem, unknowns, domain)
    except InputError:
        return None
    relation, x = parsed.parts[0], parsed.unknowns[0]
    if parsed.kind != "equations" or len(parsed.parts) > 1 or len(parsed.symbols) > 1 or "i" in relation.kinds:
        return None
    assert isinstance(relation, Relation)
    ends = [float(sample(bound.left if bound.right is x else bound.right, {})) for bound in parsed.interval]
    grid = np.linspace(ends[0], ends[1], 2000) if len(ends) == 2 else scan_grid(relation, 2000, 1e6)
    roots = sorted((round(low, 9) for low, _ in crossings(relation.difference, x, grid)), key=abs)
    low, high = ends if len(ends) == 2 else _view(roots[:_MOST_ROOTS_IN_VIEW])
    xs = np.linspace(low, high, _POINTS)
    left, right = (_curve(side, x, xs) for side in relation.children)
    in_view = sorted(root for root in roots if low <= root <= high)
    return Sides(x.name, show(relation.left), show(relation.right), xs.tolist(), left, right, in_view)


def _view(roots: list[float]) -> tuple[float, float]:
    low, high = min(roots, default=-5.0), max(roots, default=5.0)
    margin = max((high - low) / 2, abs(high) / 4, 3.0)
    return low - margin, high + margin


def _curve(side: Expr, x: Sym, xs: np.ndarray) -> list[float | None]:
    values = sample(side, {x: xs})
    values = np.where(np.abs(values) < 1e300, values, np.nan)
    rises = np.diff(values)
    # At a pole the curve leaps across zero, against the way that it was going on both sides.
    leaps = (np.sign(rises[1:-1]) == -np.sign(rises[:-2])) & (np.sign(rises[1:-1]) == -np.sign(rises[2:]))
    values[1:-2][leaps & (np.sign(values[1:-2]) == -np.sign(values[2:-1]))] = np.nan
    return [None if np.isnan(value) else value for value in values.tolist()]
