"""Eigenvectors: a basis for each eigenvalue. Each piece of the answer is an eigenvalue with one vector."""

from collections import defaultdict
from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.algebra.matrices import null_space
from abacist.solver.answers import Conclusion, InconclusiveError, Result, Values, in_digits, in_sympy
from abacist.solver.conclusions.eigen import as_column, check_eigenvectors, eigenvalue_symbol, shifted
from abacist.solver.kinds import eigenvalues, row_reduce
from abacist.solver.kinds.base import Finder, Written
from abacist.solver.kinds.matrix import MatrixTask
from abacist.solver.narration import Writer, step
from abacist.solver.problem import Problem
from abacist.solver.state import say
from abacist.solver.tree import Expr, Matrix, equation


class Eigenvectors(MatrixTask):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.matrices:eigenvectors_by_sympy"}
    wanted, only_if_square = "eigenvalues and eigenvectors of", "eigenvectors"

    def on_matrix(self, problem: Problem, given: Matrix, find: Finder) -> Conclusion:
        values = eigenvalues.KIND.on_matrix(problem, given, find)
        conclusion = Conclusion([], values.steps)
        for value in dict.fromkeys(piece.values[0] for piece in values.pieces if isinstance(piece, Values)):
            square = shifted(given, value)
            reason = say(
                "For {0}, solve (A - {1}I)v = 0. Write A - {1}I", equation(x := eigenvalue_symbol(problem), value), x
            )
            reduction = row_reduce.KIND.on_matrix(problem, square, find)
            match reduction.pieces:
                case [Result(Matrix() as reduced)] if vectors := [*map(as_column, null_space(reduced))]:
                    check_eigenvectors(given, given.width, value, vectors)
                case _:
                    raise InconclusiveError("an eigenvalue has no eigenvector")
            words = "Set the free variable to 1" if len(vectors) == 1 else "Set each free variable to 1 in turn"
            is_scaled = [list(vector.children) for vector in vectors] != null_space(reduced)
            words += ", read off the others, and clear the fractions" if is_scaled else ", and read off the others"
            conclusion.steps += [
                step(problem, "subtract_eigenvalue", reason, [square]),
                *(reduction.steps if reduced is not square else ()),
                step(problem, "read_eigenvectors", say(words), vectors),
            ]
            conclusion.pieces += [Values((value, vector)) for vector in vectors]
            conclusion.conditions += [each for each in reduction.conditions if each not in conclusion.conditions]
        return conclusion

    def write(self, problem: Problem, conclusion: Conclusion) -> Written:
        bases: dict[Expr, list[Expr]] = defaultdict(list)
        for value, vector in (piece.values for piece in conclusion.pieces if isinstance(piece, Values)):
            bases[value].append(vector)
        if not bases:
            return super().write(problem, conclusion)

        def listed(writer: Writer) -> str:
            text = writer.words("; ").join(
                writer.maths(equation(eigenvalue_symbol(problem), value))
                + writer.words(" with ")
                + writer.words(" and ").join(map(writer.maths, vectors))
                for value, vectors in bases.items()
            )
            return text + (
                writer.words(", provided that ") + writer.lines(conclusion.conditions) if conclusion.conditions else ""
            )

        pieces = conclusion.pieces
        texts = listed(Writer(problem)), listed(Writer(problem, as_latex=True))
        return Written([*map(in_sympy, pieces)], [*map(in_digits, pieces)], *texts, "")


KIND = Eigenvectors()
