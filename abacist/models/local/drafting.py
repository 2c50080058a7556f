"""Guess a reply's next tokens from its own context. Maths repeats its numbers, names and phrases."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

LONGEST_MATCH = 4
LONGEST_DRAFT = 11
MAX_DRAFTING_ROWS = 16
# How often a guess is right, by the number of tokens that matched.
_CHANCE_BY_MATCH = {1: 0.25, 2: 0.45, 3: 0.55, 4: 0.7}


class Drafter:
    def __init__(self, tokens: list[int]) -> None:
        """The list is the reply's own, and grows."""
        self._tokens = tokens
        self._indexed = 0
        self._follows: dict[tuple[int, ...], int] = {}

    def draft(self, most: int) -> list[tuple[int, float]]:
        """Tokens, each with the chance that it and all before it are right."""
        self._index()
        recent, chance = self._tokens[-LONGEST_MATCH:], 1.0
        draft: list[tuple[int, float]] = []
        while len(draft) < min(most, LONGEST_DRAFT) and (guess := self._guess(recent)):
            token, matched = guess
            chance *= _CHANCE_BY_MATCH[matched]
            draft.append((token, chance))
            recent = [*recent[1:], token]
        return draft

    def _guess(self, recent: Sequence[int]) -> tuple[int, int] | None:
        for matched in range(len(recent), 0, -1):
            if (token := self._follows.get(tuple(recent[-matched:]))) is not None:
                return token, matched
        return None

    def _index(self) -> None:
        for position in range(self._indexed, len(self._tokens)):
            for matched in range(1, min(LONGEST_MATCH, position) + 1):
                self._follows[tuple(self._tokens[position - matched : position])] = self._tokens[position]
        self._indexed = len(self._tokens)


def share_rows(drafts: list[list[tuple[int, float]]], needed: int) -> list[list[int]]:
    """The drafted tokens worth checking in a pass that has `needed` rows already: those that give most per second."""
    ranked = sorted(((chance, owner) for owner, draft in enumerate(drafts) for _, chance in draft), reverse=True)
    ranked = ranked[: max(MAX_DRAFTING_ROWS - needed, 0)]
    expected = list(accumulate((chance for chance, _ in ranked), initial=float(needed)))
    count = max(range(len(expected)), key=lambda extra: expected[extra] / _cost(needed + extra))
    owners = Counter(owner for _, owner in ranked[:count])
    return [[token for token, _ in draft[: owners[owner]]] for owner, draft in enumerate(drafts)]


def _cost(rows: int) -> float:
    """The relative time of a pass. llama.cpp multiplies rows by sixteens, then fours, then one by one."""
    sixteens, rest = divmod(rows, 16)
    fours, singles = divmod(rest, 4)
    return 0.3 + 6.3 * sixteens + 2.0 * fours + 0.7 * singles
