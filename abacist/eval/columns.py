"""Find which column of a user's file holds each part of a question."""

import re
from typing import Any

from abacist.errors import InputError
from abacist.eval.fields import is_missing

# The first of a field's names is its own.
NAMES = {
    "question": "question problem input prompt questions",
    "answer": "answer gold target expected final_answer correct_answer expected_answer answers gold_answer "
    "reference_answer short_answer ground_truth reward_model.ground_truth answerkey answer_key",
    "answer_index": "answer_index answer_idx",  # of a choice, from 0
    "answer_number": "",  # of a choice, from 1
    "answer_value": "",  # the text of a choice
    "solution": "solution",
    "id": "id",
    "subject": "subject category topic",
    "choices": "choices options",
    "tolerance": "tolerance",
    "files": "files file",
}
GOLD_FIELDS = ("answer", "answer_index", "answer_number", "answer_value", "solution")
NEEDS = (
    "a 'question' (or problem, input, prompt) and an 'answer' (or gold, target, expected). "
    "Name other columns with --columns, as in --columns question=Frage,answer=Antwort"
)


class Columns:
    """`mapping` is the text of `--columns`. A field that is mapped to nothing is left out."""

    def __init__(self, mapping: str | None = None) -> None:
        self.mapped: dict[str, str] = {}
        for pair in re.split(r",(?=[^,=]*=)", mapping) if mapping else ():
            field, equals, column = map(column_name, pair.partition("="))
            if not equals or field not in NAMES:
                raise InputError(f"--columns takes FIELD=COLUMN, parted by commas. The fields: {', '.join(NAMES)}.")
            self.mapped[field] = column
        has_gold = any(self.mapped.get(field) for field in GOLD_FIELDS)
        self._names = {
            field: [name for name in names.split() if name not in self.mapped.values()]
            for field, names in NAMES.items()
            if not (has_gold and field in GOLD_FIELDS)
        } | {field: [column] if column else [] for field, column in self.mapped.items()}

    def present(self, row: dict[str, Any], field: str) -> list[str]:
        return [name for name in self._names.get(field, ()) if name in row]

    def filled(self, row: dict[str, Any], field: str) -> list[str]:
        return [name for name in self.present(row, field) if not is_missing(row[name])]

    def value(self, row: dict[str, Any], field: str) -> Any:
        return next((row[name] for name in self.filled(row, field)), None)

    def gold_field(self, row: dict[str, Any]) -> str | None:
        return next((field for field in GOLD_FIELDS if self.present(row, field)), None)

    def has_needed(self, row: dict[str, Any]) -> bool:
        return bool(self.present(row, "question") and self.gold_field(row))


def column_name(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


def flattened(row: dict[str, Any]) -> dict[str, Any]:
    """The row by its columns' standard names. An object's own fields are named as `object.field`."""
    inner = {f"{key}.{k}": v for key, value in row.items() if isinstance(value, dict) for k, v in value.items()}
    flat: dict[str, Any] = {}
    for key, value in (row | inner).items():
        if flat.setdefault(name := column_name(key), value) is not value and flat[name] != value:
            raise InputError(f"two columns are named {name!r}")
    return flat
