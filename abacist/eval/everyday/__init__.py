"""Generated questions that need real calculation. Half the kinds are for tuning, and half only for measuring."""

import itertools
import random
from collections.abc import Iterator

from abacist.eval.everyday import algebra, finance, probability, whole_numbers
from abacist.eval.everyday.problem import Kind
from abacist.eval.questions import Question

QUESTIONS_PER_KIND = 10

# Each split has two kinds each of finance, probability, statistics, matrices, roots and number theory.
_SPLITS: dict[str, list[Kind]] = {
    "train": [
        finance.loan_payment,
        probability.binomial_tail,
        probability.standard_deviation,
        algebra.determinant,
        algebra.cubic_root,
        whole_numbers.modular_power,
        finance.internal_rate_of_return,
        probability.shared_value,
        probability.regression_slope,
        algebra.linear_system,
        algebra.growth_time,
        whole_numbers.largest_prime_factor,
    ],
    "test": [
        finance.savings_plan,
        probability.poisson_tail,
        probability.correlation,
        algebra.inverse_entry,
        algebra.exponential_root,
        whole_numbers.modular_inverse,
        finance.net_present_value,
        probability.defective_sample,
        probability.normal_between,
        algebra.largest_eigenvalue,
        algebra.sphere_radius,
        whole_numbers.divisor_sum,
    ],
}


def kinds(split: str) -> dict[str, Kind]:
    return {kind.__name__: kind for kind in _SPLITS[split]}


def generate(names: list[str], seed: int, count: int | None = None) -> Iterator[Question]:
    """The kinds take turns, so that any number of questions covers them evenly."""
    known = kinds("train") | kinds("test")
    turns = ((name, number) for number in itertools.count(1) for name in names)
    for name, number in itertools.islice(turns, count or QUESTIONS_PER_KIND * len(names)):
        problem = known[name](random.Random(f"{seed}:{name}:{number}"))
        yield Question(f"{name}-{number}", problem.text, problem.gold, name, tolerance=problem.tolerance)
