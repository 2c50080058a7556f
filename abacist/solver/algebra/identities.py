"""Trigonometric identities, for the rules of equations, integrals and expressions alike."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from abacist.solver.algebra.normal import add, expand, expanded_terms, scaled, terms_of, tidy
from abacist.solver.algebra.terms import Monomial, Terms, build, leading_coefficient
from abacist.solver.tree import ONE, Call, Expr, Pow, Rational, literal, rewrite

# f² = constant + sign·g²
PYTHAGOREAN = {
    "sin": (1, -1, "cos"),
    "cos": (1, -1, "sin"),
    "tan": (-1, 1, "sec"),
    "sec": (1, 1, "tan"),
    "cot": (-1, 1, "csc"),
    "csc": (1, 1, "cot"),
}


def sin(angle: Expr) -> Expr:
    return Call("sin", angle)


def cos(angle: Expr) -> Expr:
    return Call("cos", angle)


def pythagorean_square(call: Call) -> Expr:
    constant, sign, partner = PYTHAGOREAN[call.name]
    return tidy(constant + sign * Call(partner, call.argument) ** 2)


def with_squares_replaced(expr: Expr, call: Call, square: Expr) -> Expr:
    def change(node: Expr) -> Expr | None:
        if isinstance(node, Pow) and node.base is call and isinstance(k := literal(node.exponent), int) and k > 1:
            return (square if k == 2 else square ** (k // 2)) if not k % 2 else call * square ** (k // 2)
        return None

    return rewrite(expr, change)


def multiple_angle(name: str, times: Rational | None, u: Expr) -> list[Expr]:
    """The ways to write a function of 2u or 3u in terms of u."""
    match name, times:
        case "sin", 2:
            return [2 * sin(u) * cos(u)]
        case "cos", 2:
            return [2 * cos(u) ** 2 - 1, 1 - 2 * sin(u) ** 2, cos(u) ** 2 - sin(u) ** 2]
        case "tan", 2:
            return [2 * sin(u) * cos(u) / (cos(u) ** 2 - sin(u) ** 2)]
        case "sin", 3:
            return [3 * sin(u) - 4 * sin(u) ** 3]
        case "cos", 3:
            return [4 * cos(u) ** 3 - 3 * cos(u)]
    return []


def angle_sum(name: str, a: Expr, b: Expr, sign: int = 1) -> Expr:
    """The sine, cosine or tangent of a + b, or of a - b."""

    def joined(first: Expr, second: Expr, way: int) -> Expr:
        return first + second if way > 0 else first - second

    if name == "sin":
        return joined(sin(a) * cos(b), cos(a) * sin(b), sign)
    if name == "cos":
        return joined(cos(a) * cos(b), sin(a) * sin(b), -sign)
    first, second = Call("tan", a), Call("tan", b)
    return joined(first, second, sign) / joined(ONE, first * second, -sign)


class Contraction(NamedTuple):
    """A sum in which `new` has taken the place of some terms."""

    words: str
    new: Expr
    result: Expr


def _contraction(expr: Expr, old: Terms, new: Expr, words: str) -> Contraction:
    return Contraction(words, new, build(add([terms_of(expr), scaled(old, -1), terms_of(new)])))


def _factors(monomial: Monomial) -> list[Call]:
    """The sines and cosines of which a term is the product, if it is nothing else."""
    found = [base for base, k in monomial if isinstance(base, Call) and base.name in ("sin", "cos") and k == 1]
    return found if len(found) == len(monomial) else []


def _positive(angle: Expr) -> tuple[int, Expr]:
    sign = -1 if leading_coefficient(expanded_terms(angle)) < 0 else 1
    return sign, expand(sign * angle)


def angle_sums_in(expr: Expr) -> Iterator[Contraction]:
    """The angle-sum and double-angle formulas, read backwards."""
    for monomial, value in terms_of(expr).items():
        match _factors(monomial):
            case [Call("sin", a), Call("cos", b)] if a is b:
                yield _contraction(expr, {monomial: value}, sin(2 * a) * value / 2, "Use 2·sin u·cos u = sin 2u")
            case [Call("sin", a), Call("cos", b)]:
                yield from _angle_sums(expr, "sin", a, b, value, "Use sin A·cos B ± cos A·sin B = sin(A ± B)")
            case [Call("cos", a), Call("cos", b)]:
                yield from _angle_sums(expr, "cos", a, b, value, "Use cos A·cos B ∓ sin A·sin B = cos(A ± B)")


def _angle_sums(expr: Expr, name: str, a: Expr, b: Expr, scale: Rational, words: str) -> Iterator[Contraction]:
    for sign in (1, -1):
        old = scaled(terms_of(angle_sum(name, a, b, sign)), scale)
        if old.items() <= terms_of(expr).items():
            yield _contraction(expr, old, scale * Call(name, expand(a + sign * b)), words)


def sums_as_products(expr: Expr) -> Iterator[Contraction]:
    """Two sines, or two cosines, as a product."""
    singles = [(found[0], m, k) for m, k in terms_of(expr).items() if len(found := _factors(m)) == 1]
    for (first, m, k), (second, other, j) in combinations(singles[:4], 2):
        if first.name == second.name and abs(k) == abs(j):
            mean = expand((first.argument + second.argument) / 2)
            sign, gap = _positive((first.argument - second.argument) / 2)
            forms = {
                ("sin", True): sin(mean) * cos(gap),
                ("sin", False): sign * cos(mean) * sin(gap),
                ("cos", True): cos(mean) * cos(gap),
                ("cos", False): -sign * sin(mean) * sin(gap),
            }
            yield _contraction(expr, {m: k, other: j}, 2 * k * forms[first.name, k == j], "Turn a sum into a product")
