"""Where an expression is heading, judged from its values very near a point or very far out.

This owes nothing to the rules or to SymPy, so it checks them both. `precise.Point` can't serve: it has 120 digits and
refuses huge numbers, and here x may be 10^512.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from abacist.solver.algebra.deadline import check_time
from abacist.solver.tree import (
    INFINITY,
    TRIG,
    Add,
    Binomial,
    Call,
    Const,
    Div,
    Expr,
    Factorial,
    Limit,
    Mul,
    Neg,
    Num,
    Pow,
    Sym,
    TooLargeError,
    UndefinedError,
    literal,
    walk,
)

_QUICK, _SLOW, _MODEST = (8, 16, 32), (32, 128, 512), (1, 2, 3)  # how near, in powers of ten
_MAX_BITS = 6000  # of the argument of an exponential or a sine


class Path(NamedTuple):
    """How each `Limit` in an expression is approached. A node's own side comes before `side`."""

    side: int = 1
    whole: bool = False  # through whole numbers, as in a sequence
    turn: int = 0  # picks one of many points that are about equally near


@cache
def arithmetic(digits: int) -> Any:
    import mpmath

    context = mpmath.MPContext()
    context.dps = digits
    return context


def letter_values(*exprs: Expr) -> dict[Sym, Fraction]:
    """Positive values that are nothing special. Each depends only on its letter's name."""
    symbols = frozenset[Sym]().union(*(expr.symbols for expr in exprs))
    return {symbol: 1 + Fraction(1 + 37 * sum(map(ord, symbol.name)) % 100, 101) for symbol in symbols}


def value_at(expr: Expr, values: Mapping[Sym, Any], digits: int) -> Any:
    """The real value, to that many digits. Letters without a value get one from `letter_values`."""
    return _Evaluator(arithmetic(digits), 0, Path()).value(expr, {**letter_values(expr), **values})


@lru_cache(maxsize=2048)
def estimate(expr: Expr, nearness: int, path: Path) -> Any:
    """The value with each `Limit` read off at about 10^-nearness from its point."""
    digits = 60 + nearness * (12 if nearness <= _QUICK[-1] else 4)
    return _Evaluator(arithmetic(digits), nearness, path).value(expr, letter_values(expr))


def is_defined_along(expr: Expr, path: Path) -> bool:
    try:
        estimate(expr, _QUICK[1], path)
    except TooLargeError:
        pass
    except UndefinedError:
        return False
    return True


def sign_along(node: Limit, path: Path) -> int:
    """The sign that the body keeps near the point, or 0 if it keeps none."""
    values = [estimate(node, _QUICK[-1], each) for each in _turns(node, path, 12)]
    return 1 if min(values) > 0 else -1 if max(values) < 0 else 0


def tends_to(expr: Expr, target: Expr, path: Path) -> bool:
    """Whether the values bear out that the expression, which holds a `Limit`, equals a number or ±∞."""
    try:
        return all(_follows_trend(expr, target, each) for each in _turns(expr, path, 4))
    except UndefinedError:
        return False


def keeps_swinging(node: Limit, path: Path) -> bool:
    """Whether the values stay spread out however near the point, and don't all run off the same way."""
    rounds = [[estimate(node, nearness, path._replace(turn=turn)) for turn in range(24)] for nearness in _QUICK]
    spreads = [max(values) - min(values) for values in rounds]
    is_escaping = min(map(abs, rounds[-1])) > 100 * max(map(abs, rounds[0])) and min(rounds[-1]) * max(rounds[-1]) > 0
    return (
        not is_escaping and min(spreads) > 1e-30 and all(later > 0.2 * earlier for earlier, later in pairwise(spreads))
    )


def may_swing(expr: Expr) -> bool:
    """Whether it holds a sine or the like, or a varying power that may have a negative base."""
    return not expr.kinds.isdisjoint(TRIG) or any(
        isinstance(node, Pow) and node.exponent.symbols and "Neg" in node.base.kinds for node in walk(expr)
    )


def _turns(expr: Expr, path: Path, count: int) -> Iterator[Path]:
    return (path._replace(turn=turn) for turn in range(count if may_swing(expr) else 1))


def _follows_trend(expr: Expr, target: Expr, path: Path) -> bool:
    try:
        return _fits(expr, target, path, _QUICK) or _fits(expr, target, path, _SLOW)
    except TooLargeError:  # only towers such as e^(e^x) get here, and they show their hand early
        return _fits(expr, target, path, _MODEST)


def _fits(expr: Expr, target: Expr, path: Path, scales: tuple[int, ...]) -> bool:
    if "oo" in target.kinds:
        first, second, third = ((1 if target is INFINITY else -1) * estimate(expr, k, path) for k in scales)
        if scales is _SLOW:  # what settles down, even as slowly as 1/√(ln x), gains less and less
            return bool(third - second > 0.7 * (second - first) > 0)
        return bool(third > 1000 * abs(second) and second > first)
    first, second, third = (abs(estimate(expr - target, k, path)) for k in scales)
    if scales is _SLOW:  # the gap must shrink, and settle down as it does, or it may just be passing through
        return bool(third < 0.85 * second < 0.85**2 * first and second - third < 0.8 * (first - second) and third < 1e3)
    return bool(third < 1e-100 or third < 1e-6 * min(first, 1e-3))


class _Evaluator(NamedTuple):
    context: Any
    nearness: int
    path: Path

    def value(self, expr: Expr, values: Mapping[Sym, Any]) -> Any:
        check_time()
        if isinstance(expr, Limit):
            return self.value(expr.body, {**values, expr.variable: self._near(expr, values)})
        parts = [self.value(child, values) for child in expr.children]
        try:
            result = self._apply(expr, parts, values)
        except (ZeroDivisionError, ValueError):
            raise UndefinedError("it would divide by zero") from None
        if result.imag or not self.context.isfinite(result):
            raise UndefinedError("it has no real value")
        return result.real

    def _near(self, node: Limit, values: Mapping[Sym, Any]) -> Any:
        turn = self.path.turn
        far = self.context.mpf(10**self.nearness + turn)
        if not self.path.whole:
            far += self.context.ln2 * (turn + 1)
        if "oo" in node.point.kinds:
            return far if node.point is INFINITY else -far
        return self.value(node.point, values) + {"+": 1, "-": -1, "": self.path.side}[node.side] / far

    def _apply(self, expr: Expr, parts: list[Any], values: Mapping[Sym, Any]) -> Any:
        context = self.context
        match expr:
            case Num(value):
                return context.convert(value)
            case Sym():
                return context.convert(values[expr])
            case Const("pi" | "e" as name):
                return +getattr(context, name)
            case Add():
                return context.fsum(parts)
            case Mul():
                return context.fprod(parts)
            case Neg():
                return -parts[0]
            case Div():
                return parts[0] / parts[1]
            case Pow(_, exponent):
                return self._power(parts[0], parts[1], literal(exponent))
            case Factorial():
                return context.factorial(self._modest(parts[0]))
            case Binomial():
                return context.binomial(*map(self._modest, parts))
            case Call("abs"):
                return abs(parts[0])
            case Call("ln" | "log"):
                return context.log(*parts)
            case Call(name):
                return getattr(context, name)(parts[0] if name.startswith("a") else self._modest(parts[0]))
        raise UndefinedError("this has no numerical value")

    def _power(self, base: Any, exponent: Any, exact: Any) -> Any:
        if base < 0 and exact is not None and exact.denominator % 2:
            return (-1) ** (exact.numerator % 2) * self._power(-base, exponent, exact)
        if base < 0 and self.context.isint(self._modest(exponent)):
            return (-1) ** (int(exponent) % 2) * self._power(-base, exponent, exact)
        if base <= 0 or (exact is not None and abs(exact) < 10**6):
            return base**exponent
        return self.context.exp(self._modest(exponent * self.context.ln(base)))

    def _modest(self, value: Any) -> Any:
        if self.context.mag(value) > _MAX_BITS:
            raise TooLargeError("a number is too large")
        return value
