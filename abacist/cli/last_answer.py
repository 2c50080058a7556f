"""The last answer's code, noted so that `templates keep` can be run after the user has seen it."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from abacist.errors import InputError
from abacist.paths import data_dir
from abacist.storage import replacing

if TYPE_CHECKING:
    from abacist.agent import Answer


class LastAnswer(BaseModel):
    question: str
    blocks: list[str]


def remember(question: str, answer: "Answer") -> None:
    # An answer is worth more than this note, so a folder that can't be written is no error.
    with suppress(OSError, ValueError):
        _path().parent.mkdir(parents=True, exist_ok=True)
        with replacing(_path()) as draft:
            draft.touch(mode=0o600)
            draft.write_bytes(LastAnswer(question=question, blocks=list(answer.code)).model_dump_json().encode())
        return
    with suppress(OSError):
        _path().unlink()  # Or `keep` would take an earlier answer for this one.


def recall() -> LastAnswer:
    try:
        return LastAnswer.model_validate_json(_path().read_bytes())
    except (OSError, ValidationError):
        raise InputError("There is no answer to keep. Ask a question first.") from None


def _path() -> Path:
    return data_dir() / "last-answer.json"
