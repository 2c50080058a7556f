"""Rewriting a limit of a form such as 0/0. Algebra comes first, and l'Hôpital's rule where algebra has nothing."""

from collections.abc import Iterator

from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.dominance import (
    divided_by_power,
    order_in,
    ratio_of_terms,
    with_bases_joined,
    with_factorials_cancelled,
)
from abacist.solver.algebra.exact_values import in_sine_and_cosine
from abacist.solver.algebra.factoring import as_fraction, cancel, factorise
from abacist.solver.algebra.limit_laws import is_infinite, is_number, sign_near
from abacist.solver.algebra.neatness import neatest, weight
from abacist.solver.algebra.normal import expand, rational, tidy
from abacist.solver.algebra.polynomials import is_rational_in, split_coefficient
from abacist.solver.algebra.precise import constant_value
from abacist.solver.algebra.terms import as_tree, build_term
from abacist.solver.algebra.trends import may_swing
from abacist.solver.focus import is_untidy
from abacist.solver.limit_focus import QUOTIENT_FORMS, Approaching, as_product, as_quotient, without_whole_turns
from abacist.solver.rules.base import Rule, rule, rules_for
from abacist.solver.rules.limit_laws import remove_bars_near_point, squeeze, take_each_side
from abacist.solver.state import Aside, Move, becomes, say
from abacist.solver.tree import (
    HALF,
    INFINITY,
    INVERSE_TRIG,
    LOGS,
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    E,
    Expr,
    Limit,
    Mul,
    Neg,
    Pow,
    Relation,
    Sym,
    addends,
    equation,
    ln,
    negated,
    number,
    product,
    rewrite,
    substitute,
    total,
    walk,
)

_MAX_ROUNDS = 5  # of l'Hôpital's rule in a row


def _over(top: Expr, bottom: Expr) -> Expr:
    return top if bottom is ONE else Div(top, bottom)


def _is_progress(at: Approaching, body: Expr) -> bool:
    return at.by_parts(body) is not None or at.x not in body.symbols


def _has_root(expr: Expr) -> bool:
    return any(power == 0.5 for _, power in as_product(expr)[0])


@rule({"lim x->0 (x^2/x)": "lim(x→0) x"})
def simplify_under_limit(at: Approaching) -> Iterator[Move]:
    """Collect like terms, and cancel like factors and factorials."""
    if not at.body.kinds.isdisjoint(["Factorial", "Binomial"]):
        simpler = with_factorials_cancelled(at.body)
        if simpler.kinds.isdisjoint(["Factorial"]):
            yield becomes(say("Cancel the factorials"), at.of(simpler))
            return
    simpler = tidy(at.body)
    keeps_quotient = at.form not in QUOTIENT_FORMS or at.form_of(simpler) in QUOTIENT_FORMS
    if (is_untidy(at.body) and keeps_quotient) or (simpler is not at.body and isinstance(at.settled(simpler), Expr)):
        yield becomes(say("Cancel the common factor" if at.form == "0/0" else "Simplify"), at.of(simpler))
    elif (
        at.is_far
        and (joined := with_bases_joined(at.body, at.x)) is not simpler
        and (at.settled(joined) or at.form_of(joined) == "1^∞")
    ):
        yield becomes(say("Write the powers as one"), at.of(joined))


@rule({"lim n->oo (cos(pi n))": "lim(n→∞) (-1)^n"}, requires=["sin", "cos"])
def whole_multiples_of_pi(at: Approaching) -> Iterator[Move]:
    """For whole n, sin(nπ) is 0 and cos(nπ) is (-1)^n."""
    for node in walk(at.body) if at.sides[0].whole else ():
        if value := without_whole_turns(node, at.x):
            reason = say("For whole {}, {}", at.x, equation(node, value))
            yield becomes(reason, at.of(tidy(substitute(at.body, {node: value}))))
            return


@rule({"lim x->0 ((1/(x + 2) - 1/2)/x)": "lim(x→0) (-1/(2(x + 2)))"})
def combine_fractions_under_limit(at: Approaching) -> Iterator[Move]:
    """Fractions that are added go over one denominator."""
    sums = [
        node
        for node in (at.body, *(base for base, _ in as_product(at.body)[0]))
        if isinstance(node, Add) and any(at.x in as_quotient(term)[1].symbols for term in node.children)
    ]
    if sums and (at.form == "∞ - ∞" or (at.form and not at.is_far)):
        single = Div(*as_fraction(sums[0]))
        body = substitute(at.body if sums[0] in walk(at.body) else tidy(at.body), {sums[0]: single})
        reason = say(at.noting_form("Put the fractions over a common denominator"))
        if body is single:
            yield becomes(reason, at.of(body))
        else:
            yield becomes(say("Write it as one fraction"), at.of(tidy(body)), asides=(at.aside(reason, body),))


@rule({"lim x->3 ((x^2 - 9)/(x - 3))": "lim(x→3) (x + 3)"})
def cancel_vanishing_factor(at: Approaching) -> Iterator[Move]:
    """The factor that makes 0/0 can be cancelled, since x never reaches the point."""
    if at.form != "0/0" or at.is_far:
        return
    top, bottom = as_quotient(at.body)
    above, below = factorise(top), factorise(bottom)
    common = [base for base in above.powers if base in below.powers and at.vanishes(base)]
    if not common:
        return
    asides = []
    if isinstance(top, Add) and expand(top).leaves != top.leaves and any("Add" in t.kinds for t in top.children):
        asides.append(at.aside(say(at.noting_form("Multiply out the numerator")), expand(top) / bottom))
        top = expand(top)
    factored = above.tree() / below.tree()
    if tidy(above.tree()) is not tidy(top) or tidy(below.tree()) is not tidy(bottom):
        asides.append(at.aside(say("Factor" if asides else at.noting_form("Factor")), factored))
    reason = say("Cancel {}, since {}", product(common), Relation("!=", at.x, at.point))
    rest = tidy(factored)
    rest = expand(rest) if isinstance(rest, Neg) and isinstance(rest.inner, Add) else rest
    yield becomes(reason, at.of(rest), asides=tuple(asides))


@rule({"lim x->4 ((sqrt(x) - 2)/(x - 4))": "lim(x→4) (x - 4)/((x - 4)(√x + 2))"}, requires=["Pow"])
def conjugate_under_limit(at: Approaching) -> Iterator[Move]:
    """(√a - b)(√a + b) = a - b², which takes the root out of the difference."""
    sides = [list(part.children) if isinstance(part, Mul) else [part] for part in as_quotient(at.body)]
    for here, there in (sides, sides[::-1]):
        for factor in (each for each in here if isinstance(each, Add)):
            roots = [term for term in factor.children if _has_root(term)]
            if not roots or not ((at.form == "0/0" and at.vanishes(factor)) or at.form_of(factor) == "∞ - ∞"):
                continue
            first = factor.children[0] if len(factor.children) == 2 else roots[0]
            others = [term for term in factor.children if term is not first]
            conjugate = total([first, *map(negated, others)])
            squares = expand(first**2 - total(others) ** 2)
            if any(at.x in term.symbols and not is_rational_in(term, [at.x]) for term in roots) and any(
                isinstance(node, Pow) and at.x in node.symbols and not isinstance(rational(node.exponent), int | None)
                for node in walk(squares)
            ):
                continue
            stages = [
                (product([*here, conjugate]), product([*there, conjugate])),
                (product(squares if each is factor else each for each in here), product([*there, conjugate])),
            ]
            before, after = (Div(*(pair if here is sides[0] else pair[::-1])) for pair in stages)
            aside = at.aside(say(at.noting_form("Multiply above and below by the conjugate, {}"), conjugate), before)
            yield becomes(say("Use (a - b)(a + b) = a² - b²"), at.of(after), asides=(aside,))
            return


@rule({"lim x->oo ((3x^2 + 1)/(x^2 - x))": "lim(x→∞) (3 + 1/x²)/(1 - 1/x)"})
def divide_by_largest_term(at: Approaching) -> Iterator[Move]:
    """Far out, all but the largest term of the denominator fades."""
    top, bottom = as_quotient(at.body)
    if not at.is_far or at.x not in bottom.symbols or "Add" not in at.body.kinds:
        return
    sign = 1 if at.point is INFINITY else -1
    if (power := order_in(bottom, at.x)) > 0 and (sign > 0 or power.denominator % 2):
        body = _over(*(divided_by_power(part, at.x, power, sign) for part in (top, bottom)))
        if _is_progress(at, body):
            words = "Divide above and below by {}, the highest power in the denominator"
            if sign < 0 and HALF in walk(at.body):
                words += ". Since {1} < 0, √({1}²) is -{1}"
            yield becomes(say(words.replace("{}", "{0}"), tidy(at.x**power), at.x), at.of(body))
            return
    if largest := _largest_term(bottom, at):
        body = _over(*(_each_over(part, largest, at.x) for part in (top, bottom)))
        if at.settled(body) is not None or (_is_progress(at, body) and isinstance(top, Add)):
            yield becomes(say("Divide above and below by {}, which grows fastest below", largest), at.of(body))


def _largest_term(expr: Expr, at: Approaching) -> Expr | None:
    """A term that grows without bound, and that no other outgrows."""
    shapes = [split_coefficient(term, at.x)[1] for term in addends(tidy(expr))]
    for shape in shapes:
        ratios = (at.tendency(with_bases_joined(other / shape, at.x)) for other in shapes)
        if is_infinite(at.tendency(shape) or ZERO) and all(each and not is_infinite(each) for each in ratios):
            return shape
    return None


def _each_over(expr: Expr, divisor: Expr, x: Sym) -> Expr:
    return total(with_bases_joined(term / divisor, x) for term in addends(tidy(expr)))


@rule({"lim x->oo (x^2 - x)": "lim(x→∞) x²(1 - 1/x)"})
def take_out_largest_term(at: Approaching) -> Iterator[Move]:
    """In ∞ - ∞, one term may outgrow the others."""
    if at.is_far and at.form == "∞ - ∞" and (largest := _largest_term(at.body, at)):
        rest = _each_over(at.body, largest, at.x)
        if not at.vanishes(rest) and _is_progress(at, Mul(largest, rest)):
            yield becomes(
                say("It has the form ∞ - ∞. Take out {}, which grows fastest", largest), at.of(largest * rest)
            )


@rule({"lim x->oo (ln(2x) - ln(x + 1))": "lim(x→∞) ln(2x/(x + 1))"}, requires=["ln"])
def combine_logarithms_under_limit(at: Approaching) -> Iterator[Move]:
    """ln a - ln b = ln(a/b)."""
    for node in (node for node in walk(at.body) if isinstance(node, Add) and at.form_of(node) == "∞ - ∞"):
        pairs = [split_coefficient(term, at.x) for term in node.children]
        logs = [(times, call.argument) for times, call in pairs if isinstance(call, Call) and call.name == "ln"]
        if len(logs) == len(pairs):
            single = ln(tidy(product(argument**times for times, argument in logs)))
            yield becomes(say("Combine the logarithms"), at.of(substitute(at.body, {node: single})))


@rule({"lim x->pi (sin(x)/tan(x))": "lim(x→π) cos(x)"}, requires=["tan", "cot", "sec", "csc"])
def sine_and_cosine_under_limit(at: Approaching) -> Iterator[Move]:
    """In sines and cosines, something may cancel, or a product may become a quotient."""
    plain = rewrite(at.body, lambda node: in_sine_and_cosine(node) if isinstance(node, Call) else None)
    if at.form in ("0·∞", "∞ - ∞") or (at.form and at.settled(tidy(plain)) is not None):
        reason = say(at.noting_form("Write it in sines and cosines"))
        if is_untidy(plain):
            yield becomes(say("Simplify"), at.of(tidy(plain)), asides=(at.aside(reason, plain),))
        else:
            yield becomes(reason, at.of(tidy(plain)))


@rule({"lim x->0 (sin(3x)/x)": "3"}, requires=["sin", "tan"])
def sine_over_angle(at: Approaching) -> Iterator[Move]:
    """sin u/u and tan u/u tend to 1 as u tends to 0."""
    small = [
        (base, power)
        for base, power in as_product(at.body)[0]
        if isinstance(base, Call)
        and base.name in ("sin", "tan")
        and isinstance(power, int)
        and at.vanishes(base.argument)
    ]
    if not at.form or not small:
        return
    rest = tidy(at.body / product((call / call.argument) ** power for call, power in small))
    if at.settled(rest) is not None or (is_rational_in(rest, [at.x]) and not at.is_far):
        ratios = [call / call.argument if power > 0 else call.argument / call for call, power in small]
        written = product([rest, *(r if abs(k) == 1 else r ** abs(k) for r, (_, k) in zip(ratios, small, strict=True))])
        known = " and ".join(dict.fromkeys(f"{call.name}(u)/u" for call, _ in small))
        aside = at.aside(say(at.noting_form(f"Bring out {known}")), written)
        reason = say(f"Use the standard limit: {known} {'tend' if 'and' in known else 'tends'} to 1 as u tends to 0")
        yield becomes(reason, at.of(rest), asides=() if written is at.body else (aside,))


@rule({"lim x->oo ((1 + 2/x)^x)": "e²", "lim x->0+ (x^x)": "e^(lim(x→0⁺) x·ln(x))"}, requires=["Pow"])
def write_as_exponential(at: Approaching) -> Iterator[Move]:
    """f^g = e^(g·ln f). In the form 1^∞, (1 + u)^(1/u) tends to e."""
    if not isinstance(at.body, Pow) or at.form not in ("1^∞", "0^0", "∞^0"):
        return
    base, exponent = at.body.children
    if at.form == "1^∞" and is_rational_in(base * exponent, [at.x]):
        small = cancel(base - 1)
        rest = tidy(small * exponent)
        written = Pow(total([ONE, small]), tidy(1 / small))
        aside = at.aside(say("It has the form 1^∞. Bring out (1 + u)^(1/u), with u = {}", small), written**rest)
        reason = say("Use the standard limit: (1 + u)^(1/u) tends to e as u tends to 0")
        result = E ** at.of(rest) if at.x in rest.symbols else tidy(E**rest)
        yield becomes(reason, result, asides=() if rest is ONE else (aside,))
    else:
        reason = say(f"It has the form {at.form}. Write f^g as e^(g·ln f), and take the limit in the exponent")
        yield becomes(reason, E ** at.of(tidy(exponent * ln(base))))


@rule({"lim n->oo (2^n/n!)": "0"}, requires=["Factorial", "Binomial"])
def compare_next_term(at: Approaching) -> Iterator[Move]:
    """If the ratio of each term to the one before tends to less than 1 in size, the terms tend to 0."""
    if at.point is not INFINITY or "Factorial" not in with_factorials_cancelled(at.body).kinds:
        return
    ratio = ratio_of_terms(at.body, at.x)
    if not isinstance(end := at.tendency(ratio), Expr):
        return
    size = 2 if is_infinite(end) else constant_value(end)
    if size is not None and abs(size) != 1 and (abs(size) < 1 or (size > 0 and end is not -INFINITY)):
        found = equation(at.of(ratio), end if is_infinite(end) else neatest(end))
        aside = Aside(say("Divide the next term by this one, and cancel"), (found,))
        if abs(size) < 1:
            yield becomes(say("That is less than 1 in size, so the terms shrink to 0"), ZERO, asides=(aside,))
        else:
            result = INFINITY if sign_near(at.body, at.sides[0]) > 0 else -INFINITY
            yield becomes(say("That is more than 1, so the terms grow without bound"), result, asides=(aside,))


_BY_ALGEBRA: list[Rule] = [
    take_each_side,
    remove_bars_near_point,
    squeeze,
    simplify_under_limit,
    whole_multiples_of_pi,
    combine_fractions_under_limit,
    cancel_vanishing_factor,
    conjugate_under_limit,
    divide_by_largest_term,
    take_out_largest_term,
    combine_logarithms_under_limit,
    sine_and_cosine_under_limit,
    sine_over_angle,
    write_as_exponential,
]


def _yields_to_algebra(at: Approaching) -> bool:
    return any(each.moves(at) for each in rules_for(at) if each in _BY_ALGEBRA)


def _is_asked_for(at: Approaching) -> bool:
    return "pital" in at.problem.technique


def _differentiated(quotient: Expr, x: Sym) -> Div:
    return Div(*(derivative(part, x) for part in as_quotient(quotient)))


def _simplest(quotient: Expr) -> Expr:
    """Tidying would write 1/2^x as 2^(-x), which is no longer a quotient."""
    top, bottom = as_quotient(min(tidy(quotient), cancel(quotient), key=weight))
    factors, coefficient = as_product(top)
    falling = tuple(each for each in factors if isinstance(each[1], Neg))
    if not falling or isinstance(top, Add):
        return _over(top, bottom)
    rest = build_term(tuple(each for each in factors if each not in falling), coefficient)
    return Div(rest, product([tidy(1 / build_term(falling)), bottom]))


def _gives_way_to_lhopital(at: Approaching, quotient: Expr) -> bool:
    """Whether a few rounds of the rule leave something other than 0/0 or ∞/∞."""
    if not quotient.kinds.isdisjoint(["Factorial", "Binomial"]) or (
        at.sides[0].whole
        and "Neg" in quotient.kinds
        and any(isinstance(node, Pow) and may_swing(node) for node in walk(quotient))
    ):
        return False
    for _ in range(_MAX_ROUNDS):
        if quotient.leaves > 150:
            return False
        quotient = _simplest(_differentiated(quotient, at.x))
        if at.form_of(quotient) not in QUOTIENT_FORMS or is_rational_in(quotient, [at.x]):
            return at.tendency(quotient) is not None or len(at.sides) == 2
    return False


@rule({"lim x->0 ((e^x - 1)/x)": "lim(x→0) e^x"})
def lhopital(at: Approaching) -> Iterator[Move]:
    """In the form 0/0 or ∞/∞, f/g has the limit of f'/g'."""
    if (
        at.form in QUOTIENT_FORMS
        and (_is_asked_for(at) or not _yields_to_algebra(at))
        and _gives_way_to_lhopital(at, at.body)
    ):
        raw = _differentiated(at.body, at.x)
        words = f"It has the form {at.form}, so use l'Hôpital's rule: differentiate above and below"
        reason = say(words + (", taking {} as a real variable" if at.sides[0].whole else ""), at.x)
        simpler = _simplest(raw)
        if raw.bottom is not ONE and weight(simpler) < weight(raw) * (1 if at.settled(raw) is None else 0.7) - 0.5:
            yield becomes(say("Simplify"), at.of(simpler), asides=(at.aside(reason, raw),), awkwardness=0.5)
        else:
            yield becomes(reason, at.of(_over(*raw.children)), awkwardness=0.5)


@rule({"lim x->0+ (x ln(x))": "lim(x→0⁺) ln(x)/(1/x)"})
def product_as_quotient(at: Approaching) -> Iterator[Move]:
    """0·∞ becomes 0/0 or ∞/∞ when one factor goes below. Logarithms stay above, where they differentiate away."""
    if at.form != "0·∞" or _yields_to_algebra(at):
        return
    factors, coefficient = as_product(at.body)
    small = tuple(factor for factor in factors if at.vanishes(build_term((factor,))))
    large = tuple(factor for factor in factors if factor not in small)
    options: list[tuple[bool, bool, float, int, Expr]] = []
    for above, below in ((small, large), (large, small)):
        bottom = tidy(1 / build_term(below))
        quotient = Div(build_term(above, coefficient), bottom)
        if at.form_of(quotient) in QUOTIENT_FORMS:
            is_hard = not bottom.kinds.isdisjoint(LOGS | INVERSE_TRIG)
            options.append(
                (not _gives_way_to_lhopital(at, quotient), is_hard, weight(quotient), len(options), quotient)
            )
    if options:
        yield becomes(say("It has the form 0·∞. Write it as a quotient"), at.of(min(options)[-1]))


@rule({"lim x->oo (x - x^2 ln(1 + 1/x))": "lim(t→0⁺) (t - ln(t + 1))/t²"})
def substitute_reciprocal(at: Approaching) -> Iterator[Move]:
    """With t = 1/x, a limit far out becomes one at 0, and the other way round."""
    is_inside = any(
        isinstance(node, Call | Pow)
        and any(order_in(child, at.x) < 0 for part in node.children for child in addends(part))
        for node in walk(at.body)
    )
    if not at.form or not is_inside or at.x not in at.problem.symbols or len(at.sides) > 1 or _yields_to_algebra(at):
        return
    t, is_positive = at.fresh("tuvw"), at.point is INFINITY or (at.point is ZERO and at.node.side == "+")
    body = tidy(substitute(at.body, {at.x: 1 / t}))
    if at.is_far:
        limit = Limit(Div(*as_fraction(body)) if at.form == "∞ - ∞" else body, t, ZERO, "+" if is_positive else "-")
    elif at.point is ZERO:
        limit = Limit(body, t, INFINITY if is_positive else Neg(INFINITY), "")
    else:
        return
    yield becomes(say("Put {}", equation(t, 1 / at.x)), limit, awkwardness=0.5)


@rule({"lim x->oo (x^100/e^x)": "0"})
def compare_growth(at: Approaching) -> Iterator[Move]:
    """Exponentials outgrow powers, and powers outgrow logarithms. For when l'Hôpital's rule would take too long."""
    if not at.is_far or at.form not in ("∞/∞", "0/0") or _yields_to_algebra(at) or _gives_way_to_lhopital(at, at.body):
        return
    factors = as_product(at.body)[0]
    has_exponential = any(at.x in as_tree(power).symbols for _, power in factors)
    value = at.tendency(at.body)
    if (
        isinstance(value, Expr)
        and (not is_number(value) or at.vanishes(at.body))
        and (has_exponential or "ln" in at.body.kinds)
    ):
        words = "An exponential outgrows any power" if has_exponential else "A power outgrows any power of a logarithm"
        yield becomes(say(words), value if is_infinite(value) else number(0), awkwardness=1.0)
