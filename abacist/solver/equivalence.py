"""Whether two expressions, or two statements, are equivalent: yes, no with a witness, or unknown."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction
from itertools import chain, islice
from typing import TypeAlias

from abacist.solver.algebra.domains import kinks, restrictions
from abacist.solver.algebra.normal import expand
from abacist.solver.algebra.periods import repeating_period
from abacist.solver.algebra.polynomials import is_rational_in
from abacist.solver.algebra.precise import Point, Value, close, constant_value, divide, inexact, sign_of
from abacist.solver.analysis.members import counts_between
from abacist.solver.analysis.number_line import cells_of
from abacist.solver.analysis.samples import plain_points, sample_points
from abacist.solver.analysis.zeros import solved_quietly, turning_points
from abacist.solver.answers import InconclusiveError
from abacist.solver.tree import (
    MIRRORED,
    ZERO,
    Expr,
    Relation,
    Sym,
    TooLargeError,
    UndefinedError,
    fresh_symbol,
    number,
    substitute,
)

Clauses: TypeAlias = Sequence[Sequence[Expr]]  # joined by "or"; the relations of each are joined by "and"
Statement: TypeAlias = Sequence[Sequence[Relation]]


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


_YES, _UNKNOWN = Equivalence(Verdict.YES), Equivalence(Verdict.UNKNOWN)
_ENOUGH = 2  # points that are nothing special, for a formula that is the same on the whole of its domain
_MOST_POINTS = 80
_SIMPLE = (1, 2, 3, 0, -1, -2, 5, 10)


def equivalent(
    first: Expr | Clauses,
    second: Expr | Clauses,
    *,
    given: Iterable[Relation] = (),
    is_complex: bool = False,
    same_domain: bool = False,
    hints: Iterable[Mapping[Sym, Expr]] = (),
) -> Equivalence:
    """Only points that meet `given` count. `hints` are points to try first, such as roots that are already known.

    Expressions are equivalent if they are equal wherever both are defined. With `same_domain`, they must also be
    defined at the same points. Statements are equivalent if they are true at the same points; undefined is not true.
    """
    if first is second:
        return _YES
    comparison = _Comparison(tuple(given), is_complex, [dict(hint) for hint in hints])
    try:
        if _is_expression(first) != _is_expression(second):
            return _UNKNOWN
        if not _is_expression(first):
            return comparison.of_statements(_clauses(first), _clauses(second))
        assert isinstance(first, Expr) and isinstance(second, Expr)
        found = comparison.of_expressions(first, second)
        if found and same_domain:
            return comparison.of_statements(*([restrictions(side, is_complex)] for side in (first, second)))
    except (InconclusiveError, ArithmeticError):
        return _UNKNOWN
    return found


def _is_expression(item: Expr | Clauses) -> bool:
    return isinstance(item, Expr) and not isinstance(item, Relation)


def _clauses(item: Expr | Clauses) -> Statement:
    clauses = [[item]] if isinstance(item, Expr) else item
    if not all(isinstance(part, Relation) for clause in clauses for part in clause):
        raise InconclusiveError
    return [[part for part in clause if isinstance(part, Relation)] for clause in clauses]


@dataclass
class _Comparison:
    given: tuple[Relation, ...]
    is_complex: bool
    hints: list[dict[Sym, Expr]]

    def symbols(self, *exprs: Expr) -> list[Sym]:
        return sorted(set[Sym]().union(*(expr.symbols for expr in (*exprs, *self.given))), key=lambda x: x.name)

    def point(self, values: Mapping[Sym, Value]) -> Point:
        return Point(dict(values), complex_allowed=self.is_complex)

    def at(self, values: Mapping[Sym, Expr]) -> Point:
        return self.point({x: self.point({}).value(value) for x, value in values.items()})

    def filled(self, values: Mapping[Sym, Expr], symbols: list[Sym]) -> Iterator[dict[Sym, Expr]]:
        """With numbers for whatever letters the values leave free."""
        for plain in plain_points({*symbols}.union(*(value.symbols for value in values.values())) - {*values}):
            numbers = _as_trees(plain)
            yield {x: substitute(values.get(x, x), numbers) for x in symbols}

    def simple_points(self, symbols: list[Sym]) -> Iterator[dict[Sym, Expr]]:
        """The hints, and then points that a person could check in their head."""
        yield from (point for hint in self.hints for point in self.filled(hint, symbols))
        for turn in range(len(_SIMPLE)):
            yield {x: number(_SIMPLE[(turn + index) % len(_SIMPLE)]) for index, x in enumerate(symbols)}

    def of_expressions(self, first: Expr, second: Expr) -> Equivalence:
        symbols, bends, passed = self.symbols(first, second), kinks(first, second), 0
        for marked in (bends, [first, second]):
            wanted = () if self.is_complex else (*self.given, *restrictions(first), *restrictions(second))
            for values in islice(sample_points(marked, symbols, wanted), _MOST_POINTS):
                if (agrees := self.agree_at(self.point(values), first, second)) is False:
                    return Equivalence(Verdict.NO, self.simple_witness(first, second) or _as_trees(values))
                passed += bool(agrees)
                if passed >= _ENOUGH and not bends:
                    return _YES
            if passed >= (_ENOUGH if symbols else 1):
                return _YES
        return _YES if expand(first - second) is ZERO else _UNKNOWN

    def agree_at(self, point: Point, first: Expr, second: Expr) -> bool | None:
        """None where the point shows nothing."""
        try:
            if not point.satisfies(*self.given):
                return None
            agrees = not point.gap(Relation("=", first, second)) or close(
                point.value(first), point.value(second), 1e-30
            )
        except ArithmeticError:
            return None
        return None if point.is_blurred and (agrees or point.has_cancelled) else agrees

    def simple_witness(self, first: Expr, second: Expr) -> dict[Sym, Expr] | None:
        for values in self.simple_points(self.symbols(first, second)):
            with suppress(ArithmeticError):
                if self.agree_at(self.at(values), first, second) is False:
                    return values
        return None

    def of_statements(self, first: Statement, second: Statement) -> Equivalence:
        relations = [*chain(*first, *second)]
        symbols = self.symbols(*relations)
        if {*map(frozenset, first)} == {*map(frozenset, second)}:
            return _YES
        hinted = (point for hint in self.hints for point in self.filled(hint, symbols))
        if (witness := self.witness_among(hinted if symbols else [{}], first, second)) is not None:
            return _no(witness)
        if not symbols or self.are_proportional(first, second):
            return _YES
        is_system = len(symbols) > 1 and any(sum(r.op == "=" for r in clause) > 1 for clause in (*first, *second))
        with suppress(InconclusiveError, ArithmeticError):
            return (self.by_solving if is_system or self.is_complex else self.by_slices)(first, second, symbols)
        points = chain(self.simple_points(symbols), map(_as_trees, sample_points(relations, symbols, self.given)))
        witness = self.witness_among(islice(points, _MOST_POINTS), first, second)
        return _UNKNOWN if witness is None else _no(witness)

    def witness_among(
        self, points: Iterable[dict[Sym, Expr]], first: Statement, second: Statement
    ) -> dict[Sym, Expr] | None:
        for values in points:
            with suppress(UndefinedError, TooLargeError):
                point = self.at(values)
                truths = {any(point.satisfies(*clause) for clause in side) for side in (first, second)}
                if len(truths) > 1 and point.satisfies(*self.given) and not (point.is_blurred and point.has_cancelled):
                    return values
        return None

    def are_proportional(self, first: Statement, second: Statement) -> bool:
        """Whether one relation is the other times a number, on the same domain. This needs no solving."""
        match first, second:
            case [[a]], [[b]] if {*restrictions(a)} == {*restrictions(b)}:
                for values in islice(sample_points([a, b], self.symbols(a, b), restrictions(a)), _MOST_POINTS):
                    with suppress(ArithmeticError):
                        scale = divide(self.point(values).gap(a), self.point(values).gap(b))
                        if not scale or a.op != (b.op if sign_of(scale) > 0 else MIRRORED[b.op]):
                            return False
                        tree = number(scale) if isinstance(scale, int | Fraction) else _near_fraction(scale)
                        return tree is not ZERO and bool(self.of_expressions(a.difference, tree * b.difference))
        return False

    def by_slices(self, first: Statement, second: Statement, symbols: list[Sym]) -> Equivalence:
        """Along each letter's own axis, with the others fixed, truth changes only at a few points."""
        relations, compared = [*chain(*first, *second), *self.given], 0
        for x in symbols:
            others = [symbol for symbol in symbols if symbol is not x]
            fixed = sample_points([r for r in relations if x not in r.symbols], others, self._given_without(x))
            for values in map(_as_trees, islice(fixed, 12)):
                line = [substitute(relation, values) for relation in relations]
                points = [values | {x: point} for point in _points_and_gaps(line, x)]
                if (witness := self.witness_among(points, first, second)) is not None:
                    return _no(witness)
                compared += any(self.is_true_at(point, first) for point in points)
        # With several letters, slices on which both are always false may just have missed where they are true.
        return _YES if compared or len(symbols) == 1 else _UNKNOWN

    def _given_without(self, x: Sym) -> list[Relation]:
        return [relation for relation in self.given if x not in relation.symbols]

    def is_true_at(self, values: dict[Sym, Expr], statement: Statement) -> bool:
        return any(self.at(values).satisfies(*clause, *self.given) for clause in statement)

    def by_solving(self, first: Statement, second: Statement, symbols: list[Sym]) -> Equivalence:
        """Each solution of either must solve the other."""
        for clause in (*first, *second):
            if not clause or any(relation.op != "=" or not is_rational_in(relation, symbols) for relation in clause):
                raise InconclusiveError
            for case in solved_quietly(list(clause), tuple(symbols), is_complex=self.is_complex)[1]:
                values = {line.args[1]: line.children[1] for line in case.lines}
                if (witness := self.witness_among(self.filled(values, symbols), first, second)) is not None:
                    return _no(witness)
        return _YES


def _no(witness: dict[Sym, Expr]) -> Equivalence:
    return Equivalence(Verdict.NO, witness)


def _as_trees(values: Mapping[Sym, Value]) -> dict[Sym, Expr]:
    return {x: number(value) for x, value in values.items()}


def _near_fraction(value: Value) -> Expr:
    return number(Fraction(float(value.real)).limit_denominator(10**6))


def _points_and_gaps(relations: list[Relation], x: Sym) -> list[Expr]:
    """Each point at which one of the relations may change, and then a point in each stretch between them."""
    n = fresh_symbol([x], "nk")
    points = turning_points(relations, x, n)
    if families := [point for point in points if n in point.symbols]:
        if not (period := repeating_period([relation for relation in relations if x in relation.symbols], x)):
            raise InconclusiveError
        length = float(constant_value(period) or 0)
        members = [substitute(f, {n: number(k)}) for f in families for k in counts_between(f, n, -length, length)]
        points = [point for point in points if point not in families] + members
    cells = sorted(cells_of(points, x, [relations]), key=lambda cell: (not cell.is_point, abs(inexact(cell.test))))
    return [cell.low if cell.is_point and cell.low else number(cell.test) for cell in cells]
