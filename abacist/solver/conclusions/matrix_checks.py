"""The numerical value of a matrix expression, by arithmetic that neither the rules nor SymPy use."""

from functools import reduce
from typing import TypeAlias

from abacist.solver.algebra.deadline import check_time
from abacist.solver.algebra.normal import rational
from abacist.solver.algebra.precise import Point, Value, add_up, divide, equal
from abacist.solver.algebra.trends import letter_values
from abacist.solver.tree import Add, Div, Expr, Matrix, MatrixCall, Mul, Neg, Pow, Sym, UndefinedError

Rows: TypeAlias = list[list[Value]]


def same_value(first: Expr, second: Expr) -> bool:
    """Whether two matrices, or two numbers that are worked out from matrices, are equal."""
    point = sample_point(first, second)
    return are_equal(evaluate(first, point), evaluate(second, point))


def same_row_space(first: Expr, second: Expr) -> bool:
    point = sample_point(first, second)
    return are_equal(*(eliminated(evaluate(each, point))[0] for each in (first, second)))


def sample_point(*exprs: Expr) -> Point:
    return Point(letter_values(*exprs), complex_allowed=True)


def are_equal(first: Value | Rows, second: Value | Rows) -> bool:
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(are_equal, first, second))
    return not isinstance(first, list) and not isinstance(second, list) and equal(first, second)


def evaluate(expr: Expr, point: Point) -> Value | Rows:
    if "Matrix" not in expr.kinds:
        return point.value(expr)
    if isinstance(expr, Matrix):
        return [[point.value(cell) for cell in row] for row in expr.rows]
    parts = [evaluate(child, point) for child in expr.children]
    match expr:
        case Add():
            return reduce(_plus, parts)
        case Neg():
            return _times(-1, parts[0])
        case Mul():
            return reduce(_times, parts)
        case Div():
            return _times(divide(1, parts[1]), parts[0])
        case MatrixCall("det"):
            return eliminated(parts[0])[1]
        case MatrixCall("rank"):
            return sum(map(any, eliminated(parts[0])[0]))
        case MatrixCall("trace"):
            return add_up(*(row[k] for k, row in enumerate(parts[0])))
        case MatrixCall("transpose"):
            return [list(column) for column in zip(*parts[0], strict=True)]
        case Pow(_, exponent) if isinstance(parts[0], list):
            return _power(parts[0], int(rational(exponent) or 0))
        case Pow():
            return Point({Sym("a"): parts[0], Sym("b"): parts[1]}, complex_allowed=True).value(Sym("a") ** Sym("b"))
    raise UndefinedError("this has no numerical value")


def eliminated(rows: Rows) -> tuple[Rows, Value]:
    """The reduced row echelon form, and the determinant of the leftmost square."""
    rows, done, determinant = list(rows), 0, 1
    for column in range(len(rows[0])):
        check_time()
        found = next((k for k in range(done, len(rows)) if rows[k][column]), None)
        if found is None:
            determinant *= column >= len(rows)
            continue
        determinant *= rows[found][column] * (1 if found == done else -1)
        rows[found], rows[done] = rows[done], [divide(cell, rows[found][column]) for cell in rows[found]]
        for k, row in enumerate(rows):
            if k != done and row[column]:
                rows[k] = [add_up(cell, -row[column] * lead) for cell, lead in zip(row, rows[done], strict=True)]
        done += 1
    return rows, determinant


def _plus(first: Value | Rows, second: Value | Rows) -> Value | Rows:
    return list(map(_plus, first, second)) if isinstance(first, list) else add_up(first, second)


def _times(first: Value | Rows, second: Value | Rows) -> Value | Rows:
    if not isinstance(first, list):
        return [_times(first, part) for part in second] if isinstance(second, list) else first * second
    if not isinstance(second, list):
        return _times(second, first)
    columns = list(zip(*second, strict=True))
    return [[add_up(*map(_times, row, column)) for column in columns] for row in first]


def _power(square: Rows, exponent: int) -> Rows:
    unit = [[int(row == column) for column in range(len(square))] for row in range(len(square))]
    if exponent < 0:
        rows, determinant = eliminated([row + more for row, more in zip(square, unit, strict=True)])
        if not determinant:
            raise UndefinedError("the matrix has no inverse")
        return _power([row[len(square) :] for row in rows], -exponent)
    if not exponent:
        return unit
    half = _power(_times(square, square), exponent // 2) if exponent > 1 else unit
    return _times(half, square) if exponent % 2 else half
