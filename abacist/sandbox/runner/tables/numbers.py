"""Numbers as people write them: `1,234.50`, `1.234,50 €`, `(12)`, `5%`, `9.5万元`."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

_CURRENCY = r"(?:US|CA|AU|NZ|HK|[ACRS])?\$|[€£¥￥₹₩₽₺₪₫฿₴₦₱]|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR|SEK|NOK|DKK|PLN|BRL"
_MEASURES = r"[mk]?g|lbs?|oz|[mck]?m[²³]?|mi|ft|m[lL]|km/h|mph|°[CF]?|kWh?|[KMGT]B|m?s|min|h|pcs"
_ASIAN_UNITS = (
    r"[美港日欧歐]?元|港币|英镑|人次|个月|個月|小[时時]|分[钟鐘]|公[斤里顷]|千[克米瓦]|[厘毫]米|毫[升克]|平方?米|立方米|平方公里"
    r"|(?<![0-9]{4})年|[円块원人名位个個件台套张張本辆輛箱包瓶份只条次笔单户家岁歲天秒分吨噸斤克米㎡亩升度股倍℃]"
)
UNIT = rf"{_CURRENCY}|%|kr\.?|zł|Kč|{_MEASURES}|{_ASIAN_UNITS}"
# Powers of ten. A lone letter may be something else, such as seat 12B or 300K of heat.
_SCALES = {"千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8, "k": 3, "K": 3, "M": 6, "B": 9, "mn": 6, "bn": 9}
_SCALES |= {"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "lakh": 5, "crore": 7, "万亿": 12, "萬億": 12}
_SCALES |= {times + big: power + _SCALES[big] for power, times in enumerate("十百千", 1) for big in "万萬亿億"}
SCALE = "|".join(_SCALES)
_WORDY_UNIT = r"(?:unit|item|second|minute|hour|hr|day|week|month|year|mile|point|dollar|euro)s?"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?:(?P<before>{_CURRENCY}|Rs\.?|kr\.?) ?)?(?P<late_open>\()?(?P<late_sign>-)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<exponent>[eE][-+]?[0-9]{1,3})?"
    rf"(?P<end_sign>-)?(?P<early_close>\))? ?(?:(?P<scale>{SCALE}) ?)??(?P<after>{UNIT}|{_WORDY_UNIT})?(?P<close>\))?"
)
_COMPOUND = re.compile(  # such as 1亿2000万
    r"(?<![0-9.,])[0-9]+(?:[亿億][0-9]{1,4}千?[万萬](?:[0-9]千|[0-9]{4})?|[万萬](?:[0-9]千|[0-9]{4}))(?![0-9.,])"
)
_GROUPED = r"[0-9]*|[1-9][0-9]{0,2}(?:[G' ][0-9]{3})+|[1-9][0-9]?(?:G[0-9]{2})+G[0-9]{3}"  # the last is Indian
_WITH_POINT = re.compile(rf"(?:{_GROUPED.replace('G', ',')})(?:\.[0-9]*)?")
_WITH_COMMA = re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}(?:[.' ][0-9]{3})+)(?:,[0-9]+)?")
_LOOK_ALIKES = str.maketrans("−–’\xa0\u202f\u2009０１２３４５６７８９．，－％（）", "--'   0123456789.,-%()")
_GROUPING = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_MAX_CHARACTERS = 60
_MAX_INTEGER = 2**63 - 1


class Number(NamedTuple):
    digits: str
    exponent: str
    scale: str
    negative: bool
    unit: str
    marks: str
    """The decimal marks that it can be read with: `.`, `,` or both."""

    @property
    def is_ambiguous(self) -> bool:
        """As `1,234` is."""
        return len(self.marks) == 2 and ("," in self.digits or "." in self.digits)

    @property
    def is_code(self) -> bool:
        """As `007` is, or a row of digits too long to be held exactly."""
        bare = self.digits.isdigit() and not (self.negative or self.unit or self.exponent or self.scale)
        return bare and (len(self.digits) > 18 or (self.digits[0] == "0" and len(self.digits) > 1))

    def value(self, mark: str = ".") -> float:
        """`mark` is the decimal mark, where the number itself leaves that open."""
        text = "-" * self.negative + self.digits.translate(_GROUPING[mark if mark in self.marks else self.marks])
        if self.exponent or self.scale or self.unit == "%":
            power = int(self.exponent[1:] or 0) + _SCALES.get(self.scale, 0) - 2 * (self.unit == "%")
            value = float(f"{text}e{power}")
            return int(value) if self.scale and value.is_integer() and abs(value) < 2**53 else value
        return float(text) if "." in text or abs(int(text)) > _MAX_INTEGER else int(text)


def read_number(text: str) -> Number | None:
    if len(text) > _MAX_CHARACTERS:
        return None
    match = _NUMBER.fullmatch(text if text.isascii() else _COMPOUND.sub(_added_up, text.translate(_LOOK_ALIKES)))
    if not match:
        return None
    opened, sign, before, late_opened, late_sign, digits, exponent, end_sign, early_closed, scale, after, closed = (
        match.groups("")
    )
    signs = opened + late_opened + sign + late_sign + end_sign
    if len(signs) > 1 or len(opened + late_opened) != len(early_closed + closed):
        return None
    marks = "." * bool(_WITH_POINT.fullmatch(digits)) + "," * bool(_WITH_COMMA.fullmatch(digits))
    if exponent and len(marks) == 2:  # nobody groups thousands before an exponent
        marks = "," if "," in digits else "." if "." in digits else marks
    if len(marks) == 2 and max(scale + after, default="") >= "一":  # East Asia has no decimal comma
        marks = "."
    if before and after == "m":
        scale, after = "mn", ""
    number = Number(digits, exponent, scale, signs not in ("", "+"), _singular(after) or before, marks)
    return number if marks and not (exponent and math.isinf(number.value())) else None


def _added_up(match: re.Match[str]) -> str:
    parts = re.findall(r"([0-9]+)(\D*)", match[0])
    return str(sum(int(digits) * 10 ** _SCALES.get(scale, 0) for digits, scale in parts))


def _singular(unit: str) -> str:
    return unit.removesuffix("s") if len(unit) > 2 and unit != "pcs" else unit


def write_number(value: float) -> str:
    """Text that reads back as this value, whichever decimal mark its neighbours use."""
    if not math.isfinite(value):
        return "#NUM!"
    text = repr(int(value) if abs(value) < 2**53 and value == int(value) else value)
    return text + "0" if text[-4:-3] == "." and re.fullmatch(r"-?[1-9][0-9]{0,2}\.[0-9]{3}", text) else text
