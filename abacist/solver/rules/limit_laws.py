"""Limits that need no rewriting: substitution, the limit laws, sides, squeezing and oscillation."""

from collections.abc import Iterator

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.limit_laws import (
    Approach,
    Bounded,
    IndeterminateError,
    is_infinite,
    is_number,
    is_zero,
    sign_near,
    tendency,
    with_infinities,
)
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand, tidy
from abacist.solver.algebra.precise import Point
from abacist.solver.algebra.terms import build_term
from abacist.solver.algebra.trends import keeps_swinging, letter_values
from abacist.solver.limit_focus import Approaching, are_alike, as_product, as_quotient, split_off_swinging
from abacist.solver.rules.base import rule
from abacist.solver.state import Aside, Move, Reason, becomes, impossible, say
from abacist.solver.tree import (
    INFINITY,
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Limit,
    Mul,
    Neg,
    Pow,
    Relation,
    addends,
    equation,
    number,
    substitute,
    walk,
)


def _from(at: Approaching, side: Approach) -> Limit:
    return Limit(at.body, at.x, at.point, "+" if side.side > 0 else "-")


def _in_full(value: Expr) -> Expr:
    return value if is_infinite(value) else neatest(value)


def _is_continuous(at: Approaching) -> bool:
    if at.is_far:
        return False
    value = substitute(at.body, {at.x: at.point})
    try:
        Point(letter_values(value)).value(value)
    except ArithmeticError:
        return False
    return isinstance(found := at.settled(at.body), Expr) and are_alike(found, value)


@rule({"lim x->0 (sqrt(x))": "lim(x→0⁺) √x"}, untidy=True)
def take_the_open_side(at: Approaching) -> Iterator[Move]:
    """At an end of the domain, only one side counts."""
    if len(at.sides) == 2 and len(at.open_sides) == 1:
        word = "right" if at.open_sides[0].side > 0 else "left"
        reason = say(f"It is defined only to the {word} of {{}}, so take the limit from the {word}", at.point)
        yield becomes(reason, _from(at, at.open_sides[0]))


@rule({"lim x->0 (1/x)": "lim(x→0⁻) 1/x, lim(x→0⁺) 1/x"}, untidy=True)
def take_each_side(at: Approaching) -> Iterator[Move]:
    """A limit exists if both one-sided limits do, and they are equal."""
    if len(at.open_sides) == 2 and len(at.case.lines) == 1 and (at.sides_differ or (at.is_ready and _has_jump(at))):
        yield becomes(say("The two sides may differ, so take them one at a time"), *(_from(at, s) for s in at.sides))


def _has_jump(at: Approaching) -> bool:
    """Bars round something that changes sign, or a function of something whose two sides differ."""
    for node in walk(at.body):
        if isinstance(node, Call) and node.name == "abs" and at.vanishes(node.argument):
            if len({sign_near(node.argument, side) for side in at.sides}) == 2:
                return True
        elif isinstance(node, Pow) or (isinstance(node, Call) and node.name not in ("sin", "cos")):
            try:
                if not are_alike(*(tendency(node, side) for side in at.sides)) and "Num" not in node.children[-1].kinds:
                    return True
            except IndeterminateError:
                continue
    return False


@rule({"lim x->2 (x^2 + 1)": "5"}, untidy=True)
def substitute_point(at: Approaching) -> Iterator[Move]:
    """The limit of a continuous function is its value."""
    if at.open_sides != at.sides:
        return
    if at.x not in at.body.symbols:
        yield becomes(say("The limit of a constant is that constant"), neatest(at.body))
    elif _is_continuous(at):
        raw = substitute(at.body, {at.x: at.point})
        reason = say("It is continuous at {}, so put {}", at.point, equation(at.x, at.point))
        asides = (Aside(reason, (raw,)),) if raw is not neatest(raw) and at.case.lines == (at.node,) else ()
        yield becomes(say("Work it out") if asides else reason, neatest(raw), needs=restrictions(raw), asides=asides)


@rule({"lim x->oo (3 + 1/x)": "3", "lim x->1 ((x + 2)/(x - 1)^2)": "∞"}, untidy=True)
def apply_limit_laws(at: Approaching) -> Iterator[Move]:
    """The limit of a sum, product, quotient or power comes from those of its parts."""
    value = at.settled(at.body)
    is_special = at.x not in at.body.symbols or _is_continuous(at) or squeeze.moves(at)
    if at.open_sides == at.sides and isinstance(value, Expr) and not is_special:
        yield becomes(_why(at, value), _in_full(value), needs=restrictions(value))


def _why(at: Approaching, value: Expr) -> Reason:
    if at.body is at.x:
        return say("{} itself tends to {}", at.x, at.point)
    top, bottom = as_quotient(at.body)
    above, below = at.settled(top), at.settled(bottom)
    if isinstance(above, Expr) and below is not None and is_zero(below) and is_infinite(value):
        way = "positive" if sign_near(bottom, at.sides[0]) > 0 else "negative"
        return say(f"The numerator tends to {{}}, and the denominator to 0 through {way} values", _in_full(above))
    if isinstance(above, Expr) and isinstance(below, Expr) and is_infinite(below):
        verb = "tends to" if at.x in top.symbols else "is"
        return say(f"The numerator {verb} {{}}, while the denominator tends to {{}}", _in_full(above), below)
    is_squeezed = any(at.swings(node) for node in walk(at.body)) and is_number(value)
    groups: dict[Expr | None, list[Expr]] = {}
    for part in dict.fromkeys(_telling_parts(at.body, at)):
        found = at.settled(part)
        groups.setdefault(_in_full(found) if isinstance(found, Expr) else None, []).append(part)
    clauses, parts = [], [at.x, at.point]
    for end, members in groups.items():
        names = ", ".join(["{}"] * (len(members) - 1)) + " and " * (len(members) > 1) + "{}"
        ending = "" if len(members) > 1 else "s"
        clauses.append(f"{names} tend{ending} to {{}}" if end else f"{names} stay{ending} bounded")
        parts += [*members, end] if end else members
    return say(
        f"As {{}} → {{}}{ {'+': '⁺', '-': '⁻', '': ''}[at.node.side] }, {', and '.join(clauses)}"
        + " (squeeze theorem)" * is_squeezed,
        *parts,
    )


def _telling_parts(expr: Expr, at: Approaching) -> Iterator[Expr]:
    """The parts that a teacher would point to: the smallest that vanish, blow up or swing."""
    if at.x not in expr.symbols:
        return
    moving = [child for child in expr.children if at.x in child.symbols]
    nodes = [node for node in walk(expr) if at.x in node.symbols]
    is_simple = nodes.count(at.x) == 1 and not any(isinstance(node, Add) for node in nodes)
    is_squeezed = isinstance(expr, Mul | Div) and any(map(at.swings, moving)) and at.vanishes(expr)
    if isinstance(expr, Neg) or not (is_simple or is_squeezed or at.swings(expr)) or isinstance(expr, Add):
        for child in moving:
            yield from _telling_parts(child, at)
    else:
        yield expr


@rule({"lim x->0 (x^2 sin(1/x))": "0"}, untidy=True)
def squeeze(at: Approaching) -> Iterator[Move]:
    """Something bounded, times something that tends to 0, tends to 0."""
    bounded, rest = split_off_swinging(at.body, at.sides[0])
    bounds = at.settled(bounded)
    if at.open_sides == at.sides and isinstance(bounds, Bounded) and at.vanishes(rest):
        most = number(int(-(-max(map(abs, bounds)) // 1)))
        size = tidy(most * Call("abs", rest))
        between = Aside(
            say("Since {}, it lies between two bounds", Relation("<=", Call("abs", bounded), most)),
            (Relation("<=", -size, at.body), Relation("<=", at.body, size)),
        )
        if at.settled(rest) is None:
            reason = say("By the squeeze theorem, it is enough to show that this is 0")
            yield becomes(reason, at.of(rest), asides=(between,))
        else:
            yield becomes(say("Both bounds tend to 0, so by the squeeze theorem it does too"), ZERO, asides=(between,))


@rule({"lim x->oo (sin(x))": "no solution"})
def keeps_oscillating(at: Approaching) -> Iterator[Move]:
    """There is no limit if one factor swings for ever and nothing damps it."""
    if at.case.lines != (at.node,):
        return
    restless = [term for term in addends(tidy(at.body)) if not is_number(at.tendency(term) or INFINITY)]
    if len(restless) != 1:
        return
    bounded, rest = split_off_swinging(restless[0], at.sides[0])
    size = at.tendency(rest)
    is_plain = (isinstance(bounded, Call) and bounded.name in ("sin", "cos")) or (
        isinstance(bounded, Pow) and bounded.base is -ONE
    )
    if is_plain and isinstance(size, Expr) and not is_zero(size) and keeps_swinging(at.node, at.sides[0].path):
        if at.x in rest.symbols:
            yield impossible(
                say("{} swings between -1 and 1 for ever, while {} tends to {}", bounded, rest, _in_full(size))
            )
        else:
            yield impossible(say("{} swings between -1 and 1 for ever", bounded))


@rule({"lim x->2+ (|x - 2|/(x - 2))": "lim(x→2⁺) (x - 2)/(x - 2)"}, requires=["abs"])
def remove_bars_near_point(at: Approaching) -> Iterator[Move]:
    """Near the point, what is between the bars keeps one sign."""
    for node in walk(at.body):
        if isinstance(node, Call) and node.name == "abs" and at.x in node.symbols:
            found = {sign_near(node.argument, side) for side in at.sides}
            if len(found) == 1:
                is_positive = found == {1}
                plain = node.argument if is_positive else Neg(node.argument)
                sign = Relation(">" if is_positive else "<", node.argument, ZERO)
                where = {
                    "+": "To the right of {2}",
                    "-": "To the left of {2}",
                    "": "Far out" if at.is_far else "Near {2}",
                }
                reason = say(where[at.node.side] + ", {0}, so {1}", sign, equation(node, plain), at.point)
                yield becomes(reason, at.of(substitute(at.body, {node: plain})))
                return


def _limit_of_part(at: Approaching, part: Expr) -> Expr:
    """Its value, if that needs no working."""
    if isinstance(value := at.settled(part), Expr) and not is_infinite(value):
        return neatest(value)
    return Neg(at.of(part.inner)) if isinstance(part, Neg) else at.of(part)


@rule({"lim x->0 (2 + cos(x) + x ln(x^2))": "2 + 1 + lim(x→0) x·ln(x²)"})
def take_limits_of_parts(at: Approaching) -> Iterator[Move]:
    """The limit laws, where some part needs work of its own."""
    if not isinstance(at.by_parts(at.body), Expr):
        return
    values = {child: at.tendency(child) for child in at.body.children if at.x in child.symbols}
    if all(isinstance(value, Expr) for value in values.values()):
        # This raises if the parts' limits don't settle the whole, as 1/0 doesn't, having lost its sign.
        is_zero(with_infinities(type(at.body)(*(values.get(arg, arg) for arg in at.body.args))))
        parts = {child: _limit_of_part(at, child) for child in values}
        if isinstance(at.body, Add | Mul | Div | Neg):
            reason = say("Take the limit of each " + {Add: "term", Div: "part"}.get(type(at.body), "factor"))
        else:
            reason = say("Take the limit inside, since the outer function is continuous")
        yield becomes(reason, type(at.body)(*(parts.get(arg, arg) for arg in at.body.args)), awkwardness=1.0)


@rule({"lim x->0 (cos(x)(e^x - 1)/(x + x^3 + tan(x)))": "lim(x→0) (e^x - 1)/(x³ + x + tan(x))"})
def take_out_settled_factors(at: Approaching) -> Iterator[Move]:
    """A factor that tends to a number other than 0 takes no part in the difficulty."""
    factors, coefficient = as_product(at.body)
    calm = tuple(
        factor
        for factor in factors
        if at.x in (part := build_term((factor,))).symbols
        and is_number(value := at.settled(part) or INFINITY)
        and not is_zero(value)
    )
    if at.form and calm and len(calm) < len(factors):
        value = neatest(expand(at.settled(build_term(calm))))
        rest = at.of(build_term(tuple(each for each in factors if each not in calm), coefficient))
        reason = say("The factor {} tends to {}, so take it out", build_term(calm), value)
        yield becomes(reason, rest if value is ONE else value * rest, needs=restrictions(value))
