"""Simplifying an expression with letters in it."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.algebra.polynomials import is_rational_in
from abacist.solver.answers import Conclusion
from abacist.solver.conclusions.excluded import conditions_of
from abacist.solver.conclusions.forms import is_simplified
from abacist.solver.kinds.base import Finder
from abacist.solver.kinds.rewriting import Rewriting
from abacist.solver.narration import step
from abacist.solver.problem import Problem
from abacist.solver.rules.expressions.base import Goal
from abacist.solver.rules.expressions.goals import SIMPLIFY
from abacist.solver.state import say
from abacist.solver.tree import Expr, Relation


class Simplifying(Rewriting):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.rewriting:simplify_by_sympy"}
    form = "in its simplest form"

    def goal(self, problem: Problem) -> Goal:
        return SIMPLIFY

    def has_form(self, problem: Problem, answer: Expr) -> bool:
        return is_simplified(answer)

    def conditions(self, problem: Problem, answer: Expr) -> list[Relation]:
        """A rational expression lists all its excluded values, even those that the answer still shows."""
        return [*_excluded(problem), *super().conditions(problem, answer)]

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        conclusion = super().by_steps(problem, find)
        if excluded := [each for each in _excluded(problem) if each in conclusion.conditions]:
            conclusion.steps.insert(0, step(problem, "domain", say("Note the excluded values"), excluded))
        return conclusion


def _excluded(problem: Problem) -> tuple[Relation, ...]:
    expr = problem.expression
    return conditions_of(expr, problem.is_complex) if is_rational_in(expr, expr.symbols) else ()


KIND = Simplifying()
