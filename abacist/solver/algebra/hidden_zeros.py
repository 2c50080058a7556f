"""Numbers that are zero without looking it, such as ln 4 - 2 ln 2. Dividing by one would lose solutions."""

from collections import defaultdict
from contextlib import suppress
from functools import lru_cache

from abacist.solver.algebra.polynomials import split_coefficient
from abacist.solver.algebra.precise import constant_value
from abacist.solver.tree import ZERO, Add, Call, Expr, Pow, addends, literal, substitute, total, walk


@lru_cache(maxsize=4096)
def has_irrational_numbers(expr: Expr) -> bool:
    """Tidying knows all about π, e and fractions, but not every law of roots and functions."""
    is_own = isinstance(expr, Call) or (isinstance(expr, Pow) and not isinstance(literal(expr.exponent), int))
    return (is_own and not expr.symbols) or any(map(has_irrational_numbers, expr.children))


@lru_cache(maxsize=2048)
def hidden_zero(expr: Expr) -> tuple[Expr, Expr] | None:
    """A number in a tidy expression that is really zero, and the expression without it."""
    if not has_irrational_numbers(expr):
        return None
    for node in walk(expr):
        with suppress(ArithmeticError):
            if isinstance(node, Add | Call) and constant_value(node) == 0:
                return node, substitute(expr, {node: ZERO})
            if isinstance(node, Add) and (found := _cancelling_terms(node)):
                return found[0], substitute(expr, {node: found[1]})
    return None


def _cancelling_terms(expr: Add) -> tuple[Expr, Expr] | None:
    alike: dict[Expr, dict[Expr, Expr]] = defaultdict(dict)
    for term in expr.children:
        coefficient, shape = split_coefficient(term, *term.symbols)
        alike[shape][term] = coefficient
    for terms in alike.values():
        if len(terms) > 1 and constant_value(coefficient := total(terms.values())) == 0:
            return coefficient, total(term for term in addends(expr) if term not in terms)
    return None
