"""Typed text in one plain spelling, which remembers where each character came from."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from abacist.errors import InputError

MAX_CHARACTERS = 20_000

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱˣʸᵗᵏᵐᵃᵇ"
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉ₐₓₙ"
_PIECE = re.compile(f"[{_SUPERSCRIPTS}]+|[{_SUBSCRIPTS}]+|[ -~]+|.", re.DOTALL)
_SPELLINGS = {
    char: plain
    for chars, plain in {
        "−–—‐‑‒": "-",
        "×·⋅∙∗•✕⨯": "*",
        "∕⁄": "/",
        "→⟶": "->",
        "∑": "Σ",
        "≤⩽≦": "<=",
        "≥⩾≧": ">=",
        "≠": "!=",
        "′’ʹ´": "'",
        "″”": "''",
        "‴": "'''",
        "∣│": "|",
        "、": ",",
        "①②③④⑤⑥⑦⑧⑨": ";",
        "。": ". ",
        "【〔": "[",
        "】〕": "]",
        "ˆ": "^",
        "º": "°",
        "∂": "d",
        "\r\u2028\u2029": "\n",
        "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062": "",
    }.items()
    for char in chars
}

# LaTeX that changes only how things look.
_DRESSING = re.compile(
    r"\\(?:left|right)(?:\.|(?![A-Za-z]))|\\(?:[bB]igg?[lr]?|(?:display|text)style|(?:no)?limits)(?![A-Za-z])"
    r"|\\(?P<style>text(?:rm|it|bf)?|mbox|operatorname|math(?:rm|it|bf|bb|sf)|boldsymbol)\s*\{(?P<inside>[^{}]*)\}"
)


@dataclass(frozen=True)
class Source:
    typed: str
    text: str
    origins: tuple[int, ...]

    @classmethod
    def of(cls, typed: str) -> Self:
        if len(typed) > MAX_CHARACTERS:
            raise InputError(f"The problem is longer than {MAX_CHARACTERS:,} characters.")
        pieces: list[str] = []
        origins: list[int] = []
        for piece in _PIECE.finditer(typed):
            pieces.append(plain := _plain(piece[0]))
            origins += range(*piece.span()) if plain == piece[0] else [piece.start()] * len(plain)
        return cls(typed, "".join(pieces), tuple(origins)).replacing(_DRESSING, _undressed)

    def __getitem__(self, stretch: slice) -> Self:
        return type(self)(self.typed, self.text[stretch], self.origins[stretch])

    def __add__(self, other: Self | str) -> Self:
        if isinstance(other, str):
            return replace(
                self, text=self.text + other, origins=self.origins + (self.origins[-1:] or (0,)) * len(other)
            )
        return replace(self, text=self.text + other.text, origins=self.origins + other.origins)

    def __radd__(self, other: str) -> Self:
        return replace(self, text=other + self.text, origins=(self.origins[:1] or (0,)) * len(other) + self.origins)

    def without(self, start: int, end: int, instead: str = "") -> Self:
        """With a stretch blanked out, so that no position moves."""
        return replace(self, text=self.text[:start] + instead.ljust(end - start) + self.text[end:])

    def replacing(self, pattern: re.Pattern[str], instead: Callable[[re.Match[str]], str]) -> Self:
        pieces: list[str] = []
        origins: list[int] = []
        at = 0
        for match in pattern.finditer(self.text):
            pieces += [self.text[at : match.start()], new := instead(match)]
            origins += self.origins[at : match.start()] + (self.origins[match.start()],) * len(new)
            at = match.end()
        if not at:
            return self
        return replace(self, text="".join(pieces) + self.text[at:], origins=(*origins, *self.origins[at:]))

    def error(self, message: str, position: int) -> InputError:
        """An error that shows the place."""
        at = self.origins[position] if position < len(self.origins) else max(self.origins, default=-1) + 1
        before, after = (
            re.sub(r"\s", " ", part) for part in (self.typed[max(0, at - 40) : at], self.typed[at : at + 30])
        )
        width = sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in before)
        return InputError(f"{message} (character {at + 1}):\n  {before}{after}\n  {' ' * width}^")


def _undressed(match: re.Match[str]) -> str:
    inside = (match["inside"] or "").replace("~", " ")
    if match["style"] and (len(inside) > 1 or match["style"].startswith("text")):
        return f" {inside}" + " " * (match["style"] != "operatorname")
    follows_command = re.search(r"\\[A-Za-z]+$", match.string[max(0, match.start() - 12) : match.start()])
    return " " * bool(follows_command) + inside


def _plain(piece: str) -> str:
    if piece.isascii() and piece != "\r":
        return piece
    if piece in _SPELLINGS:
        return _SPELLINGS[piece]
    plain = unicodedata.normalize("NFKC", piece).replace("−", "-")
    # NFKC alone would turn 10² into 102, and 1½ into 11/2.
    if piece[0] in _SUPERSCRIPTS:
        return f"^({plain})"
    if piece[0] in _SUBSCRIPTS:
        return f"_{{{plain}}}"
    if "⁄" in plain:
        return "\\frac{{{}}}{{{}}}".format(*plain.split("⁄"))
    return plain
