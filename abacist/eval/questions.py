"""A question with its right answer."""

from dataclasses import dataclass
from pathlib import Path

from abacist.agent.conversation import MAX_QUESTION_CHARACTERS
from abacist.answers.choices import LETTERS
from abacist.answers.grading import gold_letter, short_gold
from abacist.errors import InputError


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    gold: str
    subject: str = ""
    choices: tuple[str, ...] = ()
    tolerance: float = 0
    files: tuple[Path, ...] = ()

    @property
    def prompt(self) -> str:
        """What the agent is asked."""
        if not self.choices:
            return self.text
        listed = "\n".join(f"{letter}. {choice}" for letter, choice in zip(LETTERS, self.choices, strict=False))
        return f"{self.text}\n\n{listed}\n\nGive the letter of the right choice."


def make_question(
    id: str,
    text: str,
    gold: str,
    subject: str = "",
    choices: tuple[str, ...] = (),
    tolerance: float = 0,
    files: tuple[Path, ...] = (),
) -> Question:
    """Refuse now what could not be asked or graded, before any model time is spent."""
    gold = short_gold(gold)
    question = Question(id, text, gold_letter(gold, choices) if choices else gold, subject, choices, tolerance, files)
    if not text:
        raise InputError("The question is empty")
    if len(question.prompt) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"The question is longer than {MAX_QUESTION_CHARACTERS:,} characters")
    if len({file.name for file in files}) < len(files):
        raise InputError("Two of the question's files have the same name")
    if any("\ud800" <= character <= "\udfff" for character in set(f"{id}{question.prompt}{gold}{subject}")):
        raise InputError("The question holds half of an escaped character")
    return question
