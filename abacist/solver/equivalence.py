"""Whether two expressions, or two statements, are equivalent: yes, no with a witness, or unknown."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

from abacist.solver.algebra.precise import Point, equal
from abacist.solver.conclusions.samples import assignments
from abacist.solver.tree import Expr, Relation, Sym, number

Clauses: TypeAlias = Sequence[Sequence[Expr]]  # joined by "or"; the relations of each are joined by "and"


class Verdict(Enum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Equivalence:
    """True only for `YES`, so that unknown never passes. With `NO`, the two differ at `witness`."""

    verdict: Verdict
    witness: dict[Sym, Expr] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.verdict is Verdict.YES


def equivalent(
    first: Expr | Clauses,
    second: Expr | Clauses,
    *,
    given: Iterable[Relation] = (),
    is_complex: bool = False,
    same_domain: bool = False,
    hints: Iterable[Mapping[Sym, Expr]] = (),
) -> Equivalence:
    """Expressions are equivalent if they are equal, and statements if they are true at the same points."""
    if first is second:
        return Equivalence(Verdict.YES)
    if not isinstance(first, Expr) or not isinstance(second, Expr) or isinstance(first, Relation):
        return Equivalence(Verdict.UNKNOWN)
    passed, given = 0, tuple(given)
    for values in assignments(first.symbols.union(second.symbols, *(each.symbols for each in given))):
        with suppress(ArithmeticError):
            if (point := Point(values, complex_allowed=is_complex)).satisfies(*given):
                if not equal(point.value(first), point.value(second)):
                    return Equivalence(Verdict.NO, {x: number(value) for x, value in values.items()})
                if (passed := passed + 1) == 3:
                    break
    return Equivalence(Verdict.YES if passed else Verdict.UNKNOWN)
