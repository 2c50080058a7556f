"""SymPy's limit from one side, for limits and for the tests of series."""

from typing import Any

import sympy

from abacist.solver.algebra.neatness import neatest
from abacist.solver.answers import InconclusiveError
from abacist.solver.fallback.translation import from_sympy, to_sympy
from abacist.solver.tree import INFINITY, Expr, Limit


def one_sided_limit(node: Limit, side: int) -> Expr:
    """A number or ±∞, not yet checked."""
    symbols = {x: sympy.Symbol(x.name, real=True) for x in node.symbols}
    if node.point is INFINITY:
        symbols[node.variable] = sympy.Symbol(node.variable.name, positive=True)
    body = to_sympy(node.body, symbols)
    if not node.body.kinds.isdisjoint(["Factorial", "Binomial"]):
        body = sympy.gammasimp(body.rewrite(sympy.gamma))
    found = sympy.limit(body, symbols[node.variable], to_sympy(node.point, symbols), "+" if side > 0 else "-")
    return _as_tree(found)


def _as_tree(found: Any) -> Expr:
    if found in (sympy.oo, -sympy.oo):
        return INFINITY if found > 0 else -INFINITY
    if found.has(sympy.Limit, sympy.AccumBounds, sympy.oo, -sympy.oo, sympy.zoo, sympy.nan):
        raise InconclusiveError("SymPy found no limit")
    return neatest(from_sympy(found))
