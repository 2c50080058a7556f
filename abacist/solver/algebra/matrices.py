"""The sizes of matrix expressions, and arithmetic on single entries."""

from typing import TypeAlias

from abacist.solver.algebra.neatness import neatest, weight
from abacist.solver.algebra.normal import expand, rational
from abacist.solver.algebra.precise import Point
from abacist.solver.algebra.trends import letter_values
from abacist.solver.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Matrix,
    MatrixCall,
    Mul,
    Neg,
    Num,
    Pow,
    matrix,
    number,
    rewrite,
)

Shape: TypeAlias = tuple[int, int] | None  # rows and columns, or None for a number


class ShapeError(ArithmeticError):
    """The sizes leave an operation undefined. The message says how."""


def shape(expr: Expr) -> Shape:
    if isinstance(expr, Matrix):
        return len(expr.rows), expr.width
    if "Matrix" not in expr.kinds:
        return None
    parts = [shape(child) for child in expr.children]
    match expr:
        case Add():
            if other := next(([part] for part in parts if part != parts[0]), None):
                raise ShapeError(f"{_named(parts[0])} and {_named(other[0])} can't be added or subtracted")
        case Mul():
            return _of_product([part for part in parts if part])
        case MatrixCall("transpose") if parts[0]:
            return parts[0][1], parts[0][0]
        case MatrixCall(name):
            if name != "rank":
                require_square(parts[0], "a determinant" if name == "det" else "a trace")
            return None
        case Pow(_, exponent) if parts[0] and isinstance(power := rational(exponent), int):
            require_square(parts[0], "an inverse" if power == -1 else "powers")
        case _ if any(parts[1:] if isinstance(expr, Neg | Div) else parts):
            raise ArithmeticError("only sums, products, whole powers and inverses of matrices are supported")
    return parts[0]


def require_square(size: Shape, what: str) -> None:
    if size and size[0] != size[1]:
        raise ShapeError(f"Only a square matrix has {what}, and this is {size[0]}×{size[1]}")


def _of_product(sizes: list[tuple[int, int]]) -> Shape:
    result = sizes[0] if sizes else None
    for size in sizes[1:]:
        assert result
        if result[1] != size[0]:
            raise ShapeError(
                f"{_named(result)} can't be multiplied by {_named(size)}: "
                "the first needs as many columns as the second has rows"
            )
        result = result[0], size[1]
    return result


def _named(size: Shape) -> str:
    return f"a {size[0]}×{size[1]} matrix" if size else "a number"


def neat_entry(expr: Expr) -> Expr:
    """In its simplest form. Whatever is zero, even in disguise, becomes `ZERO`."""
    if (value := rational(expr)) is not None:
        return number(value)
    if not Point(letter_values(expr), complex_allowed=True).value(expr):
        return ZERO
    return neatest(with_squares_added(expr)) if expr.symbols else expand(expr)


def with_squares_added(expr: Expr) -> Expr:
    """Using sin² + cos² = 1, if that makes it shorter, as it does for a rotation."""

    def as_sine(node: Expr) -> Expr | None:
        match node:
            case Pow(Call("cos", angle), Num(2)):
                return 1 - Call("sin", angle) ** 2
        return None

    if "cos" not in expr.kinds:
        return expr
    return min(expr, expand(rewrite(expand(expr), as_sine)), key=weight)


def identity(size: int) -> Matrix:
    return matrix([[ONE if row == column else ZERO for column in range(size)] for row in range(size)])


def minor(square: Matrix, row: int, column: int) -> Matrix:
    return matrix([[*cells[:column], *cells[column + 1 :]] for k, cells in enumerate(square.rows) if k != row])


def null_space(reduced: Matrix) -> list[list[Expr]]:
    """One vector for each free column of a matrix in reduced row echelon form."""
    pivots = {
        next(k for k, cell in enumerate(row) if cell is not ZERO): row for row in reduced.rows if set(row) != {ZERO}
    }
    return [
        [neat_entry(-pivots[k][free]) if k in pivots else ONE if k == free else ZERO for k in range(reduced.width)]
        for free in range(reduced.width)
        if free not in pivots
    ]
