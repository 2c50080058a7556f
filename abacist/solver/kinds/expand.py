"""Multiplying out."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.conclusions.forms import is_expanded
from abacist.solver.kinds.rewriting import Rewriting
from abacist.solver.problem import Problem
from abacist.solver.rules.expressions.base import Goal
from abacist.solver.rules.expressions.goals import EXPAND
from abacist.solver.tree import Expr


class Expanding(Rewriting):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.rewriting:expand_by_sympy"}
    form = "multiplied out"

    def goal(self, problem: Problem) -> Goal:
        return EXPAND

    def has_form(self, problem: Problem, answer: Expr) -> bool:
        return is_expanded(answer)


KIND = Expanding()
