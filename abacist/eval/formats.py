"""Read each published data set in its original format."""

from collections.abc import Iterator
from pathlib import Path

from abacist.errors import InputError
from abacist.eval.columns import Columns, flattened
from abacist.eval.fields import as_text, errors_at
from abacist.eval.own_files import read_json_list, read_own_rows
from abacist.eval.questions import Question, make_question
from abacist.eval.tables import find_separator, read_rows
from abacist.reading import read_jsonl, read_lines


def read_gsm8k(path: Path, encoding: str = "utf-8") -> Iterator[Question]:
    for number, (line, row) in enumerate(read_jsonl(path, ("question", "answer"), encoding), start=1):
        with errors_at(path, line):
            yield make_question(str(number), as_text(row["question"], "question"), as_text(row["answer"], "answer"))


def read_gsm_hard(path: Path, encoding: str = "utf-8") -> Iterator[Question]:
    for number, (line, row) in enumerate(read_jsonl(path, ("input", "target"), encoding), start=1):
        with errors_at(path, line):
            text, gold = as_text(row["input"], "input"), as_text(row["target"], "target")
            yield make_question(str(number), text, gold, tolerance=_fair_rounding(row["target"]))


def read_math500(path: Path, encoding: str = "utf-8") -> Iterator[Question]:
    for number, (line, row) in enumerate(read_jsonl(path, ("problem", "answer"), encoding), start=1):
        with errors_at(path, line):
            text, gold, subject = (as_text(row.get(key), key) for key in ("problem", "answer", "subject"))
            yield make_question(str(number), text, gold, subject)


def read_aime(path: Path, encoding: str = "utf-8") -> Iterator[Question]:
    """Each answer is a whole number, which some copies pad to three digits."""
    for number, (where, row) in enumerate(read_own_rows(path, Columns(), encoding), start=1):
        with errors_at(where):
            text, gold = (as_text(Columns().value(flattened(row), field), field) for field in ("question", "answer"))
            if not (gold.isdecimal() and len(gold) <= 3):
                raise InputError("a row must be a problem and an answer from 0 to 999")
            yield make_question(str(number), text, str(int(gold)))


def read_svamp(path: Path, encoding: str = "utf-8") -> Iterator[Question]:
    for number, row in enumerate(read_json_list(path, encoding), start=1):
        with errors_at(f"{path}, item {number}"):
            body, asked, gold, kind = (as_text(row.get(key), key) for key in ("Body", "Question", "Answer", "Type"))
            stop = "." if body[-1:].isalnum() and asked[:1].isupper() else ""  # many bodies lack theirs
            subject = kind.replace("Divison", "Division")  # one row has this slip
            yield make_question(str(number), f"{body}{stop} {asked}".strip(), gold, subject)


def read_mgsm(path: Path, encoding: str = "utf-8") -> Iterator[Question]:
    language = path.stem.lower().removeprefix("mgsm_")
    rows = ((line, text) for line, text in enumerate(read_lines(path, encoding), start=1) if text.strip())
    for number, (line, row) in enumerate(rows, start=1):
        with errors_at(path, line):
            text, tab, gold = row.strip().rpartition("\t")
            if not tab:
                raise InputError("a line must be a question, a tab and the answer")
            yield make_question(f"{language}-{number}", text.strip(), gold, language)


def read_mmlu(path: Path, encoding: str = "utf-8") -> Iterator[Question]:
    """No header: a question, four choices and a letter. A choice may be the word "None"."""
    subject = path.stem.lower().removesuffix("_test").removesuffix("_dev").removesuffix("_val")
    number = 0
    for line, cells in read_rows(path, find_separator(path, _is_mmlu_row, encoding) or ",", encoding):
        if not number and (len(cells) == 1 or cells[0].lower() == "question"):
            continue  # a title or a header that someone added
        number += 1
        with errors_at(path, line):
            if not _is_mmlu_row(cells):
                raise InputError("a row must be a question, four choices and a letter from A to D")
            yield make_question(f"{subject}-{number}", cells[0], cells[5], subject, tuple(cells[1:5]))


def _is_mmlu_row(cells: list[str]) -> bool:
    return len(cells) == 6 and cells[5].upper() in ("A", "B", "C", "D")


def _fair_rounding(target: object) -> float:
    """GSM-Hard has targets such as 14053029.666666666 and doesn't say how to round: allow cents, or three digits."""
    if not isinstance(target, float) or abs(target) >= 2**53 or target != target or round(target, 9).is_integer():
        return 0
    return min(0.0051, abs(target) / 200)
