import re

import numpy as np
import pytest
import sympy
from scipy import optimize, stats

from abacist.answers import grade
from abacist.eval import everyday


def halves(numbers):
    return np.split(np.array(numbers), 2)


def balance(start, percent, years, deposit):
    for _ in range(12 * years):
        start = start * (1 + percent / 1200) + deposit
    return start


def root(function, high):
    return optimize.brentq(function, 0, high, xtol=1e-12)


# Each kind worked out another way, from nothing but the numbers in the question's text.
PEERS = {
    "loan_payment": lambda loan, rate, years: root(lambda payment: balance(loan, rate, years, -payment), loan),
    "savings_plan": lambda deposit, rate, years: balance(0, rate, years, deposit),
    "internal_rate_of_return": lambda cost, _, *cash: 100 * (max(np.roots([-cost, *cash]).real) - 1),
    "net_present_value": lambda cost, _, *n: np.polyval([*n[-2::-1], -cost], 1 / (1 + n[-1] / 100)),
    "binomial_tail": lambda percent, least, shots: stats.binom.sf(least - 1, shots, percent / 100),
    "shared_value": lambda people, codes: 1 - np.prod(1 - np.arange(people) / codes),
    "poisson_tail": lambda mean, most: stats.poisson.sf(most, mean),
    "defective_sample": lambda parts, faulty, drawn, found: stats.hypergeom.pmf(found, parts, faulty, drawn),
    "standard_deviation": lambda *weights: np.std(weights, ddof=1),
    "regression_slope": lambda *n: np.polyfit(*halves(n), 1)[0],
    "correlation": lambda *n: np.corrcoef(*halves(n))[0, 1],
    "normal_between": lambda mean, sd, low, high: np.diff(stats.norm.cdf([low, high], mean, sd))[0],
    "determinant": lambda *n: sympy.Matrix(4, 4, n).det(),
    "linear_system": lambda *n: np.linalg.solve(np.reshape(n, (4, 5))[:, :4], n[4::5])[3],
    "inverse_entry": lambda *n: np.linalg.inv(np.reshape(n[:16], (4, 4)))[n[16] - 1, n[17] - 1],
    "largest_eigenvalue": lambda *n: np.linalg.eigvalsh(np.reshape(n, (3, 3)))[-1],
    "cubic_root": lambda a, _, b, __, c, d: np.real(*[x for x in np.roots([a, b, c, -d]) if x.imag == 0]),
    "growth_time": lambda start, factor, end: root(lambda t: start * factor**t - end, 500),
    "exponential_root": lambda a, b, c: root(lambda x: np.exp(a * x) + b * x - c, 100),
    "sphere_radius": lambda grams, density: root(lambda r: density * 4 / 3 * np.pi * r**3 - grams, 100),
    "modular_power": lambda base, power, modulus: base**power % modulus,
    "largest_prime_factor": lambda number: max(sympy.primefactors(number)),
    "modular_inverse": lambda number, _, modulus: sympy.mod_inverse(number, modulus),
    "divisor_sum": lambda number: sympy.divisor_sigma(number),
}


def numbers_in(text):
    text = text.partition(" Give ")[0].replace(" - ", " -")
    found = re.findall(r"-?\d+(?:,\d{3})*(?:\.\d+)?", text)
    return [float(number) if "." in number else int(number.replace(",", "")) for number in found]


@pytest.mark.parametrize("kind", PEERS)
def test_the_answer_is_right_and_the_tolerance_is_as_stated(kind):
    for question in everyday.generate([kind], seed=7, count=25):
        value = PEERS[kind](*numbers_in(question.text))
        places = re.search(r"Give (\d) decimal places \(within ([\d.]+) counts", question.text)
        assert question.tolerance == (float(places[2]) if places else 0)
        right = f"{value:.{places[1]}f}" if places else str(value)
        near = str(float(right) + (2 * question.tolerance or 1))
        verdicts = [grade(reply, question.gold, tolerance=question.tolerance).correct for reply in (right, near)]
        assert verdicts == [True, False], question


def test_half_the_kinds_are_for_tuning():
    tuning, measuring = set(everyday.kinds("train")), set(everyday.kinds("test"))
    assert len(tuning) == len(measuring) == 12
    assert tuning | measuring == set(PEERS)


def test_questions_follow_the_seed_and_cover_the_kinds_evenly():
    kinds = list(everyday.kinds("test"))
    questions = list(everyday.generate(kinds, seed=0))
    assert len({question.text for question in questions}) == 120
    assert [question.subject for question in questions] == kinds * 10
    assert list(everyday.generate(kinds, 0, 40)) == questions[:40] != list(everyday.generate(kinds, 1, 40))
