"""Eigenvalues and eigenvectors, checked against the matrix itself."""

from collections.abc import Sequence

from abacist.solver.algebra.integers import content
from abacist.solver.algebra.matrices import identity, neat_entry
from abacist.solver.algebra.normal import terms_of
from abacist.solver.answers import Conclusion, InconclusiveError, Values
from abacist.solver.conclusions.matrix_checks import eliminated, evaluate, same_value, sample_point
from abacist.solver.problem import Problem
from abacist.solver.tree import Expr, Matrix, MatrixCall, Sym, equation, fresh_symbol, matrix


def eigenvalue_symbol(problem: Problem) -> Sym:
    return fresh_symbol(problem.expression.symbols, "λμ")


def characteristic_equation(problem: Problem, polynomial: Expr) -> Problem:
    return Problem("equations", ((equation(polynomial),),), (eigenvalue_symbol(problem),), is_complex=True)


def shifted(square: Matrix, value: Expr) -> Matrix:
    """A - λI."""
    rows = square.rows
    return matrix(
        [[neat_entry(cell - value) if j == k else cell for j, cell in enumerate(rows[k])] for k in range(len(rows))]
    )


def with_multiplicities(square: Expr, size: int, roots: Conclusion) -> dict[Expr, int]:
    """Each root, with how often it is repeated. They must add up to the size, so none can have been missed."""
    found = {}
    for piece in roots.pieces:
        if not isinstance(piece, Values):
            raise InconclusiveError("the characteristic equation has no list of roots")
        power = (square - piece.values[0] * identity(size)) ** size
        found[piece.values[0]] = size - sum(map(any, eliminated(evaluate(power, sample_point(power)))[0]))
    if not all(found.values()) or sum(found.values()) != size:
        raise InconclusiveError("the eigenvalues failed their check")
    return found


def as_column(vector: Sequence[Expr]) -> Matrix:
    """Scaled so that it has no fractions."""
    scale = content([value for cell in vector for value in terms_of(cell).values()])
    return matrix([[neat_entry(cell / scale)] for cell in vector])


def check_eigenvectors(square: Expr, size: int, value: Expr, vectors: list[Matrix]) -> None:
    """They must be a basis: eigenvectors, independent, and as many as there are free columns."""
    side_by_side = matrix([vector.children for vector in vectors])
    ranks = MatrixCall("rank", side_by_side), size - MatrixCall("rank", square - value * identity(size))
    if not all(same_value(square * vector, value * vector) for vector in vectors) or not all(
        evaluate(rank, sample_point(rank)) == len(vectors) for rank in ranks
    ):
        raise InconclusiveError("the eigenvectors failed their check")


def eigenvalue_pieces(values: dict[Expr, int]) -> list[Values]:
    """A repeated eigenvalue is listed each time."""
    return [Values((value,)) for value, times in values.items() for _ in range(times)]
