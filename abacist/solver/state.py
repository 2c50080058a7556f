"""Where the working stands, and the moves that change it."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from abacist.solver.tree import Expr, Relation, Sym


class Substitution(NamedTuple):
    """A letter brought in by a substitution."""

    symbol: Sym
    meaning: Expr
    undo: tuple[tuple[Expr, Expr], ...] = ()  # replacements to make before the letter itself is replaced


class Case(NamedTuple):
    """Lines that must all hold. For a derivative or an integral, the one line is an expression."""

    lines: tuple[Expr, ...]
    given: tuple[Relation, ...] = ()  # the assumption that defines this case, shown beside it
    needs: tuple[Relation, ...] = ()  # what its steps took for granted
    substitutions: tuple[Substitution, ...] = ()
    is_boundary: bool = False  # it finds where an inequality may turn from true to false
    is_closed: bool = False  # left as it is, like the implicit solution of a differential equation
    before_parts: tuple[tuple[Expr, Expr], ...] = ()  # each integral taken by parts, and the line as it then was


State: TypeAlias = tuple[Case, ...]  # the solution set is the union of the cases


class Reason(NamedTuple):
    """Printed only if its move is chosen."""

    template: str
    parts: tuple[Expr, ...] = ()


def say(template: str, *parts: Expr) -> Reason:
    return Reason(template, parts)


class Aside(NamedTuple):
    """A line of working that leads up to a move's result."""

    reason: Reason
    lines: tuple[Expr, ...]
    joiner: str = "and"


@dataclass(slots=True)
class Move:
    """Each branch's lines take the place of whatever the rule was looking at. No branch at all rules the case out."""

    reason: Reason
    branches: list[Case]
    factor: Expr | None = None  # claims that the difference between the sides was multiplied by this
    claims: tuple[tuple[Expr, Expr], ...] = ()  # pairs that it claims are equal
    awkwardness: float = 0.0  # added to the cost of one step, where a teacher would rather do something else
    asides: tuple[Aside, ...] = ()
    choice: Expr | None = None  # what was picked, such as u, for the policy network to judge


def becomes(reason: Reason, *lines: Expr, needs: list[Relation] | tuple[Relation, ...] = (), **details: object) -> Move:
    return Move(reason, [Case(lines, needs=tuple(needs))], **details)  # type: ignore[arg-type]


def splits(reason: Reason, *lines: Expr, needs: list[Relation] | tuple[Relation, ...] = (), **details: object) -> Move:
    branches = [Case((line,), needs=tuple(needs)) for line in dict.fromkeys(lines)]
    return Move(reason, branches, **details)  # type: ignore[arg-type]


def impossible(reason: Reason, **details: object) -> Move:
    return splits(reason, **details)  # type: ignore[arg-type]
