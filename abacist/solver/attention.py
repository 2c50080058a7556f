"""Choosing what to look at next. One thing at a time keeps the search from trying mere reorderings."""

from abacist.solver.algebra.normal import expand, tidy
from abacist.solver.algebra.polynomials import degree_in, is_rational_in, linear_parts, split_coefficient
from abacist.solver.calculus_focus import (
    Differential,
    Differentiating,
    Entangled,
    Integrated,
    Integrating,
    Recurring,
    Returning,
)
from abacist.solver.focus import Chain, Focus, Line, Settled, SharedLine, System, as_chain, is_untidy
from abacist.solver.problem import Problem
from abacist.solver.state import Case
from abacist.solver.tree import (
    TRIG,
    Derivative,
    Expr,
    Integral,
    Relation,
    Sym,
    addends,
    calls,
    literal,
    walk,
)


def equation_foci(case: Case, problem: Problem, has_company: bool) -> list[Focus]:
    """What to look at next in a case. Nothing, if it is finished."""
    if case.is_closed:
        return []
    unknowns = [*problem.unknowns, *(substitution.symbol for substitution in case.substitutions)]
    if (chain := as_chain(case.lines)) and _is_linear_chain(*chain, unknowns):
        return [Chain(problem, case, *chain)]
    shared = []
    for index, line in enumerate(case.lines):
        assert isinstance(line, Relation)
        match [x for x in unknowns if x in line.symbols]:
            case []:
                if not tidy(line.difference).symbols or problem.counter in line.symbols:
                    return [Settled(problem, case, index, unknowns[0])]
            case [x] if not is_solved(line, x):
                return [Line(problem, case, index, x, has_company)]
            case [x] if x not in problem.unknowns:
                return [Settled(problem, case, index, x)]
            case [x, _, *_] if line.op == "=":
                shared.append(SharedLine(problem, case, index, x))
            case [_, _, *_]:
                return [System(problem, case._replace(lines=()))]  # no rule handles an inequality in two unknowns
    return [] if _is_reduced(case, problem) else [System(problem, case), *shared]


def ode_foci(case: Case, problem: Problem, has_company: bool) -> list[Focus]:
    if case.is_closed:
        return []
    if foci := integral_foci(case, problem):
        return foci
    if _operations(case):
        return [Differential(problem, case)]
    return [
        (Entangled if _is_entangled(at.relation, at.x) else Integrated)(problem, case, at.index, at.x, has_company)
        if type(at) is Line
        else at
        for at in equation_foci(case, problem, has_company)
    ]


def integral_foci(case: Case, problem: Problem) -> list[Focus]:
    nodes = _operations(case)
    integrals = [node for node in nodes if isinstance(node, Integral)]
    if case.substitutions and case.substitutions[-1].undo:
        integrals = [node for node in integrals if node.variable is case.substitutions[-1].symbol]
        if not integrals:
            return [Returning(problem, case)]
    for integral, _ in case.before_parts:
        if isinstance(integral, Integral) and integral in integrals:
            return [Recurring(problem, case, integral)]
    return [Integrating(problem, case, integrals[0])] if integrals else []


def derivative_foci(case: Case, problem: Problem) -> list[Focus]:
    nodes = _operations(case)
    innermost = (node for node in nodes if isinstance(node, Derivative) and "Derivative" not in node.body.kinds)
    return [Differentiating(problem, case, node)] if (node := next(innermost, None)) else []


def _operations(case: Case) -> list[Expr]:
    return [node for line in case.lines if not line.kinds.isdisjoint(("Derivative", "Integral")) for node in walk(line)]


def _is_linear_chain(first: Relation, second: Relation, unknowns: list[Sym]) -> bool:
    parts = linear_parts(first.right, unknowns[0]) if first.right is not unknowns[0] else None
    return bool(parts and literal(parts[0])) and (first.left.symbols | second.right.symbols).isdisjoint(unknowns)


def _is_entangled(line: Relation, y: Sym) -> bool:
    shapes = {split_coefficient(term, y)[1] for term in addends(expand(line.difference)) if y in term.symbols}
    is_hard = (degree_in(line.difference, y) or 0) > 2 or not is_rational_in(line, [y])
    return bool(calls(line, TRIG, y)) or (len(shapes) > 1 and is_hard)


def is_solved(line: Relation, x: Sym) -> bool:
    return line.left is x and x not in line.right.symbols and not is_untidy(line.right)


def _is_reduced(case: Case, problem: Problem) -> bool:
    """Each unknown is given at most once, and only in terms of later ones that are left free."""
    equations = [line for line in case.lines if isinstance(line, Relation) and line.op == "="]
    equations = [line for line in equations if not line.symbols.isdisjoint(problem.unknowns)]
    for line in equations:
        x = line.left
        if not isinstance(x, Sym) or x not in problem.unknowns or x in line.right.symbols:
            return False
        if sum(x in other.symbols for other in equations) > 1:
            return False
        for earlier in problem.unknowns[: problem.unknowns.index(x)]:
            parts = linear_parts(line.right, earlier) if earlier in line.right.symbols else None
            if parts and parts[0].symbols.isdisjoint(problem.unknowns):
                return False
    return True
