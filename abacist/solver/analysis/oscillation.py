"""Integrals to infinity of a wave whose arches shrink, such as sin(x)/x. They converge only because arches cancel."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.limits import limit
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.sampled import sample
from abacist.solver.analysis.isolation import isolated_zeros
from abacist.solver.analysis.quadrature import Estimate, integrate
from abacist.solver.answers import InconclusiveError
from abacist.solver.tree import INFINITY, TRIG, ZERO, Expr, Sym, calls, number, substitute

_ARCHES = 60
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(30)


def integrate_wave(body: Expr, x: Sym, cuts: Sequence[Expr], tolerance: float) -> Estimate:
    """Raises `InconclusiveError` unless Dirichlet's test shows that each infinite end converges."""
    finite = [float(sample(cut, {})) for cut in cuts if "oo" not in cut.kinds] or [0.0]
    inner, parts = list(cuts), []
    for index, side in ((0, -1), (-1, 1)):
        if "oo" in cuts[index].kinds:
            start, tail = _tail(body if side > 0 else substitute(body, {x: -x}), x, side * finite[index])
            inner[index] = number(Fraction(side * start))
            parts.append(tail)
    parts.append(integrate(body, x, inner, tolerance))
    return Estimate(*map(sum, zip(*parts, strict=True)))


def _tail(body: Expr, x: Sym, low: float) -> tuple[float, Estimate]:
    """A point past which the arches only shrink, and the integral from there on."""
    waves = calls(body, TRIG, x)
    if len(waves) != 1 or waves[0].name not in ("sin", "cos"):
        raise InconclusiveError
    phase = waves[0].argument
    speed = derivative(phase, x)
    height = tidy(body / waves[0] / speed)
    end = limit(phase, x, INFINITY, -1)
    if calls(height, TRIG, x) or end is None or "oo" not in end.kinds or limit(height, x, INFINITY, -1) is not ZERO:
        raise InconclusiveError
    edges = [speed, derivative(height, x), *(edge.difference for edge in restrictions(height))]
    turns = [float(sample(point, {})) for edge in edges for point in isolated_zeros(edge, x, (low, math.inf))]
    start = max([low, *filter(math.isfinite, turns)]) + 2
    points = _half_turns(phase if end is INFINITY else -phase, x, start)
    radius = np.diff(points) / 2
    arches = sample(body, {x: (points[:-1] + radius)[:, None] + radius[:, None] * _NODES}) @ _WEIGHTS * radius
    # The partial sums swing round their limit, and averaging neighbours again and again closes in on it.
    sums = np.cumsum(arches)[_ARCHES // 2 :]
    while sums.size > 2:
        sums = (sums[1:] + sums[:-1]) / 2
    mass = float(np.abs(arches).sum())
    return points[0], Estimate(float(sums.mean()), abs(sums[1] - sums[0]) + 1e-14 * mass, mass)


def _half_turns(phase: Expr, x: Sym, start: float) -> np.ndarray:
    """Points at which a rising phase has gone on by π each time, once it has made a few turns."""
    targets = sample(phase, {x: start}) + math.pi * np.arange(4, _ARCHES + 5)
    low, high = np.zeros_like(targets), np.full_like(targets, 1e15)
    for _ in range(120):
        is_short = sample(phase, {x: start + (middle := (low + high) / 2)}) < targets
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    if not high[-1] < 1e14:
        raise InconclusiveError
    return start + high
