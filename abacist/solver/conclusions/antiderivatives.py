"""Derivatives and indefinite integrals, checked against numerical differentiation."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from abacist.solver.algebra.derivatives import derivative, with_derivatives_done
from abacist.solver.algebra.domains import non_zero
from abacist.solver.algebra.kernels import split_terms
from abacist.solver.algebra.limits import limit
from abacist.solver.algebra.neatness import neatest, weight
from abacist.solver.algebra.normal import expand, terms_of, tidy
from abacist.solver.algebra.polynomials import degree_in, quadratic_parts
from abacist.solver.algebra.precise import Point, Value, close, constant_value, inexact, slope
from abacist.solver.algebra.sampled import sample
from abacist.solver.algebra.signs import is_positive
from abacist.solver.algebra.terms import build
from abacist.solver.conclusions.answers import InconclusiveError
from abacist.solver.conclusions.samples import assignments
from abacist.solver.conclusions.zeros import zeros
from abacist.solver.equivalence import equivalent
from abacist.solver.tree import (
    ONE,
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Relation,
    Sym,
    TooLargeError,
    calls,
    fresh_symbol,
    rewrite,
    substitute,
    total,
    walk,
)

_GRID = np.round(np.sinh(np.linspace(-8, 8, 401)) / 8 + 0.0137, 4)
_POINTS = 6
_MAX_EXACT_LEAVES = 100  # in a longer sum of powers, exact fractions grow faster than the sum does


def points_in_domain(expr: Expr, x: Sym, grid: np.ndarray = _GRID) -> Iterator[dict[Sym, Value]]:
    """A few points, spread over wherever the expression has a value of moderate size."""
    rounds = 0
    for letters in assignments(expr.symbols - {x}, 12):
        sizes = np.abs(sample(expr, {symbol: float(value) for symbol, value in letters.items()} | {x: grid}))
        usable = grid[(sizes < 1e30) & ((sizes > 1e-30) | (sizes == 0) & (np.abs(grid) < 20))]
        if usable.size:
            chosen = usable[np.unique(np.linspace(0.04, 0.96, _POINTS) * usable.size // 1).astype(int)]
            yield from (letters | {x: Fraction(repr(value))} for value in chosen.tolist())
            if (rounds := rounds + 1) == 2:
                return


def has_slope(function: Expr, expected: Expr, x: Sym, grid: np.ndarray = _GRID) -> bool:
    """Whether `expected` is the derivative of `function` wherever `expected` is defined."""
    checked = 0
    for values in points_in_domain(expected + 0 * _letters(function, x), x, grid):
        if function.leaves > _MAX_EXACT_LEAVES:
            values[x] = inexact(values[x])
        try:
            wanted = Point(values).value(expected)
        except ArithmeticError:
            continue
        try:
            found = slope(lambda at, values=values: Point(values | {x: at}).value(function), values[x])  # type: ignore[misc]
        except TooLargeError:
            continue
        except ArithmeticError:
            return False
        if not close(found, wanted, 1e-9) and abs(found - wanted) > 1e-21:
            return False
        checked += 1
    return checked > 0


def _letters(expr: Expr, x: Sym) -> Expr:
    return total(sorted(expr.symbols - {x}, key=repr))


def check_derivative(question: Expr, answer: Expr) -> None:
    """The last differentiation is done again, numerically, wherever the function is defined."""
    if not isinstance(question, Derivative):
        if not equivalent(with_derivatives_done(question), answer):
            raise InconclusiveError("the derivative failed its check")
        return
    x = question.variable
    before = derivative(with_derivatives_done(question.body), x, question.order - 1)
    if not has_slope(before, answer + 0 * with_derivatives_done(question.body), x):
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
