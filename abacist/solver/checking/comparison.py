"""Whether a statement follows from those before it: it may lose no solution, and gain one only by a sound step."""

from collections.abc import Sequence
from dataclasses import replace

from abacist.solver.checking.cases import excuse_for, has_left_cases, is_one_condition
from abacist.solver.checking.evidence import about_gain, about_loss, failure, with_slip
from abacist.solver.checking.points import Place
from abacist.solver.checking.rearranging import is_rearranged
from abacist.solver.checking.report import FOLLOWS, ROUNDED, Judgement
from abacist.solver.checking.rootless import has_changed_factor, judge_without_solutions
from abacist.solver.checking.rounding import unrounded
from abacist.solver.checking.statements import Statement, Values
from abacist.solver.checking.track import Track
from abacist.solver.checking.widening import may_bring_in
from abacist.solver.notation.printing import show

_WIDENED = Judgement("follows", "This step can bring in false roots, so the answers need checking.")
_UNSOLVED = Judgement("unjudged", "I couldn't solve this line or the one before, so I can't compare them.")


def judge_step(track: Track, number: int, line: Statement, later: Sequence[Statement]) -> Judgement:
    """A line that follows joins the track. `later` may hold the other cases of one that takes just one case."""
    is_partial = track.latest in track.partial
    if is_rearranged(track.latest, line) and (later or not is_partial):
        judgement = FOLLOWS
    else:
        judgement, is_partial = _compare(track, line, later)
    if judgement.verdict == "wrong" and (exact := unrounded(track, line)) != line:
        second, is_partial = _compare(track, exact, later)
        if second.verdict == "follows":
            judgement, line, track.is_rounded = ROUNDED, exact, True
    if judgement.verdict == "follows":
        track.lines.append((number, line))
        track.partial += [line] * is_partial
    return judgement


def _compare(track: Track, line: Statement, later: Sequence[Statement]) -> tuple[Judgement, bool]:
    """With whether the line leaves out some solutions."""
    before, is_whole = track.whole[1], track.is_whole(line)
    places, is_complete = track.places(track.problem, *([before, line] if is_whole else []))
    wanted = [place for place in places if track.problem.holds(place.values)]
    lost = [place for place in wanted if not line.holds(place.values)]
    tested = [place for place in places if is_whole and (place.is_isolated or not track.is_system)]
    gained = [place for place in tested if line.holds(place.values) and not before.holds(place.values)]
    roots = [place.values for place in wanted or places if place.is_isolated]
    strange = [place for place in gained if not _may_appear(track, line, place, roots)]
    if strange and not is_one_condition(track, line):
        return Judgement("wrong", about_gain(track, line, strange[0])), False
    excuse = excuse_for(track, line, lost, later) if lost else ""
    if lost and not excuse:
        return Judgement("wrong", about_loss(track, line, lost[0])), False
    if has_changed_factor(track, line):
        evidence = f"It has the same real solutions as line {track.lines[-1][0]}, but is not the same equation."
        return Judgement("wrong", with_slip(track, line, evidence)), False
    if not is_complete:
        return _UNSOLVED, False
    if track.is_system and not wanted:
        return judge_without_solutions(track, line), False
    is_new = gained and line.is_equation and not any(each.holds(gained[0].values) for each in track.statements)
    return Judgement("follows", excuse) if lost or not is_new else _WIDENED, bool(lost)


def _may_appear(track: Track, line: Statement, place: Place, roots: Sequence[Values]) -> bool:
    """Whether a point that fails the line before may rightly fit this one."""
    earlier = [each for each in track.statements if track.is_whole(each)]
    goes_back = has_left_cases(track)
    if (goes_back or line.is_equation or track.problem.holds(place.values)) and any(
        each.holds(place.values) for each in earlier
    ):
        return True
    return any(may_bring_in(each, line, place.values, roots) for each in (earlier if goes_back else earlier[-1:]))


def false_solution(track: Track, answer: Statement, conditions: Sequence[Statement]) -> str:
    """What in the final answer doesn't solve the problem, if anything. `conditions` were noted after the answer."""
    if not track.is_whole(answer):
        return _false_coordinate(track, answer)
    reach = track if answer.counter else replace(track, interval=())
    kept = [
        place for place in reach.where(answer, track.problem) if all(each.holds(place.values) for each in conditions)
    ]
    problem = track.problem.with_clauses([[*clause, *track.interval] for clause in track.problem.clauses])
    false = [place for place in kept if not problem.holds(place.values)]
    # A formula with letters in it need hold only for some of their values.
    if not false or (answer.symbols - {*track.unknowns} and len(false) < len(kept)):
        return ""
    how = failure(problem, false[0])
    what = "is a false root" if answer.is_equation else "is let in, but is no solution"
    return f"{false[0]} {what}: it doesn't fit line 1" + (f", where {how}." if how else ".")


def _false_coordinate(track: Track, answer: Statement) -> str:
    """In a system, each value that is given for one unknown must belong to a solution."""
    places, is_complete = track.places(track.problem)
    wanted = [place for place in places if track.problem.holds(place.values)]
    for clause in answer.clauses if is_complete and all(place.is_isolated for place in wanted) else ():
        if clause and not any(answer.with_clauses([clause]).holds(place.values) for place in wanted):
            return f"No solution of line 1 has {', '.join(map(show, clause))}."
    return ""
