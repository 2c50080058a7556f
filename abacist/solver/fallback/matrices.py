"""SymPy's matrices, checked by plain arithmetic."""

from typing import Any

import sympy

from abacist.solver.algebra.matrices import neat_entry, shape
from abacist.solver.algebra.normal import rational
from abacist.solver.answers import Conclusion, InconclusiveError, Result, Values
from abacist.solver.conclusions.conditions import simplified
from abacist.solver.conclusions.eigen import (
    as_column,
    characteristic_equation,
    check_eigenvectors,
    eigenvalue_pieces,
    eigenvalue_symbol,
    with_multiplicities,
)
from abacist.solver.conclusions.matrix_checks import same_row_space, same_value
from abacist.solver.fallback.symbolic import equations_by_sympy
from abacist.solver.fallback.translation import from_sympy, to_sympy
from abacist.solver.matrix_focus import next_pivot
from abacist.solver.problem import Problem
from abacist.solver.tree import (
    ZERO,
    Add,
    Div,
    Expr,
    Matrix,
    MatrixCall,
    Mul,
    Neg,
    Pow,
    Relation,
    matrix,
    walk,
)

_FAILED = "SymPy's answer failed its check"


def arithmetic_by_sympy(problem: Problem) -> Conclusion:
    return _worked_out(problem.expression)


def determinant_by_sympy(problem: Problem) -> Conclusion:
    return _worked_out(MatrixCall("det", problem.expression))


def inverse_by_sympy(problem: Problem) -> Conclusion:
    return _worked_out(problem.expression**-1)


def reduced_by_sympy(problem: Problem) -> Conclusion:
    _refuse_letters(problem.expression)
    reduced = _tree(_value(problem.expression).rref(simplify=True)[0])
    if not isinstance(reduced, Matrix) or next_pivot(reduced) or not same_row_space(problem.expression, reduced):
        raise InconclusiveError(_FAILED)
    return Conclusion([Result(reduced)])


def eigenvalues_by_sympy(problem: Problem) -> Conclusion:
    return Conclusion([*eigenvalue_pieces(_eigenvalues(problem))])


def eigenvectors_by_sympy(problem: Problem) -> Conclusion:
    _refuse_letters(problem.expression)
    square, conclusion = _value(problem.expression), Conclusion([])
    for value in _eigenvalues(problem):
        if "Root" in value.kinds:
            raise InconclusiveError("the eigenvalues have no formula from which to work out eigenvectors")
        basis = (square - _value(value) * sympy.eye(square.rows)).nullspace(simplify=True)
        vectors = [as_column([_entry(sympy.radsimp(cell)) for cell in vector]) for vector in basis]
        check_eigenvectors(problem.expression, square.rows, value, vectors)
        conclusion.pieces += [Values((value, vector)) for vector in vectors]
    return conclusion


def _eigenvalues(problem: Problem) -> dict[Expr, int]:
    square = _value(problem.expression)
    polynomial = square.charpoly(sympy.Symbol(eigenvalue_symbol(problem).name)).as_expr()
    roots = equations_by_sympy(characteristic_equation(problem, from_sympy(polynomial)))
    return with_multiplicities(problem.expression, square.rows, roots)


def _refuse_letters(expr: Expr) -> None:
    if expr.symbols:
        raise InconclusiveError("the answer depends on the values of the letters")


def _worked_out(expr: Expr) -> Conclusion:
    shape(expr)
    conditions = []
    for node in reversed(list(walk(expr))):
        if isinstance(node, MatrixCall) and node.name == "rank":
            _refuse_letters(node)
        if isinstance(node, Pow) and shape(node.base) and (rational(node.exponent) or 0) < 0:
            determinant = _checked(MatrixCall("det", node.base))
            if determinant is ZERO:
                return Conclusion([], why_empty="the matrix has no inverse")
            conditions.append(Relation("!=", determinant, ZERO))
    return Conclusion([Result(_checked(expr))], conditions=simplified(conditions))


def _checked(expr: Expr) -> Expr:
    result = _tree(_value(expr))
    if not same_value(expr, result):
        raise InconclusiveError(_FAILED)
    return result


def _value(expr: Expr) -> Any:
    if "Matrix" not in expr.kinds:
        return to_sympy(expr, {x: sympy.Symbol(x.name) for x in expr.symbols})
    parts = [_value(child) for child in expr.children]
    match expr:
        case Matrix(width):
            return sympy.Matrix(len(parts) // width, width, parts)
        case Add():
            return sum(parts[1:], start=parts[0])
        case Mul():
            return sympy.prod(parts)
        case Neg():
            return -parts[0]
        case Div():
            return parts[0] / parts[1]
        case MatrixCall(name):
            return sympy.Integer(parts[0].rank()) if name == "rank" else getattr(parts[0], name)()
    return parts[0] ** parts[1]


def _tree(value: Any) -> Expr:
    if isinstance(value, sympy.MatrixBase):
        return matrix([[*map(_entry, row)] for row in value.tolist()])
    return _entry(value)


def _entry(value: Any) -> Expr:
    return neat_entry(from_sympy(value if value.is_Rational else sympy.cancel(sympy.expand(value))))
