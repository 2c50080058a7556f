"""Writing a sum of logarithms as one."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.conclusions.forms import is_one_logarithm
from abacist.solver.kinds.rewriting import Rewriting
from abacist.solver.problem import Problem
from abacist.solver.rules.expressions.base import Goal
from abacist.solver.rules.expressions.goals import CONDENSE_LOGARITHMS
from abacist.solver.tree import Expr


class CondensingLogarithms(Rewriting):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.rewriting:condense_log_by_sympy"}
    form = "a single logarithm"

    def goal(self, problem: Problem) -> Goal:
        return CONDENSE_LOGARITHMS

    def has_form(self, problem: Problem, answer: Expr) -> bool:
        return is_one_logarithm(answer)


KIND = CondensingLogarithms()
