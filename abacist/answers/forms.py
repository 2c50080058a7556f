"""Judge the form of an answer whose value is right, so that the question's own expression doesn't pass for one."""

import math
import re
from collections import Counter
from fractions import Fraction

from abacist.answers.numbers import read_quantity
from abacist.answers.units import split_unit


def same_form(answer: str, gold: str) -> bool:
    """Whether the answer is a number in lowest terms, or is made of the gold answer's own parts in any order."""
    if read_quantity(answer):
        fraction = re.search(r"(\d+) ?(?:\} ?\{|/) ?(\d+)", answer)
        return not fraction or math.gcd(*map(int, fraction.groups())) == 1 < int(fraction[2])
    return not read_quantity(gold) and _parts(split_unit(answer)[0]) == _parts(split_unit(gold)[0])


def bounds(region: str) -> set[str]:
    """What a region is written with, but for the variable and the signs that only one notation for it has."""
    return {part for part in _parts(region) if not re.fullmatch(r"[a-z]|\\(?:in|infty|cup|mathbb|setminus|.e)", part)}


def _parts(text: str) -> Counter[str]:
    """Its numbers, letters and functions. 0.5x, x/2 and \\frac{1}{2}x all have the same."""
    found: list[str] = []
    for part in re.findall(r"\d*\.\d+|\d+|\\[a-z]+|[a-z!|]", text.lower().replace(r"\exp", "e")):
        found += map(str, Fraction(part).as_integer_ratio()) if part[-1].isdigit() else [part]
    return Counter(part for part in found if part not in ("0", "1", r"\frac", r"\cdot", r"\div"))
