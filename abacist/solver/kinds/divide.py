"""Dividing one polynomial by another."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.algebra.normal import expanded_terms
from abacist.solver.algebra.written import term_of
from abacist.solver.conclusions.forms import is_divided, is_expanded
from abacist.solver.kinds.rewriting import Rewriting
from abacist.solver.problem import Problem
from abacist.solver.rules.expressions.base import Goal
from abacist.solver.rules.expressions.goals import EXPAND, LONG_DIVISION, SYNTHETIC_DIVISION
from abacist.solver.tree import Expr, product


class Dividing(Rewriting):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.rewriting:divide_by_sympy"}
    form = "a quotient and a remainder"

    def goal(self, problem: Problem) -> Goal:
        if _is_by_one_term(problem):
            return EXPAND
        return SYNTHETIC_DIVISION if "synthetic" in problem.technique else LONG_DIVISION

    def has_form(self, problem: Problem, answer: Expr) -> bool:
        return is_expanded(answer) if _is_by_one_term(problem) else is_divided(answer, problem.variable)


def _is_by_one_term(problem: Problem) -> bool:
    return len(expanded_terms(product(term_of(problem.expression).bottom))) < 2


KIND = Dividing()
