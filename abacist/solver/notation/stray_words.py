"""Refusing a word that stands among the maths, so that it never becomes a product of letters.

A word may be the name of a quantity, as in `price * 1.2 = 60`, but only where the maths would be broken without it.
"""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from abacist.solver.notation import names
from abacist.solver.notation.tokens import ENDS_A_VALUE, Token, Tokenizer

_BEFORE_A_FACTOR = ENDS_A_VALUE | {"_BAR"}
_STARTS_A_FACTOR = frozenset(
    ["NUMBER", "FRACTION", "NAME", "CONSTANT", "FUNC", "ROOT", "FRAC", "BINOM", "_OPEN", "_BAR", "MATRIX"]
) | {"DERIVE", "RATE", "DIFFERENTIAL", "_INTEGRAL", "LIMIT", "SUM"}
_USUAL_PRODUCTS = frozenset(["bh", "lw", "lwh", "mgh", "mv", "gt", "kx", "rh", "rt"])
_BRACKET = re.compile(r"_OPEN(?: (?!_OPEN|_CLOSE)\w+)* _CLOSE")
_HEAD = re.compile(r"(?:LIMIT GROUP|(?:SUM GROUP|_INTEGRAL _SUB \w+) _POW \w+)$")
_NOTHING = Token("", "", -1, -1)


class _Place(NamedTuple):
    """Where a run of letters stands, with the token before it and the two after."""

    last: Token
    start: int
    end: int
    following: Token
    after: Token

    @property
    def is_before_signed_term(self) -> bool:
        """As in `word -3`, where the sign keeps to what follows it."""
        return (
            self.following.kind == "SIGN" and self.end < self.following.start and self.following.end == self.after.start
        )

    @property
    def is_loose(self) -> bool:
        """Whether a space, and no operator, joins it to a neighbour."""
        return (self.last.kind in _BEFORE_A_FACTOR and self.last.end < self.start) or (
            self.following.kind in _STARTS_A_FACTOR and self.end < self.following.start
        )


def refuse_words(tokenizer: Tokenizer) -> None:
    tokens, source = tokenizer.tokens, tokenizer.source
    runs = [run for run in tokenizer.runs if len(run.text) > 1 and run.text not in tokenizer.declared]
    uses = Counter(token.text for token in tokens if token.kind == "NAME") if runs else Counter()
    for run in runs:
        own = tokens[run.start : run.stop]
        letters = [token.text for token in own if token.kind == "NAME"]
        if not letters or names.is_known(run.text.lower()):
            continue
        following, after = [*tokens[run.stop : run.stop + 2], _NOTHING, _NOTHING][:2]
        is_first = not run.start or _starts_body(tokens[max(0, run.start - 40) : run.start])
        place = _Place(_NOTHING if is_first else tokens[run.start - 1], own[0].start, own[-1].end, following, after)
        if letters != [run.text]:
            if _is_stray_product(run.text, letters, place, uses):
                raise source.error(f"I can't read the word {run.text!r}. For a product, write *", place.start)
        elif following.kind == "_OPEN" and following.start == place.end:
            raise source.error(f"I don't know a function called {run.text!r}. For a product, write *", place.start)
        elif _is_stray_name(run.text, place, uses):
            raise source.error(f"I can't read the word {run.text!r}", place.start)


def _starts_body(before: list[Token]) -> bool:
    """Whether these tokens end with the head of a limit, a sum or an integral, which is no factor."""
    kinds = " ".join(token.kind for token in before)
    while (shorter := _BRACKET.sub("GROUP", kinds)) != kinds:
        kinds = shorter
    return bool(_HEAD.search(kinds))


def _is_stray_name(word: str, place: _Place, uses: Counter[str]) -> bool:
    last, following = place.last, place.following
    has_coefficient = last.kind == "NUMBER" and last.end == place.start
    if place.is_loose or (last.kind in ENDS_A_VALUE and not has_coefficient):
        return True
    if following.kind in _STARTS_A_FACTOR - {"_BAR"}:
        return True
    # In `hello - 3x = 6` the sign could do without the word.
    could_go = following.kind == "SIGN" and last.kind not in ("SIGN", "TIMES") and not has_coefficient
    return could_go and uses[word] == 1 and (place.is_before_signed_term or any(len(name) == 1 for name in uses))


def _is_stray_product(run: str, letters: list[str], place: _Place, uses: Counter[str]) -> bool:
    """Letters that only a space joins to the rest need some sign that they are no word."""
    if names.looks_like_word(run):
        opens = place.last is _NOTHING and place.following.text == "-" and place.end < place.following.start
        return place.is_loose or place.is_before_signed_term or opens
    if not place.is_loose and not (place.is_before_signed_term and len(run) > 2):
        return False
    if all(letter in "xyzt" or len(letter) > 1 or uses[letter] > letters.count(letter) for letter in letters):
        return False
    is_in_order = all(0 < ord(second) - ord(first) <= 2 for first, second in pairwise(run))  # as in 4 ac
    is_formula = place.following.kind == "_POW" or place.last.kind == "CONSTANT" or not run[1:].islower()
    return not (is_in_order or (is_formula and len(letters) <= 2) or run in _USUAL_PRODUCTS)
