"""Whether an answer has the form that its task asks for. These tests use none of the rules that made it."""

from contextlib import suppress
from fractions import Fraction

from abacist.solver.algebra.factoring import factorise, is_irreducible
from abacist.solver.algebra.integers import LARGEST_KNOWN_PRIME, content, prime_powers
from abacist.solver.algebra.normal import rational, terms_of
from abacist.solver.algebra.polynomials import degree_in, is_rational_in
from abacist.solver.algebra.precise import Point, constant_value, equal, inexact
from abacist.solver.algebra.written import Masks, base_and_exponent, term_of
from abacist.solver.analysis.samples import plain_points
from abacist.solver.equivalence import equivalent
from abacist.solver.tree import (
    IMAGINARY,
    LOGS,
    PI,
    TRIG,
    Add,
    Call,
    Div,
    Expr,
    Num,
    Pow,
    Sym,
    addends,
    literal,
    number,
    product,
    substitute,
    walk,
)

_LARGEST_DENOMINATOR = 10**9  # of a rational number in disguise


def is_collected(expr: Expr) -> bool:
    """No sum in it has like terms, or a bracket among its terms."""
    return all(len(terms_of(node)) == len(node.children) for node in walk(Masks().hide(expr)) if isinstance(node, Add))


def is_in_lowest_terms(fraction: Div) -> bool:
    above, below = map(factorise, Masks().hide(fraction).children)
    numbers = above.coefficient, below.coefficient
    shares_number = all(value.denominator == 1 for value in numbers) and content(numbers) != 1
    return not shares_number and above.powers.keys().isdisjoint(below.powers)


def is_simplified(expr: Expr) -> bool:
    if not is_collected(expr) or not all(is_in_lowest_terms(node) for node in walk(expr) if isinstance(node, Div)):
        return False
    if any(_is_unevaluated(node) for node in walk(expr)):
        return False
    if not expr.symbols:
        return literal(expr) is not None or rational_value(expr) is None
    return is_rational_in(expr, expr.symbols) or not _is_constant(expr)


def _is_unevaluated(node: Expr) -> bool:
    """cos(π/5) has a value in roots, and e^(iπ/3) one of the form a + bi."""
    if node.symbols or not isinstance(node, Call | Pow):
        return False
    if isinstance(node, Call) and node.name in TRIG and (turns := rational(node.argument / PI)) is not None:
        return not 20 % turns.denominator
    return IMAGINARY in walk(node)


def rational_value(expr: Expr) -> Fraction | None:
    """The value of a constant, if to a hundred digits it is a fraction with a small denominator."""
    value = (point := Point(complex_allowed=True)).value(expr)
    if point.is_blurred:  # 1 + e^-1000 is not 1
        return None
    if isinstance(value, int | Fraction):
        return Fraction(value)
    if value.imag or not 1e-9 < abs(value) < 1e30:
        return None
    near = Fraction(inexact(value.real).context.nstr(value.real, 60)).limit_denominator(_LARGEST_DENOMINATOR)
    return near if equal(value, near) else None


def _is_constant(expr: Expr) -> bool:
    for values in plain_points(expr.symbols):
        with suppress(ArithmeticError):
            if constant_value(fixed := substitute(expr, {x: number(value) for x, value in values.items()})) is not None:
                return bool(equivalent(expr, fixed))
    return False


def _is_bracket(factor: Expr) -> bool:
    base, exponent = base_and_exponent(factor)
    return isinstance(base, Add) and isinstance(exponent, int) and exponent > 0


def is_expanded(expr: Expr) -> bool:
    """A fraction with a sum below the line may keep a sum above it."""
    terms = map(term_of, addends(expr))
    return is_collected(expr) and all(
        "Add" in product(t.bottom).kinds or not any(map(_is_bracket, t.top)) for t in terms
    )


def is_prime_factor(base: Expr) -> bool:
    """A letter, a function, or a sum with no factor over the rationals."""
    if not isinstance(base, Add):
        return True
    hidden = Masks().hide(base)
    common = content(terms_of(hidden).values())
    return is_expanded(base) and (common.denominator > 1 or common == 1) and is_irreducible(hidden)


def is_factored(expr: Expr) -> bool:
    _, top, bottom = term_of(expr)
    return all(is_prime_factor(base_and_exponent(factor)[0]) for factor in (*top, *bottom))


def is_product_of_primes(expr: Expr) -> bool:
    bases = [base_and_exponent(factor)[0] for factor in term_of(expr).top]
    return all(
        isinstance(base, Num) and base.value < LARGEST_KNOWN_PRIME and sum(prime_powers(base.value).values()) < 2
        for base in bases
    )


def _degrees(term: Expr, x: Sym) -> tuple[int | None, int | None]:
    _, top, bottom = term_of(term)
    return degree_in(product(top), x), degree_in(product(bottom), x)


def is_divided(expr: Expr, x: Sym) -> bool:
    """A polynomial, plus proper fractions."""
    degrees = [_degrees(term, x) for term in addends(expr)]
    return is_collected(expr) and all(a is not None and b is not None and (not b or a < b) for a, b in degrees)


def is_in_partial_fractions(expr: Expr, x: Sym) -> bool:
    for term in addends(expr):
        above = _degrees(term, x)[0]
        bases = [base_and_exponent(factor)[0] for factor in term_of(term).bottom if x in factor.symbols]
        if len(bases) > 1 or above is None:
            return False
        if bases and not (above < (degree_in(bases[0], x) or 0) and (bases[0] is x or is_irreducible(bases[0]))):
            return False
    return is_divided(expr, x)


def has_split_logarithms(expr: Expr) -> bool:
    """No logarithm is of a product, a quotient or a power, or has a rational value."""
    for call in (node for node in walk(expr) if isinstance(node, Call) and node.name in LOGS):
        _, top, bottom = term_of(call.argument)
        if bottom or len(top) > 1 or rational(call) is not None:
            return False
        if isinstance(top[0], Pow) or (top[0].symbols and not is_prime_factor(top[0])):
            return False
    return True


def is_one_logarithm(expr: Expr) -> bool:
    """Or no logarithm at all, if it came to a number."""
    return expr.kinds.isdisjoint(LOGS) or (isinstance(expr, Call) and expr.name in LOGS)
