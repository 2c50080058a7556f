"""Solution sets with intervals in them. Between boundary points nothing changes, so one test settles each interval."""

from collections.abc import Iterable
from itertools import groupby

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.periods import repeating_period
from abacist.solver.algebra.precise import constant_value
from abacist.solver.analysis.members import counts_between
from abacist.solver.analysis.number_line import Cell, cells_of, in_order
from abacist.solver.analysis.zeros import zeros
from abacist.solver.answers import (
    Conclusion,
    InconclusiveError,
    Piece,
    Span,
    Values,
    with_shared_conditions,
)
from abacist.solver.conclusions.conditions import combined
from abacist.solver.conclusions.families import Extent, neat_family
from abacist.solver.narration import Writer, answer_step
from abacist.solver.problem import Problem
from abacist.solver.state import Case, State
from abacist.solver.tree import (
    ZERO,
    Expr,
    Relation,
    Sym,
    calls,
    number,
    substitute,
)


def conclude_region(problem: Problem, state: State, from_boundaries: bool) -> Conclusion:
    if problem.parameters or problem.is_complex:
        return _as_stated(problem, state)
    x, n = problem.unknowns[0], problem.counter
    relations = [relation for clause in problem.clauses for relation in problem.relations(clause)]
    limits = [limit for relation in relations for limit in restrictions(relation)]
    beside = [
        r for clause in problem.clauses if any(p.args[0] == "=" for p in clause) for r in clause if r.args[0] != "="
    ]
    edges = [
        *limits,
        *problem.interval,
        *beside,
        *(edge for case in state if _is_wide(case) for edge in (*case.given, *case.needs)),
    ]
    points = [line.children[1] for case in state for line in case.lines]
    points += [point for edge in dict.fromkeys(edges) for point in zeros(edge.difference, x, n)]  # type: ignore[attr-defined]
    jumps = (call.argument for relation in relations for call in calls(relation, ["acot"], x))
    points += [point for jump in jumps for point in zeros(jump, x, n)]
    points, period = _without_families(problem, points)
    cells = _cells(problem, points)
    pieces: list[Piece] = _periodic(cells, period, n) if period else [*_pieces(cells)]
    conclusion = Conclusion(pieces)
    if from_boundaries:
        reason = _describe_tests(problem, cells[2:-1] if period else cells, bool(limits))
    elif limits or problem.interval or beside:
        reason = "Keep only the values for which the original problem is defined and true"
    elif len(state) > 1 or any(len(case.lines) > 1 or case.given or case.needs for case in state):
        reason = "Put the conditions together"
    else:
        return conclusion
    last = answer_step(problem, "test_intervals", reason, pieces)
    conclusion.steps += [last] if from_boundaries or last.result != Writer(problem).state(state) else []
    return conclusion


def _is_wide(case: Case) -> bool:
    return not case.lines or any(line.args[0] != "=" for line in case.lines)


def _as_stated(problem: Problem, state: State) -> Conclusion:
    """With letters, there is nothing to test, so only plain bounds are given."""
    x = problem.unknowns[0]
    limits = [limit for part in problem.parts for limit in restrictions(part, problem.is_complex)]
    pieces: list[Piece] = []
    for case in state:
        needs = [*limits, *problem.interval, *case.given, *case.needs]
        lines = [line for line in case.lines if isinstance(line, Relation)]
        low, high = ([line for line in lines if line.op[0] == op] for op in "><")
        if len(low) > 1 or len(high) > 1 or len(low + high) < len(lines) or any(x in need.symbols for need in needs):
            raise InconclusiveError("the answer depends on how the letters compare")
        ends = [(found[0].right, len(found[0].op) == 1) if found else (None, True) for found in (low, high)]
        if (conditions := combined(needs, problem.is_complex)) is not None:
            pieces.append(Span(ends[0][0], ends[1][0], ends[0][1], ends[1][1], conditions=tuple(conditions)))
    return with_shared_conditions(pieces)


def _without_families(problem: Problem, points: list[Expr]) -> tuple[list[Expr], Expr | None]:
    """List the members that matter: those in a bounded domain, or else those of one period, which is returned too."""
    x, n = problem.unknowns[0], problem.counter
    families = [point for point in points if n in point.symbols]
    singles = [point for point in points if n not in point.symbols]
    if not families:
        return singles, None
    extent = Extent(problem, x)
    if extent.is_bounded:
        return singles + _members(families, n, extent.edges[0], extent.edges[-1]) if extent.edges else singles, None
    period = repeating_period(problem.parts, x)
    if not period or problem.interval:
        raise InconclusiveError(
            "the answer is infinitely many intervals that don't repeat. Give an interval as the domain"
        )
    length = float(constant_value(period) or 0)
    # A wave that is shifted a long way is described near its shift, where the numbers are simplest.
    origin = float(constant_value(substitute(families[0], {n: ZERO})) or 0)
    origin = origin - length * 1e-6 if abs(origin) > 3 * length else 0
    found = in_order(_members(families, n, origin, origin + length))
    first = next(point for point, value in found if value >= origin)
    start = float(constant_value(first) or 0)
    last = start + length - 1e-12 * (length + abs(start) / 100)
    return [point for point, value in found if origin <= value < last] + [first + period], period


def _members(families: Iterable[Expr], n: Sym, low: float, high: float) -> list[Expr]:
    return [substitute(f, {n: number(count)}) for f in families for count in counts_between(f, n, low, high)]


def _cells(problem: Problem, points: list[Expr]) -> list[Cell]:
    clauses = [problem.relations(clause) for clause in problem.clauses]
    return cells_of(points, problem.unknowns[0], clauses)


def _pieces(cells: list[Cell]) -> list[Values | Span]:
    pieces: list[Values | Span] = []
    for holds, group in groupby(cells, key=lambda cell: cell.holds):
        first, *_, last = (run := list(group)) * 2
        if holds and len(run) == 1 and first.is_point and first.low:
            pieces.append(Values((first.low,)))
        elif holds:
            pieces.append(Span(first.low, last.high, not first.is_point, not last.is_point))
    return pieces


def _periodic(cells: list[Cell], period: Expr, n: Sym) -> list[Piece]:
    """The cells run over one period, from a point to the same point again."""
    turn = cells[1:-2]
    if all(cell.holds for cell in turn):
        return [Span(None, None)]
    gap = max(index for index, cell in enumerate(turn) if not cell.holds)
    earlier = [
        cell._replace(low=(low := cell.low - period), high=low if cell.is_point else cell.high - period)
        for cell in turn[gap + 1 :]
        if cell.low and cell.high
    ]

    def moving(end: Expr | None) -> Expr:
        assert end
        return neat_family(end + period * n, n)

    return [
        Span(moving(piece.low), moving(piece.high), piece.low_open, piece.high_open, n)
        if isinstance(piece, Span)
        else Values((moving(piece.values[0]),), n)
        for piece in _pieces(earlier + turn[: gap + 1])
    ]


def _describe_tests(problem: Problem, cells: list[Cell], has_limits: bool) -> str:
    writer, name = Writer(problem), problem.unknowns[0].name
    points = [writer.maths(cell.low) for cell in cells if cell.is_point and cell.low]
    tests = [
        f"{name} = {writer.maths(number(c.test))} {'works' if c.holds else 'fails'}" for c in cells if not c.is_point
    ]
    if not points:
        return f"With no boundary point, one test settles it: {tests[0]}"
    edges = " and the edges of the domain" if has_limits else ""
    listed = f" ({', '.join(points)}): {', '.join(tests)}" if len(tests) < 12 else ""
    return f"Test the original at and between the boundary points{edges}{listed}"
