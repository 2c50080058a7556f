"""Roots as numbers, polished until they pass the same check as exact ones. They are complete only with a proof."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import optimize

from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.precise import Point, as_root, context
from abacist.solver.algebra.sampled import sample
from abacist.solver.analysis.isolation import UnprovedError, vanishing_factors
from abacist.solver.analysis.scanning import crossings, holds_on_a_stretch, search_grid
from abacist.solver.analysis.zeros import zeros
from abacist.solver.answers import Conclusion, InconclusiveError
from abacist.solver.conclusions.equations import conclude
from abacist.solver.conclusions.families import Extent
from abacist.solver.equivalence import equivalent
from abacist.solver.game import start_of
from abacist.solver.problem import Problem
from abacist.solver.state import Case
from abacist.solver.tree import Expr, Relation, Sym, equation, number

_STARTS = 120


def equations_numerically(problem: Problem) -> Conclusion:
    if problem.parameters or problem.is_complex:
        raise InconclusiveError("")
    cases, has_inequality, complete = [], False, len(problem.unknowns) == 1
    for case in start_of(problem):
        lines = [line for line in case.lines if isinstance(line, Relation)]
        has_inequality |= lines[0].op != "="
        if len(problem.unknowns) > 1:
            rows = _common_roots([line.difference for line in lines], problem.unknowns)
            cases += [Case(tuple(map(equation, problem.unknowns, row))) for row in rows]
            continue
        for line in lines:
            if equivalent(line.left, line.right):
                cases.append(Case(()))
                continue
            roots, is_all = _roots(line, problem)
            cases += [Case((equation(problem.unknowns[0], root),)) for root in roots]
            complete &= is_all
    if not complete and (has_inequality or Case(()) in cases):
        raise UnprovedError  # a missed boundary point would make the intervals wrong, and not merely too few
    conclusion = conclude(problem, tuple(dict.fromkeys(cases)), has_inequality)
    conclusion.complete &= complete
    return conclusion


def _roots(line: Relation, problem: Problem) -> tuple[list[Expr], bool]:
    """Factor by factor, so that a hard one hides nothing about the others. It says whether these are all."""
    (x,) = problem.unknowns
    roots, is_all, extent = [], True, Extent(problem, x)
    for factor in vanishing_factors(line.difference, x):
        try:
            roots += zeros(factor, x, problem.counter, extent.window)
        except (InconclusiveError, ArithmeticError):
            roots += _seen_roots(factor, x, extent)
            is_all = False
    return roots, is_all


def _seen_roots(gap: Expr, x: Sym, extent: Extent) -> Iterator[Expr]:
    """Where the curve crosses zero, where it turns while touching zero, and at whole numbers."""
    grid = search_grid(equation(gap), x, 40_000, 1e12)
    with suppress(InconclusiveError):
        if edges := extent.edges:
            near_edges = [edge + side * np.logspace(-12, 0, 200) for edge in edges for side in (1, -1)]
            grid = np.unique(np.concatenate([grid, np.linspace(edges[0], edges[-1], 20_001), *near_edges]))
    if holds_on_a_stretch(equation(gap), x, grid):
        raise InconclusiveError("the equation seems to hold on a whole interval")
    for function in (gap, derivative(gap, x)):
        for low, high in crossings(function, x, grid):
            if function is gap or abs(sample(gap, {x: low})) < 1e-8:
                yield from polished([function], [x], [(low + high) / 2])
    yield from (number(k) for k in range(-20, 21) if _is_root([gap], {x: k}))


def _common_roots(gaps: list[Expr], unknowns: Sequence[Sym]) -> Iterator[tuple[Expr, ...]]:
    if len(gaps) != len(unknowns):
        return
    rng = np.random.default_rng(0)
    seen: list[Any] = []
    for turn in range(_STARTS):
        start = rng.normal(size=len(unknowns)) * (1, 3, 10)[turn % 3]
        result = optimize.root(
            lambda v: [float(sample(gap, dict(zip(unknowns, v, strict=True)))) for gap in gaps], start
        )
        if result.success and not any(np.allclose(result.x, other, atol=1e-6) for other in seen):
            seen.append(result.x)
            if row := polished(gaps, unknowns, result.x.tolist()):
                yield row


def polished(gaps: list[Expr], unknowns: Sequence[Sym], guess: Sequence[complex]) -> tuple[Expr, ...]:
    """Empty if Newton's method doesn't settle."""
    is_complex = any(value.imag for value in guess)
    simple = [Fraction(value.real).limit_denominator(1000) for value in guess]
    if np.allclose([float(value) for value in simple], guess, atol=1e-8) and _is_root(
        gaps, dict(zip(unknowns, simple, strict=True))
    ):
        return tuple(map(number, simple))
    mp = context()
    slopes = [[derivative(gap, x) for x in unknowns] for gap in gaps]
    values = mp.matrix(guess)
    with suppress(ArithmeticError):
        for _ in range(12):
            point = Point(dict(zip(unknowns, values, strict=True)), complex_allowed=is_complex)
            residual = [mp.convert(point.value(gap)) for gap in gaps]
            if not any(residual):
                return tuple(map(as_root, values))
            values -= mp.lu_solve(
                mp.matrix([[mp.convert(point.value(s)) for s in row] for row in slopes]), mp.matrix(residual)
            )
    return ()


def _is_root(gaps: list[Expr], values: dict[Sym, Any]) -> bool:
    with suppress(ArithmeticError):
        point = Point(values)
        return point.satisfies(*map(equation, gaps)) and not point.is_blurred
    return False
