import itertools
import random
from collections import Counter

import pytest

from abacist.eval.statistics import interval, paired_p, pass_at


def test_single_answers_get_wilsons_interval_and_mcnemars_test():
    assert interval({1: 20, 0: 10}, 30) == pytest.approx((0.48780, 0.80770), abs=1e-5)
    assert interval({}) == (0, 1)
    assert paired_p([1, 1, 1, -1, 0, 0]) == pytest.approx(10 / 16)
    assert paired_p([0, 0]) == 1


def test_unequal_differences_are_tested_by_swapping_their_signs():
    changes = [0.25, 0.5, 1, 0.75, -0.25, 0.5]
    sums = [abs(sum(signed)) for signed in itertools.product(*((change, -change) for change in changes))]
    assert paired_p(changes) == pytest.approx(sum(each >= sum(changes) for each in sums) / len(sums))


@pytest.mark.parametrize(("k", "right"), list(itertools.product(range(1, 6), range(6))))
def test_pass_at_k_is_the_share_of_all_draws_that_hold_a_right_answer(k, right):
    draws = list(itertools.combinations([True] * right + [False] * (5 - right), k))
    assert pass_at(k, 5, right) == pytest.approx(sum(map(any, draws)) / len(draws))


def test_repeats_that_never_differ_make_the_interval_no_narrower():
    assert interval({1: 20, 0: 10}, 30 * 16) == interval({1: 20, 0: 10}, 30)


@pytest.mark.parametrize("spread", [0.2, 1, 20])
def test_the_interval_of_repeats_covers_the_truth(spread):
    """Each question has a chance of its own, with a mean of 0.4."""
    rng, covered, widths = random.Random(0), 0, 0
    for _ in range(200):
        chances = [rng.betavariate(2 * spread, 3 * spread) for _ in range(30)]
        low, high = interval(Counter(sum(rng.random() < p for _ in range(8)) / 8 for p in chances), 30 * 8)
        covered, widths = covered + (low < 0.4 < high), widths + high - low
    low, high = interval({1: 12, 0: 18}, 30)
    assert covered >= 184
    assert widths / 200 < high - low
