"""Find the equations in a model's reply, and what their unknowns stand for."""

import re
from dataclasses import dataclass

MAX_LINE_CHARACTERS = 1000

_DRESSING = re.compile(r"^(?:[-*•]|\d+[.)])\s+|`+\w*$|`|(?<!\S)\*\*(?=\S)|(?<=\S)\*\*(?![\w(])|\\[()\[\]]|\$(?!\d)|&")
_LAYOUT = re.compile(r"\\(?:begin|end)\{\w+\*?\}")
_NAME = r"(?:let )?(?P<name>[a-z]\w*)"
_MEANING = re.compile(rf"{_NAME}(?: ?: ?| (?:is|be|represents?|stands for) )(?P<meaning>[^=<>≤≥]+)", re.IGNORECASE)
_MEANING_AS_EQUATION = re.compile(rf"{_NAME} ?= ?(?P<meaning>(?=.*[a-z]{{2}} [a-z]{{2}})[^=+*/^]+)", re.IGNORECASE)
_RELATION = re.compile(r"[=<>≤≥]|\\[lg]eq?\b")


@dataclass(frozen=True)
class Translation:
    equations: list[str]
    meanings: dict[str, str]


def read_translation(reply: str) -> Translation:
    """Only the first run of equations counts: what follows a line of prose is the model's own working."""
    equations: list[str] = []
    meanings: dict[str, str] = {}
    for line in _lines(reply):
        if match := _MEANING.fullmatch(line) or _MEANING_AS_EQUATION.fullmatch(line):
            meanings.setdefault(match["name"], match["meaning"].strip())
        elif _RELATION.search(line):
            equations.append(line.rpartition(": ")[2].strip())
        elif equations and line.lower() != "and":
            break
    return Translation(list(dict.fromkeys(equations)), meanings)


def _lines(reply: str) -> list[str]:
    lines = (line.strip() for line in re.split(r"\n|\\\\", _LAYOUT.sub("", reply)))
    bare = (_DRESSING.sub("", line) for line in lines if len(line) <= MAX_LINE_CHARACTERS)
    return [line for line in (" ".join(line.split()).rstrip(".,;") for line in bare) if line]
