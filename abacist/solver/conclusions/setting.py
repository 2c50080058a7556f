"""What the way a problem is written says about the way its answer should be."""

from collections import Counter
from contextlib import suppress
from functools import lru_cache
from itertools import combinations, islice

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.precise import Point
from abacist.solver.algebra.written import index_of
from abacist.solver.analysis.samples import sample_points
from abacist.solver.conclusions.excluded import non_negative_parts
from abacist.solver.expression_focus import Setting
from abacist.solver.problem import Problem
from abacist.solver.tree import (
    LOGS,
    ZERO,
    Add,
    Div,
    Expr,
    Neg,
    Num,
    Pow,
    Rational,
    Relation,
    Sym,
    addends,
    literal,
    walk,
)


@lru_cache(maxsize=64)
def setting_of(problem: Problem) -> Setting:
    expr = problem.expression
    counts = Counter(walk(expr))
    roots = [node for node in counts if isinstance(node, Pow) and (literal(node.exponent) or 0).denominator > 1]
    exponents = {part for node in roots for part in walk(node.exponent)}
    decimals = {node for node in counts if type(node) is Num and node.value.denominator > 1} - exponents
    terms = [term.inner if isinstance(term, Neg) else term for term in addends(expr)]
    # As in (x² + 1)/√(x² + 1) + x, which comes from calculus, where nobody rationalises.
    is_incidental = any(isinstance(r.base, Add) and r.symbols and (len(terms) > 1 or counts[r] > 1) for r in roots)
    return Setting(
        in_decimals=bool(decimals) or "Percent" in expr.kinds,
        in_exponents=_needs_exponents([node for node in roots if node.symbols]),
        rationalises=bool(roots) and not is_incidental,
        adds_fractions=len(terms) > 1 and all(isinstance(term, Div) for term in terms),
        joins_brackets=any(isinstance(node, Add) and count > 1 for node, count in counts.items())
        or any(isinstance(node, Div) and node.bottom.symbols for node in counts),
        non_negative=frozenset() if problem.is_complex else non_negative_parts(expr) | problem.positive,
        variable=problem.variable,
        typical=() if expr.kinds.isdisjoint(LOGS) else _typical_point(expr),
    )


def _needs_exponents(roots: list[Pow]) -> bool:
    """It has x^(3/2), or different roots of one letter, or one within another."""
    for first, second in combinations(roots, 2):
        is_nested = second in walk(first.base) and "Add" not in first.kinds
        if is_nested or (first.exponent is not second.exponent and first.symbols & second.symbols):
            return True
    return not all(map(index_of, roots))


def _typical_point(expr: Expr) -> tuple[tuple[Sym, Rational], ...]:
    """The point of the domain that makes most of its letters and sums positive, as a textbook takes them to be."""
    wanted = restrictions(expr)
    parts = [Relation(">", node, ZERO) for node in dict.fromkeys(walk(expr)) if isinstance(node, Sym | Add)]
    scored = []
    for values in islice(sample_points([expr], expr.symbols, wanted), 30):
        with suppress(ArithmeticError):
            if (point := Point(values)).satisfies(*wanted):
                scored.append((sum(map(point.satisfies, parts)), sum(values.values()), tuple(values.items())))
    return max(scored, key=lambda entry: entry[:2])[2] if scored else ()
