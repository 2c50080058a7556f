"""Factoring over the rationals, and common denominators."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from abacist.solver.algebra.integers import divisors, exact_root
from abacist.solver.algebra.normal import add, expand, expanded_terms, power, primitive, terms_of, tidy
from abacist.solver.algebra.polynomials import Dense, from_dense, long_division
from abacist.solver.algebra.terms import (
    Exponent,
    Monomial,
    Terms,
    as_tree,
    build,
    build_term,
    leading_coefficient,
    order,
)
from abacist.solver.tree import (
    ONE,
    Add,
    Call,
    Div,
    Expr,
    Neg,
    Num,
    Pow,
    Rational,
    TooLargeError,
    addends,
    literal,
    number,
    product,
    ratio,
    rewrite,
    total,
)

# SymPy's factoring runs in this process, so it is given only what it finishes at once.
_MAX_DEGREE, _MAX_TERMS, _MAX_GENERATORS, _MAX_BITS = 24, 60, 6, 128


@dataclass(frozen=True)
class Factors:
    coefficient: Rational
    powers: dict[Expr, Exponent]

    def tree(self) -> Expr:
        """Written as a product, which tidying would not always keep."""
        ordered = sorted(self.powers.items(), key=lambda factor: (type(factor[0]) is Add, order(factor[0])))
        top = [build_term((factor,)) for factor in ordered if isinstance(factor[1], Expr) or factor[1] > 0]
        bottom = [build_term(((base, -k),)) for base, k in ordered if not isinstance(k, Expr) and k < 0]
        above = product([Num(abs(self.coefficient.numerator)), *top])
        below = product([Num(self.coefficient.denominator), *bottom])
        size = above if below is ONE else Div(above, below)
        return Neg(size) if self.coefficient < 0 else size


def common_factor(terms: Terms) -> tuple[Monomial, Terms]:
    """The powers that every term shares, and what is left of the sum."""
    first, *others = [dict(monomial) for monomial in terms]
    shared: list[tuple[Expr, Exponent]] = []
    for base, exponent in first.items():
        exponents = [exponent, *(other.get(base, 0) for other in others)]
        numbers = [k for k in exponents if not isinstance(k, Expr)]
        if len(set(exponents)) == 1:
            shared.append((base, exponent))
        elif len(numbers) == len(exponents) and min(numbers) > 0:
            shared.append((base, min(numbers)))
    if not shared:
        return (), terms
    return tuple(shared), add(terms_of(build_term(_without(m, dict(shared)), value)) for m, value in terms.items())


def _without(monomial: Monomial, shared: dict[Expr, Exponent]) -> Monomial:
    rest = [(base, k - shared[base] if base in shared else k) for base, k in monomial if k != shared.get(base)]
    return tuple((base, k if isinstance(k, Expr) else ratio(k)) for base, k in rest)


@lru_cache(maxsize=2048)
def factorise(expr: Expr) -> Factors:
    """Each bracket is factored as far as it goes, with a positive leading term. Like factors cancel."""
    terms = terms_of(expr)
    if len(terms) > 1:
        return _factorise_sum(terms)
    if not terms:
        return Factors(0, {})
    ((monomial, coefficient),) = terms.items()
    parts = [Factors(coefficient, {})]
    for base, exponent in monomial:
        if type(base) is Add and type(exponent) is int:
            inner = factorise(base)
            raised = {b: k * exponent for b, k in inner.powers.items()}
            parts.append(
                Factors(power({(): inner.coefficient} if inner.coefficient else {}, exponent).get((), 0), raised)
            )
        else:
            parts.append(Factors(1, {base: exponent}))
    return _merged(parts)


def _merged(parts: list[Factors]) -> Factors:
    powers: dict[Expr, Exponent] = {}
    for part in parts:
        for base, exponent in part.powers.items():
            powers[base] = powers[base] + exponent if base in powers else exponent
    powers = {base: tidy(k) if isinstance(k, Expr) else ratio(k) for base, k in powers.items() if k != 0}
    return Factors(ratio(math.prod(part.coefficient for part in parts)), powers)


def _factorise_sum(terms: Terms) -> Factors:
    shared, rest = common_factor(terms)
    if not shared:
        rest = expanded_terms(build(terms))
        if len(rest) < 2:
            return factorise(build(rest))
        shared, rest = common_factor(rest)
    if shared:
        return _merged([factorise(build_term(shared)), factorise(build(rest))])
    common, rest = primitive(rest, leading_coefficient(rest))
    sign, pieces = _irreducible_pieces(rest)
    parts = [Factors(common * sign, {})]
    for piece in pieces:
        scale, piece = primitive(piece, leading_coefficient(piece))
        parts.append(Factors(scale, {} if piece == {(): 1} else {build(piece): 1}))
    return _merged(parts)


def _irreducible_pieces(terms: Terms) -> tuple[Rational, list[Terms]]:
    """Treats each root, function or exponential in a sum as a letter of its own."""
    generators, table = _as_table(terms)
    degree = max(map(sum, table))
    if degree < 2 or _is_prime(table) or _is_too_large(table):
        return 1, [terms]
    if len(generators) == 1:
        pieces = _factor_dense([table.get((k,), 0) for k in range(degree, -1, -1)])
        return 1, [terms_of(from_dense(piece, generators[0])) for piece in pieces]
    tables: list[dict[tuple[int, ...], Rational]]
    if len(generators) == 2 and all(sum(row) == degree for row in table):  # x² - xy - 6y² factors as x² - x - 6 does
        pieces = _factor_dense([table.get((k, degree - k), 0) for k in range(degree, -1, -1)])
        sign, tables = 1, [{(len(p) - 1 - k, k): value for k, value in enumerate(p)} for p in pieces]
    else:
        sign, tables = _factor_with_sympy(table)
    return sign, [
        add(terms_of(product([number(c), *map(pow, generators, row)])) for row, c in piece.items()) for piece in tables
    ]


def _as_table(terms: Terms) -> tuple[list[Expr], dict[tuple[int, ...], int]]:
    """The letters of a polynomial, and the coefficient of each product of their powers."""
    rows = [dict(map(_as_generator, monomial)) for monomial in terms]
    generators = list(dict.fromkeys(generator for row in rows for generator in row))
    keys = (tuple(row.get(g, 0) for g in generators) for row in rows)
    return generators, dict(zip(keys, map(int, terms.values()), strict=True))


def _is_too_large(table: dict[tuple[int, ...], int]) -> bool:
    count, degree = len(next(iter(table))), max(map(sum, table))
    return (
        len(table) > _MAX_TERMS
        or count > _MAX_GENERATORS
        or degree > _MAX_DEGREE // min(count, 2)
        or max(map(abs, table.values())).bit_length() > _MAX_BITS
    )


def is_irreducible(expr: Expr) -> bool:
    """Whether a sum is shown to have no factor but numbers. One that is too large to try is not."""
    if len(terms := expanded_terms(expr)) < 2 or list(factorise(expr).powers.values()) != [1]:
        return False
    table = _as_table(primitive(terms)[1])[1]
    return max(map(sum, table)) < 2 or _is_prime(table) or not _is_too_large(table)


def _as_generator(factor: tuple[Expr, Exponent]) -> tuple[Expr, int]:
    base, exponent = factor
    return (base, exponent) if type(exponent) is int and exponent > 0 else (Pow(base, as_tree(exponent)), 1)


def _is_prime(table: dict[tuple[int, ...], int]) -> bool:
    """Quick cases: a letter that appears in just one term, to the first power, or a sum of like powers and a number."""
    columns = list(zip(*table, strict=True))
    if any(sum(column) == 1 for column in columns):
        return True
    return len(table) > 2 and len(columns) > 1 and all(sum(map(bool, column)) == 1 for column in columns)


def rational_root(values: Dense) -> Rational | None:
    """The simplest rational root of a polynomial with whole coefficients and no root at zero."""
    if len(values) == 3:
        a, b, c = map(int, values)
        root = exact_root(b * b - 4 * a * c, 2) if b * b >= 4 * a * c else None
        return None if root is None else ratio(root - b, 2 * a)
    tops, bottoms = divisors(int(values[-1])), divisors(int(values[0]))
    if len(tops) * len(bottoms) > 5000:
        raise TooLargeError("too many candidates for a root")
    for top, bottom in ((sign * p, q) for q in bottoms for p in tops for sign in (1, -1)):
        if not sum(value * top ** (len(values) - 1 - k) * bottom**k for k, value in enumerate(values)):
            return ratio(top, bottom)
    return None


def _factor_dense(values: Dense) -> list[Dense]:
    if len(values) < 3:
        return [values]
    with suppress(TooLargeError):
        if (root := rational_root(values)) is not None:
            factor: Dense = [root.denominator, -root.numerator]
            return [factor, *_factor_dense(long_division(values, factor)[0])]
        if len(values) < 5:
            return [values]
    sign, tables = _factor_with_sympy({(k,): int(value) for k, value in enumerate(reversed(values)) if value})
    return [[sign], *([piece.get((k,), 0) for k in range(max(piece)[0], -1, -1)] for piece in tables)]


def _factor_with_sympy(table: dict[tuple[int, ...], int]) -> tuple[int, list[dict[tuple[int, ...], Rational]]]:
    from sympy import ZZ
    from sympy.polys.rings import PolyRing

    ring = PolyRing([f"g{index}" for index in range(len(next(iter(table))))], ZZ)
    sign, pieces = ring.from_dict(table).factor_list()
    return int(sign), [{row: int(c) for row, c in piece.items()} for piece, times in pieces for _ in range(times)]


def common_denominator(parts: list[Expr]) -> Factors:
    """The least common denominator of some terms."""
    powers: dict[Expr, Rational] = {}
    numbers = []
    for part in parts:
        for monomial, coefficient in terms_of(part).items():
            below = [(base, -k) for base, k in monomial if not isinstance(k, Expr) and k < 0]
            found = factorise(build_term(tuple(below), coefficient.denominator))
            numbers.append(abs(found.coefficient.numerator))
            for base, exponent in found.powers.items():
                if not isinstance(exponent, Expr) and exponent > 0:
                    powers[base] = max(exponent, powers.get(base, 0))
    return Factors(math.lcm(*numbers), dict(powers))


def cancelled_product(term: Expr, multiplier: Factors) -> Expr:
    """One term times a common denominator. Its numerator's brackets stay as they were."""
    parts = []
    for monomial, coefficient in terms_of(term).items():
        below = tuple((base, k) for base, k in monomial if not isinstance(k, Expr) and k < 0)
        above = build_term(tuple(factor for factor in monomial if factor not in below), coefficient)
        parts.append(tidy(above * _merged([factorise(build_term(below)), multiplier]).tree()))
    return total(parts)


@lru_cache(maxsize=2048)
def as_fraction(expr: Expr) -> tuple[Expr, Expr]:
    """One expanded numerator over one factored denominator. Fractions within fractions are cleared."""
    expr = rewrite(tidy(expr), _flattened_bracket)
    parts = list(addends(tidy(expr)))
    below = common_denominator(parts)
    return expand(total(cancelled_product(part, below) for part in parts)), below.tree()


def _flattened_bracket(node: Expr) -> Expr | None:
    if isinstance(node, Call) or (isinstance(node, Pow) and not isinstance(literal(node.exponent), int)):
        return node
    if type(node) is Add or not any(type(child) is Add and "Div" in child.kinds for child in node.children):
        return None
    return type(node)(
        *(
            Div(*as_fraction(child)) if type(child) is Add else rewrite(child, _flattened_bracket)
            for child in node.children
        )
    )


def cancel(expr: Expr) -> Expr:
    """A single fraction in lowest terms, factored."""
    return factorise(Div(*as_fraction(expr))).tree()
