"""Rewriting each side on its own."""

from collections.abc import Iterator

from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand, terms_of, tidy
from abacist.solver.algebra.polynomials import split_coefficient
from abacist.solver.algebra.precise import Point
from abacist.solver.algebra.terms import build_term, holds
from abacist.solver.focus import Line, Settled, is_untidy
from abacist.solver.rules.base import rule
from abacist.solver.state import Move, becomes, impossible, say
from abacist.solver.tree import ONE, ZERO, Add, Expr, Neg, Relation, Sym, UndefinedError, addends, product, total


@rule(
    {"2x + 3x - 4 = 6": "5x - 4 = 6", "2y + 4^2 = 64": "2y + 16 = 64"},
    inequalities=True,
    untidy=True,
    complex_numbers=True,
)
def simplify(at: Line) -> Iterator[Move]:
    """Do the arithmetic, and collect like terms."""
    if any(map(is_untidy, sides := at.relation.children)):
        collects = any(len(addends(tidy(side))) < len(addends(side)) and side.symbols for side in sides)
        reason = say("Combine like terms" if collects else "Simplify")
        yield becomes(reason, at.tidied(at.left, at.right), factor=ONE)


@rule(
    {"3(x - 2) = 2(x + 5)": "3x - 6 = 2x + 10", "5(9 - 2(x - 1)) = 4": "5(11 - 2x) = 4"},
    inequalities=True,
    untidy=True,
    complex_numbers=True,
)
def distribute(at: Line) -> Iterator[Move]:
    """a(b + c) = ab + ac, from the innermost brackets outwards."""
    terms = [term for side in at.relation.children for term in addends(side)]
    if not any(_brackets(term, at.x) for term in terms):
        return
    is_nested = any(
        _brackets(part, at.x) for term in terms for inner in _brackets(term, at.x) for part in inner.children
    )
    change = _open_inner_brackets if is_nested else _open_brackets
    left, right = (total(change(term, at.x) for term in addends(side)) for side in at.relation.children)
    is_product = any(len(_brackets(term, at.x)) > 1 for term in terms)
    words = "Simplify inside the brackets" if is_nested else "Multiply out" if is_product else "Distribute"
    makes_fractions = not at.problem.in_decimals and _count_fractions(left + right) > _count_fractions(
        at.relation.difference
    )
    yield becomes(say(words), Relation(at.op, left, right), factor=ONE, awkwardness=1.5 * makes_fractions)


def _brackets(term: Expr, x: Sym) -> list[Expr]:
    """The sums that a term multiplies by, with repeats, unless it has x in a denominator."""
    if x not in term.symbols or "Add" not in term.kinds or len(terms := terms_of(term)) != 1:
        return []
    (monomial,) = terms
    if any(x in base.symbols and not isinstance(power, Expr) and power < 0 for base, power in monomial):
        return []
    found = [(base, power) for base, power in monomial if isinstance(base, Add) and isinstance(power, int)]
    return [base for base, power in found if x in base.symbols for _ in range(min(power, 2))]


def _open_brackets(term: Expr, x: Sym) -> Expr:
    return expand(term) if _brackets(term, x) else term


def _open_inner_brackets(term: Expr, x: Sym) -> Expr:
    if not _brackets(term, x):
        return term
    ((monomial, value),) = terms_of(term).items()
    opened = tuple((expand(base) if isinstance(base, Add) else base, power) for base, power in monomial)
    return tidy(build_term(opened, value))


def _count_fractions(expr: Expr) -> int:
    if isinstance(expr, Add | Neg):
        return sum(map(_count_fractions, expr.children))
    return any(value.denominator > 1 for value in terms_of(expr).values())


@rule({"ax - cx = d for x": "(a - c)x = d"}, inequalities=True, complex_numbers=True)
def factor_out_unknown(at: Line) -> Iterator[Move]:
    """ax + bx = (a + b)x, where a and b are letters or surds."""
    varying, fixed = at.terms(at.left)
    shapes = {tuple(factor for factor in monomial if holds(at.x, *factor)) for monomial in varying}
    if len(varying) > 1 and len(shapes) == 1 and not fixed and at.x not in at.right.symbols:
        shared = build_term(shapes.pop())
        coefficient = tidy(total(split_coefficient(term, at.x)[0] for term in addends(at.left)))
        left = product([coefficient, shared])
        yield becomes(say("Factor out {}", shared), Relation(at.op, left, at.right), factor=ONE)


@rule({}, inequalities=True, untidy=True, complex_numbers=True)
def judge_statement(at: Settled) -> Iterator[Move]:
    """With the unknown gone, a line is true for every value or for none."""
    gap = tidy(at.relation.difference)
    if gap.symbols:
        return
    try:
        is_true = Point(complex_allowed=at.problem.is_complex).holds(Relation(at.op, gap, ZERO))
    except UndefinedError:
        is_true = False
    shown = Relation(at.op, *(neatest(side) if is_untidy(side) else side for side in at.relation.children))
    if not is_true:
        yield impossible(say("{} is false, so this gives no solution", shown))
    elif len(at.case.lines) > 1:
        yield becomes(say("{} is always true, so it tells us nothing new", shown))
    else:
        yield becomes(say("{} is always true", shown))
