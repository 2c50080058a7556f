"""Word problems with equations, in MWPToolkit's layout: `trainset.json`, `validset.json` and `testset.json`."""

import json
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from abacist.errors import InputError
from abacist.reading import read_text
from abacist.words.learning.example import Example
from abacist.words.learning.mentions import NUMBER
from abacist.words.learning.shapes import as_said

log = logging.getLogger(__name__)

MAX_TEXT_CHARACTERS = 2000
MAX_EQUATION_CHARACTERS = 300
_HELD_OUT = ("validset.json", "testset.json")
# The sets were split into tokens. People don't type like that.
_MENDS = {r"-LRB- ?": "(", r" ?-RRB-": ")", r" (?=[,.;:?!%](?!\d)|'s\b|n't\b)": "", r"\$ (?=\.?\d)": "$", r"\s+": " "}


@dataclass(frozen=True)
class Row:
    text: str
    equations: tuple[str, ...]
    answers: tuple[float, ...]
    place: str

    @property
    def identities(self) -> set[object]:
        """A problem is met again if its words are, or if other words have the same numbers and answers."""
        words = " ".join(re.findall(r"\w+", self.text.casefold()))
        numbers = frozenset(map(float, NUMBER.findall(" ".join(self.equations)))) - {0, 0.01, 1}
        return {words, (numbers, *sorted(round(answer, 2) for answer in self.answers))} if self.answers else {words}


def training_examples(paths: Sequence[Path], encoding: str = "utf-8") -> list[Example]:
    """The training splits, less every problem that a validation or test split beside any of them holds too."""
    files = [file for path in paths for file in _training_files(path)]
    others = {other for file in files for other in file.parent.iterdir() if other.name.lower() in _HELD_OUT}
    held_out = {identity for other in others for row in read_rows(other, encoding) for identity in row.identities}
    rows = [row for file in files for row in read_rows(file, encoding)]
    kept = [row for row in rows if not row.identities & held_out]
    if len(kept) < len(rows):
        log.info(
            "Left out %d of %d problems that are also in a validation or test split.", len(rows) - len(kept), len(rows)
        )
    if paths and not kept:
        raise InputError("--data holds no problem to train on.")
    return [_example(row) for row in kept]


def read_rows(path: Path, encoding: str = "utf-8") -> list[Row]:
    try:
        records = json.loads(read_text(path, encoding=encoding))
    except (ValueError, RecursionError) as error:
        raise (error if isinstance(error, InputError) else InputError(f"{path} is not JSON: {error}.")) from None
    if not isinstance(records, list):
        raise InputError(f"{path} must hold a list of problems.")
    return [_row(record, f"{path}, problem {number}") for number, record in enumerate(records, 1)]


def _training_files(path: Path) -> list[Path]:
    if not path.is_dir():
        if not path.exists():
            raise InputError(f"{path} doesn't exist.")
        return [path]
    found = sorted(file for file in (*path.glob("*"), *path.glob("*/*")) if file.name.lower() == "trainset.json")
    if not found:
        raise InputError(f"There is no trainset.json in {path}, or in a folder in it.")
    return found


def _row(record: Any, place: str) -> Row:
    match record:
        case {"original_text": str(text), "equation": str(equations)} if text.strip():
            answers = record.get("ans")
        case _:
            raise InputError(f"{place}: it needs 'original_text' and 'equation', both text.")
    if len(text) > MAX_TEXT_CHARACTERS or len(equations) > MAX_EQUATION_CHARACTERS:
        limits = f"{MAX_TEXT_CHARACTERS:,} characters of text and {MAX_EQUATION_CHARACTERS} of equations"
        raise InputError(f"{place}: it is longer than {limits}.")
    for pattern, mend in _MENDS.items():
        text = re.sub(pattern, mend, text)
    values = (each for each in (answers if isinstance(answers, list) else [answers]) if isinstance(each, int | float))
    return Row(text.strip(), tuple(filter(str.strip, equations.split(";"))), tuple(values), place)


def _example(row: Row) -> Example:
    try:
        return Example(row.text, as_said(row.equations, row.text))
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"{row.place}: the equation can't be used: {error}.") from None
