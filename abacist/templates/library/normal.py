"""The normal distribution. One value, a sample's mean and a sum each have their own functions.

A small model overlooks an argument that would choose between them.
"""

import math
from typing import Any

from abacist.templates.library._bounds import _between
from abacist.templates.library._common import _is_round, _need, _one_of, _positive, _said, _whole


def normal_chance(*, mean: float, sd: float, **bounds: Any) -> float:
    """The chance for one normal value. Or below=, between=(a, b).

    Example: normal_chance(mean=..., sd=..., above=...)
    Words: standard deviation, deviation, variance, volatility, sd, σ, normal, n(, n\\left, 标准差, 正态, 方差, 波动率
        + mean, average, expected, μ, n(, n\\left, standard normal, 均值, 平均, 期望
        + probability, chance, likel, what percent, what proportion, what fraction, percentage of, p(, 概率, 可能性,
        比例 + <number>
    Unless: p value, confidence, hypothes, binomial, poisson, monte carlo, simulat, chebyshev, lognormal, percentile,
        column, 置信, 模拟, exponential, uniform, sample mean, sum$, sums$, that the average, that the mean,
        for the average, their average, their total, cumulative return, 之和, 总和, 总收益,
        累计收益, 相加, 加起来, 样本均值

    >>> round(normal_chance(mean=100, sd=15, between=(85, 115)), 4)
    0.6827
    """
    return _normal_chance(mean, sd, "one value", bounds)


def sample_mean_chance(*, mean: float, sd: float, sample_size: int, **bounds: Any) -> float:
    """The chance for the average of a sample. Or below=, between=(a, b). sd is that of one value.

    Example: sample_mean_chance(mean=..., sd=..., sample_size=..., above=...)
    Words: standard deviation, deviation, variance, volatility, sd, σ, normal, n(, n\\left, 标准差, 正态, 方差, 波动率
        + mean, average, expected, μ, n(, n\\left, standard normal, 均值, 平均, 期望
        + probability, chance, likel, what percent, what proportion, what fraction, percentage of, p(, 概率, 可能性,
        比例 + <number>
        + sample mean, sample average, sample ... average, the average ... these, their average, their mean,
        that the average, that the mean, for the average, for the mean, 样本均值, 样本平均, 抽取 ... 平均
    Unless: p value, confidence, hypothes, binomial, poisson, monte carlo, simulat, chebyshev, lognormal, percentile,
        column, 置信, 模拟

    >>> round(sample_mean_chance(mean=100, sd=15, sample_size=9, below=95), 4)
    0.1587
    """
    return _normal_chance(*_of_a_mean(mean, sd, sample_size), bounds)


def sum_chance(*, mean_of_each: float, sd_of_each: float, count: int, **bounds: Any) -> float:
    """The chance for the sum of count values. Or below=, between=(a, b). It does all the scaling itself.

    Example: sum_chance(mean_of_each=..., sd_of_each=..., count=..., above=...)
    Words: standard deviation, deviation, variance, volatility, sd, σ, normal, n(, n\\left, 标准差, 正态, 方差, 波动率
        + mean, average, expected, μ, n(, n\\left, standard normal, 均值, 平均, 期望
        + probability, chance, likel, what percent, what proportion, what fraction, percentage of, p(, 概率, 可能性,
        比例 + <number>
        + sum$, sums$, total, add up, combined, altogether, cumulative return, 之和, 总和, 总重, 总量, 合计, 总收益,
        累计收益, 相加, 加起来
    Unless: p value, confidence, hypothes, binomial, poisson, monte carlo, simulat, chebyshev, lognormal, percentile,
        column, 置信, 模拟

    >>> sum_chance(mean_of_each=0.0005, sd_of_each=0.012, count=252, above=0.15)
    0.449870649344 (the chance that the sum of 252 values is above 0.15; it has mean 0.126 and sd 0.190494)
    """
    return _normal_chance(*_of_a_sum(mean_of_each, sd_of_each, count), bounds)


def normal_percentile(*, mean: float, sd: float, **share: Any) -> float:
    """The value that a percentage of normal values lie below. Or percent_above=.

    Example: normal_percentile(mean=..., sd=..., percentile=...)
    Words: standard deviation, variance, normal, n(, 标准差, 正态 + mean, average, n(, 均值, 平均
        + percentile, quartile, top, bottom, highest, lowest, middle, cutoff, percent of, % of, iqr, 分位, 前 + <number>
    Unless: p value, confidence, hypothes, binomial, poisson, what percent, probability, column, outlier, simulat,
        置信, exponential, uniform, sample mean, sum$, sums$, that the average, that the mean,
        for the average, their average, their total, cumulative return, 之和, 总和, 总收益,
        累计收益, 相加, 加起来, 样本均值

    >>> round(normal_percentile(mean=100, sd=15, percent_above=2.5), 2)
    129.4
    """
    return _normal_percentile(mean, sd, "one value", **share)


def sample_mean_percentile(*, mean: float, sd: float, sample_size: int, **share: Any) -> float:
    """A percentile of the average of a sample. Or percent_above=. sd is that of one value.

    Example: sample_mean_percentile(mean=..., sd=..., sample_size=..., percentile=...)
    Words: standard deviation, variance, normal, n(, 标准差, 正态 + mean, average, n(, 均值, 平均
        + percentile, quartile, top, bottom, highest, lowest, middle, cutoff, percent of, % of, iqr, 分位, 前 + <number>
        + sample mean, sample average, sample ... average, the average ... these, their average, their mean,
        that the average, that the mean, for the average, for the mean, 样本均值, 样本平均, 抽取 ... 平均
    Unless: p value, confidence, hypothes, binomial, poisson, what percent, probability, column, outlier, simulat,
        置信

    >>> round(sample_mean_percentile(mean=100, sd=15, sample_size=9, percentile=97.5), 2)
    109.8
    """
    return _normal_percentile(*_of_a_mean(mean, sd, sample_size), **share)


def sum_percentile(*, mean_of_each: float, sd_of_each: float, count: int, **share: Any) -> float:
    """A percentile of the sum of count values. Or percent_above=. It does all the scaling itself.

    Example: sum_percentile(mean_of_each=..., sd_of_each=..., count=..., percentile=...)
    Words: standard deviation, variance, normal, n(, 标准差, 正态 + mean, average, n(, 均值, 平均
        + percentile, quartile, top, bottom, highest, lowest, middle, cutoff, percent of, % of, iqr, 分位, 前 + <number>
        + sum$, sums$, total, add up, combined, altogether, cumulative return, 之和, 总和, 总重, 总量, 合计, 总收益,
        累计收益, 相加, 加起来
    Unless: p value, confidence, hypothes, binomial, poisson, what percent, probability, column, outlier, simulat,
        置信

    >>> round(sum_percentile(mean_of_each=100, sd_of_each=15, count=4, percentile=97.5), 1)
    458.8
    """
    return _normal_percentile(*_of_a_sum(mean_of_each, sd_of_each, count), **share)


def _of_a_mean(mean: float, sd: float, count: int) -> tuple[float, float, str]:
    _unscaled(sd, count, -0.5)
    return mean, sd / math.sqrt(count), f"the mean of {count:g} values"


def _of_a_sum(mean: float, sd: float, count: int) -> tuple[float, float, str]:
    _unscaled(sd, count, 0.5)
    return mean * count, sd * math.sqrt(count), f"the sum of {count:g} values"


def _unscaled(sd: float, count: int, power: float) -> None:
    _positive(count=count)
    _whole(count=count)
    was_scaled = not _is_round(sd) and _is_round(sd / count**power)
    _need(not was_scaled, f"sd seems scaled for {count} values already. Give the mean and sd of one value.")


def _normal_chance(mean: float, sd: float, what: str, bounds: dict[str, Any]) -> float:
    _positive(sd=sd)
    mean, sd = float(mean), float(sd)
    chance, event = _between(
        lambda x: math.erfc((mean - x) / sd / math.sqrt(2)) / 2,
        lambda x: math.erfc((x - mean) / sd / math.sqrt(2)) / 2,
        **bounds,
    )
    ends = bounds.get("between") or bounds.get("outside") or [each for each in bounds.values() if each is not None]
    distance = min(abs(end - mean) for end in ends) / sd
    doubt = f". That is {distance:.0f} sd away: check the units, and whether it is a sum or a mean" * (distance > 6)
    return _said(chance, f"the chance that {what} is {event}; it has mean {mean:g} and sd {sd:g}{doubt}")


def _normal_percentile(
    mean: float, sd: float, what: str, percentile: float | None = None, percent_above: float | None = None
) -> float:
    import statistics

    _positive(sd=sd)
    name, given = _one_of(percentile=percentile, percent_above=percent_above), percentile or percent_above or 0
    _need(1 <= given < 100, f"{name} is from 1 to 100: for 95%, write 95. For under 1%, use scipy.stats.norm.ppf.")
    below = float(given if name == "percentile" else 100 - given)
    value = statistics.NormalDist(float(mean), float(sd)).inv_cdf(below / 100)
    return _said(value, f"{what} is below this {below:g}% of the time, and above it {100 - below:g}%")
