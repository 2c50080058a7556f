"""Writing an expression in terms of one of its parts, as a substitution does."""

from abacist.solver.algebra.integers import exact_log
from abacist.solver.algebra.normal import add, expanded_terms, scaled, terms_of, tidy
from abacist.solver.algebra.terms import Terms, build, holds
from abacist.solver.tree import Add, Expr, Pow, Rational, Sym, literal, number, ratio, rewrite


def split_terms(terms: Terms, x: Sym) -> tuple[Terms, Terms]:
    """The terms with x, and those without."""
    inside = {monomial: value for monomial, value in terms.items() if any(holds(x, *factor) for factor in monomial)}
    return inside, {monomial: value for monomial, value in terms.items() if monomial not in inside}


def multiple_of(terms: Terms, unit: Terms) -> Rational | None:
    """k, if k times each term of `unit` is among `terms`."""
    ratios = {ratio(terms.get(monomial, 0), value) for monomial, value in unit.items()}
    return ratios.pop() or None if len(ratios) == 1 else None


def in_terms_of(expr: Expr, kernel: Expr, u: Expr, x: Sym) -> Expr:
    """Put u for the kernel, also where its powers and multiples appear. Any other x stays."""
    if isinstance(kernel, Pow) and x in kernel.exponent.symbols and x not in kernel.base.symbols:
        return tidy(rewrite(expr, lambda node: _as_power_of(node, kernel, u, x)))
    base, power = (kernel.base, literal(kernel.exponent)) if isinstance(kernel, Pow) else (kernel, 1)
    if power is None:
        base, power = kernel, 1
    varying, fixed = split_terms(terms_of(base), x)

    def raised(exponent: Rational) -> Expr | None:
        times = ratio(exponent, power)
        return u**times if times.denominator == 1 else None

    def change(node: Expr) -> Expr | None:
        if x not in node.symbols:
            return node
        if isinstance(node, Pow) and node.base is base and (exponent := literal(node.exponent)):
            return raised(exponent) or node
        if node is base:
            return raised(1) or node
        if isinstance(node, Add) and (whole := raised(1)) and (times := multiple_of(terms_of(node), varying)):
            rest = build(add([terms_of(node), scaled(varying, -times), scaled(fixed, -times)]))
            return number(times) * whole + rewrite(rest, change)
        return None

    return tidy(rewrite(expr, change))


def _as_power_of(node: Expr, kernel: Pow, u: Expr, x: Sym) -> Expr | None:
    """4^(x + 1) is 4u² when u is 2^x."""
    if not isinstance(node, Pow) or x in node.base.symbols or x not in node.exponent.symbols:
        return None
    bases = literal(node.base), literal(kernel.base)
    scale = 1 if node.base is kernel.base else None if None in bases else exact_log(*bases)  # type: ignore[arg-type]
    varying, fixed = split_terms(expanded_terms(node.exponent), x)
    unit, offset = split_terms(expanded_terms(kernel.exponent), x)
    times = multiple_of(varying, unit) if varying.keys() == unit.keys() else None
    if not scale or not times:
        return None
    return u ** ratio(times * scale) * node.base ** build(add([fixed, scaled(offset, -times)]))
