"""Choose the examples of a training run. The same seed and data give the same ones, which lets a run be resumed."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from abacist.words.learning.example import Example
from abacist.words.learning.generating import generate
from abacist.words.learning.mentions import with_other_numbers

SHARE_FROM_DATA = 0.58
MOST_READINGS = 5  # of one problem, so that a small data set isn't learnt by heart
SHARE_WITH_MEANINGS = 0.5  # Meanings are quickly learnt, and cost as many tokens as the equations.


def choose_examples(data: Sequence[Example], count: int, seed: int) -> list[Example]:
    rng = random.Random(seed)
    from_data = min(round(count * SHARE_FROM_DATA), MOST_READINGS * len(data))
    readings = _readings(data, rng)
    is_from_data = [True] * from_data + [False] * (count - from_data)
    rng.shuffle(is_from_data)
    return [next(readings) if each else _made_up(rng) for each in is_from_data]


def _readings(data: Sequence[Example], rng: random.Random) -> Iterator[Example]:
    yield from rng.sample(data, len(data))
    while True:
        yield from (with_other_numbers(example, rng) for example in rng.sample(data, len(data)))


def _made_up(rng: random.Random) -> Example:
    example = generate(rng)
    return example if rng.random() < SHARE_WITH_MEANINGS else replace(example, meanings=())
