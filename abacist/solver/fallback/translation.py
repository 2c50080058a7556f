"""Trees to SymPy objects and back, node by node. No text is ever parsed."""

from typing import Any

import sympy

from abacist.solver.algebra.integers import checked
from abacist.solver.algebra.normal import rational
from abacist.solver.algebra.precise import DIGITS, Point, close, context
from abacist.solver.algebra.signs import is_never_negative
from abacist.solver.answers import InconclusiveError
from abacist.solver.tree import (
    FUNCTIONS,
    IMAGINARY,
    INFINITY,
    PI,
    Add,
    Binomial,
    Call,
    Const,
    Derivative,
    Div,
    E,
    Expr,
    Factorial,
    Integral,
    Mul,
    Neg,
    Num,
    Pow,
    Root,
    Sym,
    number,
    product,
    ratio,
    total,
)

_CONSTANTS = {PI: sympy.pi, E: sympy.E, IMAGINARY: sympy.I, INFINITY: sympy.oo}
_THEIR_NAMES = {"ln": "log", "abs": "Abs"}
_OUR_NAMES = {_THEIR_NAMES.get(name, name): name for name in FUNCTIONS - {"log"}}


def to_sympy(expr: Expr, symbols: dict[Sym, Any]) -> Any:
    parts = [to_sympy(child, symbols) for child in expr.children]
    match expr:
        case Num(value):
            return sympy.Rational(value.numerator, value.denominator)
        case Sym():
            return symbols[expr]
        case Const():
            return _CONSTANTS[expr]
        case Add():
            return sympy.Add(*parts)
        case Mul():
            return sympy.Mul(*parts)
        case Neg():
            return -parts[0]
        case Div():
            return parts[0] / parts[1]
        case Pow(base, exponent):
            power = rational(exponent)
            if power and power.denominator > 1 and power.denominator % 2 and not is_never_negative(base):
                return sympy.sign(parts[0]) ** (power.numerator % 2) * sympy.Abs(parts[0]) ** parts[1]
            return parts[0] ** parts[1]
        case Call(name):
            return getattr(sympy, _THEIR_NAMES.get(name, name))(*parts)
        case Derivative(_, _, order):
            return sympy.Derivative(parts[0], parts[1], order)
        case Integral():
            return sympy.Integral(parts[0], tuple(parts[1:]))
        case Factorial():
            return sympy.factorial(*parts)
        case Binomial():
            return sympy.binomial(*parts)
    raise TypeError(expr)


def from_sympy(value: Any) -> Expr:
    """A number that our trees can't hold, or would read differently, becomes a `Root`."""
    if value.is_Rational or not value.is_number:
        return _tree(value)
    real, imaginary = sympy.N(value, DIGITS + 10, maxn=10 * DIGITS).as_real_imag()
    if not real.is_finite or not imaginary.is_finite or not real.is_Number:
        raise InconclusiveError("SymPy's answer is not a number")
    # A part that has cancelled comes back as a tiny number with no good digits.
    size = abs(real) + abs(imaginary)
    real, imaginary = (
        part if abs(part) * 10**DIGITS > size and getattr(part, "_prec", 0) != 1 else 0 for part in (real, imaginary)
    )
    try:
        tree = _tree(value)
        is_faithful = close(
            Point(complex_allowed=bool(imaginary)).value(tree), context().mpc(str(real), str(imaginary)), 1e-95
        )
    except (InconclusiveError, ArithmeticError):
        is_faithful = False
    return tree if is_faithful else Root(str(value), str(real), str(imaginary))


def _tree(value: Any) -> Expr:
    if value.is_Rational:
        return number(checked(ratio(value.p, value.q)))
    if value.is_Symbol:
        return Sym(value.name)
    if isinstance(value, sympy.core.function.AppliedUndef):
        return Sym(value.name)
    if constant := next((ours for ours, theirs in _CONSTANTS.items() if value is theirs), None):
        return constant
    name = type(value).__name__
    if name not in ("Add", "Mul", "Pow", "exp", "sign", "factorial", *_OUR_NAMES):
        raise InconclusiveError(f"SymPy's answer needs {name}, which can't be checked here")
    parts = [_tree(part) for part in value.args]
    builders = {
        "Add": lambda: total(parts),
        "Mul": lambda: product(parts),
        "Pow": lambda: Pow(*parts),
        "exp": lambda: E ** parts[0],
        "factorial": lambda: Factorial(*parts),
        "sign": lambda: Call("abs", parts[0]) / parts[0],
    }
    return builders[name]() if name in builders else Call(_OUR_NAMES[name], *parts)
