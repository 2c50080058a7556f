"""The shortcut answers what was asked, or leaves the question to the model."""

import pytest

from abacist.solver import is_bare_problem, shortcut, solve
from tests.solver.oracle import read


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("2x+3=11", "x = 4"),
        ("解方程 2x=4", "x = 2"),
        ("What is 17 * 23?", "391"),
        ("solve 1.5 x 10^3", "1500"),
        ("Simplify -45/81", "-5/9"),
        ("Find the value of 2x when x = 3", "6"),
        ("expand (x + 3)^2", "x² + 6x + 9"),
        ("Solve for x: 2x + 3 = 7 plz", "x = 2"),
        ("Solve 2x + 3 = 7 ok?", "x = 2"),
        ("If x + y = 5 and x - y = 1, what is x?", "x = 3"),
        ("Find the rational roots of x^3 - 2x^2 - 2x + 4 = 0", "x = 2"),
        ("Find the roots of f = x^2 - 4", "x = -2 or x = 2"),
        ("Find the positive root of x^2 - 4", "x = 2"),
        ("Solve x^2 = 2 (3sf)", "x ≈ -1.41 or x ≈ 1.41"),
        ("Evaluate 1/8 to 2 decimal places", "0.13"),
        ("Solve |x| >= 2 and write the solution in interval notation", "(-∞, -2] ∪ [2, ∞)"),
        ("Integrate x^2 over [0, 3]", "9"),
        ("Find dy/dx at (3, 4) if x^2 + y^2 = 25", "-3/4"),
    ],
)
def test_a_whole_task_is_answered_as_asked(question, answer):
    assert shortcut(question).answer == answer


def test_i_is_imaginary_beside_z():
    assert {complex(read(text)) for text in shortcut("Solve z^2 = 2i for z").solutions} == {1 + 1j, -1 - 1j}


@pytest.mark.parametrize(
    "question",
    [
        "Find the zeros of the derivative of x^3 - 3x",
        "Find the polynomial given the roots x = 1, x = 2",
        "Find the quadratic equation given x = 2 or x = 3",
        "x + y = 5, x - y = 1, x y = ?",
        "If 2x + 3 = 11, what is 4x?",
        "Solve the following equations: 2x = 4, 3x = 9",
        "Solve: 2x=4\n5x=20\n7x=21",
        "2x=4\n5x=20",
        "Find x if 5 km = x m",
        "3 kg = x g, find x",
        "100 F = x C, find x",
        "Simplify 5km + 300m",
        "$5 + $3",
        "Find H if pH = 3",
        "Find k if x^2 + kx + 4 = 0",
        "e^(i pi) + 1 = 0",
        "What is the integral of e?",
        "d/dx (x^2 + y^2)",
        "And for n = 10?",
        "Calculate this when n = 100",
        "What is the value when x = 3?",
        "Suppose r = 0.05",
        "Solve problem 4b",
        "Can you solve c?",
        "Subtract 3/4",
        "42",
        "2024-01-05",
        "80 + 10%",
        "sin(30)",
        "Solve sin x = 1/2 for 0 ≤ x < 360",
        "Solve sin x = 1/2 for 0° ≤ x < 360°",
        "Simplify 6x^2/3x",
        "Solve 2x > 4 and graph the solution",
        "2 + 2 = 4",
        "2x + 3",
        "x + y = z",
        "age + 5 = 12",
        "it's",
        "Prove that x^2 >= 0",
        "Tom has x = 5 apples and eats two. How many are left?",
        "What is 2 + 3?\nA. 4\nB. 5",
        "What is a derivative?",
        "solve world hunger",
    ],
)
def test_anything_else_is_left_to_the_model(question):
    assert not is_bare_problem(question)


@pytest.mark.parametrize(
    "question",
    [
        "And 2x = 10?",
        "Solve it for x^2 = 4",
        "Let 2x = 6",
        "Solve ax = 3 for x",
        "Add 2 + 3",
        "- 5 * 2",
        "Evaluate 2n + n",
    ],
)
def test_a_follow_up_that_may_lean_on_the_conversation_is_left_to_the_model(question):
    assert is_bare_problem(question)
    assert shortcut(question, follow_up=True) is None


def test_a_follow_up_that_stands_alone_is_taken():
    assert shortcut("Now solve 3x = 12", follow_up=True).answer == "x = 4"


def test_what_the_solver_cannot_finish_is_left_to_the_model():
    question = "Solve x^2 = 2 to 12 decimal places"
    assert is_bare_problem(question)
    assert shortcut(question) is None
    assert "not been rounded" in solve(question).notes[-1]
