"""Inequalities that balancing can't solve."""

from collections.abc import Iterator

from abacist.solver.focus import Line
from abacist.solver.rules.base import Effect, rule
from abacist.solver.state import Case, Move, say
from abacist.solver.tree import Relation, equation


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
