"""What stands in a column, and how the table as a whole is written."""

from __future__ import annotations

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from .cells import MISSING_AMONG_NUMBERS, Cells, kind_of, shape_of
from .labels import read_label
from .model import Reader, excerpt
from .numbers import read_number

_MAX_WORD_SHAPES = 500  # a column that opens with as many different words is text, with no need to look further
_SAMPLE_CELLS = 50
DAY_AND_MONTH = re.compile(r"(?:^|(?<=[\0 ]))(\d\d?)[-/.](\d\d?)[-/.]\d\d")


class Survey:
    """A column's cells, counted by kind and shape."""

    def __init__(self, cells: Cells, lines: Sequence[int]) -> None:
        self.cells, self.lines = cells, lines
        self.shapes: dict[str, Counter[str]] = {kind: Counter() for kind in ("number", "date", "truth", "words")}
        self.missing: Counter[str] = Counter()
        self.total_labels: set[str] = set()
        kinds: dict[str, str] = {}
        for shapes in cells.shapes():
            for shape, count in shapes.items():
                kind = kinds.get(shape) or kinds.setdefault(shape, kind_of(shape))
                if kind == "words" and read_label(shape):
                    self.total_labels.add(shape)
                else:
                    self.shapes.get(kind, self.missing)[shape] += count
            if len(self.shapes["words"]) > _MAX_WORD_SHAPES and self._commonest() == "words":
                break
        self.kind = self._commonest()
        self.is_empty = set(kinds) <= {""}
        shapes_of_numbers = self.shapes["number"] if self.kind == "number" else ()
        self.numbers = {shape: number for shape in shapes_of_numbers if (number := read_number(shape))}
        self.decimal_marks = {number.marks for number in self.numbers.values() if len(number.marks) == 1}
        """Those that some number here can't be read without."""
        self.day_firsts = self._day_firsts()

    def _commonest(self) -> str:
        counts = {kind: sum(shapes.values()) for kind, shapes in self.shapes.items()}
        kind = max(counts, key=counts.__getitem__)
        needed = sum(counts.values()) * (1 if kind == "truth" else 0.5)
        return kind if counts[kind] >= max(needed, 1) else "words"

    def _day_firsts(self) -> set[bool]:
        """Whether the day comes first, if any date shows it."""
        if self.kind != "date" or not any(map(DAY_AND_MONTH.search, self.shapes["date"])):
            return set()
        lead = sum((int(first) > 12) - (int(second) > 12) for first, second in self.search(DAY_AND_MONTH))
        return {lead > 0} if lead else set()

    def search(self, pattern: re.Pattern[str]) -> set[Any]:
        return {found for batch in self.cells.batches() for found in pattern.findall("\0".join(set(batch)))}

    def _values(self, cells: Iterable[str]) -> Iterator[str]:
        return (x for x in cells if x.lower() not in MISSING_AMONG_NUMBERS and shape_of(x) not in self.total_labels)

    @functools.cached_property
    def _sample(self) -> list[str]:
        return list(itertools.islice(self._values(itertools.chain.from_iterable(self.cells.batches())), _SAMPLE_CELLS))

    def holds(self, read: Reader, share: float = 1) -> bool:
        """Whether this share of the cells can be read so. The first few settle it for most columns."""
        if sum(read(cell) is not None for cell in self._sample) < share * len(self._sample) / 2:
            return False
        count = sum(sum(shapes.values()) for shapes in self.shapes.values())
        return count > 0 and count - self.unread(read)[0] >= share * count

    def unread(self, read: Reader) -> tuple[int, str]:
        """How many cells can't be read so, and the first of them."""
        count, start, first = 0, 0, ""
        for batch in self.cells.batches():
            if faults := set(self._values(cell for cell in set(batch) if read(cell) is None)):
                places = [at for at, cell in enumerate(batch) if cell in faults]
                count, first = count + len(places), first or self._named(start + places[0], batch[places[0]])
            start += len(batch)
        return count, first

    def example(self, shapes: Iterable[str]) -> str:
        return self._named(*next(self.cells.find(set(shapes))))

    def _named(self, position: int, cell: str) -> str:
        return f"{excerpt(cell, 30)!r} on line {self.lines[position]}"


class Habits(NamedTuple):
    """How the table as a whole is written, for the columns that don't show it themselves."""

    separator: str
    decimal_marks: set[str]
    day_firsts: set[bool]

    @classmethod
    def of(cls, surveys: Sequence[Survey], separator: str) -> Habits:
        marks = {mark for survey in surveys for mark in survey.decimal_marks}
        return cls(separator, marks, {day_first for survey in surveys for day_first in survey.day_firsts})
