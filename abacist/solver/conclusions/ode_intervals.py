"""Where the solution of a differential equation holds. A formula can be defined where it no longer solves anything."""

from contextlib import suppress
from itertools import islice

from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.domains import kinks, restrictions
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.precise import Point, Value, constant_value, equal, inexact
from abacist.solver.analysis.members import members_near
from abacist.solver.analysis.number_line import Cell, cells_of
from abacist.solver.analysis.samples import sample_points
from abacist.solver.analysis.zeros import zeros
from abacist.solver.answers import InconclusiveError
from abacist.solver.conclusions.conditions import bounds_of, combined, sign_options, simplified, sufficient
from abacist.solver.conclusions.ode_checks import substituted
from abacist.solver.problem import Problem
from abacist.solver.tree import Expr, Relation, Sym, calls

_MOST_TRIALS = 60


def where_it_holds(problem: Problem, solution: Expr) -> list[Relation] | None:
    """Conditions under which it solves the equation. None if it doesn't do so round the initial point."""
    if isinstance(solution, Relation):
        return []
    relation, x = substituted(problem, solution), problem.variable
    if problem.initial_values and relation.symbols | solution.symbols <= {x}:
        with suppress(InconclusiveError):
            return _interval(problem, solution, relation)
    limits = simplified(limit for part in (solution, problem.parts[0]) for limit in restrictions(part))
    # A general solution is understood to stop at its poles, which move with its constants.
    known = [
        limit
        for limit in limits
        if limit.symbols <= solution.symbols | {x}
        and "Derivative" not in limit.kinds
        and (limit.op != "!=" or (problem.initial_values and x in limit.symbols))
    ]
    if not kinks(relation):
        return combined(known)
    signs = [*_bends(relation, x), derivative(solution, x), *sorted(solution.symbols - problem.symbols, key=repr), x]
    options = sign_options(signs, (">=", "<="))
    points = sample_points([relation, *options], relation.symbols | solution.symbols | {x}, known)
    trials = [
        (at, holds) for at in islice(points, _MOST_TRIALS) if (holds := _holds(relation, solution, at)) is not None
    ]
    if (conditions := sufficient(known, options, trials)) is None:
        raise InconclusiveError("the solution holds only in places, and I can't say where")
    return combined(conditions)


def _holds(relation: Relation, solution: Expr, values: dict[Sym, Value]) -> bool | None:
    point = Point(values)
    with suppress(ArithmeticError):
        point.value(solution)
        holds = point.holds(relation)
        return None if point.is_blurred else holds
    return None


def _bends(relation: Relation, x: Sym) -> list[Expr]:
    """What is under bars, once each √(u²) has become |u|."""
    return [call.argument for side in relation.children for call in calls(tidy(side), ["abs"], x)]


def _interval(problem: Problem, solution: Expr, relation: Relation) -> list[Relation] | None:
    """The longest interval round the initial point on which the equation stays true."""
    x, n = problem.variable, problem.counter
    starts = [constant_value(initial.at) for initial in problem.initial_values]
    edges = [limit.difference for limit in (*restrictions(solution), *restrictions(relation))] + _bends(relation, x)
    edges += [derivative(solution, x)] if kinks(problem.parts[0]) and x in solution.symbols else []
    if not edges:
        return []
    if None in starts:
        raise InconclusiveError
    points = [point for edge in dict.fromkeys(edges) for point in zeros(edge, x, n)]
    near = [member for point in points for start in starts for member in members_near(point, n, float(start or 0))]
    cells = cells_of(near, x, [[relation, *restrictions(solution)]])
    places = [next(index for index, cell in enumerate(cells) if _contains(cell, start)) for start in starts]
    first, last = min(places), max(places)
    if not cells[first].holds and cells[first].is_point and cells[first - 1].holds != cells[first + 1].holds:
        first = last = first + (1 if cells[first + 1].holds else -1)  # it sets off upright, as √x does
    if not all(cell.holds for cell in cells[first : last + 1]):
        return None
    while first > 0 and cells[first - 1].holds:
        first -= 1
    while last + 1 < len(cells) and cells[last + 1].holds:
        last += 1
    return None if first == last and cells[first].is_point else bounds_of(cells[first : last + 1], x)


def _contains(cell: Cell, at: Value) -> bool:
    """The cells are tried in order, so only the upper end matters."""
    high = constant_value(cell.high) if cell.high else None
    return high is None or (equal(at, high) if cell.is_point else not equal(at, high) and inexact(at) < inexact(high))
