"""Partial fractions over the rationals."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.conclusions.forms import is_in_partial_fractions
from abacist.solver.kinds.rewriting import Rewriting
from abacist.solver.problem import Problem
from abacist.solver.rules.expressions.base import Goal
from abacist.solver.rules.expressions.goals import PARTIAL_FRACTIONS
from abacist.solver.tree import Expr


class PartialFractions(Rewriting):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.rewriting:partial_fractions_by_sympy"}
    form = "in partial fractions"

    def goal(self, problem: Problem) -> Goal:
        return PARTIAL_FRACTIONS

    def has_form(self, problem: Problem, answer: Expr) -> bool:
        return is_in_partial_fractions(answer, problem.variable)


KIND = PartialFractions()
