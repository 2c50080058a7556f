"""Tell whether JSON says what was computed: it holds the answer, and no number that the work doesn't show."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from abacist.agent.arithmetic import digits_of, numbers_in
from abacist.answers.equality import matches
from abacist.answers.spelling import for_reading, squeezed

_MOST_COMPARISONS = 12
_ANSWER_FIELD = re.compile(r"(?i)answer|result")
_ABOUT_THE_REPLY = re.compile(r"(?i)confiden|certain|difficult|step|index|precision|decimal|places|digits|(?:^|_)id$")
_NUMBER = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3})?"
_SEPARATOR = re.compile(r"(?<!\d),|,(?!\d{3}(?!\d))|;|\b(?:and|or)\b|\\\\|&|\\(?:begin|end)\{\w+\}")
_LABEL = re.compile(r"(?:([^=:≈<>]*)[=:≈]|([^\W\d]{4,}(?: [^\W\d]+)*) (?=\W?\d))?\s*(.*)", re.DOTALL)
_TRUTH = {"yes": True, "true": True, "no": False, "false": False}


class _Leaf(NamedTuple):
    field: str
    value: str | Decimal | bool


def discrepancy(value: Any, answer: str | None, work: str) -> str | None:
    """What is wrong, in words for the model and the caller. `work` includes the question."""
    every = list(_leaves(value))
    leaves = [
        leaf for leaf in every if not _ABOUT_THE_REPLY.search(leaf.field) or _ANSWER_FIELD.search(leaf.field)
    ] or every
    if not answer:  # An explanation or a plot can fill only fields of words.
        values = (field for field, value in leaves if not isinstance(value, str))
        return next((f"no value for `{field}` was computed" for field in values), None)
    plain, known = for_reading(answer), _numbers(f"{answer}\n{work}")
    parts = _parts(plain)
    if not _holds(leaves, plain, parts, known):
        return f"it doesn't hold the answer, {answer}"
    for field, number in leaves:
        if not isinstance(number, Decimal) or number == len(parts):
            continue
        if not (_is_shown(abs(number), known) or any(_is(number, part, known) for _, part in parts)):
            return f"{number}, in `{field}`, was never computed"
    return None


def _leaves(value: Any, field: str = "") -> Iterator[_Leaf]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else ((field, each) for each in value):
            yield from _leaves(inner, name)
    elif value is not None:
        yield _Leaf(field, Decimal(str(value)) if re.fullmatch(_NUMBER, str(value)) else value)


def _parts(answer: str) -> list[tuple[str, str]]:
    """Each value of an answer such as `x = 2, y = 1` or `(2, 1)`, with its label."""
    pieces = [piece.strip() for piece in _SEPARATOR.split(answer)]
    if len(pieces) > 1:
        pieces = [_unbracketed(piece) for piece in pieces]
    found = [match for piece in pieces if piece and (match := _LABEL.fullmatch(piece))]
    return [((match[1] or match[2] or "").strip().lower(), match[3]) for match in found]


def _unbracketed(piece: str) -> str:
    extra = sum(map(piece.count, "([{")) - sum(map(piece.count, ")]}"))
    return re.sub(rf"^(?:\\?[(\[{{]){{{extra}}}" if extra >= 0 else rf"(?:\\?[)\]}}]){{{-extra}}}$", "", piece)


def _holds(leaves: list[_Leaf], answer: str, parts: list[tuple[str, str]], known: set[Decimal]) -> bool:
    flags = [value for _, value in leaves if isinstance(value, bool)]
    if not (is_numeric := _has_digit(answer)):
        words = re.findall(r"\w+", answer.lower())
        if len(flags) == 1 and words and words[0] in _TRUTH and len(words) == 1:
            return flags[0] == _TRUTH[words[0]]
        if flags or len(words) != 1:  # Words can be put in too many ways to compare.
            return True
    # A right explanation must not excuse a wrong value.
    said = [leaf for leaf in leaves if not isinstance(leaf.value, bool)]
    numbers = [leaf for leaf in said if isinstance(leaf.value, Decimal)]
    named = [leaf for leaf in said if _ANSWER_FIELD.search(leaf.field) and (_has_digit(leaf.value) or not is_numeric)]
    if not (places := named or (numbers if is_numeric else []) or said):
        return bool(flags)
    texts = [value for _, value in places if isinstance(value, str)]
    if any(_is(text, answer, known) for text in texts[:_MOST_COMPARISONS]):
        return True
    if len(numbers) == 2 and not named and matches(f"{numbers[0].value}/{numbers[1].value}", answer):
        return True  # A numerator and a denominator
    if not named and all(_is_symbolic(part) for _, part in parts):
        places = said
    for label, part in parts:
        own = [leaf for leaf in said if label and leaf.field.lower() == label]
        if not any(_is(leaf.value, part, known) for leaf in own or places):
            return False
    return True


def _has_digit(value: object) -> bool:
    return bool(re.search(r"\d", str(value)))


def _is_symbolic(part: str) -> bool:
    """Whether it has a variable, so that no number can stand for it."""
    return bool(re.search(r"(?<![A-Za-z\\])(?<!\d )[a-df-z](?![A-Za-z])", part))


def _is(value: str | Decimal | bool, part: str, known: set[Decimal]) -> bool:
    if not isinstance(value, Decimal):
        text = for_reading(str(value))
        mention = r"\s*".join(map(re.escape, squeezed(part)))
        found = re.search(rf"(?<![\w.^/-]){mention}(?![\w^/]|[.,]\d|\s*[-+*]\s*\w)", text, re.IGNORECASE)
        return bool(found) or (len(text) < 2 * len(part) + 20 and matches(text, part))
    if not (plain := re.fullmatch(rf"({_NUMBER}) ?(\\?%)?", re.sub(r"\\?[$€£]|,(?=\d{3})", "", part))):
        return matches(f"{value:f}", part, float(_slack(value)))
    exact = Decimal(plain[1])
    meant = [exact, exact.scaleb(-2)] if plain[2] else [exact]
    # The work may show more places than the answer does.
    return any(_rounds_to(each, value) or (_rounds_to(value, each) and _is_shown(abs(value), known)) for each in meant)


def _numbers(text: str) -> set[Decimal]:
    scientific = re.findall(r"\d+(?:\.\d+)?[eE][-+]?\d{1,3}", text)
    return {*numbers_in(text), *numbers_in(text.replace(",", " ")), *map(Decimal, scientific)}


def _is_shown(number: Decimal, known: set[Decimal]) -> bool:
    """As it is, rounded, or as a percentage in place of a share."""
    return any(_rounds_to(each.scaleb(shift), number) for each in known for shift in (0, 2, -2)) or number in known


def _rounds_to(fine: Decimal, rough: Decimal) -> bool:
    return fine == rough or 0 < abs(fine - rough) <= _slack(rough)


def _slack(number: Decimal) -> Decimal:
    """How far off it may be by rounding. One with fewer than two decimal places must be exact."""
    places = -int(number.as_tuple().exponent)
    return Decimal(5).scaleb(-places - 1) if places >= 2 and len(digits_of(number)) >= 2 else Decimal(0)
