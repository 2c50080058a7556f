"""What the next step works on. Looking at one thing at a time keeps the search from trying mere reorderings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import ClassVar

from abacist.solver.algebra.antiderivatives import look_up
from abacist.solver.algebra.factoring import neatest
from abacist.solver.algebra.kernels import split_terms
from abacist.solver.algebra.normal import expand, terms_of, tidy
from abacist.solver.algebra.polynomials import degree_in, linear_parts, split_coefficient
from abacist.solver.algebra.terms import Terms, build_term
from abacist.solver.problem import Problem
from abacist.solver.state import Case
from abacist.solver.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Derivative,
    Expr,
    Integral,
    Mul,
    Neg,
    Relation,
    Sym,
    addends,
    fresh_symbol,
    literal,
    negated,
    product,
    substitute,
    total,
    walk,
)


@dataclass
class Focus:
    """A whole case. Each kind of focus has its own rules."""

    kind: ClassVar[str]
    problem: Problem
    case: Case

    @property
    def subject(self) -> Expr:
        """What the networks look at."""
        return total(self.case.lines)

    @property
    def is_ready(self) -> bool:
        """False while tidying must come before most rules."""
        return True

    def after(self, branch: Case) -> Case:
        """The case once a move's branch has been put in."""
        case = self.case
        needs = [without_stand_ins(need, case) for need in branch.needs]
        return Case(
            self._spliced(branch),
            tuple(dict.fromkeys([*case.given, *(without_stand_ins(given, case) for given in branch.given)])),
            tuple(dict.fromkeys([*case.needs, *needs])),
            case.stand_ins + branch.stand_ins,
            case.is_boundary or branch.is_boundary,
            branch.is_closed,
            case.before_parts + branch.before_parts,
        )

    def fresh(self, letters: str = "uvwtspq") -> Sym:
        return fresh_symbol([*self.problem.symbols, *(stand_in.symbol for stand_in in self.case.stand_ins)], letters)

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
    has_company: bool = False  # it is one of several, so routine work may go faster

    def __post_init__(self) -> None:
        relation = self.case.lines[self.index]
        assert isinstance(relation, Relation)
        self.relation, self.op = relation, relation.op
        self.left, self.right = tidy(relation.left), tidy(relation.right)

    @property
    def subject(self) -> Expr:
        return self.relation

    @cached_property
    def is_ready(self) -> bool:
        return not is_untidy(self.relation.left) and not is_untidy(self.relation.right)

    @cached_property
    def difference(self) -> Expr:
        """Everything on the left, with no bracket opened."""
        return tidy(total([self.left, *(-term for term in addends(self.right))]))

    @cached_property
    def degree(self) -> int | None:
        """None unless both sides are polynomials in x."""
        left, right = degree_in(self.left, self.x), degree_in(self.right, self.x)
        return None if left is None or right is None else max(left, right)

    def terms(self, side: Expr) -> tuple[Terms, Terms]:
        return split_terms(terms_of(side), self.x)

    def tidied(self, left: Expr, right: Expr, op: str | None = None) -> Relation:
        left = tidy(left)
        return Relation(op or self.op, left, self.neat(right) if self.x not in right.symbols else tidy(right))

    def after(self, branch: Case) -> Case:
        case = super().after(branch)
        return case._replace(
            stand_ins=tuple(
                s
                for s in case.stand_ins
                if any(s.symbol in line.symbols for line in case.lines) or s is not case.stand_ins[-1]
            )
        )

    def _spliced(self, branch: Case) -> tuple[Expr, ...]:
        lines = self.case.lines
        return branch.lines if branch.is_boundary else (*lines[: self.index], *branch.lines, *lines[self.index + 1 :])


@dataclass
class SharedLine(Line):
    """An equation of a system with several unknowns in it. Only rules that never divide may work on it."""

    kind = "shared line"


@dataclass
class Settled(Line):
    """A line in which there is nothing left to solve for: a statement about numbers, or the value of a stand-in."""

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


@dataclass
class Operation(Focus):
    """One derivative or integral within a line. A branch's one line replaces it."""

    node: Derivative | Integral

    def __post_init__(self) -> None:
        self.x = self.node.variable

    @property
    def subject(self) -> Expr:
        return self.node


@dataclass
class Differentiating(Operation):
    kind = "derivative"

    def __post_init__(self) -> None:
        assert isinstance(self.node, Derivative)
        self.x, self.body, self.order = self.node.variable, self.node.body, self.node.order

    @cached_property
    def is_ready(self) -> bool:
        return not is_untidy(self.body)

    def _spliced(self, branch: Case) -> tuple[Expr, ...]:
        return tuple(_flat(line, self.node, branch.lines[0]) for line in self.case.lines)


@dataclass
class Integrating(Operation):
    kind = "integral"

    def __post_init__(self) -> None:
        self.x, self.body = self.node.variable, tidy(self.node.body)

    @cached_property
    def is_ready(self) -> bool:
        """There is no choice to make about what is in the table, or about a constant factor."""
        is_routine = all(look_up(term, self.x) for term in addends(self.body))
        return not is_routine and split_coefficient(self.body, self.x)[0] is ONE

    @property
    def line(self) -> Expr:
        return next(line for line in self.case.lines if self.node in walk(line))

    def _spliced(self, branch: Case) -> tuple[Expr, ...]:
        return tuple(spread(substitute(line, {self.node: branch.lines[0]})) for line in self.case.lines)


@dataclass
class Recurring(Focus):
    """An integral has come round again after integration by parts."""

    kind = "recurring"
    node: Integral

    def after(self, branch: Case) -> Case:
        return super().after(branch)._replace(before_parts=())


@dataclass
class Returning(Focus):
    """The latest substitution in an integral has done its work."""

    kind = "returning"

    def after(self, branch: Case) -> Case:
        return super().after(branch)._replace(stand_ins=self.case.stand_ins[:-1])


@dataclass
class Differential(Focus):
    """A differential equation, which is the last line. Any line before it is a result on the way."""

    kind = "ode"

    def __post_init__(self) -> None:
        *helpers, relation = (line for line in self.case.lines if isinstance(line, Relation))
        self.relation, self.helper = relation, helpers[0] if helpers else None
        self.x = self.problem.variable
        self.y = self.case.stand_ins[-1].symbol if self.case.stand_ins else self.problem.unknowns[0]
        self.orders = sorted({node.order for node in walk(relation) if isinstance(node, Derivative)})
        self.order = self.orders[-1]
        self.constants = [c for c in relation.symbols - self.problem.symbols if c.name[0] == "C"]

    def rate(self, order: int) -> Expr:
        return Derivative(self.y, self.x, order) if order else self.y

    def new_constant(self) -> Sym:
        return Sym(f"C{len(self.constants) + 1}")

    @cached_property
    def split(self) -> tuple[Expr, Expr] | None:
        """N and M, if the equation is N·D + M = 0, where D is its highest derivative."""
        mark = Sym("highest derivative")
        return linear_parts(substitute(self.relation.difference, {self.rate(self.order): mark}), mark)

    @cached_property
    def highest(self) -> Expr | None:
        """What the highest derivative equals."""
        if self.relation.left is self.rate(self.order) and self.relation.left not in walk(self.relation.right):
            return tidy(self.relation.right)
        return self.split and tidy(expand(-self.split[1]) / self.split[0])


def foci_of(case: Case, problem: Problem, has_company: bool) -> list[Focus]:
    """What to look at next in a case. Nothing, if it is finished."""
    if case.is_closed:
        return []
    if problem.kind != "equations" and ((foci := _calculus_foci(case, problem)) or problem.kind != "ode"):
        return foci
    unknowns = [*problem.unknowns, *(stand_in.symbol for stand_in in case.stand_ins)]
    has_company = has_company or (len(problem.unknowns) > 1)
    if (chain := as_chain(case.lines)) and _is_linear_chain(*chain, unknowns):
        return [Chain(problem, case, *chain)]
    shared = []
    for index, line in enumerate(case.lines):
        assert isinstance(line, Relation)
        match [x for x in unknowns if x in line.symbols]:
            case []:
                if not tidy(line.difference).symbols or problem.counter in line.symbols:
                    return [Settled(problem, case, index, unknowns[0])]
            case [x] if not is_solved(line, x):
                return [Line(problem, case, index, x, has_company)]
            case [x] if x not in problem.unknowns:
                return [Settled(problem, case, index, x)]
            case [x, _, *_] if line.op == "=":
                shared.append(SharedLine(problem, case, index, x))
            case [_, _, *_]:
                return [System(problem, case._replace(lines=()))]  # no rule handles an inequality in two unknowns
    return [] if _is_reduced(case, problem) else [System(problem, case), *shared]


def _calculus_foci(case: Case, problem: Problem) -> list[Focus]:
    nodes = [
        node for line in case.lines if not line.kinds.isdisjoint(("Derivative", "Integral")) for node in walk(line)
    ]
    integrals = [node for node in nodes if isinstance(node, Integral)]
    if case.stand_ins and case.stand_ins[-1].undo:
        integrals = [node for node in integrals if node.variable is case.stand_ins[-1].symbol]
        if not integrals:
            return [Returning(problem, case)]
    for integral, _ in case.before_parts:
        if isinstance(integral, Integral) and integral in integrals:
            return [Recurring(problem, case, integral)]
    if integrals:
        return [Integrating(problem, case, integrals[0])]
    if problem.kind == "ode":
        return [Differential(problem, case)] if nodes else []
    innermost = (node for node in nodes if isinstance(node, Derivative) and "Derivative" not in node.body.kinds)
    return [Differentiating(problem, case, node)] if (node := next(innermost, None)) else []


def as_chain(lines: Sequence[Expr]) -> tuple[Relation, Relation] | None:
    """Two inequalities about one thing, in the order in which they would be written as a chain."""
    match lines:
        case [Relation(op) as first, Relation(other) as second] if op[0] in "<>" and other[0] in "<>":
            if first.right is second.left and op[0] == other[0]:
                return first, second
            if first.left is second.left and op[0] != other[0]:
                return (first.swapped(), second) if op[0] == ">" else (second.swapped(), first)
    return None


def _is_linear_chain(first: Relation, second: Relation, unknowns: list[Sym]) -> bool:
    parts = linear_parts(first.right, unknowns[0]) if first.right is not unknowns[0] else None
    return bool(parts and literal(parts[0])) and (first.left.symbols | second.right.symbols).isdisjoint(unknowns)


def is_solved(line: Relation, x: Sym) -> bool:
    return line.left is x and x not in line.right.symbols and not is_untidy(line.right)


def _is_reduced(case: Case, problem: Problem) -> bool:
    """Each unknown is given at most once, and only in terms of later ones that are left free."""
    equations = [line for line in case.lines if isinstance(line, Relation) and line.op == "="]
    equations = [line for line in equations if not line.symbols.isdisjoint(problem.unknowns)]
    for line in equations:
        x = line.left
        if not isinstance(x, Sym) or x not in problem.unknowns or x in line.right.symbols:
            return False
        if sum(x in other.symbols for other in equations) > 1:
            return False
        for earlier in problem.unknowns[: problem.unknowns.index(x)]:
            parts = linear_parts(line.right, earlier) if earlier in line.right.symbols else None
            if parts and parts[0].symbols.isdisjoint(problem.unknowns):
                return False
    return True


@lru_cache(maxsize=8192)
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


def without_stand_ins(expr: Expr, case: Case) -> Relation:
    for stand_in in reversed(case.stand_ins):
        expr = substitute(expr, {stand_in.symbol: stand_in.meaning})
    return expr  # type: ignore[return-value]


def _flat(line: Expr, node: Expr, replacement: Expr) -> Expr:
    """Substitute without leaving needless brackets."""
    if line is node:
        return replacement
    if "Derivative" not in line.kinds:
        return line
    parts = [_flat(arg, node, replacement) if isinstance(arg, Expr) else arg for arg in line.args]
    if isinstance(line, Add):
        return total(parts)
    if isinstance(line, Neg):
        return negated(parts[0])
    return (ZERO if ZERO in parts else product(parts)) if isinstance(line, Mul) else type(line)(*parts)


def spread(line: Expr) -> Expr:
    """Tidy a line of integration, and multiply out any bracket that holds an integral."""
    if isinstance(line, Relation):
        return Relation(line.op, *(side if "Derivative" in side.kinds else spread(side) for side in line.children))
    parts: list[Expr] = []
    for monomial, value in terms_of(line).items():
        brackets = [base for base, power in monomial if isinstance(base, Add) and power == 1]
        bracket = next((base for base in brackets if "Integral" in base.kinds or len(monomial) == 1), None)
        outside = build_term(tuple(factor for factor in monomial if factor[0] is not bracket), value)
        parts += [spread(outside * term) for term in bracket.children] if bracket else [outside]
    return total(
        sorted(
            addends(tidy(total(parts))), key=lambda term: (_is_constant_of_integration(term), "Integral" in term.kinds)
        )
    )


def _is_constant_of_integration(term: Expr) -> bool:
    return isinstance(term, Sym) and term.name in ("C1", "C2", "C3", "C4")
