"""Find a data set by its name or path, and choose the questions of a run from it."""

import hashlib
import heapq
import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from abacist.errors import InputError
from abacist.eval import everyday
from abacist.eval.columns import Columns
from abacist.eval.downloads import fetch
from abacist.eval.own_files import SUFFIXES, numbered, read_own_rows
from abacist.eval.own_questions import own_questions
from abacist.eval.published import MMLU_SUBJECTS, PUBLISHED, Part
from abacist.eval.questions import Question
from abacist.eval.settings import EvalSettings
from abacist.sandbox import File

log = logging.getLogger(__name__)

NAMES = (*PUBLISHED, "everyday")

Reader = Callable[[], Iterator[Question]]
Questions = str | Path | Iterable[dict[str, Any]]  # a data set's name, a file or a folder, or rows


@dataclass(frozen=True)
class Dataset:
    """The chosen questions. They are read afresh for each pass, so that memory doesn't grow with their number."""

    name: str
    questions: Reader
    size: int
    digest: str


def load_dataset(source: Questions, settings: EvalSettings, encoding: str = "utf-8") -> Dataset:
    seed, columns = settings.sample_seed or 0, Columns(settings.columns)
    name, subjects = _read_name(str(source) if isinstance(source, str | Path) else "", settings.subject)
    if settings.columns and name in NAMES:
        raise InputError("--columns is for a file of your own. Give its path in place of the data set's name.")
    if name == "everyday":
        if settings.data:
            raise InputError("everyday is generated, so it takes no --data.")
        kinds = everyday.kinds(settings.split)
        _check_subjects(subjects, list(kinds))
        read: Reader = partial(everyday.generate, [k for k in kinds if k in (subjects or kinds)], seed, settings.limit)
    else:
        if not isinstance(source, str | Path):
            whole: Reader = partial(own_questions, partial(numbered, source, "Question"), columns, Path())
        elif name in PUBLISHED:
            whole = _published(name, settings, subjects, encoding)
        else:
            whole = _own(name, settings, columns, encoding)
        read = _sampled(_within(whole, subjects), settings.limit, seed)
    digest, size = hashlib.sha256(), 0
    hash_of = cache(lambda path: hashlib.sha256(File.read(path, encoding).data).hexdigest())
    for question in read():
        files = [[path.name, hash_of(path)] for path in question.files]
        digest.update(json.dumps([question.id, question.prompt, question.gold, question.tolerance, *files]).encode())
        size += 1
    if not size:
        raise InputError(f"{settings.data or name or 'The list'} holds no questions.")
    title = name if name in NAMES else (settings.data or Path(name or "questions")).resolve().stem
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


def _published(name: str, settings: EvalSettings, subjects: list[str], encoding: str) -> Reader:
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
    return lambda: (
        question for file in files for question in published.read(file, encoding if settings.data else "utf-8")
    )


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


def _own(name: str, settings: EvalSettings, columns: Columns, encoding: str) -> Reader:
    path = settings.data or Path(name)
    if not path.exists() or (settings.data and name not in ("own", "custom", "csv", "jsonl", str(path))):
        if settings.data and not path.exists():
            raise InputError(f"Can't read {path}: there is no such file or folder.")
        raise InputError(f"{name!r} is no file and no data set. The data sets are {', '.join(NAMES)}.")
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is not a plain file. A run reads its questions more than once, so save them in one.")

    def read(file: Path) -> Iterator[Question]:
        return own_questions(partial(read_own_rows, file, columns, encoding), columns, file.parent)

    if path.is_dir() and (shards := _shards(path, settings.split)):
        prefixed = len(shards) > 1
        return lambda: (replace(q, id=f"{n}-{q.id}") if prefixed else q for n, s in enumerate(shards) for q in read(s))
    if settings.split != "test":
        raise InputError("--split is for the named data sets, and for folders from the Hugging Face hub.")
    if path.is_file():
        return partial(read, path)
    files = sorted(file for file in path.iterdir() if file.suffix.lower() in SUFFIXES and file.name[0] not in ".~")
    return lambda: (
        replace(question, id=f"{file.name}-{question.id}", subject=question.subject or file.stem)
        for file in files
        for question in read(file)
    )


def _shards(folder: Path, split: str) -> list[Path]:
    """The hub keeps all splits in one folder, as `data/test-00000-of-00001.parquet`. They must not be mixed."""
    every = sorted([*folder.glob("*-*-of-*.parquet"), *folder.glob("data/*-*-of-*.parquet")])
    splits = sorted({file.name.partition("-")[0] for file in every})
    if len(splits) > 1 and split not in splits:
        raise InputError(f"{folder} has no {split} split, but {', '.join(splits)}. Give the path of one file.")
    return [file for file in every if len(splits) == 1 or file.name.startswith(f"{split}-")]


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
