"""Small problems met on the way to an answer, solved by the same search but not shown."""

from collections.abc import Iterable

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.periods import repeating_period
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.precise import constant_value
from abacist.solver.analysis.isolation import WHOLE_LINE, Window, isolated_zeros, vanishing_factors
from abacist.solver.answers import InconclusiveError
from abacist.solver.attention import equation_foci
from abacist.solver.game import Budget, Solving, find_working
from abacist.solver.guidance.networks import load_networks
from abacist.solver.problem import Problem
from abacist.solver.state import State
from abacist.solver.tree import Expr, Relation, Sym, calls, equation, substitute

_BUDGET = Budget(rollouts=20, depth=60)


def solved_quietly(
    equations: list[Relation], unknowns: tuple[Sym, ...], *, is_complex: bool = False
) -> tuple[Problem, State]:
    """The finished cases, which may hold false roots."""
    problem = Problem("equations", (tuple(equations),), unknowns, is_complex=is_complex)
    if working := find_working(Solving(problem, equation_foci, load_networks()), _BUDGET).best:
        return problem, working.end
    raise InconclusiveError("the rules can't find where a condition starts or stops holding")


def zeros(expr: Expr, x: Sym, counter: Sym, window: Window = WHOLE_LINE, depth: int = 0) -> list[Expr]:
    """Points that include every edge of the set where `expr` is zero, at least in the window. Some may hold `counter`.

    They are exact where the rules can find them. Raises `InconclusiveError` unless the list is known to be complete.
    """
    if x not in expr.symbols:
        return []
    if (parts := linear_parts(expr, x)) and constant_value(parts[0]) != 0:
        return [tidy(-parts[1] / parts[0])]
    if depth > 2:
        raise InconclusiveError("the conditions are nested too deeply")
    try:
        problem, state = solved_quietly([equation(expr)], (x,))
    except InconclusiveError:
        factors = vanishing_factors(expr, x)
        if len(factors) == 1:
            return _numerically(factors[0], x, counter, window)
        return [point for factor in factors for point in zeros(factor, x, counter, window, depth + 1)]
    found = []
    for case in state:
        found += [
            substitute(line.children[1], {problem.counter: counter}) for line in case.lines if line.children[0] is x
        ]
        for edge in () if case.lines else (*case.given, *case.needs, *restrictions(expr)):
            found += zeros(edge.difference, x, counter, window, depth + 1)
    return found


def _numerically(expr: Expr, x: Sym, counter: Sym, window: Window) -> list[Expr]:
    """What repeats is searched over one period, which starts just below 0 so that no zero lies on its edge."""
    if not (period := repeating_period([expr], x)) or not (length := constant_value(period)):
        return isolated_zeros(expr, x, window)
    turn = (-1e-3 * float(length), (1 - 0.9e-3) * float(length))
    return [point + period * counter for point in isolated_zeros(expr, x, turn)]


def turning_points(relations: Iterable[Relation], x: Sym, counter: Sym) -> list[Expr]:
    """Every point at which one of the relations may turn from true to false: its sides meet, or its domain ends."""
    edges = [edge.difference for relation in relations for edge in (relation, *restrictions(relation))]
    edges += [call.argument for edge in edges for call in calls(edge, ["acot"], x)]
    return [point for edge in dict.fromkeys(edges) for point in zeros(edge, x, counter)]
