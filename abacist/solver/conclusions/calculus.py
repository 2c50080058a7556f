"""From the working of a calculus problem to its checked answer."""

from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.precise import constant_value
from abacist.solver.conclusions.answers import Conclusion, InconclusiveError, Result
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
    if problem.at:
        at = {problem.variable: problem.at}
        original = rewrite(problem.parts[0], lambda node: node.body if isinstance(node, Derivative) else None)
        if any(
            constant_value(value) is None and not value.symbols
            for value in (substitute(answer, at), substitute(original, at))
        ):
            raise InconclusiveError("the function or its derivative's formula is undefined at that point")
        answer = neatest(substitute(answer, at))
        steps.append(step(problem, "evaluate", say("Put {}", equation(problem.variable, problem.at)), [answer]))
    return Conclusion([Result(answer)], steps)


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
