"""Products and sums as they stand on the page.

`normal.tidy` goes to the end at once. A step of working does one thing, so it reads a term with these helpers, which
take each bracket, root and function as a factor of its own and look no further.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from abacist.solver.algebra.factoring import Factors, factorise
from abacist.solver.algebra.integers import checked
from abacist.solver.algebra.normal import expand, expanded_terms, rational
from abacist.solver.algebra.terms import Exponent, as_tree, build_term, order
from abacist.solver.tree import (
    IMAGINARY,
    LOGS,
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Mul,
    Neg,
    Num,
    Pow,
    Rational,
    Sym,
    literal,
    magnitude,
    negated,
    number,
    product,
    ratio,
    rewrite,
    total,
)


class Term(NamedTuple):
    """The factors above and below the line, in the order written, with the minus signs taken out."""

    sign: int
    top: tuple[Expr, ...]
    bottom: tuple[Expr, ...] = ()

    def tree(self) -> Expr:
        above, below = product(self.top), product(self.bottom)
        size = above if below is ONE else Div(above, below)
        return negated(size) if self.sign < 0 else size


@lru_cache(maxsize=8192)
def term_of(expr: Expr) -> Term:
    match expr:
        case Neg(inner):
            sign, top, bottom = term_of(inner)
            return Term(-sign, top, bottom)
        case Div(above, below):
            first, second = term_of(above), term_of(below)
            return Term(first.sign * second.sign, first.top + second.bottom, first.bottom + second.top)
        case Mul(factors):
            sign, top, bottom = 1, (), ()
            for part in map(term_of, factors):
                sign, top, bottom = sign * part.sign, top + part.top, bottom + part.bottom
            return Term(sign, top, bottom)
    return Term(1, (expr,))


def index_of(expr: Expr) -> int | None:
    """n, if it is written as an nth root."""
    match expr:
        case Pow(_, Div(top, Num(int(index)))) if top is ONE and index > 1:
            return index
    return None


def root(radicand: Expr, index: int) -> Expr:
    return radicand if index == 1 or radicand is ONE else Pow(radicand, Div(ONE, Num(index)))


def raised(base: Expr, exponent: Exponent) -> Expr:
    return base if exponent == 1 else Pow(base, as_tree(exponent))


def exponent_of(expr: Expr) -> Exponent:
    """An exponent worked out: a number if it is one, or else a collected sum."""
    return expand(expr) if (value := rational(expr)) is None else value


def base_and_exponent(factor: Expr) -> tuple[Expr, Exponent]:
    if not isinstance(factor, Pow):
        return factor, 1
    return factor.base, factor.exponent if (value := literal(factor.exponent)) is None else value


@lru_cache(maxsize=8192)
def factors_of(expr: Expr) -> Factors:
    """The numbers multiplied, and the exponents of like bases added. A root counts as a base."""
    sign, top, bottom = term_of(expr)
    coefficient: Rational = sign
    powers: dict[Expr, Exponent] = {}
    spellings: dict[object, Expr] = {}
    for factor, side in [*((factor, 1) for factor in top), *((factor, -1) for factor in bottom)]:
        if isinstance(factor, Num):
            coefficient = checked(coefficient * factor.value if side > 0 else ratio(coefficient, factor.value))
        else:
            base, exponent = (factor, 1) if index_of(factor) else base_and_exponent(factor)
            base = spellings.setdefault(unordered(base), base)
            powers[base] = add_exponents(powers.get(base, 0), exponent, side)
    return Factors(coefficient, {base: k for base, k in powers.items() if k != 0})


def unordered(factor: Expr) -> object:
    """The same for x + 1 and 1 + x."""
    is_sum = isinstance(factor, Add) and len(set(factor.children)) == len(factor.children)
    return frozenset(factor.children) if is_sum else factor


def add_exponents(first: Exponent, second: Exponent, sign: int = 1) -> Exponent:
    if first == 0 and sign > 0:
        return second
    if isinstance(first, Expr) or isinstance(second, Expr):
        return exponent_of(as_tree(first) + sign * as_tree(second))
    return ratio(first + sign * second)


def is_below(exponent: Exponent) -> bool:
    """Whether a power would be written below the line."""
    return not isinstance(exponent, Expr) and exponent < 0


def with_roots_undone(factors: Factors) -> Factors:
    """With (√5)² as 5."""
    parts = [number(factors.coefficient)]
    for base, k in factors.powers.items():
        index = index_of(base)
        if index and isinstance(k, int) and k >= index and not isinstance(base.children[0], Add):
            parts += [base.children[0]] * (k // index) + [base] * (k % index)
        else:
            parts.append(raised(base, k))
    return factors_of(product(parts))


def numeral(value: Rational, in_decimals: bool = False) -> Expr:
    """A decimal if those are in use and it ends, or else a fraction."""
    if in_decimals and not pow(10, value.denominator.bit_length(), value.denominator):
        return Neg(Num(magnitude(value))) if value < 0 else Num(value)
    return number(value)


def written(factors: Factors, in_decimals: bool = False) -> Expr:
    """A product in the usual order: the number, letters, roots, brackets and then functions."""
    if not factors.coefficient:
        return ZERO
    sign, top, bottom = term_of(numeral(factors.coefficient, in_decimals))
    for base, exponent in sorted(factors.powers.items(), key=_place_in_product):
        if isinstance(exponent, Expr) or exponent > 0:
            top += (raised(base, exponent),)
        else:
            bottom += (raised(base, -exponent),)
    if (
        bottom
        and any(isinstance(base, Call) and base.name in LOGS for base in factors.powers)
        and len(bottom) == 1
        and isinstance(bottom[0], Num)
    ):
        return product([Term(sign, top[:1], bottom).tree(), *top[1:]])  # (1/2)ln x, which can't be misread
    return Term(sign, top, bottom).tree()


def _place_in_product(power: tuple[Expr, Exponent]) -> tuple[float, str]:
    base, exponent = power
    if isinstance(base, Add):
        return 5.5, ""  # brackets keep the order that they had
    return (4, repr(base)) if isinstance(base, Num) and exponent != 1 else order(base)


def in_descending_order(terms: Iterable[Expr]) -> Expr:
    """A sum with its highest degree first. Numbers go before roots of numbers, and a real part before an imaginary."""
    ordered = sorted((term for term in terms if term is not ZERO), key=_place_in_sum)
    is_negative = [term_of(term).sign < 0 for term in ordered]
    if is_negative == [True, False] and "i" not in ordered[1].kinds:
        ordered.reverse()  # 5 - x, not -x + 5
    return total(ordered)


@lru_cache(maxsize=8192)
def _place_in_sum(term: Expr) -> tuple[object, ...]:
    powers = factors_of(term).powers
    degrees = {
        base: 1 if isinstance(k, Expr) else ratio(k, index_of(base) or 1)
        for base, k in powers.items()
        if base.symbols or isinstance(k, Expr)
    }
    letters = sorted((order(base), -degree) for base, degree in degrees.items())
    return IMAGINARY in powers, -sum(degrees.values()), letters, bool(powers)


def spliced(expr: Expr, changes: Mapping[Expr, Expr], enters: Callable[[Expr], Iterable[Expr]]) -> Expr:
    """Make some replacements among the children that `enters` gives, and leave no needless brackets or signs."""
    if expr in changes:
        return changes[expr]
    new = {child: after for child in enters(expr) if (after := spliced(child, changes, enters)) is not child}
    if not new:
        return expr
    if isinstance(expr, Neg):
        return negated(new[expr.inner])
    parts, sign = [], 1
    for place, arg in enumerate(expr.args):
        after = new.get(arg, arg) if isinstance(arg, Expr) else arg
        if after is arg:
            parts.append(arg)
            continue
        if isinstance(after, Neg) and _sheds_sign(expr, place, after):
            sign, after = -sign, after.inner
        if type(after) is type(expr) and isinstance(after, Add | Mul):
            parts += after.children
        elif not (after is ZERO and isinstance(expr, Add) and expr.symbols):
            parts.append(after)
    whole = total(parts) if isinstance(expr, Add) and len(parts) < 2 else type(expr)(*parts)
    return whole if sign > 0 else Neg(whole)


def _sheds_sign(parent: Expr, place: int, child: Expr) -> bool:
    """Whether a new minus sign is better in front of the whole. In 3(-2) it stays, for the step that multiplies."""
    if isinstance(parent, Div):
        return not place and not isinstance(parent.bottom, Neg)
    return isinstance(parent, Mul) and literal(child) is None


class Masks:
    """Letters that stand for the roots, functions and exponentials of an expression, which leaves a polynomial."""

    def __init__(self) -> None:
        self._letters: dict[Expr, Sym] = {}

    def hide(self, expr: Expr) -> Expr:
        return rewrite(expr, self._hidden)

    def reveal(self, expr: Expr) -> Expr:
        meanings: dict[Expr, Expr] = {letter: part for part, letter in self._letters.items()}

        def revealed(node: Expr) -> Expr | None:
            part = meanings.get(node.base) if isinstance(node, Pow) else None
            if isinstance(part, Pow) and part.exponent.symbols:
                return raised(part.base, exponent_of(part.exponent * node.children[1]))
            return meanings.get(node)

        return rewrite(expr, revealed)

    def _hidden(self, node: Expr) -> Expr | None:
        if isinstance(node, Num | Sym | Add | Neg | Mul | Div):
            return None
        if isinstance(node, Pow) and isinstance(literal(node.exponent), int):
            return None
        if not isinstance(node, Pow) or not node.exponent.symbols:
            return self._letter(node)
        terms = expanded_terms(node.exponent)
        if any(not isinstance(times, int) or (monomial and times < 0) for monomial, times in terms.items()):
            return self._letter(node)
        # 2^(2x + 1) is 2·(2^x)²
        bases = {m: self._letter(Pow(node.base, build_term(m))) if m else self.hide(node.base) for m in terms}
        return product(raised(bases[monomial], times) for monomial, times in terms.items())

    def _letter(self, part: Expr) -> Sym:
        return self._letters.setdefault(part, Sym(f"~{len(self._letters):03}"))


@lru_cache(maxsize=2048)
def fully_factored(expr: Expr) -> Factors:
    """Every bracket factored, with its roots and functions left as they are written."""
    masks = Masks()
    found = factorise(masks.hide(expr))
    parts = [masks.reveal(raised(base, exponent)) for base, exponent in found.powers.items()]
    return factors_of(product([number(found.coefficient), *parts]))


def multiplied_out(expr: Expr) -> Expr:
    """Every bracket opened, with its roots and functions left as they are written."""
    masks = Masks()
    return masks.reveal(expand(masks.hide(expr)))
