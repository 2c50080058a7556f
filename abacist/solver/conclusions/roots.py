"""Candidates are put back into the original problem, and those that fail are rejected with the reason.

A candidate with letters in it carries the conditions under which it works. It is rejected only with a proof.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from typing import Any

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand
from abacist.solver.algebra.polynomials import is_rational_in
from abacist.solver.algebra.precise import (
    Point,
    Value,
    accurate_value,
    add_up,
    constant_value,
    equal,
    inexact,
    more_digits,
)
from abacist.solver.analysis.number_line import is_same_number
from abacist.solver.analysis.samples import sample_points
from abacist.solver.answers import Conclusion, InconclusiveError, Values, with_shared_conditions
from abacist.solver.conclusions.conditions import combined
from abacist.solver.conclusions.families import Extent, merged, neat_family, surviving_members
from abacist.solver.narration import Writer, answer_step
from abacist.solver.problem import Problem
from abacist.solver.state import Case, State
from abacist.solver.tree import ZERO, Expr, Neg, Relation, Sym, TooLargeError, UndefinedError, addends, substitute

_MOST_TRIALS = 60


@dataclass
class _Checker:
    problem: Problem
    rejections: list[str] = field(default_factory=list)
    is_complete: bool = True
    has_witness: bool = False  # a candidate was seen to work

    def __post_init__(self) -> None:
        self.clauses = [self.problem.relations(clause) for clause in self.problem.clauses]
        self.writer = Writer(self.problem)

    def point(self, values: tuple[Expr, ...], letters: dict[Any, Any]) -> Point:
        allowed = self.problem.is_complex
        given = Point(letters, complex_allowed=allowed)
        numbers = [given.value(v) if v.symbols else accurate_value(v, complex_allowed=allowed) for v in values]
        return Point(letters | dict(zip(self.problem.unknowns, numbers, strict=True)), complex_allowed=allowed)

    def works_at(self, values: tuple[Expr, ...], letters: dict[Sym, Value]) -> bool:
        try:
            point = self.point(values, letters)
        except UndefinedError:
            return False
        return any(point.satisfies(*clause) for clause in self.clauses)

    def works_exactly(self, values: tuple[Expr, ...]) -> bool:
        """x = 100 + e^-300 has the digits of 100, so it is put into ln(x - 100) as it stands, and tidied first."""
        allowed, known = self.problem.is_complex, dict(zip(self.problem.unknowns, values, strict=True))
        if not any(map(_has_lost_digits, values)):
            return False
        for clause in self.clauses:
            checks = [
                substitute(each, known) for relation in clause for each in (*restrictions(relation, allowed), relation)
            ]
            with suppress(UndefinedError):
                gaps = [Relation(each.op, _opened(each.difference), ZERO) for each in checks]
                if Point(complex_allowed=allowed).satisfies(*gaps):
                    return True
        raise InconclusiveError("a root is too close to call")

    def survivors(self, case: Case) -> list[Values]:
        known = {line.children[0]: line.children[1] for line in case.lines}
        values, n = tuple(known.get(x, x) for x in self.problem.unknowns), self.problem.counter
        letters = frozenset[Sym]().union(*(value.symbols for value in values))
        if letters == {n}:
            found = surviving_members(self.problem, values, lambda member: self.verdict(member, case) is not None)
            return [piece._replace(conditions=self.conditions(piece.values, case, piece.counter)) for piece in found]
        if n in letters and Extent(self.problem, self.problem.unknowns[0]).edges:
            raise InconclusiveError("a general solution with letters in it can't be placed in an interval")
        if (conditions := self.verdict(values, case)) is not None:
            return [Values(tuple(neat_family(v, n) for v in values), n if n in letters else None, False, conditions)]
        self.rejections.append(f"{self.writer.lines(case.lines)} is rejected, because {self.fault(values)}")
        return []

    def needs(self, values: tuple[Expr, ...], case: Case) -> list[Relation]:
        known = dict(zip(self.problem.unknowns, values, strict=True))
        own = [limit for value in values for limit in restrictions(value, self.problem.is_complex)]
        return [*(substitute(need, known) for need in self.all_needs(case)), *own]

    def conditions(self, values: tuple[Expr, ...], case: Case, counter: Sym | None) -> tuple[Relation, ...]:
        """Those on the letters, for what is left of a family whose members have been checked."""
        needs = self.needs(values, case) if self.problem.parameters else []
        return tuple(combined(need for need in needs if need.symbols - {counter}) or ())

    def verdict(self, values: tuple[Expr, ...], case: Case) -> tuple[Relation, ...] | None:
        """The conditions under which the candidate is a solution, or None if it is proved never to be one."""
        letters = self.problem.parameters.union(*(value.symbols for value in values))
        if not letters:
            self.has_witness |= (works := self.works_at(values, {}) or self.works_exactly(values))
            return () if works else None
        if (conditions := combined(self.needs(values, case), self.problem.is_complex)) is None:
            return None
        outcomes = set(self.trials(values, letters, conditions))
        if outcomes == {True, False}:
            raise InconclusiveError("a solution holds for only some values of the letters, and I can't say which")
        self.has_witness |= True in outcomes
        if outcomes != {False}:
            return tuple(conditions)
        # A ratio of polynomials that fails at a point that is nothing special fails for all but special values.
        self.is_complete &= all(
            is_rational_in(part, letters | {*self.problem.unknowns}) for part in (*self.problem.parts, *values)
        )
        return None

    def trials(self, values: tuple[Expr, ...], letters: frozenset[Sym], conditions: list[Relation]) -> Iterator[bool]:
        """Whether it works, at values of the letters that meet its conditions."""
        known = dict(zip(self.problem.unknowns, values, strict=True))
        parts, n = [*values, *(substitute(part, known) for part in self.problem.parts)], self.problem.counter
        pinned = {c.args[1]: constant_value(c.right) for c in conditions if c.op == "="}
        marked, wanted = ([substitute(each, {n: ZERO}) for each in group] for group in (parts, conditions))
        is_plain = all(is_rational_in(part, letters) for part in parts) and all(c.op == "!=" for c in conditions)
        for turn, point in enumerate(
            islice(sample_points(marked, letters - {n}, wanted), 2 if is_plain else _MOST_TRIALS)
        ):
            for count in (0, (1, -1, 2)[turn % 3]) if n in letters else (0,):
                at = point | {n: count} | pinned
                with suppress(TooLargeError):
                    check = Point(at, complex_allowed=self.problem.is_complex)
                    if check.satisfies(*conditions) and not (check.is_blurred and check.has_cancelled):
                        if not (works := self.works_at(values, at)) and not is_plain:
                            with more_digits(1000):  # with a huge letter, cancellation may be to blame
                                works = self.works_at(values, at)
                        yield works

    def all_needs(self, case: Case) -> list[Relation]:
        relations = self.clauses[0] if len(self.clauses) == 1 else []
        limits = [limit for part in self.problem.parts for limit in restrictions(part, self.problem.is_complex)]
        return [*case.needs, *case.given, *limits, *(relation for relation in relations if relation.op != "=")]

    def fault(self, values: tuple[Expr, ...]) -> str:
        if self.problem.parameters.union(*(value.symbols for value in values)):
            return "it can't satisfy the original problem" if self.is_complete else "it fails at the values tried"
        try:
            point = self.point(values, {})
        except UndefinedError as error:
            if "divide" in str(error):  # a coefficient was zero in disguise, so the working can't be trusted
                raise InconclusiveError("a step divided by zero") from None
            return "it is not a real number"
        for relation in self.clauses[0]:
            try:
                if not point.holds(relation):
                    _refuse_near_miss(point, relation)
                    return self.mismatch(relation, values)
            except UndefinedError as error:
                return str(error)
        return "it fails the original problem"

    def mismatch(self, relation: Relation, values: tuple[Expr, ...]) -> str:
        if relation.op == "=":
            with suppress(ArithmeticError):
                known = dict(zip(self.problem.unknowns, values, strict=True))
                left, right = (self.writer.maths(neatest(substitute(side, known))) for side in relation.children)
                return f"the left side is then {left} but the right side is {right}"
        return f"it breaks {self.writer.maths(relation)}"


def _has_lost_digits(value: Expr) -> bool:
    """Whether a part of it is too small to keep its digits beside the rest."""
    with suppress(UndefinedError), more_digits(45):
        (point := Point(complex_allowed=True)).value(value)
        return point.is_blurred
    return False


def _opened(node: Expr) -> Expr:
    """With every bracket multiplied out, those inside functions too."""
    return expand(type(node)(*(_opened(arg) if isinstance(arg, Expr) else arg for arg in node.args)))


def _refuse_near_miss(point: Point, relation: Relation) -> None:
    """Cancellation can eat up even 120 digits, and a true root must not be rejected for that."""
    terms = [point.value(term) for term in (*addends(relation.left), *map(Neg, addends(relation.right)))]
    is_rounded = not all(isinstance(term, int | Fraction) for term in terms)
    if is_rounded and relation.op == "=" and abs(add_up(*terms)) < 1e-20 * max(abs(inexact(term)) for term in terms):
        raise InconclusiveError("a root is too close to call")


def conclude_roots(problem: Problem, state: State, may_have_false_roots: bool) -> Conclusion:
    checker = _Checker(problem)
    survivors = [piece for case in state for piece in checker.survivors(case)]
    if survivors and not checker.has_witness:
        raise InconclusiveError("no values of the letters were found for which the answer could be checked")
    has_families = any(problem.counter in line.symbols for case in state for line in case.lines)
    conclusion = with_shared_conditions(_distinct(_merged(survivors, problem.counter) if has_families else survivors))
    pieces, conclusion.complete = conclusion.pieces, checker.is_complete
    stated = {line.children[1] for case in state for line in case.lines} | set(problem.unknowns)
    is_restated = all(value in stated for piece in survivors for value in piece.values) and len(pieces) == len(state)
    if checker.rejections:
        reason = "Check in the original problem: " + "; ".join(checker.rejections)
    elif has_families and not is_restated:
        reason = _about_families(problem, len(survivors) == len(state) and all(p.counter for p in survivors))
    elif may_have_false_roots and pieces:
        reason = "Check in the original problem: " + ("it works" if len(pieces) == 1 else "each of them works")
    elif not is_restated:
        reason = "Simplify" if len(pieces) == len(state) else "List each solution once"
    else:
        return conclusion
    conclusion.steps.append(answer_step(problem, "check", reason, pieces))
    return conclusion


def _about_families(problem: Problem, all_passed: bool) -> str:
    if all_passed:
        return "Write the solutions together, as simply as possible"
    where = f"lie in {Writer(problem).lines(problem.interval)} and " if problem.interval else ""
    return f"Take the values of {problem.counter.name} whose solutions {where}satisfy the original problem"


def _merged(pieces: list[Values], n: Sym) -> list[Values]:
    """Families are joined only if they hold under the same conditions."""
    return [
        piece._replace(conditions=conditions)
        for conditions in dict.fromkeys(piece.conditions for piece in pieces)
        for piece in merged([piece for piece in pieces if piece.conditions == conditions], n)
    ]


def _distinct(pieces: list[Values]) -> list[Values]:
    """Without repeats, and in increasing order where they are numbers."""
    pieces = list(dict.fromkeys(pieces))
    if len(pieces) < 2:
        return pieces
    pieces = [p for p in pieces if not any(q.values == p.values and {*q.conditions} < {*p.conditions} for q in pieces)]
    numeric = [piece for piece in pieces if not any(value.symbols for value in piece.values)]
    numbers = {piece: [accurate_value(value, complex_allowed=True) for value in piece.values] for piece in numeric}
    kept: list[Values] = []
    for piece in sorted(numeric, key=lambda p: [(_rounded(v.real), -_rounded(v.imag)) for v in numbers[p]]):
        if (
            not kept
            or kept[-1].conditions != piece.conditions
            or not (
                all(map(equal, numbers[kept[-1]], numbers[piece]))
                and all(map(is_same_number, kept[-1].values, piece.values))
            )
        ):
            kept.append(piece)
    return kept + [piece for piece in pieces if piece not in numbers]


def _rounded(value: Any) -> Any:
    """So that equal numbers that were worked out in different ways sort together."""
    return float(value) if abs(value) < 1e300 else value
