"""Find the stretches of mathematics in a sentence, with or without `$`, and pick the one that is its result."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from abacist.answers.sentences import OR_ELSE, trimmed
from abacist.answers.spelling import FUNCTIONS
from abacist.answers.units import is_unit_word
from abacist.answers.wording import CHANGES_A_VALUE, DENIAL, HAN_SCALE, OPERATION, SCALE, SHORT_WORD

_MATHS_LETTERS = rf"\\(?:text\w*|mbox|mathrm|begin|end)\{{[^{{}}]*\}}|\\[a-zA-Z]+|(?:{FUNCTIONS}|pi|inf|infinity|oo)\b"
_LONG_WORD = r"[^\W\d_πθ⁰¹²³⁴-⁹¼-¾⅐-⅞]{2,}(?:['’-][a-z]{2,}|['’][a-z])*"
_ONE_LETTER_WORD = r"[^\W\d_\x00-\u2e7f]|\b[aAI](?:['’][a-z]+|(?= [a-z]{2}| \$?\d+ [a-z]|(?<=a) \$?\d))"
_SUFFIX = rf"(?<=\d)(?:[a-zA-Z]+|{HAN_SCALE}+)"
_TOKEN = re.compile(rf"{_MATHS_LETTERS}|{_SUFFIX}|(?P<word>{_LONG_WORD}|{_ONE_LETTER_WORD})|[a-zA-Z]")

_HOLDS_VALUE = re.compile(r"\d|\\[a-zA-Z]|[π∞¼-¾]|\b(?:pi|infinity)\b|[a-zA-Z)] ?[-+*/^=] ?[a-zA-Z(]")
_ASIDE = re.compile(r"(?<=[\d%$*]) \((?=[^,]*$)")  # as in "18 (9 × 2)"
_NEXT_WORD = re.compile(r"\** ?((?:square |cubic )?[^\W\d_\u3000-\u9fff]+(?:/[a-z]+)?)")
# What is counted, or which way: the words after a value, up to one that starts another phrase.
_BREAK = rf"{SHORT_WORD}|[ai]|and|are|but|ha[sd]|have|out|s?he|th[aei][nsty]?|was|were|wh\w+|will|with\w*"
_PREPOSITION = "per|every|for|from|after|during|among"
_LABEL_WORD = rf"(?:(?:per|an?|each|every|of) )?(?!(?:{_BREAK}|{_PREPOSITION}|now|times)\b)[^\W\d_]+[ /]?"
_LABEL = re.compile(rf"(?i)\** ?((?:{_LABEL_WORD}){{1,3}}+)")

# Words beside a number that make it another answer than the number alone.
_BOUND = "at (?:least|most)|(?:more|less|greater|fewer) than"
_FUNCTION = r"twice|double|triple|(?:half|third|quarter|square|cube|root|inverse|reciprocal|multiple|factor) of"
_QUALIFIER_BEFORE = re.compile(
    rf"(?i)(?:(?:^|\b(?:is|be|equals) )(negative|minus|{_BOUND})|\b({_FUNCTION}|(?:{DENIAL})(?: be| equal(?: to)?)?)) $"
    r"|(不是|不等于|大于|小于|至少|至多|超过|负) ?$"
)
_QUALIFIER_AFTER = re.compile(
    rf" (?:and a (?:half|quarter)|squared|cubed|below zero|or (?:more|less|fewer|so)|(?:at )?(?:{OPERATION})(?=\W*$)"
    r"|(?:is|was) (?:wrong|incorrect|impossible|not|too))\b|以[上下]"
)
_OPERATORS = {"over": "/", "divided by": "/", "out of": "/", "times": "*", "multiplied by": "*", "plus": "+"}
_OPERATORS |= {"minus": "-", "to the power of": "^", "to": "to", "and": "and"}
_ARITHMETIC = re.compile(rf"(?:(?:{OPERATION}|more|less|fewer|point|to|the|of|by)(?: |$))+")
_ALTERNATIVE = re.compile(rf"(?i)\W*(?:[a-z]+\W+){{0,2}}?{OR_ELSE}\W*|\W*或者?\W*")

SUPPOSITION = re.compile(r"(?i)\b(?:if|unless|whether|doubt|(?:suppos|assum)(?:e|ing))\b(?:(?!\bthen\b)[^,.:;\n])*$")
_BOLD = re.compile(r"(?<![\w)])\*\*([^*\n]+)\*\*")
_RESULT = re.compile(r"(?i)(?:\b(?:is|are|was|were|be|equals|gives|get|leaves|leaving|total of)|[:是为])\W{0,4}$")
_CIRCUMSTANCE = re.compile(r"(?i)\b(?:in|for|after|over|per|on|during|from|within|every|with|than|at|by|to|of|among)\b")


class Mention(NamedTuple):
    text: str
    start: int
    end: int
    has_label: bool = False  # a unit, or what is counted


def find_mentions(sentence: str) -> list[Mention]:
    """Each value with its unit. "3 or 4" and "3 over 4" are one each."""
    found: list[Mention] = []
    for mention in _between_words(sentence):
        mention = with_its_words(mention, sentence)
        if found and (joint := _joint(found[-1], mention, sentence)):
            found[-1] = mention._replace(text=found[-1].text + joint + mention.text, start=found[-1].start)
        else:
            found.append(mention)
    return found


def main_mention(sentence: str, found: list[Mention]) -> str | None:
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
    is_supposed = len(found) == 1 and SUPPOSITION.search(sentence[: found[0].start])
    return None if is_supposed else (best or found[-1]).text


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
    if not word[0].isascii() or len(word[0]) not in (2, 3) or re.fullmatch(SHORT_WORD, word[0].lower()):
        return False
    before, after = sentence[max(word.start() - 2, 0) : word.start()], sentence[word.end() : word.end() + 3]
    return bool(re.search(r"[+^{_]$|\+ $", before) or re.match(r"[+^}_]| \+ ", after))


def with_its_words(mention: Mention, sentence: str, shows_unit: bool = True) -> Mention:
    text, start, end, has_label = mention
    if before := _QUALIFIER_BEFORE.search(sentence, max(start - 25, 0), start):
        text = f"{before[before.lastindex or 0]} {text}"
    if re.match(" dozens" if shows_unit else " dozen", sentence[end:]):  # then it is dozens that were asked for
        return Mention(text, start, end)
    while (word := _NEXT_WORD.match(sentence, end)) and SCALE.fullmatch(word[1]):
        text, end = f"{text} {word[1]}", word.end()
    if shows_unit and word and not _ARITHMETIC.fullmatch(word[1]) and is_unit_word(re.split("[ /]", word[1])[-1]):
        text, end, has_label = f"{text} {word[1]}", word.end(), True
    if after := _QUALIFIER_AFTER.match(sentence, end):
        return Mention(text + after[0], start, after.end())
    if not before and (kind := re.search(r"\ban? (?!total)(\w+) of $", sentence[max(start - 25, 0) : start])):
        return Mention(rf"{text} \label{{{kind[1]}}}", start, end, True)  # as in "an increase of 5%"
    label = _LABEL.match(sentence, end)
    if label and (words := CHANGES_A_VALUE.split(label[1])[0].strip(" /")) and not _ARITHMETIC.fullmatch(words):
        return Mention(rf"{text} \label{{{words}}}", start, label.start(1) + len(words), True)
    return Mention(text, start, end, has_label)


def _joint(first: Mention, second: Mention, sentence: str) -> str | None:
    """What stands between two values that are one answer, as in "3 out of 4" and "5 feet 3 inches"."""
    gap, both = sentence[first.end : second.start], f"{first.text} {second.text}"
    words = gap.strip(" ,*$").replace("和", "and")
    if _ALTERNATIVE.fullmatch(gap):
        return " or "
    if (words == "of" and re.search("%|per ?cent", first.text)) or (words == "in" and re.fullmatch(r"\d+ \d\d?", both)):
        return " of " if words == "of" else " / "
    if first.has_label and re.fullmatch("(?:and|to|over|by|out|of|the| )*", words):
        is_short = "label" not in both or (not first.start and re.search(r"\{([a-z]+|..?)\}$", first.text))
        is_compound = is_short and gap in ("", " ") and second.text[0].isdigit()
        is_listed = second.has_label and (words == "and" or (gap == ", " and not first.start))
        return (gap.replace("和", " and ") or " ") if (is_compound or is_listed) and "=" not in both else None
    is_arithmetic = _ARITHMETIC.fullmatch(words) and words not in ("of", "the")
    return f" {_OPERATORS.get(words, words)} " if is_arithmetic or words in _OPERATORS else None
