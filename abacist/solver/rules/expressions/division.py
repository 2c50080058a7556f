"""Long division of polynomials, and partial fractions."""

import math

from abacist.solver.algebra.factoring import Factors, as_fraction, factorise
from abacist.solver.algebra.integers import checked
from abacist.solver.algebra.normal import expand, expanded_terms, primitive
from abacist.solver.algebra.partial_fractions import decompose
from abacist.solver.algebra.polynomials import MAX_DENSE_DEGREE, coefficients, degree_in, dense, from_dense
from abacist.solver.algebra.terms import build, leading_coefficient
from abacist.solver.algebra.written import Term, factors_of, in_descending_order, multiplied_out, term_of, written
from abacist.solver.expression_focus import Setting
from abacist.solver.rules.expressions.base import Rewrites, rewriting
from abacist.solver.state import Aside, say
from abacist.solver.tree import (
    ZERO,
    Div,
    Expr,
    Mul,
    Num,
    Pow,
    Sym,
    TooLargeError,
    addends,
    equation,
    product,
    ratio,
    total,
)

MAX_PARTIAL_DEGREE = 12


def _descending(expr: Expr, x: Sym, setting: Setting) -> Expr:
    """Multiplied out, in descending powers of x."""
    terms = addends(in_descending_order(setting.product(factors_of(term)) for term in addends(multiplied_out(expr))))
    return total(sorted(terms, key=lambda term: -(degree_in(term, x) or 0)))


def _leading_term(expr: Expr, x: Sym) -> Expr:
    found = coefficients(expr, x) or {}
    return expand(found[max(found)] * x ** max(found))


def _over(top: Expr, bottom: Expr) -> Expr:
    """A remainder over its divisor, with its sign in front and no fraction within a fraction."""
    if top is ZERO:
        return ZERO
    terms = expanded_terms(top)
    scale, whole = primitive(terms, leading_coefficient(terms) if len(terms) == 1 else 1)
    if scale.denominator == 1 or "Div" not in top.kinds:
        sign, above, below = term_of(top)
        return Term(sign, above, (*below, bottom)).tree()
    return Term(
        1 if scale > 0 else -1, (expand(build(whole) * abs(scale.numerator)),), (Num(scale.denominator), bottom)
    ).tree()


@rewriting({"divide (6x^2 - 25x - 20)/(6x + 5)": "x - 5 + 5/(6x + 5)"})
def long_division(node: Div | Mul, setting: Setting) -> Rewrites:
    x = setting.variable
    top, bottom = node.children if isinstance(node, Div) else as_fraction(node)
    if (degree_in(top, x) is None or degree_in(bottom, x) is None) and x in node.symbols:
        top, bottom = as_fraction(node)
    above, below = degree_in(top, x), degree_in(bottom, x)
    if above is None or not below or above < below:
        return
    if above > MAX_DENSE_DEGREE:
        raise TooLargeError("the division is too long")
    rest, divisor = _descending(top, x, setting), _descending(bottom, x, setting)
    if Div(rest, divisor) is not node:
        yield say("Write the dividend and the divisor in descending powers of {}", x), Div(rest, divisor)
    quotient: list[Expr] = []
    while rest is not ZERO and (degree_in(rest, x) or 0) >= below:
        first, lead = _leading_term(rest, x), _leading_term(divisor, x)
        quotient.append(times := _descending(first / lead, x, setting))
        taken = _descending(times * divisor, x, setting)
        rest, before = _descending(rest - taken, x, setting), rest
        if rest is not ZERO and degree_in(rest, x) == degree_in(before, x):
            raise TooLargeError("the leading coefficient of the divisor is a sum")
        words = "Divide {} by {} to get {}. Multiply the divisor by this to get {}, and subtract, which leaves {}"
        shown = (_descending(part, x, setting) for part in (first, lead))
        yield say(words, *shown, times, taken, rest), total([*quotient, _over(rest, divisor)])


@rewriting({"use synthetic division to divide (x^3 - 5x + 4)/(x - 2)": "x² + 2x - 1 + 2/(x - 2)"})
def synthetic_division(node: Div, setting: Setting) -> Rewrites:
    x = setting.variable
    top, bottom = dense(node.top, x), dense(node.bottom, x)
    if not top or not bottom or len(bottom) != 2 or len(top) < 2:
        return
    zero = ratio(-bottom[1], bottom[0])
    c, row = setting.number(zero), [top[0]]
    words = "The divisor is zero at {}. List the coefficients of the dividend, with 0 for each missing power"
    yield Aside(say(words, equation(x, c)), tuple(map(setting.number, top)))
    yield Aside(say("Bring down the first"), (setting.number(top[0]),))
    for value in top[1:]:
        last = setting.number(row[-1])
        row.append(checked(row[-1] * zero + value))
        reason = say("Multiply {} by {}, and add {}", last, c, setting.number(value))
        yield Aside(reason, tuple(map(setting.number, row)))
    quotient = _descending(from_dense([ratio(value, bottom[0]) for value in row[:-1]], x), x, setting)
    words = "The last number is the remainder, and the others"
    words += " are" if bottom[0] == 1 else f", divided by {bottom[0]}, are"
    remainder = _over(setting.number(row[-1]), _descending(node.bottom, x, setting))
    yield say(words + " the coefficients of the quotient"), total([quotient, remainder])


def _leading_positive(found: Factors, x: Sym) -> Factors:
    """With a - x as -(x - a)."""
    flipped = {base for base in found.powers if x in base.symbols and term_of(_leading_term(base, x)).sign < 0}
    sign = math.prod(-1 if isinstance(k, int) and k % 2 else 1 for base, k in found.powers.items() if base in flipped)
    return Factors(sign * found.coefficient, {expand(-b) if b in flipped else b: k for b, k in found.powers.items()})


def _is_partial_fraction(term: Expr, x: Sym) -> bool:
    """Whether it is a power of one irreducible polynomial, under something of lower degree than that polynomial."""
    found = factors_of(term)
    below = [base for base, k in found.powers.items() if x in base.symbols and isinstance(k, int) and k < 0]
    if len(below) != 1 or [k for base, k in factorise(below[0]).powers.items() if x in base.symbols] != [1]:
        return False
    above = degree_in(product(term_of(term).top), x)
    return above is not None and above < (degree_in(below[0], x) or 0)


@rewriting({"partial fractions of (3x - 1)/(x^2 - 5x + 6)": "A = -5, B = 8"})
def split_into_partial_fractions(node: Div | Mul | Pow, setting: Setting) -> Rewrites:
    x = setting.variable
    top, bottom = as_fraction(node)
    above, degree = degree_in(top, x), degree_in(bottom, x)
    if above is None or not degree or above >= degree or _is_partial_fraction(node, x):
        return
    if degree > MAX_PARTIAL_DEGREE:
        return
    below = factorise(bottom)
    if not (found := decompose(top, below, x, node.symbols)):
        return
    sign, factors, _ = term_of(top)
    factored = Term(sign, factors, (below.tree(),)).tree()
    if not isinstance(node, Div) or factors_of(node.bottom) != factors_of(below.tree()):
        yield say("Factor the denominator"), factored
    if _is_partial_fraction(factored, x):
        return
    words = "Set up one fraction for each power of each factor, with a numerator of lower degree than the factor"
    yield Aside(say(words), (equation(factored, total(found.template)),))
    yield Aside(say("Multiply both sides by the denominator"), (found.cleared,))
    yield Aside(say("Multiply out, and match the coefficients of each power of {}", x), tuple(found.matched))
    yield Aside(say("Solve these equations"), tuple(found.values))
    yield say("Put the values in"), total(written(_leading_positive(factors_of(part), x)) for part in found.fractions)
