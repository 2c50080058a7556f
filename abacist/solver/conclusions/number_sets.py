"""Keeping only the integer or the rational solutions, where the question asks for those."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from abacist.solver.algebra.precise import DIGITS, accurate_value, context, equal, inexact
from abacist.solver.analysis.members import MAX_MEMBERS
from abacist.solver.answers import Conclusion, InconclusiveError, Piece, Span, Values
from abacist.solver.narration import answer_step
from abacist.solver.problem import Problem
from abacist.solver.tree import Expr, Rational, number, total


def within_number_set(problem: Problem, conclusion: Conclusion) -> Conclusion:
    if not conclusion.pieces:
        return conclusion
    pieces: list[Piece] = [member for piece in conclusion.pieces for member in _members(problem, piece)]
    why_empty = f"no {problem.number_set} solution"
    last = answer_step(problem, "number_set", f"Keep only the {problem.number_set} solutions", pieces, why_empty)
    steps = [*conclusion.steps, last] if conclusion.steps else []
    return replace(conclusion, pieces=pieces, steps=steps, why_empty=why_empty)


def _members(problem: Problem, piece: Piece) -> Iterator[Values]:
    wants_integers = problem.number_set == "integer"
    if isinstance(piece, Values) and not any(value.symbols for value in piece.values):
        values = [_as_rational(value) for value in piece.values]
        if all(value is not None and (value.denominator == 1 or not wants_integers) for value in values):
            yield piece._replace(values=tuple(number(value or 0) for value in values))
    elif isinstance(piece, Span) and wants_integers and not problem.parameters and not piece.counter:
        yield from _integers(problem, piece)
    else:
        raise InconclusiveError(f"I can't pick out the {problem.number_set} solutions from infinitely many")


def _as_rational(expr: Expr) -> Rational | None:
    """A root may be rational without looking it, as Cardano's often are."""
    value = accurate_value(expr, complex_allowed=True)
    if isinstance(value, int | Fraction):
        return value
    if value.imag:
        return None
    if value and not 1e-30 < abs(value) < 1e30:
        raise InconclusiveError("a root is too large or too small to tell whether it is rational")
    near = Fraction(context().nstr(value.real, DIGITS)).limit_denominator(10**20)
    return near if equal(near, value) else None


def _integers(problem: Problem, span: Span) -> Iterator[Values]:
    n = problem.counter
    first = _least_above(span.low, span.low_open) if span.low else None
    last = -_least_above(-span.high, span.high_open) if span.high else None
    if first is not None and last is not None:
        if last - first > MAX_MEMBERS:
            raise InconclusiveError(f"there are more than {MAX_MEMBERS:,} solutions to list")
        yield from (Values((number(value),)) for value in range(first, last + 1))
    elif first is None and last is None:
        yield Values((n,), n)
    else:
        yield Values((total([number(first or last or 0), n if last is None else -n]),), n, from_zero=True)


def _least_above(end: Expr, is_open: bool) -> int:
    if (exact := _as_rational(end)) is None:
        return int(context().ceil(inexact(accurate_value(end))))
    return math.floor(exact) + 1 if is_open else math.ceil(exact)
