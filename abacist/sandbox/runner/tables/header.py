"""Find the header among a sheet's first rows, below any title."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from .cells import kind_of, tidy
from .numbers import SCALE, UNIT

_MAX_TITLE_ROWS = 40
_UNIT = re.compile(rf"[(（].*[)）]|\[.*\]|(?:in )?(?:{SCALE})?(?:{UNIT})(?:/\w+)?")
_YEAR = re.compile(r"(?:19|20)\d\d")


class Line:
    """A row that isn't empty, looked at closely."""

    def __init__(self, number: int, cells: list[str], after_gap: bool) -> None:
        self.number, self.cells = number, [tidy(cell) for cell in cells]
        self.after_gap = after_gap
        self.kinds = {column: kind_of(cell) for column, cell in enumerate(self.cells) if cell}
        self.filled = [cell for cell in self.cells if cell]

    def is_heading_over(self, measures: dict[int, str]) -> bool:
        """Whether it holds only labels, and has them where the rows below have numbers or dates."""
        labels = all(kind == "words" or self.has_years for kind in self.kinds.values())
        return labels and 2 * len(measures.keys() & self.kinds.keys()) >= len(measures) > 0

    @property
    def repeats(self) -> bool:
        return len(set(self.filled)) < len(self.filled)

    @property
    def has_measures(self) -> bool:
        return not {"number", "date"}.isdisjoint(self.kinds.values())

    @property
    def has_years(self) -> bool:
        numbers = [self.cells[column] for column, kind in self.kinds.items() if kind != "words"]
        if len(numbers) < 2 or not all(map(_YEAR.fullmatch, numbers)):
            return False
        steps = {int(later) - int(earlier) for earlier, later in zip(numbers, numbers[1:])}
        return min(steps) > 0 or max(steps) < 0


@dataclass
class Header:
    headings: list[str]
    """Empty if the table has no header."""
    above: list[Line]
    """What comes before the data and isn't the header, such as a title or a row of units."""
    index: int
    body: int
    """The index of the first row of data."""
    measures: dict[int, str]
    """The columns that hold numbers or dates, each with its kind."""


def find_header(lines: list[Line]) -> Header:
    index = _first_full(lines)
    for later in range(index + 1, min(len(lines) - 1, _MAX_TITLE_ROWS)):
        if _is_better(lines, index, later):
            index = later
    line, above, measures = lines[index], lines[:index], _measures(lines[index + 1 :])
    if _is_data(line, lines[index + 1 :], measures):
        return Header([], above, index, index, measures)
    headings, body = line.cells, index + 1
    if above and not line.after_gap and _is_upper_tier(above[-1], line):
        headings = _joined(above.pop().cells, headings)
    units = lines[body : body + 1] if body < len(lines) and _is_units(lines[body], measures) else []
    return Header(headings, above + units, index, body + len(units), measures)


def _first_full(lines: list[Line]) -> int:
    """The first row that is nearly as full as the table's. A title has a cell or two, at the left."""
    counts = Counter(len(line.filled) for line in lines)
    usual = max(counts, key=lambda count: (counts[count] * count, count))
    for index, line in enumerate(lines[:_MAX_TITLE_ROWS]):
        below = lines[min(index + 1, len(lines) - 1)]
        corner_is_blank = usual == 2 and [*line.kinds] == [*below.kinds][1:] != []
        heads_numbers = len(line.filled) == usual and below.has_measures  # as `# of items` may
        is_comment = line.filled[0].startswith("# ") and not heads_numbers
        if not is_comment and (2 * len(line.filled) > usual or corner_is_blank):
            return index
    return 0


def _measures(lines: list[Line]) -> dict[int, str]:
    kinds: dict[int, Counter[str]] = {}
    for line in lines:
        if kinds and line.after_gap and set(line.kinds.values()) == {"words"}:
            break  # at what may be a note, or another table
        for column, kind in line.kinds.items():
            if kind != "missing":
                kinds.setdefault(column, Counter())[kind] += 1
    usual = {column: max(sorted(counts), key=counts.__getitem__) for column, counts in kinds.items()}
    return {column: kind for column, kind in usual.items() if kind in ("number", "date")}


def _is_better(lines: list[Line], index: int, later: int) -> bool:
    """Whether the rows from `index` on are only a preamble, such as `Account;123`, to a header at `later`."""
    line, preamble = lines[later], lines[index:later]
    if line.cells == preamble[0].cells or not (line.has_years or set(line.kinds.values()) == {"words"}):
        return False
    if line.after_gap and all(each.filled[0].endswith(":") for each in preamble):
        return not line.filled[0].endswith(":") and len(line.filled) > 1
    measures = _measures(lines[later + 1 :])
    if not line.is_heading_over(measures):
        return False
    if len(preamble) == 1 and preamble[0].repeats and not line.repeats and not _has_units(line, measures):
        return True  # the row above only groups the columns
    own_measures = _measures(preamble[1:])
    if len(preamble) > 2 and preamble[0].is_heading_over(own_measures) and line.after_gap:
        return False  # a table of its own
    if _has_units(line, measures) and not line.after_gap:
        return False
    widest = max(len(each.filled) for each in preamble)
    if len(line.filled) != widest:
        return len(line.filled) > widest
    if widest == 1:
        return not own_measures and (line.after_gap or " " in preamble[0].filled[0])
    return line.after_gap and not (own_measures and preamble[0].is_heading_over(measures))


def _is_data(line: Line, below: list[Line], measures: dict[int, str]) -> bool:
    shared = [column for column in measures if line.kinds.get(column, "missing") != "missing"]
    if not below:
        return "words" not in line.kinds.values()
    if not shared or any(line.kinds[column] != measures[column] for column in shared):
        return False
    cells = [line.cells[column] for column in shared]
    under = [cell for each in below[:5] for column, cell in enumerate(each.cells) if column in shared]
    names_years = all(map(_YEAR.fullmatch, cells)) and not all(map(_YEAR.fullmatch, under))
    counts_up = len(cells) > 2 and shared[0] > 0 and cells == [str(number + 1) for number in range(len(cells))]
    return not (names_years or counts_up)


def _is_upper_tier(upper: Line, line: Line) -> bool:
    """As `2023` and `2024` are, each over a `Q1` and a `Q2` that need telling apart."""
    completes = bool(upper.kinds.keys() - line.kinds.keys())
    return len(upper.filled) > 1 and (line.repeats or completes) and max(upper.kinds) < len(line.cells)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    headings, group = [], ""
    for above, below in zip(upper + [""] * len(lower), lower):
        group = above or group
        headings.append(f"{group} {below}".strip() if below and below != above else above)
    return headings


def _has_units(line: Line, measures: dict[int, str]) -> bool:
    cells = [line.cells[column] for column in measures if line.kinds.get(column) == "words"]
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells)


def _is_units(line: Line, measures: dict[int, str]) -> bool:
    """Whether the row under the header only says more about the columns."""
    if line.has_measures or not measures:
        return False
    words = {column: line.cells[column] for column, kind in line.kinds.items() if kind == "words"}
    explains = len(set(words.values())) > 1 and words.keys() <= measures.keys()
    return explains or _has_units(line, measures) or set(line.filled) == {"-"}
