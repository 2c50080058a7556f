"""Saying why a line doesn't follow: the usual slip, if it is one, and a value that shows it."""

from contextlib import suppress

from abacist.solver.algebra.precise import Point
from abacist.solver.checking.points import Place
from abacist.solver.checking.slips import name_slip
from abacist.solver.checking.statements import Statement
from abacist.solver.checking.track import Track
from abacist.solver.checking.widening import factors_of
from abacist.solver.notation.printing import show
from abacist.solver.tree import Relation, UndefinedError, equation, substitute


def about_gain(track: Track, line: Statement, place: Place) -> str:
    number, before = track.whole
    how = failure(before, place)
    return with_slip(
        track, line, f"{place} fits this line, but " + (f"in line {number} {how}." if how else f"not line {number}.")
    )


def about_loss(track: Track, line: Statement, place: Place) -> str:
    number = next(number for number, each in reversed(track.lines) if each.holds(place.values))
    if line.is_equation and place.is_isolated and track.is_whole(line) and track.where(line):
        how = _how_lost(track.latest, line, place)
        return f"A root is lost: {place} solves line {number}, but not this line. {how}".strip()
    how = failure(line, place)
    return with_slip(
        track, line, f"{place} fits line {number}, but " + (f"in this line {how}." if how else "not this line.")
    )


def with_slip(track: Track, line: Statement, evidence: str) -> str:
    old = [each for each in track.latest.relations if each not in line.relations]
    new = [each for each in line.relations if each not in track.latest.relations]
    slips = map(name_slip, old, new) if len(old) == len(new) else ()
    return f"{next(filter(None, slips), '')} {evidence}".strip()


def _how_lost(earlier: Statement, line: Statement, place: Place) -> str:
    if len(earlier.relations) != 1 or len(line.relations) != 1:
        return ""
    (before,), (after,) = earlier.relations, line.relations
    is_other_sign = line.with_clauses([[equation(after.left, -after.right)]]).holds(place.values)
    if is_other_sign and not before.kinds.isdisjoint(["abs", "Pow"]):
        return (
            "What is between bars may have either sign."
            if "abs" in before.kinds
            else "A square root can be taken with either sign."
        )
    with suppress(ArithmeticError):
        gone = factors_of(before) - factors_of(after)
        if len(gone) == 1 and not any(map(Point(place.values).value, before.children)):
            return f"Dividing by {show(gone.pop())} assumes that it is not 0."
    return ""


def failure(statement: Statement, place: Place) -> str:
    """How a statement fails at a point, such as "the left side is 7 and the right side is 4", if that is simple."""
    if len(statement.clauses) != 1 or statement.counter:
        return ""
    point = Point(place.values, complex_allowed=statement.is_complex)
    for relation in statement.clauses[0]:
        try:
            if not point.holds(relation):
                left, right = (place.written(substitute(side, dict(place.trees))) for side in relation.children)
                if relation.op == "=" and relation.symbols:
                    where = f" of {show(relation)}" if len(statement.relations) > 1 else ""
                    return f"the left side{where} is {show(left)} and the right side is {show(right)}"
                return f"{show(Relation(relation.op, left, right) if relation.symbols else relation)} is false"
        except UndefinedError as error:
            return str(error)
    return ""
