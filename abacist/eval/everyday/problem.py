"""What each kind of question is made with."""

from collections.abc import Callable, Iterable
from random import Random
from typing import NamedTuple


class Problem(NamedTuple):
    text: str
    gold: str
    tolerance: float


Kind = Callable[[Random], Problem]


def exactly(text: str, answer: int) -> Problem:
    return Problem(f"{text} Give the exact integer.", str(answer), 0)


def rounded(text: str, answer: float, places: int, unit: str = "") -> Problem:
    tolerance = f"{10**-places:.{places}f}"
    asked = f"{text} Give {places} decimal places (within {tolerance} counts as right)."
    return Problem(asked, f"{answer:.{places + 2}f}{unit}", float(tolerance))


def listed(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))


def bisect(rising: Callable[[float], float], low: float, high: float) -> float:
    """Where a function that is negative at `low` and positive at `high` crosses zero."""
    for _ in range(100):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return low
