"""Every real zero of a function, as a number, with a proof that there are no others.

Interval arithmetic rules out most of the line. On what is left, the function only rises or only falls between the zeros
of its derivative, so the signs at those points tell where it crosses zero.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from abacist.solver.algebra.deadline import check_time
from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.exact_values import in_sine_and_cosine
from abacist.solver.algebra.factoring import as_fraction, factorise
from abacist.solver.algebra.intervals import enclose
from abacist.solver.algebra.limits import limit
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.precise import (
    DIGITS,
    Point,
    Value,
    as_root,
    constant_value,
    context,
    equal,
    inexact,
    more_digits,
    sign_of,
)
from abacist.solver.algebra.signs import is_never_zero, is_positive
from abacist.solver.analysis.number_line import in_order, simplest_between
from abacist.solver.answers import InconclusiveError
from abacist.solver.tree import (
    INFINITY,
    TRIG,
    Add,
    Call,
    E,
    Expr,
    Pow,
    Sym,
    UndefinedError,
    addends,
    calls,
    ln,
    number,
    rewrite,
    total,
    walk,
)

Window: TypeAlias = tuple[float, float]
WHOLE_LINE: Window = (-math.inf, math.inf)

_REACH = 1e12  # beyond this, each side of the line is one piece
_MOST_BOXES = 4000
_MOST_STRETCHES = 150
_MAX_DEPTH = 5


class UnprovedError(InconclusiveError):
    def __init__(self, message: str = "it couldn't be shown that no root was missed") -> None:
        super().__init__(message)


class _End(NamedTuple):
    """An end of a stretch: its place, which is None if it is infinite, and the function's sign there or nearby."""

    at: Value | None
    sign: int
    is_reached: bool  # the function has a value at the end itself


def vanishing_factors(expr: Expr, x: Sym) -> list[Expr]:
    """The factors of the numerator that might be zero. Between them they have all the zeros of the expression."""
    found: list[Expr] = []
    for part in _numerator_factors(expr):
        found += _numerator_factors(as_fraction(rewrite(part, _without_poles))[0]) if x in part.symbols else []
    found = [base.argument if isinstance(base, Call) and base.name == "abs" else base for base in found]
    return [base for base in dict.fromkeys(found) if x in base.symbols and not is_never_zero(base)]


def _numerator_factors(expr: Expr) -> list[Expr]:
    factors = factorise(expr)
    if not factors.coefficient or any(constant_value(base) == 0 for base in factors.powers):
        raise UnprovedError("the equation seems to hold on a whole interval")
    return [base for base, power in factors.powers.items() if isinstance(power, Expr) or power > 0]


def _without_poles(node: Expr) -> Expr | None:
    if isinstance(node, Call):
        return in_sine_and_cosine(node) if node.name in TRIG else node
    return None


def isolated_zeros(expr: Expr, x: Sym, window: Window = WHOLE_LINE, depth: int = 0) -> list[Expr]:
    """Points that include every zero in the window, or `UnprovedError`."""
    # A negative number has powers at scattered exponents only, which intervals can't follow.
    powers = (node for node in walk(expr) if isinstance(node, Pow) and node.exponent.symbols)
    if expr.symbols - {x} or any(not is_positive(node.base) for node in powers):
        raise UnprovedError
    found: list[Expr] = []
    for factor in vanishing_factors(expr, x):
        if parts := linear_parts(factor, x):
            found.append(tidy(-parts[1] / parts[0]))
            continue
        for stretch in _suspect_stretches(factor, x, window):
            if depth > _MAX_DEPTH or (math.inf in map(abs, stretch) and calls(factor, TRIG, x)):
                raise UnprovedError
            found += _zeros_within(factor, x, stretch, depth)
    return found


def _suspect_stretches(expr: Expr, x: Sym, window: Window) -> list[Window]:
    """Outside these the expression is not zero."""
    sizes = 10 ** np.arange(-12, math.log10(_REACH), 0.5) * 1.0137
    ends = np.unique(np.clip([*window, *-sizes, *sizes], *window))
    low, high = ends[:-1], ends[1:]
    for _ in range(14):
        check_time()
        suspect = _may_be_zero(expr, x, low, high)
        low, high = low[suspect], high[suspect]
        is_wide = np.isfinite(high - low) & (high - low > 1e-9 * np.abs(low) + 1e-11)
        if not 0 < is_wide.sum() < _MOST_BOXES / 8:
            break
        cuts = np.linspace(low[is_wide], high[is_wide], 9, axis=1)
        low, high = (np.sort([*old[~is_wide], *new.flat]) for old, new in ((low, cuts[:, :-1]), (high, cuts[:, 1:])))
    if not low.size:
        return []
    gaps = low[1:] > high[:-1]
    if gaps.sum() > _MOST_STRETCHES:
        raise UnprovedError
    return list(zip(low[np.r_[True, gaps]].tolist(), high[np.r_[gaps, True]].tolist(), strict=True))


def _may_be_zero(expr: Expr, x: Sym, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Where terms overflow or underflow, dividing by the largest can still show the sign."""
    bounds = enclose(expr, x, low, high)
    suspect = bounds.may_be_zero
    size = np.maximum(-bounds.low, bounds.high)
    extreme = suspect & ((size < 1e-290) | (size > 1e290))
    for term in addends(expr)[:8] if extreme.any() else ():
        quotient = rewrite(total(_over(each, term) for each in addends(expr)), lambda node: _collected(node, x))
        is_safe = is_never_zero(term) | ~enclose(term, x, low, high).may_be_zero
        suspect &= ~(extreme & is_safe & ~enclose(quotient, x, low, high).may_be_zero)
    return suspect


def _over(top: Expr, bottom: Expr) -> Expr:
    """In base e, so that exponentials cancel."""

    def change(node: Expr) -> Expr | None:
        is_other = isinstance(node, Pow) and node.exponent.symbols and node.base is not E
        return E ** (node.children[1] * ln(node.children[0])) if is_other else None

    return tidy(rewrite(tidy(top / bottom), change))


def _collected(node: Expr, x: Sym) -> Expr | None:
    """With x only once, a linear expression has tight bounds."""
    return parts[0] * x + parts[1] if isinstance(node, Add) and (parts := linear_parts(node, x)) else None


def _zeros_within(expr: Expr, x: Sym, stretch: Window, depth: int) -> Iterator[Expr]:
    edges = [edge.difference for edge in restrictions(expr)]
    edges += [call.argument for call in calls(expr, ["abs", "acot"], x)]
    first, last = (number(Fraction(at)) if math.isfinite(at) else INFINITY if at > 0 else -INFINITY for at in stretch)
    corners = _within([point for edge in edges for point in isolated_zeros(edge, x, stretch, depth + 1)], stretch)
    turns = []
    for low, high in pairwise([first, *corners, last]):
        with suppress(UndefinedError):
            smooth = _without_bars(expr, Point({x: simplest_between(constant_value(low), constant_value(high))}))
            turns += isolated_zeros(derivative(smooth, x), x, stretch, depth + 1)
    inside = _within(corners + turns, stretch)
    for point in (first, *inside, last):
        with suppress(UndefinedError):
            if (at := constant_value(point)) is not None and not _sign_at(expr, x, at):
                yield point
    for low, high in pairwise([first, *inside, last]):
        with suppress(UndefinedError):  # the whole of this part is then outside the domain
            _sign_at(expr, x, simplest_between(constant_value(low), constant_value(high)))
            start, end = _end(expr, x, low, 1), _end(expr, x, high, -1)
            if start.sign * end.sign < 0:
                root = _crossing(expr, x, start, end)
                if any(each.at is not None and equal(each.at, constant_value(root)) for each in (start, end)):
                    raise UnprovedError("a root is too close to the edge of the domain to tell them apart")
                yield root


def _within(points: list[Expr], stretch: Window) -> list[Expr]:
    return [point for point, value in in_order(points) if stretch[0] < value < stretch[1]]


def _without_bars(expr: Expr, point: Point) -> Expr:
    """The formula that it follows between the two corners round this point."""

    def change(node: Expr) -> Expr | None:
        if isinstance(node, Call) and node.name == "abs":
            return sign_of(point.value(node.argument)) * _without_bars(node.argument, point)
        return None

    return rewrite(expr, change)


def _sign_at(expr: Expr, x: Sym, at: Value) -> int:
    if 1e3 < abs(at) < 1e300:  # out here bounds are quicker than digits, and they don't overflow
        bounds = enclose(expr, x, *np.sort(np.float64(at) * np.array([1 - 1e-15, 1 + 1e-15])))
        if bounds.is_empty:
            raise UndefinedError
        if not bounds.may_be_zero and not restrictions(expr):
            return int(np.sign(bounds.low))
    point = Point({x: at})
    sign = sign_of(point.value(expr))
    if not sign and point.is_blurred:
        raise UnprovedError
    return sign


def _end(expr: Expr, x: Sym, point: Expr, side: int) -> _End:
    at = constant_value(point)
    if at is not None and not calls(expr, ["acot"], x):
        with suppress(UndefinedError):
            return _End(at, _sign_at(expr, x, at), True)
    try:
        value = limit(expr, x, point, side)
    except ArithmeticError:
        raise UnprovedError from None
    if value is not None and "oo" in value.kinds:
        return _End(at, 1 if value is INFINITY else -1, False)
    if value is None or (size := constant_value(value)) is None:
        raise UnprovedError
    return _End(at, sign_of(size), False)


def _crossing(expr: Expr, x: Sym, start: _End, end: _End) -> Expr:
    """The one zero between ends of opposite sign, by Newton's method within a shrinking bracket."""
    middle = simplest_between(start.at, end.at)
    if not (sign := _sign_at(expr, x, middle)):
        return number(middle)
    slope = derivative(expr, x)
    with more_digits(DIGITS + 80):
        mp = context()
        other, direction = (end, 1) if sign == start.sign else (start, -1)
        low, high = sorted([mp.convert(middle), _reached(expr, x, other, mp.convert(middle), direction)])
        at = (low + high) / 2
        for turn in range(2000):
            point = Point({x: at})
            if not (value := point.value(expr)) or high - low < abs(at) / 10 ** (DIGITS + 20):
                simple = Fraction(mp.nstr(at, 40)).limit_denominator(10**6) if 1e-6 < abs(at) < 1e20 else 0
                return number(simple) if mp.almosteq(at, mp.convert(simple), 1e-100, 0) else as_root(at)
            low, high = (at, high) if sign_of(value) == start.sign else (low, at)
            is_wide = low * high > 0 and not 0.25 < low / high < 4
            guess = mp.sign(low) * mp.sqrt(low * high) if is_wide else (low + high) / 2
            with suppress(ArithmeticError):
                newton = at - value / inexact(point.value(slope))
                guess = newton if low < newton < high and not is_wide and turn % 8 != 7 else guess
            at = guess
    raise UnprovedError


def _reached(expr: Expr, x: Sym, end: _End, middle: Value, direction: int) -> Value:
    """A point that has the end's sign, going ever faster towards an end at which the function has no value."""
    if end.is_reached:
        return context().convert(end.at)
    for power in range(14):
        size = context().ldexp(1, 2**power)
        at = middle + direction * size if end.at is None else (middle - end.at) / size + end.at
        with suppress(UndefinedError):
            if _sign_at(expr, x, at) == end.sign:
                return at
    raise UnprovedError
