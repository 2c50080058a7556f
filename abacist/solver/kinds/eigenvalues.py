"""Eigenvalues, as the roots of the characteristic polynomial. Complex ones count."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from abacist.solver.algebra.normal import expand
from abacist.solver.answers import Conclusion, Result, Values
from abacist.solver.conclusions.eigen import (
    characteristic_equation,
    eigenvalue_pieces,
    eigenvalue_symbol,
    shifted,
    with_multiplicities,
)
from abacist.solver.kinds import determinant, equations
from abacist.solver.kinds.base import Finder, Written
from abacist.solver.kinds.matrix import MatrixTask
from abacist.solver.matrix_focus import is_triangular
from abacist.solver.narration import Writer, step
from abacist.solver.problem import Problem
from abacist.solver.state import say
from abacist.solver.tree import Matrix, MatrixCall, equation


class Eigenvalues(MatrixTask):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.matrices:eigenvalues_by_sympy"}
    wanted, only_if_square = "eigenvalues of", "eigenvalues"

    def on_matrix(self, problem: Problem, given: Matrix, find: Finder) -> Conclusion:
        unknown = eigenvalue_symbol(problem)
        if is_triangular(given):
            diagonal = dict.fromkeys(row[k] for k, row in enumerate(given.rows))
            reason = say("The matrix is triangular, so its eigenvalues are its diagonal")
            steps = [step(problem, "read_diagonal", reason, [equation(unknown, value) for value in diagonal], "or")]
            roots = Conclusion([Values((value,)) for value in diagonal])
        else:
            square = shifted(given, unknown)
            reason = say("Subtract {} along the diagonal, and take the determinant", unknown)
            expansion = determinant.KIND.on_matrix(problem, square, find)
            (polynomial,) = expansion.pieces
            assert isinstance(polynomial, Result)
            is_odd = given.width % 2
            inner = characteristic_equation(problem, expand(-polynomial.value) if is_odd else polynomial.value)
            roots = equations.KIND.by_steps(inner, find)
            steps = [
                step(problem, "characteristic_polynomial", reason, [MatrixCall("det", square)]),
                *expansion.steps,
                step(
                    problem,
                    "characteristic_equation",
                    say("Set that equal to 0" + ", and change every sign" * is_odd),
                    inner.parts,
                ),
                *roots.steps,
            ]
        return Conclusion([*eigenvalue_pieces(with_multiplicities(given, given.width, roots))], steps)

    def write(self, problem: Problem, conclusion: Conclusion) -> Written:
        problem, counts = replace(problem, unknowns=(eigenvalue_symbol(problem),)), Counter(conclusion.pieces)
        written = super().write(problem, replace(conclusion, pieces=list(counts)))

        def listed(writer: Writer) -> str:
            repeats = (writer.words(f" (multiplicity {times})") * (times > 1) for times in counts.values())
            return writer.joined(
                (writer.answer([piece]) + more for piece, more in zip(counts, repeats, strict=True)), "and"
            )

        if not counts:
            return written
        return written._replace(
            answer=listed(Writer(problem)),
            answer_latex=listed(Writer(problem, as_latex=True)),
            approximation=written.approximation.replace(" or ", ", "),
        )


KIND = Eigenvalues()
