"""Grade a reply against the right answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from abacist.answers.boxes import find_boxes, spoken_part
from abacist.answers.choices import LETTERS, find_choice, letter_of_value
from abacist.answers.equality import MAX_ANSWER_CHARACTERS, matches
from abacist.answers.finding import final_answer, find_answer, last_statement
from abacist.answers.spelling import standard
from abacist.errors import InputError

_UNLISTED_CHOICES = [""] * 5  # for a gold answer such as "(C)", whose choices are in the question


@dataclass(frozen=True)
class Grade:
    extracted: str | None
    correct: bool


def grade(response: str, gold: str, choices: Sequence[str] | None = None, *, tolerance: float = 0) -> Grade:
    """Find the final answer of `response` and judge it. Safe from many threads, and it can't hang.

    With `choices`, `gold` is a letter or one of them. A number may be off by `tolerance`.
    """
    gold = short_gold(gold)
    if choices:
        letter, chosen = gold_letter(gold, choices), find_choice(response, choices)
        return Grade(chosen, chosen is not None and chosen in _twins(letter, choices))
    if unlisted := re.fullmatch(r"\(? ?([A-E]) ?\)?", standard(gold[:MAX_ANSWER_CHARACTERS])):
        chosen = find_choice(response, _UNLISTED_CHOICES)
        return Grade(chosen, chosen == unlisted[1])
    if (answer := find_answer(response)) and matches(answer, gold, tolerance):
        return Grade(final_answer(response), True)
    if (other := _other_reading(spoken_part(response), gold)) and matches(other, gold, tolerance):
        return Grade(other, True)
    return Grade(final_answer(response), False)


def short_gold(gold: str) -> str:
    """A gold answer may be a worked solution that ends in a box or in `#### 18`."""
    boxes = find_boxes(gold)
    short = (boxes[-1].content if boxes else None) or gold.rpartition("####")[2].strip()
    if not short:
        raise InputError("The gold answer is empty")
    return short


def gold_letter(gold: str, choices: Sequence[str]) -> str:
    if len(choices) > len(LETTERS):
        raise InputError(f"A question can have at most {len(LETTERS)} choices")
    letter = gold.strip("(). ").upper()
    if len(letter) == 1 and letter in LETTERS[: len(choices)]:
        return letter
    if by_value := letter_of_value(gold, choices):
        return by_value
    raise InputError(
        f"The gold answer {gold[:40]!r} is not a letter from A to {LETTERS[len(choices) - 1]}, nor one choice"
    )


def _twins(letter: str, choices: Sequence[str]) -> list[str]:
    """Published sets have a few questions that list the right choice twice."""
    return [other for other, choice in zip(LETTERS, choices, strict=False) if choice == choices[LETTERS.index(letter)]]


def _other_reading(text: str, gold: str) -> str | None:
    """What only the kind of answer that is wanted can show: values boxed one by one, or a reply that opens "Yes"."""
    if boxes := find_boxes(text):
        contents = dict.fromkeys(box.content or "" for box in boxes)
        return ", ".join(contents) if len(contents) > 1 and all(contents) else None
    opening = re.match(r"(?i)\W*(yes|no|true|false)\**[,.!](?!\W*(?:wait|or)\b)", text)
    return opening[1] if opening and gold.isalpha() and not last_statement(text[-2000:]) else None
