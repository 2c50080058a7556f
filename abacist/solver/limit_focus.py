"""What a step of a limit works on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from abacist.solver.algebra.dominance import with_powers_unfolded
from abacist.solver.algebra.limit_laws import (
    Approach,
    Bounded,
    IndeterminateError,
    Tendency,
    by_laws,
    from_parts,
    is_infinite,
    is_number,
    is_zero,
    tendency,
)
from abacist.solver.algebra.normal import expand, rational, terms_of, tidy
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.signs import is_negative
from abacist.solver.algebra.terms import Monomial, build_term
from abacist.solver.algebra.trends import is_defined_along
from abacist.solver.focus import Focus
from abacist.solver.problem import Problem
from abacist.solver.state import Aside, Case, Reason
from abacist.solver.tree import (
    INFINITY,
    ONE,
    PI,
    ZERO,
    Call,
    Div,
    Expr,
    Limit,
    Rational,
    Sym,
    addends,
    literal,
    number,
    product,
    substitute,
    total,
    walk,
)

QUOTIENT_FORMS = ("0/0", "∞/∞")


def approaches(node: Limit, problem: Problem) -> list[Approach]:
    """From the left, from the right, or both. An n that tends to ∞ counts a sequence."""
    if is_infinite(node.point):
        whole = problem.number_set == "integer" or node.variable.name == "n"
        return [Approach(node.variable, node.point, -1 if node.point is INFINITY else 1, whole)]
    return [Approach(node.variable, node.point, side) for side in {"-": [-1], "+": [1], "": [-1, 1]}[node.side]]


def as_product(expr: Expr) -> tuple[Monomial, Rational]:
    """Its factors with their powers, and a number. A sum is one factor."""
    terms = terms_of(expr)
    return next(iter(terms.items())) if len(terms) == 1 else (((expr, 1),), 1)


def as_quotient(expr: Expr) -> tuple[Expr, Expr]:
    if isinstance(expr, Div):
        return expr.top, expr.bottom
    factors, coefficient = as_product(expr)
    below = tuple((base, -power) for base, power in factors if not isinstance(power, Expr) and power < 0)
    above = tuple((base, power) for base, power in factors if isinstance(power, Expr) or power > 0)
    return (
        (build_term(above, coefficient.numerator), build_term(below, coefficient.denominator)) if below else (expr, ONE)
    )


def swings(expr: Expr, at: Approach) -> bool:
    """Whether it stays bounded, but may have no limit."""
    try:
        return isinstance(by_laws(expr, at), Bounded)
    except IndeterminateError:
        return False


def split_off_swinging(expr: Expr, at: Approach) -> tuple[Expr, Expr]:
    """The factors that swing, and the rest. (-2)^n is (-1)^n times 2^n."""
    factors, coefficient = as_product(expr)
    swinging, rest, flips = list[Expr](), [number(coefficient)], list[Expr]()
    for base, power in with_powers_unfolded(factors):
        if isinstance(power, Expr) and is_negative(base):
            flips.append(power)
            rest.append(tidy(-base) ** power)
        else:
            factor = build_term(((base, power),))
            (swinging if swings(factor, at) else rest).append(factor)
    if flips:
        parts = linear_parts(count := expand(total(flips)), at.x)
        is_steady = at.x not in count.symbols or (parts and isinstance(step := literal(parts[0]), int) and not step % 2)
        (rest if is_steady else swinging).append((-ONE) ** (parts[1] if is_steady and parts else count))
    return tidy(product(swinging)), tidy(product(rest))


def without_whole_turns(node: Expr, n: Sym) -> Expr | None:
    """For whole n, cos(nπ) is (-1)^n, and sin(nπ + u) is (-1)^n·sin u."""
    if isinstance(node, Call) and node.name in ("sin", "cos"):
        for term in addends(expand(node.argument)):
            if isinstance(times := rational(term / (PI * n)), int):
                return tidy((-ONE) ** (n if times % 2 else ZERO) * Call(node.name, expand(node.argument - term)))
    return None


def are_alike(first: Tendency, second: Tendency) -> bool:
    return first == second or (is_number(first) and is_number(second) and is_zero(first - second))  # type: ignore[operator]


@dataclass
class Approaching(Focus):
    """One limit within a line. A branch's line replaces it, and two lines are its two sides."""

    kind = "limit"
    node: Limit

    def __post_init__(self) -> None:
        self.body, self.x, self.point = self.node.body, self.node.variable, self.node.point
        self.is_far = is_infinite(self.point)
        self.sides = approaches(self.node, self.problem)

    @property
    def subject(self) -> Expr:
        return self.node

    @cached_property
    def open_sides(self) -> list[Approach]:
        """Those on which the expression is defined."""
        return [side for side in self.sides if is_defined_along(self.node, side.path)]

    @cached_property
    def is_ready(self) -> bool:
        """There is nothing to choose if the laws settle it, or if the sides must be taken apart."""
        return self.open_sides == self.sides and not self.sides_differ and not isinstance(self.settled(self.body), Expr)

    @cached_property
    def sides_differ(self) -> bool:
        """Whether the two sides disagree about the whole, or about a part that the laws would need."""
        if len(self.sides) == 1:
            return False
        try:
            return not are_alike(*(by_laws(self.body, side) for side in self.sides))
        except IndeterminateError:
            return False

    @cached_property
    def form(self) -> str:
        return self.form_of(self.body)

    def form_of(self, expr: Expr) -> str:
        """Such as 0/0. Empty if it is no indeterminate form that has a name."""
        top, bottom = as_quotient(expr)
        forms = set()
        for side in self.sides:
            try:
                from_parts(expr if bottom is ONE else Div(top, bottom), side)
                forms.add("")
            except IndeterminateError as error:
                forms.add(error.form)
        return forms.pop() if len(forms) == 1 else ""

    def settled(self, expr: Expr) -> Tendency | None:
        """What the laws alone make of it, if every side agrees."""
        return self._agreed(by_laws, expr)

    def by_parts(self, expr: Expr) -> Tendency | None:
        return self._agreed(from_parts, expr)

    def tendency(self, expr: Expr) -> Tendency | None:
        return self._agreed(tendency, expr)

    def vanishes(self, expr: Expr) -> bool:
        found = self.tendency(expr)
        return found is not None and is_zero(found)

    def swings(self, expr: Expr) -> bool:
        return all(swings(expr, side) for side in self.sides)

    def of(self, body: Expr) -> Expr:
        """The same limit of something else. That of a constant is the constant."""
        return Limit(body, *self.node.args[1:]) if self.x in body.symbols else body

    def aside(self, reason: Reason, body: Expr) -> Aside:
        return Aside(reason, self._spliced(Case((Limit(body, *self.node.args[1:]),))))

    def noting_form(self, words: str) -> str:
        """A teacher names the form at the start, and not again while it stays the same."""
        is_first = self.node in walk(self.problem.expression) or self.form not in QUOTIENT_FORMS
        return f"It has the form {self.form}. {words}" if self.form and is_first else words

    def _agreed(self, law: Callable[[Expr, Approach], Tendency], expr: Expr) -> Tendency | None:
        try:
            first, *others = (law(expr, side) for side in self.sides)
        except IndeterminateError:
            return None
        return first if all(are_alike(first, other) for other in others) else None

    def _spliced(self, branch: Case) -> tuple[Expr, ...]:
        return tuple(substitute(line, {self.node: new}) for line in self.case.lines for new in branch.lines)
