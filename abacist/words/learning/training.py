"""A training run in a folder, which can be stopped at any moment and taken up again."""

import hashlib
import logging
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from abacist.errors import InputError
from abacist.storage import replacing
from abacist.words.adapter import CARD, Card, require_peft
from abacist.words.learning.course import choose_examples
from abacist.words.learning.datasets import training_examples

if TYPE_CHECKING:
    from abacist.words.learning.tuning import Tuning

log = logging.getLogger(__name__)

CHECKPOINT = "checkpoint.pt"
SECONDS_BETWEEN_CHECKPOINTS = 60

Report = Callable[[int, int, float], None]
"""Is told the steps done, the steps in all, and the last step's loss."""


def train(
    folder: Path,
    base: str,
    data: Sequence[Path],
    count: int,
    seed: int,
    threads: int | None,
    report: Report,
    encoding: str = "utf-8",
) -> Card:
    require_peft("Training an adapter")
    problems = training_examples(data, encoding)
    examples = choose_examples(problems, count, seed)
    digest = hashlib.sha256(repr(examples).encode()).hexdigest()[:16]
    card = Card(base, {"examples": count, "seed": seed, "problems_in_data": len(problems), "digest": digest}, False)
    with _holding(folder):
        if _is_finished(folder, card):
            log.info("This training has already been done.")
            return replace(card, finished=True)
        from abacist.words.learning.tuning import Tuning

        tuning = Tuning(base, examples, seed, threads)
        card.save(folder)
        _resume(tuning, folder / CHECKPOINT)
        _run(tuning, folder / CHECKPOINT, report)
        tuning.save_adapter(folder)
        (folder / "README.md").unlink(missing_ok=True)  # peft's blank form
        card = replace(card, finished=True)
        card.save(folder)
        (folder / CHECKPOINT).unlink(missing_ok=True)
    return card


@contextmanager
def _holding(folder: Path) -> Iterator[None]:
    try:
        if folder.exists() and not (folder / CARD).exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
            raise InputError(f"{folder} holds something other than an adapter. Give --out a new folder.")
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock", timeout=0):
            for abandoned in folder.glob(f".{CHECKPOINT}.*.draft"):
                abandoned.unlink()
            yield
    except Timeout:
        raise InputError(f"Another process is training in {folder}.") from None
    except OSError as error:
        raise InputError(f"Can't write in {folder}: {error.strerror or error}.") from None


def _is_finished(folder: Path, wanted: Card) -> bool:
    found = Card.load(folder) if (folder / CARD).exists() else wanted
    if replace(found, finished=False) != wanted:
        raise InputError(
            f"{folder} holds a training with other settings or data, which {CARD} there lists. "
            "Give --out another folder, or delete that one."
        )
    return found.finished


def _resume(tuning: "Tuning", checkpoint: Path) -> None:
    if not checkpoint.exists():
        return
    try:
        tuning.load_checkpoint(checkpoint)
    except (RuntimeError, ValueError, KeyError, EOFError, OSError, pickle.UnpicklingError):
        raise InputError(f"{checkpoint} is damaged. Delete it to start again.") from None
    log.info("Going on from step %d of %d.", tuning.done, tuning.steps)


def _run(tuning: "Tuning", checkpoint: Path, report: Report) -> None:
    due = time.monotonic()
    while tuning.done < tuning.steps:
        loss = tuning.step()
        if time.monotonic() >= due:
            with replacing(checkpoint) as draft:
                tuning.save_checkpoint(draft)
            due = time.monotonic() + SECONDS_BETWEEN_CHECKPOINTS
        report(tuning.done, tuning.steps, loss)
