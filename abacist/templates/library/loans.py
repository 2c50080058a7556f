"""Loans that are repaid in equal payments. Rates are decimals, as the system prompt has the model write them."""

import math

from abacist.templates.library._common import _need, _percent, _positive, _said, _whole
from abacist.templates.library._interest import _annuity, _break_even, _each, _per_period, _periods


def loan_payment(
    principal: float, annual_rate: float, years: float, payments_per_year: int = 12, paid_at: str = "end"
) -> float:
    """The equal payment that repays a loan. The principal is what is borrowed, after any down payment.

    Example: loan_payment(principal=..., annual_rate=..., years=..., payments_per_year=...)
    Words: loan, mortgage, borrow, lend, financed, financing, finances, amorti, 贷款, 房贷, 借款
        + payment, repayment, instal, each month, per month, a month, 月供, 还款, 每月
        + apr, interest, annual, a year, per year, per annum, yearly, compound, fixed, mortgage, 利率, % over, % for,
        term + %, percent, per cent
    Unless: simple interest, interest only, one time, minimum payment, how long, how many months, how many payments,
        afford, balance ... after, remaining balance, still owe, left to pay, 单利, 等额本金

    >>> round(loan_payment(200_000, 0.06, 30), 2), loan_payment(1200, 0, 1)
    (1199.1, 100 (the payment each month, 12 in all, on a loan of 1200 at 0% a year))
    """
    _positive(principal=principal)
    count = _periods(years, payments_per_year)
    payment = principal / _annuity(_per_period(annual_rate, payments_per_year), count, paid_at)
    terms = f"on a loan of {principal:.12g} at {_percent(annual_rate)} a year"
    return _said(payment, f"the payment each {_each(payments_per_year)}, {count} in all, {terms}")


def loan_interest(principal: float, annual_rate: float, years: float, payments_per_year: int = 12) -> float:
    """All the interest paid on a loan that is repaid in equal payments.

    Example: loan_interest(principal=..., annual_rate=..., years=..., payments_per_year=...)
    Words: loan, mortgage, borrow, lend, financed, financing, amorti, 贷款, 房贷
        + total interest, much interest, interest in total, interest in all, interest paid, total cost, cost of financ,
        does the interest, payments exceed, 总利息, 利息总, 多少利息
        + payment, repa, instal, mortgage, amorti, 还款, 月供 + %, percent, per cent
    Unless: simple interest, interest only, 单利, 等额本金

    >>> round(loan_interest(200_000, 0.06, 30))
    231676
    """
    paid = loan_payment(principal, annual_rate, years, payments_per_year) * _periods(years, payments_per_year)
    return _said(paid - principal, f"the interest alone; with the principal, the payments total {paid:.2f}")


def loan_balance(
    principal: float, annual_rate: float, full_term_years: float, payments_made: int, payments_per_year: int = 12
) -> float:
    """What is still owed on a loan after some of its equal payments.

    Example: loan_balance(principal=..., annual_rate=..., full_term_years=..., payments_made=...)
    Words: loan, mortgage, borrow, lend, financed, amorti, 贷款, 房贷
        + balance ... after, remaining balance, is the balance, still owe, outstanding, left to pay, remain, payoff,
        剩余, 还欠 + payment, repa, instal, mortgage, amorti, 还款, 月供 + %, percent, per cent
    Unless: simple interest, 等额本金

    >>> round(loan_balance(200_000, 0.06, 30, 120)), round(loan_balance(5000, 0.09, 2, 24), 6)
    (167371, 0.0)
    """
    payment = loan_payment(principal, annual_rate, full_term_years, payments_per_year)
    count = _periods(full_term_years, payments_per_year)
    _whole(payments_made=payments_made)
    _need(payments_made <= count, f"The loan has only {count} payments.")
    owed = payment * _annuity(_per_period(annual_rate, payments_per_year), count - payments_made)
    return _said(owed, f"still owed after {payments_made:g} of {count} payments of {payment:.2f}")


def payments_to_repay(principal: float, annual_rate: float, payment: float, payments_per_year: int = 12) -> int:
    """How many payments of a given size clear a debt with interest.

    Example: payments_to_repay(principal=..., annual_rate=..., payment=..., payments_per_year=...)
    Words: loan, mortgage, borrow, debt, credit card, owe, 贷款, 欠款
        + how many months, how many payments, how many years, how long, number of payments, 多少个月, 多久
        + apr, interest, annual, a year, 利率 + pay, pays, payment, paying, repa, 还 + %, percent, per cent
    Unless: simple interest

    >>> payments_to_repay(200_000, 0.06, 1200), payments_to_repay(1000, 0, 300)
    (360, 4)
    """
    _positive(principal=principal, payment=payment)
    rate = _per_period(annual_rate, payments_per_year)
    _need(payment > principal * rate, "The payment doesn't cover the interest, so the debt is never repaid.")
    exact = -math.log1p(-principal * rate / payment) / math.log1p(rate) if rate else principal / payment
    return math.ceil(exact - 1e-9)


def find_apr_percent(*, principal: float, payment: float, years: float, payments_per_year: int = 12) -> float:
    """The yearly rate (APR) at which equal payments repay an amount.

    Example: find_apr_percent(principal=..., payment=..., years=..., payments_per_year=...)
    Words: loan, mortgage, borrow, lend, financed, annuity, 贷款 + payments, instal, a month, per month, 月供, 每月
        + what interest rate, what annual, what rate, what apr, is the interest rate, is the apr, is the annual,
        find the interest rate, find the apr, implied, 利率是多少
    Unless: simple interest, %

    >>> round(find_apr_percent(principal=200_000, payment=1199.10, years=30), 4)
    6.0
    """
    _positive(principal=principal, payment=payment)
    count = _periods(years, payments_per_year)
    rate = _break_even(lambda rate: payment * _annuity(rate, count) - principal, low=-0.05)
    return _said(100 * rate * payments_per_year, f"percent a year, compounded each {_each(payments_per_year)}")
