import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abacist.errors import InputError
from abacist.solver import solve
from tests.solver.oracle import as_set

TYPED = [json.loads(line) for line in (Path(__file__).parents[1] / "data/typed.jsonl").read_text("utf-8").splitlines()]


def by_steps(problem, **options):
    solution = solve(problem, method="steps", timeout=120, **options)
    assert solution.method == "steps" and solution.complete, solution.error
    return solution


@pytest.mark.parametrize("row", TYPED, ids=lambda row: row["input"])
def test_equations_as_people_type_them(row):
    solution = by_steps(row["input"], unknowns=row["unknowns"])
    assert solution.status == ("solved" if row["answer"] else "no_solution")
    assert as_set(solution.solutions) == as_set(row["answer"])


@pytest.mark.parametrize(
    ("problem", "answer"),
    [
        ("(x^2 - 1)/(x - 1) = x + 1", "all real numbers except x = 1"),
        ("ln(x^2) = 2ln(x)", "x > 0"),
        ("ln(x^2) = 2", "x = -e or x = e"),
        ("sqrt(x^2) = -x", "x ≤ 0"),
        ("sqrt(x)sqrt(x - 1) = sqrt(x^2 - x)", "x ≥ 1"),
        ("sqrt(x + 3 - 4sqrt(x - 1)) + sqrt(x + 8 - 6sqrt(x - 1)) = 1", "5 ≤ x ≤ 10"),
        ("x^(1/3) = x", "x = -1 or x = 0 or x = 1"),
        ("x^2 + 3x + sqrt(x^2 + 3x + 5) = 7", "x = -4 or x = 1"),
        ("|x| >= x", "all real numbers"),
        ("sqrt(x + 2) > x", "-2 ≤ x < 2"),
        ("1/x < 1", "x < 0 or x > 1"),
        ("(x - 1)^2 <= 0", "x = 1"),
        ("(1/2)^x > 4", "x < -2"),
        ("log_2(x - 1) < 3", "1 < x < 9"),
        ("x < 1 or x > 3", "x < 1 or x > 3"),
        ("x > 1 and x < 0", "no solution"),
        ("x^2 = 4, x > 0", "x = 2"),
        ("sin x > 1/2", "π/6 + 2πn < x < 5π/6 + 2πn, for any integer n"),
        ("sin x > 1/2 on [0, 2pi)", "π/6 < x < 5π/6"),
        ("sin(2x)/sin(x) = 0", "x = π/2 + πn, for any integer n"),
        ("sin(x)/x = 0", "x = π + πn or x = -π - πn, for n = 0, 1, 2, …"),
        ("sqrt(4 - x^2) sin(3x) = 0", "x = -2 or x = -π/3 or x = 0 or x = π/3 or x = 2"),
        ("arcsin(x) = 2", "no solution"),
        ("2^(x + 1) + 2^(x - 1) = 40", "x = 4"),
        ("log_x(4) + log_2(x) = 3", "x = 2 or x = 4"),
        ("e^x - e^(-x) = 4", "x = ln(2 + √5)"),
        ("x + y = 2, 2x + 2y = 4", "x = 2 - y, y is free"),
        ("xy = 6, x^2 + y^2 = 13", "(x, y) = (-3, -2) or (-2, -3) or (2, 3) or (3, 2)"),
        ("log x + log y = 1, x + y = 7", "(x, y) = (2, 5) or (5, 2)"),
        ("x^2 + 2x + 5 = 0 over the complex numbers", "x = -1 + 2i or x = -1 - 2i"),
        ("1e-20 x = 1", "x = 100000000000000000000"),
    ],
)
def test_awkward_problems(problem, answer):
    assert by_steps(problem).answer == answer


def test_a_false_root_is_rejected_with_the_reason():
    solution = by_steps("sqrt(x+7) = x - 5")
    assert solution.solutions == ["9"]
    assert "x = 2 is rejected, because the left side is then 3 but the right side is -3" in solution.steps[-1].reason


def test_brackets_survive_until_they_are_distributed():
    solution = by_steps("3(x - 2) = 2(x + 5)")
    assert (solution.steps[0].rule, solution.steps[0].result) == ("distribute", "3x - 6 = 2x + 10")


def test_side_conditions_are_reported():
    assert by_steps("ax + b = cx + d", unknowns="x").conditions == ["a ≠ c"]
    assert by_steps("sqrt(x) = a for x").conditions == ["a ≥ 0"]
    contradiction = by_steps("x + a = x + b for x")
    assert (contradiction.status, contradiction.conditions) == ("no_solution", ["a ≠ b"])


def test_exact_answers_come_with_decimals():
    solution = by_steps("x^2 = 2")
    assert (solution.solutions, solution.decimals) == (["-sqrt(2)", "sqrt(2)"], ["-1.414213562", "1.414213562"])


def test_a_dependent_system_leaves_its_last_unknowns_free():
    assert by_steps(["x + y + z = 1", "y + 2z = 3"]).solutions == ["(z - 2, 3 - 2*z, z)"]


def test_names_that_sympy_would_misread_are_spelled_out():
    assert by_steps("V = IR", unknowns="R").solutions == ["V/Symbol('I')"]


roots = st.fractions(-6, 6, max_denominator=3)


def _bracket(root):
    return f"({root.denominator}x - ({root.numerator}))"


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(roots, min_size=1, max_size=4), st.lists(roots, max_size=2))
def test_an_equation_built_from_roots_gives_back_just_those(zeros, poles):
    import sympy

    x = sympy.Symbol("x")
    top, bottom = (sympy.expand(sympy.prod(r.denominator * x - r.numerator for r in rs)) for rs in (zeros, poles))
    solution = by_steps(f"({top})/({bottom}) = 0")
    assert [Fraction(text) for text in solution.solutions] == sorted(set(zeros) - set(poles))


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.lists(roots, min_size=1, max_size=3), st.lists(roots, max_size=1), st.sampled_from(["<", ">="]))
def test_an_inequality_holds_just_where_its_answer_says(zeros, poles, op):
    _, region = answer = as_set(
        by_steps(f"{''.join(map(_bracket, zeros))}/{''.join(map(_bracket, poles)) or 1} {op} 0").solutions
    )
    for point in [*zeros, *poles, *(Fraction(k, 7) for k in range(-49, 50, 5))]:
        value = Fraction(1)
        for root in [*zeros, *poles]:
            value *= point - root
        holds = point not in poles and (value < 0) == (op == "<")
        assert holds == (bool(region.contains(point)) or as_set([str(point)])[0] <= answer[0])


def test_the_same_problem_gives_the_same_steps_from_many_threads():
    problems = [row["input"] for row in TYPED if len(row["unknowns"]) > 1 or "x" in row["input"]][:24] * 2
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda text: solve(text, timeout=120).steps, problems))
    assert together == [solve(text, timeout=120).steps for text in problems]


def test_the_tree_shows_the_chosen_path():
    node = by_steps("2x + 3 = 11", tree=True).tree
    assert node.visits >= 1
    results = []
    while node := next((child for child in node.children if child.chosen), None):
        results.append(node.result)
    assert results == ["2x = 8", "x = 4"]


def test_too_small_a_budget_is_unsolved_not_no_solution():
    solution = solve("3(x - 2) = 2(x + 5)", method="steps", depth=1)
    assert (solution.status, solution.complete, solution.solutions) == ("unsolved", False, [])


@pytest.mark.parametrize("options", [{"method": "guess"}, {"rollouts": 0}, {"timeout": float("nan")}])
def test_bad_options_are_errors(options):
    with pytest.raises(InputError):
        solve("x = 1", **options)


def test_solving_loads_neither_torch_nor_sympy():
    code = (
        "import sys, abacist.solver as s; assert not {'numpy', 'lark'} & set(sys.modules); "
        "assert s.solve('x^2 - 5x + 6 = 0', timeout=120).solutions == ['2', '3']; "
        "assert not {'torch', 'sympy', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
