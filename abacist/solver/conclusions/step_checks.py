"""Each step of the chosen working is tested against what its rule claims, by arithmetic that the rules don't use."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from abacist.solver.algebra.derivatives import derivative, with_derivatives_done
from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.precise import Point, Value, equal, sign_of
from abacist.solver.analysis.samples import assignments, sample_points
from abacist.solver.calculus_focus import Differentiating, Integrating
from abacist.solver.equivalence import equivalent
from abacist.solver.focus import Line, without_substitutions
from abacist.solver.game import Play
from abacist.solver.problem import Problem
from abacist.solver.rules import Effect
from abacist.solver.state import Case, State
from abacist.solver.tree import MIRRORED, Expr, Relation, Sym, substitute


def claims_hold(problem: Problem, claims: Iterable[tuple[Expr, Expr]]) -> bool:
    return all(equivalent(first, second, is_complex=problem.is_complex) for first, second in claims)


def scales_difference(play: Play, points: list[Point]) -> bool:
    """The commonest claim, at points that remember the values of earlier lines. If not, it gets a closer look."""
    focus, factor = play.focus, play.move.factor
    if not isinstance(focus, Line) or factor is None or play.move.claims:
        return False
    (line,) = play.move.branches[0].lines
    try:
        return all(equal(point.gap(line), point.value(factor) * point.gap(focus.relation)) for point in points)
    except ArithmeticError:
        return False


def line_claims(play: Play) -> Iterator[tuple[Expr, Expr]]:
    focus, move = play.focus, play.move
    yield from move.claims
    if isinstance(focus, Line) and move.factor is not None:
        (line,) = move.branches[0].lines
        assert isinstance(line, Relation)
        knowing = focus.case._replace(substitutions=focus.case.substitutions + move.branches[0].substitutions)
        yield (
            without_substitutions(line.difference, knowing),
            without_substitutions(move.factor * focus.relation.difference, knowing),
        )


def calculus_claims(play: Play) -> Iterator[tuple[Expr, Expr]]:
    focus, move = play.focus, play.move
    yield from line_claims(play)
    if isinstance(focus, Differentiating):
        yield with_derivatives_done(move.branches[0].lines[0]), with_derivatives_done(focus.node)
    elif isinstance(focus, Integrating) and not move.claims:
        yield _slope(move.branches[0], focus.x), focus.body


def _slope(branch: Case, x: Sym) -> Expr:
    """The derivative of what an integral became, by the chain rule if it has a new variable."""
    (result,) = branch.lines
    if not branch.substitutions:
        return derivative(result, x)
    u, meaning, _ = branch.substitutions[0]
    return substitute(derivative(result, u), {u: meaning}) * derivative(meaning, x)


def keeps_direction(play: Play) -> bool:
    focus, factor = play.focus, play.move.factor
    if not isinstance(focus, Line) or factor is None or focus.op in ("=", "!="):
        return True
    is_negative = sign_of(Point(next(assignments(factor.symbols))).value(factor)) < 0
    return play.move.branches[0].lines[0].args[0] == (MIRRORED[focus.op] if is_negative else focus.op)


def trial_points(problem: Problem, end: State) -> list[Point]:
    """Two points of the domain that are nothing special, and then each that the working ended with, false roots too."""
    plain = [values | {problem.counter: 1} for values in _in_domain(problem)]
    points = [Point(values, complex_allowed=problem.is_complex) for values in plain]
    for case in end[:12]:
        with suppress(ArithmeticError):
            lines = [line for line in case.lines if isinstance(line, Relation) and isinstance(line.left, Sym)]
            values = {line.args[1]: points[0].value(line.right) for line in lines}
            points += [Point(plain[0] | values, complex_allowed=problem.is_complex)] if values else []
    return points


def _in_domain(problem: Problem) -> list[dict[Sym, Value]]:
    """Two points, which are outside the domain only if none was found within it."""
    usual = list(islice(assignments(problem.symbols), 2))
    relations = [part for part in problem.parts if isinstance(part, Relation) and "Derivative" not in part.kinds]
    limits = [limit for relation in relations for limit in restrictions(relation, problem.is_complex)]
    if not limits:
        return usual
    with suppress(ArithmeticError):
        points = chain(assignments(problem.symbols, 8), sample_points([], problem.symbols, limits))
        inside = (values for values in islice(points, 80) if Point(values).satisfies(*limits))
        return [*islice(inside, 2), *usual][:2]
    return usual


def keeps_truth(problem: Problem, play: Play, points: list[Point]) -> bool:
    """At some point, and at every one that shows anything. If these show nothing, it tries the line's own domain."""
    verdicts = {_keeps_truth_at(problem, play, point) for point in points} - {None}
    if not verdicts:
        lines = [without_substitutions(line, play.focus.case) for line in play.focus.case.lines]
        limits = [limit for line in lines for limit in restrictions(line)]
        own = islice(sample_points(lines, problem.symbols | {problem.counter}, limits), 40)
        verdicts = {_keeps_truth_at(problem, play, Point(values)) for values in own} - {None}
    return verdicts == {True}


def _keeps_truth_at(problem: Problem, play: Play, point: Point) -> bool | None:
    """A solution of the line before solves a line after. Unless roots may be added, the converse holds too."""
    try:
        before = _holds(point, play.focus.case, play.focus.case.given)
    except ArithmeticError:
        return None
    after = False
    for case in play.cases:
        with suppress(ArithmeticError):
            after = after or _holds(point, case, case.given)
    brings_counter = any(problem.counter in line.symbols for case in play.cases for line in case.lines) and not any(
        problem.counter in line.symbols for line in play.focus.case.lines
    )
    return before == after or (after and play.rule.effect is Effect.WIDENS) or (before and brings_counter)


def _holds(point: Point, case: Case, given: Iterable[Relation]) -> bool:
    return all([point.holds(without_substitutions(line, case)) for line in (*case.lines, *given)])  # noqa: C419
