"""The answer to a problem that has definite integrals in it, side by side or one inside another."""

from collections.abc import Callable

from abacist.solver.algebra.derivatives import with_derivatives_done
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.precise import (
    context,
)
from abacist.solver.analysis.isolation import WHOLE_LINE
from abacist.solver.answers import Conclusion, InconclusiveError, Result
from abacist.solver.conclusions.conditions import possible
from abacist.solver.conclusions.definite import TOLERANCE, Definite, DivergenceError, free_symbols
from abacist.solver.equivalence import equivalent
from abacist.solver.narration import add_step
from abacist.solver.problem import Problem
from abacist.solver.solution import Step
from abacist.solver.tree import (
    INFINITY,
    ZERO,
    Expr,
    Integral,
    Relation,
    Root,
    Sym,
    rewrite,
    substitute,
    walk,
)


def conclude_definite(
    problem: Problem, evaluate: Callable[[Definite], tuple[Expr, list[Relation]]], steps: list[Step]
) -> Conclusion:
    """Each integral in turn, from the inside out. `evaluate` gives one's value and conditions, and may add steps."""
    conditions: list[Relation] = []

    def worked(node: Expr, given: tuple[Relation, ...]) -> Expr | None:
        if not isinstance(node, Integral):
            return None
        if not node.limits:
            raise InconclusiveError("definite and indefinite integrals can't be mixed")
        x, ends = node.variable, [rewrite(end, lambda part: worked(part, given)) for end in node.limits]
        body = with_derivatives_done(rewrite(node.body, lambda part: worked(part, (*given, *_between(x, *ends)))))
        value, needs = evaluate(
            Definite(problem, Integral(body, x, *ends), tuple(g for g in given if x not in g.symbols))
        )
        conditions.extend(need for need in needs if need.symbols <= letters)
        return value

    letters = free_symbols(question := problem.parts[0])
    positive = tuple(Relation(">", x, ZERO) for x in sorted(problem.positive & letters, key=repr))
    try:
        answer = neatest(rewrite(question, lambda node: worked(node, positive)))
    except DivergenceError as error:
        if any(isinstance(node, Integral) and "Integral" in node.body.kinds for node in walk(question)):
            raise InconclusiveError("an iterated integral that is improper can't be judged") from None
        return Conclusion([], [*steps, error.why], why_empty=error.why.result)
    add_step(problem, steps, "simplify", "Simplify", answer)
    return Conclusion([Result(answer)], steps, possible([*conditions, *positive]))


def _between(x: Sym, first: Expr, second: Expr) -> list[Relation]:
    """Whichever limit is the larger."""
    if "oo" not in (first + second).kinds:
        return [Relation(">", (x - first) * (second - x), ZERO)]
    pairs = ((first, second), (second, first))
    return [Relation(">" if other is INFINITY else "<", x, end) for end, other in pairs if "oo" not in end.kinds]


def integral_numerically(problem: Problem) -> Conclusion:
    (node,) = problem.parts
    if not isinstance(node, Integral) or not node.limits or free_symbols(node):
        raise InconclusiveError("")
    definite = Definite(problem, node)
    try:
        definite.refuse_if_improper()
        definite.refuse_by_comparison()
    except DivergenceError as error:
        return Conclusion([], [error.why], why_empty=error.why.result)
    found, ends = definite.estimate(1e-11), definite.low + definite.high
    if found.is_within(TOLERANCE) and abs(found.value) <= 10 * found.error + 1e-13 * found.mass:
        mirror = tidy(ends) if "oo" not in ends.kinds else ZERO if definite.window == WHOLE_LINE else None
        if mirror and equivalent(substitute(node.body, {node.variable: mirror - node.variable}), -node.body):
            return Conclusion([Result(ZERO)])
    if not found.error + 1e-15 * found.mass < 5e-11 * abs(found.value):
        raise InconclusiveError("numerical integration didn't settle")
    digits = context().nstr(context().convert(found.value), 12)
    return Conclusion([Result(Root(digits, digits, "0"))])
