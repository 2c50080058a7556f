"""Bounds on an expression over whole intervals, many at once. Unlike samples, they leave no room for a narrow spike.

Each operation is widened by more than floats can round it, so the true values are always inside.
"""

import math
import sys
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from abacist.solver.algebra.sampled import sample
from abacist.solver.tree import (
    ONE,
    PI,
    Add,
    Call,
    Const,
    Div,
    E,
    Expr,
    Mul,
    Neg,
    Num,
    Pow,
    Rational,
    Root,
    Sym,
    literal,
)

_SLACK = 1e-13
_TINY, _HUGE = sys.float_info.min, sys.float_info.max
_RECIPROCALS = {"sec": "cos", "csc": "sin", "cot": "tan", "sech": "cosh", "csch": "sinh", "coth": "tanh"}
_OF_RECIPROCAL = {"asec": "acos", "acsc": "asin", "acot": "atan"}
# Each function that only rises or only falls, with its domain and the least value that it takes.
_MONOTONIC: dict[str, tuple[Callable[[Any], Any], float, float, float]] = {
    "exp": (np.exp, -math.inf, math.inf, 0),
    "ln": (np.log, 0, math.inf, -math.inf),
    "asin": (np.arcsin, -1, 1, -math.inf),
    "acos": (np.arccos, -1, 1, 0),
    "atan": (np.arctan, -math.inf, math.inf, -math.inf),
    "sinh": (np.sinh, -math.inf, math.inf, -math.inf),
    "tanh": (np.tanh, -math.inf, math.inf, -math.inf),
    "asinh": (np.arcsinh, -math.inf, math.inf, -math.inf),
    "acosh": (np.arccosh, 1, math.inf, 0),
    "atanh": (np.arctanh, -1, 1, -math.inf),
}


class Bounds(NamedTuple):
    """They cover the part of each interval on which the expression is defined."""

    low: Any
    high: Any
    is_empty: Any = False  # there is no such part

    @property
    def may_be_zero(self) -> Any:
        return (self.low <= 0) & (self.high >= 0) & ~np.asarray(self.is_empty)


def enclose(expr: Expr, x: Sym, low: Any, high: Any) -> Bounds:
    """x is the only letter."""
    with np.errstate(all="ignore"):
        return Bounds(*np.broadcast_arrays(*_bounds(expr, {x: Bounds(low, high)}), low)[:3])


def _bounds(expr: Expr, known: dict[Expr, Bounds]) -> Bounds:
    if expr not in known:
        known[expr] = _compute(expr, known)
    return known[expr]


def _compute(expr: Expr, known: dict[Expr, Bounds]) -> Bounds:
    parts = [_bounds(child, known) for child in expr.children]
    match expr:
        case Num() | Const() | Root():
            return _widened(value := sample(expr, {}), value)
        case Add():
            return reduce(lambda a, b: _widened(a.low + b.low, a.high + b.high, a.is_empty | b.is_empty), parts)
        case Neg():
            return Bounds(-parts[0].high, -parts[0].low, parts[0].is_empty)
        case Mul():
            return reduce(_product, parts)
        case Div():
            return _product(parts[0], _reciprocal(parts[1]))
        case Pow(_, exponent) if (power := literal(exponent)) is not None:
            return _power(parts[0], power)
        case Pow(base):
            return _call("exp", parts[1] if base is E else _product(parts[1], _call("ln", parts[0])))
        case Call("log"):
            return _product(_call("ln", parts[0]), _reciprocal(_call("ln", parts[1])))
        case Call("cos", angle):
            return _bounds(Call("sin", angle + PI / 2), known)
        case Call("tan", angle):
            return _bounds(Call("sin", angle) / Call("cos", angle), known)
        case Call(name, argument) if name in _RECIPROCALS:
            return _bounds(ONE / Call(_RECIPROCALS[name], argument), known)
        case Call(name, argument) if name in _OF_RECIPROCAL:
            return _bounds(Call(_OF_RECIPROCAL[name], ONE / argument), known)
        case Call(name):
            return _call(name, parts[0])
    return _widened(np.nan, np.nan)


def _widened(low: Any, high: Any, is_empty: Any = False, least: float = -math.inf) -> Bounds:
    """What has overflowed is only known to be large, and what is not a number is not known at all."""
    low = np.where(np.isnan(low), -np.inf, np.minimum(low, _HUGE))
    high = np.where(np.isnan(high), np.inf, np.maximum(high, -_HUGE))
    return Bounds(np.maximum(low - abs(low) * _SLACK - _TINY, least), high + abs(high) * _SLACK + _TINY, is_empty)


def _product(a: Bounds, b: Bounds) -> Bounds:
    corners = [np.where((p == 0) | (q == 0), 0.0, p * q) for p in a[:2] for q in b[:2]]
    return _widened(reduce(np.minimum, corners), reduce(np.maximum, corners), a.is_empty | b.is_empty)


def _reciprocal(a: Bounds) -> Bounds:
    low = np.where((a.low < 0) & (a.high >= 0), -np.inf, np.divide(1, a.high))
    high = np.where((a.low <= 0) & (a.high > 0), np.inf, np.divide(1, a.low))
    return _widened(low, high, a.is_empty)


def _power(a: Bounds, power: Rational) -> Bounds:
    if power < 0:
        return _reciprocal(_power(a, -power))
    if not power.denominator % 2:
        a = Bounds(np.maximum(a.low, 0), a.high, a.is_empty | (a.high < 0))
    elif power.numerator % 2:
        low, high = (np.sign(end) * np.abs(end) ** float(power) for end in a[:2])
        return _widened(low, high, a.is_empty)
    size = _call("abs", a)
    return _widened(size.low ** float(power), size.high ** float(power), a.is_empty, least=0)


def _call(name: str, a: Bounds) -> Bounds:
    if name == "abs":
        return Bounds(np.maximum(np.maximum(a.low, -a.high), 0), np.maximum(-a.low, a.high), a.is_empty)
    if name == "cosh":
        size = _call("abs", a)
        return _widened(np.cosh(size.low), np.cosh(size.high), a.is_empty)
    if name == "sin":
        ends = np.sin(a.low), np.sin(a.high)
        low = np.where(_passes(a, -0.25), -1, np.minimum(*ends))
        return _widened(low, np.where(_passes(a, 0.25), 1, np.maximum(*ends)), a.is_empty)
    function, start, end, least = _MONOTONIC[name]
    ends = function(np.clip(a.low, start, end)), function(np.clip(a.high, start, end))
    return _widened(np.minimum(*ends), np.maximum(*ends), a.is_empty | (a.high < start) | (a.low > end), least)


def _passes(angle: Bounds, phase: float) -> Any:
    """Whether the angle may be this far through a turn."""
    turns = _widened(angle.low / math.tau, angle.high / math.tau)
    return np.ceil(turns.low - phase) <= np.floor(turns.high - phase)
