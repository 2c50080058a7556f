"""The built-in templates, against values that are worked out another way. This code is ours, so it may run here."""

import ast
import datetime
import inspect
import itertools
import math
import random
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from abacist.templates.template import LIBRARY, built_in

SOURCES = list(dict.fromkeys(template.source for template in built_in()))
RNG = np.random.default_rng(0)
MARKET = pd.Series(RNG.normal(0.0004, 0.01, 300))
TABLE = pd.DataFrame({"Return": 1.3 * MARKET + RNG.normal(0, 0.005, 300), "Market": MARKET})
DOCTESTS = """
import doctest
for name in {names}:
    test = doctest.DocTestParser().get_doctest(globals()[name].__doc__, dict(globals()), name, None, 0)
    assert test.examples and not doctest.DocTestRunner().run(test).failed, name
"""


class Library:
    """Every file in one namespace, as a long chat has them."""

    def __init__(self):
        self.df = TABLE
        for source in SOURCES:
            exec(source, vars(self))


f = Library()


def balance(start, rate, periods, each, at_start=False):
    for _ in range(periods):
        start = (start + each) * (1 + rate) if at_start else start * (1 + rate) + each
    return start


def test_every_docstrings_examples_pass_in_the_sandbox(docker_sandbox):
    for source in SOURCES:
        names = [template.name for template in built_in() if template.source == source]
        result = docker_sandbox.run(source + DOCTESTS.format(names=names))
        assert (result.status, result.stdout, result.stderr) == ("ok", "", "")


@pytest.mark.parametrize("template", built_in(), ids=lambda template: template.name)
def test_an_offer_is_short_and_fits_its_function_and_has_no_number_to_copy(template):
    assert template.example and len(template.offer) < 280
    call = ast.parse(template.example, mode="eval").body
    inspect.signature(getattr(f, template.name)).bind(*call.args, **{each.arg: each for each in call.keywords})
    assert not re.search(r"=\W*\d", template.example)


def test_no_file_takes_anothers_names_or_loads_a_library_when_it_is_defined():
    nodes = [node for path in LIBRARY.glob("*.py") for node in ast.parse(path.read_text(encoding="utf-8")).body]
    names = [node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    names += [node.targets[0].id for node in nodes if isinstance(node, ast.Assign)]
    assert Counter(names).most_common(1)[0][1] == 1
    imports = " ".join(ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
    assert not [name for name in ("numpy", "scipy", "sympy", "pandas", "pint") if name in imports]


@pytest.mark.parametrize(("rate", "paid_at"), [(0, "end"), (0.0725, "end"), (0.0725, "start")])
def test_annuities_agree_with_a_ledger(rate, paid_at):
    def ledger(start, each):
        return balance(start, rate / 4, 28, each, paid_at == "start")

    terms = {"annual_rate": rate, "years": 7, "paid_at": paid_at}
    saved = f.savings_after_deposits(deposit=130, deposits_per_year=4, start_amount=900, **terms)
    assert saved == pytest.approx(ledger(900, 130))
    assert ledger(900, f.deposit_to_reach(goal=8000, deposits_per_year=4, start_amount=900, **terms)) == pytest.approx(
        8000
    )
    assert ledger(f.payments_worth_today(payment=130, payments_per_year=4, **terms), -130) == pytest.approx(0, abs=1e-7)
    assert ledger(8000, -f.payout_from_savings(savings=8000, payouts_per_year=4, **terms)) == pytest.approx(0, abs=1e-7)
    assert ledger(8000, -f.loan_payment(8000, payments_per_year=4, **terms)) == pytest.approx(0, abs=1e-7)


def test_loans_and_sums_agree_with_a_ledger():
    payment = f.loan_payment(9000, 0.09, 4)
    assert f.loan_balance(9000, 0.09, 4, 17) == pytest.approx(balance(9000, 0.0075, 17, -payment))
    assert f.find_apr_percent(principal=9000, payment=payment, years=4) == pytest.approx(9)
    count = f.payments_to_repay(9000, 0.09, 300)
    assert balance(9000, 0.0075, count - 1, -300) > 0 > balance(9000, 0.0075, count, -300)
    terms = {"annual_rate": 0.09, "years": 4}
    assert f.grow_with_interest(principal=5, compounds_per_year=12, **terms) == pytest.approx(balance(5, 0.0075, 48, 0))
    today = f.discount_to_today(future_amount=5, compounds_per_year="continuous", **terms)
    assert balance(today, 0.36 / 10**5, 10**5, 0) == pytest.approx(5, rel=1e-5)


def test_investments_agree_with_their_discounted_cash_flows():
    def worth(flows, rate):
        return sum(flow / (1 + rate) ** period for period, flow in enumerate(flows, 1))

    coupons, bond = [25] * 11 + [1025], {"coupon_rate": 0.05, "years": 6, "coupons_per_year": 2}
    price = worth(coupons, 0.04)
    assert f.price_of_bond(face_value=1000, yield_rate=0.08, **bond) == pytest.approx(price)
    assert f.find_yield_percent(price=price, face_value=1000, **bond) == pytest.approx(8)
    slope = (worth(coupons, 0.04 - 1e-7) - price) / 2e-7 / price
    assert f.duration_of_bond(yield_rate=0.08, **bond) == pytest.approx(slope * 1.04, rel=1e-5)
    assert f.irr_percent(cost_now=price, receipts=coupons) == pytest.approx(4)
    assert f.net_present_value(cost_now=-900, receipts=coupons, rate=0.04) == pytest.approx(price - 900)
    dividends = [2 * 1.15 ** min(year, 3) * 1.03 ** max(year - 3, 0) for year in range(1, 900)]
    stages = {"required_return": 0.1, "growth": 0.03, "early_growth": 0.15, "early_years": 3}
    for first in ({"current_dividend": 2}, {"next_dividend": 2.3}):
        assert f.value_from_dividends(**first, **stages) == pytest.approx(worth(dividends, 0.1))
    rate = f.xirr_percent(paid={"2020-01-01": 90, datetime.date(2020, 3, 1): 30}, received={"2021-01-01": 110}) / 100
    assert 90 * (1 + rate) ** (366 / 365) + 30 * (1 + rate) ** (306 / 365) == pytest.approx(110)
    payoff = integrate.quad(lambda z: max(50 * math.exp(0.005 + 0.3 * z) - 55, 0) * stats.norm.pdf(z), 0, 9)[0]
    call = f.black_scholes(kind="call", spot=50, strike=55, years=1, rate=0.05, volatility=0.3)
    assert call == pytest.approx(payoff * math.exp(-0.05), rel=1e-6)


def test_counts_agree_with_sums_of_scipys_masses():
    rng = random.Random(0)
    laws = [
        (stats.binom(14, 0.3), lambda **count: f.binomial_chance(trials=14, chance_each=0.3, **count)),
        (stats.poisson(4.5), lambda **count: f.poisson_chance(mean_count=4.5, **count)),
        (stats.geom(0.2), lambda **count: f.geometric_chance(chance_each=0.2, **count)),
        (
            stats.hypergeom(40, 15, 14),
            lambda **count: f.hypergeometric_chance(population=40, marked=15, drawn=14, **count),
        ),
    ]
    counts = np.arange(300)
    for (law, chance), _ in itertools.product(laws, range(12)):
        k = rng.randint(1, 13)
        events = {"exactly": counts == k, "at_least": counts >= k, "at_most": counts <= k}
        for name, event in (events | {"more_than": counts > k, "fewer_than": counts < k}).items():
            assert chance(**{name: k}) == pytest.approx(law.pmf(counts)[event].sum(), rel=1e-9)
        assert chance(more_than=0, at_most=k) == pytest.approx(law.pmf(counts)[1 : k + 1].sum())


def test_measures_agree_with_scipy():
    law, terms = stats.norm(8, 2 / 6), {"mean": 8, "sd": 2, "sample_size": 36}
    assert f.sample_mean_chance(**terms, above=7.5, below=8.1) == pytest.approx(law.cdf(8.1) - law.cdf(7.5))
    assert f.sample_mean_chance(**terms, outside=(7.5, 8.1)) == pytest.approx(law.sf(8.1) + law.cdf(7.5))
    assert f.sample_mean_chance(**terms, between=(12, 13)) == pytest.approx(law.sf(12), rel=1e-6, abs=0)
    assert "check the units" in repr(f.sample_mean_chance(**terms, above=12))
    cutoff = f.sum_percentile(mean_of_each=8, sd_of_each=2, count=9, percent_above=90)
    assert cutoff == pytest.approx(stats.norm(72, 6).isf(0.9))
    assert f.uniform_chance(low=3, high=11, above=9) == pytest.approx(stats.uniform(3, 8).sf(9))
    assert f.exponential_chance(mean=7, above=15) == pytest.approx(stats.expon(scale=7).sf(15))
    assert f.exponential_cutoff(mean=7, fraction_above=0.1) == pytest.approx(stats.expon(scale=7).isf(0.1))


@pytest.mark.parametrize("alternative", ["less", "greater", "two-sided"])
def test_tests_agree_with_scipy(alternative):
    a, b, side = [5.1, 6.3, 4.8, 7.2, 5.9], [4.2, 5.0, 3.1, 6.6, 4.4, 3.9], {"alternative": alternative}
    assert f.mean_test(claimed_mean=5, data=a, **side)["p_value"] == pytest.approx(
        stats.ttest_1samp(a, 5, **side).pvalue
    )
    groups = {"means": (np.mean(a), np.mean(b)), "sds": (np.std(a, ddof=1), np.std(b, ddof=1)), "ns": (5, 6)}
    for method in ("welch", "pooled"):
        expected = stats.ttest_ind(a, b, equal_var=method == "pooled", **side).pvalue
        assert f.two_means_test(**groups, method=method, **side)["p_value"] == pytest.approx(expected)


def test_intervals_and_counted_tests_agree_with_scipy():
    a, b, table = [5.1, 6.3, 4.8, 7.2, 5.9], [4.2, 5.0, 3.1], [[12, 30], [25, 19]]
    interval = f.mean_interval(data=[*a, None], confidence=0.9)
    assert (interval["lower"], interval["upper"]) == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval(0.9))
    assert f.anova_test(groups=[a, b, a[:2]])["p_value"] == pytest.approx(stats.f_oneway(a, b, a[:2]).pvalue)
    expected = pytest.approx(stats.chi2_contingency(table, correction=False).pvalue)
    assert f.independence_test(counts=table)["p_value"] == expected
    assert f.two_proportions_test(successes=(12, 25), ns=(42, 44), alternative="different")["p_value"] == expected
    expected = pytest.approx(stats.chisquare([28, 52], [20, 60]).pvalue)
    assert f.goodness_of_fit_test(observed=[28, 52], expected=[1, 3])["p_value"] == expected
    assert (
        f.proportion_test(claimed_proportion=0.25, successes=28, n=80, alternative="different")["p_value"] == expected
    )


def test_return_and_risk_agree_with_pandas():
    returns, daily = TABLE["Return"], {"periods_per_year": 252}
    prices = pd.concat([pd.Series([50.0]), 50 * (1 + returns).cumprod()], ignore_index=True)
    for series in ({"returns": prices.pct_change()}, {"prices": prices}):
        assert f.measure_volatility(**series, **daily) == pytest.approx(returns.std() * 252**0.5)
        sharpe = (returns.mean() * 252 - 0.02) / (returns.std() * 252**0.5)
        assert f.measure_sharpe(**series, **daily, annual_risk_free=0.02) == pytest.approx(sharpe)
        assert f.measure_annual_return(**series, **daily) == pytest.approx((prices[300] / 50) ** (252 / 300) - 1)
        assert f.measure_drawdown(**series) == pytest.approx((1 - prices / prices.cummax()).max())
        assert f.compound_returns(**series).tolist() == pytest.approx((prices / 50 - 1).tolist())
    fit = stats.linregress(MARKET[5:], returns[5:])
    expected = pytest.approx([fit.slope, fit.intercept, fit.rvalue**2])
    assert list(f.measure_beta(asset_returns=returns[5:], market_returns=MARKET).values()) == expected
    line = f.fit_line(x=MARKET, y=returns.where(returns.index >= 5))
    assert [line[0], line.intercept, line["r_squared"]] == expected
    mixed = f.measure_portfolio_sd(weights=[0.3, 0.7], sds=TABLE.std(), correlation=returns.corr(MARKET))
    assert mixed == pytest.approx((TABLE @ [0.3, 0.7]).std())


def test_simulated_returns_agree_with_the_lognormal():
    chance = f.simulate_returns(0.004, 0.03, 36, total_return=0.25)["chance_above_threshold"]
    assert chance == pytest.approx(stats.norm(36 * (0.004 - 0.03**2 / 2), 0.18).sf(math.log(1.25)), abs=0.01)


@pytest.mark.parametrize(
    ("call", "value"),
    [
        ((1, "mile", "km"), 1.609344),
        ((2500, "cm3", "liters"), 2.5),
        ((60, "miles per hour", "ft/s"), 88),
        ((-40, "°F", "Celsius"), -40),
        ((1, "acre", "square feet"), 43_560),
        ((3, "亩", "平方米"), 2000),
        ((5, "斤", "千克"), 2.5),
        ((1, "gallon", "fl oz"), 128),
    ],
)
def test_units_agree_with_their_definitions(call, value):
    assert f.convert_units(*call) == pytest.approx(value, rel=1e-5)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ("loan_payment(572000, 0.045 / 12, 15 * 12)", "looks like months"),
        ("loan_balance(150000, 0.07 / 12, 20, 24)", "for a whole year, 0.07"),
        ("payments_to_repay(9000, 0.13 / 12, 300)", "for a whole year, 0.13"),
        ("loan_interest(150000, 7, 20)", "7% is 0.07"),
        ("irr_percent([100, 60, 60])", "cost_now"),
        ("irr_percent(cost_now=100, receipts=[-100, 60, 60])", "in the receipts too"),
        ("periods_to_reach(100, 50, 0.1)", "the rate is negative"),
        ("simulate_returns(0.05, 1.4, 125)", "1.4% is 0.014"),
        ("simulate_returns(0.05, 0.012, 252)", "0.05% a day is 0.0005"),
        ("simulate_returns(0.0005, 0.012, 25, threshold=0.15)", "as total_return"),
        ("normal_chance(mean=0, sd=1)", "exactly one of: above, below"),
        ("normal_chance(mean=0, sd=1, above=2, below=-2)", "outside="),
        ("sample_mean_chance(mean=5, sd=2 / 60**0.5, sample_size=60, above=5)", "scaled for 60 values already"),
        ("normal_chance(mean=0, sd=1, below=True)", "is a number"),
        ("normal_percentile(mean=0, sd=1, percentile=0.9)", "write 95"),
        ("binomial_chance(trials=10, chance_each=30, exactly=2)", "from 0 to 1"),
        ("binomial_chance(trials=10, chance_each=0.3, k=2)", "Give exactly, at_least"),
        ("proportion_interval(successes=0.4, n=50, confidence=0.95)", "is a count"),
        ("mean_interval(mean=1, sample_sd=1, n=9, confidence=0.05)", "such as 0.95"),
        ("independence_test(counts=[[1, 2, 3], [4, 5, 9]])", "holds totals"),
        ("measure_volatility(returns=[101, 102, 99], periods_per_year=252)", "look like prices"),
        ("measure_volatility(returns=100 * df['Return'], periods_per_year=252)", "look like percentages"),
        ("measure_drawdown(prices=df['Return'])", "give them as returns"),
        ("fit_line(x=[1, 2, 3], y=[1, 2])", "equally long"),
        ("convert_units(1, 'kg', 'm')", "Can't convert"),
        ("convert_units(60, 'rpm', 'Hz')", "revolution/second"),
    ],
)
def test_a_slip_is_named(call, advice):
    with pytest.raises(ValueError, match=advice):
        eval(call, vars(f))


def test_a_result_says_what_it_is_and_still_works_as_a_number():
    payment = f.loan_payment(1200, 0, 1)
    assert str(payment).startswith("100 (the payment each month")
    assert (f"{payment:.2f}", repr(payment * 2), np.array([payment]).dtype) == ("100.00", "200.0", float)


@pytest.mark.filterwarnings("error")
def test_a_search_that_leaves_the_domain_is_quiet():
    (root,) = f.find_roots(lambda w: 34 - 5 * w - np.log(w))
    assert 5 * root + math.log(root) == pytest.approx(34)


def test_a_series_may_come_first_without_its_name_unless_it_looks_like_prices():
    assert f.measure_volatility([0.01, -0.01, 0.03], periods_per_year=4) == pytest.approx(0.04)
    with pytest.raises(ValueError, match="prices="):
        f.measure_volatility([100, 101, 99], periods_per_year=4)
