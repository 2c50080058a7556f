"""Lines that rightly say less than the problem does: one case of several, one condition of two, or one period."""

from collections.abc import Sequence

from abacist.solver.algebra.periods import repeating_period
from abacist.solver.algebra.precise import add_up, constant_value
from abacist.solver.checking.points import Place
from abacist.solver.checking.rearranging import is_rearranged
from abacist.solver.checking.statements import Statement
from abacist.solver.checking.track import Track
from abacist.solver.checking.widening import factors_of, sign_variants

_PERIODS = range(-12, 13)


def excuse_for(track: Track, line: Statement, lost: list[Place], later: Sequence[Statement]) -> str:
    """Why these solutions may be missing from the line. Empty if they may not."""
    kept = (
        track.where(line, track.problem)
        if track.is_whole(line)
        else [p for p in track.where(track.problem) if line.holds(p.values)]
    )
    if kept and _is_one_period(track, line, lost, later):
        return "Adding whole periods gives the other solutions."
    if track.is_system and not all(track.whole[1].holds(place.values) for place in kept if not place.is_isolated):
        return ""
    if (
        kept
        and not any(each.holds(place.values) for place in kept for each in track.statements)
        and not line.is_equation
    ):
        return ""
    if not kept and not _is_empty_case(track, line):
        return ""
    others = [*track.partial, *later]
    if not _splits_one_case(track, line):
        others = [each for each in others if not any(each.holds(place.values) for place in kept)]
    return "This is one of the cases." * all(any(each.holds(place.values) for each in others) for place in lost)


def is_one_condition(track: Track, line: Statement) -> bool:
    """-3 < x + 1 < 3 may be worked as two inequalities, one at a time."""
    if len(line.relations) != 1 or line.is_equation:
        return False
    halves = [each for earlier in track.statements for clause in earlier.clauses if len(clause) > 1 for each in clause]
    barred = [each for earlier in track.statements for each in earlier.relations if "abs" in each.kinds]
    halves += [half for each in barred for half in sign_variants(each)]
    return any(is_rearranged(line.with_clauses([[half]]), line) for half in halves)


def has_left_cases(track: Track) -> bool:
    """Whether the latest line takes fewer cases than one before it, so that the next may go back to another."""
    return track.latest in track.partial or any(
        len(each.clauses) > len(track.latest.clauses) for each in track.statements
    )


def _splits_one_case(track: Track, line: Statement) -> bool:
    """Whether the line works on just one of the alternatives before it, so that the next may take them all again."""
    is_one_answer = len(line.clauses) < 2 and line.is_solved(track.unknowns)
    if is_one_answer or len(track.latest.clauses) < 2 or {*line.clauses} & {*track.latest.clauses}:
        return False
    cases = (line.with_clauses([[each for each in clause if each.op == "="]]) for clause in track.latest.clauses)
    return any(track.are_same_set(case, line) for case in cases)


def _is_empty_case(track: Track, line: Statement) -> bool:
    """x² + 1 = 0 is a case of x(x² + 1) = 0, though it has no root."""
    if len(line.relations) != 1 or not line.is_equation:
        return not line.clauses and not track.where(track.latest)
    own = factors_of(line.relations[0])
    for earlier in track.statements:
        variants = [factors_of(variant) for each in earlier.relations for variant in sign_variants(each)]
        if any((own and own < each) or (own == each and len(variants) > 1) for each in variants):
            return True
    return False


def _is_one_period(track: Track, line: Statement, lost: list[Place], later: Sequence[Statement]) -> bool:
    """The roots in one period will do, except in the answer when an interval was given."""
    x = track.unknowns[0]
    period = None if track.is_system else repeating_period(track.problem.relations, x)
    if not period or line.counter or (track.interval and not later) or not (length := constant_value(period)):
        return False
    if repeating_period(line.relations, x):  # it is not a list of angles yet, so it has no period to leave out
        return False
    lists = [
        each for each in (line, *later, *track.partial) if not each.counter and not repeating_period(each.relations, x)
    ]
    shifts = [k * length for k in _PERIODS]
    return all(
        any(each.holds(place.values | {x: add_up(place.values[x], shift)}) for each in lists for shift in shifts)
        for place in lost
    )
