"""Conditions noted beside the working, such as x ≠ 2, or that a root is rejected."""

from abacist.solver.algebra.domains import restrictions
from abacist.solver.checking.report import FOLLOWS, Judgement
from abacist.solver.checking.statements import Statement
from abacist.solver.checking.track import Track
from abacist.solver.equivalence import equivalent
from abacist.solver.notation.printing import show
from abacist.solver.tree import ZERO, Relation

_UNEXPLAINED = Judgement("unjudged", "It is true of every solution, but I can't see where it comes from.")


def judge_condition(track: Track, line: Statement) -> Judgement:
    """It must be true of every solution, and must come from somewhere."""
    barred = [place for place in track.places(track.problem, track.latest, line)[0] if not line.holds(place.values)]
    if lost := [place for place in barred if track.problem.holds(place.values)]:
        return Judgement("wrong", f"This rules out {lost[0]}, which solves line 1.")
    if is_domain(track, line):
        return Judgement("follows", "The problem is defined only there.")
    if any(each.holds(place.values) for place in barred for each in track.statements[1:]):
        return FOLLOWS
    sides = (side for each in track.statements for relation in each.relations for side in relation.children)
    limits = _limits(track)
    if track.is_system:
        is_first = limits and len(track.lines) == 1
        return _where_defined(limits) if is_first else _UNEXPLAINED
    # What equals a root or bars can't be negative.
    known = [
        Statement(((each,),)) for each in (*limits, *(Relation(">=", side, ZERO) for side in sides if side.symbols))
    ]
    joined = [line.with_clauses([[*limits, *each.relations]]) for each in known] if track.where(line) else []
    if any(track.are_same_set(each, line) for each in joined) or all(
        any(track.are_same_set(each, line.with_clauses([[part]])) for each in known) for part in line.relations
    ):
        return FOLLOWS
    return _where_defined(limits) if limits and len(track.lines) == 1 else _UNEXPLAINED


def _where_defined(limits: list[Relation]) -> Judgement:
    return Judgement("wrong", f"The problem is defined where {' and '.join(map(show, limits))}.")


def is_domain(track: Track, line: Statement) -> bool:
    """Whether it says where the problem is defined, or lists some of the conditions for that."""
    if not (limits := _limits(track)):
        return False
    if track.is_system:
        return all(any(equivalent(each, limit) for limit in limits) for each in line.relations)
    domain = Statement((tuple(limits),))
    poles = [place for place in track.places(domain)[0] if place.is_isolated and not domain.holds(place.values)]

    def is_one_of_them(relation: Relation) -> bool:
        part = line.with_clauses([[relation]])
        if relation.op == "!=":
            return any(not part.holds(place.values) for place in poles)
        return any(track.are_same_set(Statement(((each,),)), part) for each in limits)

    is_whole = bool(track.where(domain)) and track.are_same_set(domain, line)
    return is_whole or (len(line.clauses) == 1 and all(map(is_one_of_them, line.relations)))


def _limits(track: Track) -> list[Relation]:
    return list(dict.fromkeys(limit for each in track.problem.relations for limit in restrictions(each)))
