"""Signs that can be seen from an expression's shape, for real values of its symbols."""

from functools import lru_cache

from abacist.solver.algebra.precise import constant_value, sign_of
from abacist.solver.tree import Add, Call, Div, Expr, Mul, Neg, Num, Pow, Rational, literal, magnitude, total

ANY = frozenset([-1, 0, 1])
_WAVES = ("sin", "cos")


@lru_cache(maxsize=2048)
def signs(expr: Expr) -> frozenset[int]:
    """Every sign that it might have where it is defined."""
    if not expr.symbols:
        return ANY if (value := constant_value(expr)) is None else frozenset([sign_of(value)])
    match expr:
        case Neg(inner):
            return frozenset(-sign for sign in signs(inner))
        case Add(terms):
            constant = total(term for term in terms if not term.symbols)
            if not expr.kinds.isdisjoint(_WAVES) and (found := _beside_waves(constant, terms)):
                return found
            parts = [signs(constant), *(signs(term) for term in terms if term.symbols)]
            seen = frozenset().union(*parts)
            return ANY if {-1, 1} <= seen else seen if all(0 in part for part in parts) else seen - {0}
        case Mul(factors):
            return _of_product([signs(factor) for factor in factors])
        case Div(top, bottom):
            return _of_product([signs(top), signs(bottom) - {0}])
        case Pow(base, exponent):
            return _of_power(signs(base), exponent)
        case Call("abs", argument):
            return frozenset(map(abs, signs(argument)))
        case Call("cosh" | "sech"):
            return frozenset([1])
    return ANY


def is_positive(expr: Expr) -> bool:
    return signs(expr) == {1}


def is_negative(expr: Expr) -> bool:
    return signs(expr) == {-1}


def is_never_negative(expr: Expr) -> bool:
    return -1 not in signs(expr)


def is_never_zero(expr: Expr) -> bool:
    return 0 not in signs(expr)


def _beside_waves(constant: Expr, terms: tuple[Expr, ...]) -> frozenset[int] | None:
    """2 + cos x has the sign of 2, since a wave stays between -1 and 1."""
    heights = [_height(term) for term in terms if term.symbols]
    if (
        (level := literal(constant))
        and None not in heights
        and (room := magnitude(level) - sum(filter(None, heights))) >= 0
    ):
        return frozenset([sign_of(level), *[0] * (not room)])
    return None


def _height(term: Expr) -> Rational | None:
    match term:
        case Call("sin" | "cos"):
            return 1
        case Neg(inner):
            return _height(inner)
        case Mul((Num(size), Call("sin" | "cos"))):
            return size
    return None


def _of_product(parts: list[frozenset[int]]) -> frozenset[int]:
    result = frozenset([1])
    for part in parts:
        result = frozenset(first * second for first in result for second in part)
    return result


def _of_power(base: frozenset[int], exponent: Expr) -> frozenset[int]:
    power = literal(exponent)
    if not power:
        return base if base == {1} else ANY
    if power < 0:
        base -= {0}
    return base if power.numerator % 2 and power.denominator % 2 else frozenset(map(abs, base))
