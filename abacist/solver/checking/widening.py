"""The steps that may rightly bring in false roots: squaring, clearing denominators, and joining logarithms."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from abacist.solver.algebra.factoring import as_fraction, factorise
from abacist.solver.algebra.precise import Point
from abacist.solver.checking.rearranging import scale_between
from abacist.solver.checking.statements import Statement, Values
from abacist.solver.tree import (
    INVERSE_TRIG,
    LOGS,
    TRIG,
    ZERO,
    Call,
    Expr,
    Pow,
    Relation,
    UndefinedError,
    literal,
    rewrite,
    walk,
)

_MOST_SIGNS = 5


def may_bring_in(before: Statement, after: Statement, values: Values, solutions: Sequence[Values]) -> bool:
    """Whether a sound step from one to the other could have made this point a solution. It keeps the `solutions`."""
    point = Point(dict(values), complex_allowed=True)
    true_now = [each for each in after.relations if after.with_clauses([[each]]).holds(values)]
    has_no_condition = any(all(each.op == "=" for each in clause) for clause in after.clauses)
    for clause in (each for each in before.clauses if all(before.counter not in part.symbols for part in each)):
        failing = [each for each in clause if not before.with_clauses([[each]]).holds(values)]
        is_kept = all(after.holds(each) for each in solutions if before.with_clauses([clause]).holds(each))
        if (
            any(each.op == "=" for each in clause) and has_no_condition
        ):  # a case's condition may be left until its roots are known
            failing = [each for each in failing if each.op == "="]
        if is_kept and all(_is_loosened(each, true_now, values, point) for each in failing):
            return True
    return False


def _is_loosened(relation: Relation, true_now: list[Relation], values: Values, point: Point) -> bool:
    if relation.op != "=":
        is_boundary = (
            any(each.op == "=" for each in true_now) and _is_defined(relation, point) and not point.gap(relation)
        )
        return is_boundary or not _is_defined(relation, Point(dict(values)))
    signed = _signed_parts(relation)
    if signed and any(_signed_parts(each) == signed and each.leaves <= relation.leaves for each in true_now):
        return not _is_defined(relation, Point(dict(values)))  # nothing has been squared or opened
    variants = [each for each in sign_variants(relation) if _is_defined(each, point)]
    if not variants or any(point.holds(each) for each in variants) or not relation.kinds.isdisjoint(INVERSE_TRIG):
        return True
    left, right = relation.children
    squared = Relation("=", left**2, right**2)
    # An identity may hide the squaring of a trigonometric equation, but a changed sign is not squaring.
    disguised = [
        each for each in true_now if each.kinds & TRIG and not scale_between(Relation("=", left, -right), each)
    ]
    if point.holds(squared) and (disguised or any(scale_between(squared, each) for each in true_now)):
        return True
    return any(_is_multiplied(relation, each, point) for each in true_now)


def _is_defined(relation: Relation, point: Point) -> bool:
    try:
        point.gap(relation)
    except UndefinedError:
        return False
    return True


def _is_multiplied(before: Relation, after: Relation, point: Point) -> bool:
    """Both sides by one factor, which is 0 at this point."""
    with suppress(ArithmeticError):
        if ZERO not in (*before.children, *after.children) and not any(map(point.value, after.children)):
            crossed = Relation("=", before.left * after.right, ZERO), Relation("=", before.right * after.left, ZERO)
            return bool(scale_between(*crossed)) and factors_of(before) <= factors_of(after)
    return False


def sign_variants(relation: Relation) -> Iterator[Relation]:
    """With each even root and each pair of bars taken with either sign, and logarithms taken of sizes."""
    signed = _signed_parts(relation)[:_MOST_SIGNS]
    for signs in product((1, -1), repeat=len(signed)):
        chosen = dict(zip(signed, signs, strict=True))

        def loosened(node: Expr, chosen: dict[Expr, int] = chosen) -> Expr | None:
            if node not in chosen and not (isinstance(node, Call) and node.name in LOGS):
                return None
            first, *others = (rewrite(child, loosened) for child in node.children)
            if isinstance(node, Pow):
                return chosen[node] * Pow(first, *others)
            assert isinstance(node, Call)
            return (
                chosen[node] * first
                if node in chosen
                else Call(node.name, *(Call("abs", each) for each in (first, *others)))
            )

        yield rewrite(relation, loosened)


def _signed_parts(relation: Relation) -> list[Expr]:
    return [node for node in dict.fromkeys(walk(relation)) if node.symbols and _has_two_signs(node)]


def _has_two_signs(node: Expr) -> bool:
    if isinstance(node, Pow):
        return (power := literal(node.exponent)) is not None and not power.denominator % 2
    return isinstance(node, Call) and node.name == "abs"


def factors_of(relation: Relation) -> set[Expr]:
    """The irreducible factors whose zeros are its roots."""
    return {base for base in factorise(as_fraction(relation.difference)[0]).powers if base.symbols}
