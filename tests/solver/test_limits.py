import random
from dataclasses import replace

import pytest
import sympy

from abacist.solver import solve
from abacist.solver.algebra.trends import Path, tends_to
from abacist.solver.interpreting import read_problem
from abacist.solver.notation.parser import parse_expression
from abacist.solver.rules import RULES
from abacist.solver.state import becomes, say
from abacist.solver.tree import number


@pytest.mark.parametrize(
    ("text", "value", "rule"),
    [
        ("lim x->2 (3x^2 - 1)", "11", "substitute_point"),
        ("lim x->3 (x^2 - 9)/(x - 3)", "6", "cancel_vanishing_factor"),
        ("Use L'Hopital's rule: lim x->3 (x^2 - 9)/(x - 3)", "6", "lhopital"),
        ("lim x->4 (sqrt(x + 5) - 3)/(sqrt(x) - 2)", "2/3", "conjugate_under_limit"),
        ("lim x->-5 (1/5 + 1/x)/(10 + 2x)", "-1/50", "combine_fractions_under_limit"),
        ("lim x->-oo sqrt(4x^2 - 1)/(x + 2)", "-2", "divide_by_largest_term"),
        ("lim x->-oo (x + sqrt(x^2 + 2x))", "-1", "conjugate_under_limit"),
        ("lim x->oo (x - ln(x))", "oo", "take_out_largest_term"),
        ("lim x->0 sin(3x)/tan(5x)", "3/5", "sine_over_angle"),
        ("lim x->0 x^2 sin(1/x)", "0", "squeeze"),
        ("lim x->oo x(2 + sin(x))", "oo", "apply_limit_laws"),
        ("lim x->0 x^x", "1", "take_the_open_side"),
        ("lim x->0 cos(x)^(1/x^2)", "1/sqrt(E)", "write_as_exponential"),
        ("lim x->oo ((x + 1)/(x - 2))^(3x)", "exp(9)", "write_as_exponential"),
        ("lim x->oo x^2 e^(-x)", "0", "product_as_quotient"),
        ("lim x->oo ln(ln(x))/ln(x)", "0", "lhopital"),
        ("lim x->0 |x|/x^2", "oo", "take_each_side"),
        ("lim x->1000000 (x^2 - 10^12)/(x - 1000000)", "2000000", "cancel_vanishing_factor"),
        ("lim h->0 (sqrt(x + h) - sqrt(x))/h", "1/(2*sqrt(x))", "conjugate_under_limit"),
        ("lim n->oo n!/n^n", "0", "compare_next_term"),
        ("lim n->oo n^2/2^n", "0", "lhopital"),
        ("lim n->oo (-1)^n n/(n^2 + 1)", "0", "squeeze"),
        ("lim n->oo sin(pi n)", "0", "whole_multiples_of_pi"),
    ],
)
def test_a_limit_is_found_as_a_teacher_would(text, value, rule):
    solution = solve(text, method="steps", timeout=120)
    assert [sympy.sympify(each) for each in solution.solutions] == [sympy.sympify(value)]
    assert rule in [step.rule for step in solution.steps]


@pytest.mark.parametrize(
    "text",
    [
        "lim x->4 |x - 4|/(4 - x)",
        "lim x->-5 (x^2 + 25)/(x + 5)",
        "lim x->0 1/(1 + e^(1/x))",
        "lim x->0 sin(1/x)",
        "lim x->oo sin(pi x)",
        "lim n->oo (-2)^n",
    ],
)
def test_no_limit(text):
    solution = solve(text, method="steps", timeout=120)
    assert (solution.status, solution.answer) == ("no_solution", "the limit does not exist")


@pytest.mark.parametrize("text", ["lim x->oo e^(-ax)", "lim x->-1 sqrt(x)"])
def test_what_has_no_one_answer_is_unsolved(text):
    assert solve(text, timeout=120).status == "unsolved"


@pytest.mark.parametrize(
    ("text", "value"), [("lim x->oo (cbrt(x^3 + x^2) - x)", "1/3"), ("lim n->oo sum from k=1 to n of k/n^2", "1/2")]
)
def test_sympy_takes_over(text, value):
    solution = solve(text, timeout=120)
    assert (solution.method, solution.solutions) == ("sympy", [value])


def test_ratios_of_polynomials_agree_with_sympy():
    rng, x = random.Random(0), sympy.Symbol("x")
    for _ in range(12):
        top, bottom = (sympy.prod(x - rng.randint(-1, 2) for _ in range(rng.randint(1, 3))).expand() for _ in range(2))
        point = rng.choice([-1, 0, 1, 2, sympy.oo, -sympy.oo])
        sides = {sympy.limit(top / bottom, x, point, side) for side in "+-"}
        found = solve(f"limit of ({top})/({bottom}) as x approaches {point}", method="steps", timeout=120)
        assert found.status != "unsolved"
        assert [sympy.sympify(each) for each in found.solutions] == (list(sides) if len(sides) == 1 else [])


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("lim x->0 sin(x)/x", "1", "1.000001"),
        ("lim x->oo 1/ln(x)", "0", "0.01"),
        ("lim x->oo ln(ln(x))", "oo", "7"),
        ("lim x->oo (5 - 1/ln(x))", "5", "oo"),
        ("lim x->oo e^(e^x)", "oo", "-oo"),
    ],
)
def test_the_numerical_check_tells_a_limit_from_a_near_miss(text, right, wrong):
    node = read_problem(text).expression
    assert [tends_to(node, parse_expression(value), Path()) for value in (right, wrong)] == [True, False]


def test_a_faulty_rule_is_caught(monkeypatch):
    faulty = replace(RULES["lhopital"], find_moves=lambda at: [becomes(say("Guess"), number(2))])
    monkeypatch.setattr("abacist.solver.game.rules_for", lambda focus: [faulty])
    solution = solve("lim x->0 (e^x - 1)/x", method="steps", timeout=120)
    assert solution.status == "unsolved"
    assert "failed its check" in solution.error
