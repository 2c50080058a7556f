"""The time value of one sum, and of equal payments at either end of a period."""

import math

from abacist.templates.library._common import _need, _percent, _positive, _rate, _said
from abacist.templates.library._interest import _annuity, _each, _per_period, _periods


def grow_with_interest(*, principal: float, annual_rate: float, years: float, compounds_per_year: float | str) -> float:
    """What one sum grows to, with no more paid in. compounds_per_year may be "continuous".

    Example: grow_with_interest(principal=..., annual_rate=..., years=..., compounds_per_year=...)
    Words: compound, 复利 + worth, value, balance, amount, how much, grow, 多少 + %, percent, per cent
    Unless: <regular amount>, how long, how many years, effective, annuity, present value, today's, today’s, loan,
        mortgage, how much ... must, how much ... need, how much ... should, what ... initial, what ... interest rate,
        deviation, 现值, 多少年, 需要存, 应存

    >>> round(grow_with_interest(principal=1000, annual_rate=0.05, years=10, compounds_per_year=12), 2)
    1647.01
    """
    _positive(principal=principal)
    amount = principal * _growth(annual_rate, years, compounds_per_year)
    return _said(amount, f"the amount after {years:g} years, of which {amount - principal:.2f} is interest")


def discount_to_today(
    *, future_amount: float, annual_rate: float, years: float, compounds_per_year: float | str = 1
) -> float:
    """The present value of one future sum: what to invest now. compounds_per_year may be "continuous".

    Example: discount_to_today(future_amount=..., annual_rate=..., years=..., compounds_per_year=...)
    Words: present value, today's dollars, today’s dollars, worth today, 现值 + %, percent, per cent
    Words: compound, 复利 + how much ... must, how much ... need, how much ... should, what ... initial, 需要存, 应存
        + invest, deposit, put, 存 + %, percent, per cent
    Unless: <regular amount>, net present, annuity, perpetu, cash flows, bond, each month, every month, per month,
        each year, every year, each quarter, per quarter, each week, 净现值, 年金, 每月, 现金流

    >>> round(discount_to_today(future_amount=1000, annual_rate=0.1, years=2), 2)
    826.45
    """
    _positive(future_amount=future_amount)
    today = future_amount / _growth(annual_rate, years, compounds_per_year)
    return _said(today, f"the value today of {future_amount:.12g} in {years:g} years")


def find_effective_percent(*, nominal_rate: float, compounds_per_year: float | str) -> float:
    """The effective yearly rate (APY), in percent. compounds_per_year may be "continuous".

    Example: find_effective_percent(nominal_rate=..., compounds_per_year=...)
    Words: effective, apy, annual percentage yield, 实际年利率, 有效年利率 + compound, 复利, 计息 + %, percent, per cent

    >>> find_effective_percent(nominal_rate=0.1, compounds_per_year=2)
    10.25 (percent a year, or 0.1025 as a decimal)
    """
    rate = _growth(nominal_rate, 1, compounds_per_year) - 1
    return _said(100 * rate, f"percent a year, or {rate:.10g} as a decimal")


def savings_after_deposits(
    *,
    deposit: float,
    annual_rate: float,
    years: float,
    deposits_per_year: int,
    paid_at: str = "end",
    start_amount: float = 0,
) -> float:
    """The future value of equal deposits. paid_at="start" if each is made at the beginning of its period.

    Example: savings_after_deposits(deposit=..., annual_rate=..., years=..., deposits_per_year=..., paid_at="end")
    Words: <regular amount> + deposit, invest, save, saving, contribut, put, annuity, 存, 定投
        + worth, future value, balance, accumulate, how much ... have, how much ... be in, grow to, 多少, 终值
        + interest, compound, earn, return, apr, 利率, 收益率 + %, percent, per cent
    Unless: simple interest, loan, mortgage, credit card, present value, how much ... must, how much ... need,
        how much ... should, how long, withdraw, deviation, 贷款, 现值

    >>> round(savings_after_deposits(deposit=100, annual_rate=0.1, years=2, deposits_per_year=1, paid_at="start"), 2)
    231.0
    """
    _positive(deposit=deposit)
    rate, count = _per_period(annual_rate, deposits_per_year), _periods(years, deposits_per_year)
    amount = (start_amount + deposit * _annuity(rate, count, paid_at)) * (1 + rate) ** count
    deposits = f"{count} deposits, at the {paid_at} of each {_each(deposits_per_year)}"
    return _said(amount, f"the balance after {deposits}; {amount - start_amount - deposit * count:.2f} is interest")


def deposit_to_reach(
    *,
    goal: float,
    annual_rate: float,
    years: float,
    deposits_per_year: int,
    paid_at: str = "end",
    start_amount: float = 0,
) -> float:
    """The equal deposit that grows to a goal. paid_at="start" if each is made at the beginning of its period.

    Example: deposit_to_reach(goal=..., annual_rate=..., years=..., deposits_per_year=..., paid_at="end")
    Words: deposit, invest, save, saving, contribut, set aside, sinking fund, 存
        + each month, every month, per month, each year, every year, each quarter, per quarter, each week,
        monthly deposit, monthly payment, annual deposit, quarterly deposit, deposit monthly, regular, sinking fund,
        每月, 每年
        + how much ... must, how much ... need, how much ... should, what ... deposit, what ... payment,
        find the ... deposit, find the ... payment, 需要存, 应存, 要存
        + interest, compound, return, apr, earns, earning, 利率, 收益率 + %, percent, per cent
    Unless: simple interest, loan, mortgage, how long, withdraw, dividend, 贷款

    >>> round(deposit_to_reach(goal=210, annual_rate=0.1, years=2, deposits_per_year=1), 2)
    100.0
    """
    rate, count = _per_period(annual_rate, deposits_per_year), _periods(years, deposits_per_year)
    lacking = goal / (1 + rate) ** count - start_amount
    _need(lacking > 0, "The start amount reaches the goal by itself, so no deposit is needed.")
    words = f"to deposit at the {paid_at} of each {_each(deposits_per_year)}, {count} times"
    return _said(lacking / _annuity(rate, count, paid_at), words)


def payments_worth_today(
    *, payment: float, annual_rate: float, years: float, payments_per_year: int, paid_at: str = "end"
) -> float:
    """The present value of equal payments, or the loan that they repay. paid_at="start" if the first is now.

    Example: payments_worth_today(payment=..., annual_rate=..., years=..., payments_per_year=..., paid_at="end")
    Words: <regular amount>, annuity, 年金 + present value, worth today, today's dollars, today’s dollars, lump sum,
        afford, can ... borrow, how much ... need, willing to pay, 现值
        + %, percent, per cent + interest, compound, rate, earn, apr, 率
    Unless: <numbers>, net present, npv, bond, perpetu, forever, dividend, 净现值, 永续

    >>> round(payments_worth_today(payment=100, annual_rate=0.1, years=2, payments_per_year=1, paid_at="start"), 2)
    190.91
    """
    _positive(payment=payment)
    rate, count = _per_period(annual_rate, payments_per_year), _periods(years, payments_per_year)
    payments = f"{count} payments, at the {paid_at} of each {_each(payments_per_year)}"
    return _said(payment * _annuity(rate, count, paid_at), f"the value today of {payments}")


def payout_from_savings(
    *, savings: float, annual_rate: float, years: float, payouts_per_year: int, paid_at: str = "end"
) -> float:
    """The equal withdrawal that uses up savings over a term.

    Example: payout_from_savings(savings=..., annual_rate=..., years=..., payouts_per_year=..., paid_at="end")
    Words: how much ... withdraw, how much ... take out, what ... withdrawal, what ... payout, 领取多少, 取多少
        + each, every, per, monthly, annual, 每 + interest, compound, earn, return, apr, 利率 + %, percent, per cent
    Unless: dividend, how long, how much ... need

    >>> round(payout_from_savings(savings=210, annual_rate=0.1, years=2, payouts_per_year=1), 2)
    121.0
    """
    _positive(savings=savings)
    rate, count = _per_period(annual_rate, payouts_per_year), _periods(years, payouts_per_year)
    words = f"to withdraw at the {paid_at} of each {_each(payouts_per_year)}, {count} times"
    return _said(savings / _annuity(rate, count, paid_at), words)


def periods_to_reach(start: float, target: float, rate: float) -> float:
    """How many periods an amount takes to reach a target, changing by the rate once each period.

    Example: periods_to_reach(start=..., target=..., rate=...)
    Words: how many years, how long, how many months, how many hours, how many days, when will, 多少年
        + grow, compound, shrink, decay, depreciat, 增长 + reach, double, triple, exceed, fall to, pass, 达到, 翻
        + %, percent, per cent
    Unless: continuous, logistic, carrying capacity, half life, simple interest, deposits, e^, 连续

    >>> round(periods_to_reach(1, 2, 0.07), 4)
    10.2448
    """
    _positive(start=start, target=target)
    _need(-1 < rate < 2, f"A rate is a decimal: {rate}% is {rate / 100:g}.")
    _need(rate and (target - start) * rate >= 0, "The target is never reached. For a decline, the rate is negative.")
    periods = math.log(target / start) / math.log1p(rate)
    return _said(periods, f"periods at {_percent(rate)} each; it is reached in period {math.ceil(periods - 1e-9)}")


def _growth(annual_rate: float, years: float, compounds_per_year: float | str) -> float:
    _need(years >= 0, "years can't be negative.")
    if isinstance(compounds_per_year, str) or compounds_per_year == math.inf:
        _need(str(compounds_per_year).startswith(("contin", "inf")), 'compounds_per_year is a number, or "continuous".')
        return math.exp(_rate(annual_rate) * years)
    return (1 + _per_period(annual_rate, compounds_per_year)) ** (years * compounds_per_year)
