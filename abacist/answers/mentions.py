"""Find the stretches of mathematics in a sentence, with or without `$`, and pick the one that is its result."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from abacist.answers.sentences import OR_ELSE, trimmed
from abacist.answers.spelling import FUNCTIONS
from abacist.answers.units import is_unit_word

_MATHS_LETTERS = rf"\\(?:text\w*|mbox|mathrm|begin|end)\{{[^{{}}]*\}}|\\[a-zA-Z]+|(?:{FUNCTIONS}|pi|inf|infinity|oo)\b"
_LONG_WORD = r"[^\W\d_πθ⁰¹²³⁴-⁹¼-¾⅐-⅞]{2,}(?:['’-][a-z]{2,}|['’][a-z])*"
_ONE_LETTER_WORD = r"[^\W\d_\x00-\u2e7f]|\b[aAI](?:['’][a-z]+|(?= [a-z]{2}| \$?\d+ [a-z]|(?<=a) \$?\d))"
_TOKEN = re.compile(rf"{_MATHS_LETTERS}|(?<=\d)[a-zA-Z]+|(?P<word>{_LONG_WORD}|{_ONE_LETTER_WORD})|[a-zA-Z]")
_SHORT_WORD = re.compile("(?i)a[mnst]|b[ey]|do|go|he|i[fnst]|m[ey]|no|o[fhknr]|so|to|u[ps]|we")

_HOLDS_VALUE = re.compile(r"\d|\\[a-zA-Z]|[π∞¼-¾]|\b(?:pi|infinity)\b|[a-zA-Z)] ?[-+*/^=] ?[a-zA-Z(]")
_ASIDE = re.compile(r"(?<=[\d%$*]) \((?=[^,]*$)")  # as in "18 (9 × 2)"
_NEXT_WORD = re.compile(r"\** ?(万|亿|(?:square |cubic )?[a-zA-Z]+)")

# Words beside a number that make it another answer than the number alone.
_BOUND = "at (?:least|most)|(?:more|less|greater|fewer) than"
_QUALIFIER_BEFORE = re.compile(rf"(?:(?:^|\b(?:is|be|equals) )(negative|minus|{_BOUND})|\b(not|root of)|n't) $")
_QUALIFIER_AFTER = re.compile(r" (?:and a (?:half|quarter)|squared|cubed|factorial|or (?:more|less|fewer|so))\b")
_OPERATORS = {"over": "/", "divided by": "/", "times": "*", "plus": "+", "minus": "-", "to": "to", "and": "and"}
_ALTERNATIVE = re.compile(rf"(?i)\W*(?:[a-z]+\W+){{0,2}}?{OR_ELSE}\W*|\W*或者?\W*")

_BOLD = re.compile(r"(?<![\w)])\*\*([^*\n]+)\*\*")
_RESULT = re.compile(r"(?i)(?:\b(?:is|are|was|were|be|equals|gives|get|leaves|leaving|total of)|[:是为])\W{0,4}$")
_CIRCUMSTANCE = re.compile(r"(?i)\b(?:in|for|after|over|per|on|during|from|within|every|with|than|at|by|to|of|among)\b")


class Mention(NamedTuple):
    text: str
    start: int
    end: int


def find_mentions(sentence: str) -> list[Mention]:
    """Each value with its unit. "3 or 4" and "3 over 4" are one each."""
    found: list[Mention] = []
    for mention in _between_words(sentence):
        mention = _with_its_words(mention, sentence)
        if found and (joint := _joint(sentence[found[-1].end : mention.start])):
            found[-1] = Mention(f"{found[-1].text} {joint} {mention.text}", found[-1].start, mention.end)
        else:
            found.append(mention)
    return found


def main_mention(sentence: str, found: list[Mention]) -> str:
    """The one in bold, or else the last that is a result, as the 3 of "18 eggs in 3 days" is not."""
    bold = [span.span() for span in _BOLD.finditer(sentence)]
    found = [mention for mention in found if any(start <= mention.start < end for start, end in bold)] or found
    best = None
    for mention in found:
        before = sentence[: mention.start]
        is_aside = before.count("(") > before.count(")") or re.search(r"(?i)\b(?:if|when)\b[^,]*$", before)
        is_result = "=" in mention.text or _RESULT.search(before[-20:])
        lead_in = before[best.end :].rpartition(",")[2] if best else " ".join(before.split()[-1:])
        if not is_aside and (is_result or not _CIRCUMSTANCE.search(lead_in)):
            best = mention
    return (best or found[-1]).text


def _between_words(sentence: str) -> Iterator[Mention]:
    words = [token for token in _TOKEN.finditer(sentence) if token["word"] and not _is_product(token, sentence)]
    starts, ends = [0, *(word.end() for word in words)], [*(word.start() for word in words), len(sentence)]
    for start, end in zip(starts, ends, strict=True):
        stretch = _ASIDE.split(sentence[start:end])[0]
        if _HOLDS_VALUE.search(stretch) and (text := trimmed(stretch)):
            start += max(stretch.find(text), 0)
            is_exclamation = len(words) > 1 and sentence[start:] == text and re.search(r"\d!$", text)
            yield Mention(text[:-1] if is_exclamation else text, start, start + len(text))


def _is_product(word: re.Match[str], sentence: str) -> bool:
    """Whether letters such as the `xy` of `xy + 1` are variables."""
    if not word[0].isascii() or len(word[0]) not in (2, 3) or _SHORT_WORD.fullmatch(word[0]):
        return False
    before, after = sentence[max(word.start() - 2, 0) : word.start()], sentence[word.end() : word.end() + 3]
    return bool(re.search(r"[+^{_]$|\+ $", before) or re.match(r"[+^}_]| \+ ", after))


def _with_its_words(mention: Mention, sentence: str) -> Mention:
    text, start, end = mention
    if before := _QUALIFIER_BEFORE.search(sentence, max(start - 25, 0), start):
        text = f"{before[1] or before[2] or 'not'} {text}"
    if after := _QUALIFIER_AFTER.match(sentence, end):
        return Mention(text + after[0], start, after.end())
    if (word := _NEXT_WORD.match(sentence, end)) and is_unit_word(word[1].split()[-1]):
        return Mention(f"{text} {word[1]}", start, word.end())
    return Mention(text, start, end)


def _joint(gap: str) -> str | None:
    words = gap.strip(" ,*$").replace("和", "and")
    return _OPERATORS.get(words) or ("or" if _ALTERNATIVE.fullmatch(gap) else None)
