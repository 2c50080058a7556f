"""Where an expression has a value: what it excludes, and what that shows about the signs of its parts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from abacist.solver.algebra.domains import non_zero, restrictions
from abacist.solver.algebra.exact_values import in_sine_and_cosine
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand, rational
from abacist.solver.algebra.polynomials import degree_in, quadratic_parts
from abacist.solver.algebra.precise import Point, accurate_value, constant_value
from abacist.solver.algebra.signs import is_never_negative, is_positive
from abacist.solver.algebra.written import factors_of, fully_factored
from abacist.solver.analysis.zeros import zeros
from abacist.solver.answers import InconclusiveError
from abacist.solver.conclusions.conditions import simplified
from abacist.solver.rules.expressions.base import worked
from abacist.solver.rules.expressions.goals import SIMPLIFY
from abacist.solver.state import Reason, say
from abacist.solver.tree import (
    TRIG,
    ZERO,
    Call,
    Div,
    Expr,
    Factorial,
    Pow,
    Relation,
    Sym,
    TooLargeError,
    UndefinedError,
    equation,
    literal,
    product,
    rewrite,
    walk,
)


def why_undefined(expr: Expr, is_complex: bool) -> Reason | None:
    """Why it has no value for any values of its letters, if that is plain. The square root of a negative has one."""
    for node in reversed(list(walk(expr))):  # inner parts first
        with suppress(TooLargeError, UndefinedError):  # a part that is too small to tell from zero decides nothing
            if isinstance(node, Div) and _is_zero(node.bottom):
                if node.bottom is ZERO:
                    return say("Division by zero is undefined")
                return say("The denominator {} is 0, and division by zero is undefined", node.bottom)
            if isinstance(node, Pow | Call | Factorial) and not node.symbols and (why := _why_not(node, is_complex)):
                return why
    return None


def _is_zero(expr: Expr) -> bool:
    if expr.symbols:
        return expand(expr) is ZERO
    point = Point(complex_allowed=True)
    return not point.value(expr) and (not point.is_blurred or expand(expr) is ZERO)


def _why_not(node: Expr, is_complex: bool) -> Reason | None:
    if isinstance(node, Pow) and _is_zero(node.base) and _is_zero(node.exponent):
        return say("0 to the power 0 is undefined")
    is_square_root = isinstance(node, Pow) and (power := rational(node.exponent)) and power.denominator == 2
    holds_complex = any(constant_value(child) is None for child in node.children)
    try:
        accurate_value(node, complex_allowed=bool(is_complex or is_square_root or holds_complex))
    except UndefinedError as error:
        words = "is not a real number" if "even root" in str(error) else "is undefined"
        return say(f"{{}} {words}, because {error}", node)
    return None


@lru_cache(maxsize=256)
def conditions_of(expr: Expr, is_complex: bool = False) -> tuple[Relation, ...]:
    """Its restrictions as a teacher notes them: √(8x³y²) needs x ≥ 0."""
    zero_powers = (node.base for node in walk(expr) if isinstance(node, Pow) and node.exponent is ZERO)
    found = [*restrictions(expr, is_complex), *(each for base in zero_powers for each in non_zero(base))]
    plain = simplified((part for each in found for part in _by_odd_factors(_in_sines(each))), is_complex)
    return tuple(merged(plain if is_complex else (part for each in plain for part in _as_values(each))))


def _in_sines(condition: Relation) -> Relation:
    """So that sec x ≠ 0 is seen to be always true, and cos(π/2 - x) ≠ 0 to be sin x ≠ 0."""
    if condition.kinds.isdisjoint(TRIG) or condition.right is not ZERO:
        return condition
    gap = rewrite(condition.difference, lambda node: in_sine_and_cosine(node) if isinstance(node, Call) else None)
    return Relation(condition.op, worked(gap, SIMPLIFY), ZERO)


def _by_odd_factors(condition: Relation) -> Iterator[Relation]:
    found = factors_of(condition.left)
    if condition.op[0] != ">" or condition.right is not ZERO or not all(type(k) is int for k in found.powers.values()):
        yield condition
        return
    odd = [base for base, k in found.powers.items() if k % 2 and not is_never_negative(base)]  # type: ignore[operator]
    if not odd and found.coefficient < 0:
        yield condition
        return
    if odd:
        yield Relation(condition.op if found.coefficient > 0 else condition.op.replace(">", "<"), product(odd), ZERO)
    if condition.op == ">":
        yield from (each for base in found.powers if base not in odd for each in non_zero(base))


def _as_values(condition: Relation) -> list[Relation]:
    """√x - 2 ≠ 0 as x ≠ 4, and x² + x + 1 ≠ 0 as nothing at all."""
    gap = condition.difference
    if isinstance(condition.left, Factorial) or _always_holds(condition):
        return []
    if condition.op != "!=" or len(gap.symbols) > 1 or isinstance(condition.left, Sym) or gap.kinds & TRIG:
        return [condition]
    (x,) = gap.symbols
    if (degree_in(gap, x) or 0) < 3 and "abs" not in gap.kinds:
        with suppress(InconclusiveError, ArithmeticError):
            values = [neatest(value) for value in zeros(gap, x, x) if constant_value(value) is not None]
            roots = [value for value in values if Point({x: constant_value(value)}).satisfies(equation(gap))]
            return [Relation("!=", x, value) for value in roots]
    return [condition]


def _always_holds(condition: Relation) -> bool:
    """As x² + x + 1 > 0 does, and x^n > 0 wherever x^n is defined."""
    if condition.op[0] != ">" or condition.right is not ZERO:
        return False
    if isinstance(condition.left, Pow) and condition.left.exponent.symbols:
        return True
    parts = quadratic_parts(condition.left, *condition.symbols) if len(condition.symbols) == 1 else None
    return parts is not None and is_positive(parts[0]) and is_positive(4 * parts[0] * parts[2] - parts[1] ** 2)


def merged(conditions: Iterable[Relation]) -> list[Relation]:
    """x ≥ 0 and x ≠ 0 as x > 0, and without a bound or an excluded value that another bound covers."""
    found = list(dict.fromkeys(conditions))
    found = list(
        dict.fromkeys(
            Relation(each.op[0], *each.children)
            if each.op[0] in "<>" and Relation("!=", *each.children) in found
            else each
            for each in found
        )
    )
    for each in list(found):
        if follows_from(each, others := [other for other in found if other is not each]):
            found = others
    return sorted(found, key=lambda each: (each.left.leaves, repr(each.left), literal(each.right) or 0))


def follows_from(condition: Relation, others: Sequence[Relation]) -> bool:
    """Whether the others plainly make it true, as a whole or factor by factor."""
    if any(_implies(other, condition) for other in others):
        return True
    if condition.op[0] != ">" or isinstance(condition.left, Sym):
        return False
    found, sign = fully_factored(condition.difference), 1

    def is_known(op: str, base: Expr) -> bool:
        if op != "<=" and _always_holds(Relation(">", base, ZERO)):
            return True
        return all(any(_implies(other, need) for other in others) for need in simplified([Relation(op, base, ZERO)]))

    for base, k in found.powers.items():
        if not isinstance(k, int) or (condition.op == ">" and not is_known("!=", base)):
            return False
        if k % 2 and not is_known(">=", base):
            if not is_known("<=", base):
                return False
            sign = -sign
    return sign * found.coefficient > 0


def _implies(bound: Relation, other: Relation) -> bool:
    """Whether a bound, such as x > 2, plainly makes another condition on the same thing true."""
    if bound is other:
        return True
    if bound.op[0] not in "<>" or other.op[0] not in (bound.op[0], "!") or bound.left is not other.left:
        return False
    if bound.right is other.right:
        return len(bound.op) == 1 or other.op == bound.op
    edges = Relation(bound.op[0], bound.right, other.right)
    return not edges.symbols and Point().satisfies(edges)


def non_negative_parts(expr: Expr) -> frozenset[Expr]:
    """What can't be negative wherever `conditions_of` holds."""
    found = (part for each in restrictions(expr) for part in (each, *_by_odd_factors(each)))
    return frozenset(each.left for each in found if each.op[0] == ">" and each.right is ZERO)
