"""Seeing an expression as a polynomial in something, and arithmetic on polynomials with rational coefficients."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

from abacist.solver.algebra.normal import expand, expanded_terms, rational, terms_of, tidy
from abacist.solver.algebra.terms import Terms, build, build_term, holds
from abacist.solver.tree import (
    ONE,
    ZERO,
    Call,
    Expr,
    Pow,
    Rational,
    Sym,
    TooLargeError,
    literal,
    number,
    ratio,
    substitute,
    total,
    walk,
)

Dense: TypeAlias = list[Rational]  # coefficients, from the highest power down

MAX_DENSE_DEGREE = 200


@lru_cache(maxsize=2048)
def coefficients(expr: Expr, x: Sym) -> dict[int, Expr] | None:
    """The non-zero coefficient of each power of x, if it is a polynomial in x."""
    by_degree: dict[int, Terms] = defaultdict(dict)
    try:
        terms = expanded_terms(expr)
    except TooLargeError:
        return None
    for monomial, value in terms.items():
        inside = [factor for factor in monomial if holds(x, *factor)]
        base, degree = inside[0] if inside else (x, 0)
        if len(inside) > 1 or base is not x or not isinstance(degree, int) or degree < 0:
            return None
        by_degree[degree][tuple(factor for factor in monomial if factor not in inside)] = value
    return {degree: build(terms) for degree, terms in by_degree.items()}


@lru_cache(maxsize=4096)
def degree_in(expr: Expr, x: Sym) -> int | None:
    found = coefficients(expr, x)
    return None if found is None else max(found, default=0)


def linear_parts(expr: Expr, x: Sym) -> tuple[Expr, Expr] | None:
    """a and b, if it is ax + b with a non-zero."""
    found = coefficients(expr, x)
    return (found[1], found.get(0, ZERO)) if found and max(found) == 1 else None


def quadratic_parts(expr: Expr, x: Sym) -> tuple[Expr, Expr, Expr] | None:
    found = coefficients(expr, x)
    return (found[2], found.get(1, ZERO), found.get(0, ZERO)) if found and max(found) == 2 else None


@lru_cache(maxsize=4096)
def split_coefficient(expr: Expr, *symbols: Sym) -> tuple[Expr, Expr]:
    """A product as the part without these symbols and the part with them."""
    terms = terms_of(expr)
    if len(terms) != 1:
        return ONE, tidy(expr)
    ((monomial, value),) = terms.items()
    inside = tuple(factor for factor in monomial if any(holds(x, *factor) for x in symbols))
    return build_term(tuple(factor for factor in monomial if factor not in inside), value), build_term(inside)


def dense(expr: Expr, x: Sym) -> Dense | None:
    found = coefficients(expr, x)
    if found is None or max(found, default=0) > MAX_DENSE_DEGREE:
        return None
    values = [rational(found.get(degree, ZERO)) for degree in range(max(found, default=0), -1, -1)]
    return None if None in values else [value for value in values if value is not None]


def from_dense(values: Dense, x: Expr) -> Expr:
    return tidy(total(number(value) * x**degree for degree, value in enumerate(reversed(values)) if value))


def long_division(top: Dense, bottom: Dense) -> tuple[Dense, Dense]:
    """The quotient and the remainder."""
    quotient, rest = [], list(top)
    while len(rest) >= len(bottom):
        quotient.append(times := ratio(rest[0], bottom[0]))
        rest = [a - times * b for a, b in zip(rest[1:], bottom[1:], strict=False)] + rest[len(bottom) :]
    return quotient, rest


def solve_linear(equations: list[Expr], unknowns: list[Sym]) -> dict[Sym, Expr] | None:
    """Values that make each of these linear expressions zero, if they fix every unknown."""
    solved: dict[Sym, Expr] = {}
    rest = [expand(expr) for expr in equations]
    for unknown in unknowns:
        parts = next(filter(None, (linear_parts(expr, unknown) for expr in rest)), None)
        if parts is None:
            return None
        change = {unknown: expand(-parts[1] / parts[0])}
        solved = {symbol: expand(substitute(value, change)) for symbol, value in solved.items()} | change
        rest = [expand(substitute(expr, change)) for expr in rest]
    return solved


def is_rational_in(expr: Expr, symbols: Iterable[Sym]) -> bool:
    """Whether the symbols are only added, multiplied, divided and raised to whole powers."""
    return not any(
        not node.symbols.isdisjoint(symbols) and (isinstance(node, Call) or not isinstance(literal(node.exponent), int))
        for node in walk(expr)
        if isinstance(node, Call | Pow)
    )
