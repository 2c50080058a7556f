"""Quadratics and higher powers."""

from collections.abc import Iterator

from abacist.solver.algebra.domains import non_zero
from abacist.solver.algebra.factoring import Factors, common_factor, factorise
from abacist.solver.algebra.neatness import neatest, weight
from abacist.solver.algebra.normal import (
    expand,
    expanded_terms,
    primitive,
    rational,
    scaled,
    terms_of,
    tidy,
    without_bars,
)
from abacist.solver.algebra.polynomials import dense, quadratic_parts
from abacist.solver.algebra.signs import is_negative, is_never_negative, is_positive
from abacist.solver.algebra.terms import Terms, build, build_term, holds, leading_coefficient
from abacist.solver.expression_focus import Setting
from abacist.solver.focus import Line
from abacist.solver.rules.base import Effect, rule
from abacist.solver.rules.expressions import factoring
from abacist.solver.state import Aside, Move, becomes, impossible, say, splits
from abacist.solver.tree import (
    IMAGINARY,
    ONE,
    PI,
    ZERO,
    Add,
    Call,
    Expr,
    Pow,
    Relation,
    equation,
    literal,
    magnitude,
    negated,
    number,
    product,
    ratio,
    sqrt,
    total,
)

_HIGHER_DEGREE_METHODS = (
    factoring.difference_of_squares,
    factoring.sum_of_cubes,
    factoring.perfect_square,
    factoring.factor_trinomial,
    factoring.factor_by_grouping,
    factoring.factor_theorem,
)


@rule({"x^3 - 4x = 0": "x(x² - 4) = 0"}, complex_numbers=True)
def take_out_common_factor(at: Line) -> Iterator[Move]:
    """ab + ac = a(b + c)."""
    if at.right is ZERO and len(terms := terms_of(at.left)) > 1:
        shared, rest = common_factor(terms)
        if any(holds(at.x, *factor) for factor in shared) and at.x in build(rest).symbols:
            scale, rest = primitive(rest, leading_coefficient(rest))
            common = build_term(shared, scale)
            yield becomes(
                say("Take out the common factor {}", common), equation(product([common, build(rest)])), factor=ONE
            )


@rule(
    {
        "x^2 - 5x + 6 = 0": "(x - 2)(x - 3) = 0",
        "x^4 - 13x^2 + 36 = 0": "(x² - 4)(x² - 9) = 0",
        "x^3 + x^2 - x - 1 = 0": "(x + 1)(x² - 1) = 0",
        "2x^3 - 3x^2 - x + 1 = 0": "(2x - 1)(x² - x - 1) = 0",
    },
    complex_numbers=True,
)
def factor(at: Line) -> Iterator[Move]:
    """Factor a sum that equals zero, by a method that a student can follow."""
    if at.right is not ZERO or not isinstance(at.left, Add) or at.degree == 1:
        return
    terms = terms_of(at.left)
    if terms != expanded_terms(at.left) or any(holds(at.x, *factor) for factor in common_factor(terms)[0]):
        return
    values = dense(at.left, at.x)
    if values and len(values) > 3 and (move := _factor_higher_degree(at)):
        yield move
        return
    if (
        any(not isinstance(k, int) or k < 0 for monomial in terms for base, k in monomial if holds(at.x, base, k))
        and len(terms) < 4
    ):
        return
    found = factorise(at.left)
    if _count(found, at) > 1:
        yield becomes(
            say(_pattern(terms, found)),
            equation(found.tree()),
            factor=ONE,
            awkwardness=2.0 * (len(values or []) > 4 and len(terms) > 2),
        )


def _count(found: Factors, at: Line) -> int:
    return sum(k if isinstance(k, int) and k > 0 else 1 for base, k in found.powers.items() if holds(at.x, base, k))


def _pattern(terms: Terms, found: Factors) -> str:
    count = len(terms)
    if count == 2 and all(len(base.children) == 2 for base in found.powers) and len(found.powers) == 2:
        return "Factor the difference of squares"
    if count == 3 and list(found.powers.values()) == [2]:
        return "Factor the perfect square"
    return (
        "Factor by grouping"
        if count == 4
        and len(found.powers) == 2
        and len(found.tree().symbols) < 2
        and all(len(base.children) == 2 for base in found.powers)
        else "Factor"
    )


def _factor_higher_degree(at: Line) -> Move | None:
    """By the rules that factor an expression."""
    for method in _HIGHER_DEGREE_METHODS:
        if lines := [line for line in method.lines(at.left, Setting()) if not isinstance(line, Aside)]:
            *asides, last = (Aside(words, (equation(form),)) for words, form in lines)
            is_trial = method is factoring.factor_theorem
            claims = tuple((at.left, form) for _, form in lines[:-1])
            return becomes(
                last.reason, *last.lines, factor=ONE, claims=claims, asides=tuple(asides), awkwardness=0.5 * is_trial
            )
    return None


@rule(
    {"(x - 2)(x - 3) = 0": "x - 2 = 0 or x - 3 = 0", "x e^x = 0": "x = 0"},
    Effect.SPLITS,
    complex_numbers=True,
)
def zero_product(at: Line) -> Iterator[Move]:
    """A product is zero when one of its factors is."""
    if at.right is not ZERO or len(terms := terms_of(at.left)) != 1:
        return
    (monomial,) = terms
    varying = [factor for factor in monomial if holds(at.x, *factor)]
    if (
        not varying
        or (len(varying) == 1 and varying[0][1] == 1)
        or any(isinstance(k, Expr) and not is_positive(b) for b, k in varying)
    ):
        return
    bases = [base for base, power in varying if not isinstance(power, Expr) and power > 0]
    lines = [equation(base) for base in sorted(bases, key=lambda base: (isinstance(base, Add), base.leaves))]
    needs = non_zero(build_term(tuple(factor for factor in monomial if factor not in varying)))
    if exponentials := [Pow(base, power) for base, power in varying if isinstance(power, Expr)]:
        reason = say("{} is never zero" + ", so another factor must be" * bool(bases), exponentials[0])
    elif len(bases) < len(varying):
        reason = say("A fraction is zero only when its numerator is")
    elif len(bases) > 1:
        reason = say("A product is zero when one of its factors is")
    else:
        reason = say("{} is zero only when {} is", at.left, bases[0])
    yield splits(reason, *lines, needs=needs)


@rule(
    {
        "(x + 2)^2 = 9": "x + 2 = 3 or x + 2 = -3",
        "x^3 = -8": "x = -2",
        "(x - 1)^2 = (2x + 3)^2": "x - 1 = 2x + 3 or x - 1 = -2x - 3",
    },
    Effect.SPLITS,
    requires=["Pow"],
    complex_numbers=True,
)
def take_root(at: Line) -> Iterator[Move]:
    """uⁿ = c gives u = ⁿ√c, with both signs if n is even."""
    if not isinstance(at.left, Pow) or not isinstance(index := literal(at.left.exponent), int) or index < 2:
        return
    base, is_real = at.left.base, not at.problem.is_complex
    if at.x not in base.symbols or at.right is ZERO or (index > 2 and not is_real):
        return
    if not index % 2 and is_real and is_negative(at.right):
        return
    root = without_bars(tidy(at.right ** ratio(1, index))) if not index % 2 else tidy(at.right ** ratio(1, index))
    if at.x in root.symbols and (root.leaves > at.right.leaves or at.degree is None):
        return
    name = {2: "square root", 3: "cube root"}.get(index, f"{index}th root")
    if index % 2:
        yield becomes(say(f"Take the {name} of both sides"), at.tidied(base, root))
    else:
        needs = [Relation(">=", at.right, ZERO)] if is_real and not is_never_negative(at.right) else []
        lines = [at.tidied(base, value) for value in (root, build(scaled(terms_of(root), -1)))]
        yield splits(say(f"Take the {name} of both sides, with either sign"), *lines, needs=needs)


@rule(
    {"x^3 = 8 over the complex numbers": "x = 2 or x = -1 + √3·i or x = -1 - √3·i"},
    Effect.SPLITS,
    requires=["Pow"],
    complex_numbers=True,
)
def complex_roots(at: Line) -> Iterator[Move]:
    """De Moivre: the n roots of a real number lie evenly round a circle."""
    value = rational(at.right)
    if not at.problem.is_complex or not value or not isinstance(at.left, Pow):
        return
    if isinstance(index := literal(at.left.exponent), int) and 2 < index <= 24:
        radius = number(magnitude(value)) ** ratio(1, index)
        angles = [tidy(PI * ratio(2 * k + (value < 0), index)) for k in range(index)]
        roots = [radius * (Call("cos", angle) + IMAGINARY * Call("sin", angle)) for angle in angles]
        reason = say(f"By De Moivre's theorem the {index} roots lie evenly round a circle of radius {{}}", tidy(radius))
        yield splits(reason, *(at.tidied(at.left.base, root) for root in roots), awkwardness=5)


@rule(
    {"2x^2 + 3x - 1 = 0": "x = (-3 + √17)/4 or x = (-3 - √17)/4", "x^2 + 2x + 5 = 0": "no solution"},
    Effect.SPLITS,
    requires=["Pow"],
    complex_numbers=True,
)
def quadratic_formula(at: Line) -> Iterator[Move]:
    """x = (-b ± √(b² - 4ac))/(2a)."""
    if at.right is not ZERO or at.degree != 2 or not isinstance(at.left, Add):
        return
    parts = quadratic_parts(at.left, at.x)
    if not parts or any(isinstance(base, Add) and at.x in base.symbols for m in terms_of(at.left) for base, _ in m):
        return
    a, b, c = parts
    discriminant = expand(b**2 - 4 * a * c)
    if is_negative(discriminant) and not at.problem.is_complex:
        words = "The discriminant b² - 4ac is {}, which is negative, so {} has no real root"
        yield impossible(say(words, discriminant, at.relation), awkwardness=1.5 * (b is ZERO))
        return
    forms = [discriminant, factorise(discriminant).tree()] if discriminant.symbols else [discriminant]
    root = min((without_bars(tidy(sqrt(form))) for form in forms), key=weight)
    lines = [equation(at.x, neatest((sign * root - b) / (2 * a))) for sign in (1, -1)]
    raw = tuple(
        equation(at.x, total([negated(b), part]) / tidy(2 * a)) for part in (sqrt(discriminant), -sqrt(discriminant))
    )
    reason = say("Use the quadratic formula with a = {}, b = {}, c = {}, so that b² - 4ac = {}", a, b, c, discriminant)
    asides = () if raw == tuple(lines) else (Aside(reason, raw, "or"),)
    needs = non_zero(a) + [Relation(">=", discriminant, ZERO)] * (
        bool(discriminant.symbols) and not at.problem.is_complex and "Pow" in root.kinds
    )
    has_easier_way = b is ZERO or (rational(root) is not None and rational(b / a) is not None)
    has_smaller_numbers = primitive(terms_of(at.left), leading_coefficient(terms_of(at.left)))[0] != 1
    awkwardness = 1 + 5 * has_easier_way + 1.5 * has_smaller_numbers
    yield splits(say("Simplify") if asides else reason, *lines, needs=needs, asides=asides, awkwardness=awkwardness)


@rule({"x^2 + 8x = 4": "(x + 4)² = 20"}, requires=["Pow"], complex_numbers=True)
def complete_the_square(at: Line) -> Iterator[Move]:
    """x² + bx + (b/2)² = (x + b/2)²."""
    parts = quadratic_parts(at.left, at.x) if at.degree == 2 and isinstance(at.left, Add) else None
    if not parts or parts[0] is not ONE or parts[1] is ZERO or parts[2] is not ZERO or at.x in at.right.symbols:
        return
    half = tidy(parts[1] / 2)
    line = at.tidied((at.x + half) ** 2, at.right + half**2)
    factors = rational(sqrt(line.right)) is not None
    reason = say("Complete the square by adding {} to both sides", tidy(half**2))
    yield becomes(reason, line, factor=ONE, awkwardness=2.0 * ("Div" in half.kinds) + 2.0 * factors - 0.8)
