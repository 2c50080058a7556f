"""First-order differential equations."""

from collections.abc import Iterator

from abacist.solver.algebra.antiderivatives import integral
from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.domains import non_zero
from abacist.solver.algebra.factoring import as_fraction, cancel
from abacist.solver.algebra.integers import content
from abacist.solver.algebra.kernels import split_terms
from abacist.solver.algebra.neatness import neatest, weight
from abacist.solver.algebra.normal import expand, expanded_terms, terms_of, tidy, without_bars
from abacist.solver.algebra.polynomials import linear_parts, split_coefficient
from abacist.solver.algebra.terms import as_tree, build
from abacist.solver.calculus_focus import Differential, Integrated
from abacist.solver.focus import Line, without_substitutions
from abacist.solver.rules.base import rule
from abacist.solver.state import Aside, Case, Move, Substitution, becomes, say
from abacist.solver.tree import (
    ZERO,
    Call,
    Derivative,
    E,
    Expr,
    Sym,
    addends,
    equation,
    product,
    ratio,
    rewrite,
    substitute,
    total,
)

MU, POTENTIAL = Sym("μ"), Sym("Φ")


@rule({"y' = 2x": "y = 2∫ x dx + C1", "y'' = 6": "y' = 6∫ 1 dx + C1"})
def integrate_directly(at: Differential) -> Iterator[Move]:
    """If y' is a function of x alone, y is its integral."""
    if len(at.orders) == 1 and (slope := at.highest) and at.y not in slope.symbols and not at.helper:
        lower = at.rate(at.orders[0] - 1)
        yield becomes(say("Integrate both sides"), equation(lower, total([integral(slope, at.x), at.new_constant()])))


@rule({"y' = 2xy^2": "∫ 1/y² dy = 2∫ x dx + C1"})
def separate_variables(at: Differential) -> Iterator[Move]:
    """y' = g(x)·h(y) gives ∫dy/h(y) = ∫g(x) dx, apart from constant solutions where h(y) = 0."""
    if at.order != 1 or at.helper or not at.highest or at.y not in at.highest.symbols:
        return
    for form in (at.highest, cancel(at.highest)):
        factors = [part for monomial in terms_of(form) for factor in monomial for part in _apart(*factor, at.y)]
        h = tidy(product(part for part in factors if at.y in part.symbols))
        g = tidy(form / h) if len(terms_of(form)) == 1 else tidy(product([]))
        h = h if len(terms_of(form)) == 1 else form
        if at.x not in h.symbols and at.y not in g.symbols:
            line = equation(integral(1 / h, at.y), total([integral(g, at.x), at.new_constant()]))
            reason = say("Separate the variables, dividing by {}, and integrate both sides", h)
            yield becomes(reason, line, needs=non_zero(h), claims=((g * h, at.highest),), choice=h)
            return


def _apart(base: Expr, power: object, y: Sym) -> list[Expr]:
    """e^(x + y) as e^x·e^y, and √(xy) as √x·√y."""
    if isinstance(power, Expr):
        return [base ** build(part) for part in split_terms(terms_of(power), y) if part]
    return [part ** as_tree(power) for part in split_coefficient(base, y)]  # type: ignore[arg-type]


def _as_linear(at: Differential) -> tuple[Expr, Expr, Expr] | None:
    """w, p and q, if the equation is w' + pw = q, where w is y or a derivative of it."""
    w, unknown = at.rate(at.order - 1), Sym("w itself")
    if not at.highest or not set(at.orders) <= {at.order, at.order - 1}:
        return None
    parts = linear_parts(substitute(at.highest, {w: unknown}), unknown)
    return (w, neatest(-parts[0]), neatest(parts[1])) if parts and at.y not in (parts[0] + parts[1]).symbols else None


@rule({"y' + y/x = x": "μ = e^(∫ 1/x dx), y' + y/x = x"})
def find_integrating_factor(at: Differential) -> Iterator[Move]:
    """For y' + py = q, the factor μ = e^∫p makes the left side the derivative of μy."""
    if not at.helper and (parts := _as_linear(at)):
        w, p, q = parts
        standard = equation(total([at.rate(at.order), tidy(p * w)]), q)
        reason = say("The equation is linear, so put it in standard form and find an integrating factor")
        yield becomes(reason, equation(MU, E ** integral(p, at.x)), standard, awkwardness=1.0 * (q is ZERO))


@rule({})
def use_integrating_factor(at: Differential) -> Iterator[Move]:
    """(μy)' = μq. Any constant multiple of μ will do, so its absolute values are dropped."""
    if at.helper and at.helper.left is MU and (parts := _as_linear(at)):
        w, p, q = parts
        mu = tidy(
            rewrite(
                at.helper.right, lambda node: node.argument if isinstance(node, Call) and node.name == "abs" else None
            )
        )
        mu = split_coefficient(mu, at.x)[1]
        reason = say("Multiply by {}, which makes the left side one derivative", mu)
        aside = Aside(reason, (equation(Derivative(tidy(mu * w), at.x, 1), tidy(mu * q)),))
        line = equation(w, tidy(total([integral(mu * q, at.x), at.new_constant()]) / mu))
        yield becomes(
            say("Integrate, and divide by {}", mu), line, asides=(aside,), claims=((derivative(mu, at.x), mu * p),)
        )


@rule({"y' + y = xy^2": "v' - v = -x"})
def bernoulli(at: Differential) -> Iterator[Move]:
    """y' + py = q·yⁿ is linear in v = y^(1 - n)."""
    if at.order != 1 or at.helper or not at.highest or at.case.substitutions:
        return
    by_power: dict[Expr, Expr] = {}
    for term in addends(expand(at.highest)):
        coefficient, part = split_coefficient(term, at.y)
        by_power[part] = by_power.get(part, ZERO) + coefficient
    others = [part for part in by_power if part is not at.y]
    match list(terms_of(others[0])) if len(by_power) == 2 and len(others) == 1 else None:
        case [((base, power),)] if base is at.y and not isinstance(power, Expr):
            v, k = at.fresh("vwu"), 1 - power
            line = equation(
                total([Derivative(v, at.x, 1), tidy(-k * by_power[at.y] * v)]), tidy(k * by_power[others[0]])
            )
            branch = Case((line,), needs=tuple(non_zero(at.y)), substitutions=(Substitution(v, tidy(at.y**k)),))
            yield Move(say("This is a Bernoulli equation, so substitute {}", equation(v, tidy(at.y**k))), [branch])


@rule({"y' = (x^2 + y^2)/(xy)": "v' = 1/(vx)"})
def homogeneous_substitution(at: Differential) -> Iterator[Move]:
    """If y' depends only on y/x, then y = vx makes the equation separable."""
    if at.order != 1 or at.helper or not at.highest or at.case.substitutions or not {at.x, at.y} <= at.highest.symbols:
        return
    v = at.fresh("vwu")
    slope = cancel(substitute(at.highest, {at.y: v * at.x}) - v)
    if at.x not in slope.symbols and slope is not ZERO:
        branch = Case(
            (equation(Derivative(v, at.x, 1), tidy(slope / at.x)),), substitutions=(Substitution(v, at.y / at.x),)
        )
        yield Move(
            say("The slope depends only on {}, so substitute {}", at.y / at.x, equation(at.y, v * at.x)),
            [branch],
            awkwardness=1,
        )


def _as_exact(at: Differential) -> tuple[Expr, Expr] | None:
    """M and N, if the equation is M + N·y' = 0 with ∂M/∂y = ∂N/∂x."""
    if at.order != 1 or not at.split:
        return None
    fraction = as_fraction(at.highest or ZERO)
    for n, m in (at.split, (fraction[1], tidy(-fraction[0]))):
        if at.y in (m + n).symbols and cancel(derivative(m, at.y) - derivative(n, at.x)) is ZERO:
            return m, n
    return None


@rule({"2xy + (x^2 + 2y)y' = 0": "Φ = 2y·∫ x dx, 2xy + (x² + 2y)y' = 0"})
def find_potential(at: Differential) -> Iterator[Move]:
    """An exact equation says that some function of x and y is constant."""
    if not at.helper and (parts := _as_exact(at)) and parts[0] is not ZERO:
        m, _ = parts
        words = (
            f"The equation M + N·{at.y.name}' = 0 is exact, as ∂M/∂{at.y.name} = ∂N/∂{at.x.name} = {{}}. Integrate M"
        )
        yield becomes(
            say(words, derivative(m, at.y)),
            equation(POTENTIAL, integral(m, at.x)),
            at.relation,
            awkwardness=2.0 * (derivative(m, at.y) is ZERO),
        )


@rule({})
def complete_potential(at: Differential) -> Iterator[Move]:
    """What N has beyond ∂Φ/∂y is a function of y alone."""
    if at.helper and at.helper.left is POTENTIAL and (parts := _as_exact(at)):
        rest = expand(cancel(parts[1] - derivative(at.helper.right, at.y)))
        if at.x not in rest.symbols:
            line = equation(total([at.helper.right, integral(rest, at.y)]), at.new_constant())
            yield becomes(say(f"N - ∂Φ/∂{at.y.name} = {{}}, so add its integral. The total is constant", rest), line)


@rule({}, requires=["ln"], untidy=True)
def exponentiate_with_constant(at: Line) -> Iterator[Move]:
    """ln|u| = f + C gives u = ±e^C·e^f, and ±e^C is just another constant."""
    constants = [c for c in sorted(at.relation.symbols - at.problem.symbols, key=repr) if c.name[0] == "C"]
    varying, fixed = split_terms(expanded_terms(at.difference), at.x)
    logs = [(m[0][0], k) for m, k in varying.items() if len(m) == 1 and m[0][1] == 1 and m[0][0].args[0] == "ln"]
    if not isinstance(at, Integrated) or not constants or len(logs) != len(varying):
        return
    parts = linear_parts(build(fixed), constants[-1])
    if parts and not parts[0].symbols:
        scale = content(k for _, k in logs) * (1 if max(k for _, k in logs) > 0 else -1)
        left = without_bars(tidy(product(call.children[0] ** ratio(k, scale) for call, k in logs)))
        right = tidy(constants[-1] * without_bars(tidy(E ** (-parts[1] / scale))))
        reason = say("Exponentiate, and let {} absorb the signs and the constant factor", constants[-1])
        yield becomes(reason, equation(left, right), awkwardness=-0.5)


@rule({}, untidy=True)
def leave_implicit(at: Line) -> Iterator[Move]:
    """Not every solution can be solved for y."""
    if isinstance(at, Integrated) and not linear_parts(at.difference, at.x):
        line = without_substitutions(at.relation, at.case)
        line = equation(*(min(tidy(side), expand(side), key=weight) for side in line.children))
        yield Move(say("Leave the solution in implicit form"), [Case((line,), is_closed=True)], awkwardness=10)
