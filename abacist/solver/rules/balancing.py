"""Doing the same to both sides."""

from collections.abc import Iterator

from abacist.solver.algebra.domains import non_zero
from abacist.solver.algebra.factoring import Factors, cancelled_product, common_denominator
from abacist.solver.algebra.integers import content
from abacist.solver.algebra.normal import add, expand, scaled, terms_of, tidy
from abacist.solver.algebra.polynomials import linear_parts, split_coefficient
from abacist.solver.algebra.signs import is_negative, is_positive
from abacist.solver.algebra.terms import Monomial, Terms, build, in_written_order, leading_coefficient
from abacist.solver.focus import Line
from abacist.solver.rules.base import Effect, rule
from abacist.solver.state import Move, Reason, becomes, say
from abacist.solver.tree import (
    MIRRORED,
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Neg,
    Relation,
    addends,
    literal,
    number,
    ratio,
    total,
)

MINUS_ONE = number(-1)
_FLIP = ", which reverses the inequality"


@rule({"60 = 2x - 4": "2x - 4 = 60", "3 < x": "x > 3"}, inequalities=True, complex_numbers=True, in_systems=True)
def swap_sides(at: Line) -> Iterator[Move]:
    """Put the unknown on the left."""
    if at.left.symbols.isdisjoint([at.x, *at.problem.unknowns]) and at.x in at.right.symbols:
        yield becomes(say("Swap the sides"), at.relation.swapped(), factor=MINUS_ONE)


@rule({"2x + 3 = 11": "2x = 8"}, inequalities=True, complex_numbers=True)
def move_constants(at: Line) -> Iterator[Move]:
    """Take the terms without the unknown over to the right."""
    varying, fixed = at.terms(at.left)
    if varying and fixed and at.x not in at.right.symbols:
        yield _subtract(at, fixed)


@rule({"5x - 4 = 2x + 8": "3x - 4 = 8"}, inequalities=True, complex_numbers=True)
def move_unknowns(at: Line) -> Iterator[Move]:
    """Take the terms with the unknown over to the left."""
    varying, _ = at.terms(at.right)
    if varying and at.x in at.left.symbols:
        yield _subtract(at, varying)


@rule({"x^2 + 3 = 4x": "x² - 4x + 3 = 0", "x + 6 = x^2": "x² - x - 6 = 0"}, complex_numbers=True)
def make_one_side_zero(at: Line) -> Iterator[Move]:
    """Ready an equation for factoring or the formula."""
    if at.right is ZERO or at.degree == 1 or at.x not in at.left.symbols:
        return
    terms = terms_of(at.difference)
    if leading_coefficient(terms) >= 0 and len(terms_of(at.right)) < 3:
        yield _subtract(at, terms_of(at.right))
    else:
        sign = -1 if leading_coefficient(terms) < 0 else 1
        line = Relation("=", build(scaled(terms, sign)), ZERO)
        yield becomes(
            say("Bring every term to one side"), line, factor=number(sign), awkwardness=_hides_brackets(terms)
        )


@rule(
    {"sqrt(x - 4) - x = -10": "√(x - 4) = x - 10", "x - |2x - 1| = -3": "|2x - 1| = x + 3"},
    requires=["Pow", "abs", "ln", "log", "asin", "acos", "atan"],
    inequalities=True,
)
def isolate(at: Line) -> Iterator[Move]:
    """Get one root, absolute value, exponential or logarithm on its own."""
    if at.degree is not None or len(varying := at.terms(at.difference)[0]) < 2:
        return
    terms = terms_of(at.difference)
    for monomial in [monomial for monomial in varying if _is_wrapped(monomial, at)][:3]:
        sign = 1 if terms[monomial] > 0 else -1
        alone = build({monomial: terms[monomial] * sign})
        rest = build(scaled({other: value for other, value in terms.items() if other != monomial}, -sign))
        if alone is not at.left and alone is not at.right:
            line = Relation(at.op if sign > 0 else MIRRORED[at.op], alone, rest)
            yield becomes(say("Isolate {}", alone), line, factor=number(sign), choice=alone)


def _is_wrapped(monomial: Monomial, at: Line) -> bool:
    return any(
        at.x in power.symbols
        if isinstance(power, Expr)
        else at.x in base.symbols and (power.denominator > 1 or (isinstance(base, Call) and base.name[0] in "al"))
        for base, power in monomial
    )


def _subtract(at: Line, terms: Terms) -> Move:
    before = terms_of(at.left), terms_of(at.right)
    left, right = (build(add([side, scaled(terms, -1)])) for side in before)
    if all(value < 0 for value in terms.values()):
        reason = say("Add {} to both sides", build(scaled(terms, -1)))
    else:
        reason = say("Subtract {} from both sides", build(terms))
    like = [
        (before[0][monomial], before[1][monomial]) for monomial in terms if monomial in before[0].keys() & before[1]
    ]
    adds_fractions = at.x in at.right.symbols and any(a.denominator != b.denominator for a, b in like)
    awkwardness = 1.5 * (adds_fractions and not at.problem.in_decimals) + _hides_brackets(terms)
    return becomes(reason, at.tidied(left, right), factor=ONE, awkwardness=awkwardness)


def _hides_brackets(terms: Terms) -> float:
    """A teacher opens brackets before moving them across."""
    return 1.0 * any(
        isinstance(base, Add) and base.symbols and isinstance(k, int) and k > 0 for m in terms for base, k in m
    )


@rule(
    {"2x = 8": "x = 4", "-3x > 6": "x < -2", "(5/6)y = 15": "y = 18", "IR = V for I": "I = V/R"},
    inequalities=True,
    complex_numbers=True,
)
def divide(at: Line) -> Iterator[Move]:
    """Divide by the coefficient. A letter must not be zero, and in an inequality its sign must be known."""
    coefficient, body = split_coefficient(at.left, at.x)
    if coefficient is ONE or at.x not in body.symbols:
        return
    if at.x in at.right.symbols and (at.degree is not None or literal(coefficient) is None):
        return
    flips = at.op not in ("=", "!=") and is_negative(coefficient)
    if at.op not in ("=", "!=") and not flips and not is_positive(coefficient):
        return
    if (
        not coefficient.symbols
        and not at.problem.is_complex
        and not (is_positive(coefficient) or is_negative(coefficient))
    ):
        return  # a zero in disguise
    right = expand(at.right / coefficient) if at.x in at.right.symbols else at.right / coefficient
    line = at.tidied(body, right, MIRRORED[at.op] if flips else at.op)
    leaves_fractions = line.left is not at.x and "Div" in line.right.kinds and isinstance(body, Add)
    yield becomes(
        dividing_by(coefficient, flips, at.problem.in_decimals),
        line,
        factor=1 / coefficient,
        needs=non_zero(coefficient),
        awkwardness=1.5 * leaves_fractions,
    )


def dividing_by(coefficient: Expr, flips: bool, in_decimals: bool, what: str = "both sides") -> Reason:
    size = coefficient.inner if isinstance(coefficient, Neg) else coefficient
    if isinstance(size, Div) and not in_decimals:
        return say(f"Multiply {what} by {{}}" + _FLIP * flips, tidy(1 / coefficient))
    return say(f"Divide {what} by {{}}" + _FLIP * flips, coefficient)


@rule({"2x^2 + 4x - 26 = 0": "x² + 2x - 13 = 0", "-x^2 + x + 6 = 0": "x² - x - 6 = 0"}, complex_numbers=True)
def divide_by_common_factor(at: Line) -> Iterator[Move]:
    """Make the numbers smaller, and the leading one positive."""
    terms = terms_of(at.left)
    if len(terms) < 2 or (at.degree or 0) < 2 or at.x in at.right.symbols:
        return
    common = content([*terms.values(), *terms_of(at.right).values()])
    common *= 1 if in_written_order(terms)[0][1] > 0 else -1
    if common != 1 and common.denominator == 1:
        left, right = (build(scaled(terms_of(side), ratio(1, common))) for side in (at.left, at.right))
        reason = say("Multiply both sides by {}" if common == -1 else "Divide both sides by {}", number(common))
        yield becomes(reason, Relation("=", left, right), factor=1 / number(common))


@rule({"x/2 + x/3 = 10": "3x + 2x = 60"}, inequalities=True, untidy=True, complex_numbers=True)
def clear_fractions(at: Line) -> Iterator[Move]:
    """Multiply by the least common denominator of the numbers."""
    if "Div" not in at.relation.kinds and not at.problem.in_decimals:
        return
    parts = [term for side in at.relation.children for term in addends(side)]
    multiplier = content(value for part in parts for value in terms_of(part).values()).denominator
    is_one_division = len(parts) == 2 and at.x not in at.right.symbols
    if multiplier == 1 or is_one_division or not any(at.x in part.symbols and _is_fraction(part) for part in parts):
        return
    if at.problem.in_decimals:
        if at.degree is None:
            return
        multiplier = next((10**k for k in range(1, 13) if not 10**k % multiplier), multiplier)
    reason = say(
        "Multiply both sides by {} to clear the " + ("decimals" if at.problem.in_decimals else "fractions"),
        number(multiplier),
    )
    yield _multiply(at, Factors(multiplier, {}), reason)


def _is_fraction(term: Expr) -> bool:
    return any(value.denominator > 1 for value in terms_of(term).values())


@rule(
    {"1/x + 1/(x + 3) = 1/2": "2(x + 3) + 2x = x(x + 3)", "2/(r - 2) = 3/(r - 1)": "2(r - 1) = 3(r - 2)"},
    Effect.WIDENS,
    requires=["Div", "Pow"],
    untidy=True,
    complex_numbers=True,
    in_systems=True,
)
def clear_denominators(at: Line) -> Iterator[Move]:
    """Multiply by the least common denominator, which is not zero anywhere in the domain."""
    parts = [term for side in at.relation.children for term in addends(side)]
    if at.degree is not None and not any(at.x in part.symbols and "Div" in part.kinds for part in parts):
        return
    multiplier = common_denominator(parts)
    if any(base.symbols for base in multiplier.powers):
        yield _multiply(at, multiplier, say("Multiply both sides by the common denominator, {}", multiplier.tree()))


def _multiply(at: Line, multiplier: Factors, reason: Reason) -> Move:
    left, right = (total(cancelled_product(t, multiplier) for t in addends(side)) for side in at.relation.children)
    return becomes(reason, Relation(at.op, left, right), factor=multiplier.tree())


@rule({"2x + 3 = 0 or x - 1 = 0": "x = -3/2 or x - 1 = 0"}, complex_numbers=True)
def solve_linear(at: Line) -> Iterator[Move]:
    """ax + b = c in one line, once the problem has come down to several of them."""
    is_routine = at.has_company and at.x not in at.right.symbols and not _hides_brackets(terms_of(at.left))
    parts = linear_parts(at.difference, at.x) if is_routine and isinstance(at.left, Add) else None
    if parts and literal(parts[0]):
        yield becomes(
            say("Solve for {}", at.x), at.tidied(at.x, -parts[1] / parts[0]), factor=1 / parts[0], awkwardness=-0.2
        )
