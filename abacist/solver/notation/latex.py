"""Trees as LaTeX."""

import re
from functools import lru_cache

from abacist.solver.notation.names import GREEK
from abacist.solver.notation.printing import digits, function_name, root_digits, root_index
from abacist.solver.tree import (
    HYPERBOLIC,
    TEN,
    TRIG,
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
)

_CONSTANTS = {"pi": r"\pi", "oo": r"\infty"}
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
_BUILT_IN = TRIG | {"ln", "log", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "coth"}
_GREEK_NAMES = {letter: name for name, letter in GREEK.items()}


@lru_cache(maxsize=4096)
def latex(expr: Expr) -> str:
    match expr:
        case Num(value):
            return digits(value)
        case Sym(name):
            return _name(name)
        case Const(name):
            return _CONSTANTS.get(name, name)
        case Root(_, real, imaginary):
            return root_digits(real, imaginary) + r"\ldots"
        case Foreign(_, text):
            return text
        case Add((first, *rest)):
            return _bracketed(first, Add) + "".join(map(_later_term, rest))
        case Neg(inner):
            return "-" + _bracketed(inner, Add, Neg)
        case Mul((first, *rest)):
            return _bracketed(first, Add, Neg, Limit, Sum) + "".join(map(_later_factor, rest))
        case Div(top, bottom):
            return rf"\frac{{{latex(top)}}}{{{latex(bottom)}}}"
        case Pow(base, exponent):
            return _power(base, exponent)
        case Call("abs", argument):
            return rf"\left|{latex(argument)}\right|"
        case Call():
            return _call(expr, "")
        case Derivative(Sym() as function, variable, order) if function is not variable:
            return latex(function) + "'" * order
        case Derivative(body, variable, order):
            raised = f"^{{{order}}}" if order > 1 else ""
            return rf"\frac{{d{raised}}}{{d{latex(variable)}{raised}}}\left({latex(body)}\right)"
        case Integral(body, variable):
            limits = "_{{{}}}^{{{}}}".format(*map(latex, expr.limits)) if expr.limits else ""
            return rf"\int{limits} {_bracketed(body, Add)} \, d{latex(variable)}"
        case Limit(body, variable, point, side):
            approach = latex(point) if not side else f"{{{latex(point)}}}^{{{side}}}"
            return rf"\lim_{{{latex(variable)} \to {approach}}} {_bracketed(body, Add, Neg)}"
        case Sum(body, variable, first, last):
            return rf"\sum_{{{latex(variable)}={latex(first)}}}^{{{latex(last)}}} {_bracketed(body, Add, Neg)}"
        case Factorial(inner):
            return (latex(inner) if isinstance(inner, Num | Sym) else _bracketed(inner, Expr)) + "!"
        case Percent(inner):
            return (latex(inner) if isinstance(inner, Num | Sym) else _bracketed(inner, Expr)) + r"\%"
        case Binomial(top, bottom):
            return rf"\binom{{{latex(top)}}}{{{latex(bottom)}}}"
        case Matrix():
            rows = r" \\ ".join(" & ".join(map(latex, row)) for row in expr.rows)
            return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"
        case MatrixCall(name, argument):
            return rf"\operatorname{{{name}}}" + _bracketed(argument, Add, Neg, Mul, Div, Pow, Sym)
        case Relation(op, left, right):
            return f"{latex(left)} {_RELATIONS.get(op, op)} {latex(right)}"
    raise TypeError(expr)


def _name(name: str) -> str:
    stem, index = re.fullmatch(r"(.+?)(?:_(\w+)|(\d+))?", name)[1], re.sub(r"^[^_\d]+_?", "", name)  # type: ignore[index]
    stem = _GREEK_NAMES.get(stem, stem)
    written = "\\" + stem if stem in GREEK else stem if len(stem) == 1 else rf"\mathrm{{{stem}}}"
    return f"{written}_{{{index}}}" if index else written


def _bracketed(expr: Expr, *kinds: type) -> str:
    return rf"\left({latex(expr)}\right)" if isinstance(expr, kinds) else latex(expr)


def _later_term(term: Expr) -> str:
    return " - " + _bracketed(term.inner, Add, Neg) if isinstance(term, Neg) else " + " + _bracketed(term, Add)


def _later_factor(factor: Expr) -> str:
    text = _bracketed(factor, Add, Neg, Mul)
    return (r" \cdot " if text[0].isdigit() or text.startswith(r"\frac") else " ") + text


def _power(base: Expr, exponent: Expr) -> str:
    if index := root_index(exponent):
        return rf"\sqrt{f'[{index}]' if index > 2 else ''}{{{latex(base)}}}"
    if isinstance(exponent, Num) and isinstance(base, Call) and base.name in TRIG | HYPERBOLIC:
        return _call(base, f"^{{{latex(exponent)}}}")
    is_plain = isinstance(base, Num | Sym | Const | Matrix) or (isinstance(base, Call) and base.name == "abs")
    return f"{latex(base) if is_plain else _bracketed(base, Expr)}^{{{latex(exponent)}}}"


def _call(call: Call, power: str) -> str:
    name = function_name(call.name)
    written = "\\" + name if name in _BUILT_IN else rf"\operatorname{{{name}}}"
    if name == "log" and call.base is not TEN:
        written += f"_{{{latex(call.base)}}}"
    is_bars = isinstance(call.argument, Call) and call.argument.name == "abs"
    return written + power + (latex(call.argument) if is_bars else _bracketed(call.argument, Expr))
