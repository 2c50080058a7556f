from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abacist.errors import InputError
from abacist.solver import sample_sides, solve
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand, tidy
from abacist.solver.algebra.precise import Point, close
from abacist.solver.interpreting import read_problem
from abacist.solver.narration import Writer
from abacist.solver.notation.latex import latex
from abacist.solver.notation.parser import parse_expression
from abacist.solver.notation.printing import show
from abacist.solver.notation.sympy_syntax import sympy_text
from abacist.solver.tree import (
    HALF,
    PI,
    Add,
    Call,
    Div,
    E,
    Limit,
    Matrix,
    Mul,
    Neg,
    Num,
    Pow,
    Sum,
    Sym,
    number,
)
from tests.solver.oracle import read

X, Y = Sym("x"), Sym("y")
POINTS = [{X: Fraction(7, 10), Y: Fraction(-13, 10)}, {X: Fraction(-9, 4), Y: Fraction(2, 7)}]
quick = settings(derandomize=True, deadline=None, max_examples=300)


def trees(names):
    leaves = st.sampled_from([*map(Sym, names), Num(1), Num(2), Num(3), Num(12), Num(Fraction(1, 4)), PI, E])
    exponents = st.sampled_from([Num(2), Num(3), HALF, number(Fraction(1, 3)), number(Fraction(2, 3)), number(-1), X])
    return st.recursive(
        leaves,
        lambda inner: st.one_of(
            st.lists(inner, min_size=2, max_size=3).map(lambda parts: Add(*parts)),
            st.lists(inner, min_size=2, max_size=3).map(lambda parts: Mul(*parts)),
            st.builds(Neg, inner),
            st.builds(Div, inner, inner),
            st.builds(Pow, inner, exponents),
            st.builds(Call, st.sampled_from(["sin", "cos", "ln", "abs", "atan"]), inner),
            st.builds(Call, st.just("log"), inner, st.sampled_from([Num(2), Num(10), Y])),
        ),
        max_leaves=8,
    )


def value_at(point, tree):
    try:
        return Point(point).value(tree)
    except ArithmeticError:
        return None


@quick
@given(trees(["x", "y", "p", "i", "l", "n", "o", "r", "theta", "x_1"]))
def test_printing_then_parsing_gives_the_same_tree(tree):
    assert parse_expression(show(tree)) is tree, show(tree)


@pytest.mark.parametrize("body", ["xn", "-x", "x + 1", "n!x", "2n!/(n + 1)!", "x%", "(n choose 2)^2", "|x|", "1/2"])
def test_limits_sums_and_matrices_are_read_back_as_printed(body):
    body = parse_expression(body)
    for end in map(parse_expression, ["0", "y", "-oo", "y^2", "pi/2", "10"]):
        for tree in (Limit(body, X, end, "+"), Sum(body, Sym("n"), end, end), Matrix(2, body, end, end, body)):
            assert parse_expression(show(tree)) is parse_expression(latex(tree)) is tree, show(tree)


@quick
@given(trees("xy"), st.sampled_from([tidy, expand, neatest, lambda tree: parse_expression(latex(tree))]))
def test_rewriting_keeps_every_value(tree, rewrite):
    for point in POINTS:
        if (before := value_at(point, tree)) is not None:
            after = value_at(point, rewrite(tree))
            assert after is not None and close(before, after, 1e-25), show(tree)


@settings(quick, max_examples=60)
@given(trees("xy"))
def test_sympy_reads_the_same_value(tree):
    for point in POINTS:
        if (value := value_at(point, tree)) is not None and abs(value) < 1e9:
            theirs = read(sympy_text(tree)).subs({symbol.name: number for symbol, number in point.items()})
            assert complex(theirs.evalf(30)) == pytest.approx(complex(value), abs=1e-9)


@quick
@given(st.text("xyd12 .,+-*/^=<|()[]{}\\'_√²½∫esinlogfrac\n", max_size=20))
def test_any_text_is_read_or_refused_with_a_message(text):
    try:
        assert Writer(read_problem(text)).problem_as_read()
    except InputError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("text", "read_as"),
    [
        ("x**2 == 4", "x² = 4"),
        ("Eq(2*x, 1)", "2x = 1"),
        ("[Eq(x + y, 1), Eq(x - y, 2)]", "x + y = 1, x - y = 2"),
        ("x^2 - 4", "x² - 4 = 0"),
        ("10² = x½", "10² = x(1/2)"),
        ("1½x = 1,200", "(1 + 1/2)x = 1200"),
        ("20% x = 5", "0.2x = 5"),
        ("x + y = 1\r\nx - y = 0\r\n", "x + y = 1, x - y = 0"),
        (r"$\left(\dfrac{x}{2}\right)^{2} \leq \sqrt[3]{8}$", "(x/2)² ≤ ∛8"),
        (r"\left\{\begin{array}{l} x + y &= 1 \\ x - y &= 0 \end{array}\right.", "x + y = 1, x - y = 0"),
        ("sin^2 x + sin 2x cos x = ln x^2", "sin²(x) + sin(2x)cos(x) = ln(x²)"),
        ("xsinx = sin^-1 x", "x·sin(x) = arcsin(x)"),
        ("log2(x) + log(x, 3) = log_2 8", "log₂(x) + log₃(x) = log₂(8)"),
        ("||x| - 1| = 2|x|", "abs(|x| - 1) = 2|x|"),
        ("price * 1.2 = 60", "price·1.2 = 60"),
        ("x1 + x2 = 3, x1 - x2 = 1", "x1 + x2 = 3, x1 - x2 = 1"),
        ("Solve for x: 2x = 3.", "2x = 3"),
        ("Please solve the equation 2x = 3 for x", "2x = 3"),
        ("If 3x + 1 = 7, what is x?", "3x + 1 = 7"),
        ("Solve sin x = 1 on [0, 2π)", "sin(x) = 1, 0 ≤ x < 2π"),
        ("解方程：2x+3=11，求x的值。", "2x + 3 = 11"),
        (r"\int_0^1 2x\,dx", "∫_0^1 2x dx"),
        ("∫ dx/(1+x²)", "∫ 1/(1 + x²) dx"),
        ("integrate x^2 from 0 to pi", "∫_0^π x² dx"),
        ("second derivative of t^3", "d²/dt² (t³)"),
        (r"\frac{d^2y}{dx^2} + y = 0, y(0) = 1, y'(0) = 2", "y'' + y = 0, y(0) = 1, y'(0) = 2"),
        ("y'(t) = y(t)", "y' = y"),
        ("x + y = 3  x - y = 1", "x + y = 3, x - y = 1"),
        ("x + y = 3 & x - y = 1", "x + y = 3, x - y = 1"),
        (r"x + y = 3 \quad x - y = 1", "x + y = 3, x - y = 1"),
        ("(1) x + y = 3 (2) x - y = 1", "x + y = 3, x - y = 1"),
        ("x + y = 3 (1), x - y = 1 (2)", "x + y = 3, x - y = 1"),
        ("x + y = 3① x - y = 1②", "x + y = 3, x - y = 1"),
        ("solve([x + y = 3, x - y = 1], [x, y])", "x + y = 3, x - y = 1"),
        ("solve(log(x, 2) - 3, x)", "log₂(x) - 3 = 0"),
        ("3. Solve 2x = 8 (2 marks)", "2x = 8"),
        ("(b) 2x = 8, x", "2x = 8"),
        ("Q1: 2x = 8 x = ?", "2x = 8"),
        ("(3) (x + 1) = 6", "3(x + 1) = 6"),
        ("-1 < 2 x < 7", "-1 < 2x < 7"),
        ("46%x = 88%(x + 79)", "0.46x = 0.88(x + 79)"),
        (r"$2\mathrm{x} = \operatorname{sin}(1)$", "2x = sin(1)"),
        ("y^{(4)} = y", "y'''' = y"),
        ("x⁴ = 1", "x⁴ = 1"),
        ("x = 2/3 ÷ 4/5", "x = (2/3)/(4/5)"),
        ("x = 2/3 / 4/5", "x = (2/3)/(4/5)"),
        ("12x^2 ÷ 3x = 4", "12x²/(3x) = 4"),
        ("log(x + 1,100) = log(1,000)", "log₁₀₀(x + 1) = log(1000)"),
        ("A = 1/2 bh for h", "A = (1/2)bh"),
        ("v = u + at for t", "v = u + at"),
        ("ax + by = c for y", "ax + by = c"),
        ("difference + 3 = 5", "difference + 3 = 5"),
        ("f(x) = 2x + 3, f(x) = 7", "2x + 3 = 7"),
        ("v^2 = 2as for a", "v² = 2as"),
    ],
)
def test_how_things_are_read(text, read_as):
    assert Writer(read_problem(text)).problem_as_read() == read_as


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2x + = 3", "(character 6):\n  2x + = 3\n       ^"),
        ("(x + 1 = 2", "never closed"),
        ("x + 1) = 2", "never opened"),
        ("2 3x = 1", "operator is missing"),
        ("e^2x = 4", "Write e^(2x) or e^2*x"),
        ("e^-2x = 4", "Write e^(-2x) or e^-2*x"),
        ("x^1/2 = 3", "Write x^(1/2) or (x^1)/2"),
        ("y = 2x + 1 y = 4 - x", "Put a comma here"),
        ("2x + 3 = 11 (2)", "If this is a label"),
        ("f(x + 1) = 7", "Function notation"),
        ("sketch 2x + 3x", "the word 'sketch'"),
        ("x+y=10,120x+80y=1000", "If this comma ends an equation"),
        ("d/dx f(x)", "Function notation"),
        ("d/dx sin(g(x))", "Function notation"),
        ("integrate f(x) dx", "Function notation"),
        ("Find the 0th derivative of x^2", "from 1 to 20"),
        ("2x + 3 = 7 bruh", "the word 'bruh'"),
        ("2x = 7 sing", "the word 'sing'"),
        ("2 apples = 6", "the word 'apples'"),
        ("half -3^2", "the word 'half'"),
        ("dy/dt = at -y", "the word 'at'"),
        ("banana - 3x = 6", "the word 'banana'"),
        ("x = 1.5 x 10^3", "If this x means times"),
        ("10 % 3", "per cent"),
        ("det [[1, 2], [3]]", "not all of one length"),
        ("sum_(k=1)^3 k + k^2", "Put brackets"),
        ("sum_(i=1)^3 x_i", "Write x_i out"),
        ("5000!", "too large"),
        ("[" * 19000, "nested"),
        ("the " * 4000, "more than 300 words"),
        ("x2 - 4 = 0", "x2 is ambiguous"),
        ("0,5x = 2", "point, not a comma"),
        ("x + y = z", "Which unknown is meant: x, y, z?"),
        ("2 + 2 = 4", "no unknown"),
        ("", "no problem"),
        ("gamma2(x) + floor(x) = 1", "ambiguous"),
        ("floor(x) = 1", "don't know a function"),
        ("__import__('os').system('true')", "character"),
        ("1/0 = x", "divide by zero"),
        ("x = 9^9^9^9", "too large"),
        ("x^100000 = 1", "too large"),
        ("x = 1e999999", "digits"),
        ("x = " + "9" * 2000, "digits"),
        ("(" * 99 + "x" + ")" * 99 + " = 1", "nested"),
        ("-" * 5000 + "x = 1", "nested"),
        ("x + " * 9000 + "1 = 0", "longer than"),
        ("x = 1\x1b[2J", "can't read"),
    ],
    ids=lambda value: value[:25],
)
def test_bad_input_is_invalid_with_the_cause(text, message):
    solution = solve(text)
    assert solution.status == "invalid"
    assert message in solution.error


def test_bad_unknowns_and_domains_are_invalid():
    assert "y is not in the problem" in solve("2x = 1", unknowns="y").error
    assert "smaller first" in solve("2x = 1", domain="[3, 1]").error
    assert "real, complex or an interval" in solve("2x = 1", domain="rational").error


def test_assumptions_are_stated():
    assert "base 10" in solve("log(x) = 2").notes[0]
    assert "(a/b)·c" in solve("1/2x = 4").notes[0]
    assert "(sin x)/2" in solve("sin x/2 = 1").notes[0]
    assert "radians" in solve("x = sin(30)").notes[0]
    assert "label" in solve("(3) x = 6").notes[0]


def test_both_sides_can_be_sampled():
    sides = sample_sides("sqrt(x + 7) = x - 5")
    assert (sides.left_label, sides.roots) == ("√(x + 7)", [pytest.approx(9)])
    assert sides.right == pytest.approx([x - 5 for x in sides.xs])
    assert None in sample_sides("sqrt(x) = 1").left
    assert sample_sides("x + y = 1, x = y") is sample_sides("2x + =") is None
