"""What a step works on when the task is to rewrite an expression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from abacist.solver.algebra.factoring import Factors
from abacist.solver.algebra.precise import Point
from abacist.solver.algebra.signs import is_never_negative
from abacist.solver.algebra.written import numeral, written
from abacist.solver.focus import Focus
from abacist.solver.state import Move
from abacist.solver.tree import UNSTATED, ZERO, Call, Expr, Rational, Relation, Sym, substitute


class Setting(NamedTuple):
    """What the problem as a whole tells each rule."""

    in_decimals: bool = False
    in_exponents: bool = False  # it writes x^(3/2), and so should the answer
    rationalises: bool = False  # even where the root below the line has a letter in it
    joins_brackets: bool = False  # it is about powers of brackets, which need not be multiplied out
    adds_fractions: bool = False  # it is a sum of fractions, so the answer should be one fraction
    non_negative: frozenset[Expr] = frozenset()
    variable: Sym = UNSTATED
    typical: tuple[tuple[Sym, Rational], ...] = ()  # a point of the domain, at which new logarithms must have a value

    def number(self, value: Rational) -> Expr:
        return numeral(value, self.in_decimals)

    def product(self, factors: Factors) -> Expr:
        return written(factors, self.in_decimals)

    def is_typically_negative(self, expr: Expr) -> bool:
        return Point(dict(self.typical)).satisfies(Relation("<", expr, ZERO))

    def is_non_negative(self, expr: Expr) -> bool:
        return is_never_negative(substitute(expr, {known: Call("abs", known) for known in self.non_negative}))


@dataclass
class Expression(Focus):
    """The one line of a case, with the moves that a teacher would think of next, by the name of their rule."""

    kind = "expression"
    offers: Mapping[str, Sequence[Move]]
