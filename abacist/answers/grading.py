"""Grade a reply against the right answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from abacist.answers.boxes import find_boxes, spoken_part
from abacist.answers.choices import LETTERS, find_choice, letter_of_value
from abacist.answers.equality import MAX_ANSWER_CHARACTERS, matches
from abacist.answers.finding import final_answer, find_answer, last_statement
from abacist.answers.mentions import find_mentions
from abacist.answers.sentences import trimmed
from abacist.answers.spelling import for_reading, standard, without_labels
from abacist.errors import InputError

_UNLISTED_CHOICES = [""] * 5  # for a gold answer such as "(C)", whose choices are in the question
_SENTENCE = re.compile(r"[A-Za-z]{2,}[A-Za-z ]*(?::| is| are| has| have| was| makes| earns| needs) \W?\d")
_OPENING_VERDICT = re.compile(r"(?i)\W*(yes|no|true|false)\**[,.!](?!\W*(?:wait|or)\b)")
_CLOSING_WORD = re.compile(r"\b(?:is|are|was|be) (?:an? )?\**(\w+)\**[.!]$")


@dataclass(frozen=True)
class Grade:
    extracted: str | None
    correct: bool


def grade(
    response: str, gold: str | float, choices: Sequence | None = None, *, tolerance: float = 0, strict: bool = False
) -> Grade:
    """Find the final answer of `response` and judge it. Safe from many threads, and it can't hang.

    With `choices`, `gold` is a letter or one of them. A number may be off by `tolerance`. `strict` judges form too.
    """
    gold = short_gold("" if gold is None else str(gold))
    if listed := [str(choice) for choice in (() if choices is None else choices)]:
        letter, chosen = gold_letter(gold, listed), find_choice(response, listed)
        return Grade(chosen, chosen is not None and chosen in _twins(letter, listed))
    if unlisted := re.fullmatch(r"\(? ?([A-E]) ?\)?", standard(gold[:MAX_ANSWER_CHARACTERS])):
        chosen = find_choice(response, _UNLISTED_CHOICES)
        return Grade(chosen, chosen == unlisted[1])
    if (answer := find_answer(response)) and matches(answer, gold, tolerance, strict):
        return Grade(final_answer(response), True)
    for reading in _other_readings(spoken_part(response), gold):
        if matches(reading, gold, tolerance, strict):
            return Grade(without_labels(reading), True)
    return Grade(final_answer(response), False)


def short_gold(gold: str) -> str:
    """A gold answer may be a worked solution that ends in a box or in `#### 18`."""
    boxes = find_boxes(gold)
    short = (boxes[-1].content if boxes else None) or gold.rpartition("####")[2].strip()
    if not short:
        raise InputError("The gold answer is empty")
    if re.fullmatch(r"(?i:nan|null)|<NA>|#[A-Z/0_]+[!?]?|Err:\d+", short):
        raise InputError(f"The gold answer is {short}, which stands for a missing value or a formula that failed")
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


def _other_readings(text: str, gold: str) -> Iterator[str]:
    """Ways to read a reply that only the kind of answer that is wanted can bear out."""
    if boxes := find_boxes(text):
        contents = list(dict.fromkeys(box.content or "" for box in boxes))
        if len(contents) > 1 and all(contents):
            yield ", ".join(contents)  # values that were boxed one by one
        sentence = for_reading((boxes[-1].content or "")[:MAX_ANSWER_CHARACTERS])
        if len(contents) == 1 and _SENTENCE.match(sentence) and len(found := find_mentions(sentence)) == 1:
            yield found[0].text
    elif statement := last_statement(text):
        if re.search(r"\d!$|^[A-Z][a-z]+ \d", statement[0]) and not statement[1]:  # "5!" in joy, or "June 20"
            yield trimmed(statement[0]).removesuffix("!")
    elif (word := standard(gold[:MAX_ANSWER_CHARACTERS])).isalpha() and len(word) > 1:
        verdict = _OPENING_VERDICT.match(text) or _CLOSING_WORD.search(text.rstrip()[-100:])
        if verdict:
            yield verdict[1]
