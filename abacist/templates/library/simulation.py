"""Monte Carlo estimates. Each is seeded, and keeps within the sandbox's time and memory."""

import math
import random
from collections.abc import Callable

from abacist.templates.library._common import _need, _one_of, _positive, _whole

_SECONDS = 5


def monte_carlo(trial: Callable[[], float], runs: int = 200_000) -> dict[str, float]:
    """The mean of a random trial, or the chance that it is true.

    Example: monte_carlo(lambda: random.randint(1, 6) > 4)
    Words: monte carlo, simulat, 蒙特卡 + estimate, probabilit, chance, expected, average, mean, 估计, 概率
    Unless: returns, portfolio, volatil, 收益率

    >>> result = monte_carlo(lambda: random.random() ** 2 + random.random() ** 2 < 1)
    >>> abs(result["estimate"] - math.pi / 4) < 4 * result["standard_error"] < 0.01
    True
    """
    import time

    import numpy as np

    random.seed(0)
    np.random.seed(0)
    deadline, count, mean, squares = time.monotonic() + _SECONDS, 0, 0.0, 0.0
    while count < runs and time.monotonic() < deadline:
        count += 1
        change = (value := float(trial())) - mean
        mean += change / count
        squares += change * (value - mean)
    return {"estimate": mean, "standard_error": math.sqrt(squares / max(count - 1, 1) / count), "runs": count}


def simulate_returns(
    mean: float,
    deviation: float,
    periods: int,
    start: float = 1,
    threshold: float | None = None,
    *,
    total_return: float | None = None,
) -> dict[str, float]:
    """COMPOUNDS normal returns, whose mean and deviation are for one period. Gives the final value's spread, and its
    chance of passing total_return= (a gain), or threshold= (a value, with start=).

    Example: simulate_returns(mean=..., deviation=..., periods=..., total_return=...)
    Words: returns, stock, portfolio, fund, investment, share price, 收益率 + volatil, deviation, 标准差, 波动
        + monte carlo, simulat, compound, worth, final value, end up, ends above, ends below, grow, a loss, lost value,
        模拟, 复利, 亏损 + %, percent, per cent
    Unless: sum, add up, 之和, 总和, 相加, strike

    >>> result = simulate_returns(0.01, 0.05, 12, start=100, threshold=100)
    >>> abs(result["mean"] - 100 * 1.01**12) < 0.3, result["chance_of_loss"] == result["chance_below_threshold"]
    (True, True)
    """
    import numpy as np

    _need(deviation < 1, f"Give the mean and deviation as decimals: {deviation}% is {deviation / 100:g}.")
    _positive(periods=periods, start=start)
    _whole(periods=periods)
    periods = int(periods)
    _need(abs(mean) * periods < 8, "The mean is a decimal for ONE period: 0.05% a day is 0.0005.")
    if total_return is not None:
        _one_of(threshold=threshold, total_return=total_return)
        threshold = start * (1 + total_return)
    generator = np.random.default_rng(0)
    values = np.full(min(200_000, max(50_000_000 // periods, 100)), float(start))
    for _ in range(periods):
        values *= 1 + generator.normal(mean, deviation, len(values))
    low, median, high = np.percentile(values, [5, 50, 95])
    result = {"mean": values.mean(), "median": median, "percentile_5": low, "percentile_95": high}
    result["chance_of_loss"] = (values < start).mean()
    if threshold is not None:
        is_gain = total_return is None and threshold < 0.5 * start and (threshold < 1 or threshold < values.min())
        _need(
            not is_gain, f"threshold is a final value, and the start is {start:g}. Give a gain or loss as total_return."
        )
        result["chance_above_threshold"] = (values > threshold).mean()
        result["chance_below_threshold"] = (values < threshold).mean()
    return {name: round(float(value), 4) for name, value in result.items()}
