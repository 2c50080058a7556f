"""Linear systems of differential equations. The solution is one column, and the answer names its rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from abacist.solver.answers import Conclusion, Result, Values
from abacist.solver.kinds.base import Kind, Written
from abacist.solver.narration import Writer
from abacist.solver.problem import Problem


class DifferentialSystem(Kind):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.ode_systems:ode_system_by_sympy"}

    def read_as(self, writer: Writer) -> str:
        problem = writer.problem
        starts = (
            f"{writer.maths(y)}({writer.maths(start.at)}) = {writer.maths(start.value)}"
            for y, start in zip(problem.unknowns, problem.initial_values, strict=False)
        )
        return writer.joined(
            [replace(writer, problem=replace(problem, initial_values=())).problem_as_read(), *starts], "and"
        )

    def write(self, problem: Problem, conclusion: Conclusion) -> Written:
        (column,) = conclusion.pieces
        assert isinstance(column, Result)
        named = super().write(problem, Conclusion([Values(column.value.children)]))
        return super().write(problem, conclusion)._replace(answer=named.answer, answer_latex=named.answer_latex)


KIND = DifferentialSystem()
