"""Writing a logarithm as a sum of simpler ones."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.conclusions.excluded import conditions_of
from abacist.solver.conclusions.forms import has_split_logarithms
from abacist.solver.kinds.rewriting import Rewriting
from abacist.solver.problem import Problem
from abacist.solver.rules.expressions.base import Goal
from abacist.solver.rules.expressions.goals import EXPAND_LOGARITHMS
from abacist.solver.tree import Expr, Relation


class ExpandingLogarithms(Rewriting):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.rewriting:expand_log_by_sympy"}
    form = "expanded as far as it goes"

    def goal(self, problem: Problem) -> Goal:
        return EXPAND_LOGARITHMS

    def has_form(self, problem: Problem, answer: Expr) -> bool:
        return has_split_logarithms(answer)

    def conditions(self, problem: Problem, answer: Expr) -> list[Relation]:
        """ln(x²) is 2·ln x only for positive x, so the answer states all that it needs."""
        return [*conditions_of(answer), *super().conditions(problem, answer)]


KIND = ExpandingLogarithms()
