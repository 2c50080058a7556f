"""Rewriting that shows which part of an expression matters when x is large."""

from collections import defaultdict

from abacist.solver.algebra.normal import expand, rational, terms_of, tidy
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.terms import Monomial, build_term
from abacist.solver.tree import (
    Add,
    Binomial,
    Call,
    Div,
    Expr,
    Factorial,
    Mul,
    Neg,
    Pow,
    Rational,
    Sym,
    addends,
    literal,
    negated,
    number,
    product,
    rewrite,
    substitute,
    total,
    walk,
)

_MAX_FACTORIAL_GAP = 12


def order_in(expr: Expr, x: Sym) -> Rational:
    """The highest power of x, counting roots. Any other function of x counts as 0."""
    match expr:
        case Add(terms):
            return max(order_in(term, x) for term in terms)
        case Mul(factors):
            return sum(order_in(factor, x) for factor in factors)
        case Div(top, bottom):
            return order_in(top, x) - order_in(bottom, x)
        case Neg(inner) | Call("abs", inner):
            return order_in(inner, x)
        case Pow(base, exponent) if power := rational(exponent):
            return power * order_in(base, x)
    return int(expr is x)


def divided_by_power(expr: Expr, x: Sym, power: Rational, sign: int) -> Expr:
    """expr/x^power, with the division carried into each term, bracket and root. `sign` is the sign of x."""
    return total(_divided_term(term, x, power, sign) for term in addends(tidy(expr)))


def _divided_term(term: Expr, x: Sym, power: Rational, sign: int) -> Expr:
    factors: list[Expr] = []
    for monomial, coefficient in terms_of(term).items():
        factors.append(number(coefficient))
        for base, exponent in monomial:
            if isinstance(base, Add) and not isinstance(exponent, Expr) and (inner := order_in(base, x)):
                outside = (sign * x) ** (inner * exponent) if not exponent.denominator % 2 else x ** (inner * exponent)
                inside = divided_by_power(base, x, inner, sign)
                is_flipped = sign < 0 and not exponent.denominator % 2 and inner.numerator % 2
                factors += [outside, (expand(-inside) if is_flipped else inside) ** exponent]
            else:
                factors.append(build_term(((base, exponent),)))
    divisor = (sign * x if not power.denominator % 2 else x) ** power
    return tidy(product(factors) / divisor)


def with_factorials_cancelled(expr: Expr) -> Expr:
    """(n + 2)!/n! as (n + 1)(n + 2). Binomial coefficients are written with factorials first."""
    expr = rewrite(expr, _as_factorials)
    families: dict[Expr, list[Factorial]] = defaultdict(list)
    for node in dict.fromkeys(node for node in walk(expr) if isinstance(node, Factorial)):
        families[expand(node.inner - _whole_part(node))].append(node)
    changes = {}
    for stem, nodes in families.items():
        least = min(map(_whole_part, nodes))
        for node in (node for node in nodes if _whole_part(node) - least <= _MAX_FACTORIAL_GAP):
            above = [expand(stem + k) for k in range(_whole_part(node), least, -1)]
            changes[node] = product([*above, Factorial(expand(stem + least))])
    return tidy(substitute(expr, changes))


def _whole_part(node: Factorial) -> int:
    return int(terms_of(expand(node.inner)).get((), 0) // 1)


def _as_factorials(node: Expr) -> Expr | None:
    if not isinstance(node, Binomial):
        return None
    return Factorial(node.top) / (Factorial(node.bottom) * Factorial(expand(node.top + negated(node.bottom))))


def ratio_of_terms(term: Expr, n: Sym) -> Expr:
    """The next term of a sequence over this one, with powers and factorials cancelled."""
    return with_bases_joined(with_factorials_cancelled(substitute(term, {n: n + 1}) / term), n)


def with_bases_joined(term: Expr, x: Sym) -> Expr:
    """3·2^(x + 1)/5^x as 6·(2/5)^x, and (x + 1)^x/x^x as ((x + 1)/x)^x."""
    if len(terms := terms_of(term)) != 1:
        return tidy(term)
    ((monomial, coefficient),) = terms.items()
    bases, rest = [], [number(coefficient)]
    for base, exponent in with_powers_unfolded(monomial):
        parts = linear_parts(exponent, x) if isinstance(exponent, Expr) else None
        if parts and literal(parts[0]):
            bases.append(base ** parts[0])
            rest.append(base ** parts[1])
        else:
            rest.append(build_term(((base, exponent),)))
    return tidy(product(rest) * tidy(product(bases)) ** x)


def with_powers_unfolded(monomial: Monomial) -> Monomial:
    """Tidying keeps 1/(-2)^x as a power of a power."""
    return tuple(
        (base.base, tidy(base.exponent * power)) if isinstance(base, Pow) and isinstance(power, int) else (base, power)
        for base, power in monomial
    )
