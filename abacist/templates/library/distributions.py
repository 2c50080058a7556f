"""Probabilities, with each bound named as a question words it."""

import math
from collections.abc import Callable
from typing import Any

from abacist.templates.library._common import _fraction, _is_round, _need, _one_of, _percent, _positive, _said, _whole

_Pair = tuple[float, float]


def normal_chance(
    *,
    mean: float,
    sd: float,
    above: float | None = None,
    below: float | None = None,
    between: _Pair | None = None,
    outside: _Pair | None = None,
    mean_of: int | None = None,
    sum_of: int | None = None,
) -> float:
    """A normal probability. Or below=, between=(a, b). mean and sd are for ONE value: for the mean or the sum of n
    values, add mean_of=n or sum_of=n.

    Example: normal_chance(mean=70, sd=9, above=75)
    Words: standard deviation, deviation, variance, volatility, sd, σ, normal, n(, n\\\\left, 标准差, 正态, 方差, 波动率
        + mean, average, expected, μ, n(, n\\\\left, standard normal, 均值, 平均, 期望
        + probability, chance, likel, what percent, what proportion, what fraction, percentage of, p(, 概率, 可能性,
        比例 + <number>
    Unless: p value, confidence, hypothes, binomial, poisson, exponential, uniform, chebyshev, monte carlo, simulat,
        lognormal, percentile, column, 置信, 模拟

    >>> normal_chance(mean=0.0005, sd=0.012, sum_of=252, above=0.15)
    0.449870649344 (the chance that the sum of 252 values is above 0.15; it has mean 0.126 and sd 0.190494)
    """
    mean, sd, what = _combined(mean, sd, mean_of, sum_of)
    chance, event = _between(
        lambda x: math.erfc((mean - x) / sd / math.sqrt(2)) / 2,
        lambda x: math.erfc((x - mean) / sd / math.sqrt(2)) / 2,
        above=above,
        below=below,
        between=between,
        outside=outside,
    )
    bounds = between or outside or [above if below is None else below]
    distance = min(abs((bound or 0) - mean) for bound in bounds) / sd
    doubt = f". That is {distance:.0f} sd away: check the units, and whether it is a sum or a mean" * (distance > 6)
    return _said(chance, f"the chance that {what} is {event}; it has mean {mean:g} and sd {sd:g}{doubt}")


def normal_cutoff(
    *,
    mean: float,
    sd: float,
    fraction_below: float | None = None,
    fraction_above: float | None = None,
    mean_of: int | None = None,
    sum_of: int | None = None,
) -> float:
    """A normal percentile. Or fraction_above=. mean and sd are for ONE value: for the mean or the sum of n values, add
    mean_of=n or sum_of=n.

    Example: normal_cutoff(mean=70, sd=9, fraction_below=0.85)
    Words: standard deviation, variance, normal, n(, 标准差, 正态 + mean, average, n(, 均值, 平均
        + percentile, quartile, top, bottom, highest, lowest, middle, cutoff, percent of, % of, iqr, 分位, 前 + <number>
    Unless: p value, confidence, hypothes, binomial, poisson, exponential, uniform, what percent, probability, column,
        outlier, simulat, 置信

    >>> round(normal_cutoff(mean=100, sd=15, fraction_above=0.025), 2)
    129.4
    """
    import statistics

    mean, sd, what = _combined(mean, sd, mean_of, sum_of)
    part = _fraction_below(fraction_below, fraction_above)
    value = statistics.NormalDist(mean, sd).inv_cdf(part)
    return _said(value, f"{what} is below this {_percent(part)} of the time, and above it {_percent(1 - part)}")


def exponential_chance(
    *, mean: float, above: float | None = None, below: float | None = None, between: _Pair | None = None
) -> float:
    """An exponential probability, as of a wait. Or below=, between=(a, b). mean is 1 / rate, in the bound's unit.

    Example: exponential_chance(mean=9, above=4)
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

    Example: exponential_cutoff(mean=9, fraction_below=0.85)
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

    Example: uniform_chance(low=3, high=19, above=7)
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

    Example: binomial_chance(trials=9, chance_each=0.35, at_least=4)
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


def poisson_chance(*, mean_count: float, **count: float) -> float:
    """The chance of a count of events. Or exactly=, at_most=, more_than=, fewer_than=. mean_count is for the whole
    period asked about.

    Example: poisson_chance(mean_count=3.5, at_least=4)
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

    Example: hypergeometric_chance(population=30, marked=9, drawn=7, at_least=4)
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


def geometric_chance(*, chance_each: float, **count: float) -> float:
    """The chance that the first success takes a number of trials, itself included. Or at_most=, at_least=, more_than=.

    Example: geometric_chance(chance_each=0.35, exactly=4)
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


def _combined(mean: float, sd: float, mean_of: int | None, sum_of: int | None) -> tuple[float, float, str]:
    _positive(sd=sd)
    if mean_of is None and sum_of is None:
        return float(mean), float(sd), "one value"
    name, count = _one_of(mean_of=mean_of, sum_of=sum_of), mean_of or sum_of or 0
    _positive(**{name: count})
    _whole(**{name: count})
    was_scaled = not _is_round(sd) and _is_round(sd * count ** (-0.5 if name == "sum_of" else 0.5))
    _need(not was_scaled, f"sd seems scaled for {count} values already. Leave out {name}, and scale both yourself.")
    if name == "sum_of":
        return float(mean * count), sd * math.sqrt(count), f"the sum of {count:g} values"
    return float(mean), sd / math.sqrt(count), f"the mean of {count:g} values"


def _fraction_below(fraction_below: float | None, fraction_above: float | None) -> float:
    name = _one_of(fraction_below=fraction_below, fraction_above=fraction_above)
    part = float(fraction_below or fraction_above or 0)
    _need(0 < part < 1, f"{name} is a decimal between 0 and 1, and is {part:g}. For 95%, write 0.95.")
    return part if name == "fraction_below" else 1 - part


def _between(lower: Callable[[float], float], upper: Callable[[float], float], **bounds: object) -> tuple[float, str]:
    """Each tail has its own function, since 1 minus the other would lose a small one."""
    if bounds["above"] is not None and bounds["below"] is not None:
        bounds |= {"between": (bounds["above"], bounds["below"]), "above": None, "below": None}
    name = _one_of(**bounds)
    bound: Any = bounds[name]
    if name in ("above", "below"):
        return (upper if name == "above" else lower)(float(bound)), f"{name} {float(bound):g}"
    low, high = map(float, bound)
    _need(low < high, "Give the lower bound first. For both tails, use outside=(a, b).")
    inside = upper(low) - upper(high) if lower(low) > 0.5 else lower(high) - lower(low)
    return inside if name == "between" else lower(low) + upper(high), f"{name} {low:g} and {high:g}"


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
