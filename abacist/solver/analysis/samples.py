"""Repeatable values to try for letters, placed where the problem's own numbers put its domain."""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from abacist.solver.algebra.landmarks import landmarks
from abacist.solver.algebra.precise import Point, Value
from abacist.solver.tree import Expr, Relation, Sym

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


def plain_points(symbols: Iterable[Sym]) -> Iterator[dict[Sym, Value]]:
    """Points that are nothing special: all positive, all negative, and then of mixed signs."""
    ordered = sorted(symbols, key=lambda symbol: symbol.name)
    for turn in range(4 if ordered else 1):
        signs = [(1, -1, (-1) ** index, -((-1) ** index))[turn] for index in range(len(ordered))]
        tops = [(2371, 1733, 419, 5273)[turn] + (263 * (index + turn) ** 2) % 911 for index in range(len(ordered))]
        yield {x: Fraction(sign * top, 1009) for x, sign, top in zip(ordered, signs, tops, strict=True)}


def sample_points(
    exprs: Sequence[Expr], symbols: Iterable[Sym], wanted: Sequence[Relation] = ()
) -> Iterator[dict[Sym, Value]]:
    """The plain points, and then a point between each two landmarks of each letter in turn.

    While one letter moves, the others stay where most of `wanted` was found to be true.
    """
    ordered = sorted(symbols, key=lambda symbol: symbol.name)
    yield from (plain := list(plain_points(ordered)))[: 2 if len(ordered) == 1 else None]
    base, best = plain[0], _count_true(wanted, plain[0]) if len(ordered) > 1 else len(wanted)
    for _ in range(3):
        start = base
        for x in ordered:
            fixed = base
            letters = {symbol: float(value) for symbol, value in fixed.items() if symbol is not x}
            for value in _between(landmarks([*exprs, *wanted], x, letters)):
                yield (point := fixed | {x: value})
                if best < len(wanted) and (count := _count_true(wanted, point)) > best:
                    base, best = point, count
        if base is start:
            return


def _count_true(conditions: Sequence[Relation], values: dict[Sym, Value]) -> int:
    point, count = Point(values), 0
    for condition in conditions:
        with suppress(ArithmeticError):
            count += point.holds(condition)
    return count


def _between(marks: list[float]) -> Iterator[Fraction]:
    """Near each end of a long stretch, since far from a landmark a term may be too small to see."""
    if not marks:
        return
    ends = [Fraction(mark) for mark in marks]
    for low, high in pairwise([None, *ends, None]):
        width = high - low if low is not None and high is not None else None
        step = min(Fraction(2), width or 2) * Fraction(389, 1009)
        sides = [(end, side) for end, side in ((low, 1), (high, -1)) if end is not None]
        for end, side in sides if width is None or width > 20 else sides[:1]:
            offset = max(step, abs(end) / 10**9) if width is None or width > 20 else step
            yield (end + side * offset).limit_denominator(int(10_000 / offset) + 1)
    sizes = [abs(mark) for mark in ends if mark]
    if sizes and not 0.05 < max(sizes) < 20:  # the problem has a scale of its own
        yield from (side * max(sizes) * Fraction(2371, 1009) for side in (1, -1))
