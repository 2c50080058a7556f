"""Trigonometric identities, as steps in an equation."""

from collections.abc import Iterator

from abacist.solver.algebra.exact_values import in_sine_and_cosine
from abacist.solver.algebra.identities import (
    PYTHAGOREAN,
    Contraction,
    angle_sum,
    angle_sums_in,
    multiple_angle,
    pythagorean_square,
    sin,
    sums_as_products,
    with_squares_replaced,
)
from abacist.solver.algebra.kernels import split_terms
from abacist.solver.algebra.normal import expand, expanded_terms, rational, tidy
from abacist.solver.algebra.terms import build
from abacist.solver.focus import Line
from abacist.solver.rules.base import rule
from abacist.solver.state import Move, becomes, say
from abacist.solver.tree import ONE, TRIG, Call, Expr, calls, equation, substitute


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
            changed[call] = expand(angle_sum(call.name, a, b))
    if changed:
        yield becomes(say("Expand by the angle-sum formulas"), substitute(at.relation, changed), factor=ONE)


def _replacing(at: Line, found: Contraction) -> Move:
    return becomes(say(found.words), equation(found.result, at.right), factor=ONE, choice=found.new)


@rule({"cos(2x)cos(x) + sin(2x)sin(x) = 1": "cos(x) = 1", "4sin(x)cos(x) = 1": "2sin(2x) = 1"}, requires=["sin", "cos"])
def contract_angle_sum(at: Line) -> Iterator[Move]:
    """The angle-sum and double-angle formulas, read backwards."""
    return (_replacing(at, found) for found in angle_sums_in(at.left))


@rule({"sin(x) + sin(2x) + sin(3x) = 0": "2sin(2x)cos(x) + sin(2x) = 0"}, requires=["sin", "cos"])
def sum_to_product(at: Line) -> Iterator[Move]:
    """Two sines, or two cosines, as a product."""
    return (_replacing(at, found) for found in sums_as_products(at.left))
