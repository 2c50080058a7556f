"""Shifting or scaling the unknown, or a letter, moves the solutions with it."""

import random
import re
from itertools import islice

import pytest
import sympy

from abacist.solver import solve
from abacist.solver.learning.practice import practice_problems
from tests.solver.oracle import read

FAMILIES = ["linear", "quadratic", "rational", "radical", "absolute", "exponential", "logarithmic", "inequality"]
WITH_A_LETTER = ["sqrt(x + a) = x", "|x| + a = 2x", "x^3 = a*x", "3 + 2sqrt(x) = a", "e^x = a", "2cos(x) = a"]


def moves(seed):
    """The new form of a letter, and the shift and scale that its old value then has."""
    rng = random.Random(seed)
    size = rng.choice([10**6, rng.randint(2, 10**6), rng.randint(2, 1000)])
    yield rng.choice([(f"(_ - {size})", size, 1), (f"(_ + {size})", -size, 1)])
    yield rng.choice([(f"(_/{size})", 0, size), (f"({size}*_)", 0, sympy.Rational(1, size))])


def moved(text, letter, form):
    return re.sub(rf"(?<![a-z_]){letter}(?![a-z])", form.replace("_", letter), text)


def solved(text):
    solution = solve(text, timeout=60)
    assert solution.complete, (text, solution.error)
    return solution


def ends(solution, shift=0, scale=1):
    """Each point and each interval, with the move undone."""
    found = []
    for item in map(read, solution.solutions):
        item = sympy.Interval(-sympy.oo, sympy.oo) if item is sympy.Reals else item
        low, high, *flags = item.args if isinstance(item, sympy.Interval) else (item, item)
        found += [*(float(((end - shift) / scale).evalf(40)) for end in (low, high)), *map(bool, flags)]
    return found


@pytest.mark.parametrize("family", FAMILIES)
def test_solutions_move_with_the_unknown(family):
    texts = (text for _, text in practice_problems("moves", [family]) if not re.search("complex|log_x", text))
    for text in islice(texts, 5):
        before = ends(solved(text))
        for form, shift, scale in moves(text):
            after = moved(text, "x", form)
            assert ends(solved(after), shift, scale) == pytest.approx(before, rel=1e-8, abs=1e-8), after


@pytest.mark.parametrize("equation", WITH_A_LETTER)
def test_solutions_move_with_a_letter(equation):
    def values(text, a):
        found = [read(each).subs("a", a) for each in solved(f"solve {text} for x").solutions]
        found = [complex((each.lamda(0) if isinstance(each, sympy.ImageSet) else each).evalf(30)) for each in found]
        return sorted(found, key=lambda value: (value.real, value.imag))

    a = sympy.Rational(7, 4)
    for form, shift, scale in moves(equation):
        assert values(moved(equation, "a", form), a * scale + shift) == pytest.approx(values(equation, a))


@pytest.mark.parametrize("body", ["e^(-x^2)", "1/(1 + x^4)", "x^2 e^(-|x|)"])
def test_an_integral_over_the_line_ignores_a_shift_and_grows_with_the_scale(body):
    def value(text):
        return float(solve(f"integrate {text} from -oo to oo", method="numeric", timeout=240).decimals[0])

    for form, _, scale in moves(body):
        assert value(moved(body, "x", form)) == pytest.approx(float(value(body) * scale), rel=1e-8)


@pytest.mark.parametrize("equation", ["cos(x) = x", "x e^x = 2", "(x - 3)(x - sin(x) - 1) = 0"])
def test_numerical_roots_move_too(equation):
    def roots(text, shift=0, scale=1):
        solution = solve(text, method="numeric", timeout=240)
        assert solution.complete, (text, solution.error)
        return ends(solution, shift, scale)

    for form, shift, scale in moves(equation):
        assert roots(moved(equation, "x", form), shift, scale) == pytest.approx(roots(equation), rel=1e-7)
