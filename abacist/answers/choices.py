"""Work out which choice a reply makes, by its letter or its value."""

import re
import string
import unicodedata
from collections.abc import Sequence

from abacist.answers.boxes import find_boxes, spoken_part
from abacist.answers.equality import MAX_ANSWER_CHARACTERS, matches
from abacist.answers.finding import MAX_PROSE_CHARACTERS, find_answer, last_statement
from abacist.answers.sentences import OR_ELSE, sentences, trimmed
from abacist.answers.spelling import for_reading, squeezed, standard, without_labels

LETTERS = string.ascii_uppercase

# "A" before a word is the article, and "I" the pronoun, unless that word could only follow a letter.
_CAPITAL = r"(?<![\w\\'])(?![AI] (?!is\b|because|since|or\b|and\b|seems|as\b)[a-z])[A-Z](?![\w'])"
_LETTER = rf"(?:(?i:option|choice|letter) )?(?:[(\[] ?[A-Za-z] ?[)\]]|{_CAPITAL}|\b[a-z](?=[).]|$))"
_LETTERS = rf"{_LETTER}(?:\)?(?:,? (?i:{OR_ELSE}|and) |, ?|/){_LETTER})*"
_LEADING = re.compile(rf"(?:(?:clearly|probably|therefore|thus) )?(?P<letters>{_LETTERS})(?! ?[+*^=<>(]\S| [+*=<>] )")
_IS_RIGHT = r"(?:is|must be|seems) (?:the )?(?:only )?(?:correct|right|best|answer|true)"
_POINTED_AT = re.compile(
    rf"(?:\b(?:is|be|it's|either|choose|pick|select|with|matches|to|so|thus|therefore,?):? |[选是为]"
    rf"|(?=(?i:option|choice) )|(?<!\S)(?=\([A-Z]\))|(?:^|(?<=[a-z]), )(?=[A-Z] {_IS_RIGHT}))(?P<letters>{_LETTERS})"
    rf"(?=[.,:;)!。]|$| (?:because|since|as|which|here|then|{_IS_RIGHT})|(?<=\)) )"
)
# A reply that was cut off while going through the choices.
_LISTING = re.compile(r"(?m)(?:^\W{0,3}[A-Z][).:] (?!.*\bcorrect\b).*\s*){2}\Z")
_REJECTED = re.compile(
    r"(?i)\W*(?:is|are)(?: not|n't| wrong| incorrect| false)|\W*(?:can(?:no|')t|does(?: no|n')t|fails)"
)


def find_choice(reply: str, choices: Sequence[str]) -> str | None:
    """The letter chosen. A hedge gives several, as in "A or C", and a value that is no choice gives that value."""
    text = spoken_part(reply)
    answer = without_labels(find_answer(text) or "") or None
    if find_boxes(text):
        return answer and (_named(answer, choices) or for_reading(answer[:MAX_ANSWER_CHARACTERS]))
    text = text[-MAX_PROSE_CHARACTERS:]
    if statement := last_statement(text):
        first, rest = statement
        is_hedged = re.match(rf"(?i){OR_ELSE}\b", rest) or re.match(rf"(?i).*[A-Z]\. {OR_ELSE}\b", first)
        if letter := _named(f"{first} {rest}".replace(". ", " ") if is_hedged else first, choices):
            return letter
    if _LISTING.search(text[-MAX_ANSWER_CHARACTERS:]):
        return None
    return _in_prose(text, choices) or (answer and (_named(answer, choices) or for_reading(answer)))


def letter_of_value(value: str, choices: Sequence[str]) -> str | None:
    """Spelling decides first, since 1/2 and 2/4, or "True, False" and "False, True", may both be choices."""
    spelling = _spelling(value)
    for is_same in (lambda choice: _spelling(choice) == spelling, lambda choice: matches(value, choice)):
        if letters := [letter for letter, choice in zip(LETTERS, choices, strict=False) if choice and is_same(choice)]:
            return letters[0] if len({choices[LETTERS.index(letter)] for letter in letters}) == 1 else None
    return None


def _named(answer: str, choices: Sequence[str]) -> str | None:
    answer = answer[:MAX_ANSWER_CHARACTERS]
    answer = answer if answer in choices else trimmed(answer)
    plain = _plain(answer)
    if len(plain) > 1 and any(_spelling(answer) == _spelling(choice) for choice in choices):
        return letter_of_value(answer, choices)
    if not (leading := _LEADING.match(plain)) or not (letters := _letters(leading["letters"], choices)):
        return letter_of_value(answer, choices) or _pointed_at(plain, choices)
    if _REJECTED.match(plain, leading.end()):
        return None
    value = plain[leading.end() :].lstrip(" ).:,=").removeprefix("- ")
    if other := re.search(rf"\b(?i:{OR_ELSE}) (\([A-Z]\)|[A-Z](?:[).:]|$))", value):
        letters += _letters(other[1], choices)
    elif value and (by_value := letter_of_value(value, choices)):
        letters.append(by_value)  # a letter with another's value is two answers
    return " or ".join(dict.fromkeys(letters))


def _in_prose(text: str, choices: Sequence[str]) -> str | None:
    lines = [_plain(sentence) for sentence in sentences(text)]
    if not lines:
        return None
    if pointed := next(filter(None, (_pointed_at(line, choices) for line in reversed(lines[-4:]))), None):
        return pointed
    for line in (lines[-1], lines[0]):
        leading = _LEADING.match(line)
        if leading and not _REJECTED.match(line, leading.end()) and (len(lines) < 3 or len(line.split()) < 8):
            return _named(line, choices)
    ending = _spelling(lines[-1])
    quoted = [
        c for c in choices if re.fullmatch(r"\D{4,}", c) and ending.endswith(_spelling(c)) and " not " not in lines[-1]
    ]
    return letter_of_value(max(quoted, key=len), choices) if quoted else None


def _pointed_at(sentence: str, choices: Sequence[str]) -> str | None:
    for found in reversed(list(_POINTED_AT.finditer(sentence))):
        is_rejected = _REJECTED.match(sentence, found.end()) or re.search(
            r"(?:not|n't|out)(?: be)? $", sentence[: found.start("letters")]
        )
        if (
            not is_rejected
            and re.search(r"[A-Z(]", found["letters"])
            and (letters := _letters(found["letters"], choices))
        ):
            return " or ".join(letters)
    return None


def _letters(text: str, choices: Sequence[str]) -> list[str]:
    return [letter for letter in re.findall(r"\b[A-Z]\b", text.upper()) if letter in LETTERS[: len(choices)]]


def _plain(text: str) -> str:
    text = re.sub(
        r"\\(?:text\w*|math(?:bf|rm)) *\{([^{}]*)\}|\\[()\[\] ,;]|\*\*|\$(?!\d)|(?<=\d)\$",
        r"\1 ",
        text[:MAX_ANSWER_CHARACTERS],
    )
    return re.sub(r" (?=[.,)])", "", " ".join(unicodedata.normalize("NFKC", text).split()))


def _spelling(text: str) -> str:
    return squeezed(standard(text[:MAX_ANSWER_CHARACTERS])).lower()
