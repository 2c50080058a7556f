"""The value of an expression at one point: exact while it is rational, and to 120 digits once it isn't."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import cache, lru_cache, reduce
from operator import add, mul, neg
from typing import Any, TypeAlias

from abacist.solver.algebra.deadline import check_time
from abacist.solver.algebra.integers import exact_root
from abacist.solver.tree import (
    Add,
    Binomial,
    Call,
    Const,
    Derivative,
    Div,
    Expr,
    Factorial,
    Foreign,
    Integral,
    Limit,
    Mul,
    Neg,
    Num,
    Percent,
    Pow,
    Relation,
    Root,
    Sum,
    Sym,
    TooLargeError,
    UndefinedError,
    addends,
    ratio,
)

Value: TypeAlias = Any  # an int, a Fraction, or one of mpmath's numbers

DIGITS = 120
_MORE_DIGITS = (600, 12_000)  # the last is enough for the square of the largest number that the solver holds
_MAX_EXACT_BITS = 100_000
_MAX_EXACT_FACTORIAL = 5000
_MAX_GROWTH = 10**25  # of an exponent or an angle, which costs as many digits of the result
_EXACT = frozenset([int, Fraction])
_RECIPROCALS = {"sec": "cos", "csc": "sin", "sech": "cosh", "csch": "sinh", "coth": "tanh"}
_OF_RECIPROCAL = {"asec": "acos", "acsc": "asin", "acot": "atan"}
_SIGNS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


_digits = ContextVar("digits", default=DIGITS)


def context() -> Any:
    return _context(_digits.get())


@contextmanager
def more_digits(digits: int) -> Iterator[None]:
    token = _digits.set(digits)
    try:
        yield
    finally:
        _digits.reset(token)


@cache
def _context(digits: int) -> Any:
    """Ours alone, and never changed, so threads can share it. Rational problems never pay for the import."""
    import mpmath

    arithmetic = mpmath.MPContext()
    arithmetic.dps = digits
    return arithmetic


class UnevaluatedError(ArithmeticError):
    """An integral or the like may well have a value, so this must not pass for "undefined"."""

    def __init__(self, message: str = "a part of it can't be worked out as a number") -> None:
        super().__init__(message)


class Point:
    """Values for the symbols. Raises `UndefinedError` where a teacher would say "undefined"."""

    def __init__(self, values: dict[Sym, Value] | None = None, *, complex_allowed: bool = False) -> None:
        self._known: dict[Any, Value] = dict(values or {})
        self._gaps: dict[Expr, Value] = {}
        self._complex_allowed = complex_allowed
        self.has_cancelled = False  # something was too near zero to tell from it
        self.is_blurred = False  # something was too small to show beside the rest, so a zero may be false

    def value(self, expr: Expr) -> Value:
        if type(expr) is Num:
            return expr.value
        if (known := self._known.get(expr)) is None:
            known = self._known[expr] = self._compute(expr)
        return known

    def gap(self, relation: Expr) -> Value:
        if (known := self._gaps.get(relation)) is None:
            left, right = map(addends, relation.children)
            known = self._gaps[relation] = self._sum([*map(self.value, left), *(-self.value(term) for term in right)])
        return known

    def holds(self, relation: Relation) -> bool:
        gap = self.gap(relation)
        if relation.op in ("=", "!="):
            return (not gap) == (relation.op == "=")
        if gap.imag:
            raise UndefinedError("complex numbers have no order")
        return sign_of(gap) in _SIGNS[relation.op]

    def satisfies(self, *relations: Relation) -> bool:
        """Whether all are defined and true."""
        try:
            return all(map(self.holds, relations))
        except UndefinedError:
            return False

    def _sum(self, values: list[Value]) -> Value:
        if _EXACT.issuperset(map(type, values)):
            return reduce(add, values)
        terms = _rounded_terms(values)
        sizes = [*map(context().mag, terms)]
        result = _rounded_sum(terms, sizes)
        self.has_cancelled |= not result
        self.is_blurred |= bool(sizes) and min(sizes) < max(sizes) - _noise_bits()
        return result

    def _compute(self, expr: Expr) -> Value:
        if type(expr) is Add:
            return self._sum([*map(self.value, expr.children)])
        if operation := _ARITHMETIC.get(type(expr)):
            return operation(*map(self.value, expr.children))
        match expr:
            case Pow(base, exponent):
                return self._power(self.value(base), self.value(exponent), bool(exponent.symbols))
            case Call("log", argument):
                return divide(self._call("ln", self.value(argument)), self._call("ln", self.value(expr.base)))
            case Call(name, argument):
                return self._call(name, self.value(argument))
            case Percent(inner):
                return divide(self.value(inner), 100)
            case Factorial(inner):
                return _factorial(self.value(inner))
            case Binomial(top, bottom):
                return _binomial(self.value(top), self.value(bottom))
            case Const("pi" | "e" as name):
                return +getattr(context(), name)
            case Root(_, real, imaginary):
                return self._real(context().mpc(real, imaginary), "it is not a real number")
            case Const("i"):
                return self._real(context().mpc(0, 1), "i is not a real number")
        if isinstance(expr, Derivative | Integral | Limit | Sum | Foreign):
            raise UnevaluatedError
        raise UndefinedError("this has no numerical value")

    def _real(self, value: Value, complaint: str) -> Value:
        if not value.imag:
            return value.real
        if self._complex_allowed:
            return value
        raise UndefinedError(complaint)

    def _power(self, base: Value, exponent: Value, exponent_varies: bool) -> Value:
        if not base:
            if exponent.real < 0 or (exponent_varies and not exponent):
                raise UndefinedError("it would divide by zero")
            return 0 if exponent else 1
        if type(exponent) in _EXACT:
            if not base.imag and base.real < 0 and exponent.denominator % 2:
                return (-1 if exponent.numerator % 2 else 1) * self._power(-base.real, exponent, False)
            if type(base) in _EXACT and base > 0 and (exact := _exact_power(base, exponent)) is not None:
                return exact
        base = inexact(base)
        _limit(exponent * (abs(context().mag(base)) + 1))
        power = context().sqrt(base) if exponent == 0.5 else base ** inexact(exponent)
        self.is_blurred |= bool(exponent) and power == 1 and abs(base) != 1
        return self._real(_cleaned(power), "it would take an even root of a negative number")

    def _call(self, name: str, value: Value) -> Value:
        check_time()
        if name == "abs":
            return abs(value)
        if name in _RECIPROCALS:
            return divide(1, self._call(_RECIPROCALS[name], value))
        if name in _OF_RECIPROCAL:
            if name == "acot" and not value:
                return context().pi / 2
            return self._call(_OF_RECIPROCAL[name], divide(1, value))
        if name in ("tan", "cot"):
            sine, cosine = self._call("sin", value), self._call("cos", value)
            return divide(sine, cosine) if name == "tan" else divide(cosine, sine)
        if name in ("sin", "cos", "sinh", "cosh", "tanh"):
            _limit(value)
            result = getattr(context(), name)(inexact(value))
            if name in ("sin", "cos") and _is_noise(result, inexact(value)):
                self.has_cancelled = True
                return 0
            self.is_blurred |= bool(value) and abs(result) == 1 and (name == "tanh" or abs(value) < 1)
            return result
        edge = next((edge for edge in (1, -1) if equal(value, edge)), None)
        self.has_cancelled |= edge is not None and type(value) not in _EXACT
        value = edge or value
        result = getattr(context(), name)(inexact(value))
        complaint = "a logarithm needs a positive argument" if name == "ln" else "a function is outside its domain"
        if context().isinf(result):
            raise UndefinedError(complaint)
        return self._real(result, complaint)


def inexact(value: Value) -> Value:
    return context().mpf(value.numerator) / value.denominator if type(value) in _EXACT else value


def add_up(*values: Value) -> Value:
    if _EXACT.issuperset(map(type, values)):
        return reduce(add, values)
    terms = _rounded_terms(values)
    return _rounded_sum(terms, [*map(context().mag, terms)])


def _rounded_sum(terms: list[Value], sizes: list[int]) -> Value:
    result = context().fsum(terms)
    return 0 if not result or context().mag(result) < max(sizes) - _noise_bits() else _cleaned(result)


def _rounded_terms(values: Sequence[Value]) -> list[Value]:
    """The exact terms are added first, so that 1 + e^-1000 - 1 loses nothing."""
    exact = sum(value for value in values if type(value) in _EXACT)
    return [inexact(value) for value in (exact, *(value for value in values if type(value) not in _EXACT)) if value]


def _difference(first: Value, second: Value) -> Value:
    return first - second if type(first) in _EXACT and type(second) in _EXACT else add_up(first, -second)


def _multiply(*values: Value) -> Value:
    return reduce(mul, values)


def divide(top: Value, bottom: Value) -> Value:
    if not bottom:
        raise UndefinedError("it would divide by zero")
    if type(top) in _EXACT and type(bottom) in _EXACT:
        return ratio(top, bottom)
    return inexact(top) / inexact(bottom)


_ARITHMETIC: dict[type, Callable[..., Value]] = {Mul: _multiply, Neg: neg, Div: divide}


def sign_of(value: Value) -> int:
    return 1 if value.real > 0 else -1 if value.real < 0 else 0


def equal(first: Value, second: Value) -> bool:
    return not _difference(first, second)


def close(first: Value, second: Value, tolerance: float) -> bool:
    first, second = inexact(first), inexact(second)
    return bool(abs(first - second) <= tolerance * max(abs(first), abs(second)))


def accurate_value(expr: Expr, *, complex_allowed: bool = False) -> Value:
    """The value of a constant, worked out again with more digits while rounding may have swallowed it."""
    value = (point := Point(complex_allowed=complex_allowed)).value(expr)
    for digits in _MORE_DIGITS if "Root" not in expr.kinds else ():
        if not point.has_cancelled or (digits > _MORE_DIGITS[0] and not point.is_blurred):
            break
        with more_digits(digits):
            value = (point := Point(complex_allowed=complex_allowed)).value(expr)
        value = value if type(value) in _EXACT else +context().convert(value)
    return value


def as_root(value: Value) -> Root:
    """A number that is known only by its digits."""
    digits = context().nstr
    text = digits(value.real, 15) + (f" + ({digits(value.imag, 15)})*I" if value.imag else "")
    return Root(text, digits(value.real, DIGITS), digits(value.imag, DIGITS))


def slope(function: Callable[[Value], Value], at: Value, step: Fraction = Fraction(1, 10**22)) -> Value:
    """A derivative by central difference, good to about 40 digits, that owes nothing to the rules."""
    return divide(_difference(function(at + step), function(at - step)), 2 * step)


@lru_cache(maxsize=4096)
def constant_value(expr: Expr) -> Value | None:
    """The real value of an expression without symbols, or None."""
    try:
        return None if expr.symbols else accurate_value(expr)
    except (UndefinedError, UnevaluatedError):
        return None


def _factorial(value: Value) -> Value:
    """The gamma function fills the gaps, so that a formula with n! in it can be tested at any point."""
    if type(value) in _EXACT and value.denominator == 1:
        if value < 0:
            raise UndefinedError("a negative whole number has no factorial")
        if value <= _MAX_EXACT_FACTORIAL:
            return math.factorial(int(value))
    _limit(value)
    return context().gamma(inexact(value) + 1)


def _binomial(top: Value, bottom: Value) -> Value:
    if type(top) is int and type(bottom) is int and 0 <= top <= _MAX_EXACT_FACTORIAL:
        return math.comb(top, bottom) if bottom >= 0 else 0
    _limit(top)
    return context().binomial(inexact(top), inexact(bottom))


def _exact_power(base: Value, exponent: Value) -> Value | None:
    if (base.numerator.bit_length() + base.denominator.bit_length()) * abs(exponent) > _MAX_EXACT_BITS:
        return 1 if base == 1 else None
    if exponent.denominator != 1:
        top, bottom = (exact_root(part, exponent.denominator) for part in (base.numerator, base.denominator))
        if top is None or bottom is None:
            return None
        base = ratio(top, bottom)
    return base**exponent.numerator if exponent >= 0 else ratio(1, base**-exponent.numerator)


def _noise_bits() -> int:
    """A sum this much smaller than its terms is rounding error, and so is zero."""
    return context().prec * 2 // 3


def _is_noise(result: Value, beside: Value) -> bool:
    return bool(context().mag(result) < context().mag(beside) - _noise_bits())


def _cleaned(value: Value) -> Value:
    return value.real if value.imag and _is_noise(value.imag, value.real) else value


def _limit(value: Value) -> None:
    if abs(value) > _MAX_GROWTH:
        raise TooLargeError("a number is too large")
