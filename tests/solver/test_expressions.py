"""The tasks that rewrite an expression, and a function's domain and inverse."""

import random
from dataclasses import replace

import pytest
import sympy

from abacist.solver import solve
from abacist.solver.answers import InconclusiveError
from abacist.solver.interpreting import read_problem
from abacist.solver.kinds import kind_of
from abacist.solver.kinds.inverse_function import conclude_inverse
from abacist.solver.notation.parser import parse_expression
from abacist.solver.rules.expressions import base, products
from abacist.solver.state import say

ANSWERS = {
    "17*24": "408",
    "2 1/3 - 1 3/4": "7/12",
    "48 ÷ 6 · 2 - 3^2": "7",
    "-13^2": "-169",
    "9/0.9 + 0.4*3 - 0.2^2": "11.16",
    "15% of 80": "12",
    "(-8)^(2/3)": "4",
    "sqrt(-4)*sqrt(-9)": "-6",
    "(3 + 4i)/(2 - i)": "2/5 + 11i/5",
    "sqrt(12) + sqrt(27) - sqrt(1/3)": "14√3/3",
    "sqrt((1 - sqrt(2))^2)": "√2 - 1",
    "1/(sqrt(2) + sqrt(3) + sqrt(5))": "(2√3 + 3√2 - √30)/12",
    "cos(7pi/12)": "(√2 - √6)/4",
    "tan(arcsin(3/5) + arccos(5/13))": "-63/16",
    "log_2(48) - log_2(3)": "4",
    "evaluate 2x^2 - 3xy when x = -2, y = 1/2": "11",
    "simplify (x^2 - 9)/(x^2 - 5x + 6)": "(x + 3)/(x - 2), provided that x ≠ 2 and x ≠ 3",
    "simplify 1/(1 + 1/(1 + 1/x))": "(x + 1)/(2x + 1), provided that x ≠ -1 and x ≠ -1/2 and x ≠ 0",
    "simplify (x + 1)/(1 + x)": "1, provided that x ≠ -1",
    "simplify (14t)^0": "1, provided that t ≠ 0",
    "simplify sqrt(x^2 - 6x + 9)": "|x - 3|",
    "simplify sqrt(50x^2). Assume all variables are positive.": "5x√2",
    "simplify sqrt(75q^5)/sqrt(108q)": "5q²/6, provided that q > 0",
    "simplify 1/(sqrt(x) + sqrt(3))": "(√x - √3)/(x - 3), provided that x ≠ 3",
    "simplify (x - 4)/(sqrt(x) - 2)": "√x + 2, provided that x ≠ 4",
    "simplify (x^2)^(3/2)": "|x|³",
    "simplify (2^(n + 1) + 2^n)/2^(n - 1)": "6",
    "simplify (cot(t) + tan(t))/sec(-t)": "csc(t), provided that cos(t) ≠ 0",
    "expand -2(x - 3)^2 + 5": "-2x² + 12x - 13",
    "expand (x + 1/x)^3": "x³ + 3x + 3/x + 1/x³",
    "factor x^6 - 64": "(x + 2)(x² - 2x + 4)(x - 2)(x² + 2x + 4)",
    "factor e^(2x) - e^x - 6": "(e^x + 2)(e^x - 3)",
    "factor x^4 + 1": "x⁴ + 1",
    "factor -12": "-2²·3",
    "divide (x^3 + 1)/(2x + 1)": "x²/2 - x/4 + 1/8 + 7/(8(2x + 1))",
    "divide (x^3 - y^3)/(x - y)": "x² + xy + y², provided that x ≠ y",
    "partial fractions of x^3/(x^2 - 1)": "x + 1/(2(x - 1)) + 1/(2(x + 1))",
    "expand ln(x^2)": "2ln(x), provided that x > 0",
    "expand ln(4 - x^2)": "ln(2 - x) + ln(x + 2), provided that -2 < x < 2",
    "condense 2 + log(x)": "log(100x)",
    "domain of f(x) = sqrt(x - 1)/(x - 3) + ln(5 - x)": "[1, 3) ∪ (3, 5)",
    "domain of f(x) = (x^2 - 1)/(x - 1)": "(-∞, 1) ∪ (1, ∞)",
    "domain of f(x) = a sqrt(x - 1) + b": "[1, ∞)",
    "domain of f(x) = sqrt(-x^2)": "{0}",
    "domain of f(x) = sec(2x)": "all real numbers except x = π/4 + πn/2, for any integer n",
    "inverse of f(x) = sqrt(x - 2) + 4": "f⁻¹(x) = (x - 4)² + 2, provided that x ≥ 4",
    "inverse of f(x) = x^2 - 4, x <= 0": "f⁻¹(x) = -√(x + 4), provided that x ≥ -4",
    "inverse of f(x) = (x^2 - 1)/(x - 1)": "f⁻¹(x) = x - 1, provided that x ≠ 2",
    "inverse of f(x) = sin x on [pi/2, 3pi/2]": "f⁻¹(x) = π - arcsin(x), provided that -1 ≤ x ≤ 1",
}


@pytest.mark.parametrize(("text", "answer"), ANSWERS.items())
def test_answers(text, answer):
    solution = solve(text, method="steps", timeout=120)
    assert (solution.status, solution.answer) == ("solved", answer)
    assert solution.steps


@pytest.mark.parametrize(
    ("text", "at", "value"),
    [
        ("simplify cbrt(-16x^4)", -4, -16),
        ("simplify cbrt(32x^4/27)", -2, sympy.Rational(8, 3)),
        ("simplify x^(1/3)/x^(2/3)", -8, sympy.Rational(-1, 2)),
        ("simplify x^(1/3)/x^(2/3). Assume all variables are positive.", 8, sympy.Rational(1, 2)),
    ],
)
def test_an_odd_root_is_real_when_sympy_reads_it(text, at, value):
    assert sympy.sympify(solve(text, timeout=120).solutions[0]).subs("x", at) == value


def test_brackets_come_first_and_then_powers_products_and_sums():
    steps = solve("7^2 - 2(4(5 + 1))", timeout=120).steps
    assert [step.result for step in steps] == ["7² - 2·4·6", "49 - 2·4·6", "49 - 48", "1"]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("1/0", "undefined"),
        ("0^0", "undefined"),
        ("0 * tan(pi/2)", "undefined"),
        ("ln(-1)", "undefined"),
        ("(-16)^(1/4)", "not a real number"),
        ("evaluate (x - 2)/(x - 2) when x = 2", "undefined"),
        ("simplify x/(x - x)", "undefined"),
        ("domain of f(x) = sqrt(-1 - x^2)", "the empty set"),
        ("inverse of f(x) = (x - 100)^2", "no inverse: the function is not one-to-one"),
    ],
)
def test_what_has_no_answer(text, answer):
    solution = solve(text, timeout=120)
    assert (solution.status, solution.solutions, solution.answer) == ("no_solution", [], answer)


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9",
        "100000!",
        "expand (x + 1)^10000",
        "expand (a + b + c + d)^30",
        "factor x^10000 - 1",
        "factor " + "7" * 60,
        "divide (x^9999 - 1)/(x - 1)",
    ],
)
def test_huge_input_is_refused_without_asking_sympy(text, monkeypatch):
    monkeypatch.setattr("abacist.solver.fallback.fall_back", lambda *_: pytest.fail("SymPy was asked"))
    solution = solve(text, timeout=120)
    assert solution.status in ("unsolved", "invalid")
    assert any(words in solution.error for words in ("too large", "too long", "at most"))


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("cos(pi/5)", "(1 + √5)/4"),
        ("log_2(3)*log_3(8)", "3"),
        ("factor x^5 + x + 1", "(x² + x + 1)(x³ - x² + 1)"),
        ("domain of f(x) = 1/(x^3 - x - 1)", "(-∞, 1.324717957…) ∪ (1.324717957…, ∞)"),
    ],
)
def test_sympy_takes_over_where_the_rules_give_out(text, answer):
    solution = solve(text, timeout=120)
    assert (solution.method, solution.answer) == ("sympy", answer)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("simplify sqrt(x^2)", "x"),
        ("simplify sqrt(xy)", "sqrt(x) sqrt(y)"),
        ("simplify (x^2 - 1)/(x - 1)", "(x^2 - 1)/(x - 1)"),
        ("simplify sin(x)^2 + cos(x)^2", "sin(x)^2 + cos(x)^2"),
        ("evaluate 2/4", "2/4"),
        ("expand (x + 1)^2", "x^2 + x + x + 1"),
        ("expand (x + 1)^2", "x(x + 2) + 1"),
        ("factor x^4 - 1", "(x^2 + 1)(x^2 - 1)"),
        ("factor 2x^2 - 2", "(2x + 2)(x - 1)"),
        ("factor 12", "3 * 4"),
        ("divide (x^2 + 1)/(x + 1)", "x + (1 - x)/(x + 1)"),
        ("partial fractions of (x + 2)/(x + 1)^2", "(x + 2)/(x + 1)^2"),
        ("expand ln(x^2 y)", "ln(x^2) + ln(y)"),
        ("condense 2ln(x) + 2ln(y)", "2ln(xy)"),
    ],
)
def test_an_answer_of_the_wrong_value_domain_or_form_fails_its_check(text, answer):
    problem = read_problem(text)
    with pytest.raises(InconclusiveError):
        kind_of(problem).conclude(problem, parse_expression(answer))


def test_an_inverse_must_hold_on_the_whole_domain():
    with pytest.raises(InconclusiveError):
        conclude_inverse(read_problem("inverse of f(x) = x|x|"), [parse_expression("sqrt(x)")])


def test_a_faulty_rule_is_caught(monkeypatch):
    def off_by_one(node, setting):
        yield say("Multiply"), parse_expression("1235")

    faulty = replace(products.multiply, lines=off_by_one)
    monkeypatch.setattr(base, "_rules_for", lambda kind, phase: [faulty] * issubclass(kind, faulty.accepts))
    monkeypatch.setattr(base.Phase, "places", property(lambda _: {faulty: 0}))
    solution = solve("617*2", method="steps", timeout=120)
    assert solution.status == "unsolved"
    assert "failed its check" in solution.error


# Seeded problems, in a syntax that SymPy reads too. SymPy shares no code with the rules or with their checks.

X, Y = sympy.symbols("x y", real=True)


def _read(text):
    return sympy.sympify(text, {"x": X, "y": Y, "i": sympy.I, "abs": sympy.Abs}, rational=True)


def _expression(rng, depth, atoms, operations):
    if not depth:
        return rng.choice([*atoms, str(rng.randint(1, 12)), f"(-{rng.randint(1, 9)})", f"({rng.randint(1, 9)}/7)"])
    a, b = (_expression(rng, rng.randint(0, depth - 1), atoms, operations) for _ in "ab")
    forms = [f"({a} + {b})", f"({a} - {b})", f"({a})*({b})", f"({a})/({b})", f"({a})**({rng.choice([2, 3, -1, -2])})"]
    return rng.choice([*forms, *(f"{name}({a})" for name in operations)])


def _polynomial(rng, factors, letters=("x",)):
    def factor():
        return rng.randint(1, 3) * _read(rng.choice(letters)) ** rng.randint(1, 2) + rng.choice([-4, -3, -1, 1, 2, 5])

    return sympy.expand(rng.choice([1, 1, -2, 3]) * sympy.prod(factor() for _ in range(factors)))


def _assert_equal_where_real(text, solution):
    """The answer is equal to the problem wherever that is real and the stated conditions hold."""
    wanted, got = _read(text), _read(solution.solutions[0])
    for x, y in [(1.37, 2.41), (-0.73, 1.19), (-2.29, -1.61), (0.31, -3.17)]:
        point = {X: sympy.Rational(str(x)), Y: sympy.Rational(str(y))}
        roots = [
            part.base.xreplace(point)
            for part in sympy.sympify(text, {"x": X, "y": Y}, evaluate=False).atoms(sympy.Pow)
            if not part.exp.is_Integer
        ]
        if wanted.free_symbols and not all(complex(root).real >= 0 == complex(root).imag for root in roots):
            continue
        a, b = (complex(side.xreplace(point).evalf(30)) for side in (wanted, got))
        assert abs(a - b) <= 1e-12 * max(abs(a), 1), (text, solution.answer)


@pytest.mark.parametrize(
    ("task", "atoms", "operations"),
    [
        ("evaluate", ["0.25", "1.5"], ["abs"]),
        ("evaluate", ["i", "sqrt(8)", "sqrt(-3)", "sqrt(6)"], []),
        ("simplify", ["x", "x", "y", "(2*x)", "x**2"], []),
        ("simplify", ["x", "(8*x**3)", "y**2"], ["sqrt", "abs"]),
        ("expand", ["x", "(3*x)", "y", "(x + 1)"], []),
    ],
)
def test_random_expressions_keep_their_value(task, atoms, operations):
    rng, solved = random.Random(f"{task} {atoms}"), 0
    for _ in range(30):
        text = _expression(rng, 3, atoms, operations)
        solution = solve(f"{task} {text}", method="steps", timeout=120)
        if solution.status == "solved":
            solved += 1
            _assert_equal_where_real(text, solution)
    assert solved >= 25


def test_random_polynomials_are_factored_as_sympy_factors_them():
    rng = random.Random("factor")
    for _ in range(25):
        polynomial = _polynomial(rng, rng.randint(1, 2), rng.choice([("x",), ("x", "y")]))
        (text,) = solve(f"factor {polynomial}", method="steps", timeout=120).solutions
        powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(_read(text)) if not factor.is_number]
        assert sympy.expand(_read(text)) == polynomial
        assert sum(k for _, k in powers) == sum(k for _, k in sympy.factor_list(polynomial)[1]), text


def test_random_fractions_are_divided_and_split_as_sympy_does():
    rng = random.Random("divide")
    for _ in range(10):
        top, bottom = _polynomial(rng, 3) + 1, _polynomial(rng, 2)
        quotient, rest = sympy.div(top, bottom, X)
        divided, split = (
            _read(solve(f"{task} ({top})/({bottom})", method="steps", timeout=120).solutions[0])
            for task in ("divide", "partial fractions of")
        )
        assert sympy.cancel(divided - quotient - rest / bottom) == 0 == sympy.cancel(split - top / bottom)
        assert sum(term for term in sympy.Add.make_args(divided) if term.is_polynomial(X)) == quotient
        parts = [
            [term for term in sympy.Add.make_args(form) if not term.is_polynomial(X)]
            for form in (split, sympy.apart(top / bottom, X))
        ]
        assert len(parts[0]) == len(parts[1])


def test_random_domains_and_inverses_agree_with_sympy():
    rng = random.Random("functions")
    for _ in range(8):
        a, b, c = rng.choice([-3, -1, 2, 5]), rng.randint(-9, 9), rng.choice([-7, 4, 1000])
        body = rng.choice([f"sqrt({a}*x + {b})/(x - {c})", f"log({a}*x + {b}) + 1/(x**2 - {c})"])
        (text,) = solve(f"domain of f(x) = {body}", timeout=120).solutions
        assert _read(text) == sympy.calculus.util.continuous_domain(_read(body), X, sympy.Reals)
        body = rng.choice([f"({a}*x + 11)/(x - {c})", f"sqrt({a}*x + {b}) + {c}", f"exp({a}*x) + {c}"])
        inverse = _read(solve(f"inverse of f(x) = {body}", timeout=120).solutions[0])
        for at in (40 if a > 0 else -40, 53 if a > 0 else -53):
            assert sympy.simplify(inverse.subs(X, _read(body).subs(X, at))) == at
