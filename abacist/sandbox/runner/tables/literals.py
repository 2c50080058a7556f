"""Read a value in a query as its column's cells were read, so that `at > '2026-03-10T12:00'` compares rightly."""

from __future__ import annotations

import re

from .model import Column
from .tokens import Statement, unquoted

_COMPARISONS = {"=", "==", "!=", "<>", "<", ">", "<=", ">=", "is"}
_ARITHMETIC = {"||", "+", "-", "*", "/", "%"}
_KEEPING_THE_KIND = {"date", "datetime", "min", "max"}


def respell_literals(statement: Statement, columns: dict[str, list[Column]]) -> None:
    places, words = statement.places(), statement.words()
    lower = ["", "", *(word.lower() for word in words), "", "", "", "", ""]
    aliases = {unquoted(word) for before, word in zip(lower, lower[1:]) if before == "as"}
    for at, word in enumerate(lower):
        name = unquoted(word)
        if word.startswith("'") or name not in columns or name in aliases:
            continue
        for index in _compared_with(lower, at):
            literal = words[index - 2] if 2 <= index < len(words) + 2 else ""
            if {lower[index - 1], lower[index + 1]}.isdisjoint(_ARITHMETIC):
                spellings = {_spelling(literal, column) for column in columns[name]}
                if len(spellings) == 1 and literal not in spellings:
                    statement.tokens[places[index - 2]] = spellings.pop()


def _compared_with(words: list[str], at: int) -> list[int]:
    """Where the values stand that the column at this place is compared with."""
    before, after = at - (3 if words[at - 1] == "." else 1), at + 1
    if words[before] == "(" and words[before - 1] in _KEEPING_THE_KIND and words[after] == ")":
        before, after = before - 2, after + 1
    if words[before] in _ARITHMETIC:
        return []
    after += words[after] == "not"
    if words[after] == "between":
        return [after + 1, after + 3]
    if words[after : after + 2] == ["in", "("]:
        end = after + 3
        while words[end] == "," and words[end + 1]:
            end += 2
        return list(range(after + 2, end, 2))
    if words[after] in _COMPARISONS:
        return [after + 1]
    return [before - 1] if words[before] in _COMPARISONS and words[after] not in _ARITHMETIC else []


def _spelling(literal: str, column: Column) -> str:
    is_date_number = column.kind in ("DATE", "MONTH") and re.fullmatch(r"[0-9]{5,14}", literal)
    value = column.read(unquoted(literal)) if column.read and (literal.startswith("'") or is_date_number) else None
    return literal if value is None else f"'{value}'" if isinstance(value, str) else f"({value})"
