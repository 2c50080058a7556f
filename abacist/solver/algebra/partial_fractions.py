"""A proper fraction as a sum of fractions, one for each power of each factor of its denominator."""

from collections.abc import Iterable
from typing import NamedTuple

from abacist.solver.algebra.factoring import Factors, cancel, cancelled_product
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.polynomials import coefficients, degree_in, solve_linear
from abacist.solver.tree import ZERO, Expr, Relation, Sym, equation, fresh_symbol, substitute, total


class Decomposition(NamedTuple):
    template: list[Expr]  # with a letter for each unknown coefficient
    cleared: Relation  # the identity, multiplied by the denominator
    matched: list[Relation]  # one equation for each power of x
    values: list[Relation]
    fractions: list[Expr]


def decompose(top: Expr, below: Factors, x: Sym, taken: Iterable[Sym]) -> Decomposition | None:
    """`below` holds the denominator's irreducible factors. The new letters are none of those `taken`."""
    letters: list[Sym] = []
    template = []
    for base, times in below.powers.items():
        for power in range(1, times + 1) if isinstance(times, int) and x in base.symbols else ():
            count = degree_in(base, x) or 0
            for _ in range(count):
                letters.append(fresh_symbol([*taken, *letters], "ABCDFGHJKL"))
            own = reversed(list(enumerate(letters[: -count - 1 : -1])))
            template.append(total(tidy(letter * x**k) for k, letter in own) / tidy(base**power))
    cleared = total(cancelled_product(part, below) for part in template)
    wanted, found = coefficients(top, x) or {}, coefficients(cleared, x) or {}
    matched = [equation(found.get(k, ZERO), wanted.get(k, ZERO)) for k in sorted(found | wanted, reverse=True)]
    if not (values := solve_linear([each.difference for each in matched], letters)):
        return None
    fractions = [tidy(cancel(substitute(part.children[0], values)) / part.children[1]) for part in template]
    return Decomposition(
        template,
        equation(top, cleared),
        matched,
        [equation(letter, neatest(value)) for letter, value in values.items()],
        [fraction for fraction in fractions if fraction is not ZERO],
    )
