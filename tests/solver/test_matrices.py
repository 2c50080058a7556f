import random

import pytest
import sympy

from abacist.solver import solve
from abacist.solver.answers import InconclusiveError
from abacist.solver.fallback import matrices
from abacist.solver.interpreting import read_problem


def answers(text, method="steps"):
    solution = solve(text, method=method, timeout=120)
    assert solution.status in ("solved", "no_solution"), solution.error
    return [sympy.sympify(each) for each in solution.solutions]


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_random_matrices_agree_with_sympy(size):
    rng = random.Random(size)
    for _ in range(3):
        rows = [[rng.choice([0, 0, 1, -1, 2, 3, -4, 7]) for _ in range(size)] for _ in range(size)]
        square = sympy.Matrix(rows)
        assert answers(f"det {rows}") == [square.det()]
        assert answers(f"Find the inverse of {rows}") == ([square.inv()] if square.det() else [])
        assert answers(f"rref {rows[1:] * 2}") == [sympy.Matrix(rows[1:] * 2).rref()[0]]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("det [[10, 0.2], [5, 0.3]]", "2"),
        ("det [[1, 2, 3], [4, 5, 6]]", "undefined"),
        ("det [[cos(t), -sin(t)], [sin(t), cos(t)]]", "1"),
        ("Find the inverse of [[1, 1], [2, 2]]", "the matrix has no inverse"),
        ("Find the inverse of [[12, 9, -6], [-1, 3, 2], [-4, -3, 2]]", "the matrix has no inverse"),
        ("Find the inverse of [[k, 0], [1, 1]]", "[[1/k, 0], [-1/k, 1]], provided that k ≠ 0"),
        ("rref [[1, 2], [3, k]]", "[[1, 0], [0, 1]], provided that k ≠ 6"),
        ("eigenvalues of [[2, 1, 1], [1, 2, 1], [1, 1, 2]]", "λ = 1 (multiplicity 2), λ = 4"),
        ("eigenvectors of [[3, 1], [0, 3]]", "λ = 3 with [[1], [0]]"),
        ("[[1, 2], [3, 4]] + [[1, 2, 3], [4, 5, 6]]", "undefined"),
        ("[[1, 2, 3], [4, 5, 6]] * [[1, 2], [3, 4]]", "undefined"),
    ],
)
def test_answers_by_steps(text, answer):
    assert solve(text, method="steps", timeout=120).answer == answer


@pytest.mark.parametrize("method", ["steps", "sympy"])
@pytest.mark.parametrize("rows", [[[1, -2], [1, 3]], [[1, 1], [1, 0]], [[2, 1, 1], [1, 2, 1], [1, 1, 2]]])
def test_eigenvectors_are_a_basis(rows, method):
    pairs = answers(f"eigenvectors of {rows}", method)
    assert all((sympy.Matrix(rows) * vector - value * vector).expand().is_zero_matrix for value, vector in pairs)
    assert sympy.Matrix.hstack(*(vector for _, vector in pairs)).rank() == len(rows)


def test_row_operations_are_named():
    steps = solve("rref [[0, 2, 4], [1, 3, 5]]", timeout=120).steps
    assert [step.reason.partition(": ")[2] for step in steps] == ["R1 ↔ R2", "R2 → (1/2)R2", "R1 → R1 - 3R2"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("A = [[1, 2], [3, 4]] and B = [[0, 1], [1, 0]]. What is AB - 2A?", "Matrix([[0, -3], [-2, -5]])"),
        ("A = [[1, 2], [3, 4]]. Find det(A^2)", "4"),
        ("[[1, 1], [0, 2]]^-2", "Matrix([[1, -3/4], [0, 1/4]])"),
        ("rank of [[1, 2], [2, 4]]", "1"),
    ],
)
def test_arithmetic_is_sympys(text, value):
    solution = solve(text, timeout=120)
    assert (solution.method, solution.solutions) == ("sympy", [value])


def test_a_wrong_product_from_sympy_is_refused(monkeypatch):
    monkeypatch.setattr(sympy, "prod", lambda parts: parts[1] * parts[0])
    with pytest.raises(InconclusiveError, match="failed its check"):
        matrices.arithmetic_by_sympy(read_problem("[[1, 2], [3, 4]] * [[0, 1], [1, 0]]"))
