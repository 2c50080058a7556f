"""What the files about money lean on."""

import math
from collections.abc import Callable

from abacist.templates.library._common import _is_round, _need, _positive, _rate


def _per_period(annual_rate: float, per_year: float) -> float:
    _positive(times_a_year=per_year)
    was_divided = annual_rate < 0.02 and not _is_round(annual_rate) and _is_round(per_year * annual_rate)
    _need(not was_divided, f"Give the rate for a whole year, {per_year * annual_rate:g}. The function divides it.")
    return _rate(annual_rate) / per_year


def _periods(years: float, per_year: float) -> int:
    _positive(years=years)
    _need(years <= 100, f"Give the term in years and the rate for a whole year. {years} looks like months.")
    count = round(years * per_year)
    _need(count and abs(count - years * per_year) < 0.1, f"{years} years don't hold a whole number of payments.")
    return count


def _annuity(rate: float, count: float, paid_at: str = "end") -> float:
    """What 1 each period is worth now."""
    _need(paid_at in ("end", "start", "beginning"), 'paid_at is "end" or "start", of each period.')
    at_end = -math.expm1(-count * math.log1p(rate)) / rate if rate else count
    return at_end if paid_at == "end" else at_end * (1 + rate)


def _each(per_year: float) -> str:
    names = {1: "year", 2: "half-year", 4: "quarter", 12: "month", 26: "fortnight", 52: "week", 365: "day"}
    return names.get(round(per_year), "period")


def _break_even(surplus: Callable[[float], float], low: float = -0.5, high: float = 100) -> float:
    """The rate at which a surplus is zero."""
    _need(
        (surplus(low) < 0) != (surplus(high) < 0), "No rate fits these amounts. Check which is paid and which received."
    )
    for _ in range(100):
        middle = (low + high) / 2
        low, high = (middle, high) if (surplus(middle) < 0) == (surplus(low) < 0) else (low, middle)
    return round(low, 14) + 0.0
