"""Tell whether a question lists choices, and which of them a reply picks."""

import re

from abacist.answers.choices import LETTERS, find_choice

FEWEST_CHOICES = 3

_ITEM = re.compile(r"^[ \t]*\(?([A-Z])[.):][ \t]+(\S.*)", re.MULTILINE)
# Without such a word, lettered lines may be the parts of a question.
_ASKS_TO_CHOOSE = re.compile(r"\b(?:choices?|choose|options?|the letter|which of|which is|which one)\b", re.IGNORECASE)


def listed_choices(question: str) -> list[str]:
    items = _ITEM.findall(question)
    is_list = len(items) >= FEWEST_CHOICES and LETTERS.startswith("".join(letter for letter, _ in items))
    return [text.strip() for _, text in items] if is_list and _ASKS_TO_CHOOSE.search(_ITEM.sub("", question)) else []


def picked_from(choices: list[str], prose: str) -> str | None:
    """The letter, whether the reply gave that or its value. A question may ask for several."""
    picked = find_choice(prose, choices) if choices else None
    letters = sorted(picked.split(" or ")) if picked else []
    return ", ".join(letters) if letters and set(letters) <= set(LETTERS[: len(choices)]) else None
