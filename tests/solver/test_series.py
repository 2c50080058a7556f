"""The tasks that SymPy does: sums, convergence, Taylor polynomials and systems of differential equations."""

import pytest
import sympy

from abacist.solver import solve
from abacist.solver.answers import InconclusiveError
from abacist.solver.fallback import convergence, ode_systems, sums, taylor
from abacist.solver.interpreting import read_problem
from abacist.solver.tree import number


def by_sympy(text):
    solution = solve(text, timeout=120)
    assert solution.method == "sympy", solution.error
    return solution


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("k=1 to 5 of k/(k + 1)", "71/20"),
        ("k=1 to 1000000 of k", "500000500000"),
        ("k=1 to n of k^2", "n(n + 1)(2n + 1)/6"),
        ("k=1 to oo of 1/k^2", "π²/6"),
        ("k=2 to oo of ln(1 - 1/k^2)", "-ln(2)"),
        ("k=0 to oo of x^k", "1/(1 - x), provided that |x| < 1"),
        ("k=0 to oo of 2^k", "the series diverges: it is geometric, with ratio 2, which is more than 1"),
    ],
)
def test_sums(text, answer):
    assert by_sympy(f"sum from {text}").answer == answer


@pytest.mark.parametrize(
    ("term", "verdict"),
    [
        ("n!/n^n", "converges absolutely"),
        ("1/(n ln(n))", "diverges"),
        ("1/n^1.001", "converges absolutely"),
        ("(-3)^n/(n 3^n)", "converges conditionally"),
        ("(-1)^(2n)/n", "diverges"),
        ("cos(pi n) n/(n + 1)", "diverges"),
        ("(-1)^n (2n)!/(4^n (n!)^2)", "converges conditionally"),
        ("sin(n)/n", "converges conditionally"),
        ("sin(n)^2/n", "diverges"),
        ("1/(n^2 + sin(n))", "converges absolutely"),
        ("(1/n^2 + (-1)^n/n)", "converges conditionally"),
    ],
)
def test_convergence(term, verdict):
    question = f"Does sum from n=2 to oo of {term} converge absolutely, converge conditionally or diverge?"
    assert by_sympy(question).solutions == [verdict]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("Taylor polynomial of degree 2 for ln(x) at x = 1", "(x - 1) - (x - 1)²/2"),
        ("Taylor polynomial of degree 1 for cbrt(x) at x = -8", "-2 + (x + 8)/12"),
        ("Find the first three nonzero terms of the Maclaurin series of sin(x^2)", "x² - x⁶/6 + x¹⁰/120"),
        ("x' = -y, y' = x, x(0) = 1, y(0) = 0", "x = cos(t), y = sin(t)"),
        ("x' = x + 2y, y' = 3x + 2y", "x = -C1·e^(-t) + 2C2·e^(4t), y = C1·e^(-t) + 3C2·e^(4t)"),
    ],
)
def test_polynomials_and_systems(text, answer):
    assert by_sympy(text).answer == answer


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("sum from n=1 to oo of 1/(n(n - 300))", "n = 300 is undefined"),
        ("Does sum from n=1 to oo of x^n/n converge?", "other letters"),
        # The alternating series test would say that it converges, but its sizes are not monotonic.
        ("Does sum from n=2 to oo of (-1)^n/(sqrt(n) + (-1)^n) converge?", "no test"),
        ("Taylor polynomial of degree 2 for |x| at x = 0", "no Taylor polynomial"),
        ("x' = xy, y' = x", "only linear"),
    ],
)
def test_what_cannot_be_confirmed_is_unsolved(text, why):
    solution = solve(text, timeout=120)
    assert solution.status == "unsolved"
    assert why in solution.error


def _half_a_solution(equations, functions, ics):
    return [sympy.Eq(each, sympy.Symbol("C1") * sympy.exp(each.args[0])) for each in functions]


@pytest.mark.parametrize(
    ("conclude", "text", "name", "faulty"),
    [
        (sums.sum_by_sympy, "sum from k=1 to oo of 1/2^k", "sympy.summation", lambda *_: sympy.Rational(1001, 1000)),
        (sums.sum_by_sympy, "sum from k=1 to n of k", "sympy.summation", lambda body, limits: limits[2] ** 2),
        (taylor.taylor_by_sympy, "Maclaurin polynomial of degree 2 for e^x", "sympy.series", lambda f, h, *_: 1 + h),
        (ode_systems.ode_system_by_sympy, "x' = y, y' = x", "sympy.dsolve", _half_a_solution),
        (
            convergence.convergence_by_sympy,
            "Does sum from n=1 to oo of n!/2^n converge?",
            "abacist.solver.fallback.convergence.one_sided_limit",
            lambda *_: number(0),
        ),
    ],
)
def test_a_wrong_answer_from_sympy_is_refused(monkeypatch, conclude, text, name, faulty):
    monkeypatch.setattr(name, faulty)
    with pytest.raises(InconclusiveError):
        conclude(read_problem(text))
