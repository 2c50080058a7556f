"""Number theory."""

import math
from random import Random

from abacist.eval.everyday.problem import Problem, exactly


def modular_power(random: Random) -> Problem:
    base, power, modulus = random.randint(11, 999), random.randint(200, 9999), _prime(random, 1000, 99_999)
    return exactly(f"What is the remainder when {base}^{power} is divided by {modulus}?", pow(base, power, modulus))


def largest_prime_factor(random: Random) -> Problem:
    primes = [_prime(random, 11, 99), _prime(random, 100, 999), _prime(random, 1000, 19_999)]
    return exactly(f"What is the largest prime factor of {math.prod(primes)}?", max(primes))


def modular_inverse(random: Random) -> Problem:
    number, modulus = random.randint(1000, 99_999), _prime(random, 100_000, 999_999)
    return exactly(
        f"What is the smallest positive integer n for which {number} * n leaves a remainder of 1 when divided by "
        f"{modulus}?",
        pow(number, -1, modulus),
    )


def divisor_sum(random: Random) -> Problem:
    number = random.randint(12, 120) * random.randint(2000, 40_000)
    small = [divisor for divisor in range(1, math.isqrt(number) + 1) if number % divisor == 0]
    return exactly(
        f"What is the sum of all the positive divisors of {number}, itself included?",
        sum({*small, *(number // divisor for divisor in small)}),
    )


def _prime(random: Random, low: int, high: int) -> int:
    while True:
        number = random.randint(low, high)
        if all(number % divisor for divisor in range(2, math.isqrt(number) + 1)):
            return number
