"""Refusing a word that stands among the maths, so that it never becomes a product of letters.

A word may be the name of a quantity, as in `price * 1.2 = 60`, but only where the maths would be broken without it.
"""

from collections import Counter

from abacist.solver.notation import names
from abacist.solver.notation.tokens import ENDS_A_VALUE, Run, Token, Tokenizer

_BEFORE_A_FACTOR = ENDS_A_VALUE | {"_BAR"}
_STARTS_A_FACTOR = frozenset(
    ["NUMBER", "FRACTION", "NAME", "CONSTANT", "FUNC", "ROOT", "FRAC", "BINOM", "_OPEN", "_BAR", "MATRIX"]
) | {"DERIVE", "RATE", "DIFFERENTIAL", "_INTEGRAL", "LIMIT", "SUM"}
_NOTHING = Token("", "", -1, -1)


def refuse_words(tokenizer: Tokenizer) -> None:
    tokens, source = tokenizer.tokens, tokenizer.source
    uses = Counter(token.text for token in tokens if token.kind == "NAME")
    for run in tokenizer.runs:
        if len(run.text) < 2 or run.text in tokenizer.declared or names.is_known(run.text.lower()):
            continue
        own = tokens[run.start : run.stop]
        letters = [token.text for token in own if token.kind == "NAME"]
        last = tokens[run.start - 1] if run.start else _NOTHING
        following, after = [*tokens[run.stop : run.stop + 2], _NOTHING, _NOTHING][:2]
        if not letters:
            continue
        if letters == [run.text]:
            if following.kind == "_OPEN" and following.start == own[-1].end:
                raise source.error(f"I don't know a function called {run.text!r}. For a product, write *", own[0].start)
            is_stray = _is_stray_name(own[0], last, following, uses)
        else:
            is_loose = (last.kind in _BEFORE_A_FACTOR and last.end < own[0].start) or (
                own[-1].end < following.start
                and (following.kind in _STARTS_A_FACTOR or (following.kind == "SIGN" and following.end == after.start))
            )
            is_stray = is_loose and not _is_surely_product(run, letters, uses)
        if is_stray:
            hint = "" if letters == [run.text] else ". For a product, write *"
            raise source.error(f"I can't read the word {run.text!r}{hint}", own[0].start)


def _is_stray_name(word: Token, last: Token, following: Token, uses: Counter[str]) -> bool:
    has_coefficient = last.kind == "NUMBER" and last.end == word.start
    if (last.kind in ENDS_A_VALUE and not has_coefficient) or following.kind in _STARTS_A_FACTOR - {"_BAR"}:
        return True
    if following.kind == "_BAR":
        return last.kind not in ("_BAR", "SIGN", "TIMES", "OVER") or word.end < following.start
    # In `hello -3x = 6` the sign could do without the word.
    could_go = following.kind == "SIGN" and last.kind not in ("SIGN", "TIMES") and not has_coefficient
    return could_go and uses[word.text] == 1 and any(len(name) == 1 for name in uses)


def _is_surely_product(run: Run, letters: list[str], uses: Counter[str]) -> bool:
    if names.looks_like_word(run.text):
        return False
    if len(run.text) == 2 or run.text == "abc":
        return True
    return all(letter in "xyzt" or len(letter) > 1 or uses[letter] > letters.count(letter) for letter in letters) or (
        len(letters) == 1 and letters[0].isupper()
    )
