"""Numerical integration with evidence: an error estimate that covers missed peaks and the unvisited ends too.

The range is cut at the integrand's landmarks. Each half of each part is integrated in s, the logarithm of the distance
from its landmark, so a peak is met at any width and a singular or infinite end becomes a decay in s. Two Gauss rules
give each panel's error, and interval arithmetic shows whether the integrand could be larger between their nodes.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from abacist.solver.algebra.deadline import check_time
from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.intervals import enclose
from abacist.solver.algebra.landmarks import landmarks
from abacist.solver.algebra.normal import expand
from abacist.solver.algebra.polynomials import degree_in
from abacist.solver.algebra.precise import Point, constant_value, context, inexact
from abacist.solver.algebra.sampled import sample
from abacist.solver.tree import TRIG, Add, Expr, Sym, TooLargeError, calls, number, rewrite, substitute

(_COARSE, _COARSE_WEIGHTS), (_FINE, _FINE_WEIGHTS) = (np.polynomial.legendre.leggauss(n) for n in (10, 21))
_NODES = np.concatenate([_FINE, _COARSE])
_GOAL = 1e-12
_MOST_PANELS = 20_000
_MOST_PRECISE_VALUES = 20_000
_FLOAT_REACH = 100  # in s. Further out, powers of x overflow on the way to a modest result.


class Estimate(NamedTuple):
    value: Any
    error: Any
    mass: Any  # the integral of the absolute value

    def is_within(self, tolerance: float) -> bool:
        return bool(self.error <= tolerance * self.mass < math.inf)


def integrate(body: Expr, x: Sym, cuts: Sequence[Expr], tolerance: float, *, is_thorough: bool = True) -> Estimate:
    """From the first cut to the last. They are in order, and include every point at which the body is undefined.

    If floats can't reach the tolerance, a thorough call tries again with 120 digits, which is much slower.
    """
    arms = list(_arms(body, x, cuts))
    with np.errstate(all="ignore"):
        estimate = _Integration(arms, x, is_precise=False).run(min(_GOAL, tolerance))
        if not is_thorough or (estimate.is_within(tolerance) and estimate.mass > 1e-250):
            return estimate
        if calls(body, TRIG, x) and estimate.error > 1e-3 * estimate.mass > 0:  # more digits won't calm a wave
            return estimate
        return _Integration(arms, x, is_precise=True).run(tolerance / 10)


class _Arm(NamedTuple):
    """The integrand as a function of the distance from a landmark, out to `length`."""

    body: Expr
    length: float
    is_singular: bool
    reach: float  # the logarithm of a distance beyond which nothing more happens


def _arms(body: Expr, x: Sym, cuts: Sequence[Expr]) -> Iterator[_Arm]:
    anchors = {float(sample(cut, {})): cut for cut in cuts}
    low, high = min(anchors), max(anchors)
    for mark in (*landmarks([body], x), 0.0):
        if low < mark < high and not any(math.isclose(mark, other, rel_tol=1e-9, abs_tol=1e-300) for other in anchors):
            anchors[mark] = number(Fraction(f"{mark:.13g}"))
    reach = math.log(max(1, *(abs(at) for at in anchors if math.isfinite(at))))
    for first, second in pairwise(anchors[at] for at in sorted(anchors)):
        gap = constant_value(second - first)
        for anchor, side in ((first, 1), (second, -1)):
            if "oo" not in anchor.kinds:
                is_singular = (
                    anchor in cuts
                    and bool(restrictions(body))
                    and constant_value(substitute(body, {x: anchor})) is None
                )
                length = math.inf if gap is None else float(gap) / 2
                yield _Arm(_from(anchor, side, body, x, is_singular), length, is_singular, reach)


def _from(anchor: Expr, side: int, body: Expr, x: Sym, is_singular: bool) -> Expr:
    """At 1, 1 - x² is worked out as 2t - t², which keeps its digits."""

    def shifted(node: Expr) -> Expr | None:
        return expand(node) if isinstance(node, Add) and 0 < (degree_in(node, x) or 0) <= 4 else None

    moved = substitute(body, {x: anchor + x if side > 0 else anchor - x})
    with suppress(ArithmeticError):
        if is_singular or abs(constant_value(anchor) or 0) > 100:
            return rewrite(moved, shifted)
    return moved


class _Panel(NamedTuple):
    arm: int
    low: float
    high: float
    value: Any = 0.0
    error: Any = 0.0
    mass: Any = 0.0
    beyond: tuple[Any, Any] = (0.0, 0.0)  # what may lie past each end, if it is the last panel on that side


@dataclass
class _Integration:
    arms: list[_Arm]
    x: Sym
    is_precise: bool
    precise_values: int = 0

    @property
    def _allowance(self) -> int:
        return _MOST_PRECISE_VALUES // (1 if self.is_precise else 5)

    def run(self, goal: float) -> Estimate:
        panels = [panel for index in range(len(self.arms)) for panel in self._measured(index, self._first_cuts(index))]
        if {panel.arm for panel in panels} != set(range(len(self.arms))):
            return Estimate(0.0, math.inf, 0.0)
        blocked: set[tuple[int, int]] = set()
        while True:
            check_time()
            ends = self._ends(panels)
            mass = sum(panel.mass for panel in panels)
            error = sum(panel.error for panel in panels) + sum(panel.beyond[side] for panel, side in ends)
            share = goal * mass / (len(panels) + len(ends))
            rough = {panel for panel in panels if panel.error > share and panel.high - panel.low > 1e-13}
            short = [(panel, side) for panel, side in ends if panel.beyond[side] > share]
            short = [(panel, side) for panel, side in short if (panel.arm, side) not in blocked]
            is_spent = len(panels) + len(rough) > _MOST_PANELS or self.precise_values > self._allowance
            if error <= goal * mass or is_spent or not (rough or short) or not mass < math.inf:
                return Estimate(sum(panel.value for panel in panels), error, mass)
            panels = [panel for panel in panels if panel not in rough] + self._halves(rough)
            for panel, side in short:
                width = max(2 * (panel.high - panel.low), 4)
                span = (panel.high, panel.high + width) if side else (panel.low - width, panel.low)
                panels += (further := self._measured(panel.arm, [span]))
                if not further or (width > 2000 and further[0].beyond[side] == math.inf):
                    blocked.add((panel.arm, side))

    def _first_cuts(self, index: int) -> list[tuple[float, float]]:
        arm = self.arms[index]
        top = math.log(arm.length) if arm.length < math.inf else arm.reach + 12
        bottom = min(top, 0) - 28
        return list(pairwise(np.linspace(bottom, top, min(int((top - bottom) / 4) + 2, 40)).tolist()))

    def _ends(self, panels: list[_Panel]) -> list[tuple[_Panel, int]]:
        """The innermost panel of each arm, and the outermost of each that has no end."""
        ordered = sorted(panels, key=lambda panel: panel.low)
        inner, outer = ({panel.arm: panel for panel in order} for order in (ordered[::-1], ordered))
        endless = [panel for arm, panel in outer.items() if self.arms[arm].length == math.inf]
        return [(panel, 0) for panel in inner.values()] + [(panel, 1) for panel in endless]

    def _halves(self, panels: set[_Panel]) -> list[_Panel]:
        found = []
        for arm in sorted({panel.arm for panel in panels}):
            own = sorted((panel.low, panel.high) for panel in panels if panel.arm == arm)
            spans = [half for low, high in own for half in pairwise((low, (low + high) / 2, high))]
            found += self._measured(arm, spans) or [_Panel(arm, own[0][0], own[0][0], error=math.inf)]
        return found

    def _measured(self, index: int, spans: list[tuple[float, float]]) -> list[_Panel]:
        """Nothing, if the integrand can't be worked out there."""
        arm, (low, high) = self.arms[index], np.array(spans).T
        radius = (high - low) / 2
        s = (low + radius)[:, None] + radius[:, None] * _NODES
        try:
            densities = self._densities(arm, s)
        except ArithmeticError:
            return []
        fine, coarse = densities[:, : _FINE.size], densities[:, _FINE.size :]
        value, sizes = fine @ _FINE_WEIGHTS * radius, np.abs(fine)
        error = np.abs(value - coarse @ _COARSE_WEIGHTS * radius) + self._unseen(arm, low, high, s, densities)
        first, last = sizes[:, :5].max(axis=1), sizes[:, -5:].max(axis=1)
        # An end is trusted to go on fading only if it is fading already.
        beyond = (
            np.where((near <= 0.4 * far).astype(bool), near * (np.abs(end) + 1), math.inf)
            for near, far, end in ((first, last, low), (last, first, high))
        )
        columns = (column.tolist() for column in (low, high, value, error, sizes @ _FINE_WEIGHTS * radius))
        return [_Panel(index, *row) for row in zip(*columns, zip(*beyond, strict=True), strict=True)]

    def _densities(self, arm: _Arm, s: np.ndarray) -> np.ndarray:
        """The integrand times dx/ds."""
        found = sample(arm.body, {self.x: np.exp(s)}) * np.exp(s)
        is_doubtful = ~np.isfinite(found) | (np.abs(s) > _FLOAT_REACH) | self.is_precise
        self.precise_values += is_doubtful.sum()
        if is_doubtful.sum() > self._allowance:
            raise OverflowError
        found = found.astype(object) if self.is_precise else found
        for place in zip(*np.nonzero(is_doubtful), strict=True):
            distance = context().exp(s[place])
            try:
                found[place] = inexact(Point({self.x: distance}).value(arm.body)) * distance
            except TooLargeError:
                if found[place] != 0:  # a power that is too small even for 120 digits is as good as zero
                    raise
        return found

    def _unseen(self, arm: _Arm, low: np.ndarray, high: np.ndarray, s: np.ndarray, densities: np.ndarray) -> Any:
        """The mass that could lie between the nodes. By a singular or infinite end, the bounds are too loose to say."""
        bounds = enclose(arm.body, self.x, np.exp(low), np.exp(high))
        seen = (np.abs(densities.astype(float)) / np.exp(s)).max(axis=1)
        excess = (np.maximum(-bounds.low, bounds.high) - 4 * seen) * (np.exp(high) - np.exp(low))
        inner = min(math.log(arm.length), 0) - 4 if arm.is_singular else -_FLOAT_REACH
        counts = (high > inner) & (low < arm.reach + 6) & np.isfinite(excess) & (excess > 1e-290)
        return np.where(counts, excess, 0.0)
