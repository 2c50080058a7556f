"""SymPy's `diff`, `integrate` and `dsolve`, with their answers checked like any other."""

from itertools import islice
from typing import Any

import sympy

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.precise import Point
from abacist.solver.analysis.samples import sample_points
from abacist.solver.answers import Conclusion, InconclusiveError, Result, Values
from abacist.solver.conclusions.calculus import conclude_antiderivative, conclude_derivative, with_bars
from abacist.solver.conclusions.conditions import simplified
from abacist.solver.conclusions.definite import Definite
from abacist.solver.conclusions.differential import conclude_ode
from abacist.solver.conclusions.integral_values import conclude_definite
from abacist.solver.fallback.translation import from_sympy, to_sympy
from abacist.solver.problem import Problem
from abacist.solver.state import Case
from abacist.solver.tree import ZERO, Expr, Foreign, Integral, Relation, equation, rewrite, walk

_NO_FORMULA = "SymPy found no formula"


def derivative_by_sympy(problem: Problem) -> Conclusion:
    return conclude_derivative(problem, from_sympy(to_sympy(problem.parts[0], _real_symbols(problem)).doit()), [])


def integral_by_sympy(problem: Problem) -> Conclusion:
    (question,) = problem.parts
    if any(isinstance(node, Integral) and node.limits for node in walk(question)):
        return conclude_definite(problem, _definite, [])
    if not isinstance(question, Integral):
        raise InconclusiveError("")
    return _indefinite(problem, question, _real_symbols(problem))


def _real_symbols(problem: Problem) -> dict[Any, Any]:
    return {x: sympy.Symbol(x.name, real=True) for x in problem.symbols | {problem.variable}}


def _indefinite(problem: Problem, node: Integral, symbols: dict[Any, Any]) -> Conclusion:
    x, integrand = symbols[node.variable], to_sympy(node.body, symbols)
    result = sympy.integrate(integrand, x, conds="none")
    if result.has(sympy.Integral):
        raise InconclusiveError(_NO_FORMULA)
    try:
        function = from_sympy(result)
    except InconclusiveError:
        _check_special(result.diff(x), integrand, node.body, problem, symbols)
        divisors = {power.base for power in result.atoms(sympy.Pow) if power.exp.is_negative and not power.has(x)}
        needs = simplified(
            Relation("!=", from_sympy(each), ZERO) for each in sorted(divisors, key=str) if each.free_symbols
        )
        return Conclusion([Result(_foreign(result + sympy.Symbol("C1")))], conditions=needs)
    return conclude_antiderivative(problem, rewrite(function, with_bars), [])


def _check_special(found: Any, expected: Any, domain: Expr, problem: Problem, symbols: dict[Any, Any]) -> None:
    """For answers with functions, such as erf, that only SymPy can evaluate."""
    pairs = []
    for values in islice(sample_points([domain], domain.symbols | {problem.variable}, restrictions(domain)), 12):
        if not Point(values).satisfies(*restrictions(domain)):
            continue
        point = {symbols[name]: sympy.Rational(value.numerator, value.denominator) for name, value in values.items()}
        point |= dict.fromkeys(found.free_symbols - point.keys(), 2)
        pairs.append([side.evalf(30, subs=point) for side in (found, expected)])
    if not pairs or not all(abs(a - b) <= 1e-9 * abs(b) for a, b in pairs):
        raise InconclusiveError("SymPy's answer failed its check")


def _foreign(value: Any) -> Expr:
    return Foreign(str(value), sympy.latex(value))


def _definite(definite: Definite) -> tuple[Expr, list[Relation]]:
    definite.refuse_if_improper()
    definite.refuse_by_comparison()
    # With positive letters SymPy gives one formula. The check finds for which values it holds.
    symbols = {x: sympy.Symbol(x.name, positive=x is not definite.x or None, real=True) for x in definite.node.symbols}
    result = to_sympy(definite.node, symbols).doit(conds="none")
    if result.has(sympy.Integral):
        raise InconclusiveError(_NO_FORMULA)
    value = tidy(from_sympy(result))
    return value, definite.checked(value)


def ode_by_sympy(problem: Problem) -> Conclusion:
    (relation,), symbols = problem.parts, _real_symbols(problem)
    assert isinstance(relation, Relation)
    x, y = symbols[problem.variable], problem.unknowns[0]
    function = sympy.Function(y.name)(x)
    gap = to_sympy(relation.difference, symbols | {y: function})
    found = sympy.dsolve(gap, function)
    found = found if isinstance(found, list) else [found]
    if any(solution.has(sympy.Order) for solution in found):
        raise InconclusiveError(_NO_FORMULA)
    try:
        cases = [Case((equation(tidy(from_sympy(each.lhs)), tidy(from_sympy(each.rhs))),)) for each in found]
    except InconclusiveError:
        if problem.initial_values or len(found) > 1 or found[0].lhs != function:
            raise
        result = found[0].rhs
        if sympy.simplify(gap.subs(function, result).doit(integrals=False)) != 0 or len(
            result.free_symbols - set(symbols.values())
        ) != sympy.ode_order(gap, function):
            raise InconclusiveError("SymPy's answer failed its check") from None
        return Conclusion([Values((_foreign(result),))], complete=False)
    conclusion = conclude_ode(problem, tuple(cases))
    conclusion.complete = False  # dsolve leaves out singular solutions
    return conclusion
