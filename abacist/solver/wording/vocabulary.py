"""Looking up the words of an instruction in vocabulary.toml."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import TypeAlias

Senses: TypeAlias = dict[str, str]  # the meaning of a phrase in each role that it can have

WORD = re.compile(r"[A-Za-zô]+(?:'[A-Za-zô]+)*|[\u4e00-\u9fff]")
_NEXT_WORD = re.compile(rf"(?:,?[^\S\n]*|[-/\n])({WORD.pattern})(?:\(e?s\))?")


def phrases_at(text: str, at: int) -> list[tuple[int, Senses]]:
    """Each known phrase that starts here, longest first, with the place where it ends."""
    senses, beginnings = _vocabulary()
    found: list[tuple[int, Senses]] = []
    words: tuple[str, ...] = ()
    while words in beginnings and (word := _NEXT_WORD.match(text, at)):
        words, at = (*words, word[1].lower()), word.end()
        if words in senses:
            found.append((at, senses[words]))
    return found[::-1]


@cache
def _vocabulary() -> tuple[dict[tuple[str, ...], Senses], set[tuple[str, ...]]]:
    senses: dict[tuple[str, ...], Senses] = {}
    roles = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
    for role, meanings in roles.items():
        for meaning, entries in meanings.items():
            for entry in entries.split("|"):
                for words in _spelled_out(entry):
                    senses.setdefault(words, {})[role] = meaning
    return senses, {words[:length] for words in senses for length in range(len(words))}


def _spelled_out(entry: str) -> Iterator[tuple[str, ...]]:
    choices = [part.rstrip("?").split("/") + [""] * part.endswith("?") for part in entry.split()]
    return (tuple(WORD.findall(" ".join(words))) for words in product(*choices))
