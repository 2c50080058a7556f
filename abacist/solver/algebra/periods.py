"""When trigonometric functions repeat themselves."""

from collections.abc import Sequence

from abacist.solver.algebra.integers import content
from abacist.solver.algebra.normal import rational, tidy
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.signs import is_negative
from abacist.solver.tree import ONE, PI, TRIG, Call, Expr, Sym, calls, rewrite


def period_of(parts: Sequence[Expr], x: Sym) -> Expr | None:
    """A period shared by all their trigonometric functions of x."""
    lines = [linear_parts(call.argument, x) for part in parts for call in calls(part, TRIG, x)]
    slopes = [line[0] for line in lines if line]
    ratios = [size for slope in slopes if (size := rational(slope / slopes[0]))]
    if not lines or len(ratios) < len(lines):
        return None
    is_half = all(call.name in ("tan", "cot") for part in parts for call in calls(part, TRIG, x))
    period = tidy((1 if is_half else 2) * PI / (slopes[0] * content(ratios)))
    return tidy(-period) if is_negative(period) else period


def repeating_period(parts: Sequence[Expr], x: Sym) -> Expr | None:
    """A period of the parts themselves, which they have if x is only ever inside those functions."""

    def without_trig(node: Expr) -> Expr | None:
        return ONE if isinstance(node, Call) and node.name in TRIG else None

    return None if any(x in rewrite(part, without_trig).symbols for part in parts) else period_of(parts, x)
