"""Reduced row echelon form."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.algebra.precise import Point
from abacist.solver.answers import Conclusion, Result
from abacist.solver.conclusions.conditions import simplified
from abacist.solver.conclusions.matrix_checks import same_row_space
from abacist.solver.focus import Focus
from abacist.solver.game import Play
from abacist.solver.kinds.base import Finder
from abacist.solver.kinds.matrix import MatrixTask, about
from abacist.solver.matrix_focus import reduction_foci
from abacist.solver.narration import step, steps_of
from abacist.solver.problem import Problem
from abacist.solver.state import Case, say
from abacist.solver.tree import Matrix


class RowReduction(MatrixTask):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.matrices:reduced_by_sympy"}
    wanted = "reduced row echelon form of"

    def foci(self, case: Case, problem: Problem, has_company: bool) -> list[Focus]:
        return reduction_foci(case, problem)

    def follows(self, problem: Problem, play: Play, points: list[Point]) -> bool:
        return same_row_space(play.focus.case.lines[0], play.cases[0].lines[0])

    def on_matrix(self, problem: Problem, given: Matrix, find: Finder) -> Conclusion:
        working = find(about(problem, "row_reduce", given))
        (case,) = working.end
        steps = steps_of(about(problem, "row_reduce", given), working)
        steps = steps or [step(problem, "already_reduced", say("It is already in reduced row echelon form"), [given])]
        return Conclusion([Result(case.lines[0])], steps, simplified(case.needs))


KIND = RowReduction()
