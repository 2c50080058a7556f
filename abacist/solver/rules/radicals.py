"""Roots, fractional powers and absolute values."""

import math
from collections.abc import Iterator
from itertools import pairwise

from abacist.solver.algebra.domains import plainly_fails, plainly_holds
from abacist.solver.algebra.normal import expand, rational, terms_of, tidy
from abacist.solver.algebra.polynomials import linear_parts, split_coefficient
from abacist.solver.algebra.precise import constant_value
from abacist.solver.algebra.signs import is_negative, is_never_negative, is_positive
from abacist.solver.focus import Line
from abacist.solver.rules.base import Effect, rule
from abacist.solver.state import Case, Move, becomes, impossible, say, splits
from abacist.solver.tree import (
    HALF,
    MIRRORED,
    ZERO,
    Add,
    Call,
    Expr,
    Pow,
    Relation,
    Sym,
    addends,
    calls,
    literal,
    substitute,
)


@rule(
    {"sqrt(x) = -3": "no solution", "|x + 1| > -2": "all values", "e^x = -1": "no solution"},
    requires=["Pow", "abs"],
    inequalities=True,
)
def compare_signs(at: Line) -> Iterator[Move]:
    """Some things are never negative, which can settle the matter at once."""
    if at.x in at.right.symbols or (isinstance(at.left, Add) and (len(at.terms(at.left)[0]) < 2 or at.degree == 2)):
        return
    if not is_never_negative(at.left):
        return
    words = _never_negative(at.left) + (" is always positive" if is_positive(at.left) else " is never negative")
    if plainly_fails(at.relation):
        yield impossible(say(words + ", so {} has no real solution", at.relation))
    elif plainly_holds(at.relation):
        yield becomes(say(words + ", so {} holds wherever it is defined", at.relation))


def _never_negative(expr: Expr) -> str:
    match expr:
        case Call("abs"):
            return "An absolute value"
        case Pow(_, exponent) if exponent.symbols:
            return "An exponential"
        case Pow(_, exponent) if isinstance(power := literal(exponent), int):
            return "A square" if power == 2 else "An even power"
        case Pow(_, exponent) if exponent is HALF:
            return "A square root"
    return "The left side"


@rule(
    {"sqrt(x + 7) = x - 5": "x + 7 = (x - 5)²", "cbrt(x - 1) = -2": "x - 1 = -8"},
    Effect.WIDENS,
    requires=["Pow"],
    in_systems=True,
)
def raise_to_power(at: Line) -> Iterator[Move]:
    """Square, or cube, both sides to undo a root."""
    sides = at.left, at.right
    counts = [sum(_index(term, at.x) > 1 for term in addends(side)) for side in sides]
    alone = [side for side, count in zip(sides, counts, strict=True) if count and not isinstance(side, Add)]
    index = math.lcm(*(_index(term, at.x) for side in alone or sides for term in addends(side)))
    if not 1 < index <= 12 or (not alone and (index > 2 or any(len(addends(side)) > 2 for side in sides))):
        return
    if (not index % 2 and is_negative(at.right) and is_never_negative(at.left)) or max(counts) > 2:
        return
    words = {2: "Square both sides", 3: "Cube both sides"}.get(index, f"Raise both sides to the power {index}")
    needs = []
    if not index % 2:
        words += ", which may bring in false roots"
        needs = [Relation(">=", at.left * at.right, ZERO)]
        needs = [Relation(">=", b, ZERO) for a, b in (sides, sides[::-1]) if is_never_negative(a)][:1] or needs
    yield becomes(say(words), at.tidied(at.left**index, at.right**index), needs=needs, awkwardness=2.0 * (not alone))


def _index(term: Expr, x: Sym) -> int:
    """The power that frees a term from its roots."""
    powers = [power for monomial in terms_of(term) for base, power in monomial if x in base.symbols]
    return math.lcm(*(power.denominator for power in powers if not isinstance(power, Expr)))


@rule({"x^(3/2) = 8": "x = 4", "x^(2/3) = 4": "x = 8 or x = -8"}, Effect.WIDENS, requires=["Pow"])
def reciprocal_power(at: Line) -> Iterator[Move]:
    """u^k = c gives u = c^(1/k)."""
    if not isinstance(at.left, Pow) or at.x in at.left.exponent.symbols or at.x in at.right.symbols:
        return
    base, exponent = at.left.base, at.left.exponent
    power = rational(exponent)
    if at.right is ZERO or is_negative(at.right) or (power and 1 in (power.numerator, power.denominator)):
        return
    root = tidy(at.right ** (1 / exponent))
    roots = [root, -root] if power and not power.numerator % 2 else [root]
    words = "Raise both sides to the power {}" + ", with either sign" * (len(roots) > 1)
    words += ", taking the base to be positive" * (power is None)
    needs = [Relation(">=", at.right, ZERO)] * (not is_positive(at.right))
    yield splits(say(words, tidy(1 / exponent)), *(at.tidied(base, value) for value in roots), needs=needs)


@rule(
    {
        "|2x - 3| = 7": "2x - 3 = 7 or 2x - 3 = -7",
        "|x - 1| < 4": "-4 < x - 1 < 4",
        "|x| >= 2": "x ≤ -2 or x ≥ 2",
        "|4x + 3| = |2x + 1|": "4x + 3 = 2x + 1 or 4x + 3 = -2x - 1",
    },
    Effect.WIDENS,
    requires=["abs"],
    inequalities=True,
    in_systems=True,
)
def open_absolute_value(at: Line) -> Iterator[Move]:
    """|u| = c means u = ±c, |u| < c means -c < u < c, and |u| > c means u < -c or u > c."""
    if not _is_bars(at.left) or is_negative(at.right) or at.op == "!=":
        return
    inside, size = at.left.children[0], at.right
    scale, other = split_coefficient(size, at.x)
    if at.op == "=" and _is_bars(other) and is_positive(scale):
        size = expand(scale * other.children[0])
    elif calls(size, ["abs"], at.x):
        return
    positive, negative = Relation(at.op, inside, size), Relation(MIRRORED[at.op], inside, expand(-size))
    if at.op == "=":
        words = "Only zero has an absolute value of zero" if size is ZERO else "|u| = c means u = c or u = -c"
        words = "|u| = |v| means u = v or u = -v" if size is not at.right else words
        needs = [Relation(">=", at.right, ZERO)] * (not is_never_negative(at.right))
        yield splits(say(words), positive, negative, needs=needs)
    elif at.op[0] == "<":
        yield becomes(say("|u| < c means that u lies between -c and c"), negative, positive)
    else:
        yield splits(say("|u| > c means that u is below -c or above c"), negative, positive)


def _is_bars(expr: Expr) -> bool:
    return isinstance(expr, Call) and expr.name == "abs"


@rule(
    {"x|x| = 4": "x·x = 4 (if x ≥ 0) or x(-x) = 4 (if x < 0)"},
    Effect.SPLITS,
    requires=["abs"],
    inequalities=True,
    in_systems=True,
)
def split_by_sign(at: Line) -> Iterator[Move]:
    """|u| is u where u ≥ 0, and -u where u < 0."""
    bars = [call for call in calls(at.relation, ["abs"], at.x) if not calls(call.argument, ["abs"], at.x)]
    if not bars:
        return
    corners = {call: _corner(call.argument, at.x) for call in bars}
    if len(bars) > 1 and None not in corners.values():
        yield _split_into_intervals(at, corners)  # type: ignore[arg-type]
        return
    inside = bars[0].argument
    branches = [
        Case((substitute(at.relation, {bars[0]: value}),), given=(Relation(op, inside, ZERO),))
        for op, value in ((">=", inside), ("<", -inside))
    ]
    yield Move(say("Take cases on the sign of {}", inside), branches, awkwardness=2)


def _corner(inside: Expr, x: Sym) -> tuple[Expr, bool] | None:
    """Where a linear expression is zero, and whether it is rising."""
    parts = linear_parts(inside, x) if inside.symbols == {x} else None
    return parts and (tidy(-parts[1] / parts[0]), is_positive(parts[0]))


def _split_into_intervals(at: Line, corners: dict[Call, tuple[Expr, bool]]) -> Move:
    points = sorted(dict.fromkeys(point for point, _ in corners.values()), key=constant_value)  # type: ignore[arg-type]
    branches = []
    for passed, (low, high) in enumerate(pairwise([None, *points, None])):
        values = {
            call: call.argument if (point in points[:passed]) == rising else -call.argument
            for call, (point, rising) in corners.items()
        }
        given = [Relation(">=", at.x, low)] if low else []
        given += [Relation("<", at.x, high)] if high else []
        branches.append(Case((substitute(at.relation, values),), given=tuple(given)))
    listed = ", ".join(["{}"] * len(points))
    return Move(
        say(f"What is between the bars changes sign at {listed}, so take each interval in turn", *points),
        branches,
        awkwardness=1,
    )
