"""Number theory with bounded effort."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from abacist.solver.tree import Rational, TooLargeError, ratio

MAX_BITS = 13_000  # about 3,900 digits, which is just under what Python will print
_LARGEST_TRIAL_DIVISOR = 10_000
LARGEST_KNOWN_PRIME = (_LARGEST_TRIAL_DIVISOR - 1) ** 2  # a larger factor from `prime_powers` may be composite


def checked(value: Rational) -> Rational:
    if value.numerator.bit_length() > MAX_BITS or value.denominator.bit_length() > MAX_BITS:
        raise TooLargeError("a number is too large")
    return value.numerator if value.denominator == 1 else value


def whole_power(base: Rational, exponent: int) -> Rational:
    if (max(base.numerator.bit_length(), base.denominator.bit_length()) - 1) * abs(exponent) > MAX_BITS:
        raise TooLargeError("a number is too large")
    return checked(base**exponent if exponent >= 0 else ratio(1, base**-exponent))


def exact_root(value: int, index: int) -> int | None:
    if value < 2:
        return value
    if index >= value.bit_length():
        return None
    root = 1 << -(-value.bit_length() // index)
    while (better := ((index - 1) * root + value // root ** (index - 1)) // index) < root:
        root = better
    return root if root**index == value else None


@lru_cache(maxsize=4096)
def prime_powers(value: Rational) -> dict[int, int]:
    """The factors of a positive rational. A large one may be left composite."""
    if value.denominator != 1:
        return prime_powers(value.numerator) | {p: -k for p, k in prime_powers(value.denominator).items()}
    rest, powers = int(value), Counter[int]()
    for divisor in range(2, _LARGEST_TRIAL_DIVISOR):
        if divisor * divisor > rest:
            break
        while not rest % divisor:
            rest //= divisor
            powers[divisor] += 1
    times = 1
    for index in (2, 3, 5):
        while rest > _LARGEST_TRIAL_DIVISOR and (root := exact_root(rest, index)):
            rest, times = root, times * index
    if rest > 1:
        powers[rest] += times
    return dict(powers)


def divisors(value: int) -> list[int]:
    found = [1]
    for prime, times in prime_powers(abs(value)).items():
        if len(found) * times > 2000:
            raise TooLargeError("too many divisors")
        found = [divisor * prime**k for divisor in found for k in range(times + 1)]
    return sorted(found)


def exact_log(value: Rational, base: Rational) -> Rational | None:
    """The rational k with base^k = value, if there is one."""
    if value <= 0 or base <= 0 or base == 1:
        return None
    of_value, of_base = prime_powers(value), prime_powers(base)
    exponents = {ratio(of_value.get(prime, 0), times) for prime, times in of_base.items()}
    return exponents.pop() if len(exponents) == 1 and of_value.keys() <= of_base.keys() else None


def simplest_base(value: Rational) -> Rational:
    """The least number above 1 of which `value` is a whole power: 2 for 8 and for 1/4."""
    powers = prime_powers(value)
    times = math.gcd(*powers.values())
    base = math.prod(whole_power(prime, k // times) for prime, k in powers.items())
    return ratio(base) if base > 1 else ratio(1, base)


def content(values: Iterable[Rational]) -> Rational:
    """The largest positive rational that leaves each of them a whole number when divided out."""
    values = list(values)
    return ratio(math.gcd(*(v.numerator for v in values)), math.lcm(*(v.denominator for v in values))) or 1
