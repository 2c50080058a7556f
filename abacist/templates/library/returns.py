"""Return and risk of a series, oldest first. Each takes returns, as decimals, or else prices."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

from abacist.templates.library._common import _need, _one_of, _percent, _positive, _rate, _said
from abacist.templates.library._samples import _covariance, _mean, _rows, _sd

_Series = Iterable[float] | None


def measure_volatility(returns: _Series = None, *, periods_per_year: float, prices: _Series = None) -> float:
    """Annualized volatility. Or prices=. periods_per_year is 252 for days, 52 for weeks and 12 for months.

    Example: measure_volatility(returns=df[...], periods_per_year=...)
    Words: volatil, 波动率 + annuali, annual vol, yearly vol, 年化
    Unless: probability, chance, option, strike, simulat, 概率

    >>> round(measure_volatility(returns=[0.01, -0.01, 0.03], periods_per_year=4), 6)
    0.04
    """
    changes = _returns(returns, prices)
    volatility = _sd(changes) * math.sqrt(_per_year(periods_per_year))
    return _said(volatility, f"a year, or {_percent(volatility)}, from the sample sd of {len(changes)} returns")


def measure_annual_return(returns: _Series = None, *, periods_per_year: float, prices: _Series = None) -> float:
    """The compound yearly return (CAGR) of a series. Or prices=. periods_per_year is 252 for days, 12 for months.

    Example: measure_annual_return(returns=df[...], periods_per_year=...)
    Words: annualized return, annualised return, cagr, compound annual, 年化收益, 年化回报
        + daily, monthly, weekly, returns, prices, column, series, data, file, table, 日, 月, 列, 表
    Unless: probability, chance, 概率

    >>> round(measure_annual_return(prices=[100, 150, 121], periods_per_year=1), 6)
    0.1
    """
    changes = _returns(returns, prices)
    rate = math.prod(1 + change for change in changes) ** (_per_year(periods_per_year) / len(changes)) - 1
    simple = _percent(_mean(changes) * periods_per_year)
    return _said(rate, f"a year, or {_percent(rate)}, compounded; the mean return times {periods_per_year} is {simple}")


def measure_sharpe(
    returns: _Series = None, *, periods_per_year: float, annual_risk_free: float = 0, prices: _Series = None
) -> float:
    """The Sharpe ratio of a series. Or prices=. periods_per_year is 252 for days and 12 for months.

    Example: measure_sharpe(returns=df[...], periods_per_year=..., annual_risk_free=...)
    Words: sharpe$, 夏普
    Unless: expected return, standard deviation of, standard deviation is, volatility of 1, volatility of 2

    >>> round(measure_sharpe(returns=[0.01, -0.01, 0.03], periods_per_year=4, annual_risk_free=0.02), 6)
    0.5
    """
    changes, count = _returns(returns, prices), _per_year(periods_per_year)
    was_divided = 0 < annual_risk_free < 0.001 and count > 12
    _need(not was_divided, "Give the risk-free rate for a whole year. The function divides it.")
    ratio = (_mean(changes) - _rate(annual_risk_free) / count) / _sd(changes) * math.sqrt(count)
    return _said(ratio, f"the annualized Sharpe ratio, with a risk-free rate of {_percent(annual_risk_free)} a year")


def measure_beta(*, asset_returns: Iterable[float], market_returns: Iterable[float]) -> dict[str, float]:
    """The beta, alpha and R² of an asset's returns on the market's. From prices, use column.pct_change().

    Example: measure_beta(asset_returns=df[...], market_returns=df[...])
    Words: beta, 贝塔, β + market, index, benchmark, s&p, spy, against, returns, 市场, 指数, 基准, 收益
    Unless: beta of 0, beta of 1, beta of 2, beta is 0, beta is 1, beta is 2, beta =, beta distribution, beta function

    >>> round(measure_beta(asset_returns=[0.02, -0.02, 0.06], market_returns=[0.01, -0.01, 0.03])["beta"], 6)
    2.0
    """
    asset, market = _rows(asset_returns, market_returns, least=3)
    are_prices = min(asset) > 1 or min(market) > 1
    _need(not are_prices, "These look like prices. Give column.pct_change(), or returns as decimals.")
    beta = _covariance(asset, market) / _covariance(market, market)
    explained = (beta * _sd(market) / _sd(asset)) ** 2
    return {"beta": beta, "alpha_per_period": _mean(asset) - beta * _mean(market), "r_squared": explained}


def measure_drawdown(returns: _Series = None, *, prices: _Series = None) -> float:
    """The maximum drawdown, from a peak to a later low. Or prices=.

    Example: measure_drawdown(returns=df[...])
    Words: drawdown, 回撤

    >>> round(measure_drawdown(returns=[-0.5, 0.2, -0.5]), 6)
    0.7
    """
    values = list(itertools.accumulate(_returns(returns, prices), lambda value, x: value * (1 + x), initial=1.0))
    fall = max(1 - value / peak for value, peak in zip(values, itertools.accumulate(values, max), strict=True))
    return _said(fall, f"the largest fall from a peak: {_percent(fall)}")


def compound_returns(returns: Any = None, *, prices: Any = None) -> Any:
    """The cumulative return after each period, as a Series to plot; .iloc[-1] is the total. Or prices=.

    Example: compound_returns(returns=df[...])
    Words: cumulative return, 累计收益, 累积收益, 累计回报
    Unless: probability, chance, 概率

    >>> compound_returns(returns=[0.1, -0.5]).round(6).tolist(), compound_returns(prices=[4, 5, 2]).tolist()
    ([0.1, -0.45], [0.0, 0.25, -0.5])
    """
    import pandas

    _returns(returns, prices)
    if prices is None:
        growth = (1 + pandas.Series(returns, dtype=float).fillna(0)).cumprod()
    else:
        growth = (series := pandas.Series(prices, dtype=float).ffill()) / series.dropna().iloc[0]
    return (growth - 1).rename("cumulative return")


def measure_value_at_risk(returns: _Series = None, *, confidence: float, prices: _Series = None) -> float:
    """One period's historical value at risk, as a positive fraction. Or prices=.

    Example: measure_value_at_risk(returns=df[...], confidence=...)
    Words: value at risk, 风险价值, 在险价值 + histor, returns, prices, column, data, file, 历史, 收益
    Unless: normal, parametric, standard deviation, 正态

    >>> round(measure_value_at_risk(returns=[-0.1, 0, 0.1], confidence=0.75), 6)
    0.05
    """
    import numpy

    _need(0.5 < confidence < 1, f"confidence is a decimal such as 0.95, and is {confidence}.")
    loss = -float(numpy.quantile(_returns(returns, prices), 1 - confidence))
    return _said(loss, f"the loss of {_percent(loss)} that {_percent(1 - confidence)} of periods exceed")


def measure_portfolio_sd(*, weights: Sequence[float], sds: Sequence[float], correlation: Any) -> float:
    """A portfolio's standard deviation, in the unit of sds. For over two assets, correlation is a matrix.

    Example: measure_portfolio_sd(weights=[...], sds=[...], correlation=...)
    Words: portfolio, 组合 + correlation, 相关系数 + standard deviation, volatil, variance, risk, 标准差, 波动, 方差
        + <number>

    >>> round(measure_portfolio_sd(weights=[0.5, 0.5], sds=[0.06, 0.08], correlation=0), 6)
    0.05
    """
    import numpy

    _need(abs(sum(weights) - 1) < 0.011, f"The weights are fractions that add up to 1, and add up to {sum(weights):g}.")
    matrix = numpy.array(correlation, float) * numpy.ones((len(weights), len(weights)))
    _need(abs(matrix).max() <= 1 and min(sds) >= 0, "A correlation is from -1 to 1, and an sd isn't negative.")
    numpy.fill_diagonal(matrix, 1)
    parts = numpy.multiply(weights, sds)
    variance = max(float(parts @ matrix @ parts), 0)
    return _said(math.sqrt(variance), f"the portfolio's standard deviation; its variance is {variance:.10g}")


def _per_year(periods_per_year: float) -> float:
    _positive(periods_per_year=periods_per_year)
    _need(periods_per_year <= 366, "periods_per_year is 252 for days, 52 for weeks and 12 for months.")
    return periods_per_year


def _returns(returns: Any, prices: Any) -> list[float]:
    series = returns if _one_of(returns=returns, prices=prices) == "returns" else prices
    index = getattr(series, "index", None)
    is_backwards = getattr(index, "inferred_type", "") == "datetime64" and not index.is_monotonic_increasing  # type: ignore[union-attr]
    _need(not is_backwards, "The dates aren't in order. Give series.sort_index().")
    (values,) = _rows(series)
    if prices is not None:
        _need(min(values) > 0, "Prices are above 0. If these are returns, give them as returns=.")
        return [later / earlier - 1 for earlier, later in itertools.pairwise(values)]
    _need(min(values) <= 1, "These look like prices. Give them as prices=.")
    typical = sorted(map(abs, values))[len(values) // 2]
    _need(
        min(values) >= -1 and (typical < 0.25 or len(values) < 10), "These look like percentages. Divide them by 100."
    )
    return values
