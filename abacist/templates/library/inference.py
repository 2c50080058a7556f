"""Confidence intervals, sample sizes and tests. A test gives its figures by name."""

import math
from collections.abc import Iterable, Sequence

from abacist.templates.library._common import _fraction, _need, _one_of, _positive, _said, _whole
from abacist.templates.library._samples import _mean, _rows, _sd

_Figures = dict[str, float]


def mean_interval(
    *,
    confidence: float,
    mean: float | None = None,
    n: int | None = None,
    sample_sd: float | None = None,
    population_sd: float | None = None,
    data: Iterable[float] | None = None,
) -> _Figures:
    """A confidence interval for a mean. Use population_sd= if that is known. For raw values, give data=[...] instead.

    Example: mean_interval(mean=..., sample_sd=..., n=..., confidence=...)
    Words: confidence interval, margin of error, error bound, 置信区间 + mean, average, μ, \\\\mu, 均值, 平均 + <number>
    Unless: proportion, difference, how many, how large, sample size needed, sample size required, for the variance,
        slope, 样本量

    >>> round(mean_interval(mean=68, population_sd=3, n=36, confidence=0.9)["lower"], 4)
    67.1776
    """
    mean, error, df = _estimate(mean, n, sample_sd, population_sd, data)
    return _interval(mean, _critical(confidence, df) * error)


def proportion_interval(*, successes: float, n: int, confidence: float) -> _Figures:
    """A confidence interval for a proportion, by the normal approximation. successes is a count.

    Example: proportion_interval(successes=..., n=..., confidence=...)
    Words: confidence interval, margin of error, error bound, 置信区间 + proportion, percent of, percentage, poll,
        out of, 比例, 率 + <number>
    Unless: standard deviation, difference, how many, how large, sample size needed, plus four, 样本量, 标准差

    >>> round(proportion_interval(successes=421, n=500, confidence=0.95)["upper"], 3)
    0.874
    """
    part = _proportion(successes, n)
    return _interval(part, _critical(confidence) * math.sqrt(part * (1 - part) / n))


def sample_size_for_mean(*, sd: float, margin: float, confidence: float) -> float:
    """The sample needed to estimate a mean to within a margin, which is in the unit of sd.

    Example: sample_size_for_mean(sd=..., margin=..., confidence=...)
    Words: how many, how large, what sample size, minimum sample, sample size needed, sample size required, 样本量
        + confiden, 置信 + standard deviation, variance, σ, \\\\sigma, 标准差 + within, margin, error, 误差

    >>> round(sample_size_for_mean(sd=15, margin=2, confidence=0.95))
    217
    """
    _positive(sd=sd, margin=margin)
    return _rounded_up((_critical(confidence) * sd / margin) ** 2)


def sample_size_for_proportion(*, margin: float, confidence: float, proportion: float = 0.5) -> float:
    """The sample needed to estimate a proportion. Add proportion= only if an estimate of it is given.

    Example: sample_size_for_proportion(margin=..., confidence=...)
    Words: how many, how large, what sample size, minimum sample, minimum number, sample size needed,
        sample size required, 样本量 + confiden, 置信 + proportion, percent, poll, %, 比例 + within, margin, error, 误差
    Unless: standard deviation, variance, σ, \\sigma, 标准差

    >>> round(sample_size_for_proportion(margin=0.04, confidence=0.95))
    601
    """
    _fraction(proportion=proportion)
    _need(0 < margin < 0.5, f"The margin is a decimal: {margin} percentage points are {margin / 100:g}.")
    return _rounded_up(proportion * (1 - proportion) * (_critical(confidence) / margin) ** 2)


def mean_test(
    *,
    claimed_mean: float,
    alternative: str,
    mean: float | None = None,
    n: int | None = None,
    sample_sd: float | None = None,
    population_sd: float | None = None,
    data: Iterable[float] | None = None,
) -> _Figures:
    """A test of one mean. Use population_sd= if that is known, or data=[...] for raw values or paired differences.
    alternative is "less", "greater" or "different".

    Example: mean_test(claimed_mean=..., mean=..., sample_sd=..., n=..., alternative=...)
    Words: p value, test statistic, hypothesis test, test the claim, t test, z test, significance, 假设检验, p值, t检验
        + mean, average, μ, \\\\mu, paired, 均值, 平均 + <number>
    Unless: proportion, chi, anova, correlation, regression, shapiro, normality, two sample, independent, variation,
        two groups, difference in, difference between, 比例

    >>> round(mean_test(claimed_mean=16.43, mean=16, population_sd=0.8, n=15, alternative="less")["p_value"], 4)
    0.0187
    """
    mean, error, df = _estimate(mean, n, sample_sd, population_sd, data)
    return _tested((mean - claimed_mean) / error, alternative, df)


def two_means_test(
    *, means: Sequence[float], sds: Sequence[float], ns: Sequence[int], alternative: str, method: str = "welch"
) -> _Figures:
    """A test of two independent means. alternative says that the first is "less", "greater" or "different". Add
    method="pooled" for equal variances, or "z" for known ones.

    Example: two_means_test(means=(..., ...), sds=(..., ...), ns=(..., ...), alternative=...)
    Words: p value, test statistic, hypothesis test, test the claim, t test, significance, 假设检验, p值
        + two, independent, difference, differ, both, 两 + mean, average, 均值, 平均 + standard deviation, 标准差
        + <number>
    Unless: proportion, chi, anova, paired, matched, correlation, regression, two tailed, two sided, column, 配对

    >>> test = two_means_test(means=(2, 3.2), sds=(0.866, 1), ns=(9, 16), alternative="different")
    >>> round(test["p_value"], 4), round(test["degrees_of_freedom"], 2)
    (0.0054, 18.85)
    """
    _need(len(means) == len(sds) == len(ns) == 2, "Give means, sds and ns as pairs, one value for each group.")
    _need(method in ("welch", "pooled", "z"), 'method is "welch", "pooled" or "z".')
    _need(min(sds) > 0 and min(ns) > 1, "Each sd must be above 0, and each n above 1.")
    first, second = (sd**2 / n for sd, n in zip(sds, ns, strict=True))
    variance, df = first + second, (first + second) ** 2 / (first**2 / (ns[0] - 1) + second**2 / (ns[1] - 1))
    if method == "pooled":
        df = sum(ns) - 2
        variance = ((ns[0] - 1) * sds[0] ** 2 + (ns[1] - 1) * sds[1] ** 2) / df * (1 / ns[0] + 1 / ns[1])
    return _tested((means[0] - means[1]) / math.sqrt(variance), alternative, None if method == "z" else df)


def proportion_test(*, claimed_proportion: float, successes: float, n: int, alternative: str) -> _Figures:
    """A z test of one proportion. successes is a count. alternative is "less", "greater" or "different".

    Example: proportion_test(claimed_proportion=..., successes=..., n=..., alternative=...)
    Words: p value, test statistic, hypothesis test, test the claim, z test, 假设检验, p值
        + proportion, percent, rate, %, 比例, 率 + <number>
    Unless: standard deviation, mean, average, chi, anova, correlation, regression, goodness, independen,
        two proportions, proportions, 标准差

    >>> round(proportion_test(claimed_proportion=0.5, successes=53, n=100, alternative="different")["p_value"], 4)
    0.5485
    """
    claimed = claimed_proportion
    _need(0 < claimed < 1, f"claimed_proportion is a decimal between 0 and 1: {claimed}% is {claimed / 100:g}.")
    return _tested((_proportion(successes, n) - claimed) / math.sqrt(claimed * (1 - claimed) / n), alternative)


def two_proportions_test(*, successes: Sequence[float], ns: Sequence[int], alternative: str) -> _Figures:
    """A pooled z test of two proportions. alternative says that the first is "less", "greater" or "different".

    Example: two_proportions_test(successes=(..., ...), ns=(..., ...), alternative=...)
    Words: p value, test statistic, hypothesis test, test the claim, z test, significan, 假设检验, p值
        + proportions, two proportion, difference in the proportion, difference in proportion, a/b, conversion rate,
        percentages, 转化率 + <number>
    Unless: standard deviation, chi, anova, goodness

    >>> round(two_proportions_test(successes=(20, 12), ns=(200, 200), alternative="different")["p_value"], 4)
    0.1404
    """
    first, second = (_proportion(count, n) for count, n in zip(successes, ns, strict=True))
    pooled = sum(successes) / sum(ns)
    return _tested((first - second) / math.sqrt(pooled * (1 - pooled) * (1 / ns[0] + 1 / ns[1])), alternative)


def variance_test(*, claimed_sd: float, sample_sd: float, n: int, alternative: str) -> _Figures:
    """A chi-square test of one variance. Both are standard deviations. alternative is "less", "greater" or "different".

    Example: variance_test(claimed_sd=..., sample_sd=..., n=..., alternative=...)
    Words: p value, test statistic, hypothesis test, test the claim, 假设检验
        + variance, variation, variability, consisten, standard deviation is less, standard deviation is more,
        standard deviation is greater, 方差 + <number>
    Unless: anova, analysis of variance, variances, column, 方差分析

    >>> round(variance_test(claimed_sd=7.2, sample_sd=3.5, n=25, alternative="less")["p_value"], 6)
    4.2e-05
    """
    _positive(claimed_sd=claimed_sd, sample_sd=sample_sd, degrees_of_freedom=n - 1)
    return _chi_square((n - 1) * (sample_sd / claimed_sd) ** 2, n - 1, alternative)


def goodness_of_fit_test(*, observed: Sequence[float], expected: Sequence[float]) -> _Figures:
    """A chi-square test of counts against expected counts, shares or ratios.

    Example: goodness_of_fit_test(observed=[...], expected=[...])
    Words: goodness of fit, 拟合优度 + <number>
    Words: chi, χ, 卡方 + expected, fair, equal frequenc, uniform, ratio, fit + <number>

    >>> goodness_of_fit_test(observed=[15, 12, 9, 9, 15], expected=[1] * 5)["chi_square"]
    3.0
    """
    counts, shares = _rows(observed, expected)
    _need(min(shares) > 0 and all(count == round(count) for count in counts), "observed holds counts, not shares.")
    due = [share * sum(counts) / sum(shares) for share in shares]
    return _chi_square(sum((x - y) ** 2 / y for x, y in zip(counts, due, strict=True)), len(counts) - 1, "greater")


def independence_test(*, counts: Sequence[Sequence[float]]) -> _Figures:
    """A chi-square test of independence or homogeneity, with no continuity correction. Leave out the totals.

    Example: independence_test(counts=[[...], [...]])
    Words: test of independence, test for independence, test for homogeneity, test of homogeneity, 独立性检验 + <number>
    Words: chi, χ, 卡方 + independen, contingency, associat, homogene + <number>
    Unless: column

    >>> round(independence_test(counts=[[10, 20], [30, 40]])["chi_square"], 4)
    0.7937
    """
    import numpy

    table = numpy.array(counts, float)
    _need(table.ndim == 2 and min(table.shape) > 1, "Give at least two rows of at least two counts.")
    has_totals = len(table) > 2 and (table[-1] == table[:-1].sum(0)).all()
    has_totals = has_totals or (len(table.T) > 2 and (table[:, -1] == table[:, :-1].sum(1)).all())
    _need(not has_totals, "The last row or column holds totals. Leave it out.")
    due = numpy.outer(table.sum(1), table.sum(0)) / table.sum()
    return _chi_square(float(((table - due) ** 2 / due).sum()), (len(table) - 1) * (len(table.T) - 1), "greater")


def anova_test(*, groups: Sequence[Iterable[float]]) -> _Figures:
    """One-way analysis of variance.

    Example: anova_test(groups=[[...], [...]])
    Words: anova, analysis of variance, 方差分析 + <number>
    Unless: two way

    >>> round(anova_test(groups=[[1, 2, 3], [4, 5, 6]])["f"], 6)
    13.5
    """
    from scipy.special import fdtrc

    samples = [_rows(group, least=1)[0] for group in groups]
    values = [value for sample in samples for value in sample]
    between, within = len(samples) - 1, len(values) - len(samples)
    _need(between > 0 and within > 0, "Give at least two groups, with more than one value in some.")
    means, overall = [_mean(sample) for sample in samples], _mean(values)
    explained = sum(len(sample) * (mean - overall) ** 2 for sample, mean in zip(samples, means, strict=True))
    left = sum((value - mean) ** 2 for sample, mean in zip(samples, means, strict=True) for value in sample)
    f = explained / between / (left / within)
    return {"p_value": float(fdtrc(between, within, f)), "f": f, "df_between": between, "df_within": within}


def _estimate(
    mean: float | None,
    n: int | None,
    sample_sd: float | None,
    population_sd: float | None,
    data: Iterable[float] | None,
) -> tuple[float, float, int | None]:
    """A mean, its standard error, and the degrees of freedom, which are None if the population's sd is known."""
    if data is not None:
        (values,) = _rows(data)
        mean, n, sample_sd = _mean(values), len(values), None if population_sd else _sd(values)
    if mean is None or n is None:
        raise ValueError("Give mean and n, or else data.")
    sd = sample_sd if _one_of(sample_sd=sample_sd, population_sd=population_sd) == "sample_sd" else population_sd
    _whole(n=n)
    _positive(sd=sd or 0, n=n - (sample_sd is not None))
    return float(mean), (sd or 0) / math.sqrt(n), None if population_sd else n - 1


def _proportion(successes: float, n: int) -> float:
    _positive(n=n)
    _need(
        successes == 0 or 1 <= successes <= n, f"successes is a count out of n. For a share, write {successes} * {n}."
    )
    return successes / n


def _critical(confidence: float, df: float | None = None) -> float:
    from scipy.special import ndtri, stdtrit

    _need(0.5 <= confidence < 1, f"confidence is a decimal such as 0.95, and is {confidence}.")
    return float(stdtrit(df, (1 + confidence) / 2) if df else ndtri((1 + confidence) / 2))


def _interval(estimate: float, margin: float) -> _Figures:
    return {"lower": estimate - margin, "upper": estimate + margin, "margin_of_error": margin}


def _rounded_up(size: float) -> float:
    return _said(math.ceil(size - 1e-9), f"the sample size, rounded up from {size:.2f}")


def _tested(statistic: float, alternative: str, df: float | None = None) -> _Figures:
    from scipy.special import ndtr, stdtr

    lower, upper = (float(stdtr(df, x) if df else ndtr(x)) for x in (statistic, -statistic))
    figures = {"t": statistic, "degrees_of_freedom": df} if df else {"z": statistic}
    return {"p_value": _p_value(lower, upper, alternative), **figures}


def _chi_square(statistic: float, df: int, alternative: str) -> _Figures:
    from scipy.special import chdtr, chdtrc

    p_value = _p_value(float(chdtr(df, statistic)), float(chdtrc(df, statistic)), alternative)
    return {"p_value": p_value, "chi_square": statistic, "degrees_of_freedom": df}


def _p_value(lower: float, upper: float, alternative: str) -> float:
    both = min(1.0, 2 * min(lower, upper))
    tails = {"less": lower, "greater": upper, "different": both, "two-sided": both}
    _need(alternative in tails, 'alternative is "less", "greater" or "different".')
    return tails[alternative]
