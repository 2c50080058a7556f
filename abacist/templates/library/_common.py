"""What every file of the library leans on. This text takes the place of their import of it."""

import math


class _Said(float):
    """A number that says what it is when it is printed, so that a wrong argument or a wrong function shows."""

    words = ""

    def __repr__(self) -> str:
        return f"{self:.12g} ({self.words})" if abs(self) < 1e9 else f"{float(self)!r} ({self.words})"


def _said(value: float, words: str) -> float:
    number = _Said(value + 0.0)  # never -0.0
    number.words = words
    return number


def _need(holds: object, advice: str) -> None:
    if not holds:
        raise ValueError(advice)


def _positive(**values: float) -> None:
    for name, value in values.items():
        _need(0 < value < math.inf, f"{name} must be above 0, and is {value}.")


def _whole(**values: float) -> None:
    for name, value in values.items():
        _need(value >= 0 and abs(value - round(value)) < 1e-9, f"{name} is a count, so it can't be {value}.")


def _rate(rate: float) -> float:
    _need(-1 < rate < 1, f"A rate is a decimal: {rate}% is {rate / 100:g}. For 100% or more, write the formula out.")
    return float(rate)


def _fraction(**values: float) -> None:
    for name, value in values.items():
        _need(0 <= value <= 1, f"{name} is a decimal from 0 to 1, and is {value}. For 95%, write 0.95.")


def _one_of(**values: object) -> str:
    """The name of the only one that is given."""
    given = [name for name, value in values.items() if value is not None]
    _need(len(given) == 1, f"Give exactly one of: {', '.join(values)}.")
    return given[0]


def _is_round(value: float) -> bool:
    """Whether it could be a number as a question gives it, and not one that was worked out."""
    return math.isclose(value, round(value, 7), rel_tol=1e-13, abs_tol=1e-15)


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.8g}%"
