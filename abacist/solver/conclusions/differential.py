"""Solutions of differential equations: tidied, completed, and fitted to their conditions."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from abacist.solver.algebra.factoring import factorise
from abacist.solver.algebra.neatness import neatest, weight
from abacist.solver.algebra.normal import expand, tidy
from abacist.solver.algebra.polynomials import linear_parts, split_coefficient
from abacist.solver.analysis.zeros import solved_quietly, zeros
from abacist.solver.answers import Conclusion, InconclusiveError, Values
from abacist.solver.conclusions.conditions import on_letters, simplified
from abacist.solver.conclusions.initial_values import fit, letter_conditions, meets_conditions
from abacist.solver.conclusions.ode_checks import as_pieces, constants_in, is_general, order_of, solutions_in, solves
from abacist.solver.conclusions.ode_intervals import where_it_holds
from abacist.solver.equivalence import equivalent
from abacist.solver.narration import Writer, answer_step
from abacist.solver.problem import Problem
from abacist.solver.solution import Step
from abacist.solver.state import State
from abacist.solver.tree import (
    ONE,
    TRIG,
    ZERO,
    Derivative,
    Expr,
    Relation,
    Sym,
    addends,
    calls,
    equation,
    number,
    product,
    substitute,
    total,
    walk,
)


def conclude_ode(problem: Problem, state: State) -> Conclusion:
    found = [solution for solution in solutions_in(problem, state) if solves(problem, solution)]
    general = list(dict.fromkeys(_with_plain_constants(problem, solution) for solution in found))
    conclusion = Conclusion(as_pieces(general))
    if not any(is_general(problem, solution) and solves(problem, solution) for solution in general):
        raise InconclusiveError("the solution failed its check")
    if general != solutions_in(problem, state):
        is_renamed = any(
            not isinstance(a, Relation) and not equivalent(a, b) for a, b in zip(found, general, strict=False)
        )
        words = "Simplify" + ", renaming the constant" * is_renamed
        words = words if len(general) == len(state) else "Keep what satisfies the equation"
        conclusion.steps.append(answer_step(problem, "simplify", words, conclusion.pieces))
    needs = [need for case in state for need in case.needs]
    lost = list(dict.fromkeys(_lost_solutions(problem, needs or _equilibria(problem), general, conclusion)))
    if problem.initial_values:
        fit(problem, general, lost, conclusion)
    elif lost:
        conclusion.pieces += as_pieces(lost)
        conclusion.steps.append(
            answer_step(problem, "lost_solutions", "Add the solutions that dividing left out", conclusion.pieces)
        )
    _undo_trigonometry(problem, conclusion)
    _say_where(problem, conclusion, lost)
    assumed = (need for need in needs if need.symbols <= problem.parameters)
    conclusion.conditions = simplified([*assumed, *conclusion.conditions])
    return conclusion


def _equilibria(problem: Problem) -> list[Relation]:
    """Without working to say what was divided by, this stands for it: what is left of the equation when y' = 0."""
    x, y = problem.variable, problem.unknowns[0]
    if order_of(problem) == 1:
        with suppress(ArithmeticError):
            rest = substitute(problem.parts[0], {Derivative(y, x, 1): ZERO}).difference
            is_linear = linear_parts(rest, y) and problem.parts[0].kinds.isdisjoint(("Pow", "abs"))
            bases = {} if is_linear else factorise(rest).powers
            return [Relation("!=", base, ZERO) for base in bases if x not in base.symbols]
    return []


def _say_where(problem: Problem, conclusion: Conclusion, constant: list[Expr]) -> None:
    """Give each solution its own interval, and say so if it runs into a constant solution."""
    x, y, pieces = problem.variable, problem.unknowns[0], []
    for piece in conclusion.pieces:
        assert isinstance(piece, Values)
        conditions = where_it_holds(problem, piece.values[0])
        if conditions is None:
            raise InconclusiveError("the solution doesn't hold round the initial point")
        letters = problem.parameters.union(*(v.at.symbols | v.value.symbols for v in problem.initial_values))
        conclusion.conditions += [each for each in conditions if each.symbols <= letters]
        conclusion.conditions += [*on_letters(piece.values[0], letters), *letter_conditions(problem, piece.values[0])]
        conditions = [each for each in conditions if not each.symbols <= letters]
        # If the sign of a constant matters, the solutions with the other sign have a formula that wasn't found.
        conclusion.complete &= all(x in each.symbols for each in conditions)
        pieces.append(piece._replace(conditions=tuple(conditions)))
    conclusion.pieces = list(pieces)
    if len(pieces) == 1 and problem.initial_values:
        for end in (each for each in pieces[0].conditions if each.left is x and each.op in ("<=", ">=")):
            reached = substitute(pieces[0].values[0], {x: end.right})
            for level in (level for level in constant if equivalent(reached, level)):
                beyond = Relation(">" if end.op == "<=" else "<", x, end.right)
                conclusion.sequels.append((equation(y, level), beyond))
    if any(piece.conditions for piece in pieces):
        text, tex = (
            Writer(problem, as_latex).conclusion(replace(conclusion, complete=True)) for as_latex in (False, True)
        )
        conclusion.steps.append(
            Step("interval", "Find where the solution is defined and satisfies the equation", text, tex)
        )


def _undo_trigonometry(problem: Problem, conclusion: Conclusion) -> None:
    """sin y = f(x) has a branch for each turn. Conditions pick one, and otherwise the principal turn is given."""
    y = problem.unknowns[0]
    first = next((piece.values[0] for piece in conclusion.pieces if isinstance(piece, Values)), None)
    if not isinstance(first, Relation) or not calls(first, TRIG, y):
        return
    with suppress(InconclusiveError, ArithmeticError):
        inner, state = solved_quietly([first], (y,))
        turns = (0, 1, -1, 2, -2) if problem.initial_values else (0,)
        values = [neatest(substitute(v, {inner.counter: number(k)})) for v in solutions_in(inner, state) for k in turns]
        if found := [value for value in values if meets_conditions(problem, value) and solves(problem, value)]:
            conclusion.pieces[:1] = as_pieces(found)
            conclusion.complete &= bool(problem.initial_values)
            which = "the branch that meets the condition" if problem.initial_values else "the principal turn"
            conclusion.steps.append(
                answer_step(problem, "explicit", f"Solve for {y.name}, on {which}", conclusion.pieces)
            )


def _with_plain_constants(problem: Problem, solution: Expr) -> Expr:
    """2·C1 may as well be C1."""
    if isinstance(solution, Relation):
        return solution
    constants = constants_in(solution, problem)
    if linear := _by_constants(solution, constants):
        return linear
    forms = [solution]
    for node in walk(solution) if len(constants) == 1 else ():
        parts = linear_parts(node, constants[0]) if node.symbols == {constants[0]} else None
        if parts and node is not constants[0]:
            forms.append(tidy(substitute(solution, {constants[0]: (constants[0] - parts[1]) / parts[0]})))
    if len(constants) == 1:
        forms += [neatest(form) for form in forms] + [tidy(substitute(solution, {constants[0]: -constants[0]}))]
    return min(forms, key=lambda form: weight(form) + 0.5 * (form is not solution))


def _by_constants(solution: Expr, constants: list[Sym]) -> Expr | None:
    """The terms with constants first, and without any term that a constant could absorb."""
    terms = addends(expand(solution))
    shapes = [
        split_coefficient(tidy(term / c), *solution.symbols)[1]
        for c in constants
        for term in terms
        if c in term.symbols
    ]
    is_separate = len(shapes) == len(constants) and all(shape.symbols.isdisjoint(constants) for shape in shapes)
    if not is_separate or len(terms) > 12:
        return None
    rest = [
        t for t in terms if t.symbols.isdisjoint(constants) and split_coefficient(t, *solution.symbols)[1] not in shapes
    ]
    homogeneous = [
        product([c, shape]) if "Div" not in shape.kinds else tidy(c * shape)
        for c, shape in zip(constants, shapes, strict=True)
    ]
    particular = min(total(rest), expand(neatest(total(rest))), key=weight)
    return total([particular, *homogeneous] if shapes == [ONE] else [*homogeneous, particular])


def _lost_solutions(
    problem: Problem, needs: list[Relation], general: list[Expr], conclusion: Conclusion
) -> Iterator[Expr]:
    """Where a divisor is zero, unless the general solution already gives that when its constant is zero."""
    y, n = problem.unknowns[0], problem.counter
    included = []
    for solution in general:
        with suppress(ArithmeticError):
            included.append(tidy(substitute(solution, dict.fromkeys(constants_in(solution, problem), ZERO))))
    for need in dict.fromkeys(need for need in needs if need.op == "!=" and y in need.symbols):
        try:
            values = zeros(need.difference, y, n)
        except InconclusiveError:
            conclusion.complete = False
            continue
        for value in map(neatest, values):
            is_new = not any(equivalent(value, other) for other in included if not isinstance(other, Relation))
            if n in value.symbols:
                conclusion.complete = False
                value = neatest(substitute(value, {n: ZERO}))
            if (is_new or problem.initial_values) and solves(problem, value):
                yield value
