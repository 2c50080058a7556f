"""Slips that no real solution shows, because the lines have none or the part that changed has none."""

from dataclasses import replace
from fractions import Fraction

from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.polynomials import is_rational_in
from abacist.solver.algebra.precise import constant_value
from abacist.solver.checking.points import solutions_of
from abacist.solver.checking.rearranging import scale_between
from abacist.solver.checking.report import FOLLOWS, Judgement
from abacist.solver.checking.statements import Statement
from abacist.solver.checking.track import Track
from abacist.solver.checking.widening import factors_of
from abacist.solver.conclusions.matrix_checks import same_value
from abacist.solver.tree import ZERO, Expr, MatrixCall, Relation, Sym, equation, matrix, substitute, walk

_NOT_A_CONSEQUENCE = Judgement("wrong", "It can't be made from the equations before it.")


def has_changed_factor(track: Track, line: Statement) -> bool:
    """x² + 4 = 0 doesn't give x² + 5 = 0, though neither has a real root."""
    before = track.latest
    relations = [*before.relations, *line.relations]
    if track.is_system or not line.clauses or not all(_is_plain(each, track.unknowns[0]) for each in relations):
        return False
    old, new = (set[Expr]().union(*map(factors_of, each.relations)) for each in (before, line))
    known = set[Expr]().union(*(factors_of(each) for earlier in track.statements for each in earlier.relations))
    squares = [equation(each.left**2, each.right**2) for each in before.relations]
    return bool(old - new and new - known) and not any(scale_between(a, b) for a in squares for b in line.relations)


def _is_plain(relation: Relation, x: Sym) -> bool:
    """An equation between ratios of polynomials with rational coefficients."""
    constants = (constant_value(node) for node in walk(relation) if not node.symbols and node is not relation)
    is_rational = is_rational_in(relation, [x]) and all(isinstance(value, int | Fraction) for value in constants)
    return relation.op == "=" and relation.symbols <= {x} and is_rational


def judge_without_solutions(track: Track, line: Statement) -> Judgement:
    """A line of a system that has no real solution. Sound algebra keeps complex ones, and stays in a linear span."""
    known = [each for earlier in track.statements for each in earlier.relations]
    new = [each for each in line.relations if each.symbols and not any(scale_between(each, old) for old in known)]
    if not new:
        return FOLLOWS
    problem = replace(track.problem, is_complex=True)
    rows = [_linear_row(each, track.unknowns) for each in (*problem.relations, *new)]
    if all(rows) and len(problem.clauses) == 1:
        ranks = (MatrixCall("rank", matrix(part)) for part in (rows, rows[: -len(new)]))
        return FOLLOWS if same_value(*ranks) else _NOT_A_CONSEQUENCE
    is_algebraic = problem.symbols <= {*track.unknowns} and all(
        is_rational_in(r, track.unknowns) for r in problem.relations
    )
    found = solutions_of(problem, track.unknowns, {})[0] if is_algebraic else []
    if places := [place for place in found if problem.holds(place.values)]:
        is_kept = any(replace(line, is_complex=True).holds(place.values) for place in places)
        return FOLLOWS if is_kept else _NOT_A_CONSEQUENCE
    return Judgement("unjudged", "The system has no solution at which I could test this line.")


def _linear_row(relation: Relation, unknowns: tuple[Sym, ...]) -> list[Expr]:
    """Its coefficients and its constant. Empty unless it is a linear equation."""
    slopes = [derivative(relation.difference, x) for x in unknowns]
    if relation.op != "=" or any(not slope.symbols.isdisjoint(unknowns) for slope in slopes):
        return []
    return [*slopes, substitute(relation.difference, dict.fromkeys(unknowns, ZERO))]
