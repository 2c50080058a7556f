"""The answer to equations and inequalities, whether the rules or the fallback found the candidates."""

import numpy as np

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.hidden_zeros import has_irrational_numbers
from abacist.solver.algebra.polynomials import is_rational_in
from abacist.solver.algebra.sampled import sample
from abacist.solver.algebra.signs import is_positive
from abacist.solver.analysis.members import is_among
from abacist.solver.analysis.scanning import crossings, holds_on_a_stretch, search_grid
from abacist.solver.answers import Conclusion, InconclusiveError
from abacist.solver.conclusions.conditions import combined, simplified
from abacist.solver.conclusions.regions import conclude_region
from abacist.solver.conclusions.roots import conclude_roots
from abacist.solver.equivalence import Verdict, equivalent
from abacist.solver.game import Working, start_of
from abacist.solver.narration import answer_step, step, steps_of
from abacist.solver.problem import Problem
from abacist.solver.rules import Effect
from abacist.solver.solution import Step
from abacist.solver.state import State, say
from abacist.solver.tree import LOGS, Call, Pow, Relation, walk


def conclude_working(problem: Problem, working: Working) -> Conclusion:
    effects = {option.move.rule.effect for option in working.options}
    domain = _domain_step(problem)
    conclusion = conclude(problem, working.end, Effect.BOUNDS in effects, Effect.WIDENS in effects or bool(domain))
    if not conclusion.pieces and problem.parameters:
        assumed = (need for option in working.options for case in option.move.move.branches for need in case.needs)
        conclusion.conditions += simplified(need for need in assumed if need.symbols <= problem.parameters)
    conclusion.steps[:0] = domain + steps_of(problem, working)
    return conclusion


def conclude_if_undefined(problem: Problem) -> Conclusion | None:
    """No solution, if it is proved that the domain is empty."""
    limits = [limit for part in problem.parts for limit in restrictions(part, problem.is_complex)]
    if len(problem.clauses) > 1 or combined(limits, problem.is_complex) is not None:
        return None
    last = answer_step(problem, "domain", "No value meets all of this, so the problem is defined nowhere", [])
    return Conclusion([], [step(problem, "domain", say("Note where the problem is defined"), limits), last])


def conclude(problem: Problem, state: State, from_boundaries: bool = False, may_be_false: bool = False) -> Conclusion:
    """Raises `InconclusiveError` unless the candidates amount to a checked answer."""
    # A line that has only letters left in it, such as a = b, is taken to be false.
    stuck = [line for case in state for line in case.lines if line.symbols.isdisjoint(problem.unknowns)]
    if any(line.args[0] != "=" for line in stuck):
        raise InconclusiveError("the answer depends on how the letters compare")
    state = tuple(case for case in state if not any(line in stuck for line in case.lines))
    has_inequality = any(line.args[0] != "=" for case in start_of(problem) for line in case.lines)
    if len(problem.unknowns) == 1 and (has_inequality or not all(case.lines for case in state)):
        conclusion = conclude_region(problem, state, from_boundaries)
    elif has_inequality:
        raise InconclusiveError("inequalities in several unknowns are not supported")
    else:
        conclusion = conclude_roots(problem, state, may_be_false)
    if all(case.lines for case in state) and (from_boundaries or not has_inequality):
        _look_for_missed_roots(problem, state)
    if any(equivalent(*line.children).verdict is not Verdict.NO for line in stuck):
        raise InconclusiveError("the answer depends on how the letters compare")
    conclusion.conditions += simplified(Relation("!=", *line.children) for line in stuck)
    conclusion.complete &= not _takes_a_base_to_be_positive(problem)
    return conclusion


def _takes_a_base_to_be_positive(problem: Problem) -> bool:
    """xⁿ is worked with for x > 0, though for some n a negative x will do. A logarithm of the base rules that out."""
    nodes = [node for part in problem.parts if "Pow" in part.kinds for node in walk(part)]
    in_logs = {node.argument for node in nodes if isinstance(node, Call) and node.name in LOGS}
    bases = {node.base for node in nodes if isinstance(node, Pow) and node.exponent.symbols} - in_logs
    return any(not base.symbols.isdisjoint(problem.unknowns) and not is_positive(base) for base in bases)


def _domain_step(problem: Problem) -> list[Step]:
    limits = [limit for part in problem.parts for limit in restrictions(part, problem.is_complex)]
    limits = simplified(
        (limit for limit in limits if not limit.symbols.isdisjoint(problem.unknowns)), problem.is_complex
    )
    return [step(problem, "domain", say("Note where the problem is defined"), limits)] if limits else []


def _look_for_missed_roots(problem: Problem, state: State) -> None:
    """A look along the number line, for an equation that is more than a ratio of polynomials."""
    if len(problem.unknowns) > 1 or problem.parameters or problem.is_complex or len(problem.parts) > 1:
        return
    (x,), (relation,) = problem.unknowns, problem.parts
    if is_rational_in(relation, [x]) and not has_irrational_numbers(relation):
        return
    if not isinstance(relation, Relation):
        return
    n, roots = problem.counter, [line.children[1] for case in state for line in case.lines]
    known = [np.ravel(sample(root, {n: np.arange(-300, 301)} if root.symbols else {})) for root in roots]
    grid = search_grid(relation, x, 600)
    for bound in problem.interval:
        gap = sample(bound.difference, {x: grid})
        grid = grid[gap < 0]
    if relation.op == "=" and holds_on_a_stretch(relation, x, grid):
        raise InconclusiveError("the equation seems to hold on a whole interval")
    for low, high in crossings(relation.difference, x, grid, np.concatenate([[], *known]), most=12):
        if not is_among((low + high) / 2, roots, n):
            raise InconclusiveError(f"a root near {low:.6g} was missed")
