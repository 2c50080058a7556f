import pytest

from abacist.errors import InputError
from abacist.solver import solve
from tests.wolfram_server import APP_ID, WolframServer


@pytest.fixture
def server():
    with WolframServer() as server:
        yield server


def answered(server, problem, *lines, method="wolfram", **options):
    server.pods = {"Input interpretation": [f"solve {problem}"], "Plot": [""], "Results": lines}
    return solve(problem, method=method, fallback=server.client, timeout=120, **options)


@pytest.mark.parametrize(
    ("problem", "lines", "answer"),
    [
        ("x^2 = 2", ["x = ± sqrt(2) ≈ ± 1.4142"], "x = -√2 or x = √2"),
        ("x^2 - x = 1", ["x = 1/2 (1 - sqrt(5))", "x = 1/2 (1 + sqrt(5))"], "x = (1 - √5)/2 or x = (1 + √5)/2"),
        ("2^x = 3", ["x = log(3)/log(2)", "x ≈ 1.5850"], "x = ln(3)/ln(2)"),
        ("x e^x = 2", ["x = W(2) ≈ 0.852606"], "x = 0.852605502…"),
        ("cos x = x", ["x ≈ 0.739085133215161..."], "x = 0.7390851332…"),
        ("x^5 - x = 1", ["x = root of x^5 - x - 1 near x = 1.1673"], "x = 1.167303978…"),
        ("x^3 = 1", ["x = 1", "x = -1/2 - (i sqrt(3))/2", "x = 5"], "x = 1"),
        ("sin theta = 1", ["θ = 1/2 (4 π k + π) and k element Z"], "theta = π/2 + 2πn, for any integer n"),
        ("x + y = 3, x - y = 1", ["x = 2 and y = 1"], "x = 2, y = 1"),
        ("x + y = 3, 2x + 2y = 6", ["y = 3 - x"], "x is free, y = 3 - x"),
        ("sqrt(x) = a", ["x = a^2 and a>=0"], "x = a², provided that a ≥ 0"),
        ("y'' + y = 0, y(0) = 1, y'(0) = 2", ["y(x) = c_2 sin(x) + c_1 cos(x)"], "y = cos(x) + 2sin(x)"),
    ],
)
def test_solutions_are_read_and_never_called_complete(server, problem, lines, answer):
    solution = answered(server, problem, *lines)
    assert (solution.method, solution.complete, solution.steps) == ("wolfram", False, [])
    assert solution.answer == f"{answer} (there may be other solutions)"


@pytest.mark.parametrize(
    ("problem", "line", "answer"),
    [
        ("∫ 1/x dx", "integral 1/x dx = log(x) + constant", "ln|x| + C1"),
        ("∫_0^oo e^(-x^2) dx", "integral_0^∞ e^(-x^2) dx = sqrt(π)/2≈0.886227", "√π/2"),
        ("derivative of arctan x at x = 2", "d/dx(tan^(-1)(x)) = 1/(x^2 + 1)", "1/5"),
    ],
)
def test_calculus_has_one_answer(server, problem, line, answer):
    solution = answered(server, problem, line)
    assert (solution.method, solution.answer, solution.complete) == ("wolfram", answer, True)


@pytest.mark.parametrize(
    ("problem", "line"),
    [
        ("2x = 6", "x = 4"),
        ("2x = 6", "(no solutions exist)"),
        ("2x = 6", "x = x"),
        ("2x = 6", "x = exit(3)"),
        ("2x = 6", "x = 9^9^9^9"),
        ("cos x = x", "x ≈ 0.74908"),
        ("sqrt(x - 5) = sqrt(2x - 3)", "x = -2"),
        ("e^x = 3x", "x ≈ 0.619061"),  # it has a second root
        ("x - a = 0", "x = 7"),  # true for one value of a
        ("sqrt(x) = a", "x = a^2"),
        ("x + y = 3, x - y = 1", "x = 2"),
        ("∫ x dx", "integral x dx = x^2 + constant"),
        ("∫_0^1 x^2 dx", "integral_0^1 x^2 dx = 1/4"),
        ("∫_0^1 x^2 dx", "integral_0^1 x^2 dx = 0.33333333"),
        ("∫_(-1)^1 1/x dx", "integral_(-1)^1 1/x dx = 0"),
        ("d/dx (x^3)", "d/dx(x^3) = 3 x"),
        ("y' = y", "y(x) = c_1 e^(2 x)"),
        ("y'' = y", "y(x) = c_1 e^x"),
    ],
)
def test_a_wrong_answer_is_rejected(server, problem, line):
    solution = answered(server, problem, line)
    assert solution.status == "unsolved"
    assert "Wolfram|Alpha" in solution.error


def test_it_solves_what_nothing_here_can(server):
    solution = answered(server, "cos z = z", "z ≈ -2.48689 ± 1.80936 i", domain="complex", method="auto")
    assert solution.method == "wolfram"
    assert solution.decimals == ["-2.486885699 + 1.809361341i", "-2.486885699 - 1.809361341i"]


def test_it_is_asked_only_when_passed_and_needed(server, monkeypatch):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    assert solve("2x = 6", fallback=server.client).method == "steps"
    assert solve("cos z = z over the complex numbers", timeout=120).status == "unsolved"
    assert answered(server, "x^2 < 4", "-3<x<3").status == "unsolved"
    assert not server.requests
    with pytest.raises(InputError, match="ABACIST_WOLFRAM_APP_ID"):
        solve("2x = 6", method="wolfram")


def test_only_the_maths_is_sent_and_trouble_is_reported(server):
    solution = solve("Please solve log x = 2", method="wolfram", fallback=server.client)
    assert server.queries == ["solve ln(x)/ln(10) = 2 for x over the reals"]
    assert solution.status == "unsolved"
    assert "did not understand" in solution.error
    assert APP_ID not in str(solution)
