"""Find the few templates that fit a question. A wrong one misleads a small model, so none is better than a poor one."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterable

from abacist.templates.quantities import quantities
from abacist.templates.template import Template

MOST = 3
LEAST_LIKENESS = 0.3

_STEM_LENGTH = 5
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]{2,}")
_PERIOD = r"(?:each|every|per|an?) (?:week|month|quarter|year|six months)|weekly|monthly|quarterly|yearly|annually"
# What a rule may ask for besides words. The question's hyphens are spaces by then.
_CLASSES = {
    "<number>": r"\d",
    "<numbers>": r"(?:\d[^\d.]{1,8}(?:\d{0,12}\.)?\d{0,12}){5}",
    "<date>": r"\b\d{4}[ /]\d\d?[ /]\d|\d/\d\d?/\d\d",
    "<regular amount>": (
        rf"\d(?:(?!compound|per ?cent|interest|years|months|weeks|days|times)[^.%\d]){{0,45}} (?:{_PERIOD})\b"
        rf"|(?:{_PERIOD}|annual|equal|regular) (?:deposit|payment|contribution|instal|withdrawal)"
        r"|每个?[月年季周][^。%]{0,10}\d[\d,.]{0,12} ?[万元]"
    ),
}
_COMMON = frozenset(
    """about after all an and answer answers are as at be by calculate can compute decimal did do does each find for
    from get give given has have he her his how if in into is it its many me much my number of on one or our per places
    question return returns she that the their then there they this to total value was we were what when which will
    with would you your""".split()  # noqa: SIM905
)


def fitting(question: str, templates: Iterable[Template]) -> list[Template]:
    """Best first."""
    text = " ".join(unicodedata.normalize("NFKC", question).casefold().replace("-", " ").split())
    stems, numbers = _stems(text), {each.value for each in quantities(question)}
    scored = []
    for template in templates:
        if template.words and not any(all(_any_of(group).search(text) for group in rule) for rule in template.words):
            continue
        if template.unless and _any_of(template.unless).search(text):
            continue
        likeness = _likeness(stems, _stems_of(template))
        fixed = {each.value for each in quantities(" ; ".join(template.numbers))}
        if (template.words or likeness >= LEAST_LIKENESS) and fixed <= numbers:
            scored.append((likeness, template))
    return [template for _, template in sorted(scored, key=lambda pair: -pair[0])[:MOST]]


@functools.lru_cache(4096)
def _any_of(words: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(
        "|".join(_CLASSES.get(word) or "[^.?。]{0,60}".join(map(_pattern, word.split(" ... ", 2))) for word in words)
    )


def _pattern(word: str) -> str:
    """A word also stands for those that begin with it, unless it ends in `$` or is as short as an abbreviation."""
    if not (word[:1].isascii() and word[:1].isalpha()):
        return re.escape(word.replace("-", " "))
    is_whole = word.endswith("$") or (len(word) < 4 and word[-1].isalpha())
    return "(?<![a-z])" + re.escape(word.removesuffix("$").replace("-", " ")) + "s?(?![a-z])" * is_whole


@functools.lru_cache(4096)
def _stems_of(template: Template) -> frozenset[str]:
    return _stems(f"{template.signature} {template.summary}".casefold())


def _stems(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s")[:_STEM_LENGTH] for word in _WORD.findall(text) if word not in _COMMON)


def _likeness(first: frozenset[str], second: frozenset[str]) -> float:
    shared = len(first & second)
    return shared / math.sqrt(len(first) * len(second)) if shared > 1 else 0.0
