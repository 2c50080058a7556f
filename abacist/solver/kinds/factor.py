"""Factoring an expression over the rationals, or a whole number into primes."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.answers import Conclusion
from abacist.solver.conclusions.forms import is_factored, is_product_of_primes
from abacist.solver.kinds.base import Finder, Written
from abacist.solver.kinds.rewriting import Rewriting
from abacist.solver.problem import Problem
from abacist.solver.rules.expressions.base import Goal
from abacist.solver.rules.expressions.goals import FACTOR, PRIME_FACTORS
from abacist.solver.tree import Add, Expr, Pow, TooLargeError, literal, magnitude, walk

MAX_DEGREE, MAX_DIGITS = 120, 26


class Factoring(Rewriting):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.rewriting:factor_by_sympy"}
    form = "factored as far as whole numbers and fractions allow"

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        expr = problem.expression
        sums = (node for node in walk(expr) if isinstance(node, Add))
        if any(
            magnitude(literal(part.exponent) or 0) > MAX_DEGREE
            for s in sums
            for part in walk(s)
            if isinstance(part, Pow)
        ):
            raise TooLargeError(f"a polynomial to factor may have degree {MAX_DEGREE} at most")
        if _is_whole_number(problem) and magnitude(literal(expr) or 0) >= 10**MAX_DIGITS:
            raise TooLargeError(f"a number to factor may have {MAX_DIGITS} digits at most")
        return super().by_steps(problem, find)

    def write(self, problem: Problem, conclusion: Conclusion) -> Written:
        return super().write(problem, conclusion)._replace(approximation="")

    def goal(self, problem: Problem) -> Goal:
        return PRIME_FACTORS if _is_whole_number(problem) else FACTOR

    def has_form(self, problem: Problem, answer: Expr) -> bool:
        return is_product_of_primes(answer) if _is_whole_number(problem) else is_factored(answer)


def _is_whole_number(problem: Problem) -> bool:
    return isinstance(literal(problem.expression), int) and "Div" not in problem.expression.kinds


KIND = Factoring()
