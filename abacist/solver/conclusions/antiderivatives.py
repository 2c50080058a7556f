"""Derivatives and indefinite integrals, checked against numerical differentiation."""

import math
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from abacist.solver.algebra.derivatives import derivative, with_derivatives_done
from abacist.solver.algebra.domains import kinks, non_zero, restrictions
from abacist.solver.algebra.kernels import split_terms
from abacist.solver.algebra.limits import limit
from abacist.solver.algebra.neatness import neatest, weight
from abacist.solver.algebra.normal import expand, terms_of, tidy
from abacist.solver.algebra.polynomials import degree_in, quadratic_parts
from abacist.solver.algebra.precise import Point, Value, close, constant_value, inexact, slope
from abacist.solver.algebra.signs import is_positive
from abacist.solver.algebra.terms import build
from abacist.solver.analysis.isolation import WHOLE_LINE, Window
from abacist.solver.analysis.samples import sample_points
from abacist.solver.analysis.zeros import zeros
from abacist.solver.answers import InconclusiveError
from abacist.solver.conclusions.conditions import combined
from abacist.solver.equivalence import equivalent
from abacist.solver.tree import (
    ONE,
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Integral,
    Relation,
    Sym,
    TooLargeError,
    calls,
    fresh_symbol,
    number,
    rewrite,
    substitute,
    walk,
)

_MOST_POINTS = 24
_MAX_EXACT_LEAVES = 100  # in a longer sum of powers, exact fractions grow faster than the sum does


@lru_cache(maxsize=256)
def has_slope(function: Expr, expected: Expr, x: Sym, window: Window = WHOLE_LINE) -> bool:
    """Whether `expected` is seen to be the derivative of `function` wherever `expected` is defined."""
    checked, is_one_formula = 0, not kinks(function, expected)
    bounds = [
        Relation(op, x, number(Fraction(end))) for op, end in zip("><", window, strict=True) if math.isfinite(end)
    ]
    symbols = {x, *function.symbols, *expected.symbols}
    needs = [need for need in restrictions(function) if x not in need.symbols]  # these are stated with the answer
    points = sample_points([expected, *kinks(function)], symbols, [*bounds, *needs, *restrictions(expected)])
    points = (values for values in points if window[0] < values[x] < window[1] and Point(values).satisfies(*needs))
    for values in islice(points, _MOST_POINTS):
        if (agrees := _has_slope_at(function, expected, x, values)) is False:
            return False
        if (checked := checked + bool(agrees)) == 2 and is_one_formula:
            break
    return checked > 0


def _has_slope_at(function: Expr, expected: Expr, x: Sym, values: dict[Sym, Value]) -> bool | None:
    """None where the point shows nothing."""
    if function.leaves > _MAX_EXACT_LEAVES:
        values = values | {x: inexact(values[x])}
    try:
        wanted = (point := Point(values)).value(expected)
    except ArithmeticError:
        return None

    def height(at: Value) -> Value:
        return Point(values | {x: at}).value(function)

    try:
        found = slope(height, values[x])
        if close(found, wanted, 1e-9):
            return None if point.is_blurred else True
        if not close(found, slope(height, values[x], Fraction(1, 10**26)), 1e-9) and wanted:
            return None  # it swings too fast here for a difference to follow
        size = abs(inexact(point.value(function)))
        is_lost_in_rounding = abs(inexact(found) - inexact(wanted)) * 10**50 < max(size, 1)
    except TooLargeError:
        return None
    except ArithmeticError:
        with suppress(ArithmeticError):
            point.value(function)  # to see whether rounding is to blame
        return None if point.is_blurred else False
    return (None if wanted else True) if is_lost_in_rounding else False


def check_derivative(question: Expr, answer: Expr) -> None:
    """The last differentiation is done again, numerically, wherever the function is defined."""
    for node in (node for node in walk(question) if isinstance(node, Integral)):
        for end in (end for end in node.limits if not end.symbols):
            if (
                node.body.symbols <= {node.variable}
                and constant_value(substitute(node.body, {node.variable: end})) is None
            ):
                raise InconclusiveError("the integral is improper, and may have no value to differentiate")
    if not isinstance(question, Derivative) or "Integral" in question.kinds:
        if not equivalent(with_derivatives_done(question), answer):
            raise InconclusiveError("the derivative failed its check")
        return
    x = question.variable
    before = derivative(with_derivatives_done(question.body), x, question.order - 1)
    if not has_slope(before, answer + 0 * (body := with_derivatives_done(question.body)), x):
        if combined(restrictions(body)) is None:
            raise InconclusiveError("the function is not defined for any real number")
        raise InconclusiveError("the derivative failed its check")


def simplest_antiderivative(function: Expr, x: Sym) -> Expr:
    """The shortest form, without any constant term."""
    forms = [function := tidy(rewrite(function, lambda node: _plainer(node, x)))]
    with suppress(ArithmeticError):
        forms.append(expand(function))
    forms = [build(split_terms(terms_of(form), x)[0]) for form in forms]
    return min(
        *forms,
        forms[0] if forms[0].leaves > 60 else neatest(forms[-1]),
        key=lambda form: weight(form) + 3 * (form not in forms),
    )


def _plainer(node: Expr, x: Sym) -> Expr | None:
    match node:
        case Call("atan", Call("tan", angle)):  # they differ by a constant
            return angle
        case Call("abs", inside) if parts := quadratic_parts(inside, x):
            return inside if is_positive(parts[0]) and is_positive(4 * parts[0] * parts[2] - parts[1] ** 2) else None
        case Add() if degree_in(node, x) == 1:
            return expand(node)
    return None


def without_jumps(function: Expr, integrand: Expr, x: Sym) -> tuple[Expr, list[Relation]]:
    """Taking |u|/u outside leaves a jump at each zero of u. Close those that can be, and name the rest."""
    conditions = []
    outside_logs = rewrite(function, lambda node: ONE if isinstance(node, Call) and node.name != "abs" else None)
    for call in calls(outside_logs, ["abs"], x):
        u = call.argument
        if not any(isinstance(node, Div) and u in walk(node.bottom) for node in walk(function)):
            continue
        try:
            for point in zeros(u, x, fresh_symbol(function.symbols, "n")):
                if point.symbols:
                    raise InconclusiveError
                if constant_value(point) is None or constant_value(substitute(integrand, {x: point})) is None:
                    continue
                above, below = (limit(function, x, point, side) for side in (1, -1))
                if above is None or below is None or "oo" in (above + below).kinds:
                    raise InconclusiveError
                function = tidy(function - (above - below) / 2 * Call("abs", x - point) / (x - point))
        except (InconclusiveError, ArithmeticError):
            pass
        conditions += non_zero(u)
    return function, conditions
