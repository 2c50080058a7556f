"""Probability and statistics."""

import math
import statistics
from random import Random

from abacist.eval.everyday.problem import Problem, listed, rounded


def binomial_tail(random: Random) -> Problem:
    shots, percent = random.randint(25, 90), random.randint(22, 78)
    least, p = round(shots * percent / 100) + random.randint(-3, 4), percent / 100
    return rounded(
        f"A player scores with {percent}% of her shots, each independently of the others. What is the probability "
        f"that she scores with at least {least} of {shots} shots?",
        sum(math.comb(shots, k) * p**k * (1 - p) ** (shots - k) for k in range(least, shots + 1)),
        places=4,
    )


def shared_value(random: Random) -> Problem:
    codes = random.randint(300, 5000)
    people = round(math.sqrt(codes) * random.uniform(0.7, 2))
    return rounded(
        f"Each of {people} people picks one of {codes} codes, uniformly and independently. What is the probability "
        "that at least two of them pick the same code?",
        1 - math.perm(codes, people) / codes**people,
        places=4,
    )


def poisson_tail(random: Random) -> Problem:
    mean = random.randint(65, 289) / 10
    most = round(mean) + random.randint(-3, 4)
    return rounded(
        f"The number of calls to a help desk in an hour has a Poisson distribution with mean {mean}. What is the "
        f"probability of more than {most} calls in an hour?",
        1 - sum(math.exp(-mean) * mean**k / math.factorial(k) for k in range(most + 1)),
        places=4,
    )


def defective_sample(random: Random) -> Problem:
    parts, faulty, drawn = random.randint(120, 300), random.randint(20, 45), random.randint(15, 30)
    found = max(round(drawn * faulty / parts) + random.randint(-1, 1), 1)
    return rounded(
        f"A crate of {parts} parts has {faulty} faulty ones. I draw {drawn} parts at random without replacement. "
        f"What is the probability that exactly {found} of them are faulty?",
        math.comb(faulty, found) * math.comb(parts - faulty, drawn - found) / math.comb(parts, drawn),
        places=4,
    )


def standard_deviation(random: Random) -> Problem:
    weights = [random.randint(200, 990) / 10 for _ in range(random.randint(9, 13))]
    return rounded(
        f"Some parcels weigh {listed(weights)} kg. What is the sample standard deviation of the weights in kg?",
        statistics.stdev(weights),
        places=3,
    )


def regression_slope(random: Random) -> Problem:
    xs, ys = _scatter(random)
    return rounded(
        f"A shop spent {listed(xs)} on advertising in successive weeks and sold {listed(ys)} items in those weeks. "
        "What is the slope of the least-squares line of items sold against spending?",
        statistics.linear_regression(xs, ys).slope,
        places=4,
    )


def correlation(random: Random) -> Problem:
    xs, ys = _scatter(random)
    return rounded(
        f"Some plants got {listed(xs)} ml of feed and grew {listed(ys)} mm, in the same order. What is the Pearson "
        "correlation between feed and growth?",
        statistics.correlation(xs, ys),
        places=4,
    )


def normal_between(random: Random) -> Problem:
    mean, deviation = random.randint(800, 2500), random.randint(67, 240)
    low, high = (round(mean + deviation * random.uniform(*z)) for z in ((-2, 0.2), (0.5, 2.2)))
    life = statistics.NormalDist(mean, deviation)
    return rounded(
        f"The life of a bulb is normally distributed with mean {mean} hours and standard deviation {deviation} "
        f"hours. What is the probability that a bulb lasts between {low} and {high} hours?",
        life.cdf(high) - life.cdf(low),
        places=4,
    )


def _scatter(random: Random) -> tuple[list[int], list[int]]:
    xs, slope = random.sample(range(10, 99), random.randint(7, 9)), random.uniform(0.8, 3)
    return xs, [round(70 + slope * x + random.uniform(-55, 55)) for x in xs]
