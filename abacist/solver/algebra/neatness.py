"""The neatest of the ways to write an expression."""

from contextlib import suppress
from functools import lru_cache

from abacist.solver.algebra.exact_values import in_sine_and_cosine
from abacist.solver.algebra.factoring import Factors, as_fraction, factorise
from abacist.solver.algebra.integers import prime_powers
from abacist.solver.algebra.normal import expand, rational, terms_of, tidy
from abacist.solver.algebra.terms import (
    as_tree,
)
from abacist.solver.tree import (
    LOGS,
    ONE,
    Add,
    Call,
    Div,
    Expr,
    Neg,
    Num,
    Pow,
    TooLargeError,
    addends,
    literal,
    log,
    number,
    rewrite,
    total,
    walk,
)


@lru_cache(maxsize=4096)
def weight(expr: Expr) -> float:
    """Roughly how much ink it takes."""
    return sum(
        1 + 0.1 * len(str(node.value)) if isinstance(node, Num) else _INK.get(type(node), 1) for node in walk(expr)
    )


_INK: dict[type, float] = {Add: 0.4, Neg: 0.3, Div: 0.6, Pow: 0.1, Call: 1.5}


@lru_cache(maxsize=4096)
def neatest(expr: Expr) -> Expr:
    """The form in which to give an answer."""
    if (value := rational(expr)) is not None:
        return number(value)
    forms = [plain := tidy(expr)]
    if plain.leaves < 2 or plain.leaves > 200:
        return plain
    with suppress(TooLargeError):
        forms.append(expand(plain))
        if not plain.symbols and not plain.kinds.isdisjoint(LOGS):
            forms.append(expand(rewrite(plain, _over_primes)))
        if "Div" in plain.kinds and "i" not in plain.kinds:
            forms += [_one_fraction(form) for form in forms[1:]]
        if not plain.kinds.isdisjoint(["tan", "cot", "sec", "csc"]) and plain.symbols:
            forms.append(expand(rewrite(plain, _in_sine_and_cosine)))
    return min(forms, key=lambda form: weight(form) * (0.8 if _is_one_fraction(form) else 1))


def _is_one_fraction(expr: Expr) -> bool:
    """With letters below the line, one fraction reads better than several."""
    size = expr.inner if isinstance(expr, Neg) else expr
    return isinstance(size, Div) and bool(size.bottom.symbols) and "Div" not in size.top.kinds


def _in_sine_and_cosine(node: Expr) -> Expr | None:
    return in_sine_and_cosine(node) if isinstance(node, Call) else None


def _one_fraction(expr: Expr) -> Expr:
    top, bottom = as_fraction(expr)
    if bottom.symbols or not bottom.kinds.isdisjoint(LOGS):
        lowest = factorise(top / bottom)
        above = {base: k for base, k in lowest.powers.items() if isinstance(k, Expr) or k > 0}
        below = {base: -k for base, k in lowest.powers.items() if base not in above}
        top, bottom = (
            Factors(lowest.coefficient.numerator, above).tree(),
            Factors(lowest.coefficient.denominator, below).tree(),
        )
        top = min(expand(top), top, key=weight)
        bottom = min(expand(bottom), bottom, key=weight)
    if isinstance(bottom, Add) and all(isinstance(term, Neg) for term in addends(top)):
        top, bottom = expand(-top), expand(-bottom)
    return top if bottom is ONE else -(top.inner / bottom) if isinstance(top, Neg) else top / bottom


def _over_primes(node: Expr) -> Expr | None:
    """ln 12 as 2 ln 2 + ln 3, so that logarithms of numbers can cancel."""
    if not (isinstance(node, Call) and node.name in LOGS and len(terms := terms_of(node.argument)) == 1):
        return None
    ((monomial, value),) = terms.items()
    if value <= 0 or any(literal(base) is None and base.children for base, _ in monomial):
        return None
    factors = [*((Num(prime), times) for prime, times in prime_powers(value).items()), *monomial]
    return total(as_tree(times) * log(base, node.base) for base, times in factors)
