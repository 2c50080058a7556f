"""What a step works on: a line, a chain or a system. Each kind of focus has its own rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import ClassVar

from abacist.solver.algebra.hidden_zeros import has_irrational_numbers, hidden_zero
from abacist.solver.algebra.kernels import split_terms
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import add, scaled, terms_of, tidy
from abacist.solver.algebra.polynomials import degree_in, linear_parts
from abacist.solver.algebra.terms import Terms, build
from abacist.solver.problem import Problem
from abacist.solver.state import Case
from abacist.solver.tree import (
    Call,
    Expr,
    Neg,
    Relation,
    Sym,
    addends,
    fresh_symbol,
    literal,
    substitute,
    total,
)


@dataclass
class Focus:
    """A whole case."""

    kind: ClassVar[str]
    problem: Problem
    case: Case

    @property
    def subject(self) -> Expr:
        """What the networks look at."""
        return total(self.case.lines)

    @property
    def urgency(self) -> int:
        """Of several cases, the lowest comes first: a teacher finds every u before going back to x."""
        return 2

    @property
    def is_ready(self) -> bool:
        """False while tidying must come before most rules."""
        return True

    def after(self, branch: Case) -> Case:
        """The case once a move's branch has been put in."""
        case = self.case
        if not any(case[1:]) and not branch.substitutions:
            return Case(self._spliced(branch), *branch[1:])
        needs = [without_substitutions(need, case) for need in branch.needs]
        return Case(
            self._spliced(branch),
            tuple(dict.fromkeys([*case.given, *(without_substitutions(given, case) for given in branch.given)])),
            tuple(dict.fromkeys([*case.needs, *needs])),
            case.substitutions + branch.substitutions,
            case.is_boundary or branch.is_boundary,
            branch.is_closed,
            case.before_parts + branch.before_parts,
        )

    def fresh(self, letters: str = "uvwtspq") -> Sym:
        return fresh_symbol(
            [*self.problem.symbols, *(substitution.symbol for substitution in self.case.substitutions)], letters
        )

    def neat(self, value: Expr) -> Expr:
        """A value as an answer would give it: π/6 + 2πn keeps its period last."""
        parts = linear_parts(value, self.problem.counter) if self.problem.counter in value.symbols else None
        return total([neatest(parts[1]), tidy(parts[0] * self.problem.counter)]) if parts else neatest(value)

    def _spliced(self, branch: Case) -> tuple[Expr, ...]:
        return branch.lines


@dataclass
class Line(Focus):
    """One equation or inequality, as a problem in x."""

    kind = "line"
    index: int
    x: Sym
    has_company: bool = False  # its case is one of several, so routine work may go faster

    def __post_init__(self) -> None:
        relation = self.case.lines[self.index]
        assert isinstance(relation, Relation)
        self.relation, self.op = relation, relation.op
        self.left, self.right = tidy(relation.left), tidy(relation.right)

    @property
    def subject(self) -> Expr:
        return self.relation

    @property
    def urgency(self) -> int:
        return 1 if isinstance(self, Settled) else 0 if self.x not in self.problem.unknowns or self.degree == 1 else 2

    @property
    def is_ready(self) -> bool:
        if is_untidy(self.relation.left) or is_untidy(self.relation.right):
            return False
        return not (has_irrational_numbers(self.relation) and hidden_zero(self.difference))

    @cached_property
    def difference(self) -> Expr:
        """Everything on the left, with no bracket opened."""
        return build(add([terms_of(self.left), scaled(terms_of(self.right), -1)]))

    @cached_property
    def degree(self) -> int | None:
        """None unless both sides are polynomials in x."""
        left, right = degree_in(self.left, self.x), degree_in(self.right, self.x)
        return None if left is None or right is None else max(left, right)

    def terms(self, side: Expr) -> tuple[Terms, Terms]:
        return _split(side, self.x)

    def tidied(self, left: Expr, right: Expr, op: str | None = None) -> Relation:
        left = tidy(left)
        return Relation(op or self.op, left, self.neat(right) if self.x not in right.symbols else tidy(right))

    def after(self, branch: Case) -> Case:
        case = super().after(branch)
        is_spent = case.substitutions and not any(case.substitutions[-1].symbol in line.symbols for line in case.lines)
        return case._replace(substitutions=case.substitutions[:-1]) if is_spent else case

    def _spliced(self, branch: Case) -> tuple[Expr, ...]:
        lines = self.case.lines
        return branch.lines if branch.is_boundary else (*lines[: self.index], *branch.lines, *lines[self.index + 1 :])


@dataclass
class SharedLine(Line):
    """An equation of a system with several unknowns in it. Only rules that never divide may work on it."""

    kind = "shared line"


@dataclass
class Settled(Line):
    """A line with nothing left to solve for: a statement about numbers, or the value of a substituted letter."""

    kind = "settled"


@dataclass
class Chain(Focus):
    """a < f(x) < b, where f is linear and the ends are constants. It is kept as two inequalities."""

    kind = "chain"
    low: Relation
    high: Relation

    @property
    def subject(self) -> Expr:
        return self.high


@dataclass
class System(Focus):
    kind = "system"

    @property
    def equations(self) -> list[Relation]:
        return [line for line in self.case.lines if isinstance(line, Relation)]

    def unknowns_in(self, expr: Expr) -> list[Sym]:
        return [x for x in self.problem.unknowns if x in expr.symbols]


def as_chain(lines: Sequence[Expr]) -> tuple[Relation, Relation] | None:
    """Two inequalities about one thing, in the order in which they would be written as a chain."""
    match lines:
        case [Relation(op) as first, Relation(other) as second] if op[0] in "<>" and other[0] in "<>":
            if first.right is second.left and op[0] == other[0]:
                return first, second
            if first.left is second.left and op[0] != other[0]:
                return (first.swapped(), second) if op[0] == ">" else (second.swapped(), first)
    return None


@lru_cache(maxsize=2048)
def is_untidy(expr: Expr) -> bool:
    """Whether there is arithmetic to do or something to collect, beyond mere rearranging."""
    tidied = tidy(expr)
    return tidied is not expr and (_pieces(tidied) < _pieces(expr) or len(addends(tidied)) < len(addends(expr)))


def _pieces(expr: Expr) -> int:
    if isinstance(expr, Neg) and isinstance(expr.inner, Neg):
        return 1 + _pieces(expr.inner)
    if not expr.children or literal(expr) is not None:
        return 1
    return isinstance(expr, Call) + sum(map(_pieces, expr.children))


def without_substitutions(expr: Expr, case: Case) -> Relation:
    for substitution in reversed(case.substitutions):
        expr = substitute(expr, {substitution.symbol: substitution.meaning})
    return expr  # type: ignore[return-value]


@lru_cache(maxsize=4096)
def _split(side: Expr, x: Sym) -> tuple[Terms, Terms]:
    return split_terms(terms_of(side), x)
