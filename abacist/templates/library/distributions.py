"""Probabilities, with each bound named as a question words it."""

import math
from collections.abc import Callable
from typing import Any

from abacist.templates.library._bounds import _between, _Pair
from abacist.templates.library._common import _fraction, _need, _one_of, _percent, _positive, _said, _whole


def exponential_chance(
    *, mean: float, above: float | None = None, below: float | None = None, between: _Pair | None = None
) -> float:
    """An exponential probability, as of a wait. Or below=, between=(a, b). mean is 1 / rate, in the bound's unit.

    Example: exponential_chance(mean=..., above=...)
    Words: exponentially distributed, exponential distribution, exp(, 指数分布 + probability, chance, percent, 概率
        + <number>
    Unless: percentile, sample mean

    >>> round(exponential_chance(mean=4, between=(4, 5)), 4)
    0.0814
    """
    _positive(mean=mean)
    chance, event = _between(
        lambda x: -math.expm1(-max(x, 0) / mean),
        lambda x: math.exp(-max(x, 0) / mean),
        above=above,
        below=below,
        between=between,
    )
    return _said(chance, f"the chance that one value, such as a wait, is {event}")


def exponential_cutoff(
    *, mean: float, fraction_below: float | None = None, fraction_above: float | None = None
) -> float:
    """An exponential percentile. Or fraction_above=. mean is 1 / rate.

    Example: exponential_cutoff(mean=..., fraction_below=...)
    Words: exponentially distributed, exponential distribution, 指数分布
        + percentile, median, quartile, percent of, % of, half of, 分位, 中位 + <number>
    Unless: probability

    >>> round(exponential_cutoff(mean=4, fraction_below=0.5), 4)
    2.7726
    """
    _positive(mean=mean)
    part = _fraction_below(fraction_below, fraction_above)
    return _said(
        -mean * math.log1p(-part), f"{_percent(part)} of values are below this, and {_percent(1 - part)} above"
    )


def uniform_chance(
    *, low: float, high: float, above: float | None = None, below: float | None = None, between: _Pair | None = None
) -> float:
    """A continuous uniform probability. Or below=, between=(a, b).

    Example: uniform_chance(low=..., high=..., above=...)
    Words: uniformly distributed, uniform distribution, 均匀分布 + probability, chance, 概率 + <number>
    Unless: sample, average, sum, independent, discrete, two, percentile, simulat

    >>> uniform_chance(low=2, high=12, between=(0, 5))
    0.3 (the chance that one value is between 0 and 5)
    """
    _need(low < high, "low and high are the ends of the whole range.")

    def lower(x: float) -> float:
        return min(max((x - low) / (high - low), 0), 1)

    chance, event = _between(lower, lambda x: 1 - lower(x), above=above, below=below, between=between)
    return _said(chance, f"the chance that one value is {event}")


def binomial_chance(*, trials: float, chance_each: float, **count: float) -> float:
    """The chance of a count in independent trials. Or exactly=, at_most=, more_than=, fewer_than=. chance_each is for
    the outcome that is counted.

    Example: binomial_chance(trials=..., chance_each=..., at_least=...)
    Words: binomial, 二项分布 + probability, chance, 概率 + <number>
    Words: probability, chance, 概率 + %, percent, probability of 0, probability 0, probability is 0, coin, guess,
        命中率 + exactly, at least, at most, more than, fewer than, less than, or more, or fewer, or less, none,
        no more, 至少, 恰, 至多, 最多 + random, independent, sample, trial, toss, flip, times, survey, contains, each,
        次, 独立
    Words: probability, chance + %, percent + randomly survey, randomly pick, randomly select, randomly choose
    Unless: poisson, normal, deviation, exponential, uniform, without replacement, p value, hypothes, confidence, until,
        geometric, given that, 泊松, 正态, 标准差, 不放回

    >>> binomial_chance(trials=4, chance_each=0.5, more_than=2)
    0.3125 (the chance of a count from 3 to 4, in 4 trials)
    """
    from scipy.special import bdtr, bdtrc

    _whole(trials=trials)
    _fraction(chance_each=chance_each)
    n, p = round(trials), float(chance_each)
    chance, event = _counted(lambda k: bdtr(k, n, p), lambda k: bdtrc(k, n, p), count, n)
    return _said(chance, f"the chance of {event}, in {n} trials")


def poisson_chance(mean_count: float, **count: float) -> float:
    """The chance of a count of events. Or exactly=, at_most=, more_than=, fewer_than=. mean_count is for the whole
    period asked about.

    Example: poisson_chance(mean_count=..., at_least=...)
    Words: poisson, 泊松 + probability, chance, p(, p\\\\left, 概率 + <number>
    Words: average, rate of, 平均 + per hour, per minute, per day, per week, per month, per year, per page, an hour,
        a day, every, 每 + arriv, call, accident, customer, error, typo, email, visit, occur, defect, 次
        + probability, chance, 概率
    Unless: standard deviation, time between two, 标准差

    >>> round(poisson_chance(mean_count=2, at_least=1, at_most=2), 4)
    0.5413
    """
    from scipy.special import pdtr, pdtrc

    _positive(mean_count=mean_count)
    mean = float(mean_count)
    chance, event = _counted(lambda k: pdtr(k, mean), lambda k: pdtrc(k, mean), count, math.inf)
    return _said(chance, f"the chance of {event}, where {mean:g} are expected")


def hypergeometric_chance(*, population: float, marked: float, drawn: float, **count: float) -> float:
    """The chance of a count of marked items, drawn without replacement. Or exactly=, at_most=, more_than=, fewer_than=.

    Example: hypergeometric_chance(population=..., marked=..., drawn=..., at_least=...)
    Words: hypergeometric, without replacement, committee, 不放回, 超几何 + probability, chance, 概率 + <number>
        + exactly, at least, at most, more than, fewer than, none, hypergeometric, 恰, 至少, 至多
    Unless: poker, given that

    >>> hypergeometric_chance(population=5, marked=2, drawn=2, exactly=1)
    0.6 (the chance of a count of exactly 1, among 2 drawn)
    """
    _whole(population=population, marked=marked, drawn=drawn)
    _need(max(marked, drawn) <= population, "The population counts every item, marked or not.")
    rest, n = round(population - marked), round(drawn)
    ways = [math.comb(round(marked), k) * math.comb(rest, n - k) for k in range(n + 1)]
    chance, event = _counted(
        lambda k: sum(ways[: k + 1]) / sum(ways), lambda k: sum(ways[k + 1 :]) / sum(ways), count, n
    )
    return _said(chance, f"the chance of {event}, among {n} drawn")


def geometric_chance(chance_each: float, **count: float) -> float:
    """The chance that the first success takes a number of trials, itself included. Or at_most=, at_least=, more_than=.

    Example: geometric_chance(chance_each=..., exactly=...)
    Words: geometric distribution, until, first success, 几何分布 + probability, chance, 概率
        + %, percent, probability of 0, probability 0, probability is 0
    Unless: exponential, normal, poisson, without replacement, hypergeometric, 超几何

    >>> geometric_chance(chance_each=0.5, exactly=3)
    0.125 (the chance of a count of exactly 3, of the trials up to and with the first success)
    """
    _fraction(chance_each=chance_each)
    miss = 1 - chance_each
    chance, event = _counted(lambda k: 1 - miss**k, lambda k: miss**k, count, math.inf)
    return _said(chance, f"the chance of {event}, of the trials up to and with the first success")


def _fraction_below(fraction_below: float | None, fraction_above: float | None) -> float:
    name = _one_of(fraction_below=fraction_below, fraction_above=fraction_above)
    part = float(fraction_below or fraction_above or 0)
    _need(0 < part < 1, f"{name} is a decimal between 0 and 1, and is {part:g}. For 95%, write 0.95.")
    return part if name == "fraction_below" else 1 - part


def _counted(
    up_to: Callable[[int], float], over: Callable[[int], float], count: dict[str, Any], most: float
) -> tuple[float, str]:
    if "between" in count:
        count["at_least"], count["at_most"] = count.pop("between")
    lows = {"exactly": 0, "at_least": 0, "more_than": 1}
    highs = {"exactly": 0, "at_most": 0, "fewer_than": -1, "less_than": -1}
    _need(count and count.keys() <= {*lows, *highs}, "Give exactly, at_least, at_most, more_than or fewer_than.")
    _whole(**count)
    low = max((round(count[name]) + step for name, step in lows.items() if name in count), default=0)
    high = min([most, *(round(count[name]) + step for name, step in highs.items() if name in count)])
    _need(low <= high, f"No count is at least {low} and at most {high}.")
    if low and (high == most or over(low - 1) < 0.5):
        chance = over(low - 1) - (over(int(high)) if high < most else 0)
    else:
        chance = (up_to(int(high)) if high < most else 1) - (up_to(low - 1) if low else 0)
    event = f"of exactly {low}" if low == high else f"of {low} or more" if high == math.inf else f"from {low} to {high}"
    return float(chance), f"a count {event}"
