"""What the tasks share whose answer is an equal expression in another form."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import ClassVar

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.precise import Point, constant_value
from abacist.solver.analysis.samples import sample_points
from abacist.solver.answers import Conclusion, InconclusiveError, Result
from abacist.solver.conclusions.excluded import conditions_of, follows_from, merged, why_undefined
from abacist.solver.conclusions.setting import setting_of
from abacist.solver.equivalence import equivalent
from abacist.solver.expression_focus import Expression
from abacist.solver.focus import Focus
from abacist.solver.game import Play
from abacist.solver.kinds.base import Finder, Kind, Written
from abacist.solver.narration import Writer, step, steps_of
from abacist.solver.notation.real_roots import with_real_roots
from abacist.solver.notation.sympy_syntax import sympy_text
from abacist.solver.problem import Problem
from abacist.solver.rules.expressions.base import Goal, offers, worked
from abacist.solver.solution import Step
from abacist.solver.state import Case, say
from abacist.solver.tree import (
    ZERO,
    Expr,
    Pow,
    Relation,
    TooLargeError,
    UndefinedError,
    walk,
)


class Rewriting(Kind):
    """A subclass names its goal and its form. Its fallback gives SymPy's answer to `conclude`."""

    fallbacks: ClassVar[Mapping[str, str]] = {}
    growth = 20
    refuses_large = True
    form: ClassVar[str]  # to end the sentence "It is already …"

    def goal(self, problem: Problem) -> Goal:
        raise NotImplementedError

    def has_form(self, problem: Problem, answer: Expr) -> bool:
        raise NotImplementedError

    def conditions(self, problem: Problem, answer: Expr) -> list[Relation]:
        """Those of the problem that can't be seen from the answer, and any value that only the answer excludes."""
        before, after = (conditions_of(expr, problem.is_complex) for expr in (problem.expression, answer))
        lost = [each for each in before if not follows_from(each, after)]
        return lost + [each for each in after if each.op == "!=" and not follows_from(each, before)]

    def foci(self, case: Case, problem: Problem, has_company: bool) -> list[Focus]:
        found = offers(case.lines[0], self.goal(problem), setting_of(problem))
        return [Expression(problem, case, found)] if found else []

    def follows(self, problem: Problem, play: Play, points: list[Point]) -> bool:
        return all(_are_equal(problem, *claim) for claim in play.move.claims)

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        if why := why_undefined(problem.expression, problem.is_complex):
            verdict = "not a real number" if "not a real" in why.template else "undefined"
            return Conclusion(
                [], [Step("undefined", Writer(problem).reason(why), verdict, rf"\text{{{verdict}}}")], why_empty=verdict
            )
        # The search would take a step that grows too large for a dead end. This raises `TooLargeError` instead.
        worked(problem.expression, self.goal(problem), setting_of(problem))
        working = find(problem)
        answer, steps = working.end[0].lines[0], steps_of(problem, working)
        conclusion = self.conclude(problem, answer)
        conclusion.steps += steps or [step(problem, "finished", say(f"It is already {self.form}"), [answer])]
        return conclusion

    def write(self, problem: Problem, conclusion: Conclusion) -> Written:
        values = [piece.value for piece in conclusion.pieces if isinstance(piece, Result)]
        solutions = [sympy_text(with_real_roots(value, setting_of(problem).is_non_negative)) for value in values]
        written = super().write(problem, conclusion)._replace(solutions=solutions)
        is_plain = all("i" in value.kinds and value.kinds <= {"Add", "Neg", "Mul", "Num", "i"} for value in values)
        return written._replace(approximation="") if is_plain else written

    def conclude(self, problem: Problem, answer: Expr, checks_form: bool = True) -> Conclusion:
        """Raises `InconclusiveError` unless the answer equals the problem, and has the form that was asked for."""
        stated = _stated(problem)
        conditions = merged(c for c in self.conditions(problem, answer) if not follows_from(c, stated))
        if not _are_equal(problem, problem.expression, answer) or not _is_defined(problem, answer, conditions):
            raise InconclusiveError("the answer failed its check")
        if checks_form and not self.has_form(problem, answer):
            raise InconclusiveError(f"the answer is not {self.form}")
        return Conclusion([Result(answer)], conditions=conditions)


def _stated(problem: Problem) -> list[Relation]:
    return [Relation(">", x, ZERO) for x in sorted(problem.positive, key=lambda x: x.name)]


def _given(problem: Problem) -> list[Relation]:
    return [*_stated(problem), *conditions_of(problem.expression, problem.is_complex)]


@lru_cache(maxsize=1024)
def _has_complex_part(expr: Expr) -> bool:
    with suppress(TooLargeError):
        return any(isinstance(node, Pow) and not node.symbols and constant_value(node) is None for node in walk(expr))
    return False


def _are_equal(problem: Problem, first: Expr, second: Expr) -> bool:
    is_complex = problem.is_complex or _has_complex_part(problem.expression)
    return bool(equivalent(first, second, given=_given(problem), is_complex=is_complex))


def _is_defined(problem: Problem, answer: Expr, conditions: list[Relation]) -> bool:
    """Whether the answer has a value wherever the problem has one and the conditions hold. √x·√y is not √(xy)."""
    old = restrictions(problem.expression, problem.is_complex)
    new = [each for each in restrictions(answer, problem.is_complex) if each not in old and each.op != "!="]
    wanted = [*old, *_given(problem), *conditions]
    for values in islice(sample_points(new, problem.expression.symbols, wanted), 60) if new else ():
        with suppress(TooLargeError, UndefinedError):
            if (point := Point(values)).satisfies(*wanted) and not point.satisfies(*new):
                return False
    return True
