"""Derivatives, as formulas or at a point."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

from abacist.solver.answers import Conclusion
from abacist.solver.attention import derivative_foci
from abacist.solver.conclusions.calculus import conclude_derivative
from abacist.solver.conclusions.step_checks import calculus_claims
from abacist.solver.focus import Focus
from abacist.solver.game import Play
from abacist.solver.kinds.base import Finder, Kind
from abacist.solver.narration import steps_of
from abacist.solver.problem import Problem
from abacist.solver.state import Case
from abacist.solver.tree import Expr


class Differentiation(Kind):
    fallbacks: ClassVar[Mapping[str, str]] = {
        "sympy": "abacist.solver.fallback.calculus:derivative_by_sympy",
        "wolfram": "abacist.solver.fallback.wolfram:derivative_from_lines",
    }
    growth = 10

    def foci(self, case: Case, problem: Problem, has_company: bool) -> list[Focus]:
        return derivative_foci(case, problem)

    def claims(self, play: Play) -> Iterator[tuple[Expr, Expr]]:
        return calculus_claims(play)

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        working = find(problem)
        return conclude_derivative(problem, working.end[0].lines[0], steps_of(problem, working))


KIND = Differentiation()
