"""Take rows of totals and averages out of a loaded table, where they would be counted as data.

A label isn't proof, since Total is also a company. So a row's numbers are checked against the rows around it.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

from .labels import Label
from .model import Table, at_lines, check_time, excerpt

_MAX_CANDIDATES = 5000
_MAX_UNLABELLED = 200
_MAX_CHECKED_COLUMNS = 50
_NEAR_LINES = 20
_ROUNDING = 0.002
_NO_LABEL = Label("")


class Sums(NamedTuple):
    rows: int
    totals: Sequence[float]
    """One for each column of numbers."""

    def plus(self, other: Sums) -> Sums:
        return Sums(self.rows + other.rows, [mine + theirs for mine, theirs in zip(self.totals, other.totals)])

    def matches(self, row: Sums, slack: float = 1e-9) -> int:
        """In how many columns the row holds these sums."""
        return sum(own != 0 and abs(own - total) <= slack * abs(own) for own, total in zip(row.totals, self.totals))


class Totals:
    """Each row's id is its line in the file."""

    def __init__(self, connection: sqlite3.Connection, table: Table, labels: dict[int, Label], last: int) -> None:
        self.connection, self.table, self.labels, self.last = connection, table, labels, last
        numeric = [each.name for each in table.columns if each.kind in ("INTEGER", "REAL") and not each.is_truth]
        self.numeric = numeric[-_MAX_CHECKED_COLUMNS:]
        self.names = [
            each.name
            for each in table.columns[:_MAX_CHECKED_COLUMNS]
            if each.name not in numeric or each is table.columns[0]
        ]
        self.found: list[int] = []

    def move_to(self, name: str) -> None:
        if len(self.labels) > _MAX_CANDIDATES:
            self.table.doubts.append("Many rows are labelled as totals. They are kept, so leave them out of a sum.")
        elif self.numeric:
            self._add_unlabelled()
            self._find()
            self._doubt_the_rest()
        if self.found:
            rows = f"FROM {self.table.name} WHERE _rowid_ IN ({_ids(self.found)})"
            self.connection.execute(f"CREATE TABLE {name} AS SELECT * {rows}")
            self.connection.execute(f"DELETE {rows}")
            labels = [self.labels.get(line, _NO_LABEL) for line in self.found]
            notes = self.table.notes if all(label.is_sure for label in labels) else self.table.doubts
            text = excerpt(labels[0].text) or "unlabelled"
            notes.append(f"Left out the totals on {at_lines(self.found)} ({text}). They are in {name}.")

    def _add_unlabelled(self) -> None:
        """Rows that name nothing may be subtotals, unless they are too common for that."""
        unnamed = " AND ".join(f"{name} IS NULL" for name in self.names)
        query = f"SELECT _rowid_ FROM {self.table.name} WHERE {unnamed} LIMIT {_MAX_UNLABELLED + 1}"
        lines = [line for (line,) in self.connection.execute(query)]
        has_words = not set(self.names) <= set(self.numeric)
        if has_words and len(lines) <= _MAX_UNLABELLED and 5 * len(lines) <= 2 * (self.table.rows or 0):
            self.labels = dict.fromkeys(lines, _NO_LABEL) | self.labels

    def _find(self) -> None:
        everything = group = nothing = Sums(0, [0.0] * len(self.numeric))
        lines, group_start = sorted({*self.labels, self.last}), 0
        for previous, line, following in zip([0, *lines], lines, [*lines[1:], self.last + 1]):
            between, own = self._sums(previous + 1, line - 1), self._sums(line, line)
            everything, group = everything.plus(between), group.plus(between)
            if between.rows and self.found[-1:] == [previous]:
                group_start = previous
            parts, label = [group, everything], self.labels.get(line, _NO_LABEL)
            if not group.rows and label.text:  # a total may stand above its parts too
                parts.append(self._sums(line + 1, following - 1 if following in self.labels else self.last))
                parts += [self._sums(line + 1, self.last)] if not everything.rows else []
            if label.aggregate == "total":
                is_summary = self._is_total(line, label, own, parts)
            else:
                is_summary = self._is_statistic(line, label, group_start)
            if is_summary:
                self.found.append(line)
                group = nothing if label.aggregate == "total" else group
            else:
                everything, group = everything.plus(own), group.plus(own)

    def _doubt_the_rest(self) -> None:
        def is_suspect(line: int, label: Label) -> bool:
            sure = label.is_sure and (label.aggregate == "total" or line == self.last)
            return bool(label.text) and (sure or self._lacks_names(line))

        found = set(self.found)
        if kept := [
            line for line, label in sorted(self.labels.items()) if line not in found and is_suspect(line, label)
        ]:
            text = excerpt(self.labels[kept[0]].text)
            self.table.doubts.append(f"Kept {text!r} on {at_lines(kept)} as data, since it doesn't sum up other rows.")

    def _is_total(self, line: int, label: Label, own: Sums, parts: list[Sums]) -> bool:
        if label.is_sure:
            return any(each.matches(own, _ROUNDING) for each in parts) or self._is_stale_total(line, own)
        # The less a row looks like a total, the less its numbers may match by chance.
        columns, rows = ((2, 5), (1, 2), (1, 1))[bool(label.text) + self._lacks_names(line)]
        matches = max((each.matches(own) for each in parts if each.rows >= rows), default=0)
        if columns <= matches < (sum(map(bool, own.totals)) + (not label.text)) / 2:
            self.table.doubts.append(f"Kept line {line} as data, though some of its numbers sum up the rows above.")
            return False
        return matches >= columns

    def _is_stale_total(self, line: int, own: Sums) -> bool:
        """One that was never computed, or that no longer adds up, but is too large for an ordinary row."""
        if self._lacks_names(line) or (line == self.last and not any(own.totals)):
            return True
        return line == self.last and any(value > 1.5 * most > 0 for value, most in self._beside(line, "max", 0))

    def _is_statistic(self, line: int, label: Label, group_start: int) -> bool:
        """An average or the like, of all the rows above it or of the last group."""
        follows = self.found[-1:] == [line - 1]
        is_apart = follows or self._lacks_names(line)
        if label.is_sure and is_apart:
            return True
        leads = line + 1 in self.labels and self.labels[line + 1].text != label.text
        is_name = not label.is_sure and label.aggregate in ("max", "min")
        is_in_place = line == self.last or (label.aggregate == "avg" and not label.is_sure)
        if not (is_apart or leads or (is_in_place and not is_name)):
            return False
        return any(_agree(self._beside(line, label.aggregate, start)) for start in {0, group_start})

    def _beside(self, line: int, aggregate: str, start: int) -> list[tuple[float, float]]:
        """Each of the row's numbers, with an aggregate of the data above it."""
        selected = ", ".join(f"{aggregate}({name})" for name in self.numeric)
        above = self._select(selected, start, line - 1, leaving_out=self.found)
        own = self._select(", ".join(self.numeric), line, line)
        return [pair for pair in zip(own, above) if None not in pair]

    def _lacks_names(self, line: int) -> bool:
        """Whether the row is empty in a column that names things, and that the rows near it all fill."""
        own = self._select(", ".join(self.names), line, line)
        near = range(line - _NEAR_LINES, line + _NEAR_LINES + 1)
        others = [each for each in near if each in self.labels or each == line]
        filled = self._select(", ".join(f"min({name} NOT NULL)" for name in self.names), near[0], near[-1], others)
        return any(value is None and always for value, always in zip(own, filled))

    def _sums(self, first: int, last: int) -> Sums:
        rows, *totals = self._select(", ".join(["count(*)", *(f"total({x})" for x in self.numeric)]), first, last)
        return Sums(rows, totals)

    def _select(self, selected: str, first: int, last: int, leaving_out: Sequence[int] = ()) -> tuple[Any, ...]:
        check_time()
        rows = f"_rowid_ BETWEEN {first} AND {last} AND _rowid_ NOT IN ({_ids(leaving_out)})"
        return self.connection.execute(f"SELECT {selected} FROM {self.table.name} WHERE {rows}").fetchone()


def _agree(pairs: list[tuple[float, float]]) -> bool:
    """Whether most of the numbers are the computed figures, rounded to as many places as they show."""
    places = [len(f"{value:.6f}".rstrip("0").partition(".")[2]) for value, _ in pairs]
    close = [abs(value - figure) <= 0.51 * 10**-count for (value, figure), count in zip(pairs, places)]
    return 2 * sum(close) > len(close)


def _ids(lines: Sequence[int]) -> str:
    return ", ".join(map(str, lines))
