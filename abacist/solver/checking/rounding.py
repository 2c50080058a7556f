"""Telling a rounded decimal from a wrong one."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from abacist.solver.algebra.precise import Point, Value, inexact
from abacist.solver.checking.statements import Statement
from abacist.solver.checking.track import Track
from abacist.solver.tree import Expr, Num, Relation, Sym, substitute, walk

_LATER_SLACK = 5  # in the last place, for what is worked out from a rounded number


def last_place(value: Fraction) -> Fraction:
    """What 1 in its last decimal place is worth."""
    unit = Fraction(1)
    while (value / unit).denominator > 1:
        unit /= 10
    return unit


def is_rounding_error(gap: Expr, values: Mapping[Sym, Value], slack: int = 1, exact: Iterable[Num] = ()) -> bool:
    """Whether `gap` could be made 0 by changing its other decimals by less than 1 in their last places."""
    decimals = _decimals(gap).difference(exact)
    try:
        point = Point(dict(values))
        size = inexact(point.value(gap))
        nudged = (substitute(gap, {each: Num(each.value + last_place(Fraction(each.value)))}) for each in decimals)
        return bool(abs(size) < slack * sum(abs(inexact(point.value(each)) - size) for each in nudged))
    except ArithmeticError:
        return False


def unrounded(track: Track, line: Statement) -> Statement:
    """What the line would say if each decimal that is near a root of the lines before were that root."""
    if not any(map(_decimals, line.relations)):
        return line
    places = [place for place in track.places(track.problem, track.latest)[0] if place.is_isolated]
    is_answer = line.is_solved(track.unknowns)
    given = set[Num]().union(*map(_decimals, () if is_answer else track.problem.relations))

    def exact(relation: Relation) -> Relation:
        slack = _LATER_SLACK if track.is_rounded else 1
        near = [place for place in places if is_rounding_error(relation.difference, place.values, slack, given)]
        gaps = {place: abs(inexact(Point(place.values).gap(relation))) for place in near}
        # On the way to the answer, what is out by a short decimal had nothing in it to round.
        if not gaps or not all(gaps.values()) or (not is_answer and any(map(_is_short, gaps.values()))):
            return relation
        error = substitute(relation.difference, dict(min(gaps, key=gaps.__getitem__).trees))
        return Relation(relation.op, relation.left, relation.right + error)

    return line.with_clauses([[*map(exact, clause)] for clause in line.clauses])


def _decimals(expr: Expr) -> set[Num]:
    return {node for node in walk(expr) if isinstance(node, Num) and isinstance(node.value, Fraction)}


def _is_short(value: Value) -> bool:
    return bool(abs(value * 10**6 - round(value * 10**6)) < 1e-30)
