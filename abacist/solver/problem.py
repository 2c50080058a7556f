"""What is being asked: trees, unknowns and a domain."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from abacist.solver.tree import (
    UNSTATED,
    Div,
    Expr,
    Num,
    Pow,
    Relation,
    Sym,
    fresh_symbol,
    literal,
    walk,
)

Task = Literal[
    "equations",
    "derivative",
    "integral",
    "ode",
    "ode_system",
    "evaluate",
    "simplify",
    "expand",
    "factor",
    "divide",
    "partial_fractions",
    "expand_log",
    "condense_log",
    "domain",
    "inverse_function",
    "critical_points",
    "limit",
    "sum",
    "converges",
    "series",
    "matrix",
    "matrix_inverse",
    "determinant",
    "row_reduce",
    "eigenvalues",
    "eigenvectors",
]
_KEEP_THEIR_DECIMALS = frozenset(
    ["evaluate", "simplify", "expand", "factor", "divide", "partial_fractions", "expand_log", "condense_log"]
)


class InitialValue(NamedTuple):
    order: int
    at: Expr
    value: Expr


class Rounding(NamedTuple):
    digits: int
    is_significant: bool  # figures, not decimal places


@dataclass(frozen=True)
class Problem:
    kind: Task
    clauses: tuple[tuple[Expr, ...], ...]  # joined by "or"; the parts of each are joined by "and"
    unknowns: tuple[Sym, ...]
    variable: Sym = UNSTATED  # of calculus
    interval: tuple[Relation, ...] = ()
    is_complex: bool = False
    initial_values: tuple[InitialValue, ...] = ()  # of a system, one for each unknown in turn
    at: Expr | None = None  # where a derivative is wanted, or the centre of a Taylor polynomial
    notes: tuple[str, ...] = ()
    values: tuple[tuple[Sym, Expr], ...] = ()  # to put in before evaluating
    positive: frozenset[Sym] = frozenset()  # letters that the text says are positive, or not negative
    function: str = ""  # the f of f(x) = …, or the y of y = …
    degree: int = 0  # of a Taylor polynomial
    asks_absolute: bool = False  # whether a series converges absolutely or conditionally
    asked: tuple[Sym, ...] = ()  # the unknowns to report, where that is not all of them
    number_set: Literal["", "rational", "integer"] = ""  # the only solutions that are wanted
    in_intervals: bool = False  # whether the answer is wanted in interval notation
    technique: str = ""  # the method that the text names, in lower case, such as "synthetic division"
    rounding: Rounding | None = None
    classify: bool = False  # whether each critical point is a maximum, a minimum or neither
    term_count: int = 0  # of the non-zero terms of a Taylor series, where that is given in place of `degree`

    @property
    def expression(self) -> Expr:
        """What a task other than solving works on."""
        return self.clauses[0][0]

    @cached_property
    def parts(self) -> list[Expr]:
        return [part for clause in self.clauses for part in clause]

    @cached_property
    def symbols(self) -> frozenset[Sym]:
        return frozenset(self.unknowns).union(*(part.symbols for part in self.parts))

    @cached_property
    def parameters(self) -> frozenset[Sym]:
        return self.symbols - {*self.unknowns, self.variable}

    @cached_property
    def counter(self) -> Sym:
        """The integer of a general solution."""
        return fresh_symbol(self.symbols, "nkm")

    @cached_property
    def in_decimals(self) -> bool:
        """Whether fractions that arise in the working are shown as decimals."""
        if self.kind in _KEEP_THEIR_DECIMALS:
            return False
        nodes = [node for part in self.parts for node in walk(part)]
        if not any(type(node) is Num and node.value.denominator > 1 for node in nodes):
            return False
        exponents = {node.exponent for node in nodes if isinstance(node, Pow)}
        return not any(isinstance(node, Div) and literal(node) and node not in exponents for node in nodes)

    def relations(self, clause: Iterable[Expr]) -> list[Relation]:
        """All that a solution of this clause must satisfy."""
        return [*(part for part in clause if isinstance(part, Relation)), *self.interval]
