"""What can be seen to be wrong with an answer, or doubtful about it, without asking any model."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal

from abacist.agent.arithmetic import digits_of, numbers_in, only_value

_ASKS_FOR_A_PROBABILITY = re.compile(
    r"\b(?:what(?:'s| is| are)|find|calculate|compute|determine|estimate|give) (?:the |a )?(?:\w+ )?"
    r"(?:probability|chances?|likelihood|p-value)\b(?! density| distribution)"
    r"|how likely|概率(?:是|为|有)多[少大]|求.*的概率[。.？?]?$",
    re.IGNORECASE,
)
_WHOLE_THINGS = (
    "people|persons|students|children|adults|workers|employees|customers|passengers|players|men|women|guests|animals"
    "|boxes|bags|cans|cartons|packs|packages|crates|rolls|tiles|buses|vans|trucks|cars|trips|tickets|seats|tables|books"
    "|ways|arrangements|combinations|permutations|outcomes|integers|primes|divisors|solutions|terms"
)
_ASKS_FOR_A_COUNT = re.compile(
    rf"\bhow many (?:(?:whole|full|complete) \w+|(?:more |fewer |different |distinct )?(?:{_WHOLE_THINGS})\b)"
    r"|(?:多少|几)(?:[人辆名位种]|个(?!小时|月|百分))",
    re.IGNORECASE,
)
_NEED_NOT_BE_WHOLE = re.compile(
    r"average|mean\b|expect|decimal|tenth|hundredth|\bper (?:minute|hour|second|capita)|million|thousand"
    r"|平均|期望|小数",
    re.IGNORECASE,
)
_NOT_A_NUMBER = re.compile(r"\bnan\b", re.IGNORECASE)
# Years, labels and instructions on rounding, which no calculation needs.
_NOT_DATA = re.compile(
    r"\b(?:in|of|since|from|to|by|year) (?:19|20)\d\d\b|\d+ (?:decimal|significant|d\.?p|s\.?f)|_\{?\d+|\b[A-Za-z]\d+\b"
    r"|^\W*\d+[.)] |\d+ ?位",
    re.IGNORECASE | re.MULTILINE,
)


def impossibility(question: str, answer: str) -> str | None:
    """Why the answer can't be right, in a few words."""
    if _NOT_A_NUMBER.search(answer) and not _NOT_A_NUMBER.search(question):
        return "it is not a number"
    asked = last_request(question)
    if (value := only_value(answer)) is None or not math.isfinite(value):
        return None
    most = 100 if re.search("%|percent|百分", answer + asked) else 1
    if asks_for_a_probability(asked) and not 0 <= value <= most:
        return "a probability lies between 0 and 1"
    if _ASKS_FOR_A_COUNT.search(asked) and not _NEED_NOT_BE_WHOLE.search(question) and value != int(value):
        return "the question counts whole things"
    return None


def asks_for_a_probability(request: str) -> bool:
    return bool(_ASKS_FOR_A_PROBABILITY.search(request))


def shows_a_value(output: str) -> bool:
    return bool(numbers_in(output)) and not _NOT_A_NUMBER.search(output)


def unused_numbers(question: str, programs: Sequence[str]) -> list[Decimal]:
    """The question's numbers that no program has, at any scale. Comments don't count."""
    code = re.sub(r"#.*", "", "\n".join(programs))
    # A comma in code parts values, and 1.05 or 0.95 may stand for 5%.
    used = numbers_in(re.sub(r"(?<=\d)_(?=\d)", "", code).replace(",", " "))
    known = {digits_of(form) for number in used for form in (number, number - 1, 2 * number - 1)}
    given = numbers_in(_NOT_DATA.sub(" ", question))
    return list(dict.fromkeys(number for number in given if number > 0 and digits_of(number) not in known | {"1"}))


def last_request(question: str) -> str:
    sentences = re.split(r"(?<=[.?!])\s+|(?<=[。？！])", question.strip())
    requests = (each for each in reversed(sentences) if re.search(r"(?i)[?？求]|\b(?:find|calculate|compute)\b", each))
    return next(requests, sentences[-1])
