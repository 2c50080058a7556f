"""Gauss-Jordan elimination, and determinants. Whole numbers are kept for as long as that is easy."""

from collections.abc import Iterator, Mapping
from itertools import product as pairs

from abacist.solver.algebra.matrices import minor, neat_entry, with_squares_added
from abacist.solver.algebra.normal import expand
from abacist.solver.matrix_focus import Determinants, Reducing, is_triangular
from abacist.solver.rules.base import rule
from abacist.solver.state import Aside, Move, Reason, becomes, say
from abacist.solver.tree import (
    ONE,
    ZERO,
    Add,
    Expr,
    Matrix,
    MatrixCall,
    Mul,
    Relation,
    Sym,
    literal,
    matrix,
    negated,
    number,
    product,
    rewrite,
    substitute,
    total,
)


def _name(row: int) -> Sym:
    return Sym(f"R{row + 1}")


def _difficulty(cell: Expr) -> int:
    """How awkward it is as a pivot."""
    if cell is ZERO:
        return 5
    return 0 if cell is ONE else 1 if cell is -ONE else 2 if literal(cell) else 4 if cell.symbols else 3


def _scaled(times: Expr, expr: Expr) -> Expr:
    return product([times, expr])


def _with_multiples(source: Matrix, row: int, multiples: Mapping[int, Expr], words: str) -> tuple[Reason, Matrix]:
    """Add to each of some rows its own multiple of `row`."""
    rows, parts = [list(each) for each in source.rows], []
    for k, times in multiples.items():
        rows[k] = [neat_entry(cell + times * lead) for cell, lead in zip(rows[k], rows[row], strict=True)]
        parts += [_name(k), Add(_name(k), _scaled(times, _name(row)))]
    return say(f"{words}: " + ", ".join(["{} → {}"] * len(multiples)), *parts), matrix(rows)


def _better_row(at: Reducing) -> int | None:
    best = min(at.below, key=lambda k: _difficulty(at.below[k]), default=None)
    is_worth_it = best is not None and _difficulty(at.below[best]) < _difficulty(at.pivot) > 1
    return best if is_worth_it else None


def _way_to_one(at: Reducing) -> dict[int, Expr] | None:
    """A lower row, and the multiple of it that makes the pivot ±1, where dividing would bring in fractions."""
    values = [literal(cell) for cell in at.matrix.rows[at.row]]
    pivot = literal(at.pivot)
    if pivot and all(isinstance(value, int) for value in values) and any(value % pivot for value in values):  # type: ignore[operator]
        for target, (k, cell) in pairs((1, -1), at.below.items()):
            is_whole = all(isinstance(literal(each), int) for each in at.matrix.rows[k])
            if is_whole and (value := literal(cell)) and not (target - pivot) % value:
                return {k: number((target - pivot) // value)}
    return None


@rule({"rref [[0, 2], [1, 3]]": "[[1, 3], [0, 2]]"})
def swap_rows(at: Reducing) -> Iterator[Move]:
    """Bring up a row with a handier pivot."""
    if (other := _better_row(at)) is not None:
        rows = list(at.matrix.rows)
        rows[at.row], rows[other] = rows[other], rows[at.row]
        yield becomes(say("Swap two rows: {} ↔ {}", _name(at.row), _name(other)), matrix(rows))


@rule({"rref [[3, 1], [2, 5]]": "[[1, -4], [2, 5]]", "rref [[2, 4], [0, 1]]": "[[1, 2], [0, 1]]"})
def make_leading_one(at: Reducing) -> Iterator[Move]:
    """By adding a multiple of another row, or by dividing."""
    if at.pivot is ONE or _better_row(at) is not None:
        return
    words = f"Get a leading 1 in row {at.row + 1}"
    if way := _way_to_one(at):
        ((other, times),) = way.items()
        is_one = neat_entry(at.pivot + times * at.below[other]) is ONE
        words = words if is_one else f"Get a leading -1 in row {at.row + 1}, which keeps the numbers whole"
        yield becomes(*_with_multiples(at.matrix, other, {at.row: times}, words))
        return
    rows = [
        [neat_entry(cell / at.pivot) for cell in row] if k == at.row else row for k, row in enumerate(at.matrix.rows)
    ]
    scaled = _scaled(neat_entry(1 / at.pivot), _name(at.row))
    needs = [Relation("!=", at.pivot, ZERO)] if at.pivot.symbols else []
    yield becomes(say(words + ": {} → {}", _name(at.row), scaled), matrix(rows), needs=needs)


@rule({"rref [[1, 2], [3, 4]]": "[[1, 2], [0, -2]]"})
def clear_column(at: Reducing) -> Iterator[Move]:
    """Make every other entry of the pivot's column 0."""
    if at.pivot is ONE:
        cells = {k: row[at.column] for k, row in enumerate(at.matrix.rows) if k != at.row}
        multiples = {k: neat_entry(-cell) for k, cell in cells.items() if cell is not ZERO}
        yield becomes(*_with_multiples(at.matrix, at.row, multiples, f"Clear the rest of column {at.column + 1}"))


def _emptiest(square: Matrix) -> tuple[str, int, list[tuple[int, int]]]:
    """The row or column with most zeros, and the places in it that are not zero."""
    size, rows = range(square.width), square.rows
    lines = [("row", k, [(k, j) for j in size if rows[k][j] is not ZERO]) for k in size]
    lines += [("column", j, [(k, j) for k in size if rows[k][j] is not ZERO]) for j in size]
    return min(lines, key=lambda line: len(line[2]))


def _put_in(at: Determinants, values: Mapping[Expr, Expr]) -> Expr:
    """Without the brackets that a product within a product would leave."""
    line = substitute(at.line, values)
    return rewrite(
        line, lambda node: product(node.children) if isinstance(node, Mul) and "Matrix" in node.kinds else None
    )


def _finishing(reason: Reason, *stages: Expr) -> Move:
    """The line with no determinant left, and then its arithmetic."""
    value = with_squares_added(expand(stages[-1])) if stages[-1].symbols else neat_entry(stages[-1])
    lines = list(dict.fromkeys([*stages, value]))
    reasons = [
        reason,
        *[say("Work out each bracket")] * (len(lines) - 2),
        say("Simplify" if value.symbols else "Work it out"),
    ]
    asides = tuple(Aside(why, (line,)) for why, line in zip(reasons, lines[:-1], strict=False))
    return becomes(reasons[-1] if asides else reason, value, asides=asides)


@rule({"det [[1, 2], [3, 4]]": "-2"})
def two_by_two(at: Determinants) -> Iterator[Move]:
    """det [[a, b], [c, d]] = ad - bc."""
    if at.largest[1].width <= 2:
        values: dict[Expr, Expr] = {}
        for call, square in at.squares.items():
            a, *others = square.children
            values[call] = Mul(a, others[2]) - Mul(others[0], others[1]) if others else a
        words = "A 2×2 determinant is ad - bc" if at.largest[1].width == 2 else "A 1×1 determinant is its entry"
        worked = {call: expand(value) for call, value in values.items()}
        yield _finishing(say(words), substitute(at.line, values), substitute(at.line, worked))


@rule({"det [[2, 7, 1], [0, 3, 5], [0, 0, 4]]": "24"})
def multiply_diagonal(at: Determinants) -> Iterator[Move]:
    """The determinant of a triangular matrix is the product of its diagonal."""
    call, square = at.largest
    if square.width > 2 and is_triangular(square):
        line = substitute(at.line, {call: Mul(*(row[k] for k, row in enumerate(square.rows)))})
        reason = say("The matrix is triangular, so multiply its diagonal")
        yield becomes(reason, line) if "Matrix" in line.kinds else _finishing(reason, line)


def _needs_zeros(square: Matrix) -> bool:
    """Beyond 3×3, a teacher makes zeros before expanding."""
    return square.width > 3 and len(_emptiest(square)[2]) > 1 and not square.symbols


@rule({"det [[1, 2, 0], [3, 4, 0], [1, 1, 5]]": "5det([[1, 2], [3, 4]])"})
def expand_by_cofactors(at: Determinants) -> Iterator[Move]:
    """Along the row or column with most zeros."""
    call, square = at.largest
    if square.width <= 2 or is_triangular(square) or _needs_zeros(square):
        return
    word, index, places = _emptiest(square)
    if not places:
        line = substitute(at.line, {call: ZERO})
        reason = say(f"{word.capitalize()} {index + 1} is all zeros, so the determinant is 0")
        yield becomes(reason, line) if "Matrix" in line.kinds else _finishing(reason, line)
        return
    terms = [_scaled(square.rows[k][j], MatrixCall("det", minor(square, k, j))) for k, j in places]
    expansion = total(negated(term) if (k + j) % 2 else term for term, (k, j) in zip(terms, places, strict=True))
    signs = " ".join("+-"[(index + k) % 2] for k in range(square.width))
    why = ", which has the most zeros," if len(places) < square.width else ""
    yield becomes(say(f"Expand along {word} {index + 1}{why} with the signs {signs}"), _put_in(at, {call: expansion}))


@rule(
    {
        "det [[1, 2, 3, 4], [2, 1, 1, 1], [1, 1, 2, 5], [3, 1, 1, 2]]": (
            "det([[1, 2, 3, 4], [0, -3, -5, -7], [0, -1, -1, 1], [0, -5, -8, -10]])"
        )
    }
)
def make_zeros(at: Determinants) -> Iterator[Move]:
    """Adding a multiple of one row to another leaves the determinant as it is."""
    call, square = at.largest
    if not _needs_zeros(square) or is_triangular(square):
        return
    rows = square.rows
    places = [(k, j) for j in range(square.width) for k in range(square.width) if rows[k][j] is not ZERO]
    row, column = min(
        places, key=lambda place: (max(_difficulty(rows[place[0]][place[1]]), 1), sum(j == place[1] for _, j in places))
    )
    multiples = {k: neat_entry(-rows[k][j] / rows[row][j]) for k, j in places if j == column and k != row}
    words = f"Make zeros in column {column + 1}, which leaves the determinant as it is"
    reason, cleared = _with_multiples(square, row, multiples, words)
    yield becomes(reason, substitute(at.line, {call: MatrixCall("det", cleared)}))
