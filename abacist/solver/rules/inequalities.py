"""Inequalities that balancing can't solve."""

from collections.abc import Iterator

from abacist.solver.algebra.kernels import split_terms
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand, terms_of, tidy
from abacist.solver.algebra.polynomials import split_coefficient
from abacist.solver.algebra.signs import is_negative
from abacist.solver.algebra.terms import build
from abacist.solver.focus import Chain, Line
from abacist.solver.rules.balancing import dividing_by
from abacist.solver.rules.base import Effect, rule
from abacist.solver.state import Case, Move, becomes, say
from abacist.solver.tree import MIRRORED, ONE, ZERO, Relation, equation


@rule({"x^2 - x - 6 <= 0": "x² - x - 6 = 0"}, Effect.BOUNDS, inequalities=True)
def find_boundary(at: Line) -> Iterator[Move]:
    """An inequality can turn from true to false only where its sides are equal or undefined.

    The intervals between those points are tested at the end.
    """
    if at.op == "=" or at.degree in (0, 1) or at.problem.parameters or len(at.problem.unknowns) > 1:
        return
    lines = [line for line in at.case.lines if isinstance(line, Relation)]
    branches = [Case((equation(line.left, line.right),), is_boundary=True) for line in lines]
    awkwardness = 4.0 * ("abs" in at.relation.kinds)
    yield Move(say("Find the boundary points, where the two sides are equal"), branches, awkwardness=awkwardness)


@rule({"-1 < 2x + 3 <= 7": "-4 < 2x ≤ 4", "-4 < -2x < 6": "-3 < x < 2"})
def balance_all_parts(at: Chain) -> Iterator[Move]:
    """Do the same to all three parts of a chain."""
    x, middle = at.problem.unknowns[0], tidy(at.low.right)
    fixed = build(split_terms(terms_of(middle), x)[1])
    coefficient, body = split_coefficient(middle, x)
    parts, ops = [at.low.left, middle, at.high.right], [at.low.op, at.high.op]
    if fixed is not ZERO:
        parts = [part - fixed for part in parts]
        reason = (
            say("Add {} to all three parts", tidy(-fixed))
            if is_negative(fixed)
            else say("Subtract {} from all three parts", fixed)
        )
    elif coefficient is not ONE:
        parts = [part / coefficient for part in parts]
        ops = [MIRRORED[op] for op in ops] if is_negative(coefficient) else ops
        reason = dividing_by(coefficient, is_negative(coefficient), at.problem.in_decimals, "all three parts")
    else:
        parts, reason = [parts[0], expand(body), parts[2]], say("Simplify")
    low, middle, high = neatest(parts[0]), tidy(parts[1]), neatest(parts[2])
    yield becomes(reason, Relation(MIRRORED[ops[0]], middle, low), Relation(ops[1], middle, high))
