"""Trees as text that `sympify` reads with the same meaning. Abacist only ever writes this."""

import re

from abacist.solver.algebra.signs import is_negative, is_never_negative
from abacist.solver.tree import (
    HALF,
    Add,
    Binomial,
    Call,
    Const,
    Div,
    E,
    Expr,
    Factorial,
    Foreign,
    Limit,
    Matrix,
    MatrixCall,
    Mul,
    Neg,
    Num,
    Percent,
    Pow,
    Relation,
    Root,
    Sum,
    Sym,
    literal,
)

_CONSTANTS = {"e": "E", "i": "I"}
_SAFE_NAME = re.compile(
    r"(?![EINOQS]$|E1$)(?:[A-Za-zα-ω](?:_?\d+|_[a-z]+)?|alpha|delta|theta|mu|rho|sigma|tau|phi|omega)"
)


def sympy_text(expr: Expr) -> str:
    match expr:
        case Num(value):
            return str(value) if value.denominator == 1 else f"({value})"
        case Sym(name):
            # To SymPy a bare I, E, gamma or lambda is something else.
            return name if _SAFE_NAME.fullmatch(name) else f"Symbol({name!r})"
        case Const(name):
            return _CONSTANTS.get(name, name)
        case Root(text) | Foreign(text):
            return text
        case Add((first, *rest)):
            return sympy_text(first) + "".join(map(_later_term, rest))
        case Neg(inner):
            return "-" + _bracketed(inner, Add, Neg)
        case Mul(factors):
            return "*".join(_bracketed(factor, Add, Neg, Div) for factor in factors)
        case Div(top, bottom):
            return _bracketed(top, Add) + "/" + _bracketed(bottom, Add, Neg, Mul, Div)
        case Pow(base, exponent):
            return _power(base, exponent)
        case Call(name):
            return f"{ {'ln': 'log', 'abs': 'Abs'}.get(name, name) }({', '.join(map(sympy_text, expr.children))})"
        case Limit(body, variable, point, side):
            return f"Limit({', '.join(map(sympy_text, (body, variable, point)))}, {side or '+-'!r})"
        case Sum(body, variable, first, last):
            return f"Sum({sympy_text(body)}, ({', '.join(map(sympy_text, (variable, first, last)))}))"
        case Factorial() | Binomial():
            return f"{type(expr).__name__.lower()}({', '.join(map(sympy_text, expr.children))})"
        case Percent(inner):
            return f"({sympy_text(inner / 100)})"
        case Matrix():
            return "Matrix([" + ", ".join(f"[{', '.join(map(sympy_text, row))}]" for row in expr.rows) + "])"
        case MatrixCall(name, argument):
            return f"({sympy_text(argument)}).{name}()"
        case Relation("=", left, right):
            return f"Eq({sympy_text(left)}, {sympy_text(right)})"
    raise TypeError(expr)


def _bracketed(expr: Expr, *kinds: type) -> str:
    return f"({sympy_text(expr)})" if isinstance(expr, kinds) else sympy_text(expr)


def _later_term(term: Expr) -> str:
    return " - " + _bracketed(term.inner, Add, Neg) if isinstance(term, Neg) else " + " + sympy_text(term)


def _power(base: Expr, exponent: Expr) -> str:
    if base is E:
        return f"exp({sympy_text(exponent)})"
    if exponent is HALF:
        return f"sqrt({sympy_text(base)})"
    power = literal(exponent)
    if power and power.denominator > 1 and power.denominator % 2 and not is_never_negative(base):
        # SymPy's own odd roots of negative numbers are complex.
        size = f"Abs({sympy_text(base)})**({power})"
        sign = "-1" if is_negative(base) else f"sign({sympy_text(base)})"
        return f"({sign}*{size})" if power.numerator % 2 else size
    return "**".join(_bracketed(part, Add, Neg, Mul, Div, Pow) for part in (base, exponent))
