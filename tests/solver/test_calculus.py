import pytest
import sympy

from abacist.solver import solve
from tests.solver.oracle import read

x = sympy.Symbol("x", real=True)


def by_steps(problem):
    solution = solve(problem, method="steps", timeout=120)
    assert solution.method == "steps", solution.error
    return solution


def real(text):
    return read(text).subs({"x": x, "C1": 3, "C2": -2, "C3": 1})


def assert_same(first, second):
    values = [[complex(side.subs(x, point).evalf(30)) for side in (first, second)] for point in (-2.3, -0.4, 0.6, 2.7)]
    values = [(a, b) for a, b in values if not b.imag]
    assert values and all(a == pytest.approx(b) for a, b in values)


@pytest.mark.parametrize(
    "function", ["x**2*sin(3*x)", "x/(x + 1)", "x**x", "log(sqrt(5*x + 7))", "atan(2*x)**3", "2**sin(x)", "sec(x)/x"]
)
@pytest.mark.parametrize("order", [1, 2])
def test_derivatives(function, order):
    solution = by_steps(f"d^{order}/dx^{order} ({function.replace('log', 'ln')})")
    assert_same(real(solution.solutions[0]), real(function).diff(x, order))


@pytest.mark.parametrize(
    "integrand",
    [
        "3*x**2 - 1/x",
        "x*cos(x**2)",
        "x**2*exp(x)",
        "exp(2*x)*cos(3*x)",
        "x*atan(x)",
        "(3*x + 4)/(x**3 - 2*x - 4)",
        "x/(x**2 + 2*x + 5)**2",
        "sin(x)**2*cos(x)**2",
        "sec(x)**3",
        "tan(x)**4",
        "sqrt(9 - x**2)",
        "sqrt(x**2 - 4)/x",
        "1/(3 + 5*cos(x))",
        "exp(sqrt(x))",
        "1/(1 + exp(x))",
    ],
)
def test_antiderivatives(integrand):
    (answer,) = by_steps(f"integrate {integrand} dx").solutions
    assert answer.endswith(" + C1")
    assert_same(real(answer).diff(x), real(integrand))


def test_a_logarithm_keeps_its_bars_and_a_power_its_condition():
    assert by_steps("∫ 1/x dx").answer == "ln|x| + C1"
    assert by_steps("∫ x^n dx").conditions == ["n ≠ -1"]


def test_an_antiderivative_does_not_jump():
    function = real(by_steps("∫ x|x - 1| dx").solutions[0])
    assert float(function.subs(x, 2) - function.subs(x, 0)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("problem", "answer"),
    [
        ("integrate x^2 dx from 3 to 0", "-9"),
        ("∫_0^oo x e^(-x) dx", "1"),
        ("∫_{-1}^3 |x^2 - 1| dx", "8"),
        ("∫_{-1}^8 1/cbrt(x) dx", "9/2"),
        ("∫_0^1 ln(x) dx", "-1"),
        ("∫_1^oo 1/(x(x + 1)) dx", "ln(2)"),
        ("∫_0^{2pi} 1/(5 + 3cos x) dx", "π/2"),
        ("∫_0^a x^2 dx", "a³/3"),
        ("derivative of x^3 at x = 2", "12"),
    ],
)
def test_values(problem, answer):
    assert by_steps(problem).answer == answer


@pytest.mark.parametrize(
    "problem",
    [
        "∫_{-1}^1 1/x^2 dx",
        "∫_{-1}^1 1/x dx",
        "∫_0^pi sec^2 x dx",
        "∫_0^oo sin x dx",
        "∫_{-oo}^oo x dx",
        "∫_2^oo 1/(x ln x) dx",
    ],
)
def test_divergent_integrals(problem):
    solution = by_steps(problem)
    assert (solution.status, solution.answer, solution.steps[-1].rule) == (
        "no_solution",
        "the integral diverges",
        "diverge",
    )


@pytest.mark.parametrize(
    ("problem", "residual", "constants"),
    [
        ("y' = 2xy^2", lambda y: y.diff(x) - 2 * x * y**2, 1),
        ("xy' = 3y + x^2", lambda y: x * y.diff(x) - 3 * y - x**2, 1),
        ("y' + y = xy^2", lambda y: y.diff(x) + y - x * y**2, 1),
        ("y'' - 2y' + 10y = 4x", lambda y: y.diff(x, 2) - 2 * y.diff(x) + 10 * y - 4 * x, 2),
        ("y'' + y = sin x", lambda y: y.diff(x, 2) + y - sympy.sin(x), 2),
        ("y'' + y = tan x", lambda y: y.diff(x, 2) + y - sympy.tan(x), 2),
        ("y''' = y'", lambda y: y.diff(x, 3) - y.diff(x), 3),
    ],
)
def test_general_solutions(problem, residual, constants):
    solutions = by_steps(problem).solutions
    assert len(read(solutions[0]).free_symbols) == 1 + constants
    for solution in solutions:
        assert complex(residual(real(solution)).subs(x, 0.6).evalf(30)) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("problem", "answer"),
    [
        ("y' = x/y, y(0) = -2", "y = -√(x² + 4)"),
        ("y' = y(1 - y), y(0) = 1", "y = 1"),
        ("y' = 1 + y^2, y(0) = 1", "y = tan(x + π/4) (for -3π/4 < x < π/4)"),
        ("y'' + 4y = 0, y(0) = 3, y'(0) = 10", "y = 3cos(2x) + 5sin(2x)"),
        ("y'' + y = 0, y(0) = 0, y(pi) = 1", "no solution"),
        ("dP/dt = kP", "P = C1·e^(kt)"),
        ("dP/dt = kP, P(0) = 100", "P = 100e^(kt)"),
    ],
)
def test_particular_answers(problem, answer):
    assert by_steps(problem).answer == answer


def test_dividing_does_not_lose_a_constant_solution():
    assert "0" in by_steps("y' = 2xy^2").solutions


def test_an_exact_equation_is_left_implicit():
    (solution,) = by_steps("(2xy + 1)dx + (x^2 + 3y^2)dy = 0").solutions
    relation = read(solution)
    assert sympy.expand(relation.lhs - relation.rhs) in (read("x**2*y + y**3 + x - C1"), read("C1 - x**2*y - y**3 - x"))
