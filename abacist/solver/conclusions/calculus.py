"""From the working of a calculus problem to its checked answer."""

from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.precise import constant_value
from abacist.solver.answers import Conclusion, InconclusiveError, Result
from abacist.solver.conclusions.antiderivatives import (
    check_derivative,
    has_slope,
    simplest_antiderivative,
    without_jumps,
)
from abacist.solver.conclusions.conditions import on_letters, simplified
from abacist.solver.narration import add_step, step
from abacist.solver.problem import Problem
from abacist.solver.solution import Step
from abacist.solver.state import say
from abacist.solver.tree import (
    ONE,
    Call,
    Derivative,
    Expr,
    Integral,
    Sym,
    equation,
    rewrite,
    substitute,
    total,
)


def integrand_of(problem: Problem) -> Expr:
    (question,) = problem.parts
    return question.body if isinstance(question, Integral) else derivative(question, problem.variable)


def conclude_derivative(problem: Problem, result: Expr, steps: list[Step]) -> Conclusion:
    answer = neatest(result)
    check_derivative(problem.parts[0], answer)
    add_step(problem, steps, "simplify", "Simplify", answer)
    if at := dict(problem.values) | ({problem.variable: problem.at} if problem.at else {}):
        original = rewrite(problem.parts[0], _without_operators)
        values = [substitute(each, at) for each in (answer, original)]
        if any(constant_value(value) is None and not value.symbols for value in values):
            raise InconclusiveError("the function or its derivative's formula is undefined at that point")
        answer = neatest(values[0])
        reason = say("Put " + " and ".join(["{}"] * len(at)), *(equation(x, value) for x, value in at.items()))
        steps.append(step(problem, "evaluate", reason, [answer]))
    return Conclusion([Result(answer)], steps)


def _without_operators(node: Expr) -> Expr | None:
    """What must be defined for a derivative to be: the function, or for an integral, the limits."""
    if isinstance(node, Derivative):
        # In the quotient of an implicit derivative the function is 0, so it must not be divided by.
        return ONE + 0 * rewrite(node.body, _without_operators)
    return total(node.limits) if isinstance(node, Integral) else None


def conclude_antiderivative(problem: Problem, result: Expr, steps: list[Step]) -> Conclusion:
    x = problem.variable
    function, conditions = without_jumps(simplest_antiderivative(result, x), integrand_of(problem), x)
    if not has_slope(function, integrand_of(problem), x):
        function, conditions = without_jumps(result, integrand_of(problem), x)
        if not has_slope(function, integrand_of(problem), x):
            raise InconclusiveError("the antiderivative failed its check")
    answer = total([function, Sym("C1")])
    words = "Add the constant of integration" if function is result else "Simplify, and add the constant of integration"
    add_step(problem, steps, "add_constant", words, answer)
    return Conclusion([Result(answer)], steps, simplified([*conditions, *on_letters(answer, problem.parameters)]))


def with_bars(node: Expr) -> Expr | None:
    """Other solvers write ln u where a real antiderivative needs ln|u|."""
    return Call("ln", Call("abs", node.argument)) if isinstance(node, Call) and node.name == "ln" else None
