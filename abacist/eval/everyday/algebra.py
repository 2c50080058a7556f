"""Matrices and roots."""

import math
from random import Random

from abacist.eval.everyday.problem import Problem, bisect, exactly, rounded

Matrix = list[list[int]]


def determinant(random: Random) -> Problem:
    matrix = _invertible(random, size=4, largest=19)
    return exactly(f"What is the determinant of the matrix {matrix}?", _determinant(matrix))


def linear_system(random: Random) -> Problem:
    matrix, totals = _invertible(random, size=4, largest=12), [random.randint(-99, 99) for _ in range(4)]
    equations = "; ".join(f"{_terms(row, 'wxyz')} = {total}" for row, total in zip(matrix, totals, strict=True))
    with_totals = [[*row[:-1], total] for row, total in zip(matrix, totals, strict=True)]
    return rounded(
        f"Four numbers satisfy these equations: {equations}. What is z?",
        _determinant(with_totals) / _determinant(matrix),
        places=4,
    )


def inverse_entry(random: Random) -> Problem:
    matrix, row, column = _invertible(random, size=4, largest=9), random.randrange(4), random.randrange(4)
    entry = (-1) ** (row + column) * _determinant(_minor(matrix, column, row)) / _determinant(matrix)
    if abs(entry) < 0.01:  # too easily guessed to within the tolerance
        return inverse_entry(random)
    return rounded(
        f"In the inverse of the matrix {matrix}, what is the entry in row {row + 1} and column {column + 1}, "
        "counting from 1?",
        entry,
        places=4,
    )


def largest_eigenvalue(random: Random) -> Problem:
    a, b, c, d, e, f = (random.randint(1, 19) for _ in range(6))
    matrix, vector = [[a, b, c], [b, d, e], [c, e, f]], [1.0, 1.0, 1.0]
    for _ in range(2000):  # power iteration, which converges since every entry is positive
        product = [math.fsum(entry * x for entry, x in zip(row, vector, strict=True)) for row in matrix]
        vector = [x / max(product) for x in product]
    return rounded(f"What is the largest eigenvalue of the matrix {matrix}?", max(product), places=4)


def cubic_root(random: Random) -> Problem:
    a, b, c, d = random.randint(2, 9), random.randint(2, 7), random.randint(11, 40), random.randint(100, 999)
    return rounded(
        f"Which real number x satisfies {a}x^3 + {b}x^2 + {c}x = {d}?",
        bisect(lambda x: a * x**3 + b * x**2 + c * x - d, 0, d),
        places=4,
    )


def growth_time(random: Random) -> Problem:
    start, percent = random.randint(1200, 9000), random.randint(110, 690) / 100
    end = round(start * random.uniform(1.5, 6))
    return rounded(
        f"After t years a town has {start} * {1 + percent / 100:.4f}^t people. For which t does it have {end} people?",
        math.log(end / start) / math.log(1 + percent / 100),
        places=3,
    )


def exponential_root(random: Random) -> Problem:
    a, b, c = random.randint(11, 89) / 100, random.randint(3, 19), random.randint(60, 900)
    return rounded(
        f"Which real number x satisfies e^({a}x) + {b}x = {c}?",
        bisect(lambda x: math.exp(a * x) + b * x - c, 0, 100),
        places=4,
    )


def sphere_radius(random: Random) -> Problem:
    grams, density = random.randint(900, 90_000), random.randint(210, 1130) / 100
    return rounded(
        f"A solid ball weighs {grams} g and has a density of {density} g per cubic cm. What is its radius in cm?",
        (3 * grams / density / (4 * math.pi)) ** (1 / 3),
        places=4,
    )


def _invertible(random: Random, size: int, largest: int) -> Matrix:
    while True:
        matrix = [[random.choice((-1, 1)) * random.randint(1, largest) for _ in range(size)] for _ in range(size)]
        if _determinant(matrix):
            return matrix


def _determinant(matrix: Matrix) -> int:
    if not matrix:
        return 1
    return sum((-1) ** column * x * _determinant(_minor(matrix, 0, column)) for column, x in enumerate(matrix[0]))


def _minor(matrix: Matrix, row: int, column: int) -> Matrix:
    return [cells[:column] + cells[column + 1 :] for cells in matrix[:row] + matrix[row + 1 :]]


def _terms(coefficients: list[int], names: str) -> str:
    return " + ".join(f"{k}{name}" for k, name in zip(coefficients, names, strict=True)).replace("+ -", "- ")
