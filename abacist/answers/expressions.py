"""Read one LaTeX expression with math-verify's parser, and compare two. This runs only in the worker."""

import functools
import itertools
import math
import random
import re
from fractions import Fraction
from typing import Any

import sympy
from latex2sympy2_extended.latex2sympy2 import ConversionConfig, _Latex2Sympy
from math_verify.grader import sympy_symbolic_eq

from abacist.answers.numbers import THOUSANDS

DIGITS = 120
MAX_BITS = 10_000_000
_SMOOTH = (sympy.exp, sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh, sympy.tanh, sympy.factorial)

_REWRITES: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf"(?<![\d.])(?:{THOUSANDS})(?!\d)", lambda number: number[0].replace(",", "")),
        (r"(?<![\d.^_])(\d+) ?(\\frac\{\d+\}\{\d+\})", r"(\1+\2)"),  # a mixed number
        (r"(\d+(?:\.\d+)?) ?°", r"(\\frac{\1\\pi}{180})"),
        (r"(\d+(?:\.\d+)?) ?%", r"(\\frac{\1}{100})"),
        # The parser would take x(x+1) for a call, and the d of abdc for a differential.
        (r"(\\[a-zA-Z]+)|([a-zA-Z] ?(?=\()|d ?(?=[a-zA-Z]))", lambda found: found[1] or found[2] + "*"),
        (r"(?<![\\a-z])d ?(?=\\)", "{d}"),
        # It would drop primes and accents, which make another variable.
        (r"(?<![\\a-zA-Z])([a-zA-Z])('+)", lambda found: f"{found[1]}_{{{'p' * len(found[2])}}}"),
        (r"\\(bar|overline|hat|vec|tilde|d?dot) ?\{?([a-zA-Z])(?:(?<=\{.)\})?", r"\2_{\1}"),
        (r"\\log_ ?(\d+) ", r"\\log_{\1}"),
    ]
]
_MISREAD = re.compile(r"\\text|[\d.] [\d.]|[=<>,;']|\d_|\\(?:approx|in|[lc]?dots)\b")


class UnreadableError(ValueError):
    """The text is not an expression that can be evaluated."""


class _Parser(_Latex2Sympy):
    def parse_number(self, text: str) -> sympy.Rational:
        """Exact, and without the `sympify` that the parser's own method reaches through `sympy.Number`."""
        if re.search(r"[eE][-+]?\d{5}", text):
            raise UnreadableError(text)
        return sympy.Rational(*Fraction(text.replace(",", "")).as_integer_ratio())

    def convert_postfix_list(self, arr: list[Any], i: int = 0) -> Any:
        """A product. The parser's own method takes 2(3) for a mixed number, and gives 5."""
        return sympy.Mul(*(self.convert_postfix(factor) for factor in arr[i:]), evaluate=False)


@functools.lru_cache(maxsize=512)
def read_expression(text: str) -> sympy.Expr:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    if _MISREAD.search(re.sub(r"\\(?:sum|prod)_\{[^{}]*\}|\\(?:max|min|gcd|lcm)\([^()]*\)", "", text)):
        raise UnreadableError(text)
    try:
        expression = _evaluate(_Parser(is_real=True, config=ConversionConfig(lowercase_symbols=False)).parse(text))
    except MemoryError:
        raise
    except Exception as error:  # the parser raises plain Exception
        raise UnreadableError(text) from error
    if not isinstance(expression, sympy.Expr) or expression.has(sympy.nan, sympy.zoo):
        raise UnreadableError(text)
    names = [symbol.name for symbol in expression.free_symbols]
    fold = str.lower if len({name.lower() for name in names}) == len(names) else str  # R and r may both be in use
    symbols = {s: sympy.I if s.name == "i" else sympy.Symbol(fold(s.name), real=True) for s in expression.free_symbols}
    return expression.xreplace(symbols)


def as_fraction(expression: sympy.Expr) -> Fraction | None:
    """The value of a real constant, to many digits if it is irrational."""
    value = expression if expression.is_Rational else expression.evalf(DIGITS)
    if not (value.is_Rational or value.is_Float):
        return None
    exact = sympy.Rational(value)
    return Fraction(exact.p, exact.q)


def same_expression(a: sympy.Expr, b: sympy.Expr) -> bool:
    difference = a - b
    if a == b or difference.is_Rational:
        return a == b or difference == 0
    if difference.is_number and difference.is_zero is False:
        return False
    pairs = _sample(a, b)
    if not pairs:
        return sympy_symbolic_eq(a, b)
    # As at school, ln(x²) is 2 ln x: what counts is where both are real, if there is such a place.
    real = [(x, y) for x, y in pairs if x.is_real and y.is_real]
    return all(_close(x, y) for x, y in (real if len(real) > 2 else pairs))


def constant_ratio(a: sympy.Expr, b: sympy.Expr) -> sympy.Expr | None:
    """The number that `a` is times `b`, if there is one and it isn't zero."""
    ratios = [(x / y).evalf(DIGITS) for x, y in _sample(a, b) if x != 0 and y != 0]
    return ratios[0] if len(ratios) > 2 and all(_close(ratio, ratios[0]) for ratio in ratios) else None


def _evaluate(node: Any) -> Any:
    """Work out the parser's unevaluated tree from the leaves up, refusing numbers too large to hold."""
    if not isinstance(node, sympy.Basic) or not node.args:
        return node
    if isinstance(node, sympy.Sum | sympy.Product | sympy.Integral | sympy.UnevaluatedExpr):
        return node.doit()
    args = [_evaluate(arg) for arg in node.args]
    if node.is_Pow and args[0].is_number and args[1].is_Rational:
        base, exponent = args
        bits = max(abs(base.p), base.q).bit_length() - 1 if base.is_Rational else 1
        if bits * abs(exponent) > MAX_BITS:
            raise UnreadableError("too large")
        if base.is_negative and exponent.q % 2:
            return (-1) ** (exponent.p % 2) * (-base) ** exponent  # an odd root of a negative number is real
    if isinstance(node, sympy.factorial) and args[0].is_Integer and args[0] > MAX_BITS // 100:
        raise UnreadableError("too large")
    return node.func(*args)


def _sample(a: sympy.Expr, b: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]]:
    """The values of both at some points of either sign and of several sizes, wherever both are finite."""
    symbols = sorted(a.free_symbols | b.free_symbols, key=lambda symbol: symbol.name)
    rng, pairs = random.Random(0), []
    for size, sign in itertools.product(_sizes(sympy.Tuple(a, b)), (1, -1, 0)) if symbols else [(1, 1)]:
        point = {s: sympy.Float((sign or rng.choice((1, -1))) * size * rng.uniform(1, 2), DIGITS + 30) for s in symbols}
        pair = (a.xreplace(point).evalf(DIGITS), b.xreplace(point).evalf(DIGITS))
        if all(part.is_Number and part.is_finite for value in pair for part in value.as_real_imag()):
            pairs.append(pair)
    return pairs


def _sizes(both: sympy.Tuple) -> list[float]:
    """Smooth functions that agree near 0 agree everywhere. One such as |x + 200| bends at the size of its numbers."""
    bent = [node for node in both.atoms(sympy.Function, sympy.Max, sympy.Min) if not isinstance(node, _SMOOTH)]
    bent += [power.base for power in both.atoms(sympy.Pow) if not power.exp.is_Integer]
    numbers = {abs(n) for node in bent for n in node.atoms(sympy.Rational) if 1e-30 < abs(n) < 1e30} | {1}
    ratios = {float(x / y) for x in numbers for y in (1, min(numbers), max(numbers))}
    return sorted({0.2, 0.5, 2, 15} | {3 ** math.ceil(math.log(r, 3)) for r in ratios if not 0.2 < r < 15})


def _close(x: sympy.Expr, y: sympy.Expr) -> bool:
    scale = 1 if x == 0 or y == 0 else abs(x)
    return bool(abs(x - y) <= scale / sympy.Integer(10) ** (DIGITS - 20))


read_expression(r"\frac{\sqrt{2}}{x}")  # the parser's first use is slow, and an import is not timed
