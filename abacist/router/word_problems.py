"""The questions of the training splits of GSM8K, ALG514 and DRAW."""

import json
from pathlib import Path

from abacist.errors import InputError
from abacist.reading import read_jsonl, read_text


def read_word_problems(folder: Path, encoding: str = "utf-8") -> list[str]:
    """The three files may lie at any depth in the folder."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    gsm8k, *others = (
        _find(folder, name) for name in ("gsm8k/train.jsonl", "alg514/trainset.json", "draw/trainset.json")
    )
    problems = [str(row["question"]) for _, row in read_jsonl(gsm8k, ("question",), encoding)]
    return problems + [problem for path in others for problem in _read_toolkit_file(path, encoding)]


def _find(folder: Path, name: str) -> Path:
    if path := min(folder.rglob(name), default=None):
        return path
    raise InputError(f"{folder} has no {name}.")


def _read_toolkit_file(path: Path, encoding: str) -> list[str]:
    text = read_text(path, encoding=encoding)
    try:
        return [row["original_text"].strip() for row in json.loads(text)]
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is not a JSON list of problems, each with 'original_text'.") from None
