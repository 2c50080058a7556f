"""Part a value from its unit. A unit may be left out, but two that are both given must agree."""

import re
from dataclasses import dataclass
from fractions import Fraction

_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SCALES |= {"lakh": 10**5, "crore": 10**7, "bn": 10**9, "千": 10**3, "万": 10**4, "百万": 10**6, "亿": 10**8}
_SCALE_LETTERS = {"k": "thousand", "m": "million", "b": "billion"}

# For each measure, the names of its units and their sizes.
_MEASURES = {
    "length": {
        "mm millimeter millimetre": "0.001",
        "cm centimeter centimetre 厘米": "0.01",
        "m meter metre 米": "1",
        "km kilometer kilometre 千米 公里": "1000",
        "in inch inches": "0.0254",
        "ft foot feet": "0.3048",
        "yd yard": "0.9144",
        "mi mile": "1609.344",
    },
    "mass": {
        "mg milligram": "0.001",
        "g gram 克": "1",
        "kg kilogram 千克": "1000",
        "oz ounce": "28.349523125",
        "lb pound": "453.59237",
    },
    "time": {
        "s sec second 秒": "1",
        "min minute 分钟": "60",
        "h hr hour 小时": "3600",
        "day 天": "86400",
        "week": "604800",
    },
    "months": {"month": "1", "yr year": "12"},
    "volume": {"ml milliliter millilitre": "0.001", "l liter litre": "1", "gal gallon": "3.785411784"},
    "dollars": {"¤ dollar usd 美元": "1", "¢ cent": "0.01"},
    "euros": {"€ euro eur": "1"},
    "sterling": {"£ gbp": "1"},
    "yen or yuan": {"¥ yen yuan 元": "1"},
    "rupees": {"₹ rupee": "1"},
    "degrees": {"° deg degree 度": "1"},
    "radians": {"rad radian": "1"},
    "percent": {"% percent pct": "1"},
    "morning": {"am a.m": "1"},
    "afternoon": {"pm p.m": "1"},
}
_UNITS = {
    name: (measure, Fraction(size))
    for measure, units in _MEASURES.items()
    for names, size in units.items()
    for name in names.split()
}
_ABBREVIATIONS = {"mph": "mi/h", "kph": "km/h", "per cent": "%", "degrees celsius": "°c", "degrees fahrenheit": "°f"}

_CURRENCY = re.compile(r"(?P<sign>[-+]?) ?(?:US ?)?(?P<symbol>[¤€£¥₹]|USD|EUR) ?(?P<value>.+)")
_MONEY_SCALE = re.compile(r"(?<=\d) ?(?:\\text\{)?([kKmMB])\}?$")
_UNIT_TAIL = re.compile(
    r"(?:(?<=[\d})])|(?<=\\pi)\b) ?(?P<unit>(?:\\text\{[^{}]*\}|[^\W\d_]|[%°¢€£¥¤])"
    r"(?:\\text\{[^{}]*\}|[^\W\d_]|[ ./'°-](?!\d)|\^(?:\{-?\d\}|\d)|(?<=\})\\cdot)*+)$"
)
_BASE = re.compile(r"\(?(?P<digits>[\dA-F.]+)\)? ?(?:_\{?\(? ?(?P<base>\d+) ?\)?\}?| \(?base (?P<named>\d+)\)?)")
_RESIDUE = re.compile(r"(?P<value>-?\d+) ?(?:\\pmod|\( ?\\?b?mod) ?\{?(?P<modulus>\d+)\}? ?\)?")
_CHANGES_THE_VALUE = re.compile(
    r"\b(?:or|and|not|plus|minus|factorial|root|least|most|than|over|below|negative|halves|half|thirds?|quarters?"
    r"|(?:four|fif|six|seven|eigh|nin|ten|hundred|thousand)ths?)\b|^(?:squared|cubed|i|pi)\b"
)


@dataclass(frozen=True)
class Unit:
    measure: str = ""  # empty for no unit, and for a counted thing such as eggs
    size: Fraction = Fraction(1)
    scale: int = 1  # from a word such as "million"


def split_unit(text: str) -> tuple[str, Unit]:
    """The value and the unit of an answer in standard spelling."""
    if in_base := _BASE.fullmatch(text):
        return in_base["digits"], Unit(f"base {in_base['base'] or in_base['named']}")
    if residue := _RESIDUE.fullmatch(text):
        return residue["value"], Unit(f"modulo {residue['modulus']}")
    symbol = ""
    if money := _CURRENCY.fullmatch(text):
        text, symbol = money["sign"] + money["value"], money["symbol"].lower()
        text = _MONEY_SCALE.sub(lambda letter: " " + _SCALE_LETTERS[letter[1].lower()], text)
    unit = Unit()
    is_angle_inside = re.search(r"\\(?:sin|cos|tan|cot|sec|csc).*°$", text)
    if (
        not is_angle_inside
        and (tail := _UNIT_TAIL.search(text))
        and (found := _read_unit(tail["unit"], text[: tail.start("unit")]))
    ):
        text, unit = text[: tail.start()], found
    return text, Unit(*_UNITS[symbol], unit.scale) if symbol else unit


def is_unit_word(word: str) -> bool:
    return word.lower() in _SCALES or word.lower() in _ABBREVIATIONS or (word != "in" and bool(_look_up(word.lower())))


def _read_unit(tail: str, value: str) -> Unit | None:
    words = " ".join(re.sub(r"\\text|[{}]", "", tail).lower().split()).rstrip(".")
    if not words or _CHANGES_THE_VALUE.search(words) or not (tail.startswith("\\text") or _is_word(words, value)):
        return None
    scale, words = 1, "thousand" if tail == r"\text{k}" else words
    while scaled := re.match(rf"({'|'.join(_SCALES)})s?(?![a-z]) ?", words):
        scale, words = scale * _SCALES[scaled[1]], words[scaled.end() :]
    for long, short in _ABBREVIATIONS.items():
        words = words.replace(long, short)
    return Unit(*_measure(words), scale)


def _is_word(words: str, value: str) -> bool:
    """Whether bare letters after a value are a unit, as in `5 cm`, or variables, as in `5 xy`."""
    first = re.split(r"[ ./^-]", words)[0]
    if not first.isascii() and not re.match("[α-ω]", first):
        return True
    if len(first) == 1 and first != "%":
        return first in "mgshl" and bool(re.fullmatch(r"[-\d.,]+ ", value) or words.startswith("m/s"))
    if first in ("%", "sq", "cu", "st", "nd", "rd", "th") or _look_up(first) or is_unit_word(first):
        return True
    return value.endswith(" ") and len(first) > 2 and bool(re.search("[aeiou]", first)) and first not in "abcdef"


def _measure(words: str) -> tuple[str, Fraction]:
    if words.replace(" ", "") in ("°c", "°f"):
        return words.replace(" ", ""), Fraction(1)
    top, *bottom = re.split(r" ?/ ?| per ", words, maxsplit=1)
    measure, size = _power_of_unit(top)
    if measure and bottom and (divisor := _power_of_unit(bottom[0]))[0] and measure != "dollars":
        return f"{measure}/{divisor[0]}", size / divisor[1]
    return measure, size


def _power_of_unit(words: str) -> tuple[str, Fraction]:
    power = 1
    for exponent, pattern in ((2, r"\b(?:squared?|sq)\b\.?|\^2"), (3, r"\b(?:cubic|cubed|cu)\b\.?|\^3")):
        words, found = re.subn(pattern, " ", words)
        power = exponent if found else power
    if not (unit := _look_up(next(iter(words.split()), ""))):
        return "", Fraction(1)
    return unit[0] if power == 1 else f"{unit[0]}^{power}", unit[1] ** power


def _look_up(word: str) -> tuple[str, Fraction] | None:
    return _UNITS.get(word) or (_UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)
