"""The unknown inside a logarithm. Joining logarithms enlarges the domain, so roots are checked at the end."""

from collections.abc import Iterator

from abacist.solver.algebra.integers import exact_log, simplest_base
from abacist.solver.algebra.normal import scaled, terms_of, tidy
from abacist.solver.algebra.signs import is_positive
from abacist.solver.algebra.terms import Monomial, Terms, as_tree, build
from abacist.solver.focus import Line
from abacist.solver.rules.base import Effect, rule
from abacist.solver.rules.expressions.logarithms import joined_argument
from abacist.solver.state import Move, becomes, say
from abacist.solver.tree import (
    LOGS,
    ONE,
    Call,
    E,
    Expr,
    Relation,
    calls,
    equation,
    literal,
    ln,
    log,
    magnitude,
    number,
    substitute,
    total,
)


def _lone_log(monomial: Monomial) -> Call | None:
    match monomial:
        case ((Call("ln" | "log") as call, 1),):
            return call
    return None


def _log_terms(side: Expr) -> Terms:
    return {monomial: value for monomial, value in terms_of(side).items() if _lone_log(monomial)}


@rule(
    {"ln(x) + ln(x - 3) = ln(10)": "ln(x(x - 3)) = ln(10)", "2log(x) = log(49)": "log(x²) = log(49)"},
    Effect.WIDENS,
    requires=LOGS,
    in_systems=True,
)
def combine_logarithms(at: Line) -> Iterator[Move]:
    """log a + log b = log(ab), log a - log b = log(a/b) and k·log a = log(a^k)."""
    sides = [_log_terms(at.left), _log_terms(at.right)]
    found = [call for terms in sides for monomial in terms if (call := _lone_log(monomial))]
    if len(found) < 2 or len({call.base for call in found}) > 1:
        return
    if all(list(terms.values()) in ([], [1]) for terms in sides) or any(
        magnitude(k) > 20 for t in sides for k in t.values()
    ):
        return
    left, right = (_combined(side, found[0].base) for side in (at.left, at.right))
    is_power_only = all(len(terms) < 2 for terms in sides)
    words = "Move each coefficient into its logarithm as a power" if is_power_only else "Combine the logarithms"
    yield becomes(say(words), Relation("=", left, right), factor=ONE)


def _combined(side: Expr, base: Expr) -> Expr:
    logs = _log_terms(side)
    if not logs:
        return side
    inside = tidy(joined_argument([(number(k), call) for monomial, k in logs.items() if (call := _lone_log(monomial))]))
    return total([log(inside, base), build({m: value for m, value in terms_of(side).items() if m not in logs})])


@rule({"log(x) = 2 - log(x - 15)": "log(x - 15) + log(x) = 2"}, requires=LOGS)
def gather_logarithms(at: Line) -> Iterator[Move]:
    """Logarithms on the left, numbers on the right."""
    logs = _log_terms(at.difference)
    rest = {monomial: value for monomial, value in terms_of(at.difference).items() if monomial not in logs}
    if len(logs) > 1 and rest and (build(logs) is not at.left):
        line = equation(build(logs), build(scaled(rest, -1)))
        yield becomes(say("Gather the logarithms on one side"), line, factor=ONE)


@rule({"log_3(x^2 + 3) = log_3(4x)": "x² + 3 = 4x"}, Effect.WIDENS, requires=LOGS, in_systems=True)
def drop_logarithms(at: Line) -> Iterator[Move]:
    """A logarithm is one-to-one."""
    match at.left, at.right:
        case Call("ln" | "log", first) as left, Call("ln" | "log", second) as right if left.base is right.base:
            yield becomes(say("The logarithms are equal, so their arguments are too"), equation(first, second))


@rule({"log_2(x - 1) = 3": "x - 1 = 2³", "log_x(125) = 3": "x³ = 125"}, Effect.WIDENS, requires=LOGS, in_systems=True)
def exponential_form(at: Line) -> Iterator[Move]:
    """log_b(u) = c means u = b^c."""
    if isinstance(at.left, Call) and at.left.name in LOGS and at.x in at.left.symbols:
        inside, power = at.left.argument, at.left.base if at.right is ONE else at.left.base**at.right
        line = equation(inside, power) if at.x in inside.symbols else equation(power, inside)
        yield becomes(say("Rewrite in exponential form"), line, awkwardness=3.0 * (not at.right.kinds.isdisjoint(LOGS)))


@rule({"log_2(x) + log_4(x) = 3": "log₂(x) + log₂(x)/2 = 3"}, requires=["log"])
def change_base(at: Line) -> Iterator[Move]:
    """log_b(u) = log_a(u)/log_a(b)."""
    found = calls(at.relation, LOGS, at.x)
    bases = list(dict.fromkeys(call.base for call in found))
    if len(bases) < 2:
        return
    values = [value for base in bases if (value := literal(base)) and value > 0]
    common = number(simplest_base(values[0])) if values else None
    if common is None or not all(exact_log(value, simplest_base(values[0])) for value in values):
        changed, common = {call: ln(call.argument) / ln(call.base) for call in found if call.name == "log"}, E
    else:
        changed = {call: tidy(log(call.argument, common) / log(call.base, common)) for call in found}
    yield becomes(say("Change every logarithm to base {}", common), substitute(at.relation, changed), factor=ONE)


@rule({"ln(x)^2 = ln(x^2)": "(ln(x))² = 2ln(x)"}, requires=LOGS)
def expand_logarithms(at: Line) -> Iterator[Move]:
    """log(a·u^k) = log a + k·log u, where another logarithm shows that u is positive."""
    found = calls(at.relation, LOGS, at.x)
    positive = {tidy(call.argument) for call in found}
    changed = {}
    for call in found:
        for monomial, value in terms_of(call.argument).items() if len(terms_of(call.argument)) == 1 else ():
            powers = [(number(value), 1), *monomial]
            if all(is_positive(base) or base in positive for base, _ in powers) and powers[1:] != [
                (tidy(call.argument), 1)
            ]:
                changed[call] = tidy(total(as_tree(power) * log(base, call.base) for base, power in powers))
    if changed and len(found) > 1:
        yield becomes(say("Expand the logarithms"), substitute(at.relation, changed), factor=ONE, awkwardness=0.5)
