"""Trees as readable text, which the parser reads back as the same tree."""

import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from functools import lru_cache

from abacist.solver.notation.names import split_letters
from abacist.solver.tree import (
    HYPERBOLIC,
    INVERSE_HYPERBOLIC,
    INVERSE_TRIG,
    ONE,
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
    Rational,
    Relation,
    Root,
    Sum,
    Sym,
    literal,
    product,
    ratio,
    rewrite,
)

_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SIDES = str.maketrans("+-", "⁺⁻")
_RADICALS = {2: "√", 3: "∛", 4: "∜"}
_CONSTANTS = {"pi": "π", "oo": "∞"}
_LOOSE = Add | Neg | Div | Limit | Sum  # these need brackets in a product or a quotient
RELATION_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠"}


@lru_cache(maxsize=4096)
def show(expr: Expr) -> str:
    match expr:
        case Num(value):
            return digits(value)
        case Sym(name):
            return name
        case Const(name):
            return _CONSTANTS.get(name, name)
        case Root(_, real, imaginary):
            return root_digits(real, imaginary) + "…"
        case Foreign(text):
            return text
        case Add((first, *rest)):
            return _bracketed(first, Add) + "".join(map(_later_term, rest))
        case Neg(inner):
            return "-" + _bracketed(inner, Add | Neg)
        case Mul(factors):
            return _product(factors)
        case Div(top, bottom):
            return _operand(top, _LOOSE) + "/" + _operand(bottom, _LOOSE | Mul)
        case Pow(base, exponent):
            return _power(base, exponent)
        case Call():
            return _call(expr)
        case Derivative(Sym() as function, variable, order) if function is not variable:
            return function.name + "'" * order
        case Derivative(body, variable, order):
            raised = str(order).translate(_RAISED) if order > 1 else ""
            return f"d{raised}/d{variable.name}{raised} ({show(body)})"
        case Integral(body, variable):
            limits = "_{}^{}".format(*map(_script, expr.limits)) if expr.limits else ""
            return f"∫{limits} {_bracketed(body, Add)} d{variable.name}"
        case Limit(body, variable, point, side):
            end = _bracketed(point, Expr) if side and "Pow" in point.kinds else show(point)
            return f"lim({variable.name}→{end}{side.translate(_SIDES)}) {_bracketed(body, Add | Neg)}"
        case Sum(body, variable, first, last):
            return f"Σ_({variable.name}={show(first)})^{_script(last)} {_bracketed(body, Add | Neg)}"
        case Factorial(inner):
            return (show(inner) if isinstance(inner, Num | Sym) else f"({show(inner)})") + "!"
        case Percent(inner):
            return (show(inner) if isinstance(inner, Num | Sym) else f"({show(inner)})") + "%"
        case Binomial(top, bottom):
            return f"binomial({show(top)}, {show(bottom)})"
        case Matrix():
            return "[" + ", ".join(f"[{', '.join(map(show, row))}]" for row in expr.rows) + "]"
        case MatrixCall(name, argument):
            return f"{name}({show(argument)})"
        case Relation(op, left, right):
            return f"{show(left)} {RELATION_SIGNS.get(op, op)} {show(right)}"
    raise TypeError(expr)


def digits(value: Rational) -> str:
    """A terminating decimal, in full."""
    if value.denominator == 1:
        return str(value)
    places = value.denominator.bit_length()
    return format(Decimal(f"{value.numerator * 10**places // value.denominator}e-{places}"), "f").rstrip("0")


def root_digits(real: str, imaginary: str) -> str:
    """Also beyond the range of a float."""
    if Decimal(real) and not Decimal(imaginary) and not 1e-300 < abs(float(real)) < 1e300:
        return f"{Decimal(real).normalize(Context(prec=10, Emax=MAX_EMAX, Emin=MIN_EMIN)):g}"
    return rounded(complex(float(real), float(imaginary)))


def rounded(value: complex) -> str:
    real, imaginary = f"{value.real + 0.0:.10g}", f"{abs(value.imag):.10g}i"
    if not value.imag:
        return real
    return f"{real} {'+' if value.imag > 0 else '-'} {imaginary}" if value.real else "-" * (value.imag < 0) + imaginary


def in_decimals(expr: Expr) -> Expr:
    """With 3x/4 as 0.75x, for a problem that was typed in decimals. Exponents keep their fractions."""

    def change(node: Expr) -> Expr | None:
        if isinstance(node, Pow):
            return Pow(in_decimals(node.base), node.exponent if literal(node.exponent) else in_decimals(node.exponent))
        if isinstance(node, Div) and isinstance(node.bottom, Num) and node.bottom.value and "pi" not in node.kinds:
            first, *rest = node.top.children if isinstance(node.top, Mul) else (node.top,)
            if isinstance(first, Num) and not 10**12 % (value := ratio(first.value, node.bottom.value)).denominator:
                return product([Num(value), *map(in_decimals, rest)])
            if isinstance(first, Sym) and not 10**12 % (value := ratio(1, node.bottom.value)).denominator:
                return product([Num(value), in_decimals(node.top)])
        return None

    return rewrite(expr, change)


def root_index(exponent: Expr) -> int | None:
    match exponent:
        case Div(top, Num(int(index))) if top is ONE and index > 1:
            return index
    return None


def function_name(name: str) -> str:
    return "arc" + name[1:] if name in INVERSE_TRIG else "ar" + name[1:] if name in INVERSE_HYPERBOLIC else name


def _bracketed(expr: Expr, kinds: type | object) -> str:
    return f"({show(expr)})" if isinstance(expr, kinds) else show(expr)  # type: ignore[arg-type]


def _operand(expr: Expr, kinds: type | object) -> str:
    """A d/dx beside a slash would read as part of the quotient."""
    is_operator = isinstance(expr, Derivative) and not show(expr).endswith("'")
    return f"({show(expr)})" if is_operator else _bracketed(expr, kinds)


def _script(expr: Expr) -> str:
    return (
        show(expr)
        if isinstance(expr, Num | Const | Sym) and len(show(expr)) < 2 + 9 * isinstance(expr, Num)
        else f"({show(expr)})"
    )


def _later_term(term: Expr) -> str:
    return " - " + _bracketed(term.inner, Add | Neg) if isinstance(term, Neg) else " + " + _bracketed(term, Add)


def _product(factors: tuple[Expr, ...]) -> str:
    texts = [_bracketed(factor, _LOOSE | Mul) for factor in factors]
    result = [texts[0]]
    letters = _trailing_letters(texts[0], "")
    for before, factor, text in zip(factors, factors[1:], texts[1:], strict=False):
        gap = (
            ("" if isinstance(before, Num | Div) and isinstance(factor, Integral) else "·")
            if isinstance(factor, Integral | Derivative) and not text.endswith("'")
            else ""
            if _can_touch(before, result[-1], letters, text)
            else "·"
        )
        result += [gap, text]
        letters = _trailing_letters(text, "" if gap else letters)
    return "".join(result)


def _trailing_letters(text: str, earlier: str) -> str:
    return earlier + text if text.isalpha() else ""


def _can_touch(before: Expr, left: str, letters: str, right: str) -> bool:
    if (
        right[0].isdigit()
        or isinstance(before, Integral | Percent)
        or (isinstance(before, Derivative) and left[-1] != "'")
    ):
        return False
    if isinstance(before, Pow) and left[-1] not in "⁰¹²³⁴⁵⁶⁷⁸⁹":
        return False
    if (isinstance(before, Sym) and len(before.name) > 1) or re.fullmatch(r"d\w+", right):
        return False
    run = re.match(r"[^\W\d_⁰¹²³⁴⁵⁶⁷⁸⁹]*", right)[0]  # type: ignore[index]
    if not run or isinstance(before, Num) or left[-1] in ")|":
        return True
    return len(run) == 1 and split_letters(letters + run) == tuple(letters + run) and letters[-1:] not in ("d", run)


def _power(base: Expr, exponent: Expr) -> str:
    if (index := root_index(exponent)) in _RADICALS:
        is_plain = isinstance(base, Num | Const) or (isinstance(base, Sym) and len(base.name) == 1)
        return _RADICALS[index] + (show(base) if is_plain else f"({show(base)})")
    is_whole = isinstance(exponent, Num) and isinstance(exponent.value, int)
    raised = show(exponent).translate(_RAISED) if is_whole else "^" + _script(exponent)
    if is_whole and isinstance(base, Call) and base.name in TRIG | HYPERBOLIC:
        return f"{base.name}{raised}({show(base.argument)})"
    is_plain = isinstance(base, Num | Sym | Const | Matrix) or (isinstance(base, Call) and show(base)[0] == "|")
    return (show(base) if is_plain else f"({show(base)})") + raised


def _call(call: Call) -> str:
    inside = show(call.argument)
    if call.name == "abs" and "abs" not in call.argument.kinds:
        return f"|{inside}|"
    name = function_name(call.name)
    if call.name == "log" and call.base is not TEN:
        base = show(call.base)
        name += base.translate(_LOWERED) if base.isdigit() else "_" + _script(call.base)
    is_bars = isinstance(call.argument, Call) and inside[0] == "|"
    return name + (inside if is_bars and name == "ln" else f"({inside})")
