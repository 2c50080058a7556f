import pytest

from abacist.solver import solve


@pytest.mark.parametrize(
    ("function", "points"),
    [
        ("f(x) = x + 1/x", ["-1", "1"]),
        ("f(x) = x^(2/3)(x - 5)", ["0", "2"]),
        ("f(x) = |x^2 - 4|", ["-2", "0", "2"]),
        ("y = sqrt(4 - x^2)", ["-2", "0", "2"]),
        ("f(x) = x + x|x|", []),
        ("y = ln(x^2 - 1)", []),
        ("f(x) = x + 2cos(x) on [0, 2pi]", ["pi/6", "5*pi/6"]),
        ("f(x, y) = x^4 + y^4 - 4xy", ["(-1, -1)", "(0, 0)", "(1, 1)"]),
        ("f(x, y) = sqrt(x^2 + y^2) + 1", ["(0, 0)"]),
        ("f(x, y) = x^2 + y", []),
    ],
)
def test_critical_points(function, points):
    solution = solve(f"Find the critical points of {function}", method="steps", timeout=120)
    assert (solution.status, solution.solutions) == ("solved" if points else "no_solution", points)


@pytest.mark.parametrize(
    ("function", "answer"),
    [
        ("f(x) = 3x^4 - 4x^3", "x = 0: neither a maximum nor a minimum; x = 1: a local minimum"),
        ("f(x) = 1 - |x|", "x = 0: a local maximum"),
        ("f(x, y) = x^3 - 3xy + y^3", "x = 0, y = 0: a saddle point; x = 1, y = 1: a local minimum"),
    ],
)
def test_classifying(function, answer):
    assert solve(f"Find and classify the critical points of {function}", timeout=120).answer == answer


def test_sympy_solves_what_the_rules_cannot():
    solution = solve("Find the critical points of f(x) = x^5 + x^2 - 3x", timeout=120)
    assert solution.decimals == ["-1", "0.7420389744"]


def test_a_whole_curve_without_derivatives_is_not_passed_over():
    assert solve("Find the critical points of f(x, y) = sqrt(4 - x^2 - y^2)", timeout=120).status == "unsolved"
