"""Solutions of differential equations are checked by substituting them and counting their constants."""

import re
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import chain, islice

from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.precise import Point, Value, close
from abacist.solver.analysis.samples import assignments, sample_points
from abacist.solver.answers import InconclusiveError, Piece, Values
from abacist.solver.equivalence import Verdict, equivalent
from abacist.solver.problem import Problem
from abacist.solver.state import State
from abacist.solver.tree import (
    Derivative,
    Expr,
    Relation,
    Sym,
    substitute,
    walk,
)


def constants_in(expr: Expr, problem: Problem) -> list[Sym]:
    return sorted((c for c in expr.symbols - problem.symbols if re.fullmatch(r"C\d+", c.name)), key=repr)


def order_of(problem: Problem) -> int:
    return max(node.order for node in walk(problem.parts[0]) if isinstance(node, Derivative))


def solutions_in(problem: Problem, state: State) -> list[Expr]:
    """Each is a right-hand side, or a relation if it is implicit."""
    y = problem.unknowns[0]
    lines = [line for case in state for line in case.lines]
    return [line.children[1] if line.children[0] is y and y not in line.children[1].symbols else line for line in lines]


def substituted(problem: Problem, solution: Expr) -> Relation:
    x, y = problem.variable, problem.unknowns[0]
    if not isinstance(solution, Relation):
        rates = {Derivative(y, x, k): derivative(solution, x, k) for k in range(1, order_of(problem) + 1)}
        return substitute(problem.parts[0], rates | {y: solution})
    constants = constants_in(solution, problem)
    parts = linear_parts(solution.difference, constants[0]) if len(constants) == 1 else None
    if not parts or order_of(problem) > 1:
        raise InconclusiveError("an implicit solution couldn't be checked")
    level = parts[1] / parts[0]  # constant along a solution
    return substitute(problem.parts[0], {Derivative(y, x, 1): -derivative(level, x) / derivative(level, y)})


@lru_cache(maxsize=256)
def solves(problem: Problem, solution: Expr, near: Value | None = None) -> bool:
    """A solution may hold on only part of the line, as one that came from squaring does."""
    relation = substituted(problem, solution)
    x, passed = problem.variable, 0
    symbols, limits = relation.symbols | solution.symbols | {x}, (*restrictions(solution), *restrictions(relation))
    points = chain(assignments(symbols, 12), sample_points([relation], symbols, limits))
    for turn, values in enumerate(islice(points, 60)):
        if near is not None:
            values = values | {x: near + Fraction((-1) ** turn * (turn + 1), 1009 * 10 ** (turn // 6))}
        with suppress(ArithmeticError):
            point = Point(values)
            point.value(solution.difference if isinstance(solution, Relation) else solution)
            holds = point.holds(relation) or close(point.value(relation.left), point.value(relation.right), 1e-30)
            passed += holds and not point.is_blurred
        if passed >= 3:
            return True
    return False


def is_general_solution(problem: Problem, state: State) -> bool:
    """Whether something in it solves the equation, with as many constants as the order."""
    with suppress(InconclusiveError, ArithmeticError):
        return any(
            is_general(problem, solution) and solves(problem, solution) for solution in solutions_in(problem, state)
        )
    return False


def is_general(problem: Problem, solution: Expr) -> bool:
    """Its constants must be independent, too."""
    constants, x = constants_in(solution, problem), problem.variable
    if len(constants) != order_of(problem):
        return False
    if len(constants) == 2 and not isinstance(solution, Relation):
        first, second = (derivative(solution, constant) for constant in constants)
        return equivalent(first * derivative(second, x), second * derivative(first, x)).verdict is Verdict.NO
    return True


def as_pieces(solutions: list[Expr]) -> list[Piece]:
    return [Values((solution,)) for solution in dict.fromkeys(solutions)]
