"""What the words around a problem ask for. The task must use every detail, or `finish` refuses the text."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from abacist.errors import InputError
from abacist.solver.notation.source import Source


class Formula(NamedTuple):
    source: Source
    is_given: bool  # it follows "if", "when" or the like


class Detail(NamedTuple):
    words: Source  # to point at, if it goes unused
    maths: Source | None = None
    number: int = 0


class Operator(NamedTuple):
    name: str
    order: int = 1
    variable: str = ""


@dataclass
class Instruction:
    formulas: list[Formula] = field(default_factory=list)
    tasks: set[str] = field(default_factory=set)
    operators: list[Operator] = field(default_factory=list)  # outermost first
    nouns: dict[str, Source] = field(default_factory=dict)  # what the maths is said to be
    unknowns: list[str] = field(default_factory=list)
    details: dict[str, Detail] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    technique: str = ""
    roles: set[str] = field(default_factory=set)  # of all its phrases, and marks such as "each" and "intervals"

    def take(self, name: str) -> Detail | None:
        return self.details.pop(name, None)

    def take_maths(self, name: str) -> Source | None:
        return detail.maths if (detail := self.take(name)) else None

    def finish(self) -> None:
        for detail in self.details.values():
            raise misplaced(detail.words)


def misplaced(words: Source) -> InputError:
    return words.error(f"I can't tell what {words.text.strip()[:40]!r} asks for here", 0)


def names_in(text: str) -> list[str]:
    found = re.findall(r"[^\s,()\[\]$]+", re.sub(r"\\[()]|[\\{}]", "", text))
    return list(dict.fromkeys(name for name in found if name != "and"))
