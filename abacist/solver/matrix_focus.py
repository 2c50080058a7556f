"""What a step on a matrix works on."""

from dataclasses import dataclass
from functools import cached_property

from abacist.solver.focus import Focus
from abacist.solver.problem import Problem
from abacist.solver.state import Case
from abacist.solver.tree import ONE, ZERO, Expr, Matrix, MatrixCall, walk


@dataclass
class Reducing(Focus):
    """A matrix that is in reduced row echelon form to the left of `column`. Its next pivot goes in `row`."""

    kind = "row reduction"
    matrix: Matrix
    row: int
    column: int

    @property
    def pivot(self) -> Expr:
        return self.matrix.rows[self.row][self.column]

    @cached_property
    def below(self) -> dict[int, Expr]:
        """The entries under the pivot that are not zero, by row."""
        cells = {k: row[self.column] for k, row in enumerate(self.matrix.rows) if k > self.row}
        return {k: cell for k, cell in cells.items() if cell is not ZERO}


@dataclass
class Determinants(Focus):
    """A line with determinants still to be worked out."""

    kind = "determinant"

    @property
    def line(self) -> Expr:
        (line,) = self.case.lines
        return MatrixCall("det", line) if isinstance(line, Matrix) else line

    @cached_property
    def squares(self) -> dict[Expr, Matrix]:
        calls = (node for node in walk(self.line) if isinstance(node, MatrixCall))
        return {call: call.argument for call in calls if isinstance(call.argument, Matrix)}

    @cached_property
    def largest(self) -> tuple[Expr, Matrix]:
        return max(self.squares.items(), key=lambda pair: pair[1].width)


def is_triangular(square: Matrix) -> bool:
    places = [(k - j) for k, row in enumerate(square.rows) for j, cell in enumerate(row) if cell is not ZERO]
    return min(places, default=0) >= 0 or max(places) <= 0


def next_pivot(matrix: Matrix) -> tuple[int, int] | None:
    """The row and column at which reduction goes on, or None if it is finished."""
    rows, row = matrix.rows, 0
    for column in range(matrix.width):
        cells = [each[column] for each in rows]
        if any(cell is not ZERO for cell in cells[row:]):
            if cells[row] is not ONE or cells.count(ZERO) < len(cells) - 1:
                return row, column
            row += 1
    return None


def reduction_foci(case: Case, problem: Problem, columns: int | None = None) -> list[Focus]:
    """With `columns`, it stops once that many are done."""
    (matrix,) = case.lines
    assert isinstance(matrix, Matrix)
    place = next_pivot(matrix)
    return [Reducing(problem, case, matrix, *place)] if place and (columns is None or place[1] < columns) else []
