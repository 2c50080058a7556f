"""The numbers that a problem mentions, in digits or in words."""

import math
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from abacist.words.learning.example import Example

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_UNITS += " seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
IN_WORDS = dict(enumerate(_UNITS.split())) | {
    10 * tens + units: f"{word}-{_UNITS.split()[units]}".removesuffix("-zero")
    for tens, word in enumerate(_TENS.split(), 2)
    for units in range(10)
}
_WHOLE = {word: value for value, word in IN_WORDS.items()} | {"twice": 2, "double": 2, "thrice": 3, "triple": 3}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_MENTION = re.compile(
    rf"\b(?P<top>\d{{1,3}})/(?P<bottom>[1-9]\d{{0,2}})\b"
    rf"|\b(?:(?P<count>{'|'.join(_WHOLE)})[- ]|(?=half))(?P<part>{'|'.join(_PARTS)})s?\b"
    rf"|(?P<digits>\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?|\d*\.?\d+)(?P<percent> ?%| percent)?"
    rf"|\b(?P<word>{'|'.join(sorted(_WHOLE, key=len, reverse=True))})\b",
    re.IGNORECASE,
)
NUMBER = re.compile(r"\d*\.?\d+")
_OFTEN_UNSAID = {0, 1, 2, 10, 100}  # An equation may hold these for reasons of its own: a perimeter, a tens digit.


@dataclass(frozen=True)
class Mention:
    value: float
    maths: str
    """As an equation spells it, keeping to the text's own spelling, since copying is easier to learn."""
    start: int
    digits: str = ""


def find_mentions(text: str) -> Iterator[Mention]:
    for match in _MENTION.finditer(text):
        if digits := match["digits"]:
            plain = re.sub(r"^\.", "0.", digits.replace(",", ""))
            value, maths = (float(plain) / 100, f"{plain}%") if match["percent"] else (float(plain), plain)
            yield Mention(value, maths, match.start(), digits)
        elif match["word"]:
            whole = _WHOLE[match["word"].casefold()]
            yield Mention(whole, str(whole), match.start())
        else:
            top = int(match["top"] or _WHOLE[(match["count"] or "one").casefold()])
            bottom = int(match["bottom"] or _PARTS[match["part"].casefold()])
            yield Mention(top / bottom, f"({top}/{bottom})", match.start())


def in_text_order(equations: Iterable[str], text: str) -> tuple[str, ...]:
    """So that the model has one order to learn, and can read the problem from its start to its end."""
    mentions = list(find_mentions(text))

    def place(equation: str) -> float:
        # "Two numbers" and "one of them" open many problems, so larger numbers are the better guide.
        starts = [(m.value in (1, 2), m.start) for m in mentions if m.maths.rstrip("%") in NUMBER.findall(equation)]
        return min(starts, default=(True, math.inf))[1]

    return tuple(sorted(equations, key=place))


def with_other_numbers(example: Example, rng: random.Random) -> Example:
    """The same problem with numbers of the same size, so that a second reading teaches more than its digits."""
    mentions = list(find_mentions(example.text))
    used = {number for equation in example.equations for number in NUMBER.findall(equation)}
    taken = {*_OFTEN_UNSAID, *map(float, used)}
    changes: dict[str, str] = {}
    for old in sorted(used):
        alike = [m for m in mentions if m.maths.rstrip("%") == old]
        if alike and all(m.digits for m in alike) and float(old) not in _OFTEN_UNSAID:
            new = _nearby(old, rng)
            if float(new) not in taken and not any(m.maths == f"{old}%" and float(new) > 100 for m in alike):
                changes[old] = new
                taken.add(float(new))
    text = example.text
    for mention in reversed(mentions):
        if new := changes.get(mention.maths.rstrip("%"), ""):
            spelt = re.sub(r"^\d+", lambda whole: f"{int(whole[0]):,}", new) if "," in mention.digits else new
            text = text[: mention.start] + spelt + text[mention.start + len(mention.digits) :]
    equations = (NUMBER.sub(lambda number: changes.get(number[0], number[0]), each) for each in example.equations)
    return replace(example, text=text, equations=tuple(equations))


def _nearby(number: str, rng: random.Random) -> str:
    """A round number stays round."""
    places = len(number.partition(".")[2])
    zeros = 0 if places else min(len(number) - len(number.rstrip("0")), len(number) - 2)
    return f"{round(float(number) * rng.uniform(0.6, 1.6), places or -max(zeros, 0)):.{places}f}"
