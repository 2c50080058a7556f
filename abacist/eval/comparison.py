"""Set runs side by side. Transcripts stay on disk: only their verdicts and places are held."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from abacist.eval.records import Record
from abacist.eval.store import Run
from abacist.eval.summary import Summary, mcnemar_p

Verdict = Literal["right", "wrong", "error"]


class Outcome(NamedTuple):
    verdict: Verdict
    offset: int


@dataclass
class Entry:
    """One run in a comparison."""

    name: str
    run: Run
    total: Summary = field(default_factory=Summary)
    by_subject: dict[str, Summary] = field(default_factory=lambda: defaultdict(Summary))
    outcomes: dict[bytes, Outcome] = field(default_factory=dict)


@dataclass(frozen=True)
class Pair:
    """Two runs on the questions that both had graded."""

    baseline: str
    run: str
    common: int
    mended: int
    broken: int

    @property
    def difference(self) -> float:
        return (self.mended - self.broken) / self.common

    @property
    def p(self) -> float:
        return mcnemar_p(self.mended, self.broken)


class Comparison:
    def __init__(self, folders: Sequence[Path]) -> None:
        distinct = list({folder.resolve(): folder for folder in folders}.values())
        self.entries = [_read(name, Run.open(folder)) for name, folder in zip(_names(distinct), distinct, strict=True)]
        self.pairs = [
            pair
            for index, entry in enumerate(self.entries)
            for baseline in self.entries[:index]
            if (pair := _pair(baseline, entry)).common
        ]
        self.subjects = sorted({subject for entry in self.entries for subject in entry.by_subject} - {""})

    def questions(self) -> Iterator[list[Record | None]]:
        """For each question, what each run made of it."""
        for key in dict.fromkeys(key for entry in self.entries for key in entry.outcomes):
            places = ((entry.run, entry.outcomes.get(key)) for entry in self.entries)
            yield [run.record_at(outcome.offset) if outcome else None for run, outcome in places]

    def to_dict(self) -> dict[str, Any]:
        runs = [
            {"name": entry.name, "run": str(entry.run.folder)}
            | entry.run.manifest.model_dump()
            | entry.total.to_dict()
            | {"subjects": {name: part.to_dict() for name, part in sorted(entry.by_subject.items()) if name}}
            for entry in self.entries
        ]
        return {
            "runs": runs,
            "pairs": [vars(pair) | {"difference": pair.difference, "p": pair.p} for pair in self.pairs],
        }


def verdict(record: Record) -> Verdict:
    return "error" if record.is_error else "right" if record.correct else "wrong"


def _read(name: str, run: Run) -> Entry:
    entry = Entry(name, run)
    for offset, record in run.located_records():
        entry.total.add(record)
        entry.by_subject[record.subject].add(record)
        # An id alone could name two different questions, in two data sets or under two seeds.
        identity = json.dumps([record.id, record.question, record.choices, record.gold])
        entry.outcomes[hashlib.sha256(identity.encode()).digest()] = Outcome(verdict(record), offset)
    return entry


def _pair(baseline: Entry, entry: Entry) -> Pair:
    common = baseline.outcomes.keys() & entry.outcomes.keys()
    changes = Counter((baseline.outcomes[key].verdict, entry.outcomes[key].verdict) for key in common)
    graded = sum(count for verdicts, count in changes.items() if "error" not in verdicts)
    return Pair(baseline.name, entry.name, graded, changes["wrong", "right"], changes["right", "wrong"])


def _names(folders: list[Path]) -> list[str]:
    names = [folder.resolve().name for folder in folders]
    return names if len(set(names)) == len(names) else [str(folder) for folder in folders]
