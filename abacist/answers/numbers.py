"""Read and compare plain numbers exactly. Most answers are such, and need no SymPy."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from abacist.answers.units import Unit, conversions, split_unit
from abacist.answers.wording import with_digits

THOUSANDS = r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}"

_DECIMAL = re.compile(
    rf"(?=\.?\d)(?P<whole>{THOUSANDS}|[1-9]\d{{0,2}}(?: \d{{3}})+|\d*)(?:\.(?P<places>\d*))?"
    r"(?:[eE](?P<power>[-+]?\d{1,3})| ?(?:\\cdot|\*) ?10\^(?:\{(?P<braced>[-+]?\d{1,3})\}|(?P<bare>\d{1,3})))?"
)
_REPEATING = re.compile(r"(\d*)\.(\d*)(?:\\(?:overline|bar|dot) ?\{?(\d+)\}?|\((\d+)\)|(\d)\5\5+ ?(?:\.\.|\\l?dots))")
_FRACTION = re.compile(r"(?:(\d+)(?: and | ?(?=\\)| ))?(?:\\frac ?\{ ?(-?\d+) ?\} ?\{ ?(\d+) ?\}|(\d+)/(\d+))")

MIN_PLACES = 6  # of a decimal that stands for a longer number
FLOAT_DIGITS = 15  # from here on, a decimal's last digits may be a float's noise


@dataclass(frozen=True)
class Quantity:
    value: Fraction
    unit: Unit = Unit()  # noqa: RUF009
    places: int = 0  # as written, if it is a decimal
    last_place: Fraction = Fraction(0)  # what a 1 in the last of those places is worth
    goes_on: bool = False  # it ends in dots, so it may be cut short and not rounded

    def times(self, factor: Fraction | int) -> "Quantity":
        return replace(self, value=self.value * factor, last_place=self.last_place * max(factor, -factor))

    def stands_for(self, exact: Fraction, min_places: int) -> bool:
        """Whether this decimal is `exact` rounded to many places, or as a float would print it."""
        if self.places < min(3, min_places):
            return False
        error, digits = abs(self.value - exact), abs(self.value) / self.last_place
        if digits >= 10 ** (FLOAT_DIGITS - 1) and error <= abs(exact) / 10**12:
            return True
        is_fine = self.places >= min_places and self.last_place < 1 and digits >= 10 ** (min_places // 2)
        return is_fine and error <= self.last_place / (1 if self.goes_on else 2)


def read_quantity(text: str) -> Quantity | None:
    """The number, with any unit, that `text` in standard spelling is. None if it is anything else."""
    text, is_negative = re.subn(r"(?i)^(?:negative |minus |负)", "", text)
    number, unit = split_unit("-" * is_negative + with_digits(text))
    magnitude = _read_magnitude(re.sub(r"^[-+] ?", "", number))
    return magnitude and replace(magnitude, unit=unit).times(-unit.scale if number[0] == "-" else unit.scale)


def same_quantity(answer: Quantity, gold: Quantity, tolerance: float = 0, min_places: int = MIN_PLACES) -> bool:
    for factor in conversions(answer.unit, gold.unit):
        given = answer.times(factor)
        if abs(given.value - gold.value) <= Fraction(str(tolerance)):
            return True
        if given.stands_for(gold.value, min_places) or gold.stands_for(given.value, min_places):
            return True
    return False


def _read_magnitude(text: str) -> Quantity | None:
    if decimal := _DECIMAL.fullmatch(text):
        places = decimal["places"] or ""
        last_place = Fraction(10) ** (int(decimal["power"] or decimal["braced"] or decimal["bare"] or 0) - len(places))
        digits = int(re.sub("[, ]", "", decimal["whole"]) + places)
        return Quantity(digits * last_place, places=len(places), last_place=last_place)
    if repeating := _REPEATING.fullmatch(text):
        whole, fixed, period = repeating[1], repeating[2], repeating[3] or repeating[4] or repeating[5]
        return Quantity((int(f"0{whole}{fixed}") + Fraction(int(period), 10 ** len(period) - 1)) / 10 ** len(fixed))
    if (cut := re.fullmatch(r"(.*\.\d\d+) ?(?:\.\.+|\\[lc]?dots)", text)) and (start := _read_magnitude(cut[1])):
        return replace(start, goes_on=True)
    if (fraction := _FRACTION.fullmatch(text)) and (bottom := int(fraction[3] or fraction[5])):
        return Quantity(int(fraction[1] or 0) + Fraction(int(fraction[2] or fraction[4]), bottom))
    return None
