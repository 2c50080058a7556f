"""What a step of calculus works on."""

from dataclasses import dataclass
from functools import cached_property

from abacist.solver.algebra.antiderivatives import look_up
from abacist.solver.algebra.normal import expand, terms_of, tidy
from abacist.solver.algebra.polynomials import linear_parts, split_coefficient
from abacist.solver.algebra.terms import build_term
from abacist.solver.focus import Focus, Line, is_untidy
from abacist.solver.state import Case
from abacist.solver.tree import (
    ONE,
    ZERO,
    Add,
    Derivative,
    Expr,
    Integral,
    Mul,
    Neg,
    Relation,
    Sym,
    addends,
    negated,
    product,
    substitute,
    total,
    walk,
)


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
        return super().after(branch)._replace(substitutions=self.case.substitutions[:-1])


@dataclass
class Integrated(Line):
    """The solution of a differential equation, which is still to be solved for y."""


@dataclass
class Entangled(Integrated):
    """The solution of a differential equation, in which y can't be got on its own. Only tidying is worth trying."""

    @property
    def is_ready(self) -> bool:
        return False


@dataclass
class Differential(Focus):
    """A differential equation, which is the last line. Any line before it is a result on the way."""

    kind = "ode"

    def __post_init__(self) -> None:
        *helpers, relation = (line for line in self.case.lines if isinstance(line, Relation))
        self.relation, self.helper = relation, helpers[0] if helpers else None
        self.x = self.problem.variable
        self.y = self.case.substitutions[-1].symbol if self.case.substitutions else self.problem.unknowns[0]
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
