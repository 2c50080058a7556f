"""The real values of an expression at many points at once, in floats, with NaN where it is undefined."""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from abacist.solver.tree import Add, Call, Const, Div, Expr, Mul, Neg, Num, Pow, Rational, Root, Sym, literal

_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "abs": np.abs,
    "ln": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "sec": lambda x: 1 / np.cos(x),
    "csc": lambda x: 1 / np.sin(x),
    "cot": lambda x: 1 / np.tan(x),
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "asec": lambda x: np.arccos(1 / x),
    "acsc": lambda x: np.arcsin(1 / x),
    "acot": lambda x: np.arctan(1 / x),
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "sech": lambda x: 1 / np.cosh(x),
    "csch": lambda x: 1 / np.sinh(x),
    "coth": lambda x: 1 / np.tanh(x),
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
}
_CONSTANTS = {"pi": math.pi, "e": math.e, "oo": math.inf}


def sample(expr: Expr, values: Mapping[Sym, Any]) -> Any:
    """An array shaped like the values."""
    with np.errstate(all="ignore"):
        arrays = {symbol: np.asarray(value, dtype=float) for symbol, value in values.items()}
        return _sample(expr, arrays) + sum(np.zeros_like(array) for array in arrays.values())


def as_float(value: Rational) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _sample(expr: Expr, values: Mapping[Sym, Any]) -> Any:
    match expr:
        case Num(value):
            return np.float64(as_float(value))
        case Sym():
            return values[expr]
        case Add(terms):
            return reduce(np.add, (_sample(term, values) for term in terms))
        case Mul(factors):
            return reduce(np.multiply, (_sample(factor, values) for factor in factors))
        case Neg(inner):
            return -_sample(inner, values)
        case Div(top, bottom):
            below = _sample(bottom, values)
            return _sample(top, values) / np.where(below == 0, np.nan, below)
        case Pow(base, exponent):
            inner, power = _sample(base, values), literal(exponent)
            if power is not None and power.denominator > 1 and power.denominator % 2:
                return np.abs(inner) ** as_float(power) * (np.sign(inner) if power.numerator % 2 else 1)
            return inner ** _sample(exponent, values)
        case Call("log", argument):
            return np.log(_sample(argument, values)) / np.log(_sample(expr.base, values))
        case Call(name, argument):
            return _FUNCTIONS[name](_sample(argument, values))
        case Root(_, real):
            return np.float64(real)
        case Const(name) if name in _CONSTANTS:
            return np.float64(_CONSTANTS[name])
    return np.float64(np.nan)
