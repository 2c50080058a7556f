"""The labels of rows that sum up other rows, such as `Subtotal`, `Class average` or `华东小计`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from .cells import Cells
from .model import check_time

_SUM = r"(?:grand|sub|gesamt|zwischen)?[- ]?(?:total[se]?|totaal|sum|summe|somme|suma|gesamt|итого|всего)"
_ASIAN_SUM = r"[合总總小共]\s*[计計]|[总總]\s*[和共]|汇总|合算|[합소총]계"
_ASIAN_WHOLE = (
    r"[总總](?:\w{0,3}[额額数數量值分价價]|收入|支出|成本|费用|资产|负债|人口|面积|体)|累[计計]|全[国國年省市部体校]"
)
# Each SQL aggregate: the labels that are sure by themselves, and those that may stand among other words.
_LABELS = {
    "total": (
        rf"{_SUM}|.{{0,20}}(?:{_ASIAN_SUM})|(?:{_ASIAN_SUM})\W?\w{{1,4}}",
        rf"\b{_SUM}\b|^(?:all|overall)\W*$|{_ASIAN_WHOLE}",
    ),
    "avg": (r"average|avg|mean|平\s*均\w{0,2}|均[值分]|평균", r"\b(?:average|avg|mean)\b|平均|均[值分]"),
    "median": (r"median|中位[数數值]", r"\bmedian\b|中位[数數值]"),
    "stddev": (r"st(?:andar)?d?\.? ?dev(?:iation)?|标准差|標準差", r"\bstd\b"),
    "count": (r"count|pass rate|计数|(?:及格|合格|优秀|达标)率", r"^count of"),
    "max": (r"maximum|highest|最[高大][分值价]?", r"^max\W*$|最[高大][分值]"),  # Max may hold the record himself
    "min": (r"minimum|lowest|最[低小][分值价]?", r"^min\W*$|最[低小][分值]"),
}
_STEMS = ("tota", "sum", "somme", "gesamt", "того", "сего", "average", *"计計总總全均계")
_STEM = re.compile(
    "|".join((r"\b(?:all|overall|avg|me[ad]|st[ad.]|count|m[ai][xn]|(?:high|low)est)|pass|[标標最中算率균]", *_STEMS))
)
_AROUND = re.compile(r"(?<=\w) ?[(（].*[)）]\W*$|^\W+|\W+$")
_LABEL_COLUMNS = 4
_MAX_CHARACTERS = 60
_FOOT_ROWS = 8
_MAX_SUMMARIES = 200


class Label(NamedTuple):
    text: str
    aggregate: str = "total"
    is_sure: bool = False


def read_label(cell: str) -> Label | None:
    if len(cell) > _MAX_CHARACTERS or not _STEM.search(text := cell.lower()):
        return None
    for name, (sure, _) in _LABELS.items():
        if re.fullmatch(sure, _AROUND.sub("", text)):
            return Label(cell, name, is_sure=True)
    return next((Label(cell, name) for name, (_, possible) in _LABELS.items() if re.search(possible, text)), None)


def find_labels(columns: Sequence[Cells], lines: Sequence[int]) -> dict[int, Label]:
    """The lines that may sum up others. Where hundreds of rows say `Average`, it is a rating, and they are left out."""
    labels: dict[int, Label] = {}
    for cells in columns[:_LABEL_COLUMNS]:
        start = 0
        for packed in cells.packed:
            text, size = packed.decode(), packed.count(b"\0") + 1
            lower = text.lower()
            if start + size + _FOOT_ROWS > len(lines) or any(stem in lower for stem in _STEMS):
                check_time()
                batch = text.split("\0")
                found = {cell: label for cell in set(batch) if (label := read_label(cell))}
                for position, cell in enumerate(batch, start) if found else ():
                    if cell in found:
                        labels.setdefault(lines[position], found[cell])
            start += size
    # An unsure label on row after row names a group of data, as ALL may name a leukaemia.
    groups = {label.text for line, label in labels.items() if not label.is_sure and labels.get(line + 1) == label}
    labels = {line: label for line, label in labels.items() if label.text not in groups}
    if sum(label.aggregate != "total" for label in labels.values()) <= _MAX_SUMMARIES:
        return labels
    return {line: label for line, label in labels.items() if label.aggregate == "total" or line >= lines[-_FOOT_ROWS]}
