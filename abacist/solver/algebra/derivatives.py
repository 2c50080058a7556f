"""Differentiation in one go, for use inside rules and checks, and the table that the step-by-step rules share."""

from collections.abc import Callable
from functools import lru_cache

from abacist.solver.algebra.normal import tidy
from abacist.solver.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Integral,
    Mul,
    Neg,
    Pow,
    Sym,
    ln,
    product,
    rewrite,
    sqrt,
    substitute,
    total,
)

TABLE: dict[str, Callable[[Expr], Expr]] = {
    "ln": lambda u: 1 / u,
    "abs": lambda u: u / Call("abs", u),
    "sin": lambda u: Call("cos", u),
    "cos": lambda u: -Call("sin", u),
    "tan": lambda u: Call("sec", u) ** 2,
    "cot": lambda u: -(Call("csc", u) ** 2),
    "sec": lambda u: Call("sec", u) * Call("tan", u),
    "csc": lambda u: -(Call("csc", u) * Call("cot", u)),
    "asin": lambda u: 1 / sqrt(1 - u**2),
    "acos": lambda u: -(1 / sqrt(1 - u**2)),
    "atan": lambda u: 1 / (1 + u**2),
    "acot": lambda u: -(1 / (1 + u**2)),
    "asec": lambda u: 1 / (Call("abs", u) * sqrt(u**2 - 1)),
    "acsc": lambda u: -(1 / (Call("abs", u) * sqrt(u**2 - 1))),
    "sinh": lambda u: Call("cosh", u),
    "cosh": lambda u: Call("sinh", u),
    "tanh": lambda u: Call("sech", u) ** 2,
    "coth": lambda u: -(Call("csch", u) ** 2),
    "sech": lambda u: -(Call("sech", u) * Call("tanh", u)),
    "csch": lambda u: -(Call("csch", u) * Call("coth", u)),
    "asinh": lambda u: 1 / sqrt(u**2 + 1),
    "acosh": lambda u: 1 / sqrt(u**2 - 1),
    "atanh": lambda u: 1 / (1 - u**2),
}


def derivative(expr: Expr, x: Sym, order: int = 1) -> Expr:
    for _ in range(order):
        expr = tidy(_derive(tidy(expr), x))
    return expr


def with_derivatives_done(expr: Expr) -> Expr:
    def done(node: Expr) -> Expr | None:
        if isinstance(node, Derivative):
            return derivative(with_derivatives_done(node.body), node.variable, node.order)
        return None if "Derivative" in node.kinds else node

    return rewrite(expr, done)


def outer_derivative(expr: Expr, x: Sym) -> tuple[Expr, Expr] | None:
    """For f(u), the derivative of f at u, and u."""
    match expr:
        case Call("ln", Call("abs", inner)):
            return 1 / inner, inner
        case Call("log", inner) if x not in expr.base.symbols:
            return 1 / (inner * ln(expr.base)), inner
        case Call(name, inner) if name in TABLE:
            return TABLE[name](inner), inner
        case Pow(base, exponent) if x not in exponent.symbols:
            return exponent * base ** (exponent - 1), base
        case Pow(base, exponent) if x not in base.symbols:
            return expr * ln(base), exponent
    return None


@lru_cache(maxsize=2048)
def _derive(expr: Expr, x: Sym) -> Expr:
    if x not in expr.symbols:
        return ZERO
    if chain := outer_derivative(expr, x):
        return chain[0] * _derive(chain[1], x)
    match expr:
        case Neg(inner):
            return -_derive(inner, x)
        case Add(terms):
            return total(_derive(term, x) for term in terms)
        case Mul(factors):
            return total(product([*factors[:k], _derive(f, x), *factors[k + 1 :]]) for k, f in enumerate(factors))
        case Div(top, bottom):
            return _derive(top, x) / bottom - top * _derive(bottom, x) / bottom**2
        case Pow(base, exponent):
            return expr * _derive(exponent * ln(base), x)
        case Call("log", argument):
            return _derive(ln(argument) / ln(expr.base), x)
        case Integral(body, variable) if expr.limits:
            if variable is x or x not in body.symbols:
                low, high = (
                    substitute(body, {variable: end}) * _derive(end, x) if x in end.symbols else ZERO
                    for end in expr.limits
                )
                return high - low
        case Integral(body, variable) if variable is x:
            return body
    return ONE if expr is x else Derivative(expr, x, 1)
