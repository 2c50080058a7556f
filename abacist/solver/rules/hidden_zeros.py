"""A coefficient that is zero in disguise is removed before any rule can divide by it."""

from collections.abc import Iterator

from abacist.solver.algebra.hidden_zeros import hidden_zero
from abacist.solver.focus import Line
from abacist.solver.rules.base import rule
from abacist.solver.state import Move, becomes, say
from abacist.solver.tree import ONE, ZERO, equation


@rule({"x ln 4 + 1 = 2x ln 2": "1 = 0"}, inequalities=True, untidy=True, complex_numbers=True)
def remove_hidden_zero(at: Line) -> Iterator[Move]:
    """ln 4 - 2 ln 2 is 0, so a term with that coefficient is too."""
    if found := hidden_zero(at.difference):
        zero, rest = found
        yield becomes(say("Use {}", equation(zero)), at.tidied(rest, ZERO), factor=ONE)
