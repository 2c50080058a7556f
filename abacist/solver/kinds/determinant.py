"""Determinants."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.algebra.precise import Point
from abacist.solver.answers import Conclusion, Result
from abacist.solver.conclusions.matrix_checks import same_value
from abacist.solver.focus import Focus
from abacist.solver.game import Play
from abacist.solver.kinds.base import Finder
from abacist.solver.kinds.matrix import MatrixTask, about
from abacist.solver.matrix_focus import Determinants
from abacist.solver.narration import steps_of
from abacist.solver.problem import Problem
from abacist.solver.state import Case
from abacist.solver.tree import Matrix


class Determinant(MatrixTask):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.matrices:determinant_by_sympy"}
    wanted, only_if_square = "determinant of", "a determinant"

    def foci(self, case: Case, problem: Problem, has_company: bool) -> list[Focus]:
        return [Determinants(problem, case)] if "Matrix" in case.lines[0].kinds else []

    def follows(self, problem: Problem, play: Play, points: list[Point]) -> bool:
        assert isinstance(play.focus, Determinants)
        lines = [*(line for aside in play.move.asides for line in aside.lines), *play.cases[0].lines]
        return all(same_value(play.focus.line, line) for line in lines)

    def on_matrix(self, problem: Problem, given: Matrix, find: Finder) -> Conclusion:
        inner = about(problem, "determinant", given)
        working = find(inner)
        return Conclusion([Result(working.end[0].lines[0])], steps_of(inner, working))


KIND = Determinant()
