"""Undoing trigonometric functions. A general solution counts its turns with an integer."""

from collections.abc import Iterator

from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand, rational, tidy
from abacist.solver.algebra.polynomials import split_coefficient
from abacist.solver.algebra.signs import is_negative, is_positive
from abacist.solver.algebra.terms import build
from abacist.solver.calculus_focus import Integrated
from abacist.solver.focus import Line
from abacist.solver.rules.base import Effect, rule
from abacist.solver.state import Move, becomes, impossible, say, splits
from abacist.solver.tree import (
    INVERSE_HYPERBOLIC,
    INVERSE_TRIG,
    ONE,
    PI,
    TRIG,
    ZERO,
    Call,
    Expr,
    Relation,
    addends,
    equation,
    sqrt,
)

RECIPROCALS = {"sec": "cos", "csc": "sin", "cot": "tan"}
_RANGES = {"asin": (-PI / 2, PI / 2), "atan": (-PI / 2, PI / 2), "acos": (ZERO, PI), "acosh": (ZERO,)}


def _can_count(at: Line) -> bool:
    return not any(at.problem.counter in line.symbols for line in at.case.lines) and not isinstance(at, Integrated)


@rule(
    {"sin(x) = 1/2": "x = π/6 + 2πn or x = 5π/6 + 2πn", "tan(2x) = 1": "2x = π/4 + πn", "cos(x) = 2": "no solution"},
    Effect.SPLITS,
    requires=["sin", "cos", "tan"],
)
def general_solution(at: Line) -> Iterator[Move]:
    """Every angle with a given sine, cosine or tangent."""
    if not isinstance(at.left, Call) or at.left.name not in ("sin", "cos", "tan") or at.x in at.right.symbols:
        return
    name, value, n = at.left.name, at.right, at.problem.counter
    word = {"sin": "sine", "cos": "cosine", "tan": "tangent"}[name]
    if name != "tan" and is_positive(value**2 - 1):
        yield impossible(say(f"A {word} lies between -1 and 1, so {{}} has no solution", at.relation))
    elif _can_count(at):
        first = tidy(Call("a" + name, value))
        if name == "tan" or value is ZERO:
            angles = [first + PI * n]
        else:
            second = PI - first if name == "sin" else 2 * PI - first
            first = first + 2 * PI if is_negative(first) else first
            angles = [angle + 2 * PI * n for angle in ([first] if rational(value) in (1, -1) else [first, second])]
        needs = [Relation("<=", Call("abs", value), ONE)] * (name != "tan" and bool(value.symbols))
        reason = say(f"List every angle whose {word} is {{}}, where {{}} is any integer", value, n)
        yield splits(reason, *(at.tidied(at.left.argument, angle) for angle in angles), needs=needs)


@rule({"sec(x) = 2": "cos(x) = 1/2", "cot(x) = 0": "cos(x) = 0"}, requires=RECIPROCALS)
def take_reciprocals(at: Line) -> Iterator[Move]:
    """sec, csc and cot are the reciprocals of cos, sin and tan."""
    if not isinstance(at.left, Call) or at.left.name not in RECIPROCALS or at.x in at.right.symbols:
        return
    name, angle = at.left.name, at.left.argument
    if at.right is not ZERO:
        yield becomes(say("Take the reciprocal of both sides"), at.tidied(Call(RECIPROCALS[name], angle), 1 / at.right))
    elif name == "cot":
        yield becomes(say("A cotangent is zero when the cosine is"), equation(Call("cos", angle)))
    else:
        yield impossible(say("{} is never zero", at.left))


def _single_calls(at: Line) -> tuple[list[tuple[Expr, Call]], Expr] | None:
    """The equation as multiples of trigonometric functions that add up to a constant."""
    varying, fixed = at.terms(at.difference)
    parts = [split_coefficient(term, at.x) for term in addends(build(varying))]
    found = [(scale, call) for scale, call in parts if isinstance(call, Call) and call.name in TRIG]
    return (found, expand(-build(fixed))) if len(found) == len(parts) == 2 else None


@rule({"sin(3x) = sin(x)": "3x = 2πn + x or 3x = 2πn - x + π"}, Effect.WIDENS, requires=["sin", "cos", "tan"])
def equate_angles(at: Line) -> Iterator[Move]:
    """Angles with the same sine, cosine or tangent differ by a symmetry."""
    if not (parts := _single_calls(at)) or parts[1] is not ZERO or not _can_count(at):
        return
    (a, first), (b, second) = sorted(parts[0], key=lambda part: (part[1].name, -part[1].argument.leaves))
    sign, u, v, turn = rational(-b / a), first.argument, second.argument, PI * at.problem.counter
    if sign not in (1, -1) or u is v:
        return
    match first.name, second.name:
        case "sin", "sin":
            angles, words = [sign * v + 2 * turn, PI - sign * v + 2 * turn], "sin A = sin B when A is B or π - B"
        case "cos", "cos" | "sin":
            v = PI / 2 - sign * v if second.name == "sin" else v if sign > 0 else PI - v
            angles, words = [v + 2 * turn, -v + 2 * turn], "cos A = cos B when A is B or -B"
        case "tan", "tan":
            angles, words = [sign * v + turn], "tan A = tan B when A is B"
        case _:
            return
    same = equation(first, Call(first.name, expand(angles[0] - (turn if first.name == "tan" else 2 * turn))))
    reason = say(f"This is {{}}, and {words}, up to whole periods", same)
    yield splits(
        reason,
        *(equation(u, expand(angle)) for angle in angles),
        awkwardness=6 if rational(u / second.argument) in (2, 0.5) else 1,
    )


@rule({"sin(x) = cos(x)": "tan(x) = 1", "sin(x) + cos(x) = 1": "√2·sin(x + π/4) = 1"}, requires=["sin"])
def combine_sine_and_cosine(at: Line) -> Iterator[Move]:
    """a·sin u + b·cos u = R·sin(u + φ). If it equals zero, divide by cos u, which then can't be zero."""
    if not (parts := _single_calls(at)):
        return
    (b, cosine), (a, sine) = sorted(parts[0], key=lambda part: part[1].name)
    angle = sine.argument
    if (sine.name, cosine) != ("sin", Call("cos", angle)) or a.symbols or b.symbols:
        return
    if parts[1] is ZERO:
        reason = say("Divide by {}, which can't be zero here, since {} would be too", cosine, sine)
        yield becomes(reason, at.tidied(Call("tan", angle), -b / a), factor=1 / (a * cosine))
    else:
        size = neatest(sqrt(a**2 + b**2) * (1 if is_positive(a) else -1))
        line = at.tidied(size * Call("sin", angle + Call("atan", b / a)), parts[1])
        yield becomes(say("Write a·sin u + b·cos u as one sine, R·sin(u + φ)"), line, factor=ONE)


@rule({"arcsin(2x) = pi/6": "2x = 1/2"}, Effect.WIDENS, requires=INVERSE_TRIG | INVERSE_HYPERBOLIC)
def undo_inverse_function(at: Line) -> Iterator[Move]:
    """arcsin u = c gives u = sin c, if c is in the range of arcsin."""
    if not isinstance(at.left, Call) or at.left.name not in INVERSE_TRIG | INVERSE_HYPERBOLIC:
        return
    name = at.left.name
    if name in _RANGES or not at.right.symbols:
        needs = [Relation(op, at.right, end) for op, end in zip((">=", "<="), _RANGES.get(name, ()), strict=False)]
        line = at.tidied(at.left.argument, Call(name[1:], at.right))
        yield becomes(say(f"Apply {name[1:]} to both sides"), line, needs=needs)
