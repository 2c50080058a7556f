"""Rational functions, and quadratics below the line."""

from collections.abc import Iterator

from abacist.solver.algebra.antiderivatives import integral
from abacist.solver.algebra.factoring import as_fraction, factorise
from abacist.solver.algebra.normal import expand, tidy
from abacist.solver.algebra.partial_fractions import decompose
from abacist.solver.algebra.polynomials import (
    degree_in,
    dense,
    from_dense,
    long_division,
    quadratic_parts,
)
from abacist.solver.calculus_focus import Integrating
from abacist.solver.rules.base import rule
from abacist.solver.rules.integration import rewritten
from abacist.solver.state import Aside, Case, Move, Substitution, say
from abacist.solver.tree import (
    ZERO,
    Add,
    Div,
    Expr,
    Pow,
    equation,
    literal,
    product,
    substitute,
    total,
    walk,
)

_MAX_DEGREE = 10


def _fraction(at: Integrating) -> tuple[Expr, Expr, int, int] | None:
    """Numerator and denominator with their degrees, if the integrand is a ratio of polynomials."""
    if isinstance(at.body, Add):
        return None
    top, bottom = as_fraction(at.body)
    above, below = degree_in(top, at.x), degree_in(bottom, at.x)
    return (top, bottom, above, below) if above is not None and below else None


@rule({"integrate (x - 3)/(x + 2) dx": "∫ (1 - 5/(x + 2)) dx"}, requires=["Div"])
def divide_polynomials(at: Integrating) -> Iterator[Move]:
    """A top-heavy fraction is a polynomial plus a proper fraction."""
    if (
        (parts := _fraction(at))
        and parts[2] >= parts[3]
        and (top := dense(parts[0], at.x))
        and (bottom := dense(parts[1], at.x))
    ):
        quotient, rest = (from_dense(values, at.x) for values in long_division(top, bottom))
        below = at.body.bottom if isinstance(at.body, Div) and expand(at.body.bottom) is expand(parts[1]) else parts[1]
        yield rewritten(at, say("Divide the numerator by the denominator"), tidy(total([quotient, rest / below])))


@rule({"integrate 1/(x^2 - 1) dx": "∫ (1/(2(x - 1)) - 1/(2(x + 1))) dx"}, requires=["Div"])
def partial_fractions(at: Integrating) -> Iterator[Move]:
    """One fraction for each power of each factor of the denominator."""
    if not (parts := _fraction(at)) or not parts[2] < parts[3] <= _MAX_DEGREE:
        return
    top, below = parts[0], factorise(parts[1])
    first, *others = below.powers
    if not others and (first is at.x or parts[2] < (degree_in(first, at.x) or 0)):
        return
    if (found := decompose(top, below, at.x, at.problem.symbols)) and len(found.template) > 1:
        words = "Matching coefficients gives " + ", ".join(["{}"] * len(found.values))
        move = rewritten(at, say(words, *found.values), tidy(total(found.fractions)))
        setting_up = equation(at.body, total(found.template))
        move.asides = (Aside(say("Factor the denominator, and set up partial fractions"), (setting_up,)),)
        yield move


@rule({"integrate 1/(x^2 + 4x + 13) dx": "∫ 1/(u² + 9) du"})
def complete_square_in_integrand(at: Integrating) -> Iterator[Move]:
    """ax² + bx + c = a·u² + k, where u = x + b/(2a)."""
    nodes = [
        node for node in walk(at.body) if isinstance(node, Div) or (isinstance(node, Pow) and literal(node.exponent))
    ]
    inner = [part for node in nodes for part in walk(node.children[isinstance(node, Div)]) if isinstance(part, Add)]
    for quadratic in dict.fromkeys(inner):
        if (parts := quadratic_parts(quadratic, at.x)) and parts[1] is not ZERO:
            a, b, c = parts
            u, shift, rest = at.fresh(), tidy(b / (2 * a)), expand(c - b**2 / (4 * a))
            body = tidy(substitute(at.body, {quadratic: tidy(a * u**2 + rest), at.x: u - shift}))
            kernel = tidy(at.x + shift)
            square = equation(quadratic, total([product([a, kernel**2]), rest]))
            branch = Case(
                (integral(body, u),),
                substitutions=(Substitution(u, kernel, ((tidy(a * u**2 + rest), quadratic), (u, kernel))),),
            )
            yield Move(
                say("Complete the square, {}, and substitute {}", square, equation(u, kernel)),
                [branch],
                choice=quadratic,
            )
            return
