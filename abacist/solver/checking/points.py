"""The points at which statements are compared: wherever one may turn from true to false, and one in each gap."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.precise import Point, Value
from abacist.solver.analysis.number_line import in_order, simplest_between
from abacist.solver.analysis.zeros import solved_quietly, turning_points
from abacist.solver.answers import InconclusiveError
from abacist.solver.checking.statements import Clause, Statement
from abacist.solver.notation.printing import in_decimals, show
from abacist.solver.tree import Expr, Relation, Sym, UndefinedError, equation, fresh_symbol, literal, number, substitute

_MEMBERS = range(-4, 5)  # of a general solution
_LETTER_VALUES = (2, 3, 5, 7, 11, 13, 17, 19)


@dataclass(frozen=True)
class Place:
    """A value for each letter."""

    trees: tuple[tuple[Sym, Expr], ...]
    is_isolated: bool = True  # a root or an end, and not just one point of many

    @cached_property
    def values(self) -> dict[Sym, Value]:
        return {x: Point(complex_allowed=True).value(tree) for x, tree in self.trees}

    def written(self, value: Expr) -> Expr:
        """313/50 reads better as 6.26, and 3/2 as it is."""
        neat = neatest(value)
        is_long = any(
            (exact := literal(each)) and exact.denominator > 8 for each in (neat, *(tree for _, tree in self.trees))
        )
        return in_decimals(neat) if is_long and literal(neat) else neat

    def __str__(self) -> str:
        return ", ".join(show(equation(x, self.written(tree))) for x, tree in self.trees)


def letter_settings(letters: Sequence[Sym]) -> Iterator[dict[Sym, Expr]]:
    """Small values that are easy to check by hand: all positive, and then with each in turn negative."""
    sizes = [number(_LETTER_VALUES[k % 8] + 20 * (k // 8)) for k in range(len(letters))]
    yield dict(zip(letters, sizes, strict=True))
    if len(letters) > 1:
        yield dict(zip(letters, sizes[::-1], strict=True))
    for k in range(min(len(letters), 4)):
        yield {x: -size if j == k else size for j, (x, size) in enumerate(zip(letters, sizes, strict=True))}


def along_line(statements: Sequence[Statement], x: Sym, letters: Mapping[Sym, Expr]) -> tuple[list[Place], bool]:
    """The points for one real unknown, and whether every turning point was found."""
    found, is_complete = list[Expr](), True
    for statement in statements:
        for relation in statement.relations:
            turns = _turns(substitute(relation, letters), x, statement.counter)
            found, is_complete = found + list(turns or ()), is_complete and turns is not None
    ordered = in_order(found)
    gaps = [simplest_between(low, high) for low, high in pairwise([None, *(value for _, value in ordered), None])]
    places = [(abs(float(value)), tree, True) for tree, value in ordered] + [
        (abs(float(gap)), number(gap), False) for gap in gaps
    ]
    places.sort(key=lambda place: (not place[2], place[0]))
    return [Place((*letters.items(), (x, tree)), is_isolated) for _, tree, is_isolated in places], is_complete


@lru_cache(maxsize=512)
def _turns(relation: Relation, x: Sym, counter: Sym | None) -> tuple[Expr, ...] | None:
    n = counter or fresh_symbol(relation.symbols | {x}, "nk")
    try:
        points = turning_points([relation], x, n)
    except (InconclusiveError, ArithmeticError):
        return None
    return tuple(
        substitute(point, {n: number(k)}) for point in points for k in (_MEMBERS if n in point.symbols else [0])
    )


def solutions_of(
    statement: Statement, unknowns: Sequence[Sym], letters: Mapping[Sym, Expr]
) -> tuple[list[Place], bool]:
    """The points for a system, or among complex numbers. An unknown that is left free takes a few values."""
    found, is_complete = list[Place](), True
    for clause in statement.substituted(letters).clauses:
        cases = _cases(clause, tuple(unknowns), statement.is_complex)
        is_complete = is_complete and cases is not None
        for known in cases or ():
            free = sorted(
                {*unknowns}.union(*(value.symbols for value in known.values())) - {*known}, key=lambda x: x.name
            )
            for setting in letter_settings(free):
                place = Place(
                    (*letters.items(), *((x, substitute(known.get(x, x), setting)) for x in unknowns)), not free
                )
                with suppress(UndefinedError):
                    if statement.is_complex or not any(value.imag for value in place.values.values()):
                        found.append(place)
    return found, is_complete


@lru_cache(maxsize=512)
def _cases(clause: Clause, unknowns: tuple[Sym, ...], is_complex: bool) -> list[dict[Sym, Expr]] | None:
    equations = [each for each in clause if each.op == "="]
    try:
        state = solved_quietly(equations, unknowns, is_complex=is_complex)[1] if equations else ()
    except (InconclusiveError, ArithmeticError):
        return None
    return [{line.args[1]: line.children[1] for line in case.lines} for case in state] if equations else [{}]
