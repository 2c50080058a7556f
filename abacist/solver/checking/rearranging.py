"""Steps that only move terms and multiply by a number. Most steps are such, and seeing so needs no solving."""

from contextlib import suppress

from abacist.solver.algebra.polynomials import is_rational_in
from abacist.solver.algebra.precise import Point, divide, equal, sign_of
from abacist.solver.analysis.samples import plain_points
from abacist.solver.checking.statements import Statement
from abacist.solver.equivalence import equivalent
from abacist.solver.tree import MIRRORED, Relation


def scale_between(first: Relation, second: Relation) -> int:
    """The sign of the number that turns one's difference between sides into the other's, or 0 if there is none."""
    scales = []
    for values in plain_points(first.symbols | second.symbols):
        with suppress(ArithmeticError):
            point = Point(values, complex_allowed=True)
            scales.append(divide(point.gap(first), point.gap(second)))
    is_fixed = len(scales) > 1 and scales[0] and all(equal(scales[0], other) for other in scales[1:])
    return sign_of(scales[0]) if is_fixed else 0


def is_rearranged(before: Statement, after: Statement) -> bool:
    """Whether each relation is a rearrangement of the one that was in its place."""
    if [*map(len, before.clauses)] != [*map(len, after.clauses)] or before.counter is not after.counter:
        return False
    pairs = [pair for clauses in zip(before.clauses, after.clauses, strict=True) for pair in zip(*clauses, strict=True)]
    return all(old is new or _is_scaled(old, new) for old, new in pairs)


def _is_scaled(old: Relation, new: Relation) -> bool:
    if not (scale := scale_between(old, new)) or new.op != (old.op if scale > 0 else MIRRORED[old.op]):
        return False
    # With a root, bars or the like in them, a few points can't speak for all.
    return all(is_rational_in(each, each.symbols) for each in (old, new)) or bool(equivalent(old, new))
