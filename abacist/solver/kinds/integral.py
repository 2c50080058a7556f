"""Indefinite and definite integrals."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import ClassVar

from abacist.solver.algebra.limits import UnknownLimitError
from abacist.solver.answers import Conclusion, InconclusiveError
from abacist.solver.attention import derivative_foci, integral_foci
from abacist.solver.conclusions.antiderivatives import has_slope
from abacist.solver.conclusions.calculus import conclude_antiderivative, integrand_of
from abacist.solver.conclusions.conditions import simplified
from abacist.solver.conclusions.definite import Definite
from abacist.solver.conclusions.integral_values import conclude_definite
from abacist.solver.conclusions.step_checks import calculus_claims
from abacist.solver.focus import Focus
from abacist.solver.game import Play
from abacist.solver.kinds.base import Finder, Kind
from abacist.solver.narration import step, steps_of
from abacist.solver.problem import Problem
from abacist.solver.solution import Step
from abacist.solver.state import Case, say
from abacist.solver.tree import Expr, Integral, Relation, walk


class Integration(Kind):
    fallbacks: ClassVar[Mapping[str, str]] = {
        "sympy": "abacist.solver.fallback.calculus:integral_by_sympy",
        "numeric": "abacist.solver.conclusions.integral_values:integral_numerically",
        "wolfram": "abacist.solver.fallback.wolfram:integral_from_lines",
    }

    def foci(self, case: Case, problem: Problem, has_company: bool) -> list[Focus]:
        return integral_foci(case, problem) or derivative_foci(case, problem)

    def claims(self, play: Play) -> Iterator[tuple[Expr, Expr]]:
        return calculus_claims(play)

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        if any(isinstance(node, Integral) and node.limits for node in walk(problem.parts[0])):
            steps: list[Step] = []
            return conclude_definite(problem, lambda definite: _one_definite(definite, find, steps), steps)
        working = find(problem, lambda state: has_slope(state[0].lines[0], integrand_of(problem), problem.variable))
        conclusion = conclude_antiderivative(problem, working.end[0].lines[0], steps_of(problem, working))
        needs = (need for need in working.end[0].needs if problem.variable not in need.symbols)
        conclusion.conditions = simplified([*needs, *conclusion.conditions])
        return conclusion


def _one_definite(definite: Definite, find: Finder, steps: list[Step]) -> tuple[Expr, list[Relation]]:
    x, body = definite.x, definite.body
    definite.refuse_if_improper()
    inner = replace(definite.problem, clauses=((Integral(body, x),),), unknowns=(x,), variable=x)
    try:
        working = find(inner, lambda state: has_slope(state[0].lines[0], body, x, definite.window))
    except InconclusiveError:
        definite.refuse_by_comparison()
        raise
    words = "Next" if steps else "First"
    words += " find an antiderivative F" + f" in {x.name}, with the other letters held constant" * bool(definite.given)
    steps += [
        step(inner, "antiderivative_first", say(words), inner.parts),
        *steps_of(inner, working),
    ]
    try:
        value, more, conditions = definite.evaluate(working.end[0].lines[0])
    except UnknownLimitError:
        definite.refuse_by_comparison()
        raise
    steps += more
    return value, [*conditions, *(need for need in working.end[0].needs if x not in need.symbols)]


KIND = Integration()
