"""Decide what each column holds, and how its cells become values."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .cells import MISSING, NO_SAVED_VALUE, TRUTHS
from .model import Column, Reader, counted, excerpt, listed
from .numbers import read_number
from .survey import Habits, Survey
from .temporal import temporal_reader

_MAX_CATEGORIES = 1000
_MAX_NUMBERED_ROWS = 20_000  # their order is decided in Python, which is slow
_PLAIN = re.compile(r"-?[0-9]{1,18}(?:\.[0-9]+)?")
_AMOUNT = re.compile(r"\W{0,2}[0-9][0-9.,]*(?: ?[kKMB]| \D{1,12}|[万亿].{1,9})")
_FIX_FORMULAS = "Open the file in a spreadsheet and save it"


class Reading(NamedTuple):
    column: Column
    declaration: str
    convert: Callable[[list[str]], Iterable[object]]


def choose_reading(survey: Survey, column: Column, habits: Habits) -> Reading:
    if count := survey.missing[NO_SAVED_VALUE]:
        column.doubts.append(f"NULL for {counted(count, 'formula')} with no saved value. {_FIX_FORMULAS}")
    column.read = temporal_reader(survey, column, habits) or _reader(survey, column, habits)
    markers = sorted(x for x in survey.missing.keys() - {"", NO_SAVED_VALUE} if column.read or x.lower() in MISSING)
    if markers:
        column.remarks.append(f"{listed([repr(marker) for marker in markers])} read as NULL")
    if not (read := column.read):
        return _text(survey, column)
    is_numeric = column.kind in ("INTEGER", "REAL")
    is_plain = is_numeric and all(_PLAIN.fullmatch(shape) and read(shape) == float(shape) for shape in survey.numbers)
    has_strays = any(shapes for kind, shapes in survey.shapes.items() if kind != "number")
    count, example = survey.unread(read) if has_strays or not is_numeric else (0, "")
    if count:
        lacking = "number" if is_numeric else column.kind.lower()
        column.doubts.append(f"NULL for {counted(count, 'cell')} with no {lacking}, such as {example}")
        column.keeps_text = True
    if is_plain and not has_strays and not any(each.lower() == "nan" for each in survey.missing):
        return Reading(column, column.kind, lambda batch: _plain_numbers(batch, column.kind))
    return Reading(column, column.kind if is_numeric else "TEXT", lambda batch: _each_once(batch, read))


def _each_once(batch: list[str], read: Reader) -> Iterable[object]:
    return map({cell: read(cell) for cell in set(batch)}.__getitem__, batch)


def _plain_numbers(batch: list[str], kind: str) -> Iterable[object]:
    convert = int if kind == "INTEGER" else float
    try:
        return list(map(convert, batch))
    except ValueError:
        return [convert(cell) if _PLAIN.fullmatch(cell) else None for cell in batch]


def as_text(batch: list[str]) -> Iterable[object]:
    missing = {cell for cell in set(batch) if len(cell) < 10 and cell.lower() in MISSING}
    return [None if cell in missing else cell for cell in batch] if missing else batch


def _text(survey: Survey, column: Column) -> Reading:
    """Letter case is ignored in comparisons, unless it may tell two of the column's values apart."""
    column.kind = "TEXT"
    numbers, words = (sum(survey.shapes[kind].values()) for kind in ("number", "words"))
    if 4 * numbers >= words > numbers:
        column.remarks.append("it mixes numbers and words, so extract the numbers, since converting loses most cells")
    amounts = [shape for shape in [*survey.shapes["words"], *survey.numbers] if _AMOUNT.fullmatch(shape)]
    if 2 * sum(survey.shapes["words"][shape] + survey.shapes["number"][shape] for shape in amounts) > numbers + words:
        column.doubts.append(f"cells such as {survey.example(amounts)} aren't plain numbers, so they are text")
    values: dict[object, None] = {}
    for batch in survey.cells.batches():
        values.update(dict.fromkeys(as_text(batch)))
        if len(values) > _MAX_CATEGORIES:
            return Reading(column, "TEXT", as_text)
    labels: dict[str, list[str]] = {}
    for value in map(str, filter(None, values)):
        labels.setdefault(unicodedata.normalize("NFKC", value).casefold().rstrip("."), []).append(value)
    alike = [spellings for spellings in labels.values() if len(spellings) > 1]
    merged = all(map(_is_one_word_in_any_case, alike))
    if alike:
        verdict = "count as one" if merged else "look alike, but count as two"
        column.doubts.append(f"{excerpt(alike[0][0])!r} and {excerpt(alike[0][1])!r} {verdict}")
    column.ignores_case = merged and bool(alike)
    if not alike and len(survey.lines) <= _MAX_NUMBERED_ROWS and _are_numbered(labels):
        return Reading(column, "TEXT COLLATE numbered", as_text)
    return Reading(column, "TEXT COLLATE NOCASE" if merged else "TEXT", as_text)


def _are_numbered(labels: Iterable[str]) -> bool:
    """As `Week 9` and `Week 10` are, or `9月` and `10月`, which the alphabet puts in the wrong order."""
    patterns = {re.sub(r"[0-9]+(?:\.[0-9]+)?", "0", label) for label in labels}
    is_misordered = len(set(map(len, labels))) > 1 or patterns == {"q0 0"}
    return len(patterns) == 1 and is_misordered and not re.fullmatch(r"0|-.*|.*0,0.*", min(patterns))


def _is_one_word_in_any_case(spellings: list[str]) -> bool:
    """As North and NORTH are. Aa and AA may be genotypes, and aB3 and Ab3 keys."""
    plain = all(each in (each.lower(), each.upper(), each.title(), each.capitalize()) for each in spellings)
    word = bool(re.fullmatch(r"\D{3,}|[nN]o|NO", spellings[0]))
    return plain and word and len({each.encode().lower() for each in spellings}) == 1  # SQLite folds only ASCII


def _reader(survey: Survey, column: Column, habits: Habits) -> Reader | None:
    """For a column of numbers, or of TRUE and FALSE. None for text."""
    if survey.kind == "truth":
        column.kind, column.is_truth = "INTEGER", True
        column.remarks.append("true is 1 and false is 0")
        return lambda cell: TRUTHS.get(cell.lower())
    if survey.kind != "number" or not _letters_are_scales(survey):
        return None
    numbers = survey.numbers
    codes = [shape for shape, number in numbers.items() if number.is_code]
    if codes and all(number.digits.isdigit() for number in numbers.values()):
        column.remarks.append(f"codes such as {next(survey.cells.find(codes))[1]!r} are kept as text")
        return None
    lettered = sum(count for shape, count in survey.shapes["words"].items() if re.search("[01]", shape))
    if 5 * lettered > len(survey.lines) > 20 and all(shape.isdigit() for shape in numbers):
        column.remarks.append("it mixes numbers and codes, so it is text")
        return None
    mark = _decimal_mark(survey, column, habits)
    column.kind = "INTEGER" if all(isinstance(number.value(mark), int) for number in numbers.values()) else "REAL"
    units = sorted({number.unit for number in numbers.values()} - {""})
    if units[1:] or (units == ["%"] and any(not each.unit and "1" in shape for shape, each in numbers.items())):
        column.doubts.append(f"it mixes {' and '.join(units) if units[1:] else '% and bare numbers'}, unconverted")
        column.keeps_text = True
    if len(units) == 1:
        column.remarks.append("percentages are fractions, so 5% is 0.05" if units == ["%"] else f"in {units[0]}")
    if scaled := [shape for shape, number in numbers.items() if number.scale]:
        column.remarks.append(f"amounts such as {next(survey.cells.find(scaled))[1]!r} are multiplied out")
    return lambda cell: (number := read_number(cell)) and number.value(mark)


def _letters_are_scales(survey: Survey) -> bool:
    """Whether K, M and B, if the column has any, are thousands, millions and billions."""
    lettered = [number for number in survey.numbers.values() if number.scale in ("k", "K", "M", "B")]
    if not lettered or any(number.unit for number in lettered):
        return True
    scales = {number.scale for number in survey.numbers.values()}
    has_fraction = any(not number.digits.isdigit() for number in lettered)
    return not survey.shapes["words"] and (
        scales not in ({"K"}, {"M"}, {"B"}, {"B", ""}) or (has_fraction and "K" not in scales)
    )


def _decimal_mark(survey: Survey, column: Column, habits: Habits) -> str:
    """The mark with which to read numbers such as `1,234`, which could be either."""
    ambiguous = [shape for shape, number in survey.numbers.items() if number.is_ambiguous]
    shown = survey.decimal_marks or habits.decimal_marks
    if len(shown) == 1 or not ambiguous:
        return min(shown, default=".")
    used = "," if "," in ambiguous[0] else "."
    if habits.separator != ";":
        mark = "."
    elif any(number.digits.isdigit() for number in survey.numbers.values()):
        mark = "." if used == "," else ","  # beside 980, 1,234 is no fraction
    else:
        mark = ","
    if used == "," or habits.separator == ";" or shown:
        meaning = "the decimal mark" if used == mark else "a thousands separator"
        column.doubts.append(f"{survey.example(ambiguous)} is ambiguous. Its {used!r} was taken for {meaning}")
    return mark
