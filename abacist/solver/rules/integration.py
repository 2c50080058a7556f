"""Integrals: the table, linearity, parts, and rewriting the integrand."""

from collections.abc import Iterator

from abacist.solver.algebra.antiderivatives import integral, look_up
from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.domains import non_zero
from abacist.solver.algebra.exact_values import as_exponentials
from abacist.solver.algebra.factoring import cancel, common_factor, factorise
from abacist.solver.algebra.neatness import weight
from abacist.solver.algebra.normal import expand, terms_of, tidy
from abacist.solver.algebra.polynomials import degree_in, linear_parts, split_coefficient
from abacist.solver.algebra.terms import build, build_term
from abacist.solver.calculus_focus import Integrating, Recurring, spread
from abacist.solver.rules.base import rule
from abacist.solver.rules.integration_by_substitution import substitutions, times_differential
from abacist.solver.state import Case, Move, Reason, becomes, say
from abacist.solver.tree import (
    HYPERBOLIC,
    ONE,
    TRIG,
    Add,
    Call,
    Div,
    Expr,
    Pow,
    Relation,
    Sym,
    addends,
    calls,
    literal,
    rewrite,
    substitute,
    total,
    walk,
)


def rewritten(at: Integrating, reason: Reason, body: Expr, awkwardness: float = 0.0) -> Move:
    """The same integrand in another form."""
    return becomes(reason, integral(body, at.x), claims=((body, at.body),), awkwardness=awkwardness, choice=body)


@rule({"integrate 3x^2 dx": "x³", "integrate 1/(x + 1) dx": "ln|x + 1|"}, untidy=True)
def standard_integral(at: Integrating) -> Iterator[Move]:
    """The power rule and the table."""
    if entry := look_up(at.body, at.x):
        yield becomes(
            say(f"Integrate {{}}, using {entry.name}", at.body), entry.value, needs=non_zero(entry.assumes_non_zero)
        )


@rule({"integrate 3x e^x dx": "3∫ xe^x dx"}, untidy=True)
def constant_multiple(at: Integrating) -> Iterator[Move]:
    """A constant factor can be taken outside."""
    coefficient = split_coefficient(at.body, at.x)[0]
    if coefficient is not ONE and not look_up(at.body, at.x):
        yield becomes(say("Take the constant {} outside", coefficient), integral(at.body, at.x))


@rule({"integrate 2x + x e^x dx": "x² + ∫ xe^x dx"}, untidy=True)
def term_by_term(at: Integrating) -> Iterator[Move]:
    """∫(f + g) = ∫f + ∫g. Terms that are in the table are done at once."""
    if isinstance(at.body, Add) and at.x in at.body.symbols:
        entries = {term: look_up(term, at.x) for term in at.body.children}
        parts = [entry.value if entry else integral(term, at.x) for term, entry in entries.items()]
        needs = [need for entry in entries.values() if entry for need in non_zero(entry.assumes_non_zero)]
        words = "Integrate term by term" if any(entries.values()) else "Split the integral into its terms"
        yield becomes(say(words), total(parts), needs=needs)


@rule({"integrate x(x + 1) dx": "∫ (x² + x) dx"})
def expand_integrand(at: Integrating) -> Iterator[Move]:
    """Multiply out, or split a fraction by its numerator."""
    if (opened := expand(at.body)) is not at.body and len(addends(opened)) <= 16:
        words = "Split the fraction" if isinstance(at.body, Div) else "Multiply out"
        yield rewritten(at, say(words), opened, 0.15 * len(addends(opened)))


@rule({"integrate (x^2 - 1)/(x - 1) dx": "∫ (x + 1) dx"}, requires=["Div"])
def simplify_integrand(at: Integrating) -> Iterator[Move]:
    """Cancel common factors, and clear fractions within fractions."""
    if weight(lowest := tidy(cancel(at.body))) < weight(at.body) and lowest.leaves < at.body.leaves:
        yield rewritten(at, say("Simplify the integrand"), lowest)


@rule({"integrate sqrt(x^2 - x^4) dx": "∫ √(1 - x²)·|x| dx"}, requires=["Pow"])
def take_factor_from_root(at: Integrating) -> Iterator[Move]:
    """√(u²·v) = |u|·√v."""

    def change(node: Expr) -> Expr | None:
        if not isinstance(node, Pow) or not isinstance(node.base, Add) or isinstance(literal(node.exponent) or 1, int):
            return None
        shared, rest = common_factor(terms_of(node.base))
        found = factorise(node.base)
        inside = (
            build_term(shared) * build(rest) if shared else found.tree() if set(found.powers.values()) == {2} else None
        )
        return inside and Pow(inside, node.exponent)

    if "abs" in (body := tidy(rewrite(at.body, change))).kinds and body is not at.body:
        yield rewritten(at, say("Take the square out of the root"), body)


@rule({"integrate x|x| dx": "(|x|/x)∫ x² dx"}, requires=["abs"])
def take_sign_outside(at: Integrating) -> Iterator[Move]:
    """|u|/u is 1 or -1, and so is constant between the zeros of u."""
    for call in calls(at.body, ["abs"], at.x)[:1]:
        u = call.argument
        if_positive, if_negative = (tidy(substitute(at.body, {call: value})) for value in (u, -u))
        odd, even = expand((if_positive - if_negative) / 2), expand((if_positive + if_negative) / 2)
        odd = if_positive if not even.symbols and not literal(even) else odd
        reason = say("{} is 1 or -1, so it can be taken outside wherever {} keeps its sign", call / u, u)
        yield becomes(
            reason,
            call / u * integral(odd, at.x) + integral(even, at.x),
            claims=((call / u * odd + even, at.body),),
            awkwardness=1,
        )


@rule({"integrate e^x cosh(x) dx": "(1/2)∫ e^x·(e^(-x) + e^x) dx"}, requires=HYPERBOLIC)
def hyperbolic_as_exponentials(at: Integrating) -> Iterator[Move]:
    """The definitions of the hyperbolic functions."""
    body = tidy(substitute(at.body, {call: as_exponentials(call) for call in calls(at.body, HYPERBOLIC, at.x)}))
    yield rewritten(at, say("Write the hyperbolic functions with exponentials"), body, 2)


@rule({"integrate x cos(x) dx": "x·sin(x) - ∫ sin(x) dx", "integrate ln(x) dx": "x·ln(x) - ∫ 1 dx"})
def by_parts(at: Integrating) -> Iterator[Move]:
    """∫u dv = uv - ∫v du. Each factor that could be u is a move."""
    if len(terms := terms_of(at.body)) != 1:
        return
    (monomial,) = terms
    for factor in monomial[:4]:
        u, dv = build_term((factor,)), build_term(tuple(other for other in monomial if other is not factor))
        is_power = degree_in(factor[0], at.x) is not None and not isinstance(factor[1], Expr)
        if is_power and (dv is ONE or degree_in(u, at.x) is None or degree_in(dv, at.x) is not None):
            continue
        if v := _quick_integral(dv, at.x):
            du = derivative(u, at.x)
            can_recur = not is_power and (degree_in(dv, at.x) or 0) == 0
            memory = ((at.node, at.line),) if can_recur else ()
            dv_shown, du_shown = times_differential(dv, at.x), times_differential(du, at.x)
            reason = say("Integrate by parts, with u = {} and dv = {}, so du = {} and v = {}", u, dv_shown, du_shown, v)
            branch = Case((u * v - integral(v * du, at.x),), before_parts=memory)
            yield Move(reason, [branch], choice=u, awkwardness=2.5 * _is_poor_choice(factor[0], dv, at.x))


def _is_poor_choice(base: Expr, dv: Expr, x: Sym) -> bool:
    """A trigonometric function gets no simpler as u, so it is only chosen beside an exponential, or on its own."""
    is_exponential = isinstance(dv, Pow) and x in dv.exponent.symbols
    return isinstance(base, Call) and base.name in TRIG and dv is not ONE and not is_exponential


def _quick_integral(body: Expr, x: Sym) -> Expr | None:
    """What a student would write down at sight."""
    entries = [look_up(term, x) for term in ([body] if look_up(body, x) else addends(expand(body)))]
    if all(entries):
        return tidy(total(entry.value for entry in entries if entry))
    u = Sym("u at sight")
    for kernel, changed in substitutions(body, x, u, thorough=False):
        if entry := look_up(changed, u):
            return tidy(substitute(entry.value, {u: kernel}))
    return None


@rule({})
def solve_for_integral(at: Recurring) -> Iterator[Move]:
    """The integral has come round again, so treat it as the unknown of an equation."""
    earlier = dict(at.case.before_parts)[at.node]
    now = next(line for line in at.case.lines if at.node in walk(line))
    unknown = Sym("the integral")
    before, after = (line.difference if isinstance(line, Relation) else line for line in (earlier, now))
    if parts := linear_parts(substitute(before - after, {at.node: unknown}), unknown):
        value = expand(-parts[1] / parts[0])
        lines = [spread(substitute(earlier, {at.node: value})) if line is now else line for line in at.case.lines]
        claims = ((derivative(value, at.node.variable), at.node.body),)
        yield becomes(
            say("{} has come round again, so collect it on one side and solve for it", at.node), *lines, claims=claims
        )
