"""Set runs side by side. Transcripts stay on disk: only their marks and places are held."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from abacist.eval.records import Mark, Record
from abacist.eval.statistics import paired_p
from abacist.eval.store import Run
from abacist.eval.summary import Summary


class Outcome(NamedTuple):
    repeat: int
    mark: Mark
    offset: int


class Entry:
    """One run in a comparison."""

    def __init__(self, name: str, run: Run) -> None:
        self.name, self.run = name, run
        self.total = Summary(run.manifest.repeats, prices=run.manifest.prices)
        self.by_subject: dict[str, Summary] = {}
        self.outcomes: dict[bytes, list[Outcome]] = defaultdict(list)
        for offset, record in run.located_records():
            self.total.add(record)
            self.by_subject.setdefault(record.subject, Summary(self.total.repeats, prices=self.total.prices)).add(
                record
            )
            # An id alone could name two different questions, in two data sets or under two seeds.
            identity = json.dumps([record.id, record.question, record.choices, record.gold])
            self.outcomes[hashlib.sha256(identity.encode()).digest()].append(
                Outcome(record.repeat, record.mark, offset)
            )

    def scores(self) -> dict[bytes, float]:
        """Each graded question's share of right answers."""
        marks = {key: [o.mark == "right" for o in each if o.mark != "error"] for key, each in self.outcomes.items()}
        return {key: sum(graded) / len(graded) for key, graded in marks.items() if graded}


@dataclass(frozen=True)
class Pair:
    """Two runs on the questions that both had graded."""

    baseline: str
    run: str
    common: int
    mended: int
    broken: int
    difference: float
    p: float


class Comparison:
    def __init__(self, folders: Sequence[Path]) -> None:
        distinct = list({folder.resolve(): folder for folder in folders}.values())
        self.entries = [Entry(name, Run.open(folder)) for name, folder in zip(_names(distinct), distinct, strict=True)]
        self.pairs = [
            pair
            for index, entry in enumerate(self.entries)
            for baseline in self.entries[:index]
            if (pair := _pair(baseline, entry))
        ]
        self.subjects = sorted({subject for entry in self.entries for subject in entry.by_subject} - {""})

    def questions(self) -> Iterator[list[list[Record]]]:
        """For each question, each run's answers to it."""
        for key in dict.fromkeys(key for entry in self.entries for key in entry.outcomes):
            yield [[e.run.record_at(each.offset) for each in sorted(e.outcomes.get(key, ()))] for e in self.entries]

    def differing_settings(self) -> dict[str, list[Any]]:
        """Each run's value of everything that isn't the same for all."""
        described = [entry.run.manifest.flattened() for entry in self.entries]
        names = dict.fromkeys(name for each in described for name in each)
        values = {name: [each.get(name) for each in described] for name in names}
        return {name: found for name, found in values.items() if any(value != found[0] for value in found)}

    def to_dict(self) -> dict[str, Any]:
        runs = [
            {"name": entry.name, "run": str(entry.run.folder)}
            | entry.run.manifest.model_dump()
            | entry.total.to_dict()
            | {"subjects": {name: part.to_dict() for name, part in sorted(entry.by_subject.items()) if name}}
            for entry in self.entries
        ]
        return {"runs": runs, "pairs": list(map(asdict, self.pairs)), "differences": self.differing_settings()}


def _pair(baseline: Entry, entry: Entry) -> Pair | None:
    before, after = baseline.scores(), entry.scores()
    if not (changes := [after[key] - before[key] for key in sorted(before.keys() & after.keys())]):
        return None
    mended, broken = sum(change > 0 for change in changes), sum(change < 0 for change in changes)
    return Pair(baseline.name, entry.name, len(changes), mended, broken, sum(changes) / len(changes), paired_p(changes))


def _names(folders: list[Path]) -> list[str]:
    names = [folder.resolve().name for folder in folders]
    return names if len(set(names)) == len(names) else [str(folder) for folder in folders]
