"""Make questions of a user's rows. What could be read in two ways is an error that names the doubt."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from abacist.answers import same_answer
from abacist.answers.choices import LETTERS, letter_of_value
from abacist.answers.grading import short_gold
from abacist.errors import InputError
from abacist.eval.columns import NEEDS, Columns, flattened
from abacist.eval.fields import as_choices, as_gold, as_list, as_text, as_tolerance, errors_at, is_missing
from abacist.eval.own_files import Rows
from abacist.eval.questions import Question, make_question

_FIRST_CHOICE = {"answer_index": 0, "answer_number": 1}
_BROKEN_CELL = re.compile(r"NaN|nan|#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_SEVERAL_LETTERS = re.compile(r"[A-Z](?:(?:[ ,;|/&]|and|or)*[A-Z])+")


def own_questions(rows: Callable[[], Rows], columns: Columns, folder: Path) -> Iterator[Question]:
    """Files that the rows name are looked for in `folder`."""
    meaning = ""
    for number, (where, row) in enumerate(rows(), start=1):
        with errors_at(where):
            row = flattened(row)
            _check_columns(row, columns, is_first=number == 1)
            field, gold, choices = columns.gold_field(row) or "", _gold(row, columns), _choices(row, columns)
        if choices and field == "answer" and gold.isdecimal():
            field = meaning = meaning or _meaning_of_numbers(rows, columns)
        with errors_at(where):
            question = make_question(
                id=as_text(columns.value(row, "id"), "id") or str(number),
                text=_text(row, columns),
                gold=_letter(gold, field, choices) if choices or field in _FIRST_CHOICE else gold,
                subject=as_text(columns.value(row, "subject"), "subject"),
                choices=choices,
                tolerance=as_tolerance(columns.value(row, "tolerance")),
                files=_files(columns.value(row, "files"), folder),
            )
        yield question


def _check_columns(row: dict[str, Any], columns: Columns, is_first: bool) -> None:
    absent = [column for column in columns.mapped.values() if column and column not in row]
    if absent and is_first:
        raise InputError(f"--columns names {absent[0]!r}, but the columns are {', '.join(list(row)[:30])}")
    if not columns.has_needed(row):
        raise InputError(f"the columns are {', '.join(list(row)[:30])}, but each row needs {NEEDS}")


def _text(row: dict[str, Any], columns: Columns) -> str:
    """One column may hold another's question inside an instruction. Two that are unlike may be halves of one."""
    texts = {name: as_text(_asked_in_chat(row[name]), name) for name in columns.filled(row, "question")}
    first, text = next(iter(texts.items()), ("", ""))
    if other := next((name for name, each in texts.items() if text not in each and each not in text), None):
        raise InputError(f"{first!r} and {other!r} could each be the question. Say which: --columns question={first}")
    if _BROKEN_CELL.fullmatch(text):
        raise InputError(f"the question is {text}, which stands for a missing value or a formula that failed")
    return text


def _asked_in_chat(value: Any) -> Any:
    """Data sets for training hold a question as a list of messages."""
    if not isinstance(value, list) or not all(isinstance(message, dict) for message in value):
        return value
    asked = [message.get("content") for message in value if message.get("role") != "system"]
    return asked[0] if len(asked) == 1 else value


def _gold(row: dict[str, Any], columns: Columns) -> str:
    field = columns.gold_field(row) or ""
    names = columns.filled(row, field) or columns.present(row, field)
    (first, gold), *others = [(name, short_gold(as_gold(row[name], name))) for name in names]
    if other := next((name for name, each in others if each != gold and not same_answer(each, gold)), None):
        raise InputError(f"{first!r} and {other!r} could each be the answer. Say which: --columns answer={first}")
    if field == "solution" and len(re.findall(r"(?<![\\\w{])[a-z]{2,}\b", gold)) > 3:
        raise InputError(
            f"{first!r} holds working with no \\boxed{{}} or #### to mark its answer. "
            "Name the column of the short answer: --columns answer=NAME"
        )
    return gold


def _choices(row: dict[str, Any], columns: Columns) -> tuple[str, ...]:
    """From one column that holds a list or values parted by bars, or else from columns A, B, C…"""
    listed = columns.value(row, "choices")
    if isinstance(listed, str):
        listed = as_list(listed) or _between_bars(listed)
    if not listed and "choices" not in columns.mapped:
        listed = []
        for letter in LETTERS.lower():
            if not (names := [name for name in (letter, f"choice_{letter}", f"option_{letter}") if name in row]):
                break
            listed.append(row[names[0]])
        while listed and is_missing(listed[-1]):
            listed.pop()
        if gaps := [LETTERS[index] for index, cell in enumerate(listed) if is_missing(cell)]:
            raise InputError(f"choice {gaps[0]} is empty, though a later one isn't")
    choices = as_choices(listed)
    return choices if len(choices) > 1 else ()


def _between_bars(cell: str) -> list[str]:
    """With spaces around the parting bars, a choice may have bars of its own."""
    pieces = [piece.strip() for piece in cell.split(" | " if " | " in cell else "|")]
    if len(pieces) < 2:
        raise InputError("""'choices' must be a list such as ["4", "6"], or 4|6""")
    for piece in pieces:
        is_open = sum(map(piece.count, "([{")) != sum(map(piece.count, ")]}")) and not re.match(r"\w\) ", piece)
        if not piece or is_open or piece.count("|") % 2 or re.search(r"^[*/^=]|^\+ |\w ?[-+*/^=]$|\\(left)?$", piece):
            raise InputError("""a bar in 'choices' may be part of a choice. Write a list, such as ["|x|", "2x"]""")
    return pieces


def _meaning_of_numbers(rows: Callable[[], Rows], columns: Columns) -> str:
    """Whether whole numbers are the right choice itself, or its place from 0 or from 1. The whole file decides."""
    letters: dict[str, list[str | None]] = {field: [] for field in ("answer_value", *_FIRST_CHOICE)}
    first = name = ""
    for where, row in rows():
        with errors_at(where):
            row = flattened(row)
            if not columns.has_needed(row) or not (choices := _choices(row, columns)):
                continue
            if (gold := _gold(row, columns)).upper() in LETTERS:
                continue
        first, name = first or where, name or next(iter(columns.filled(row, "answer")), "answer")
        for field, found in letters.items():
            found.append(_read_as(field, gold, choices))
    fitting = {field: tuple(found) for field, found in letters.items() if all(found)}
    values = letters["answer_value"]
    is_mostly_values = not all(values) and sum(map(bool, values)) > 0.9 * len(values)
    if len(set(fitting.values())) > 1:
        raise InputError(
            f"{first}: the answer could be a choice's value or its place. Use letters, or say which: --columns "
            f"answer_value={name}, answer_index={name} if the first is 0, or answer_number={name} if the first is 1"
        )
    return "answer_value" if is_mostly_values else next(iter(fitting), "answer_value")


def _read_as(field: str, gold: str, choices: tuple[str, ...]) -> str | None:
    if field not in _FIRST_CHOICE:
        return letter_of_value(gold, choices)
    index = int(gold) - _FIRST_CHOICE[field] if gold.isdecimal() and len(gold) < 3 else -1
    return LETTERS[index] if 0 <= index < min(len(choices), len(LETTERS)) else None


def _letter(gold: str, field: str, choices: tuple[str, ...]) -> str:
    if field.startswith("answer_"):
        if not (letter := _read_as(field, gold, choices)):
            wanted = f"the place of a choice, from {_FIRST_CHOICE[field]}" if field in _FIRST_CHOICE else "one choice"
            raise InputError(f"The gold answer {gold[:40]!r} is not {wanted}")
        return letter
    is_several = _SEVERAL_LETTERS.fullmatch(gold) and set(re.findall("[A-Z]", gold)) <= set(LETTERS[: len(choices)])
    if is_several and gold not in choices:
        raise InputError(f"The gold answer {gold[:40]!r} names several choices, but only one can be right")
    return gold


def _files(value: Any, folder: Path) -> tuple[Path, ...]:
    """Only from below the questions' own folder, so that a set from elsewhere can't show a model the user's files."""
    names = (as_list(value) or value.split("|")) if isinstance(value, str) else value or []
    if not isinstance(names, list | tuple) or not all(isinstance(name, str | Path) for name in names):
        raise InputError("'files' must be a file's name, or a list of them")
    paths = tuple(folder / str(name).strip().replace("\\", "/") for name in names)
    for name, path in zip(names, paths, strict=True):
        if not path.is_file():
            raise InputError(f"there is no file {path}. If that column names no files, use --columns files=")
        if not path.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"the file {name} is outside {folder.resolve()}. Copy it there.")
    return paths
