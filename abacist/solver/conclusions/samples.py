"""Repeatable values to try for letters."""

import random
from collections.abc import Iterable, Iterator
from fractions import Fraction

from abacist.solver.algebra.precise import Value
from abacist.solver.tree import Sym

_WHOLE = (7, 11, 13, 17, 19, 23, 29, 31)


def assignments(symbols: Iterable[Sym], count: int = 40) -> Iterator[dict[Sym, Value]]:
    """Whole numbers first, since they are quickest, and then values of both signs and of many sizes."""
    ordered = sorted(symbols, key=lambda symbol: symbol.name)
    yield {symbol: _WHOLE[index % 8] + 30 * (index // 8) for index, symbol in enumerate(ordered)}
    if not ordered:
        return
    yield {symbol: -_WHOLE[(3 * index + 1) % 8] - 30 * (index // 8) for index, symbol in enumerate(ordered)}
    rng = random.Random(0)
    for turn in range(2, count):
        sizes = (1, 4) if turn < count // 2 else (1, 4, 30, 1000)
        signs = (1,) if turn % 3 == 2 else (1, -1)
        yield {x: Fraction(rng.choice(signs) * rng.choice(sizes) * rng.randint(1, 96), 97) for x in ordered}
