"""Numbers that are spelt out, and the words that make a number mean another."""

import re
from fractions import Fraction

_SCALES = {"dozens?": 12, "hundreds?|百(?!分)": 100, r"thousands?|tausend|mille|mil|тыс\w*|千(?![克米瓦卡])": 10**3}
_SCALES |= {"[万萬]": 10**4, "lakhs?": 10**5, "crores?": 10**7, r"mill?i?[oó]n(?:s|en|es|i)?|mio|миллион\w*|млн": 10**6}
_SCALES |= {"[亿億]": 10**8, r"billions?|bn|milliard\w*|миллиард\w*|млрд": 10**9, "trillions?": 10**12}
SCALE = re.compile(rf"(?i)(?:{'|'.join(_SCALES)})(?![a-zа-я])")

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
_SMALL += "seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMERALS = {word: n for n, word in enumerate(_SMALL.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
_ENGLISH = rf"(?:{'|'.join(_NUMERALS)})\b"
_NUMERALS |= {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_IN_ENGLISH = re.compile(
    rf"(?i){_ENGLISH}(?:(?<=ty)[- ]{_ENGLISH}| (?:hundred|thousand|[mb]illion)\b(?:,? (?:and )?{_ENGLISH})?){{0,16}}"
)
_DIGIT = r"(?:\d+(?:\.\d+)?|[一二两三四五六七八九])"
HAN_SCALE = "(?:[十百万萬亿億]|千(?![克米瓦卡]))"  # the Chinese scales, without the "kilo" of a unit
_IN_CHINESE = re.compile(rf"(?:(?:{_DIGIT}|^(?=十)){HAN_SCALE}{{1,3}}零?){{1,16}}{_DIGIT}?|[零一二两三四五六七八九]")

SHORT_WORD = "a[mnst]|b[ey]|do|go|he|i[fnst]|m[ey]|no|o[fhknr]|so|to|u[ps]|we"

# Arithmetic, bounds and denials. Beside a number, each leaves something other than that number.
OPERATION = (
    r"plus|minus|negative|twice|doubled|tripled|halve[sd]|half|thirds?|squared|cubed|root|power|raised|multiplied|than"
    r"|divided|factorial|choose|mod|modulo|(?:four|fif|six|seven|eigh|nin|ten|hundred|thousand)ths?|least|most"
)
DENIAL = r"not|never|neither|nor|cannot|\w+n't|except"
CHANGES_A_VALUE = re.compile(
    rf"(?i)\b(?:{OPERATION}|{DENIAL}|{_ENGLISH}|or|and|but|if|unless|over|below|quarters?|wrong|incorrect|false"
    r"|too|times(?= [a-z]$)|impossible|fails?|maybe|perhaps)\b|[或和不]|以[上下]|分之"
)


def scale_of(word: str) -> int:
    return 10 if word == "十" else next(n for names, n in _SCALES.items() if re.fullmatch(names, word, re.IGNORECASE))


def with_digits(text: str) -> str:
    """The text, with a number in English or Chinese words at its start put in digits."""
    if not (spelt := _IN_ENGLISH.match(text) or _IN_CHINESE.match(text)):
        return text
    words = re.findall(r"[\d.]+|[a-z]+|\w", spelt[0].lower().replace(" and ", " "))
    if len(words) > 2 and _NUMERALS.get(words[-1], words[-1]) in (*range(10), *"123456789") and words[-2] in "百千万":
        words.append("十百千"["百千万".index(words[-2])])  # 三万五 is short for 三万五千
    parts: list[Fraction] = []
    for word in words:
        if word in _NUMERALS or word[0].isdigit():
            parts.append(Fraction(_NUMERALS.get(word, word)))
            continue
        scale, group = scale_of(word), parts.pop() if parts else Fraction(1)
        while parts and parts[-1] < scale:  # a scale multiplies all the smaller parts just before it
            group += parts.pop()
        parts.append(group * scale)
    return f"{sum(parts)}{text[spelt.end() :]}"
