"""A reply's words for the terminal, with its LaTeX as Unicode, whether it comes whole or in pieces."""

import re

from abacist.cli.plain_maths import plain_maths
from abacist.formulas import FORMULA, PRICE, escape_signs, latex_in

_MOST_HELD = 3000

_OPENING = re.compile(r"[$\\`]")
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
_GROUPS = r"(?:\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*"
_BARE = re.compile(rf"\\begin\{{([a-z*]+)\}}.*?\\end\{{\1\}}|\\[A-Za-z]{{2,}}(?:\[\w\])?{_GROUPS}|\\[$%]", re.DOTALL)
# What more text could still make into a formula or code, or into a longer one.
_UNFINISHED = re.compile(
    rf"(?:\$\$[^$]*\$?|(?!{PRICE}.)\$(?:(?!\s)(?:\\.|[^$\\\n])*[$\\]?)?"
    r"|\\\[(?:(?!\\\]).)*|\\\((?:(?!\\\)).)*|\\begin\{(?:(?!\\end\{[a-z*]+\}).)*"
    r"|``?|`[^`\n]+|```(?:(?!```).)*)\Z",
    re.DOTALL,
)
_COMMAND = re.compile(rf"\\[A-Za-z]*(?:\[\w?\]?)?{_GROUPS}(?=\{{|\Z)")


class Prose:
    """Holds back what may be the start of a formula, until its end has come."""

    def __init__(self) -> None:
        self._held = ""
        self._before = " "
        """The character before it."""

    def add(self, piece: str, *, last: bool = False) -> str:
        text, shown, start = self._before + self._held + piece, [], 1
        while opening := _OPENING.search(text, start):
            shown.append(text[start : opening.start()])
            start = opening.start()
            may_wait = not last and len(text) - start < _MOST_HELD
            if may_wait and (_UNFINISHED.match(text, start) or _COMMAND.match(text, start)):
                break
            start, converted = _convert(text, start)
            shown.append(converted)
        else:
            shown.append(text[start:])
            start = len(text)
        self._before, self._held = text[start - 1], text[start:]
        return "".join(shown)


def prose(text: str) -> str:
    return Prose().add(text, last=True)


def short_answer(text: str) -> str:
    """An answer's LaTeX has no delimiters."""
    is_latex = "\\" in text or "^{" in text
    return (plain_maths(escape_signs(text)) or text) if is_latex else text


def _convert(text: str, start: int) -> tuple[int, str]:
    """Where that which begins there ends, and what it becomes."""
    stretch = text, start, start + _MOST_HELD
    if code := _CODE.match(*stretch):
        return code.end(), code[0]
    if found := FORMULA.match(*stretch):
        return found.end(), plain_maths(latex_in(found)) or found[0]
    if bare := _BARE.match(*stretch):
        return bare.end(), plain_maths(escape_signs(bare[0])) or bare[0]
    return start + 1, text[start]
