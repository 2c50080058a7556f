"""Find a data set by its name or path, and choose the questions of a run from it."""

import hashlib
import heapq
import json
import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from abacist.errors import InputError
from abacist.eval import everyday
from abacist.eval.downloads import fetch
from abacist.eval.own_files import SUFFIXES, read_own_file
from abacist.eval.published import MMLU_SUBJECTS, PUBLISHED, Part
from abacist.eval.questions import Question
from abacist.eval.settings import EvalSettings

log = logging.getLogger(__name__)

NAMES = (*PUBLISHED, "everyday")

Reader = Callable[[], Iterator[Question]]


@dataclass(frozen=True)
class Dataset:
    """The chosen questions. They are read afresh for each pass, so that memory doesn't grow with their number."""

    name: str
    questions: Reader
    size: int
    digest: str


def load_dataset(name: str, settings: EvalSettings, seed: int) -> Dataset:
    name, subjects = _read_name(name, settings.subject)
    if name == "everyday":
        if settings.data:
            raise InputError("everyday is generated, so it takes no --data.")
        kinds = everyday.kinds(settings.split)
        _check_subjects(subjects, list(kinds))
        read: Reader = lambda: everyday.generate([k for k in kinds if k in (subjects or kinds)], seed, settings.limit)  # noqa: E731
    else:
        whole = _published(name, settings, subjects) if name in PUBLISHED else _own(name, settings)
        read = _sampled(_within(whole, subjects), settings.limit, seed)
    digest, size = hashlib.sha256(), 0
    for question in read():
        digest.update(json.dumps([question.id, question.prompt, question.gold, question.tolerance]).encode())
        size += 1
    title = name if name in NAMES else (settings.data or Path(name)).resolve().stem
    if not size:
        raise InputError(f"{settings.data or name} holds no questions.")
    return Dataset(title, read, size, digest.hexdigest())


def _read_name(name: str, subject: str | None) -> tuple[str, list[str]]:
    """`mmlu:abstract_algebra` is short for `mmlu --subject abstract_algebra`, and so is the subject alone."""
    subjects = [_slug(each) for each in (subject or "").split(",") if each.strip()]
    if _slug(name) in MMLU_SUBJECTS:
        return "mmlu", [_slug(name), *subjects]
    head, _, tail = name.partition(":")
    known = next((known for known in NAMES if _slug(known).replace("_", "") == _slug(head).replace("_", "")), None)
    if known and not re.search(r"[./\\]", head):
        return known, [*map(_slug, filter(None, tail.split(","))), *subjects]
    return name, subjects


def _published(name: str, settings: EvalSettings, subjects: list[str]) -> Reader:
    published = PUBLISHED[name]
    if not (parts := published.splits.get(settings.split)):
        raise InputError(f"{name} has no {settings.split} split.")
    if settings.data and not settings.data.is_dir():
        files = [settings.data]
    else:
        if parts[0].subject:
            _check_subjects(subjects, [part.subject for part in parts])
            parts = [part for part in parts if not subjects or part.subject in subjects]
        files = _local_files(settings.data, parts, name) if settings.data else [fetch(p.source) / p.name for p in parts]
    return lambda: (question for file in files for question in published.read(file))


def _local_files(folder: Path, parts: list[Part], name: str) -> list[Path]:
    """The parts' files in the folder, or not far below it."""
    folder = folder / name if (folder / name).is_dir() else folder
    nearby = [path for depth in ("*", "*/*", "*/*/*") for path in sorted(folder.glob(depth))]
    found = {part.name: next((p for p in nearby if p.name.lower() == part.name.lower()), None) for part in parts}
    missing = ", ".join(name for name, path in found.items() if not path)
    if not any(found.values()):
        raise InputError(f"{folder} has none of the files of {name}: {missing}.")
    if missing:
        log.warning("Going on without %s, which %s doesn't have.", missing, folder)
    return [path for path in found.values() if path]


def _own(name: str, settings: EvalSettings) -> Reader:
    path = settings.data or Path(name)
    if not path.exists() or (settings.data and name not in ("own", "custom", "csv", "jsonl", str(path))):
        if settings.data and not path.exists():
            raise InputError(f"Can't read {path}: there is no such file or folder.")
        raise InputError(f"{name!r} is no file and no data set. The data sets are {', '.join(NAMES)}.")
    if settings.split != "test":
        raise InputError("--split is for the named data sets.")
    if path.is_file():
        return lambda: read_own_file(path)
    if not path.is_dir():
        raise InputError(f"{path} is not a plain file. A run reads its questions more than once, so save them in one.")
    files = sorted(file for file in path.iterdir() if file.suffix.lower() in SUFFIXES and file.name[0] not in ".~")
    return lambda: (
        replace(question, id=f"{file.name}-{question.id}", subject=question.subject or file.stem)
        for file in files
        for question in read_own_file(file)
    )


def _within(read: Reader, subjects: list[str]) -> Reader:
    """Read the whole once, so that any fault in it is found before the run starts."""
    ids, present = set(), set()
    for question in read():
        if question.id in ids:
            raise InputError(f"Two questions have the id {question.id!r}. Give each its own, or leave the ids out.")
        ids.add(question.id)
        present.add(_slug(question.subject))
    _check_subjects(subjects, sorted(present - {""}))
    return (lambda: (question for question in read() if _slug(question.subject) in subjects)) if subjects else read


def _sampled(read: Reader, limit: int | None, seed: int) -> Reader:
    """Each question draws a lot from the seed and its id, so a smaller sample is part of a larger one."""
    if limit is None:
        return read

    def lot(question: Question) -> bytes:
        return hashlib.sha256(f"{seed}:{question.id}".encode()).digest()

    last = max(heapq.nsmallest(limit, map(lot, read())), default=b"")
    return lambda: (question for question in read() if lot(question) <= last)


def _check_subjects(wanted: list[str], present: list[str]) -> None:
    if unknown := [subject for subject in wanted if subject not in present]:
        raise InputError(f"There is no subject {unknown[0]!r}. There are: {', '.join(present[:50]) or 'none'}.")


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "_", text.lower()).strip("_")
