"""The pieces of a solution set, and the ways to write them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.precise import UnevaluatedError, accurate_value, inexact
from abacist.solver.notation.printing import rounded, show
from abacist.solver.notation.sympy_syntax import sympy_text
from abacist.solver.solution import Step
from abacist.solver.tree import Expr, Relation, Sym, UndefinedError


class InconclusiveError(Exception):
    """The working doesn't amount to an answer that passes its checks. The message says why."""


class Values(NamedTuple):
    """A value for each unknown. With a `counter`, one such for each integer, or each from 0 up."""

    values: tuple[Expr, ...]
    counter: Sym | None = None
    from_zero: bool = False
    conditions: tuple[Relation, ...] = ()  # under which this piece, and not the whole answer, holds


class Span(NamedTuple):
    """An interval, in which None is an infinite end. With a `counter`, its ends move on by a period each time."""

    low: Expr | None
    high: Expr | None
    low_open: bool = True
    high_open: bool = True
    counter: Sym | None = None
    conditions: tuple[Relation, ...] = ()


class Result(NamedTuple):
    """An expression that is the answer by itself, such as a derivative."""

    value: Expr
    conditions: tuple[Relation, ...] = ()


class Words(NamedTuple):
    """An answer such as "converges"."""

    text: str
    conditions: tuple[Relation, ...] = ()


Piece: TypeAlias = Values | Span | Result | Words


@dataclass
class Conclusion:
    pieces: list[Piece]
    steps: list[Step] = field(default_factory=list)
    conditions: list[Relation] = field(default_factory=list)
    complete: bool = True
    why_empty: str = "no solution"
    sequels: list[tuple[Relation, Relation]] = field(default_factory=list)  # how a function goes on, and where


def with_shared_conditions(pieces: Sequence[Piece]) -> Conclusion:
    """A condition that every piece has belongs to the whole answer."""
    shared = [each for each in pieces[0].conditions if all(each in p.conditions for p in pieces)] if pieces else []
    own = [p._replace(conditions=tuple(each for each in p.conditions if each not in shared)) for p in pieces]
    return Conclusion(own, conditions=shared)


def in_sympy(piece: Piece) -> str:
    if isinstance(piece, Words):
        return piece.text
    if isinstance(piece, Result):
        return sympy_text(piece.value)
    if isinstance(piece, Values):
        text = _tuple([sympy_text(value) for value in piece.values])
        numbers = "Naturals0" if piece.from_zero else "Integers"
        return f"ImageSet(Lambda({piece.counter.name}, {text}), {numbers})" if piece.counter else text
    if piece.low is None and piece.high is None:
        return "Reals"
    if piece.counter and piece.low and piece.high:
        (period, low), (_, high) = (linear_parts(end, piece.counter) or (end, end) for end in (piece.low, piece.high))
        first, n = in_sympy(piece._replace(low=low, high=high, counter=None)), piece.counter.name
        return f"ImageSet(Lambda((t, {n}), t + ({sympy_text(period)})*{n}), {first}, Integers)"
    kind = {(True, True): ".open", (True, False): ".Lopen", (False, True): ".Ropen", (False, False): ""}
    is_open = (piece.low_open and piece.low is not None, piece.high_open and piece.high is not None)
    ends = sympy_text(piece.low) if piece.low else "-oo", sympy_text(piece.high) if piece.high else "oo"
    return f"Interval{kind[is_open]}({ends[0]}, {ends[1]})"


def in_digits(piece: Piece) -> str:
    if isinstance(piece, Words):
        return piece.text
    if isinstance(piece, Result):
        return decimal(piece.value)
    if isinstance(piece, Values):
        return _tuple([decimal(value, piece.counter) for value in piece.values])
    low = decimal(piece.low, piece.counter) if piece.low else "-∞"
    high = decimal(piece.high, piece.counter) if piece.high else "∞"
    return f"{'(' if piece.low_open else '['}{low}, {high}{')' if piece.high_open else ']'}"


@lru_cache(maxsize=1024)
def decimal(value: Expr, counter: Sym | None = None) -> str:
    """Ten significant digits. What holds other letters stays as it is."""
    if counter and value.symbols == {counter} and (parts := linear_parts(value, counter)):
        return f"{decimal(parts[1])} + {decimal(parts[0])}{counter.name}"
    if value.symbols or "Foreign" in value.kinds:
        return show(value)
    try:
        exact = accurate_value(value, complex_allowed=True)
    except (UndefinedError, UnevaluatedError):  # such as infinity, or a matrix
        return show(value)
    if not exact or 1e-300 < abs(exact) < 1e300:
        return rounded(complex(exact))
    return inexact(exact).context.nstr(inexact(exact), 10)


def _tuple(texts: list[str]) -> str:
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"
