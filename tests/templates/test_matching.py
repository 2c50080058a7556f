"""Which built-in templates a question is offered. The questions are model-written."""

import pytest

from abacist.templates.matching import fitting
from abacist.templates.template import built_in

FITS = {
    "Monthly PAYMENT on a mortgage of 250,000 at 6.5％ over 30 years?": "loan_payment",
    "房贷100万元，年利率4.2%，30年等额本息，月供是多少？": "loan_payment",
    "$900 earns 4% compounded daily (365 times a year). What is it worth after 3 years?": "grow_with_interest",
    "How much must be invested at 5% compounded monthly to have $9,000 in 4 years?": "discount_to_today",
    "I save $150 at the start of each month at 6% interest. How much will I have in 8 years?": "savings_after_deposits",
    "每月存2000元，年利率3%，按月复利，10年后有多少钱？": "savings_after_deposits",
    "How much should I deposit each month at 4% interest to have $20,000 in 5 years?": "deposit_to_reach",
    "What is the present value of $500 a year for 12 years at a rate of 7%?": "payments_worth_today",
    "She retires with $400,000 earning 5%. How much can she withdraw each month for 25 years?": "payout_from_savings",
    "A $9,000 loan is repaid in 36 payments of $290. What annual rate is charged?": "find_apr_percent",
    "现金流 -1000, 300, 900 的内部收益率是多少？": "irr_percent",
    "I paid 500 on 2021-03-01 and got 640 on 2023-07-15. What is the XIRR?": "xirr_percent",
    "A 10-year $1,000 bond has a 6% coupon and yields 7%. What is its price?": "price_of_bond",
    "A 10-year bond with a 6% coupon sells for $930. What is its yield to maturity?": "find_yield_percent",
    "What is the chance that 252 daily returns of mean 0.05% and deviation 1.2% sum to over 15%?": "sum_chance",
    "日收益率均值为0.05%，标准差为1.2%，252个交易日的收益率之和超过15%的概率是多少？": "sum_chance",
    "日收益率服从均值0.05%、标准差1.2%的正态分布，求252天累计收益率大于15%的概率。": "sum_chance",
    "Bags have mean 5 and sd 1. What is the chance that the average of 40 is over 5.2?": "sample_mean_chance",
    "Scores are normal with mean 60 and sd 8. What is the chance of one over 70?": "normal_chance",
    "Heights are normal with mean 170 and standard deviation 8. How tall are the top 5%?": "normal_percentile",
    "A fair coin is tossed 12 times. What is the probability of at least 9 heads?": "binomial_chance",
    "A desk gets an average of 3 calls per hour. What is the chance of 5 calls in two hours?": "poisson_chance",
    "Find a 95% confidence interval for the mean, from 40 values with mean 12 and sd 3.": "mean_interval",
    "Of 400 voters 220 agree. Find a 90% confidence interval for the proportion.": "proportion_interval",
    "How many bags must be weighed to be 99% confident to within 2 g, if σ = 9 g?": "sample_size_for_mean",
    "The mean is claimed to be 50. For 30 items it was 48, with sd 5. What is the p-value?": "mean_test",
    "What is the annualised volatility of the fund?": "measure_volatility",
    "And its Sharpe ratio, with a risk-free rate of 2%?": "measure_sharpe",
    "What is its beta against the index?": "measure_beta",
    "Plot the cumulative returns.": "compound_returns",
    "Regress sales on advertising.": "fit_line",
    "Least-squares slope of (1, 2), (3, 5)?": "fit_line",
    "Give the QR factors of [[1, 2], [3, 4]].": "decompose",
    "Find the eigenvalues and eigenvectors of [[1, 2], [3, 4]].": "eigenvectors",
    "How many litres are in 13 gallons?": "convert_units",
}


def names(question):
    return [template.name for template in fitting(question, built_in())]


@pytest.mark.parametrize("question", FITS, ids=FITS.values())
def test_a_question_is_offered_only_what_fits(question):
    assert names(question) == [FITS[question]]


@pytest.mark.parametrize(
    "question",
    [
        "Is the square root of 2 irrational?",
        "Tom borrows 3 books and repays 2. How many has he?",
        "What is a Monte Carlo method?",
        "What is a confidence interval for a mean?",
        "Lucy has 4 rows of 6 chairs. How many chairs?",
        "Ann sharpens 3 pencils with her grammy, who buys 2 pounds of nuts. How many things is that?",
        "A $900 simple interest loan at 8% a year is repaid in one payment after 2 years. How large is it?",
        "Yeast grows by 30% an hour, with a carrying capacity of 900. How long does 5 take to reach 400?",
        "If 1 mile is 1.6 km, how many km are 30 miles?",
        "The risk-free rate is 3%, the market returns 9%, and a stock has a beta of 1.2. What should it return?",
    ],
)
def test_a_near_fit_is_not_offered(question):
    assert names(question) == []
