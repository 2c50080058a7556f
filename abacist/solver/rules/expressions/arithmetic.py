"""Steps on numbers alone."""

import math

from abacist.solver.algebra.integers import MAX_BITS, checked, exact_root, whole_power
from abacist.solver.algebra.normal import expand, rational
from abacist.solver.algebra.signs import is_negative
from abacist.solver.algebra.written import Term, index_of, raised, root, term_of
from abacist.solver.expression_focus import Setting
from abacist.solver.rules.expressions.base import Rewrites, rewriting
from abacist.solver.state import say
from abacist.solver.tree import (
    IMAGINARY,
    ONE,
    ZERO,
    Add,
    Binomial,
    Call,
    Div,
    Expr,
    Factorial,
    Mul,
    Neg,
    Num,
    Percent,
    Pow,
    Rational,
    TooLargeError,
    literal,
    magnitude,
    negated,
    number,
    product,
    ratio,
    sqrt,
    substitute,
)

_MOST_LISTED = 12  # factors of a factorial that are worth writing out
_LARGEST_INDEX = 12  # past this, a power such as 2^0.37 is simpler than the root that it equals


def exact_rational_root(value: Rational, index: int) -> Rational | None:
    top, bottom = exact_root(abs(value.numerator), index), exact_root(value.denominator, index)
    if top is None or bottom is None or (value < 0 and not index % 2):
        return None
    return ratio(top if value > 0 else -top, bottom)


@rewriting({"15% of 80": "0.15·80"})
def write_percentage(node: Percent, setting: Setting) -> Rewrites:
    if isinstance(node.inner, Num):
        yield say("Write each percentage as a decimal"), Num(ratio(node.inner.value, 100))
    else:
        yield say("Per cent means divided by 100"), node.inner / 100


@rewriting({"evaluate 8 - (-4)": "8 + 4"})
def double_negative(node: Neg, setting: Setting) -> Rewrites:
    if isinstance(node.inner, Neg):
        yield say("The opposite of a negative is a positive"), node.inner.inner
    elif node.inner is ZERO:
        yield say("Zero is its own opposite"), ZERO


@rewriting({"evaluate 135 - 110 + 83": "108"})
def add_numbers(node: Add, setting: Setting) -> Rewrites:
    values = [literal(term) for term in node.children if "Div" not in term.kinds]
    if len(values) == len(node.children) and None not in values:
        signs = {isinstance(term, Neg) for term in node.children[1:]}
        words = "Add and subtract from left to right" if len(signs) > 1 else "Subtract" if True in signs else "Add"
        yield say(words), setting.number(checked(sum(filter(None, values))))


@rewriting({"evaluate 1/2 + 1/3": "5/6"})
def add_number_fractions(node: Add, setting: Setting) -> Rewrites:
    """They are not reduced first, since 1/4 + 2/4 is easier as it stands."""
    values = [value for term in node.children if (value := literal(term)) is not None]
    if len(values) < len(node.children) or "Div" not in node.kinds:
        return
    bottoms = [_denominator(term, value) for term, value in zip(node.children, values, strict=True)]
    divides = [bottom > 1 == value.denominator for bottom, value in zip(bottoms, values, strict=True)]
    is_decimal = setting.in_decimals and all("Div" not in setting.number(value).kinds for value in values)
    if 0 in bottoms or is_decimal or (any(divides) and len(set(bottoms)) > 1):
        return
    common = checked(math.lcm(*bottoms))
    if len(values) == 2 and bottoms[0] == 1 and values[0] > 0 and 0 < values[1] < 1:
        line = Div(Num(ratio(sum(values) * common)), Num(common))
        yield say("Write the whole number and the fraction as one improper fraction"), line
        return
    tops = [number(ratio(value * common)) for value in values]
    if len(set(bottoms)) > 1:
        fractions = (Term(term_of(top).sign, term_of(top).top, (Num(common),)).tree() for top in tops)
        yield say("Write each number over the least common denominator, {}", Num(common)), Add(*fractions)
    top = ratio(sum(values) * common)
    words = "Subtract the numerators" if all(value < 0 for value in values[1:]) else "Add the numerators"
    if len({value < 0 for value in values[1:]}) > 1:
        words = "Add and subtract the numerators"
    yield say(words), Term(-1 if top < 0 else 1, (Num(magnitude(top)),), (Num(common),)).tree()


def _denominator(term: Expr, value: Rational) -> int:
    """As it is written, or 0 if there is a division of decimals or of fractions to do first."""
    _, top, bottom = term_of(term)
    if not bottom:
        return value.denominator
    parts = [part.value for part in (*top, *bottom) if isinstance(part, Num) and isinstance(part.value, int)]
    return parts[1] if len(parts) == 2 == term.leaves else 0


@rewriting({"evaluate 2^7": "128", "evaluate (2/3)^-2": "(3/2)²", "evaluate 81^(3/4)": "(∜81)³"})
def power_of_number(node: Pow, setting: Setting) -> Rewrites:
    base, exponent = literal(node.base), literal(node.exponent)
    if base is None or exponent is None:
        return
    if exponent < 0:
        if "Div" in node.base.kinds:
            yield say("A negative exponent turns the fraction over"), raised(number(ratio(1, base)), -exponent)
        else:
            yield say("A negative exponent means a reciprocal"), 1 / raised(node.base, -exponent)
    elif isinstance(exponent, int):
        yield say("Work out the powers"), setting.number(whole_power(base, exponent))
    elif index_of(node):
        if (value := exact_rational_root(base, exponent.denominator)) is not None:
            reason = say("Take the root: {} = {}", setting.number(value) ** exponent.denominator, node.base)
            yield reason, setting.number(value)
    elif exact_rational_root(base, exponent.denominator) is not None or base < 0:
        inner = root(node.base, exponent.denominator)
        yield say("The denominator of the exponent is a root"), raised(inner, exponent.numerator)
    elif exponent.denominator <= _LARGEST_INDEX and not setting.in_decimals:
        inner = raised(node.base, exponent.numerator)
        yield say("The denominator of the exponent is a root"), root(inner, exponent.denominator)


@rewriting({"evaluate sqrt(-16)": "√16·i"})
def imaginary_root(node: Pow, setting: Setting) -> Rewrites:
    if index_of(node) == 2 and not node.symbols and is_negative(node.base):
        size = negated(node.base) if isinstance(node.base, Neg) else expand(-node.base)
        yield say("The square root of -1 is i"), product([root(size, 2), IMAGINARY])


@rewriting({"evaluate i^35": "-i", "evaluate 3i^2": "3(-1)"})
def power_of_i(node: Pow, setting: Setting) -> Rewrites:
    if node.base is IMAGINARY and isinstance(exponent := literal(node.exponent), int):
        if not 0 <= exponent < 4:
            yield (
                say("Since i⁴ = 1, only the remainder of the exponent on dividing by 4 counts"),
                (raised(IMAGINARY, exponent % 4) if exponent % 4 else ONE),
            )
        if exponent % 4 > 1:
            yield say("Use i² = -1"), -IMAGINARY if exponent % 2 else -ONE


@rewriting({"evaluate 8|-7|": "8·7", "evaluate |3 + 4i|": "√(3² + 4²)", "simplify |-3x|": "3|x|"})
def absolute_value(node: Call, setting: Setting) -> Rewrites:
    if node.name != "abs":
        return
    inside = node.argument
    if "i" in inside.kinds:
        real = expand(substitute(inside, {IMAGINARY: ZERO})) if not inside.symbols else None
        if real is not None and "i" not in (imaginary := expand((inside - real) / IMAGINARY)).kinds:
            yield say("The modulus of a + bi is √(a² + b²)"), sqrt(real**2 + imaginary**2)
    elif literal(inside) is not None:
        yield say("Take the absolute value"), inside.inner if isinstance(inside, Neg) else inside
    elif setting.is_non_negative(inside):
        yield say("{} is not negative, so the bars can go", inside), inside
    elif setting.is_non_negative(Neg(inside)):
        yield say("{} is not positive, so its absolute value is its opposite", inside), negated(inside)
    elif not isinstance(inside, Add):
        _, top, bottom = term_of(inside)
        free = [tuple(filter(setting.is_non_negative, side)) for side in (top, bottom)]
        rest = Term(1, *(tuple(f for f in side if f not in free[0] + free[1]) for side in (top, bottom))).tree()
        if rest is not inside:
            outside = Term(1, (*free[0], Call("abs", rest)), free[1]).tree()
            yield say("Take what is never negative out of the bars, and drop any minus sign"), outside


@rewriting({"evaluate 6!": "720"})
def factorial(node: Factorial, setting: Setting) -> Rewrites:
    if isinstance(count := literal(node.inner), int) and count >= 0:
        if count > MAX_BITS // 8:
            raise TooLargeError("a number is too large")
        if 2 < count <= _MOST_LISTED:
            yield say("Write out the factorial"), Mul(*map(Num, range(count, 0, -1)))
        words = "Multiply" if 2 < count <= _MOST_LISTED else "Work out the factorial"
        yield say(words), Num(checked(math.factorial(count)))


@rewriting({"evaluate 12!/9!": "12·11·10", "simplify (n + 2)!/n!": "(n + 2)(n + 1)"})
def cancel_factorials(node: Div, setting: Setting) -> Rewrites:
    if "Factorial" not in node.kinds:
        return
    sign, *sides = term_of(node)
    pairs = [
        (abs(gap), first, second)
        for first in sides[0]
        for second in sides[1]
        if isinstance(first, Factorial)
        and isinstance(second, Factorial)
        and isinstance(gap := rational(expand(first.inner - second.inner)), int)
        and abs(gap) <= 4 * _MOST_LISTED
        and not any(isinstance(part.inner, Add) and not part.symbols for part in (first, second))
    ]
    if pairs:
        gap, *pair = min(pairs, key=lambda found: found[0])
        larger = int(is_negative(expand(pair[0].inner - pair[1].inner)))
        top, bottom = (list(side) for side in sides)
        for place, side in enumerate((top, bottom)):
            at = side.index(pair[place])
            side[at : at + 1] = [expand(pair[place].inner - k) for k in range(gap if place == larger else 0)]
        yield say("Cancel {} from above and below", pair[1 - larger]), Term(sign, tuple(top), tuple(bottom)).tree()


@rewriting({"evaluate (10 choose 3)": "10!/(3!·7!)"})
def binomial_coefficient(node: Binomial, setting: Setting) -> Rewrites:
    top, bottom = literal(node.top), literal(node.bottom)
    if isinstance(top, int) and isinstance(bottom, int) and 0 <= top < bottom:
        yield say("There is no way to choose more things than there are"), ZERO
    elif isinstance(top, int) and isinstance(bottom, int) and 0 <= bottom <= top:
        below = Factorial(node.bottom) * Factorial(Num(top - bottom))
        yield say("n choose k is n!/(k!(n - k)!)"), Factorial(node.top) / below
