"""What cash flows, bonds, shares and options are worth."""

import math
from collections.abc import Mapping, Sequence

from abacist.templates.library._common import _need, _one_of, _percent, _positive, _rate, _said, _whole
from abacist.templates.library._interest import _annuity, _break_even, _per_period, _periods


def irr_percent(
    cash_flows: Sequence[float] | None = None, *, cost_now: float | None = None, receipts: Sequence[float] = ()
) -> float | list[float]:
    """The internal rate of return, in percent. There is one receipt for each later period, in order.

    Example: irr_percent(cost_now=..., receipts=[...])
    Words: irr, internal rate, npv ... zero, net present value ... zero, 内部收益率 + <number>
    Unless: xirr, modified, mirr

    >>> round(irr_percent(cost_now=100, receipts=[60, 60]), 4), [round(x, 6) for x in irr_percent([-100, 230, -132])]
    (13.0662, [10.0, 20.0])
    """
    import numpy

    growths = numpy.roots(_flows(cash_flows, cost_now, receipts))
    rates = sorted(100 * (float(each.real) - 1) for each in growths if abs(each.imag) < 1e-9 and each.real > 0)
    _need(rates, "No rate makes their value zero. Give what is paid at the start as cost_now.")
    if len(rates) > 1:
        return [_said(rate, "percent a period, one of several rates that fit") for rate in rates]
    return _said(rates[0], f"percent a period, or {rates[0] / 100:.10g} as a decimal")


def net_present_value(
    cash_flows: Sequence[float] | None = None,
    rate: float = math.nan,
    *,
    cost_now: float | None = None,
    receipts: Sequence[float] = (),
) -> float:
    """The net present value. There is one receipt for each later period, in order. cost_now may be 0.

    Example: net_present_value(cost_now=..., receipts=[...], rate=...)
    Words: npv, net present, 净现值 + <number>
    Words: present value, worth today, 现值 + cash flows, inflows, 现金流 + <number>
    Unless: npv ... zero, net present value ... zero

    >>> round(net_present_value([-100, 60, 60], 0.1), 4), round(net_present_value(cost_now=0, receipts=[11], rate=0.1))
    (4.1322, 10)
    """
    _need(not math.isnan(rate), "Give the rate for one period, such as rate=0.03.")
    flows = _flows(cash_flows, cost_now, receipts)
    value = math.fsum(flow / (1 + _rate(rate)) ** period for period, flow in enumerate(flows))
    return _said(value, f"the net present value at {_percent(rate)}, of {flows[0]:g} now and {len(flows) - 1} later")


def xirr_percent(*, paid: Mapping[str, float], received: Mapping[str, float]) -> float:
    """The yearly return, in percent, of amounts on given dates. A final value counts as received.

    Example: xirr_percent(paid={"YYYY-MM-DD": ...}, received={"YYYY-MM-DD": ...})
    Words: xirr + <number>
    Words: irr, internal rate, annualized return, annualised return, money weighted, 内部收益率, 年化收益率
        + jan, january, feb, february, march, april, june, july, august, september, october, november, december, 月,
        <date> + <number>

    >>> round(xirr_percent(paid={"2021-01-01": 100}, received={"2023-01-01": 121}), 6)
    10.0
    """
    import datetime

    _need(paid and received, "Give at least one amount paid, and one received.")
    _need(all(amount >= 0 for amount in received.values()), "Put what is paid out in paid, and not in received.")
    flows = [(day, -abs(amount)) for day, amount in paid.items()] + list(received.items())
    days = [datetime.date.fromisoformat(str(day)[:10]).toordinal() for day, _ in flows]
    timed = [((day - min(days)) / 365, amount) for day, (_, amount) in zip(days, flows, strict=True)]
    rate = _break_even(lambda rate: math.fsum(amount / (1 + rate) ** years for years, amount in timed), low=-0.99)
    return _said(100 * rate, f"percent a year, or {rate:.10g} as a decimal")


def price_of_bond(
    *, face_value: float, coupon_rate: float, yield_rate: float, years: float, coupons_per_year: int
) -> float:
    """A bond's price. Both rates are yearly, and years are those left to maturity.

    Example: price_of_bond(face_value=..., coupon_rate=..., yield_rate=..., years=..., coupons_per_year=...)
    Words: bond, 债券 + coupon, 票面 + price, value of, worth, sell for, pay for, 价格, 价值 + yield, ytm, market,
        discount rate, required, 收益率, 市场利率 + %, percent, per cent
    Unless: is the yield, is its yield, is the ytm, is its ytm, find the yield, calculate the yield, 到期收益率是

    >>> round(price_of_bond(face_value=1000, coupon_rate=0.08, yield_rate=0.1, years=10, coupons_per_year=2), 2)
    875.38
    """
    rate = _per_period(yield_rate, coupons_per_year)
    price = _bond_price(face_value, coupon_rate, rate, years, coupons_per_year)
    return _said(price, f"the price of the bond, at a yield of {_percent(yield_rate)} a year")


def find_yield_percent(
    *, price: float, face_value: float, coupon_rate: float, years: float, coupons_per_year: int
) -> float:
    """A bond's yield to maturity, in percent a year.

    Example: find_yield_percent(price=..., face_value=..., coupon_rate=..., years=..., coupons_per_year=...)
    Words: bond, 债券 + yield to maturity, ytm, 到期收益率 + price, sell, trad, bought, buy, cost, purchas, 价
        + <number>
    Unless: is the price, is its price, find the price, calculate the price, current yield, 价格是多少

    >>> round(find_yield_percent(price=875.38, face_value=1000, coupon_rate=0.08, years=10, coupons_per_year=2), 3)
    10.0
    """
    _positive(price=price)
    _need(price < 5 * face_value, "The price and the face value must be in the same unit.")
    rate = coupons_per_year * _break_even(
        lambda rate: _bond_price(face_value, coupon_rate, rate, years, coupons_per_year) - price
    )
    return _said(100 * rate, f"percent a year, or {rate:.10g} as a decimal")


def duration_of_bond(*, coupon_rate: float, yield_rate: float, years: float, coupons_per_year: int) -> float:
    """A bond's Macaulay duration in years. The modified duration is printed with it.

    Example: duration_of_bond(coupon_rate=..., yield_rate=..., years=..., coupons_per_year=...)
    Words: bond, 债券 + duration, 久期 + coupon, 票面 + <number>

    >>> round(duration_of_bond(coupon_rate=0.1, yield_rate=0.1, years=3, coupons_per_year=1), 4)
    2.7355
    """
    rate, count = _per_period(yield_rate, coupons_per_year), _periods(years, coupons_per_year)
    coupon = _per_period(coupon_rate, coupons_per_year)
    values = {period: (coupon + (period == count)) / (1 + rate) ** period for period in range(1, count + 1)}
    duration = sum(period * value for period, value in values.items()) / sum(values.values()) / coupons_per_year
    return _said(duration, f"years, by Macaulay; the modified duration is {duration / (1 + rate):.10g}")


def value_from_dividends(
    *,
    required_return: float,
    growth: float,
    current_dividend: float | None = None,
    next_dividend: float | None = None,
    early_growth: float = 0,
    early_years: float = 0,
) -> float:
    """A share's value. Use next_dividend= if next year's is given. For a first stage, add early_growth, early_years.

    Example: value_from_dividends(current_dividend=..., required_return=..., growth=...)
    Words: dividend, 股利, 股息 + grow, 增长 + required, discount rate, cost of equity, 必要, 要求 + %, percent,
        per cent + value of, fair value, intrinsic, worth, is the price, price of, should, 价值
    Unless: be the dividend growth, is the growth, is the dividend growth, is the required

    >>> round(value_from_dividends(current_dividend=2, required_return=0.1, growth=0.05), 6)
    42.0
    """
    given = _one_of(current_dividend=current_dividend, next_dividend=next_dividend)
    _whole(early_years=early_years)
    _need(_rate(required_return) > _rate(growth), "Growth that lasts must be below the required return.")
    _need(early_years or not early_growth, "Give early_years with early_growth.")
    growths = [_rate(early_growth)] * round(early_years) + [growth]
    dividends = [next_dividend or 0] if given == "next_dividend" else [(current_dividend or 0) * (1 + growths[0])]
    for rate in growths[1:]:
        dividends.append(dividends[-1] * (1 + rate))
    value = dividends[-1] / (required_return - growth)
    for dividend in reversed(dividends[:-1]):
        value = (value + dividend) / (1 + required_return)
    return _said(value, f"the value of a share today; next year's dividend is {dividends[0]:.10g}")


def black_scholes(
    *, kind: str, spot: float, strike: float, years: float, rate: float, volatility: float, dividend_yield: float = 0
) -> float:
    """The price of a European "call" or "put".

    Example: black_scholes(kind=..., spot=..., strike=..., years=..., rate=..., volatility=...)
    Words: call, put, option, 期权 + strike, exercise price, 行权价, 执行价 + volatil, black scholes, 波动率
    Unless: american, binomial, implied

    >>> round(black_scholes(kind="put", spot=42, strike=40, years=0.5, rate=0.1, volatility=0.2), 2)
    0.81
    """
    _need(kind in ("call", "put"), 'kind is "call" or "put".')
    _positive(spot=spot, strike=strike, years=years, volatility=volatility)
    _need(volatility < 3, f"Volatility is a decimal: {volatility}% is {volatility / 100:g}.")
    share, cash = spot * math.exp(-_rate(dividend_yield) * years), strike * math.exp(-_rate(rate) * years)
    sign, spread = 1 if kind == "call" else -1, volatility * math.sqrt(years)
    d1 = math.log(share / cash) / spread + spread / 2
    first, second = (math.erfc(-sign * d / math.sqrt(2)) / 2 for d in (d1, d1 - spread))
    return _said(sign * (share * first - cash * second), f"the price of the {kind}")


def _flows(cash_flows: Sequence[float] | None, cost_now: float | None, receipts: Sequence[float]) -> list[float]:
    """In `cash_flows` the first is now, and money paid out is negative."""
    if cash_flows is not None:
        _need(cost_now is None and not len(receipts), "Give cost_now and receipts, without cash_flows.")
        return list(map(float, cash_flows))
    _need(cost_now is not None and len(receipts), "Give cost_now and receipts.")
    flows = [-abs(float(cost_now or 0)), *map(float, receipts)]
    _need(not flows[0] or flows[0] != flows[1], "The cost is in the receipts too. They begin one period from now.")
    return flows


def _bond_price(face_value: float, coupon_rate: float, rate: float, years: float, coupons_per_year: int) -> float:
    _positive(face_value=face_value)
    coupon, count = _per_period(coupon_rate, coupons_per_year), _periods(years, coupons_per_year)
    return face_value * (coupon * _annuity(rate, count) + (1 + rate) ** -count)
