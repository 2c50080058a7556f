"""Side conditions, in the form in which a teacher would note them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from abacist.solver.algebra.domains import plainly_fails, plainly_holds, restrictions
from abacist.solver.algebra.factoring import as_fraction, factorise
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand, terms_of, tidy
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.precise import Point, Value
from abacist.solver.algebra.signs import is_negative, is_never_negative, is_positive
from abacist.solver.analysis.number_line import Cell, cells_of
from abacist.solver.analysis.zeros import turning_points
from abacist.solver.answers import InconclusiveError
from abacist.solver.tree import (
    MIRRORED,
    ONE,
    ZERO,
    Expr,
    Relation,
    Sym,
    TooLargeError,
    UndefinedError,
    addends,
    fresh_symbol,
)


def simplified(conditions: Iterable[Relation], is_complex: bool = False) -> list[Relation]:
    """Without repeats or the obvious, and solved where they are linear."""
    found = []
    for condition in conditions:
        parts = [condition]
        with suppress(ArithmeticError):
            parts = [_solved(part) for part in _factor_by_factor(condition) if is_complex or not plainly_holds(part)]
        found += [part for part in parts if part.symbols]
    return list(dict.fromkeys(found))


def _factor_by_factor(condition: Relation) -> list[Relation]:
    if condition.op == ">" and condition.right is ZERO and condition.left.args[0] == "abs":
        condition = Relation("!=", condition.left.children[0], ZERO)
    if condition.op != "!=" and "Div" not in condition.kinds:
        return [condition]
    top, bottom = as_fraction(condition.difference)
    if condition.op != "!=":
        if top.symbols or not bottom.symbols or condition.op == "=" or top is ZERO:
            return [condition]
        return [Relation((condition.op if is_positive(top) else MIRRORED[condition.op])[0], bottom, ZERO)]
    return [Relation("!=", base, ZERO) for base in factorise(top).powers]


def _solved(condition: Relation) -> Relation:
    gap = tidy(condition.difference)
    # Beside other letters, a constant of integration is not the thing to solve for.
    letters = {x for x in gap.symbols if not re.fullmatch(r"C\d+", x.name)} or gap.symbols
    for x in sorted(letters, key=lambda symbol: symbol.name) if len(terms_of(gap)) < 3 or len(gap.symbols) == 1 else ():
        if (parts := linear_parts(gap, x)) and (is_positive(parts[0]) or is_negative(parts[0])):
            return Relation(
                condition.op if is_positive(parts[0]) else MIRRORED[condition.op], x, neatest(-parts[1] / parts[0])
            )
    return Relation(condition.op, neatest(condition.left), neatest(condition.right))


def combined(conditions: Iterable[Relation], is_complex: bool = False) -> list[Relation] | None:
    """As `simplified`, with those on one letter joined into its range. None if they provably can't all hold."""
    conditions = list(dict.fromkeys(conditions))
    if any(_never_holds(condition, is_complex) for condition in conditions):
        return None
    found = simplified(conditions, is_complex)
    found = [each for each in found if is_complex or not plainly_holds(_by_dominant_root(each))]
    for x in dict.fromkeys(x for each in found if each.op != "!=" and len(each.symbols) == 1 for x in each.symbols):
        own = [condition for condition in found if condition.symbols == {x}]
        if len(own) > 1 or own[0].left is not x:
            with suppress(InconclusiveError, ArithmeticError):
                if (bounds := _range(own, x)) is None:
                    return None
                found = [*bounds, *(condition for condition in found if condition not in own)]
    return found


def possible(conditions: Iterable[Relation]) -> list[Relation]:
    """As `combined`, for an answer that is worth nothing if its conditions can't hold."""
    if (found := combined(conditions)) is None:
        raise InconclusiveError("the conditions of the answer contradict each other")
    return found


def _never_holds(condition: Relation, is_complex: bool) -> bool:
    try:
        gap = expand(condition.difference)
    except UndefinedError:
        return True
    except TooLargeError:
        return False
    if not gap.symbols:
        return not Point(complex_allowed=is_complex).satisfies(Relation(condition.op, gap, ZERO))
    if is_complex:
        return False
    return plainly_fails(condition) or plainly_fails(_by_dominant_root(condition))


def _by_dominant_root(condition: Relation) -> Relation:
    """p + q√r has the sign of q, if the square of that term is the larger."""
    gap = expand(condition.difference) if "Pow" in condition.kinds and condition.leaves < 40 else ZERO
    for term in addends(gap) if condition.op != "=" and len(addends(gap)) > 1 else ():
        sign = ONE if is_never_negative(term) else -ONE if is_never_negative(tidy(-term)) else None
        if sign and is_positive(expand(term**2 - expand(gap - term) ** 2)):
            return Relation(condition.op, sign, ZERO)
    return condition


def _range(conditions: list[Relation], x: Sym) -> list[Relation] | None:
    """The ends and holes of the one interval on which they hold. Several intervals are left as they were stated."""
    points = turning_points(conditions, x, fresh_symbol([x], "nk"))
    if any(point.symbols or "Root" in point.kinds for point in points):
        return conditions
    cells = cells_of(points, x, [conditions])
    holding = [index for index, cell in enumerate(cells) if cell.holds]
    if not holding:
        return None
    run = cells[holding[0] : holding[-1] + 1]
    if any(not cell.holds and not cell.is_point for cell in run):
        return conditions
    return [*bounds_of(run, x), *(Relation("!=", x, cell.low) for cell in run if not cell.holds)]


def bounds_of(run: Sequence[Cell], x: Sym) -> list[Relation]:
    """That x lies within these neighbouring cells."""
    first, last = run[0], run[-1]
    if first is last and first.is_point:
        return [Relation("=", x, first.low)]
    low = [Relation(">=" if first.is_point else ">", x, first.low)] if first.low else []
    return low + ([Relation("<=" if last.is_point else "<", x, last.high)] if last.high else [])


def sufficient(
    known: Sequence[Relation], options: Iterable[Relation], trials: Sequence[tuple[dict[Sym, Value], bool]]
) -> list[Relation] | None:
    """The known conditions, and as few options as will rule out every trial that failed, but not all that passed."""
    chosen, options = list(known), list(options)
    left = [(point, passed) for values, passed in trials if (point := Point(values)).satisfies(*known)]
    while not all(passed for _, passed in left):
        kept = {option: [trial for trial in left if trial[0].satisfies(option)] for option in options}
        passes = {option: sum(passed for _, passed in rest) for option, rest in kept.items()}
        failures = sum(not passed for _, passed in left)
        helpful = [option for option in options if passes[option] and len(kept[option]) - passes[option] < failures]
        if not helpful:
            return None
        chosen.append(best := max(helpful, key=lambda option: (passes[option], -len(kept[option]), -option.leaves)))
        left = kept[best]
    return chosen if left else None


def on_letters(expr: Expr, letters: frozenset[Sym]) -> list[Relation]:
    """What a formula needs of the letters in order to have a value at all, such as a ≠ 0."""
    return simplified(limit for limit in restrictions(expr) if limit.symbols <= letters)


def sign_options(exprs: Iterable[Expr], ops: Sequence[str] = (">", "<")) -> list[Relation]:
    return simplified(Relation(op, expr, ZERO) for expr in dict.fromkeys(exprs) for op in ops)
