import pytest

from abacist.solver import solve


@pytest.mark.parametrize(
    ("problem", "method", "complete", "decimals"),
    [
        ("x^5 - x - 1 = 0", "sympy", True, ["1.167303978"]),
        ("x^3 - 3x + 1 > 0", "sympy", True, ["(-1.879385242, 0.3472963553)", "(1.532088886, ∞)"]),
        ("x e^x = 2", "sympy", True, ["0.852605502"]),
        ("cos x = x", "numeric", True, ["0.7390851332"]),
        ("x^2 + y^2 = 4, y = e^x", "numeric", False, ["(-1.99537317, 0.1359629074)", "(0.6392630748, 1.89508383)"]),
        ("∫_0^oo e^(-x^2) dx", "sympy", True, ["0.8862269255"]),
    ],
)
def test_the_fallback_says_how_it_found_the_answer(problem, method, complete, decimals):
    solution = solve(problem, timeout=240)
    assert (solution.method, solution.complete, solution.decimals, solution.steps) == (method, complete, decimals, [])


def test_sympy_is_not_believed_without_a_check():
    assert solve("sqrt(x - 5) = sqrt(2x - 3)", method="sympy", timeout=120).solutions == []


def test_special_functions_are_passed_on():
    assert "erf" in solve("∫ e^(-x^2) dx", timeout=240).solutions[0]


def test_a_root_that_only_touches_is_found():
    assert solve("(x - sqrt(2))^2 = 0", method="numeric", timeout=120).decimals == ["1.414213562"]


@pytest.mark.parametrize("problem", ["e^x + e^y = x + y, x = y^3 + sin y", "x sin x > 1"])
def test_finding_nothing_is_never_no_solution(problem):
    solution = solve(problem, method="numeric", timeout=240)
    assert solution.status == "unsolved"
    assert solution.error.startswith("I couldn't solve this")


def test_a_fallback_that_hangs_is_killed():
    solution = solve("∫ sqrt(tan(x) + x^3) e^(sin(x)) dx", method="sympy", timeout=0.05)
    assert (solution.status, solution.error) == ("unsolved", "I couldn't solve this: SymPy ran out of time.")
