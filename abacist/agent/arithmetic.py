"""Tell whether a reply rests on arithmetic that a model can't be trusted to do in its head."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

HARD_DIGITS = 4
MANY_NUMBERS = 9

_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?")
_ROUNDED = re.compile(r"(?:≈|\\approx|approximately|about|roughly|约)\D{0,12}\d+\.\d", re.IGNORECASE)
_POWER_OF_TEN = re.compile(r"\d ?(?:\\times|\\cdot|[×x*]) ?10 ?(?:\^|\*\*|[⁰¹²³⁴-⁹⁻])|\d[eE][+-]?\d")
_ONE_VALUE = re.compile(r"(?:[^=\d]*=)?[^\w-]*(-?)\W?([\d.,]+)(?: ?/ ?(\d+))?(?:[^\d^√π]*)")


def looks_guessed(question: str, prose: str, earlier: Iterable[str] = ()) -> bool:
    """For a reply made without tools: did it work with long or rounded numbers, or with very many?"""
    given, written = numbers_in(question), numbers_in(prose)
    new = set(written).difference(given, *map(numbers_in, earlier))
    return (
        any(len(digits_of(number)) >= HARD_DIGITS for number in new)
        or has_long_number(question)
        or len(given) >= MANY_NUMBERS
        or bool(new and (_ROUNDED.search(prose) or _POWER_OF_TEN.search(prose)))
    )


def has_long_number(question: str) -> bool:
    return any(len(digits_of(number)) > HARD_DIGITS for number in numbers_in(question))


def strays_from(answer: str, sources: Iterable[str], digits: int = HARD_DIGITS) -> bool:
    """For a reply made after tools: does its answer hold a long number that none of the sources shows?"""
    shown = {digits_of(number) for source in sources for number in numbers_in(source)}
    values = numbers_in(re.sub(r"10 ?\^\W{0,3}\d+|(?<=\d)[eE][+-]?\d+|(?<=[A-Za-z}])\^\W?[23]", "", answer))
    long = [each for each in map(digits_of, values) if len(each) >= digits]
    return not all(any(_rounds_to(full, short) for full in shown) for short in long)


def moves_the_point(answer: str, result: str) -> bool:
    """Whether a bare answer has a long result's digits at another scale. A model copies long numbers badly."""
    if not all(re.fullmatch(r"-?\\?\$?[\d,]+(?:\.\d+)?", text) for text in (answer, result)):
        return False
    given, shown = only_value(answer), only_value(result)
    is_copy = has_long_number(answer) and not strays_from(answer, [result])
    return bool(given and shown and is_copy and abs(shown) >= 1000 and not math.isclose(given, shown, rel_tol=0.5))


def is_precise(answer: str) -> bool:
    """Whether it has a decimal or a long number, which nobody knows without working it out."""
    return any(len(digits_of(number)) >= HARD_DIGITS or number != int(number) for number in numbers_in(answer))


def only_value(answer: str) -> float | None:
    """The value of an answer that is one number or fraction, perhaps with a unit."""
    if not (match := _ONE_VALUE.fullmatch(answer)) or len(numbers := numbers_in(match[2])) != 1:
        return None
    return float(f"{match[1]}{numbers[0]}") / (float(match[3] or 1) or math.nan)


def numbers_in(text: str) -> list[Decimal]:
    plain = re.sub(r"\{,\}|,\\!|\\,", ",", unicodedata.normalize("NFKC", text))
    return [Decimal(match.replace(",", "")) for match in _NUMBER.findall(plain)]


def digits_of(number: Decimal) -> str:
    """Significant digits alone, so that 0.2489 and 24.89% are alike."""
    return "".join(map(str, number.as_tuple().digits)).strip("0")


def _rounds_to(full: str, short: str) -> bool:
    length = min(len(short), 30)
    padded = full.ljust(length + 1, "0")
    floor = int(padded[:length])
    return int(short[:length]) in (floor, floor + (padded[length] >= "5"))
