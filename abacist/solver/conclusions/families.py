"""General solutions: which members of an infinite family solve the original problem."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand, rational, tidy
from abacist.solver.algebra.periods import period_of
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.precise import Point, constant_value
from abacist.solver.algebra.signs import is_negative
from abacist.solver.analysis.isolation import WHOLE_LINE, Window
from abacist.solver.analysis.members import counts_between
from abacist.solver.analysis.zeros import zeros
from abacist.solver.answers import InconclusiveError, Values
from abacist.solver.problem import Problem
from abacist.solver.tree import TRIG, Expr, Relation, Sym, calls, number, substitute, total


@dataclass
class Extent:
    """What the conditions without trigonometry in them say about where one unknown can be."""

    problem: Problem
    x: Sym

    @cached_property
    def _conditions(self) -> list[list[Relation]]:
        return [
            [
                condition
                for relation in self.problem.relations(clause)
                for condition in (relation, *restrictions(relation))
                if condition.op != "=" and condition.symbols == {self.x} and not calls(condition, TRIG, self.x)
            ]
            for clause in self.problem.clauses
        ]

    @cached_property
    def edges(self) -> list[float]:
        gaps = dict.fromkeys(condition.difference for clause in self._conditions for condition in clause)
        values = [constant_value(point) for gap in gaps for point in zeros(gap, self.x, self.problem.counter)]
        return sorted(float(value) for value in values if value is not None)

    @cached_property
    def is_bounded(self) -> bool:
        beyond = [math.floor(self.edges[0]) - 1, math.ceil(self.edges[-1]) + 1] if self.edges else [0]
        return not any(Point({self.x: far}).satisfies(*clause) for far in beyond for clause in self._conditions)

    @property
    def window(self) -> Window:
        """A little more than holds all the solutions."""
        if not self.edges or not self.is_bounded:
            return WHOLE_LINE
        margin = 1e-9 * max(abs(self.edges[0]), abs(self.edges[-1]))
        return self.edges[0] - margin, self.edges[-1] + margin


def member(values: tuple[Expr, ...], n: Sym, count: Expr) -> tuple[Expr, ...]:
    return tuple(neat_family(substitute(value, {n: count}), n) for value in values)


def neat_family(value: Expr, n: Sym) -> Expr:
    parts = linear_parts(value, n) if n in value.symbols else None
    return total([neatest(parts[1]), tidy(parts[0] * n)]) if parts else neatest(value)


def surviving_members(
    problem: Problem, values: tuple[Expr, ...], solves: Callable[[tuple[Expr, ...]], bool]
) -> list[Values]:
    """The family as it is, or the sub-families and single members that pass the check."""
    n = problem.counter
    x, family = next(pair for pair in zip(problem.unknowns, values, strict=True) if n in pair[1].symbols)
    extent = Extent(problem, x)

    def passes(count: int) -> bool:
        return solves(tuple(substitute(value, {n: number(count)}) for value in values))

    near = counts_between(family, n, extent.edges[0], extent.edges[-1]) if extent.edges else []
    if extent.is_bounded:
        return [Values(member(values, n, number(count))) for count in near if passes(count)]
    cycle = _cycle(problem, x, family)
    margin = 2 * cycle + 1 if cycle else 30
    counts = range(min([0, *near]) - margin, max([0, *near]) + margin + 1)
    good = {count for count in counts if passes(count)}
    return _as_families(values, n, counts, good, cycle or 1, margin)


def _cycle(problem: Problem, x: Sym, family: Expr) -> int | None:
    """After how many members the trigonometric functions repeat themselves."""
    period, parts = period_of(problem.parts, x), linear_parts(family, problem.counter)
    turns = rational(period / parts[0]) if period and parts and len(problem.unknowns) == 1 else None
    return abs(turns.numerator) if turns and abs(turns.numerator) <= 400 else None


def _as_families(
    values: tuple[Expr, ...], n: Sym, counts: range, good: set[int], cycle: int, margin: int
) -> list[Values]:
    def repeats(stretch: range, step: int) -> bool:
        return all((count in good) == (count + step in good) for count in stretch[:-step])

    tails = counts[: margin - 1], counts[1 - margin :]
    steps = [
        step
        for step in range(1, max(cycle, 12 if margin == 30 else 0) + 1)
        if all(repeats(tail, step) for tail in tails)
    ]
    if not steps:
        raise InconclusiveError("the members of a general solution that pass the check show no pattern")
    step, found, left = steps[0], [], set(good)
    for residue in range(step):
        chain = [count for count in counts if count % step == residue]
        if good.issuperset(chain):
            found.append(Values(member(values, n, residue + step * n), n))
            left -= set(chain)
            continue
        for direction, run in ((1, chain[::-1]), (-1, chain)):
            length = next(index for index, count in enumerate(run) if count not in good)
            if length:
                found.append(Values(member(values, n, run[length - 1] + direction * step * n), n, from_zero=True))
                left -= set(run[:length])
    return found + [Values(member(values, n, number(count))) for count in sorted(left)]


def merged(pieces: list[Values], n: Sym) -> list[Values]:
    """Drop a family that lies within another, and join two that interleave."""
    lines = {piece: line for piece in pieces if (line := _line(piece, n))}
    rest = [piece for piece in pieces if piece not in lines]
    found = list(dict.fromkeys(lines.values()))
    while change := _one_merge(found):
        found = change
    found.sort(key=lambda line: constant_value(line[1]) or 0)
    rest = [
        piece
        for piece in rest
        if len(piece.values) > 1 or not any(_is_whole((piece.values[0] - start) / step) for step, start in found)
    ]
    return rest + [Values((neat_family(start + step * n, n),), n) for step, start in found]


def _line(piece: Values, n: Sym) -> tuple[Expr, Expr] | None:
    """The step, made positive, and the least member that isn't negative."""
    parts = linear_parts(piece.values[0], n) if len(piece.values) == 1 and not piece.from_zero else None
    if not parts or piece.values[0].symbols != {n}:
        return None
    step = tidy(-parts[0]) if is_negative(parts[0]) else parts[0]
    turns = rational(parts[1] / step)
    return step, parts[1] if turns is None else expand(parts[1] - math.floor(turns) * step)


def _one_merge(lines: list[tuple[Expr, Expr]]) -> list[tuple[Expr, Expr]] | None:
    for first in lines:
        for second in (line for line in lines if line is not first):
            others = [line for line in lines if line is not first and line is not second]
            (step, start), (other_step, other_start) = first, second
            if _is_whole(other_step / step) and _is_whole((other_start - start) / step):
                return [*others, first]
            if step is other_step and rational(expand((other_start - start) / step)) == 0.5:
                return [*others, (tidy(step / 2), start)]
    return None


def _is_whole(expr: Expr) -> bool:
    return isinstance(rational(expand(expr)), int)
