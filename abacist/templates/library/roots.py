"""Equations that have no formula."""

import itertools
import math
from collections.abc import Callable
from typing import Any


def find_roots(equation: str | Callable[[float], float], low: float = -1e6, high: float = 1e6) -> list[float]:
    """A list of every real solution of an equation in one unknown.

    Example: find_roots("x^3 - 2*x = exp(-x)")
    Words: root, solution, solve, zero of, zeros of, satisf, for which, for what, value of, 解, 根 + =, ^, ³
        + ^3, ^4, ^5, ^6, ^7, ^x, ^(, ^{, **, x3, x4, x5, exp, ln, log, cos, sin, tan, numerical, newton, bisect
        + decimal, numerical, approximate, significant, nearest, real root, real solution, newton, bisect, 小数

    >>> [round(root, 6) for root in find_roots("cos(x) = x") + find_roots("t^3 - 2t = 5") + find_roots("x e^x = 1")]
    [0.739085, 2.094551, 0.567143]
    >>> find_roots("1/x = 0"), find_roots("(x - 3)^2 = 0"), [round(x, 6) for x in find_roots("tan(x) = 0", 1, 4)]
    ([], [3.0], [3.141593])
    >>> [round(root, 6) for root in find_roots("2^x = x^2") + find_roots("ln(x) = 1")]
    [-0.766665, 2.0, 4.0, 2.718282]
    """
    import sympy

    if callable(equation):
        return _sign_changes(equation, low, high)
    difference = _difference(equation)
    if len(difference.free_symbols) != 1:
        raise ValueError(f"The equation must have one unknown, and has {sorted(map(str, difference.free_symbols))}.")
    (unknown,) = difference.free_symbols
    if (polynomial := difference.as_poly(unknown)) and polynomial.domain in (sympy.ZZ, sympy.QQ):
        return sorted({float(root) for root in polynomial.real_roots() if low <= float(root) <= high})
    return _sign_changes(sympy.lambdify(unknown, difference, "math"), low, high)


def _difference(equation: str) -> Any:
    import sympy
    from sympy.parsing import sympy_parser

    reading = (
        *sympy_parser.standard_transformations,
        sympy_parser.convert_xor,
        sympy_parser.implicit_multiplication_application,
        sympy_parser.rationalize,
    )
    left, _, right = equation.replace("==", "=").partition("=")
    return sympy_parser.parse_expr(f"({left}) - ({right or 0})", {"e": sympy.E}, reading)


def _sign_changes(function: Callable[[float], float], low: float, high: float) -> list[float]:
    """The points looked at crowd towards zero, where roots usually are. A root that only touches zero is missed."""

    import numpy as np

    @np.errstate(all="ignore")  # The search leaves the domain, and a warning would make the model doubt a good root.
    def at(x: float) -> float:
        try:
            return float(function(x))
        except (ArithmeticError, ValueError, TypeError):
            return math.nan

    points = sorted({low, high, *np.sinh(np.linspace(math.asinh(low), math.asinh(high), 20_001))[1:-1].tolist()})
    values = [(x, at(x)) for x in points]
    # A long run of zeros is only numbers too small for a float.
    padded = [(low, math.nan), *values, (high, math.nan)]
    roots = [x for (_, a), (x, y), (_, b) in zip(padded, values, padded[2:], strict=False) if y == 0 and a and b]
    for (left, at_left), (right, at_right) in itertools.pairwise(values):
        if at_left < 0 < at_right or at_right < 0 < at_left:
            for _ in range(70):
                middle = (left + right) / 2
                left, right = (middle, right) if (at(middle) < 0) == (at_left < 0) else (left, middle)
            if abs(at(left)) <= 1e-3 * max(abs(at_left), abs(at_right)):  # Otherwise it is a pole or a jump.
                roots.append(left)
    return sorted(roots)
