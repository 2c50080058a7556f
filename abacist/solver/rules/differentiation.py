"""Derivatives."""

from collections.abc import Iterator

from abacist.solver.algebra.derivatives import derivative, outer_derivative
from abacist.solver.algebra.neatness import neatest, weight
from abacist.solver.algebra.normal import expand, terms_of, tidy
from abacist.solver.algebra.polynomials import degree_in, split_coefficient
from abacist.solver.algebra.terms import as_tree, build_term
from abacist.solver.calculus_focus import Differentiating
from abacist.solver.rules.base import rule
from abacist.solver.state import Move, becomes, say
from abacist.solver.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Integral,
    Pow,
    Sym,
    addends,
    ln,
    negated,
    product,
    substitute,
    total,
)


def _d(expr: Expr, x: Sym) -> Expr:
    return Derivative(expr, x, 1)


def _is_basic(expr: Expr, x: Sym) -> bool:
    """A constant, or a constant times a power or a function of plain x."""
    core = split_coefficient(expr, x)[1]
    core = core.bottom if isinstance(core, Div) and core.top is ONE and _is_power(core.bottom, x) else core
    return (
        x not in core.symbols
        or (core.leaves < 6 and degree_in(core, x) == 1)
        or (outer_derivative(core, x) or (ONE, ONE))[1] is x
    )


def _is_power(expr: Expr, x: Sym) -> bool:
    return expr is x or (isinstance(expr, Pow) and expr.base is x and x not in expr.exponent.symbols)


def _factors(at: Differentiating) -> tuple[Expr, list[Expr], list[Expr]]:
    """The constant, the factors above the line and the factors below it. Nothing, for a sum or a higher order."""
    coefficient, core = split_coefficient(at.body, at.x)
    if at.order > 1 or len(terms := terms_of(core)) != 1 or _is_basic(core, at.x):
        return ONE, [], []
    (monomial,) = terms
    below = [(base, -k) for base, k in monomial if not isinstance(k, Expr) and k < 0]
    above = [(base, k) for base, k in monomial if isinstance(k, Expr) or k > 0]
    return coefficient, [build_term((factor,)) for factor in above], [build_term((factor,)) for factor in below]


@rule({"d^2/dx^2 (x^3)": "d/dx (d/dx (x³))"})
def one_order_at_a_time(at: Differentiating) -> Iterator[Move]:
    """A higher derivative is the derivative of the one before."""
    if at.order > 1:
        yield becomes(say("Differentiate once, and then again"), Derivative(_d(at.body, at.x), at.x, at.order - 1))


@rule({"d/dx (x*x^2)": "d/dx (x³)", "d/dx ((x^2 + 1)/x)": "d/dx (x + 1/x)"}, untidy=True)
def simplify_first(at: Differentiating) -> Iterator[Move]:
    """What is simpler is easier to differentiate."""
    if not at.is_ready:
        yield becomes(say("Simplify"), Derivative(min(tidy(at.body), neatest(at.body), key=weight), at.x, at.order))
    elif (
        not isinstance(at.body, Add)
        and 1 < len(terms := addends(expand(at.body))) < 6
        and all(_is_basic(t, at.x) for t in terms)
    ):
        is_bracket = isinstance(split_coefficient(at.body, at.x)[1], Pow)
        yield becomes(
            say("Write it as separate terms"), Derivative(total(terms), at.x, at.order), awkwardness=3.0 * is_bracket
        )


@rule({"d/dx (x^2)": "2x", "d/dx (3sin(x))": "3cos(x)"})
def basic_derivative(at: Differentiating) -> Iterator[Move]:
    """The power rule and the table."""
    if at.order == 1 and _is_basic(at.body, at.x):
        core = split_coefficient(at.body, at.x)[1]
        if at.x not in core.symbols:
            reason = say("The derivative of a constant is 0")
        elif core is not at.x and _is_power(core.bottom if isinstance(core, Div) else core, at.x):
            reason = say("Use the power rule on {}", at.body)
        else:
            reason = say("The derivative of {} is {}", at.body, derivative(at.body, at.x))
        yield becomes(reason, derivative(at.body, at.x))


@rule({"d/dx (x^3 + x sin(x))": "3x² + d/dx (x·sin(x))"})
def sum_rule(at: Differentiating) -> Iterator[Move]:
    """(f + g)' = f' + g'. Terms that are in the table are done at once."""
    coefficient, core = (ONE, at.body) if isinstance(at.body, Add) else split_coefficient(at.body, at.x)
    if at.order == 1 and isinstance(core, Add) and not _is_basic(core, at.x):
        parts = [derivative(term, at.x) if _is_basic(term, at.x) else _signed(term, at.x) for term in core.children]
        yield becomes(say("Differentiate {} term by term", core), product([coefficient, total(parts)]))


def _signed(term: Expr, x: Sym) -> Expr:
    coefficient, core = split_coefficient(term, x)
    return product([coefficient, _d(core, x)])


@rule({"d/dx (x sin(x))": "d/dx (x)·sin(x) + x·d/dx (sin(x))"})
def product_rule(at: Differentiating) -> Iterator[Move]:
    """(fg)' = f'g + fg'."""
    coefficient, above, below = _factors(at)
    if len(above) > 1 and not below:
        terms = [product([*above[:k], _d(factor, at.x), *above[k + 1 :]]) for k, factor in enumerate(above)]
        yield becomes(say("Use the product rule, (fg)' = f'g + fg'"), product([coefficient, total(terms)]))


@rule({"d/dx (x/cos(x))": "(d/dx (x)·cos(x) - x·d/dx (cos(x)))/cos²(x)"})
def quotient_rule(at: Differentiating) -> Iterator[Move]:
    """(f/g)' = (f'g - fg')/g²."""
    coefficient, above, below = _factors(at)
    if above and below:
        f, g = product(above), product(below)
        top = total([product([_d(f, at.x), g]), negated(product([f, _d(g, at.x)]))])
        yield becomes(say("Use the quotient rule, (f/g)' = (f'g - fg')/g²"), product([coefficient, top]) / tidy(g**2))


@rule({"d/dx (sin(7x + 2))": "cos(7x + 2)·d/dx (7x + 2)"})
def chain_rule(at: Differentiating) -> Iterator[Move]:
    """f(u)' = f'(u)·u'."""
    coefficient, above, below = _factors(at)
    if below and not above:
        core = (
            Pow(below[0].children[0], tidy(-below[0].children[1]))
            if len(below) == 1 and isinstance(below[0], Pow)
            else product(below) ** -1
        )
    else:
        core = above[0] if len(above) == 1 and not below else ONE
    if chain := outer_derivative(core, at.x):
        outer, inner = chain
        yield becomes(
            say("Use the chain rule, with {} inside", inner), product([tidy(coefficient * outer), _d(inner, at.x)])
        )


@rule({"d/dx (x^x)": "x^x·d/dx (x·ln(x))"})
def logarithmic_differentiation(at: Differentiating) -> Iterator[Move]:
    """f' = f·(ln f)', which brings exponents down and turns products into sums."""
    _, above, below = _factors(at)
    factors = [factor for monomial in terms_of(product(above) / product(below)) for factor in monomial]
    has_varying_power = any(at.x in base.symbols and at.x in as_tree(k).symbols for base, k in factors)
    if (has_varying_power and len(factors) == 1) or len(factors) > 2:
        logs = total(tidy(as_tree(k) * ln(base if isinstance(k, Expr) else Call("abs", base))) for base, k in factors)
        yield becomes(say("Differentiate logarithmically: f' = f·(ln|f|)'"), product([tidy(at.body), _d(logs, at.x)]))


@rule({"d/dx (log_x(2))": "d/dx (ln(2)/ln(x))"}, requires=["log"])
def natural_logarithms_first(at: Differentiating) -> Iterator[Move]:
    """A logarithm whose base varies is a quotient."""
    core = split_coefficient(at.body, at.x)
    if isinstance(call := core[1], Call) and at.x in call.base.symbols:
        yield becomes(
            say("Change to base e"), Derivative(tidy(core[0] * ln(call.argument) / ln(call.base)), at.x, at.order)
        )


@rule({"d/dx of the integral of cos(t^2) dt from 1 to x^3": "cos((x³)²)·d/dx (x³)"}, requires=["Integral"], untidy=True)
def fundamental_theorem(at: Differentiating) -> Iterator[Move]:
    """The derivative of an integral is the integrand at each moving limit, times the rate at which that moves."""
    node = at.body
    if at.order > 1 or not isinstance(node, Integral) or (node.variable is not at.x and at.x in node.body.symbols):
        return
    low, high = (
        product([substitute(node.body, {node.variable: end}), ONE if end is at.x else _d(end, at.x)])
        if at.x in end.symbols
        else ZERO
        for end in node.limits or (ZERO, at.x)
    )
    words = "By the fundamental theorem of calculus, put the limit into the integrand"
    words += ", and multiply by its derivative" * any(at.x in end.symbols and end is not at.x for end in node.limits)
    yield becomes(say(words), total([high, negated(low)]))
