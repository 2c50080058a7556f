"""Loans, savings and investments."""

from random import Random

from abacist.eval.everyday.problem import Problem, bisect, listed, rounded


def loan_payment(random: Random) -> Problem:
    loan, percent, years = random.randrange(80_000, 700_000, 50), random.randint(250, 899) / 100, random.randint(10, 30)
    rate = percent / 1200
    return rounded(
        f"I borrow ${loan:,} at {percent}% a year, compounded monthly, and repay it in equal monthly payments over "
        f"{years} years. What is the monthly payment in dollars?",
        loan * rate / (1 - (1 + rate) ** (-12 * years)),
        places=2,
    )


def internal_rate_of_return(random: Random) -> Problem:
    returns = [random.randrange(1000, 9000, 10) for _ in range(random.randint(4, 6))]
    cost = int(round(sum(returns) * random.uniform(0.5, 0.85), -1))
    return rounded(
        f"A project costs ${cost} now and returns these amounts at the ends of the next {len(returns)} years: "
        f"{listed(returns)}. What is its internal rate of return, as a percentage?",
        100 * bisect(lambda rate: cost - _present_value(returns, rate), 0, 5),
        places=2,
        unit="%",
    )


def savings_plan(random: Random) -> Problem:
    deposit, percent, years = random.randrange(75, 1500, 5), random.randint(150, 799) / 100, random.randint(6, 35)
    rate = percent / 1200
    return rounded(
        f"At the end of every month I put ${deposit} into an empty account that pays {percent}% a year, compounded "
        f"monthly. How many dollars are in it just after the last deposit of {years} years?",
        deposit * ((1 + rate) ** (12 * years) - 1) / rate,
        places=2,
    )


def net_present_value(random: Random) -> Problem:
    returns = [random.randrange(4000, 40_000, 50) for _ in range(random.randint(5, 7))]
    cost, percent = int(round(sum(returns) * random.uniform(0.4, 0.8), -2)), random.randint(35, 129) / 10
    return rounded(
        f"A machine costs ${cost} today and saves these amounts at the ends of the next {len(returns)} years: "
        f"{listed(returns)}. At a discount rate of {percent}% a year, what is its net present value in dollars?",
        _present_value(returns, percent / 100) - cost,
        places=2,
    )


def _present_value(amounts: list[int], rate: float) -> float:
    return sum(amount / (1 + rate) ** year for year, amount in enumerate(amounts, start=1))
