"""Roots found by looking, and polished until they pass the same check as exact ones. Never known to be complete."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import optimize

from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.precise import DIGITS, Point, context
from abacist.solver.algebra.sampled import sample
from abacist.solver.conclusions.answers import Conclusion, InconclusiveError
from abacist.solver.conclusions.equations import conclude
from abacist.solver.conclusions.families import Extent
from abacist.solver.conclusions.scanning import crossings, scan_grid
from abacist.solver.game import start_of
from abacist.solver.problem import Problem
from abacist.solver.state import Case
from abacist.solver.tree import Expr, Relation, Root, Sym, equation, number

_STARTS = 120


def equations_numerically(problem: Problem) -> Conclusion:
    if problem.parameters or problem.is_complex:
        raise InconclusiveError("")
    cases, has_inequality = [], False
    for case in start_of(problem):
        gaps = [line.difference for line in case.lines if isinstance(line, Relation)]
        has_inequality |= case.lines[0].args[0] != "="
        if len(problem.unknowns) == 1:
            rows: list[tuple[Expr, ...]] = [(root,) for gap in gaps for root in _roots(gap, problem)]
        else:
            rows = list(_common_roots(gaps, problem.unknowns))
        cases += [Case(tuple(map(equation, problem.unknowns, row))) for row in rows]
    conclusion = conclude(problem, tuple(dict.fromkeys(cases)), has_inequality)
    conclusion.complete, conclusion.steps = False, []
    return conclusion


def _roots(gap: Expr, problem: Problem) -> Iterator[Expr]:
    """Where the curve crosses zero, where it turns while touching zero, and at whole numbers."""
    (x,) = problem.unknowns
    grid = scan_grid(gap, 40_000, 1e12)
    with suppress(InconclusiveError):
        if (extent := Extent(problem, x)).edges:
            near_edges = [edge + side * np.logspace(-12, 0, 200) for edge in extent.edges for side in (1, -1)]
            grid = np.unique(
                np.concatenate([grid, np.linspace(extent.edges[0], extent.edges[-1], 20_001), *near_edges])
            )
    _refuse_intervals(gap, x, grid)
    slope = derivative(gap, x)
    for function in (gap, slope):
        for low, high in crossings(function, x, grid):
            if function is gap or abs(sample(gap, {x: low})) < 1e-8:
                yield from polished([function], [x], [(low + high) / 2])
    yield from (number(k) for k in range(-20, 21) if _is_root([gap], {x: k}))


def _refuse_intervals(gap: Expr, x: Sym, grid: np.ndarray) -> None:
    """A few points would misrepresent an equation that holds all along a stretch."""
    flat = grid[(np.abs(sample(gap, {x: grid})) < 1e-12) & (np.abs(grid) < 50)]
    if flat.size > 5 and sum(_is_root([gap], {x: Fraction(at)}) for at in flat[:: flat.size // 5].tolist()) > 2:
        raise InconclusiveError("the equation seems to hold on a whole interval")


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
                return tuple(map(_as_root, values))
            values -= mp.lu_solve(
                mp.matrix([[mp.convert(point.value(s)) for s in row] for row in slopes]), mp.matrix(residual)
            )
    return ()


def _as_root(value: Any) -> Root:
    digits = context().nstr
    text = digits(value.real, 15) + (f" + ({digits(value.imag, 15)})*I" if value.imag else "")
    return Root(text, digits(value.real, DIGITS), digits(value.imag, DIGITS))


def _is_root(gaps: list[Expr], values: dict[Sym, Any]) -> bool:
    with suppress(ArithmeticError):
        return Point(values).satisfies(*map(equation, gaps))
    return False
