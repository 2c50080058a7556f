"""Estimates from repeated answers. A question is the unit, since its repeats are far from independent."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

PERMUTATIONS = 9999

Scores = Mapping[float, int]  # how many questions have each score from 0 to 1


def mean(scores: Scores) -> float | None:
    questions = sum(scores.values())
    return sum(score * count for score, count in scores.items()) / questions if questions else None


def pass_at(k: int, answers: int, right: int) -> float:
    """The chance that k of a question's answers, drawn without replacement, hold a right one (Chen et al., 2021)."""
    return 1 - math.comb(answers - right, k) / math.comb(answers, k)


def interval(scores: Scores, answers: int = 0) -> tuple[float, float]:
    """Wilson's 95% interval of the mean, at the effective sample size.

    That is the number of independent answers that would vary as little as these questions' scores do. It lies between
    the number of questions, when each always gets the same grade, and the number of answers.
    """
    if (share := mean(scores)) is None:
        return 0.0, 1.0
    size = questions = sum(scores.values())
    if questions > 1 and 0 < share < 1:
        variance = sum(count * (score - share) ** 2 for score, count in scores.items()) / (questions - 1) / questions
        size = max(questions, int(min(answers, share * (1 - share) / max(variance, 1e-300))))
    # SciPy takes only whole counts, so the bounds are read between the two nearest.
    below, part = divmod(round(share * size, 9), 1)
    lower, upper = _wilson(int(below), size), _wilson(int(below) + bool(part), size)
    return lower[0] + part * (upper[0] - lower[0]), lower[1] + part * (upper[1] - lower[1])


def paired_p(differences: Sequence[float]) -> float:
    """The two-sided chance of so large a mean difference in score, were the two runs equally good.

    Each difference is as likely to have the other sign. When all are of one size, that is McNemar's exact test.
    """
    from scipy import stats

    changed = [difference for difference in differences if difference]
    signs = Counter(difference > 0 for difference in changed)
    if len({round(abs(difference), 9) for difference in changed}) < 2:
        return float(stats.binomtest(signs[True], len(changed)).pvalue) if changed else 1.0
    options = {"permutation_type": "samples", "n_resamples": PERMUTATIONS, "batch": 200, "random_state": 0}
    return float(stats.permutation_test((changed,), lambda each, axis: each.sum(axis), **options).pvalue)


def _wilson(right: int, total: int) -> tuple[float, float]:
    from scipy import stats  # takes a second

    low, high = stats.binomtest(right, total).proportion_ci(method="wilson")
    return float(low), float(high)
