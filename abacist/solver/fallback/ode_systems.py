"""SymPy's solutions of linear systems of differential equations, checked by putting them back in."""

import sympy

from abacist.solver.algebra.derivatives import derivative, with_derivatives_done
from abacist.solver.algebra.integers import content
from abacist.solver.algebra.normal import expand, terms_of
from abacist.solver.answers import Conclusion, InconclusiveError, Result
from abacist.solver.conclusions.matrix_checks import same_value
from abacist.solver.equivalence import equivalent
from abacist.solver.fallback.translation import from_sympy, to_sympy
from abacist.solver.problem import Problem
from abacist.solver.tree import ZERO, Derivative, Expr, MatrixCall, Sym, matrix, substitute, total


def ode_system_by_sympy(problem: Problem) -> Conclusion:
    _refuse_unless_linear(problem)
    t = sympy.Symbol(problem.variable.name, real=True)
    functions = {y: sympy.Function(y.name)(t) for y in problem.unknowns}
    symbols = {x: sympy.Symbol(x.name) for each in problem.initial_values for x in each.value.symbols}
    symbols |= {problem.variable: t, **functions}
    starts = {
        function.subs(t, to_sympy(start.at, symbols)): to_sympy(start.value, symbols)
        for function, start in zip(functions.values(), problem.initial_values, strict=False)
    }
    equations = [sympy.Eq(*(to_sympy(side, symbols) for side in part.children)) for part in problem.parts]
    found = {each.lhs: each.rhs for each in sympy.dsolve(equations, list(functions.values()), ics=starts or None)}
    values = {y: expand(from_sympy(_simpler(found[function]))) for y, function in functions.items()}
    values = _by_constants(values, problem)
    _check(problem, values)
    return Conclusion([Result(matrix([[value] for value in values.values()]))])


def _by_constants(values: dict[Sym, Expr], problem: Problem) -> dict[Sym, Expr]:
    """With the terms of C1 first, then those of C2, and each constant scaled so that it brings no fractions."""
    constants = sorted(
        {x for value in values.values() for x in value.symbols} - {problem.variable}, key=lambda x: x.name
    )
    if problem.initial_values:
        return values
    parts = {y: list[Expr]() for y in values}
    for constant in constants:
        column = {y: expand(derivative(value, constant)) for y, value in values.items()}
        scale = content([size for each in column.values() for size in terms_of(each).values()])
        for y, each in column.items():
            parts[y].append(expand(constant * each / scale))
    return {
        y: total([*parts[y], expand(substitute(value, dict.fromkeys(constants, ZERO)))]) for y, value in values.items()
    }


def _simpler(value: sympy.Expr) -> sympy.Expr:
    """A forced system's solution comes with sin² + cos² and the like left in."""
    has_squares = any(power.base.has(sympy.sin, sympy.cos) for power in value.atoms(sympy.Pow))
    return sympy.expand(sympy.trigsimp(value) if has_squares else value)


def _refuse_unless_linear(problem: Problem) -> None:
    if problem.parameters:
        raise InconclusiveError("the form of the solution depends on the values of the letters")
    for part in problem.parts:
        rate, right = part.children
        slopes = [derivative(right, y) for y in problem.unknowns]
        is_first_order = isinstance(rate, Derivative) and rate.order == 1 and "Derivative" not in right.kinds
        if not is_first_order or any(not slope.symbols.isdisjoint(problem.unknowns) for slope in slopes):
            raise InconclusiveError("only linear systems of first order are supported")


def _check(problem: Problem, values: dict[Sym, Expr]) -> None:
    """It must solve each equation, and either fit the initial values or have enough independent constants."""
    t = problem.variable
    claims = [[with_derivatives_done(substitute(side, values)) for side in part.children] for part in problem.parts]
    claims += [
        [substitute(value, {t: start.at}), start.value]
        for value, start in zip(values.values(), problem.initial_values, strict=False)
    ]
    is_right = all(equivalent(*claim) for claim in claims) and not any("i" in value.kinds for value in values.values())
    if is_right and not problem.initial_values:
        constants = sorted({x for value in values.values() for x in value.symbols} - {t}, key=lambda x: x.name)
        slopes = [[derivative(value, constant) for constant in constants] for value in values.values()]
        is_right = len(constants) == len(values) and not same_value(MatrixCall("det", matrix(slopes)), ZERO)
    if not is_right:
        raise InconclusiveError("SymPy's answer failed its check")
