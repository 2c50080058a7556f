"""Decide whether two answers are equal: here if that is simple, and otherwise in the worker."""

import functools
import re

from abacist.answers.brackets import nesting
from abacist.answers.forms import same_form
from abacist.answers.numbers import read_quantity, same_quantity
from abacist.answers.spelling import squeezed, standard
from abacist.answers.wording import SHORT_WORD
from abacist.worker import WorkerMemoryError, WorkerTimeoutError, run_in_worker

MAX_ANSWER_CHARACTERS = 2000
MAX_NESTING = 12
TIMEOUT_SECONDS = 5

_REMARKS = re.compile(
    r"^(?:(?i:about|approximately|approx\.?|roughly|around|exactly)|\\approx|\\sim|=) ?(?![a-z])"
    r"|^P ?\([^()]*\) ?(?:=|\\approx) ?"  # whose inequality is no part of the answer
    r"|,? ?(?:for |where )?\(?[kn] ?\\in ?\\mathbb\{Z\}\)?$"
    r"| \(there may be other[a-z ]*\)$|, provided that [^,]*\\ne[^,]*$"  # the solver's caveats
    r"|^\( ?[A-E] ?\) (?=-?\d|\\frac|\\sqrt|¤)"  # the letter of a choice, before its value
)
_ALL_BUT = re.compile(r"(?i)^all (?:the )?real(?:s| numbers)(?: [a-z])?,? (?:except|but|other than)(?: for)? (.+)")
_SYNONYMS = {
    r"\{\}": re.compile(r"(?i)(?:there (?:is|are) )?no (?:real )?(?:solution|root)s?|(?:the )?empty set|\{ ?\}"),
    r"(-\infty,\infty)": re.compile(r"(?i:all (?:the )?real(?:s| numbers))|(?:[a-z] ?\\in ?)?\\mathbb ?\{?R\}?"),
    "does not exist": re.compile(r"(?i)dne"),
}
_WORDS = re.compile(r"(?!.* (?:and|or) )[^\W\d_]{2}(?:[^\W\d_]|[ '-](?=[^\W\d_]))*")
_CLOCK = re.compile(r"0?(\d\d?:[0-5]\d) ?(?:([ap])\.?m\.?)?", re.IGNORECASE)
_DATE = re.compile(r"\d{4}([-/.])[01]?\d\1[0-3]?\d|[0-3]?\d([-/.])[0-3]?\d\2\d{4}")
_NO_PRODUCT = re.compile(rf"(?i:{SHORT_WORD})|I[IVX]|[VX]I|XV")
_DECIMAL_COMMA = re.compile(r"\D{0,2}(?:\d+|\d{1,3}(?:\.\d{3})+),\d+[^\d,]*")


def same_answer(a: str, b: str) -> bool:
    """Whether two short answers mean the same. Safe from many threads, and gives up after a few seconds."""
    return matches(a, b) and matches(b, a)


@functools.lru_cache(maxsize=256)
def matches(answer: str, gold: str, tolerance: float = 0, strict: bool = False) -> bool:
    """Whether `answer` is right if `gold` is. Numbers may differ by `tolerance`, and `strict` judges form too."""
    if max(len(answer), len(gold)) > MAX_ANSWER_CHARACTERS:
        return answer.split() == gold.split()
    answer, gold = prepared(standard(answer)), prepared(standard(gold))
    if not answer or not gold:
        return False
    if _DECIMAL_COMMA.fullmatch(answer) and not read_quantity(answer) and read_quantity(gold):
        answer = answer.replace(".", "").replace(",", ".")
    if (verdict := simple_verdict(answer, gold, tolerance, strict)) is not None:
        return verdict
    if max(nesting(answer), nesting(gold)) > MAX_NESTING:
        return False
    try:
        arguments = (answer, gold, tolerance, strict)
        return run_in_worker("abacist.answers.structures:matches", *arguments, timeout=TIMEOUT_SECONDS)
    except (WorkerTimeoutError, WorkerMemoryError):
        return False


def prepared(text: str) -> str:
    """Without the remarks around a value, and with one name for what has several."""
    text = re.sub(r" \( ?(or [^()]+?) ?\)$", r" \1", _REMARKS.sub("", text))
    text = re.sub(r"(?<=\d) \( ?([a-z]{4,}[a-z ]*)\)$", r" \\text{\1}", text)
    text = _ALL_BUT.sub(lambda but: rf"\mathbb{{R}} \setminus \{{{re.sub('[a-z] ?= ?', '', but[1])}\}}", text)
    return next((meaning for meaning, pattern in _SYNONYMS.items() if pattern.fullmatch(text)), text)


def simple_verdict(answer: str, gold: str, tolerance: float, strict: bool) -> bool | None:
    """The verdict on identical texts, and on two numbers, dates, times or phrases. None for anything else."""
    if squeezed(answer) == squeezed(gold):
        return True
    if (given := read_quantity(answer)) and (wanted := read_quantity(gold)):
        return same_quantity(given, wanted, tolerance) and (not strict or same_form(answer, gold))
    if _DATE.fullmatch(answer) or _DATE.fullmatch(gold):
        return re.sub(r"(?:^|[-/.])0?", " ", answer) == re.sub(r"(?:^|[-/.])0?", " ", gold)
    if (time := _CLOCK.fullmatch(squeezed(answer))) and (gold_time := _CLOCK.fullmatch(squeezed(gold))):
        return time[1] == gold_time[1] and (not time[2] or not gold_time[2] or time[2].lower() == gold_time[2].lower())
    phrases = [re.sub(r"^(?:an?|the) (?=\w\w)", "", text.lower()) for text in (answer, gold)]
    if all(map(_WORDS.fullmatch, phrases)):
        if phrases[0].replace(" ", "") == phrases[1].replace(" ", ""):
            return True
        if len(gold) > 2 or _NO_PRODUCT.fullmatch(gold):  # two letters may be a product
            return False
    return None
