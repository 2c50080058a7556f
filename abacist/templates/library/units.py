"""Units of measure, converted by Pint."""

import functools
import re
from typing import Any

from abacist.templates.library._common import _said

# Pint reads some of these as other things: C is a coulomb, and a mil an angle.
_SPELLINGS = {
    **dict.fromkeys(("c", "°c", "℃", "celsius", "degrees celsius", "摄氏度"), "degC"),
    **dict.fromkeys(("f", "°f", "℉", "fahrenheit", "degrees fahrenheit", "华氏度"), "degF"),
    **dict.fromkeys(("fl oz", "fl. oz", "fluid ounce", "fluid ounces"), "fluid_ounce"),
    **dict.fromkeys(("metric ton", "metric tons", "吨"), "tonne"),
    **dict.fromkeys(("nautical mile", "nautical miles", "海里"), "nautical_mile"),
    **{"mil": "thou", "kmh": "km/h", "米": "m", "分米": "dm", "厘米": "cm", "毫米": "mm", "千米": "km", "公里": "km"},
    **{"克": "g", "千克": "kg", "公斤": "kg", "升": "L", "毫升": "mL", "公顷": "hectare", "斤": "jin", "亩": "mu_area"},
    **{"英里": "mile", "英尺": "foot", "英寸": "inch", "磅": "pound", "加仑": "gallon", "盎司": "ounce"},
}


def convert_units(value: float, from_unit: str, to_unit: str) -> float:
    """Gallons, cups and tons are the US ones.

    Example: convert_units(..., "ft^3/min", "L/s")
    Words: convert, 换算 + meter, metre, km, cm, mile$, feet, foot$, inch, yard, gram$, kg, pound$, ounce,
        liter, litre, gallon, acre, hectare, joule, calorie, kwh, btu, psi, pascal, atm, watt, horsepower, knot, 米, 克,
        升, 斤, 亩 + <number>
    Words: mile$, feet, foot$, ft, inch, yard, acre, mph, 英里, 英尺, 英寸
        + meter, metre, kilomet, centimet, millimet, km, cm, mm, hectare, 米, 公里 + <number>
    Words: pound$, lb, ounce, oz, 磅, 盎司 + gram$, kilogram, kg, 克, 公斤 + <number>
    Words: gallon, quart$, pint$, cup, fluid ounce, 加仑 + liter, litre, millilit, ml, cubic, 升 + <number>
    Words: fahrenheit, °f, 华氏 + celsius, °c, kelvin, 摄氏 + <number>
    Words: liter, litre, millilit, ml, 升 + cubic, cm3, cm^3, m^3, ft^3, cm, centimet, 立方 + <number>
    Words: mph, mi/h, miles per hour, miles an hour + feet, foot$, ft, inch + <number>
    Unless: there are about, conversion factor, constant of proportionality, conversion rate, 1 mile =, 1 mile is,
        1 inch =, 1 inch is, 1 kg =, 1 kg is, 1 pound =, 1 pound is, 1 gallon =, 1 gallon is, is about

    >>> convert_units(100, "C", "F"), round(convert_units(2, "cubic feet", "gallons"), 3)
    (212 (degree_Fahrenheit, from 100 degree_Celsius), 14.961)
    """
    import pint

    try:
        given = _registry().Quantity(float(value), _spelled(from_unit))
        converted = given.to(_spelled(to_unit))
    except (pint.PintError, AssertionError) as error:
        raise ValueError(f"Can't convert {from_unit!r} to {to_unit!r}: {error}") from None
    if _counts_turns(str(given.units)) != _counts_turns(str(converted.units)) and "hertz" in f"{given} {converted}":
        raise ValueError('Pint takes a hertz for a radian a second. Write "revolution/second" for it.')
    return _said(converted.magnitude, f"{converted.units}, from {value:.12g} {given.units}")


@functools.cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    registry.define("jin = 500 * gram")
    registry.define("mu_area = 2000 / 3 * meter ** 2")
    return registry


def _spelled(unit: str) -> str:
    def part(text: str) -> str:
        text = text.strip()
        power = {"平方": "^2", "立方": "^3"}.get(text[:2], "")
        name = text[2:] if power else text
        return re.sub(r"(?<=[a-z])([23])$", r"^\1", _SPELLINGS.get(name.lower(), name)) + power

    return "/".join(map(part, re.split(r"/| per ", unit)))


def _counts_turns(unit: str) -> bool:
    return bool(re.search("turn|revolution|radian|degree", unit))
