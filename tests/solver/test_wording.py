"""Instructions as books print them and as people type them."""

import random
import re
from dataclasses import replace

import pytest

from abacist.errors import InputError
from abacist.solver import solve
from abacist.solver.interpreting import read_problem
from abacist.solver.narration import Writer
from abacist.solver.notation.printing import show
from abacist.solver.tree import Expr

# The text, its task, its maths, and the other fields of the problem that matter.
READINGS = [
    ("Solve the following quadratic equation by factoring:\nx^2 = 5x", "equations", "x² = 5x", {}),
    ("Find all solutions of $2x = 1$.", "equations", "2x = 1", {}),
    ("For what value(s) of x is 2x + 3 = 9?", "equations", "2x + 3 = 9", {}),
    ("solve for x -3x = 6", "equations", "-3x = 6", {}),
    ("Rearrange y = mx + c to make x the subject", "equations", "y = mx + c", {"unknowns": "x"}),
    ("Express y in terms of x: 2x + y = 5", "equations", "2x + y = 5", {"unknowns": "y"}),
    ("If x + y = 5 and x - y = 1, what is y?", "equations", "x + y = 5, x - y = 1", {"asked": "y"}),
    (r"Solve $\sin x = 0$, $x \in [0, \pi)$", "equations", "sin(x) = 0", {"interval": "0 ≤ x, x < π"}),
    ("Find the positive root of x^2 - x - 6", "equations", "x² - x - 6 = 0", {"interval": "x > 0"}),
    ("Find the integer solutions of x^2 < 10", "equations", "x² < 10", {"number_set": "integer"}),
    ("Find all complex zeros of f(x) = x^3 - 1", "equations", "x³ - 1 = 0", {"is_complex": True}),
    ("Solve f(x) = 0 where f(x) = x^2 - 4", "equations", "x² - 4 = 0", {}),
    ("Solve 2x > 4 and write the solution in interval notation", "equations", "2x > 4", {"in_intervals": True}),
    ("Solve 3^x = 20 (round to the nearest hundredth)", "equations", "3^x = 20", {"rounding": "2, False"}),
    ("Find f(x) if f'(x) = 2x and f(0) = 1", "ode", "f' = 2x", {"initial_values": "0, 0, 1"}),
    (r"Solve the second-order ODE $y'' = 1/x, \text{ for } x > 0$", "ode", "y'' = 1/x", {"interval": "x > 0"}),
    ("Solve x' = Ax where A = [[1, 1], [4, 1]]", "ode_system", "x1' = x1 + x2, x2' = 4x1 + x2", {"variable": "t"}),
    ("17 x 24 = ?", "evaluate", "17·24", {}),
    ("Solve 1/2 + 1/3", "evaluate", "1/2 + 1/3", {}),
    ("What is 15% of 80?", "evaluate", "15%·80", {}),
    ("what's 12 squared minus 4", "evaluate", "12² - 4", {}),
    ("Work out: 2 1/3 ÷ 1 1/2", "evaluate", "(2 + 1/3)/(1 + 1/2)", {}),
    ("Find the product of 12 and 13", "evaluate", "12·13", {}),
    ("Write 0.75 as a fraction", "evaluate", "75/100", {}),
    ("Write (1 + i)^2 in the form a + bi", "evaluate", "(1 + i)²", {"is_complex": True}),
    ("Evaluate 3x - y for x = 2 and y = -1", "evaluate", "3x - y", {"values": "x, 2, y, -1"}),
    ("Given f(x) = x^2 + 1, find f(3).", "evaluate", "x² + 1", {"values": "x, 3"}),
    ("Let f(x) = 2x + 1 and g(x) = x^2. Find f(g(2)).", "evaluate", "2·2² + 1", {}),
    ("Subtract 3x - 1 from 5x", "simplify", "5x - (3x - 1)", {}),
    ("Simplify. Assume that all variables are positive. sqrt(x^3)", "simplify", "√(x³)", {"positive": "x"}),
    ("Simplify P(1 + i)^2", "simplify", "P(1 + i)²", {"is_complex": False}),
    ("expand (x+2)^3", "expand", "(x + 2)³", {}),
    ("Use FOIL to multiply (x + 1) by (x - 2)", "expand", "(x + 1)(x - 2)", {}),
    ("Factor the trinomial completely, or state that it is prime: x^2 + 1", "factor", "x² + 1", {}),
    ("Factor. If the polynomial cannot be factored, write prime. x^2 + 1", "factor", "x² + 1", {}),
    ("Solve, and check all solutions in the original equation: √x = 2", "equations", "√x = 2", {}),
    ("Solve x^2 = 4, where x is positive", "equations", "x² = 4", {"interval": "x > 0"}),
    ("Simplify √(ab), assuming a is positive", "simplify", "√(ab)", {"positive": "a"}),
    ("Write 84 as a product of prime factors", "factor", "84", {}),
    ("Find the quotient and remainder when x^3 + 2 is divided by x - 1", "divide", "(x³ + 2)/(x - 1)", {}),
    ("Use synthetic division: (x^2 + 1) ÷ (x - 1)", "divide", "(x² + 1)/(x - 1)", {"technique": "synthetic division"}),
    ("Resolve into partial fractions 1/(t^2 - 1)", "partial_fractions", "1/(t² - 1)", {"variable": "t"}),
    ("Expand ln(xy)", "expand_log", "ln(xy)", {}),
    ("Express as a single logarithm and, if possible, simplify: ln 2 + ln x", "condense_log", "ln(2) + ln(x)", {}),
    ("For the function g(t) = 1/t, state the domain.", "domain", "1/t", {"function": "g", "variable": "t"}),
    ("Find f^{-1}(x) if f(x) = x^2 (x ≥ 0)", "inverse_function", "x²", {"interval": "x ≥ 0"}),
    ("Find and classify the critical points of f(x,y) = xy", "critical_points", "xy", {"classify": True}),
    ("Find the derivative dy/dx of y = x^3", "derivative", "d/dx (x³)", {}),
    ("For f(t) = t^3, find f''(2)", "derivative", "d²/dt² (t³)", {"at": "2"}),
    ("Find dy/dx at (1,2) if xy = 2", "derivative", "-(d/dx (xy - 2))/(d/dy (xy - 2))", {"at": "1", "values": "y, 2"}),
    ("d/dx of the integral from 0 to x of t dt", "derivative", "d/dx (∫_0^x t dt)", {}),
    ("Integrate x^2 over [0, 3]", "integral", "∫_0^3 x² dx", {}),
    ("What is the integral of x^2 on [0, 1]?", "integral", "∫_0^1 x² dx", {}),
    ("Find the integral of x^2 for x in [0, 3]", "integral", "∫_0^3 x² dx", {}),
    ("integral from 0 to 1/2 of x dx", "integral", "∫_0^(1/2) x dx", {}),
    ("integrate(a*t, (t, 0, 1))", "integral", "∫_0^1 at dt", {}),
    ("Evaluate ∫ 2x(x^2 + 1) dx using u = x^2 + 1", "integral", "∫ 2x(x² + 1) dx", {}),
    ("Find the left-hand limit of |x|/x as x tends to 0", "limit", "lim(x→0⁻) |x|/x", {}),
    ("Use L’Hôpital’s rule to find lim x->0+ x ln x", "limit", "lim(x→0⁺) x·ln(x)", {}),
    ("Does the sequence a_n = 1/n converge?", "limit", "lim(n→∞) 1/n", {"number_set": "integer"}),
    ("sum of x^2 for x from 1 to 30", "sum", "Σ_(x=1)^30 x²", {}),
    ("sum of 2i - 1 for i = 1 to 7", "sum", "Σ_(i=1)^7 (2i - 1)", {}),
    (r"Does the series converge? If so, find its sum. \sum_{n=0}^\infty 2^{-n}", "sum", "Σ_(n=0)^∞ 2^(-n)", {}),
    (r"Use the integral test on \sum 1/(n \ln n)", "converges", "Σ_(n=2)^∞ 1/(n·ln(n))", {"asks_absolute": False}),
    ("Does sum_(n=1)^oo (-1)^n/n converge absolutely?", "converges", "Σ_(n=1)^∞ (-1)^n/n", {"asks_absolute": True}),
    ("Find the third-degree Taylor polynomial for ln x about a = 1", "series", "ln(x)", {"at": "1", "degree": 3}),
    ("Maclaurin series of sin x up to the x^5 term", "series", "sin(x)", {"at": "0", "degree": 5}),
    ("Let A = [1 -2; 3 4]. Find 2A - A^T", "matrix", "2[[1, -2], [3, 4]] - transpose([[1, -2], [3, 4]])", {}),
    ("Compute A^{-1} for A = {{1, 2}, {3, 400}}", "matrix_inverse", "[[1, 2], [3, 400]]", {}),
    (r"\begin{vmatrix} 1 & 2 \\ 3 & 4 \end{vmatrix}", "determinant", "[[1, 2], [3, 4]]", {}),
    ("Put the matrix in reduced row-echelon form: [[1,200]]", "row_reduce", "[[1, 200]]", {}),
    ("Find the eigenvalues and eigenvectors of Matrix([[2, 1], [1, 2]])", "eigenvectors", "[[2, 1], [1, 2]]", {}),
    ("3加5等于多少？", "evaluate", "3 + 5", {}),
    ("先化简，再求值：(x+1)^2，其中x=2", "evaluate", "(x + 1)²", {"values": "x, 2"}),
    ("分解因式：x²-4=______", "factor", "x² - 4", {}),
    ("用配方法解一元二次方程x^2-4x=1", "equations", "x² - 4x = 1", {}),
    ("解关于x的方程：ax+b=0", "equations", "ax + b = 0", {"unknowns": "x"}),
    ("函数y=1/x的定义域是", "domain", "1/x", {}),
    ("求函数f(x)=x^3在x=1处的二阶导数", "derivative", "d²/dx² (x³)", {"at": "1"}),
    ("求x^2在[0,1]上的定积分", "integral", "∫_0^1 x² dx", {}),
    ("求当x趋于0时sin(x)/x的极限", "limit", "lim(x→0) sin(x)/x", {}),
    (r"判断级数\sum_{n=1}^{\infty}1/n的敛散性", "converges", "Σ_(n=1)^∞ 1/n", {}),
    ("求e^x在x=0处的3阶泰勒多项式", "series", "e^x", {"degree": 3}),
    ("设A=[[1,2],[3,4]]，求A的逆矩阵", "matrix_inverse", "[[1, 2], [3, 4]]", {}),
]

# Each is made of known words, or nearly, and asks for something that the solver doesn't do.
OTHER_QUESTIONS = """
Find the sum of the roots of x^2 - 5x + 6 = 0
x^2 - 5x + 6 = 0. Find the product.
Solve x^2 = 4 and add the solutions
Find the second root of x^2 = 4
Find the other root of x^2 - 5x + 6 = 0 given x = 2
Is x = 2 a solution of 2x = 4?
Verify that the series converges: sum_(n=1)^oo 1/n^2
Solve ax = 4 for x if a is zero
Solve x^2 = 4 if the solution is prime
Use the remainder theorem: (x^3 + 1)/(x - 1)
Solve f(x) = 5
Find the inverse of 2 + i
Is x - 2 a factor of x^2 - 4?
What are the factors of 12?
Find the inverse of the inverse of f(x) = 2x
Find the domain of the inverse of f(x) = e^x
Simplify (x^2 - 1)/(x - 1) and state the domain
Find the derivative and the integral of x^2
Find the first and second derivatives of x^3
Differentiate x^2 y implicitly
Differentiate x^2 for x in [0, 1]
Find dy/dx if y = u^2
Find dy/dx at (1, 1) if x^2 + y^2 = 25
Find y(2) if y' = y, y(0) = 1
Evaluate the logarithm of 100
Evaluate the factorial 6
Evaluate x^2 from 1 to 3
Evaluate 2x when y = 3
Write 3/4 as a decimal
Write 1200 in standard form
Use the trapezoidal rule to evaluate ∫_0^1 x^2 dx
List all possible rational zeros of f(x) = 2x^3 + x - 1
Factor x^2 + 1 over the complex numbers
Factor 3x from 6x^2 + 3x
Simplify sqrt(x^2) for x < 0
Multiply 3 by the sum of 4 and 5
What is x + 1 divided by 2
Find the square root of 9 + 16
Find the sum of the series 1 + 1/2 + 1/4
Find the sum from 1 to 100
Find the Taylor series of e^x
x^2 >= 0 for all x
x + y = 3 please - y = 1
3:4 = x:8
Solve for x: 2x = 4 (A) 1 (B) 2
求方程x^2-5x+6=0的根的和
求f(x)=e^x的反函数的导数
16的平方根
""".strip().splitlines()

ADDED_WORDS = """
the it an be is please thanks ok plz hello banana graph largest not never only except half about approximately km kg mod
why lol hmm bruh asap cat age sing tank pie pin xd Tom Hint 最大 大约
""".split()  # noqa: SIM905


def written(value):
    if isinstance(value, tuple | frozenset):
        return ", ".join(str(written(each)) for each in value)
    return show(value) if isinstance(value, Expr) else value


def meaning_of(text):
    """The problem without its remarks, or None if the text is refused."""
    try:
        problem = read_problem(text)
    except InputError as error:
        assert str(error)
        return None
    clauses = tuple(frozenset(clause) for clause in problem.clauses)
    return replace(problem, clauses=clauses, values=frozenset(problem.values), notes=(), technique="")


@pytest.mark.parametrize(("text", "kind", "maths", "fields"), READINGS, ids=[row[0][:40] for row in READINGS])
def test_instructions_are_understood(text, kind, maths, fields):
    problem = read_problem(text)
    assert (problem.kind, written(tuple(problem.parts))) == (kind, maths)
    assert {name: written(getattr(problem, name)) for name in fields} == fields


@pytest.mark.parametrize("text", OTHER_QUESTIONS)
def test_another_question_is_refused(text):
    assert meaning_of(text) is None


def test_an_added_word_changes_nothing_or_is_refused():
    rng, outcomes = random.Random(0), []
    for text, *_ in READINGS:
        before = meaning_of(text)
        places = [0, len(text), *(space.start() for space in re.finditer(" ", text))]
        for at in rng.choices(places, k=15):
            changed = f"{text[:at]} {rng.choice(ADDED_WORDS)} {text[at:].lstrip(' ')}"
            outcomes.append(after := meaning_of(changed))
            assert after in (before, None), changed
    assert 30 < sum(map(bool, outcomes)) < len(outcomes) / 2


def test_spliced_texts_are_read_or_refused():
    rng, texts = random.Random(0), [row[0] for row in READINGS] + OTHER_QUESTIONS
    for _ in range(1500):
        first, second = rng.sample(texts, 2)
        text = first[: rng.randrange(len(first))] + second[rng.randrange(len(second)) :]
        if meaning_of(text):
            assert Writer(read_problem(text)).problem_as_read(), text


def test_a_refusal_points_at_the_word():
    assert solve("Find the rational derivative of x^2").error.endswith(
        "'rational' asks for here (character 10):\n  Find the rational derivative of x^2\n           ^"
    )


def test_what_is_left_undone_is_noted():
    assert "not drawn" in solve("Solve 2x > 4 and graph the solution on a number line").notes[0]
    assert "another method" in solve("Solve by completing the square: x^2 = x").notes[0]
    assert "Only real roots" in solve("Find all zeros of x^3 - 1").notes[-1]
    assert "takes no domain" in solve("factor x^2 + 1", domain="complex").error
