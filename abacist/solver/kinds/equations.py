"""Equations, inequalities and systems."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import ClassVar

from abacist.solver.algebra.polynomials import is_rational_in
from abacist.solver.algebra.precise import Point
from abacist.solver.answers import Conclusion, InconclusiveError, Span, Values
from abacist.solver.attention import equation_foci
from abacist.solver.conclusions.equations import conclude_if_undefined, conclude_working
from abacist.solver.conclusions.number_sets import within_number_set
from abacist.solver.conclusions.step_checks import keeps_direction, keeps_truth, line_claims, scales_difference
from abacist.solver.focus import Focus
from abacist.solver.game import Play, start_of
from abacist.solver.kinds.base import Finder, Kind, Written
from abacist.solver.kinds.domain import in_intervals
from abacist.solver.narration import Writer
from abacist.solver.problem import Problem
from abacist.solver.rules import Effect
from abacist.solver.state import Case
from abacist.solver.tree import Expr


class Equations(Kind):
    fallbacks: ClassVar[Mapping[str, str]] = {
        "sympy": "abacist.solver.fallback.symbolic:equations_by_sympy",
        "numeric": "abacist.solver.fallback.numeric:equations_numerically",
        "wolfram": "abacist.solver.fallback.wolfram:roots_from_lines",
    }

    def foci(self, case: Case, problem: Problem, has_company: bool) -> list[Focus]:
        return equation_foci(case, problem, has_company)

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        if problem.is_complex and not all(is_rational_in(part, problem.unknowns) for part in problem.parts):
            raise InconclusiveError("among complex numbers the rules handle only polynomials and fractions")
        try:
            return conclude_working(problem, find(problem))
        except InconclusiveError:
            # Where nothing is defined, no step can be checked.
            if nowhere := conclude_if_undefined(problem):
                return nowhere
            raise

    def claims(self, play: Play) -> Iterator[tuple[Expr, Expr]]:
        return line_claims(play)

    def follows(self, problem: Problem, play: Play, points: list[Point]) -> bool:
        """A move that makes no exact claim is tested by whether its lines are true at the same points."""
        if scales_difference(play, points[:2]):
            return keeps_direction(play)
        if not super().follows(problem, play, points):
            return False
        if play.rule.effect is Effect.BOUNDS:
            return True
        if play.move.factor is not None:
            return keeps_direction(play)
        return keeps_truth(problem, play, points)

    def as_asked(self, problem: Problem, conclusion: Conclusion) -> Conclusion:
        return within_number_set(problem, conclusion) if problem.number_set else conclusion

    def write(self, problem: Problem, conclusion: Conclusion) -> Written:
        """`solutions` has every unknown, but the answer in words has only those that were asked for."""
        written = super().write(problem, conclusion)
        if problem.asked and len(problem.unknowns) > 1:
            places = [problem.unknowns.index(x) for x in problem.asked]
            rows = [piece for piece in conclusion.pieces if isinstance(piece, Values)]
            pieces = dict.fromkeys(row._replace(values=tuple(row.values[k] for k in places)) for row in rows)
            part = super().write(replace(problem, unknowns=problem.asked), replace(conclusion, pieces=[*pieces]))
            written = part._replace(solutions=written.solutions, decimals=written.decimals)
        if problem.in_intervals and _is_plain_set(problem, conclusion):
            text, tex = (in_intervals(Writer(problem, as_latex), conclusion.pieces) for as_latex in (False, True))
            written = written._replace(answer=text, answer_latex=tex)
        is_everything = problem.is_complex and written.solutions == ["Reals"]
        return written._replace(solutions=["Complexes"]) if is_everything else written

    def wolfram_query(self, problem: Problem) -> str:
        if any(case.lines[0].args[0] != "=" for case in start_of(problem)):
            raise InconclusiveError(
                "Wolfram|Alpha is not asked about inequalities, since its answer couldn't be checked"
            )
        unknowns = ", ".join(x.name for x in problem.unknowns)
        return f"solve {super().wolfram_query(problem)} for {unknowns}" + " over the reals" * (not problem.is_complex)


def _is_plain_set(problem: Problem, conclusion: Conclusion) -> bool:
    """Whether interval notation can say all that the answer does."""
    pieces = [piece for piece in conclusion.pieces if isinstance(piece, Span | Values)]
    has_caveat = not conclusion.complete or conclusion.conditions or any(p.conditions or p.counter for p in pieces)
    return len(problem.unknowns) == 1 and not problem.is_complex and bool(pieces) and not has_caveat


KIND = Equations()
