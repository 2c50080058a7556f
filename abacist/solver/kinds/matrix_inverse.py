"""Inverses: by the formula for 2×2, and otherwise by reducing [A | I]."""

from collections.abc import Mapping
from typing import ClassVar

from abacist.solver.algebra.matrices import identity, neat_entry
from abacist.solver.algebra.normal import tidy
from abacist.solver.answers import Conclusion, InconclusiveError, Result
from abacist.solver.conclusions.conditions import simplified
from abacist.solver.conclusions.matrix_checks import same_value
from abacist.solver.focus import Focus
from abacist.solver.kinds.base import Finder
from abacist.solver.kinds.matrix import about
from abacist.solver.kinds.row_reduce import RowReduction
from abacist.solver.matrix_focus import reduction_foci
from abacist.solver.narration import answer_step, step, steps_of
from abacist.solver.problem import Problem
from abacist.solver.solution import Step
from abacist.solver.state import Case, say
from abacist.solver.tree import ONE, ZERO, Matrix, MatrixCall, Mul, Relation, equation, matrix

_NO_INVERSE = "the matrix has no inverse"


class Inversion(RowReduction):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.matrices:inverse_by_sympy"}
    wanted, only_if_square = "inverse of", "an inverse"

    def foci(self, case: Case, problem: Problem, has_company: bool) -> list[Focus]:
        return reduction_foci(case, problem, columns=case.lines[0].args[0] // 2)

    def on_matrix(self, problem: Problem, given: Matrix, find: Finder) -> Conclusion:
        conclusion = _by_formula(problem, given) if given.width == 2 else _by_reduction(problem, given, find)
        match conclusion.pieces:
            case [Result(inverse)] if same_value(given * inverse, identity(given.width)):
                return conclusion
            case [] if same_value(MatrixCall("det", given), ZERO):
                return conclusion
        raise InconclusiveError("the inverse failed its check")


def _singular(problem: Problem, steps: list[Step], reason: str) -> Conclusion:
    return Conclusion([], [*steps, answer_step(problem, "singular", reason, [], _NO_INVERSE)], why_empty=_NO_INVERSE)


def _by_formula(problem: Problem, given: Matrix) -> Conclusion:
    a, b, c, d = given.children
    determinant = neat_entry(raw := Mul(a, d) - Mul(b, c))
    found = raw if raw.symbols else equation(raw, determinant)
    steps = [step(problem, "two_by_two", say("Find the determinant, ad - bc"), [found])]
    if determinant is ZERO:
        return _singular(problem, steps, "The determinant is 0")
    swapped = matrix([[d, neat_entry(-b)], [neat_entry(-c), a]])
    reason = say("Swap a and d, change the signs of b and c, and divide by the determinant")
    if determinant is ONE:
        return Conclusion([Result(swapped)], [*steps, step(problem, "inverse_formula", reason, [swapped])])
    steps.append(step(problem, "inverse_formula", reason, [neat_entry(1 / determinant) * swapped]))
    inverse = matrix(
        [
            [
                min(tidy(cell / determinant), neat_entry(cell / determinant), key=lambda form: form.leaves)
                for cell in row
            ]
            for row in swapped.rows
        ]
    )
    steps.append(step(problem, "scale_matrix", say("Multiply each entry"), [inverse]))
    return Conclusion([Result(inverse)], steps, simplified([Relation("!=", determinant, ZERO)]))


def _by_reduction(problem: Problem, given: Matrix, find: Finder) -> Conclusion:
    size = given.width
    augmented = matrix([row + more for row, more in zip(given.rows, identity(size).rows, strict=True)])
    inner = about(problem, "matrix_inverse", augmented)
    working = find(inner)
    (case,) = working.end
    if len(case.needs) > 1:  # a single such pivot is a multiple of the determinant
        raise InconclusiveError("reducing would divide by letters that need not be kept from 0")
    steps = [step(problem, "augment", say("Write the identity matrix to its right"), [augmented])]
    steps += steps_of(inner, working)
    (reduced,) = case.lines
    assert isinstance(reduced, Matrix)
    if matrix([row[:size] for row in reduced.rows]) is not identity(size):
        return _singular(problem, steps, "The left half has a row of zeros, so it can't become the identity")
    inverse = matrix([row[size:] for row in reduced.rows])
    steps.append(
        step(problem, "read_inverse", say("The left half is the identity, so the right is the inverse"), [inverse])
    )
    return Conclusion([Result(inverse)], steps, simplified(case.needs))


KIND = Inversion()
