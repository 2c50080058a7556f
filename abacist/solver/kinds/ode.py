"""An ordinary differential equation, with or without conditions."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

from abacist.solver.answers import Conclusion
from abacist.solver.attention import ode_foci
from abacist.solver.conclusions.differential import conclude_ode
from abacist.solver.conclusions.initial_values import constant_solution
from abacist.solver.conclusions.ode_checks import is_general_solution
from abacist.solver.conclusions.step_checks import calculus_claims
from abacist.solver.focus import Focus
from abacist.solver.game import Play
from abacist.solver.kinds.base import Finder, Kind
from abacist.solver.narration import steps_of
from abacist.solver.problem import Problem
from abacist.solver.state import Case
from abacist.solver.tree import Expr


class DifferentialEquation(Kind):
    fallbacks: ClassVar[Mapping[str, str]] = {
        "sympy": "abacist.solver.fallback.calculus:ode_by_sympy",
        "wolfram": "abacist.solver.fallback.wolfram:functions_from_lines",
    }

    def foci(self, case: Case, problem: Problem, has_company: bool) -> list[Focus]:
        return ode_foci(case, problem, has_company)

    def claims(self, play: Play) -> Iterator[tuple[Expr, Expr]]:
        return calculus_claims(play)

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        if constant := constant_solution(problem):
            return constant
        working = find(problem, lambda state: is_general_solution(problem, state))
        conclusion = conclude_ode(problem, working.end)
        conclusion.steps[:0] = steps_of(problem, working)
        return conclusion

    def wolfram_query(self, problem: Problem) -> str:
        return f"solve {super().wolfram_query(problem)} for {problem.unknowns[0].name}({problem.variable.name})"


KIND = DifferentialEquation()
