"""Trigonometric identities, as steps in an equation."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from abacist.solver.algebra.exact_values import in_sine_and_cosine
from abacist.solver.algebra.kernels import split_terms
from abacist.solver.algebra.normal import add, expand, expanded_terms, rational, scaled, terms_of, tidy
from abacist.solver.algebra.terms import Monomial, Terms, build, leading_coefficient
from abacist.solver.focus import Line
from abacist.solver.rules.base import rule
from abacist.solver.state import Move, Reason, becomes, say
from abacist.solver.tree import ONE, TRIG, Call, Expr, Pow, Rational, calls, equation, literal, rewrite, substitute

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


def _using(at: Line, old: Expr, new: Expr, changed: Expr | None = None) -> Move:
    line = changed or substitute(at.relation, {old: new})
    return becomes(say("Use {}", equation(old, new)), line, factor=ONE, choice=new)


@rule({"tan(x) = 2sin(x)": "sin(x)/cos(x) = 2sin(x)"}, requires=["tan", "sec", "csc", "cot"])
def write_in_sine_and_cosine(at: Line) -> Iterator[Move]:
    """The definitions of tan, sec, csc and cot."""
    found = calls(at.relation, TRIG, at.x)
    if len(found) > 1:
        line = substitute(at.relation, {call: in_sine_and_cosine(call) for call in found})
        yield becomes(say("Write everything in terms of sine and cosine"), line, factor=ONE, awkwardness=0.5)


@rule({"2sin(x)^2 = 3cos(x)": "2(1 - cos²(x)) = 3cos(x)"}, requires=TRIG)
def pythagorean_identity(at: Line) -> Iterator[Move]:
    """sin² + cos² = 1, and its two relatives."""
    found = calls(at.relation, TRIG, at.x)
    for call in found:
        if Call(PYTHAGOREAN[call.name][2], call.argument) in found:
            square = pythagorean_square(call)
            if (line := with_squares_replaced(at.relation, call, square)) is not at.relation:
                yield _using(at, call**2, square, line)


@rule({"cos(2x) = sin(x)": "1 - 2sin²(x) = sin(x)", "sin(2x) = cos(x)": "2sin(x)cos(x) = cos(x)"}, requires=TRIG)
def double_angle(at: Line) -> Iterator[Move]:
    """Bring a double or triple angle down to the one beside it."""
    found = calls(at.relation, TRIG, at.x)
    for call in found:
        for u in dict.fromkeys(other.argument for other in found):
            times = rational(call.argument / u)
            half = tidy(call.argument / 2)
            for form in multiple_angle(call.name, 2, half) if times == 4 else multiple_angle(call.name, times, u):
                yield _using(at, call, tidy(form))


@rule({"sin(x + pi/2) = sin(x)": "cos(x) = sin(x)"}, requires=["sin", "cos"])
def expand_angle_sum(at: Line) -> Iterator[Move]:
    """sin(A + B) and cos(A + B), where B is a known angle."""
    found = calls(at.relation, ["sin", "cos"], at.x)
    changed = {}
    for call in found if len(found) > 1 else ():
        a, b = map(build, split_terms(expanded_terms(call.argument), at.x))
        if "pi" in b.kinds and "sin" not in tidy(sin(b)).kinds:
            form = sin(a) * cos(b) + cos(a) * sin(b) if call.name == "sin" else cos(a) * cos(b) - sin(a) * sin(b)
            changed[call] = expand(form)
    if changed:
        yield becomes(say("Expand by the angle-sum formulas"), substitute(at.relation, changed), factor=ONE)


def _replacing(at: Line, old: Terms, new: Expr, reason: Reason) -> Move:
    """Put `new` in place of some terms of the left side."""
    left = build(add([terms_of(at.left), scaled(old, -1), terms_of(new)]))
    return becomes(reason, equation(left, at.right), factor=ONE, choice=new)


def _factors(monomial: Monomial) -> list[Call]:
    """The sines and cosines of which a term is the product, if it is nothing else."""
    found = [base for base, k in monomial if isinstance(base, Call) and base.name in ("sin", "cos") and k == 1]
    return found if len(found) == len(monomial) else []


def _positive(angle: Expr) -> tuple[int, Expr]:
    sign = -1 if leading_coefficient(expanded_terms(angle)) < 0 else 1
    return sign, expand(sign * angle)


@rule({"cos(2x)cos(x) + sin(2x)sin(x) = 1": "cos(x) = 1", "4sin(x)cos(x) = 1": "2sin(2x) = 1"}, requires=["sin", "cos"])
def contract_angle_sum(at: Line) -> Iterator[Move]:
    """The angle-sum and double-angle formulas, read backwards."""
    terms = terms_of(at.left)
    for monomial, value in terms.items():
        match _factors(monomial):
            case [Call("sin", a), Call("cos", b)] if a is b:
                yield _replacing(at, {monomial: value}, sin(2 * a) * value / 2, say("Use 2·sin u·cos u = sin 2u"))
            case [Call("sin", a), Call("cos", b)]:
                forms: Mapping[Expr, Expr] = {sin(a + k * b): sin(a) * cos(b) + k * cos(a) * sin(b) for k in (1, -1)}
                yield from _contractions(at, forms, value, "Use sin A·cos B ± cos A·sin B = sin(A ± B)")
            case [Call("cos", a), Call("cos", b)]:
                forms = {cos(a + k * b): cos(a) * cos(b) - k * sin(a) * sin(b) for k in (1, -1)}
                yield from _contractions(at, forms, value, "Use cos A·cos B ∓ sin A·sin B = cos(A ± B)")


def _contractions(at: Line, forms: Mapping[Expr, Expr], scale: Rational, words: str) -> Iterator[Move]:
    for short, long in forms.items():
        old = scaled(terms_of(long), scale)
        if old.items() <= terms_of(at.left).items():
            yield _replacing(at, old, scale * Call(short.args[0], expand(short.children[0])), say(words))


@rule({"sin(x) + sin(2x) + sin(3x) = 0": "2sin(2x)cos(x) + sin(2x) = 0"}, requires=["sin", "cos"])
def sum_to_product(at: Line) -> Iterator[Move]:
    """Two sines, or two cosines, as a product."""
    singles = [(found[0], m, k) for m, k in terms_of(at.left).items() if len(found := _factors(m)) == 1]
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
            yield _replacing(at, {m: k, other: j}, 2 * k * forms[first.name, k == j], say("Turn a sum into a product"))
