"""The inverse of a function, and the values for which it holds."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby, islice, pairwise
from typing import ClassVar

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.neatness import neatest, weight
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.precise import Point, constant_value, equal
from abacist.solver.analysis.number_line import cells_of
from abacist.solver.analysis.samples import sample_points
from abacist.solver.analysis.zeros import turning_points, zeros
from abacist.solver.answers import Conclusion, InconclusiveError, Result, Span
from abacist.solver.conclusions.excluded import conditions_of
from abacist.solver.equivalence import equivalent
from abacist.solver.kinds.base import Finder, Kind, Written
from abacist.solver.kinds.domain import definition, in_intervals
from abacist.solver.narration import Writer, step, steps_of
from abacist.solver.problem import Problem
from abacist.solver.rules.expressions.base import worked
from abacist.solver.rules.expressions.goals import SIMPLIFY
from abacist.solver.solution import Step
from abacist.solver.state import say
from abacist.solver.tree import ZERO, Expr, Relation, Sym, equation, fresh_symbol, number, substitute

_TURNS = (0, 1, -1, 2, -2)  # which members of a periodic family to try
_NOT_ONE_TO_ONE = "no inverse: the function is not one-to-one"


class InverseFunction(Kind):
    fallbacks: ClassVar[Mapping[str, str]] = {"sympy": "abacist.solver.fallback.functions:inverse_by_sympy"}

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        if refusal := not_one_to_one(problem, []):
            return refusal
        inner = swapped(problem)
        x, (y,) = problem.variable, inner.unknowns
        working = find(inner)
        found = [line.children[1] for case in working.end for line in case.lines if line.children[0] is y]
        candidates = list(dict.fromkeys(substitute(g, {inner.counter: number(k)}) for k in _TURNS for g in found))
        conclusion = conclude_inverse(problem, candidates)
        if conclusion.pieces:
            conclusion.steps[:0] = [
                step(problem, "name_output", say("Call the output {}", y), [equation(y, problem.expression)]),
                step(problem, "swap_letters", say("Swap {} and {}, and then solve for {}", x, y, y), inner.parts),
                *steps_of(inner, working),
            ]
        return conclusion

    def read_as(self, writer: Writer) -> str:
        return writer.words("inverse of ") + definition(writer)

    def write(self, problem: Problem, conclusion: Conclusion) -> Written:
        written = super().write(problem, conclusion)
        if not conclusion.pieces:
            return written
        text, tex = (_named(Writer(problem, as_latex)) for as_latex in (False, True))
        return written._replace(answer=text + written.answer, answer_latex=tex + written.answer_latex)


def _named(writer: Writer) -> str:
    name = writer.problem.function if writer.problem.function not in ("", "y") else "f"
    return f"{name}{'^{-1}' if writer.as_latex else '⁻¹'}({writer.maths(writer.problem.variable)}) = "


def swapped(problem: Problem) -> Problem:
    """x = f(y), to be solved for y."""
    x, y = problem.variable, fresh_symbol(problem.symbols, "yuv")
    return Problem("equations", ((equation(x, substitute(problem.expression, {x: y})),),), (y,))


def conclude_inverse(problem: Problem, candidates: list[Expr]) -> Conclusion:
    """The candidate that undoes the function on the whole of its domain, or else a proof that none can."""
    forms = map(_simplest, candidates)
    inverse = next((g for g in forms if _undoes(problem, g)), None)
    if inverse is None:
        if refusal := not_one_to_one(problem, candidates):
            return refusal
        raise InconclusiveError("no one formula undoes the function on the whole of its domain")
    writers = Writer(problem), Writer(problem, as_latex=True)
    words = "Write it as the inverse function"
    if len(candidates) > 1:
        words = "Keep the solution whose values lie in the domain of the function"
    steps = [Step("inverse", words, *(_named(writer) + writer.maths(inverse) for writer in writers))]
    if problem.parameters:
        return Conclusion([Result(inverse)], steps, list(conditions_of(inverse)))
    outputs = _range(problem, inverse)
    if outputs != [Span(None, None)]:
        shown = (in_intervals(writer, [*outputs]) for writer in writers)
        steps.append(Step("range", "Its domain is the range of the function", *shown))
    return Conclusion([Result(inverse)], steps, _as_conditions(outputs, problem.variable))


def _simplest(expr: Expr) -> Expr:
    """The form that solving gave, unless a root in it can be much simpler."""
    with suppress(ArithmeticError):
        if weight(simpler := worked(expr, SIMPLIFY)) < weight(neatest(expr)) - 2:
            return simpler
    return neatest(expr)


def _inputs(problem: Problem, *more: Expr) -> Iterator[Point]:
    """Points of the function's domain."""
    wanted = [*restrictions(problem.expression), *problem.interval]
    for values in islice(sample_points([problem.expression, *more], problem.symbols, wanted), 60):
        with suppress(ArithmeticError):
            if (point := Point(values)).satisfies(*wanted):
                point.value(problem.expression)
                yield point


def _undoes(problem: Problem, inverse: Expr) -> bool:
    x = problem.variable
    there_and_back = substitute(inverse, {x: problem.expression})
    needs = [need for need in restrictions(there_and_back) if x in need.symbols]
    with suppress(ArithmeticError):
        if all(point.satisfies(*needs) or point.is_blurred for point in _inputs(problem, there_and_back)):
            return bool(equivalent(there_and_back, x, given=problem.interval))
    return False


def not_one_to_one(problem: Problem, candidates: list[Expr]) -> Conclusion | None:
    """Two inputs with one output: simple ones, or one that a candidate for the inverse leads to."""
    x, f = problem.variable, problem.expression
    wanted = [*restrictions(f), *problem.interval]
    simple = [number(k) for k in (1, -1, 0, 2, -2, 3, -3)]
    pairs = [(a, b) for place, a in enumerate(simple) for b in simple[:place]]
    starts = [*simple, *(number(point.value(x)) for point in islice(_inputs(problem), 12))] if candidates else []
    pairs += [(a, substitute(g, {x: substitute(f, {x: a})})) for a in starts for g in candidates]
    points: dict[Expr, Point] = {}
    for a, b in pairs if f.symbols <= {x} else ():
        with suppress(ArithmeticError):
            first, second = (points.setdefault(at, Point({x: Point().value(at)})) for at in (a, b))
            if not all(point.satisfies(*wanted) for point in (first, second)) or equal(first.value(x), second.value(x)):
                continue
            if equal(first.value(f), second.value(f)) and not (first.is_blurred or second.is_blurred):
                inputs = (equation(x, neatest(at)) for at in (b, a))
                reason = say(
                    "{} and {} both give {}, so no function can undo it", *inputs, neatest(substitute(f, {x: a}))
                )
                proof = Step(
                    "not_one_to_one", Writer(problem).reason(reason), _NOT_ONE_TO_ONE, rf"\text{{{_NOT_ONE_TO_ONE}}}"
                )
                return Conclusion([], [proof], why_empty=_NOT_ONE_TO_ONE)
    return None


def _range(problem: Problem, inverse: Expr) -> list[Span]:
    """Where the inverse gives an input whose output is x. That changes only at the image of an edge of the domain."""
    x, f, n = problem.variable, problem.expression, problem.counter
    edges = [edge for edge in turning_points([*restrictions(f), *problem.interval], x, n) if not edge.symbols]
    points = turning_points(restrictions(inverse), x, n)
    for edge in edges:
        image = substitute(f, {x: edge})
        points += [image] if constant_value(image) is not None else zeros(inverse - edge, x, n)
    cells = cells_of(
        points,
        x,
        [[equation(substitute(f, {x: inverse}), x), *(substitute(r, {x: inverse}) for r in problem.interval)]],
    )
    spans = []
    for holds, group in groupby(cells, key=lambda cell: cell.holds):
        first, *_, last = list(group) * 2
        spans += [Span(first.low, last.high, not first.is_point, not last.is_point)] if holds else []
    if not spans or any(point.symbols for point in points):
        raise InconclusiveError("the range of the function could not be found")
    return spans


def _as_conditions(spans: list[Span], x: Sym) -> list[Relation]:
    """The outer ends as bounds, a missing point as an excluded value, and a gap from a to b as (x - a)(x - b) > 0."""
    first, last = spans[0], spans[-1]
    found = [Relation(">" if first.low_open else ">=", x, first.low)] if first.low else []
    found += [Relation("<" if last.high_open else "<=", x, last.high)] if last.high else []
    for before, after in pairwise(spans):
        assert before.high and after.low
        if before.high is after.low:
            found.append(Relation("!=", x, after.low))
        else:
            found.append(Relation(">=", tidy((x - before.high) * (x - after.low)), ZERO))
            found += [
                Relation("!=", x, end)
                for end, is_open in ((before.high, before.high_open), (after.low, after.low_open))
                if is_open
            ]
    return found


KIND = InverseFunction()
