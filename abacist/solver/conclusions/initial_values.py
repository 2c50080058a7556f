"""Fitting the solutions of a differential equation to its initial or boundary conditions."""

from collections.abc import Iterator
from itertools import islice

from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.domains import kinks
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand, tidy
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.precise import Point, constant_value
from abacist.solver.analysis.samples import assignments, sample_points
from abacist.solver.analysis.zeros import solved_quietly
from abacist.solver.answers import Conclusion, InconclusiveError
from abacist.solver.conclusions.conditions import on_letters, sign_options, sufficient
from abacist.solver.conclusions.ode_checks import as_pieces, constants_in, order_of, solves
from abacist.solver.narration import answer_step, step
from abacist.solver.problem import Problem
from abacist.solver.state import say
from abacist.solver.tree import (
    ZERO,
    Derivative,
    Expr,
    Relation,
    Sym,
    addends,
    calls,
    equation,
    substitute,
    total,
)

_MOST_TRIALS = 30


def constant_solution(problem: Problem) -> Conclusion | None:
    """A first-order equation that starts at an equilibrium stays there, if it is smooth enough to have one solution."""
    match problem.initial_values:
        case [(0, _, value)] if order_of(problem) == 1 and _is_only_solution(problem) and solves(problem, value):
            reason = say(
                "The constant {} meets the equation and the condition, and the solution through that point is unique",
                value,
            )
            line = equation(problem.unknowns[0], value := neatest(value))
            return Conclusion(as_pieces([value]), [step(problem, "equilibrium", reason, [line])])
    return None


def _is_only_solution(problem: Problem) -> bool:
    """Picard's conditions, at the initial point of a first-order equation whose slope is 0 there."""
    (_, at, value), x, y, slope = problem.initial_values[0], problem.variable, problem.unknowns[0], Sym("the slope")
    gap = substitute(problem.parts[0], {Derivative(y, x, 1): slope}).difference
    parts = linear_parts(gap, slope)
    rates = [derivative(gap, symbol) for symbol in (y, slope)]
    by_y, by_slope = (constant_value(substitute(rate, {x: at, y: value, slope: ZERO})) for rate in rates)
    return bool(parts) and by_y is not None and bool(by_slope)


def fit(problem: Problem, general: list[Expr], lost: list[Expr], conclusion: Conclusion) -> None:
    """Leave in the conclusion only the solutions that meet the conditions."""
    start = constant_value(problem.initial_values[0].at)
    fitted = [value for value in lost if meets_conditions(problem, value)]
    if fitted:
        conclusion.steps.append(
            answer_step(
                problem, "lost_solutions", "A solution that dividing left out meets the condition", as_pieces(fitted)
            )
        )
    for solution in general:
        for values in _constant_values(problem, solution):
            for particular in _particular_forms(problem, substitute(solution, values)):
                is_implicit = isinstance(particular, Relation)
                if (
                    particular not in fitted
                    and meets_conditions(problem, particular)
                    and (is_implicit or solves(problem, particular, start))
                ):
                    fitted.append(particular)
                    reason = say(
                        "Apply the conditions, which give " + ", ".join(["{}"] * len(values)),
                        *(equation(c, neatest(v)) for c, v in values.items()),
                    )
                    shown = particular if is_implicit else equation(problem.unknowns[0], particular)
                    conclusion.steps.append(step(problem, "initial_values", reason, [shown]))
    conclusion.pieces = as_pieces(fitted)
    if order_of(problem) == 1 and any(value in lost for value in fitted) and not _is_only_solution(problem):
        conclusion.complete = False  # a solution may wait at the constant one for as long as it likes
    if not fitted:
        is_defined = all(_conditions(problem, solution) for solution in general)
        if (
            order_of(problem) < 2
            or not is_defined
            or not all(linear_parts(general[0], c) for c in constants_in(general[0], problem))
        ):
            raise InconclusiveError("no member of the general solution was found that meets the conditions")
        conclusion.steps.append(
            answer_step(problem, "initial_values", "No choice of the constants meets the conditions", [])
        )


def _particular_forms(problem: Problem, solution: Expr) -> list[Expr]:
    """A corner at the initial point, as in y = |x|, is where two smooth solutions cross."""
    try:
        if isinstance(solution, Relation):
            return [equation(*map(tidy, solution.children))]
        x, written = problem.variable, _as_written(solution)
        start = {x: problem.initial_values[0].at}
        for bars in calls(written, ["abs"], x):
            if tidy(substitute(bars, start)) is ZERO:
                return [_as_written(substitute(written, {bars: side})) for side in (bars.argument, -bars.argument)]
    except ArithmeticError:
        return []
    return [written]


def _conditions(problem: Problem, solution: Expr) -> list[Relation]:
    """Empty if the solution is undefined at one of them."""
    x, y = problem.variable, problem.unknowns[0]
    try:
        if isinstance(solution, Relation):
            found = [
                substitute(solution, {x: at, y: value}) for order, at, value in problem.initial_values if not order
            ]
        else:
            found = [
                equation(substitute(derivative(solution, x, k), {x: at}), value)
                for k, at, value in problem.initial_values
            ]
        return [equation(tidy(line.left), tidy(line.right)) for line in found]
    except ArithmeticError:
        return []


def _constant_values(problem: Problem, solution: Expr) -> Iterator[dict[Expr, Expr]]:
    if conditions := _conditions(problem, solution):
        inner, state = solved_quietly(conditions, tuple(constants_in(solution, problem)))
        for case in state:
            yield {line.children[0]: substitute(line.children[1], {inner.counter: ZERO}) for line in case.lines}


def meets_conditions(problem: Problem, solution: Expr) -> bool:
    conditions = _conditions(problem, solution)
    point = Point(next(assignments(solution.symbols | problem.symbols)))
    return len(conditions) == len(problem.initial_values) and point.satisfies(*conditions)


def letter_conditions(problem: Problem, solution: Expr) -> list[Relation]:
    """With y(0) = a, the branch √(x² + a²) starts in the right place only if a ≥ 0."""
    conditions = _conditions(problem, solution)
    letters = frozenset[Sym]().union(*(each.symbols for each in conditions))
    if not letters or not kinks(*conditions):
        return []
    known = on_letters(total(each.difference for each in conditions), letters)
    signs = [*(initial.value for initial in problem.initial_values), *sorted(letters, key=repr)]
    points = islice(sample_points([*conditions, *signs], letters, known), _MOST_TRIALS)
    trials = [(values, Point(values).satisfies(*conditions)) for values in points]
    if (found := sufficient(known, sign_options(signs, (">=", "<=")), trials)) is None:
        raise InconclusiveError("which solution meets the conditions depends on the letters")
    return found


def _as_written(solution: Expr) -> Expr:
    """A sum keeps the order of the general solution."""
    return (
        total(map(tidy, addends(solution)))
        if len(addends(expand(solution))) == len(addends(solution)) > 1
        else neatest(solution)
    )
