"""Make up word problems from the patterns in `patterns.toml`, which explains their notation."""

import random
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from abacist.words.learning.example import Example
from abacist.words.learning.mentions import IN_WORDS, in_text_order

_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_SLOT = re.compile(r"\{(?P<table>[a-z]+)(?P<draw>\d?)(?:\.(?P<column>\d))?(?::(?P<subject>[^{}]*))?\}")


def generate(rng: random.Random) -> Example:
    text, maths, *meanings = _draw(rng.choice(["problems", "problems", "problems", "puzzles"]), rng)
    text = re.sub(r"(^|[.?] )([a-z])", lambda start: start[1] + start[2].upper(), " ".join(text.split()))
    text = re.sub(r"\b([Aa]) (?=[aeio])(?!one)", r"\1n ", re.sub(r" (?=[,.?])", "", text))
    equations = in_text_order(maths.split("; "), text)
    return Example(text.lower() if rng.random() < 0.15 else text, equations, tuple(meanings))


@cache
def _patterns() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("patterns.toml").read_text(encoding="utf-8"))


def _draw(table: str, rng: random.Random) -> list[str]:
    """A row of the table, with its choices made and its slots filled."""
    if table in _patterns()["numbers"]:
        return _number(rng, *_patterns()["numbers"][table])
    row = rng.choice(_patterns()["tables"][table])
    drawn: dict[tuple[str, str], list[str]] = {}

    def fill(slot: re.Match[str], column: int) -> str:
        key = slot["table"], slot["draw"]
        while key not in drawn:
            new = _draw(slot["table"], rng)
            if not any(name == slot["table"] and other[-1] == new[-1] for (name, _), other in drawn.items()):
                drawn[key] = new
        return drawn[key][int(slot["column"] or column)].replace("@", slot["subject"] or "@")

    def expand(cell: str, is_maths: bool) -> str:
        while _CHOICE.search(cell):
            cell = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), cell)
        while _SLOT.search(cell):
            cell = _SLOT.sub(lambda slot: fill(slot, int(is_maths)), cell)
        return cell

    return [expand(cell, column == 1) for column, cell in enumerate([row] if isinstance(row, str) else row)]


def _number(rng: random.Random, low: float, high: float, step: float) -> list[str]:
    value = low + step * rng.randint(0, round((high - low) / step))
    if isinstance(value, float):
        return [f"{value:.2f}" if step < 0.1 else f"{value:g}"] * 2
    in_words = high < 100 and rng.random() < (0.35 if value <= 20 else 0.12)
    return [IN_WORDS[value] if in_words else rng.choice([f"{value:,}", str(value)]), str(value)]
