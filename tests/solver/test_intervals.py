import random

import numpy as np
import pytest

from abacist.solver.algebra.intervals import enclose
from abacist.solver.algebra.sampled import sample
from abacist.solver.tree import FUNCTIONS, Call, E, Sym, number, ratio

x = Sym("x")


def expression(rng, depth):
    if not depth:
        return rng.choice([x, x, number(rng.choice([-9, -2, 1, 3, 7])), x + rng.choice([1, -1000])])
    a, b = expression(rng, depth - 1), expression(rng, rng.randrange(depth))
    power = ratio(rng.choice([-3, -2, -1, 1, 2, 3]), rng.choice([1, 1, 2, 3]))
    calls = [Call(rng.choice(sorted(FUNCTIONS - {"log"})), a) for _ in range(3)]
    return rng.choice([a + b, a - b, a * b, a / b, a**power, E**a, *calls])


@pytest.mark.parametrize("seed", range(4))
def test_every_value_lies_within_its_bounds(seed):
    rng, seen = random.Random(seed), 0
    for _ in range(100):
        expr = expression(rng, 3)
        low = np.array([rng.uniform(-1, 1) * 10 ** rng.uniform(-2, 3.3) for _ in range(30)])
        high = low + [10 ** rng.uniform(-6, 1.5) for _ in low]
        bounds, values = enclose(expr, x, low, high), sample(expr, {x: np.linspace(low, high, 25)})
        is_inside = (bounds.low <= values) & (values <= bounds.high) & ~bounds.is_empty
        assert is_inside[np.isfinite(values)].all(), expr
        seen += (np.isfinite(values) & np.isfinite(bounds.low) & np.isfinite(bounds.high)).sum()
    assert seen > 20_000
