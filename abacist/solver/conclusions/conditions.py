"""Side conditions, in the form in which a teacher would note them."""

from collections.abc import Iterable
from contextlib import suppress

from abacist.solver.algebra.domains import plainly_holds
from abacist.solver.algebra.factoring import as_fraction, factorise
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import terms_of, tidy
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.signs import is_negative, is_positive
from abacist.solver.tree import MIRRORED, ZERO, Relation


def simplified(conditions: Iterable[Relation], is_complex: bool = False) -> list[Relation]:
    """Without repeats or the obvious, and solved where they are linear."""
    found = []
    for condition in conditions:
        parts = [condition]
        with suppress(ArithmeticError):
            parts = [_solved(part) for part in _factor_by_factor(condition) if is_complex or not plainly_holds(part)]
        found += [part for part in parts if part.symbols]
    return list(dict.fromkeys(found))


def _factor_by_factor(condition: Relation) -> list[Relation]:
    if condition.op != "!=":
        return [condition]
    top, _ = as_fraction(condition.difference)
    return [Relation("!=", base, ZERO) for base in factorise(top).powers]


def _solved(condition: Relation) -> Relation:
    gap = tidy(condition.difference)
    for x in sorted(gap.symbols, key=lambda symbol: symbol.name) if len(terms_of(gap)) < 3 else ():
        if (parts := linear_parts(gap, x)) and (is_positive(parts[0]) or is_negative(parts[0])):
            return Relation(
                condition.op if is_positive(parts[0]) else MIRRORED[condition.op], x, neatest(-parts[1] / parts[0])
            )
    return Relation(condition.op, neatest(condition.left), neatest(condition.right))
