"""SymPy's Taylor polynomials, checked by how fast the remainder shrinks."""

from fractions import Fraction
from typing import Any

import sympy

from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.polynomials import degree_in
from abacist.solver.algebra.trends import value_at
from abacist.solver.answers import Conclusion, InconclusiveError, Result
from abacist.solver.fallback.translation import from_sympy, to_sympy
from abacist.solver.problem import Problem
from abacist.solver.tree import ZERO, Add, Expr, Sym, UndefinedError, addends, fresh_symbol, substitute

MAX_DEGREE = 50
_NOT_SMOOTH = "the function has no Taylor polynomial of that degree there"


def taylor_by_sympy(problem: Problem) -> Conclusion:
    x, centre = problem.variable, problem.at or ZERO
    if max(problem.degree, problem.term_count) > MAX_DEGREE:
        raise InconclusiveError(f"the degree may be at most {MAX_DEGREE}")
    h = fresh_symbol(problem.symbols | centre.symbols, "z")
    shifted = substitute(problem.expression, {x: centre + h})
    degree = _degree_for(shifted, h, problem.term_count) if problem.term_count else problem.degree
    coefficients = _coefficients(shifted, h, degree)
    terms = [tidy(value * h**power) for power, value in sorted(coefficients.items())]
    _check(shifted - Add(ZERO, *terms), h, degree)
    offset = x if centre is ZERO else Add(x, *addends(tidy(-centre)))
    written = [substitute(term, {h: offset}) for term in terms] or [ZERO]
    return Conclusion([Result(Add(*written) if len(written) > 1 else written[0])])


def _degree_for(shifted: Expr, h: Sym, count: int) -> int:
    """The degree at which there are that many terms, or all those of a polynomial."""
    degree = count
    while len(powers := sorted(_coefficients(shifted, h, degree))) < count:
        if (whole := degree_in(shifted, h)) is not None and whole <= degree:
            return whole
        if degree >= MAX_DEGREE:
            raise InconclusiveError(f"there aren't that many terms up to degree {MAX_DEGREE}")
        degree = min(degree + 2 * (count - len(powers)), MAX_DEGREE)
    return powers[count - 1]


def _coefficients(shifted: Expr, h: Sym, degree: int) -> dict[int, Expr]:
    symbols = {each: sympy.Symbol(each.name, real=True) for each in shifted.symbols | {h}}
    function, small = to_sympy(shifted, symbols), symbols[h]

    def sign(inside: Any) -> Any:  # real odd roots come as signs and bars, which `series` can't expand
        return sympy.sign(inside.subs(small, 0)) or sympy.sign(inside)

    function = function.replace(sympy.sign, sign).replace(sympy.Abs, lambda inside: sign(inside) * inside)
    polynomial = sympy.series(function, small, 0, degree + 1).removeO().as_poly(small)
    if polynomial is None:
        raise InconclusiveError(_NOT_SMOOTH)
    found = {power: neatest(from_sympy(value)) for (power,), value in polynomial.terms() if power <= degree}
    return {power: value for power, value in found.items() if value is not ZERO}


def _check(remainder: Expr, h: Sym, degree: int) -> None:
    """On both sides, the remainder over h^degree must tend to 0."""
    digits = 200 + 40 * (degree + 12)
    for side in (1, -1):
        try:
            near, nearer = (
                abs(value_at(remainder / h**degree, {h: Fraction(side, 10**power)}, digits)) for power in (20, 40)
            )
        except UndefinedError:
            raise InconclusiveError("the function is not defined on both sides of the centre") from None
        if nearer > max(1e-4 * near, 1e-150):
            raise InconclusiveError(_NOT_SMOOTH)
