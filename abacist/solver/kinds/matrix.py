"""Arithmetic on matrices, and what every task on a matrix shares."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from abacist.solver.algebra.matrices import ShapeError, neat_entry, require_square, shape
from abacist.solver.answers import Conclusion, InconclusiveError
from abacist.solver.kinds.base import Finder, Kind, Written
from abacist.solver.narration import Writer, answer_step
from abacist.solver.problem import Problem, Task
from abacist.solver.tree import Expr, Matrix, literal, matrix


class MatrixTask(Kind):
    """Sizes that don't fit are reported here. A matrix that is written out goes on to `on_matrix`."""

    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.matrices:arithmetic_by_sympy"}
    growth = 40
    wanted: ClassVar[str] = ""  # such as "inverse of"
    only_if_square: ClassVar[str] = ""  # such as "an inverse"

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        try:
            size = shape(problem.expression)
            if self.only_if_square:
                require_square(size, self.only_if_square)
        except ShapeError as error:
            reason = str(error)[0].upper() + str(error)[1:]
            return Conclusion(
                [], [answer_step(problem, "compare_sizes", reason, [], "undefined")], why_empty="undefined"
            )
        if not isinstance(given := problem.expression, Matrix):
            raise InconclusiveError("")
        return self.on_matrix(problem, matrix([[*map(_tidied, row)] for row in given.rows]), find)

    def on_matrix(self, problem: Problem, given: Matrix, find: Finder) -> Conclusion:
        raise InconclusiveError("")

    def read_as(self, writer: Writer) -> str:
        return (writer.words(f"{self.wanted} ") if self.wanted else "") + writer.problem_as_read()

    def write(self, problem: Problem, conclusion: Conclusion) -> Written:
        written = super().write(problem, conclusion)
        return written._replace(approximation="") if "Matrix(" in "".join(written.solutions) else written


def _tidied(cell: Expr) -> Expr:
    """A decimal stays as it was typed."""
    return cell if "Div" not in cell.kinds and cell.leaves == 1 and literal(cell) else neat_entry(cell)


def about(problem: Problem, kind: Task, subject: Expr) -> Problem:
    """A smaller task on the way to this one."""
    return replace(problem, kind=kind, clauses=((subject,),))


KIND = MatrixTask()
