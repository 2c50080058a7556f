"""Part a value from the words beside it. They may be left out, but where both answers have some they must agree."""

import functools
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from abacist.answers.wording import CHANGES_A_VALUE, SCALE, scale_of

_CURRENCY = re.compile(r"(?P<sign>[-+]?) ?(?:US ?)?(?P<symbol>[¤€£¥₹]|USD|EUR) ?(?P<value>.+)")
_MONEY_SCALE = re.compile(r"(?<=\d) ?(?:\\text\{)?([kKmMB])\}?(?= \\text|$)")
_SCALE_LETTERS = {"k": "thousand", "m": "million", "b": "billion"}
_UNIT_TAIL = re.compile(
    r"(?:(?<=[\d})])|(?<=\\pi)\b) ?(?P<unit>(?:\\text\{[^{}]*\}|[^\W\d_]|[%°¢€£¥¤])"
    r"(?:\\text\{[^{}]*\}|[^\W\d_]|[ ./'°-](?!\d)|\^(?:\{-?\d\}|\d)|(?<=\}) ?\\cdot)*+)$"
)
_BASE = re.compile(r"\(?(?P<digits>[\dA-F.]+)\)? ?(?:_\{?\(? ?(?P<base>\d+) ?\)?\}?| \(?base (?P<named>\d+)\)?)")
_RESIDUE = re.compile(r"(?P<value>-?\d+) ?(?:\\pmod|\( ?\\?b?mod) ?\{?(?P<modulus>\d+)\}? ?\)?")
_WORD = re.compile(
    r"\^-?\d|[/%°¢€£¥¤₹]|[千厘毫]?[米克升]|公[里斤]|小时|分钟|美元|[\u3000-\u9fff]|[^\W\d_\u3000-\u9fff]+"
)
_FILLER = re.compile(r"(?i)\\text|\\cdot|[{}]|\b(?:in all|(?:in )?total|altogether|of|the|degrees?(?= kelvin))\b")
_SPELLINGS = {
    r"(?i)\bper ?cent\b|\bpct\b": "%",
    r"(?i)\b(?:per|each|every)\b|(?<=\w) an? ": "/",
    r"(?i)\ba\.?m\b": "morning",
    r"(?i)\bp\.?m\b": "afternoon",
    r"(?i)(?:°|\bdeg(?:rees?)?) ?(?:c|celsius|centigrade)\b": "° celsius",
    r"(?i)(?:°|\bdeg(?:rees?)?) ?f\b": "° fahrenheit",
    r"(?i)\b(?:square|sq)\b\.? ?(\w+)|(\w+) squared": r"\1\2^2",
    r"(?i)\b(?:cubic|cu)\b\.? ?(\w+)|(\w+) cubed": r"\1\2^3",
}
_PAIRS = (
    "¤:dollar usd:dollar 美元:dollar ¢:cent €:euro eur:euro £:gbp ¥:yuan yen:yuan 元:yuan 円:yuan "
    "₹:rupee °:degree 度:degree 毫米:mm 厘米:cm 米:m 千米:km 公里:km 克:g 千克:kg 公斤:kg 升:l 毫升:ml "
    "秒:s 分钟:min 小时:h 天:day kms:km cms:cm"
)
_ALIASES = dict(pair.split(":") for pair in _PAIRS.split())
_MONEY = ("dollar", "euro", "gbp", "yuan", "rupee")
# pint knows a thousand units, and would read "cats" and "points" as some. Any but these count as plain words.
_METRIC = "m g s A K mol l Hz N Pa J W Wh V F Ω C T H B bit eV cal M bar rad"
_OTHERS = "in ft yd mi mph kph acre ha oz lb t gal qt pt cp min h d week month a deg atm psi hp cent"


@dataclass(frozen=True)
class Unit:
    words: tuple[str, ...] = ()  # units, and what is counted or which way
    scale: int = 1  # from a word such as "million"


def split_unit(text: str) -> tuple[str, Unit]:
    """The value and the unit of an answer in standard spelling."""
    if in_base := _BASE.fullmatch(text):
        return in_base["digits"], Unit((f"base {in_base['base'] or in_base['named']}",))
    if residue := _RESIDUE.fullmatch(text):
        return residue["value"], Unit((f"modulo {residue['modulus']}",))
    symbol: tuple[str, ...] = ()
    if money := _CURRENCY.fullmatch(text):
        text, symbol = money["sign"] + re.sub("/(?=[a-z])", " per ", money["value"]), (money["symbol"],)
        text = _MONEY_SCALE.sub(lambda letter: " " + _SCALE_LETTERS[letter[1].lower()], text)
    tail = None if re.search(r"\\(?:sin|cos|tan|cot|sec|csc).*°$", text) else _UNIT_TAIL.search(text)
    if tail and (unit := _read_unit(tail["unit"], text[: tail.start("unit")])):
        return text[: tail.start()], Unit(symbol + unit.words, unit.scale)
    return text, Unit(symbol)


def conversions(given: Unit, wanted: Unit) -> list[Fraction]:
    """Each factor that could turn a value in one unit into the other. 12.5% can mean 12.5 or 0.125."""
    if not given.words or not wanted.words or given.words == wanted.words:
        shift = ("%" in wanted.words) - ("%" in given.words)
        return [Fraction(1), Fraction(100) ** shift] if shift else [Fraction(1)]
    (size, measure, labels), (wanted_size, wanted_measure, wanted_labels) = _meaning(given), _meaning(wanted)
    ours, theirs = labels | {measure} - {""}, wanted_labels | {wanted_measure} - {""}
    if not (ours <= theirs or theirs <= ours):
        return []
    return [size / wanted_size if measure and wanted_measure else Fraction(1)]


def is_unit_word(word: str) -> bool:
    return word not in ("in", "as", "has", "us") and bool(SCALE.fullmatch(word) or word == "percent" or _look_up(word))


def _read_unit(tail: str, value: str) -> Unit | None:
    text, scale = " ".join(_FILLER.sub("", tail.replace(r"\text{k}", r"\text{thousand}")).split()), 1
    if not (tail.startswith("\\text") or _is_word(text, value)):
        return None
    while scaled := SCALE.match(text):
        scale, text = scale * scale_of(scaled[0]), text[scaled.end() :].lstrip()
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    if CHANGES_A_VALUE.search(text) or SCALE.match(text.rpartition(" ")[2]) or re.match(r"(?:i|pi)\b", text):
        return None
    return Unit(tuple(_WORD.findall(text)), scale)


def _is_word(words: str, value: str) -> bool:
    """Whether bare letters after a value are a unit, as in `5 cm`, or variables, as in `5 xy`."""
    first = re.split(r"[ ./^-]", words)[0]
    if first in ("", "%", "in", "per", "AM", "PM", "sq", "cu", "st", "nd", "rd", "th") or not (
        first.isascii() or re.match("[α-ω]", first)
    ):
        return True
    if len(first) == 1:
        is_unit = re.match(r"[mgshl](?! [a-z]\b)|[AJKLNVW]", words)
        return bool(is_unit and (re.fullmatch(r"[-\d.,]+ ", value) or words.startswith("m/s")))
    is_long = value.endswith(" ") and len(first) > 2 and re.search("[aeiouy]", first) and first not in "abcdef wxyz"
    return bool(is_long) or is_unit_word(first)


def _meaning(unit: Unit) -> tuple[Fraction, str, set[str]]:
    """The size and the kind of what is measured, and the other words. A price "per day" has that as a label."""
    size, powers, labels, sign = Fraction(1), dict[str, int](), set[str](), 1
    for word, after in zip(unit.words, [*unit.words[1:], ""], strict=True):
        power = int(after[1:]) if after.startswith("^") else 1
        if word == "/" or word.startswith("^"):
            sign = -1 if word == "/" else sign
        elif not (name := _look_up(word)) or (sign < 0 and powers.keys() <= set(_MONEY)):
            labels.add(f"{name or re.sub('(?:i?es|[sey])$', '', word.lower())}^{sign * power}")
        elif not (name in _MONEY and name in powers):  # as in "$5 dollars"
            factor, roots = _registry().get_root_units(name)
            size *= Fraction(factor) ** (sign * power)
            for root, exponent in (1 * roots).unit_items():
                powers[root] = powers.get(root, 0) + sign * power * exponent
    return size, " ".join(f"{root}^{power}" for root, power in sorted(powers.items()) if power), labels


@functools.lru_cache(maxsize=1024)
def _look_up(word: str) -> str | None:
    """pint's name for a unit. Case decides between mW and MW, and is otherwise forgiven."""
    units = _registry()
    for spelling in (_ALIASES.get(word.lower(), word), word.lower()):
        for prefix, name, _ in units.parse_unit_name(spelling):
            symbol, is_letter = units.get_symbol(name), len(spelling) == 1 and spelling != "h"
            if symbol in _METRIC.split() or (not (prefix or is_letter) and symbol in (*_OTHERS.split(), *_MONEY)):
                return prefix + name
    return None


@functools.cache
def _registry() -> Any:
    import pint  # takes half a second, which bare numbers never need

    units: Any = pint.UnitRegistry(non_int_type=Fraction)
    units.load_definitions([*(f"{name} = [{name}]" for name in _MONEY), "cent = dollar / 100"])
    return units
