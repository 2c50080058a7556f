"""The limit laws: what a sum, product, power or function tends to, given what its parts tend to."""

import math
from functools import lru_cache
from itertools import product as pairs
from typing import NamedTuple, TypeAlias

from abacist.solver.algebra.limits import UnknownLimitError, limit
from abacist.solver.algebra.normal import expand, rational, tidy
from abacist.solver.algebra.precise import Point, constant_value
from abacist.solver.algebra.signs import signs
from abacist.solver.algebra.trends import Path, letter_values, sign_along
from abacist.solver.tree import (
    INFINITY,
    ONE,
    PI,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Factorial,
    Limit,
    Mul,
    Neg,
    Pow,
    Sym,
    UndefinedError,
    substitute,
)

_AT_INFINITY = {"atan": PI / 2, "asec": PI / 2, "tanh": ONE, "coth": ONE} | dict.fromkeys(
    ["sech", "csch", "acot", "acsc"], ZERO
)
_UNBOUNDED = frozenset(["ln", "log", "abs", "sinh", "cosh", "asinh", "acosh"])


class Approach(NamedTuple):
    """x nears the point from above (1) or below (-1), through whole numbers if it counts a sequence."""

    x: Sym
    point: Expr
    side: int
    whole: bool = False

    @property
    def path(self) -> Path:
        return Path(self.side, self.whole)

    def limit_of(self, body: Expr) -> Limit:
        return Limit(body, self.x, self.point, "")


class Bounded(NamedTuple):
    """It may have no limit, but it stays between these."""

    low: float
    high: float


Tendency: TypeAlias = Expr | Bounded  # an expression is a number, not yet tidied, or ±INFINITY


class IndeterminateError(ArithmeticError):
    """The laws don't settle it. `form` is as a book writes it, such as 0/0, or is empty."""

    def __init__(self, form: str = "") -> None:
        super().__init__("a limit is beyond the rules")
        self.form = form


def is_infinite(value: Tendency) -> bool:
    return value is INFINITY or value is Neg(INFINITY)


def is_number(value: Tendency) -> bool:
    return isinstance(value, Expr) and not is_infinite(value)


def is_zero(value: Tendency) -> bool:
    """With letters in it, whether it is zero for values of them that are nothing special."""
    return isinstance(value, Expr) and not is_infinite(value) and not Point(letter_values(value)).value(value)


@lru_cache(maxsize=2048)
def by_laws(expr: Expr, at: Approach) -> Tendency:
    """Raises `IndeterminateError` if any part of it is beyond the laws."""
    if at.x not in expr.symbols or expr is at.x:
        return at.point if expr is at.x else expr
    return combine(expr, [by_laws(child, at) for child in expr.children], at)


def from_parts(expr: Expr, at: Approach) -> Tendency:
    """By one law, with each part's limit found by any means."""
    return combine(expr, [tendency(child, at) for child in expr.children], at) if expr.children else by_laws(expr, at)


@lru_cache(maxsize=2048)
def tendency(expr: Expr, at: Approach) -> Tendency:
    """By the laws, or else by comparing rates of growth. It guides the rules, and is never shown as working."""
    try:
        return from_parts(expr, at) if at.x in expr.symbols else expr
    except IndeterminateError:
        try:
            found = limit(expr, at.x, at.point, at.side)
        except (UnknownLimitError, UndefinedError):
            found = None
        if found is None:
            raise IndeterminateError from None
        return found


def with_infinities(expr: Expr) -> Expr:
    """Arithmetic on limits that have been found, such as e^(-∞)."""
    if is_infinite(expr) or "oo" not in expr.kinds:
        return expr
    value = combine(expr, [with_infinities(child) for child in expr.children], None)
    if isinstance(value, Bounded):
        raise IndeterminateError
    return value


def combine(expr: Expr, parts: list[Tendency], at: Approach | None) -> Tendency:
    match expr:
        case Add():
            return _sum(parts)
        case Neg():
            return Neg(parts[0]) if is_number(parts[0]) else _product([-ONE, *parts])
        case Mul():
            return _product(parts)
        case Div(_, bottom):
            return _quotient(parts[0], parts[1], bottom, at)
        case Pow(_, exponent) if not (exponent.symbols and at and at.x in exponent.symbols) and is_number(parts[1]):
            return _fixed_power(expr, parts[0], parts[1], at)  # type: ignore[arg-type]
        case Pow():
            return _varying_power(expr, parts[0], parts[1])
        case Call():
            return _function(expr, parts, at)
        case Factorial() if parts[0] is INFINITY:
            return INFINITY
    raise IndeterminateError


def sign_of_tendency(value: Tendency) -> int:
    if isinstance(value, Bounded):
        found = {1} if value.low > 0 else {-1} if value.high < 0 else set()
    else:
        found = {1 if value is INFINITY else -1} if is_infinite(value) else set(signs(tidy(value)))
    if len(found) != 1:
        raise IndeterminateError
    return found.pop()


def sign_near(expr: Expr, at: Approach | None) -> int:
    """The sign that it keeps on the way to the point."""
    if at is None:
        raise IndeterminateError
    if expr.symbols | at.point.symbols != {at.x} and not is_infinite(at.point):
        expr, at = expand(substitute(expr, {at.x: at.point + at.x})), at._replace(point=ZERO)
    found = ({sign_along(at.limit_of(expr), at.path)} if expr.symbols == {at.x} else set(signs(expr))) - {0}
    if len(found) != 1:
        raise IndeterminateError
    return found.pop()


def _infinity(sign: int) -> Expr:
    return INFINITY if sign > 0 else -INFINITY


def _bounds(value: Tendency) -> Bounded:
    if isinstance(value, Bounded):
        return value
    if (size := constant_value(value)) is None:
        raise IndeterminateError
    return Bounded(float(size), float(size))


def _sum(parts: list[Tendency]) -> Tendency:
    if infinite := {part for part in parts if is_infinite(part)}:
        if len(infinite) > 1:
            raise IndeterminateError("∞ - ∞")
        return infinite.pop()
    if all(map(is_number, parts)):
        return Add(*parts)
    return Bounded(*map(sum, zip(*map(_bounds, parts), strict=True)))


def _product(parts: list[Tendency]) -> Tendency:
    if all(map(is_number, parts)):
        return Mul(*parts)
    if any(map(is_infinite, parts)):
        if any(map(is_zero, parts)):
            raise IndeterminateError("0·∞")
        return _infinity(math.prod(map(sign_of_tendency, parts)))
    if any(map(is_zero, parts)):
        return ZERO
    corners = [math.prod(corner) for corner in pairs(*map(_bounds, parts))]
    return Bounded(min(corners), max(corners))


def _quotient(top: Tendency, bottom: Tendency, written: Expr, at: Approach | None) -> Tendency:
    if is_infinite(bottom):
        if is_infinite(top):
            raise IndeterminateError("∞/∞")
        return ZERO
    if is_zero(bottom):
        if is_zero(top):
            raise IndeterminateError("0/0")
        return _infinity(sign_of_tendency(top) * sign_near(written, at))
    if isinstance(bottom, Bounded):
        sign_of_tendency(bottom)  # it must keep clear of zero
        return _product([top, Bounded(1 / bottom.high, 1 / bottom.low)])
    return Div(top, bottom) if is_number(top) else _product([top, 1 / bottom])


def _fixed_power(expr: Expr, base: Tendency, exponent: Expr, at: Approach | None) -> Tendency:
    if isinstance(base, Bounded):
        power = rational(exponent)
        if power is None or not (base.low > 0 or (isinstance(power, int) and power > 0)):
            raise IndeterminateError
        values = [end ** float(power) for end in base] + [0.0] * (base.low < 0 < base.high)
        return Bounded(min(values), max(values))
    if is_number(base) and not is_zero(base):
        return Pow(base, exponent)
    if (sign := sign_of_tendency(exponent)) == 0:
        return ONE
    if is_zero(base) == (sign > 0):
        return Pow(base, exponent) if sign > 0 else ZERO
    if base is INFINITY:
        return INFINITY
    return _infinity(sign_near(expr, at))


def _varying_power(expr: Pow, base: Tendency, exponent: Tendency) -> Tendency:
    if isinstance(base, Bounded):
        raise IndeterminateError
    if isinstance(exponent, Bounded):
        if (fixed := _bounds(base).low) <= 0:
            raise IndeterminateError
        return Bounded(*sorted(fixed**end for end in exponent))
    if is_zero(exponent) and (base is INFINITY or is_zero(base)):
        raise IndeterminateError("∞^0" if base is INFINITY else "0^0")
    if base is INFINITY or is_zero(base):
        return INFINITY if (sign_of_tendency(exponent) > 0) == (base is INFINITY) else ZERO
    if is_number(exponent) and is_number(base):
        return Pow(base, exponent)
    if (size := constant_value(base)) is None:
        raise IndeterminateError
    if is_zero(base - 1):
        if expr.base.symbols:
            raise IndeterminateError("1^∞")
        return ONE
    if size == -1 and not expr.base.symbols:
        return Bounded(-1, 1)
    if size != -1 and (abs(size) < 1) == (exponent is INFINITY):
        return ZERO
    if size < 0:
        raise IndeterminateError
    return INFINITY


def _function(call: Call, parts: list[Tendency], at: Approach | None) -> Tendency:
    inside, name = parts[0], call.name
    if not all(map(is_number, parts[1:])):
        raise IndeterminateError
    if name in ("sin", "cos") and not is_number(inside):
        return Bounded(-1, 1)
    if isinstance(inside, Bounded):
        if name != "abs":
            raise IndeterminateError
        return Bounded(max(inside.low, -inside.high, 0), max(map(abs, inside)))
    if is_infinite(inside):
        if name in _AT_INFINITY:
            is_negated = inside is not INFINITY and name in ("atan", "tanh", "coth")
            return -_AT_INFINITY[name] if is_negated else _AT_INFINITY[name]
        if name not in _UNBOUNDED:
            raise IndeterminateError
        return INFINITY if inside is INFINITY and name != "log" else _infinity(sign_near(call, at))
    if name == "acot" and is_zero(inside):  # it jumps there
        return sign_near(call.argument, at) * PI / 2
    value = Call(name, *parts)
    try:
        is_zero(value)
    except UndefinedError:  # it is defined on the way, so this is a pole
        return _infinity(sign_near(call, at))
    return value
