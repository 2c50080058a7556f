"""Limits of functions and of sequences."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from abacist.solver.algebra.limit_laws import is_infinite, with_infinities
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.precise import Point
from abacist.solver.algebra.trends import keeps_swinging, tends_to
from abacist.solver.answers import Conclusion, InconclusiveError, Words
from abacist.solver.conclusions.conditions import simplified
from abacist.solver.conclusions.limit_values import NO_LIMIT, conclude_limit, open_paths
from abacist.solver.focus import Focus
from abacist.solver.game import Play
from abacist.solver.kinds.base import Finder, Kind
from abacist.solver.limit_focus import Approaching
from abacist.solver.narration import answer_step, step, steps_of
from abacist.solver.problem import Problem
from abacist.solver.state import Case, say
from abacist.solver.tree import INFINITY, ZERO, Expr, Limit, walk


class Limits(Kind):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.limits:limit_by_sympy"}

    def foci(self, case: Case, problem: Problem, has_company: bool) -> list[Focus]:
        nodes = (node for line in case.lines for node in walk(line) if isinstance(node, Limit))
        first = min(nodes, key=lambda node: node.body is node.variable, default=None)  # a bare ∞ is written last
        return [Approaching(problem, case, first)] if first else []

    def follows(self, problem: Problem, play: Play, points: list[Point]) -> bool:
        """Near the point, what a limit became is ever closer to it, or both run off the same way."""
        assert isinstance(play.focus, Approaching)
        node = play.focus.node
        paths = open_paths(problem, node)
        if not play.move.branches:
            return keeps_swinging(node, paths[0])
        results = play.move.branches[0].lines
        return all(
            tends_to(node, result, path)
            if is_infinite(result)
            else tends_to(node - result, ZERO, path)
            or any(tends_to(node, end, path) and tends_to(result, end, path) for end in (INFINITY, -INFINITY))
            for path, result in zip(paths, results * len(paths), strict=False)
        )

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        if not problem.expression.kinds.isdisjoint(["Integral", "Derivative", "Sum"]):
            raise InconclusiveError("the rules take no limits of sums, integrals or derivatives")
        open_paths(problem, problem.expression)
        working = find(problem)
        steps = steps_of(problem, working)
        if not working.end:
            last = answer_step(problem, steps[-1].rule, steps[-1].reason, [Words(NO_LIMIT)])
            return Conclusion([], [*steps[:-1], last], why_empty=NO_LIMIT)
        (case,) = working.end
        values = [_worked_out(line) for line in case.lines]
        if values != list(case.lines):
            steps.append(step(problem, "simplify", say("Work it out"), values))
        return replace(conclude_limit(problem, values, steps), conditions=simplified(case.needs))


def _worked_out(line: Expr) -> Expr:
    value = with_infinities(line)
    return value if is_infinite(value) else neatest(value)


KIND = Limits()
