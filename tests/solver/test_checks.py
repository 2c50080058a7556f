"""Awkward problems: far from the origin, with letters, or with a check that can't see what happens."""

import pytest

from abacist.solver import solve
from abacist.solver.algebra.precise import accurate_value
from abacist.solver.answers import decimal
from abacist.solver.notation.parser import parse_expression


def solved(problem, method="steps"):
    solution = solve(problem, method=method, timeout=240)
    assert solution.answer, solution.error
    return solution


@pytest.mark.parametrize(
    ("problem", "answer"),
    [
        (
            "solve y = 12 + cos x for x",
            "x = arccos(y - 12) + 2πn or x = 2π - arccos(y - 12) + 2πn, for any integer n, provided that 11 ≤ y ≤ 13",
        ),
        ("solve P = 500 + 2 sqrt(q) for q", "q = (P - 500)²/4, provided that P ≥ 500"),
        ("solve |x| = a - 1000 for x", "x = a - 1000 or x = 1000 - a, provided that a ≥ 1000"),
        ("solve |x| + |y - 50| = 1 for x", "x = 1 - |y - 50| or x = |y - 50| - 1, provided that 49 ≤ y ≤ 51"),
        ("solve x^3 = (a - 500) x for x", "x = 0 or x = √(a - 500) (if a ≥ 500) or x = -√(a - 500) (if a ≥ 500)"),
        ("solve |x| + a = 2x for x", "x = a (if a ≥ 0) or x = a/3 (if a ≤ 0)"),
        (
            "solve sqrt(x + a) = x for x",
            "x = (1 - √(4a + 1))/2 (if a ≤ 0) or x = (√(4a + 1) + 1)/2, provided that a ≥ -1/4",
        ),
        ("solve ln x + ln(x + a) = b for x", "x = (√(a² + 4e^b) - a)/2"),
        ("solve (x^2 - a^2)/(x - a) = 0 for x", "x = -a, provided that a ≠ 0"),
        ("x ln 4 = 2x ln 2", "all real numbers"),
        ("x (ln 4 - 2 ln 2) = 0", "all real numbers"),
        ("x log 2 + x log 5 = x", "all real numbers"),
        ("ln(6^x) = x ln 2 + x ln 3", "all real numbers"),
        ("x (arctan(1/2) + arctan(1/3) - pi/4) = 0", "all real numbers"),
        ("1/(1 + e^(-x - 1000)) < 1", "all real numbers"),
        ("ln(x - 100) = -300", "x = 1/e³⁰⁰ + 100"),
        ("ln(x - 5) + ln(2 - x) = 1", "no solution"),
        ("x(3x^2 + y^6) = 0, y^2(x^2 y^3 - 5) = 0", "x = 0, y = 0"),
        ("Find the rational roots of x^3 - 2x^2 - 2x + 4 = 0", "x = 2"),
        ("Find the rational roots of x^2 = 2", "no rational solution"),
        ("Find the integer solutions of x^2 < 4", "x = -1 or x = 0 or x = 1"),
        ("If x + y = 5 and x - y = 1, what is x?", "x = 3"),
    ],
)
def test_equations(problem, answer):
    solution = solved(problem)
    assert (solution.answer, solution.complete) == (answer, True)


@pytest.mark.parametrize(
    ("problem", "middle", "limits"),
    [("y = 70 + 10 sin(x) for x", "y", "60 80"), ("T = 37 + 0.5 sin(t) for t", "T", "36.5 37.5")],
)
def test_a_formula_far_from_zero_has_its_range(problem, middle, limits):
    low, high = limits.split()
    solution = solved(f"solve {problem}")
    assert (len(solution.solutions), solution.conditions) == (2, [f"{middle} ≥ {low}", f"{middle} ≤ {high}"])


@pytest.mark.parametrize(("problem", "count"), [("ln(x - 100) < -300", 1), ("(x - 100)^2 = e^-600", 2)])
def test_points_with_the_same_digits_are_not_taken_for_one(problem, count):
    solution = solve(problem, method="steps", timeout=240)
    assert solution.status == "unsolved" or len(solution.solutions) == count


def test_each_solution_has_its_own_conditions():
    solution = solved("solve |x| + a = 2x for x")
    assert (solution.task, solution.conditions) == ("equations", [])
    assert dict(zip(solution.solutions, solution.solution_conditions, strict=True)) == {
        "a": ["a ≥ 0"],
        "a/3": ["a ≤ 0"],
    }


@pytest.mark.parametrize(
    ("problem", "decimals"),
    [
        ("(x-40)(x - cos x) = 0", ["0.7390851332", "40"]),
        ("(x - 1000)(x - cos x) > 0", ["(-∞, 0.7390851332)", "(1000, ∞)"]),
        ("ln x > x^0.01", ["(2.746020355, 1.285440303e+281)"]),
        ("abs((x-25))/(atan(x)) < 1/(0.5*x-40)", ["(-∞, 0)", "(80, 80.0566074)"]),
        ("ln x = x - 1000", ["5.075958898e-435", "1006.914646"]),
        ("x = sin x", ["0"]),
        ("3^x + 4^x = 5^x", ["2"]),
        ("tan x = x on [0, 10]", ["0", "4.493409458", "7.725251837"]),
        ("arcsin x + arccos x = pi/2", ["[-1, 1]"]),
        ("e^x = x", []),
    ],
)
def test_numerical_roots_that_are_proved_to_be_all(problem, decimals):
    solution = solved(problem, "numeric")
    assert (solution.decimals, solution.complete) == (decimals, True)


def test_without_a_proof_the_answer_says_that_there_may_be_others():
    solution = solved("(x - 5000)(x^x - 5) = 0", "numeric")
    assert solution.answer == "x = 2.129372483… or x = 5000 (there may be other solutions)"
    assert not solution.complete


@pytest.mark.parametrize(
    ("integral", "value"),
    [
        ("e^(-(x-100)^2) from -oo to oo", "1.772453851"),
        ("e^(-(x-50)^2/2) from -oo to oo", "2.506628275"),
        ("x e^(-(x-500)^2/200)/(10 sqrt(2pi)) from -oo to oo", "500"),
        ("e^(-(x-1000)^2/200)/(10 sqrt(2pi)) from 0 to oo", "1"),
        ("e^(-(x-50)^2/2)/sqrt(2pi) from 0 to oo", "1"),
        ("e^(-x^2) from -10000 to 5000", "1.772453851"),
        ("e^(-x^4) from 0 to 1000000", "0.9064024771"),
        ("x^200 e^(-x) from 0 to oo", "7.886578674e+374"),
        ("sin(e^x) e^(x/2) from 0 to oo", "0.6327775339"),
        ("sin(x)/x from -oo to oo", "3.141592654"),
        ("1 + e^(-10^8 (x - 0.3)^2) from 0 to 1", "1.000177245"),
        ("sin(x)^1000 from 0 to 100", "2.535895417"),
        ("sin(x^3) e^(x^4) from -1 to 1", "0"),
    ],
)
def test_numerical_integrals_miss_no_mass(integral, value):
    assert solved(f"integrate {integral}", "numeric").decimals == [value]


@pytest.mark.parametrize("integral", ["sin(x^2) x from 0 to oo", "e^(sin x)/x from 1 to oo"])
def test_an_integral_that_does_not_settle_has_no_value(integral):
    assert not solve(f"integrate {integral}", method="numeric", timeout=240).solutions


@pytest.mark.parametrize(
    ("problem", "answer"),
    [
        ("integrate x^n dx from 0 to 1", "1/(n + 1), provided that n > -1"),
        ("integrate e^(-a x) dx from 0 to oo", "1/a, provided that a > 0"),
        ("integrate 1/(x^2+k^2) dx from 0 to 5", "arctan(5/k)/k, provided that k ≠ 0"),
        ("∫_0^1 ∫_(2sqrt(x))^(2sqrt(x) + 1) (xy + 1) dy dx", "41/20"),
        ("d/dx of the integral of cos(t^2) dt from 1 to x^3", "3x²·cos(x⁶)"),
        ("Find dy/dx at (3, 4) if x^2 + y^2 = 25", "-3/4"),
        ("y y' = x, y(0) = 0", "y = x or y = -x"),
        ("y' = y^2, y(0) = 1", "y = 1/(1 - x) (for x < 1)"),
        ("y' = -sqrt(y), y(0) = 4", "y = (4 - x)²/4 (for x ≤ 4), and y = 0 (for x > 4)"),
        ("y' = -2sqrt(y), y(0) = 9", "y = (3 - x)² (for x ≤ 3), and y = 0 (for x > 3)"),
        ("y' = sqrt(y), y(0) = 0", "y = 0 or y = x²/4 (for x ≥ 0) (there may be other solutions)"),
        ("y' = x/y, y(0) = a", "y = √(a² + x²), provided that a ≥ 0"),
        ("y' = x ln(y/3), y(2) = 3", "y = 3"),
        ("y'' + y = sin(a x)", "y = C1·cos(x) + C2·sin(x) + sin(ax)/(1 - a²), provided that a ≠ 1 and a ≠ -1"),
    ],
)
def test_calculus_says_where_it_holds(problem, answer):
    assert solved(problem).answer == answer


def test_differential_equations_keep_every_branch():
    assert solved("y' = x y^3").solutions[-1] == "0"
    assert solved("y' = |y|").answer.startswith("y = C1·e^x (if C1 ≥ 0) or y = C1·e^(-x) (if C1 ≤ 0)")


def test_a_decimal_survives_cancellation():
    assert decimal(parse_expression("sqrt(10^400 + 1) - 10^200")) == "5e-201"
    assert accurate_value(parse_expression("ln(4) - 2ln(2)")) == 0
