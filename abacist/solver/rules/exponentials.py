"""The unknown in an exponent."""

from collections.abc import Iterator

from abacist.solver.algebra.exact_values import as_exponentials
from abacist.solver.algebra.integers import exact_log, simplest_base
from abacist.solver.algebra.normal import expand, rational, terms_of, tidy
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.signs import is_positive, signs
from abacist.solver.algebra.terms import as_tree, build_term, holds
from abacist.solver.focus import Line
from abacist.solver.rules.base import Effect, rule
from abacist.solver.state import Aside, Move, becomes, say, splits
from abacist.solver.tree import (
    HYPERBOLIC,
    ONE,
    TEN,
    ZERO,
    Call,
    E,
    Expr,
    Pow,
    Rational,
    Relation,
    Sym,
    calls,
    equation,
    literal,
    log,
    number,
    product,
    substitute,
    total,
)


def _powers(side: Expr) -> list[tuple[Expr, Expr]] | None:
    """A side that is a single positive term, as bases and exponents."""
    if len(terms := terms_of(side)) != 1:
        return None
    ((monomial, value),) = terms.items()
    powers = [(base, as_tree(power)) for base, power in monomial]
    return None if value < 0 else [(number(value), ONE)] * (value != 1) + powers


def _exponentials(side: Expr, x: Sym) -> list[Pow]:
    return [Pow(b, k) for monomial in terms_of(side) for b, k in monomial if isinstance(k, Expr) and x in k.symbols]


@rule({"2^(x + 1) = 32": "x + 1 = 5", "4^x = 8^(x - 1)": "2x = 3x - 3"}, requires=["Pow"], in_systems=True)
def equate_exponents(at: Line) -> Iterator[Move]:
    """Equal powers of one base have equal exponents."""
    found, left, right = _exponentials(at.left, at.x), _powers(at.left), _powers(at.right)
    if not found or left is None or right is None or found[0].base.symbols or not is_positive(found[0].base):
        return
    base = found[0].base
    first = literal(base)
    if first and not all(isinstance(_log_of(inner, base), int) for inner, _ in left + right):
        base = number(simplest_base(first))
    scales = {inner: scale for inner, _ in left + right if (scale := _log_of(inner, base))}
    if all(inner in scales for inner, _ in left + right):
        exponents = [expand(total(scales[inner] * power for inner, power in side)) for side in (left, right)]
        rewritten = equation(*(Pow(base, exponent) for exponent in exponents))
        asides = (Aside(say("Write both sides as powers of {}", base), (rewritten,)),) * (rewritten is not at.relation)
        reason = say("The bases are equal, so the exponents are too")
        yield becomes(reason, equation(*exponents), asides=asides, awkwardness=-0.3)


def _log_of(value: Expr, base: Expr) -> Rational | None:
    first, second = literal(value), literal(base)
    return 1 if value is base else exact_log(first, second) if first and second else None


@rule({"e^(2x) = 7": "2x = ln(7)", "2^x = 3^(x - 1)": "x·ln(2) = (x - 1)ln(3)"}, requires=["Pow"])
def take_logarithms(at: Line) -> Iterator[Move]:
    """ln(b^u) = u·ln(b), where both sides are positive."""
    found = _exponentials(at.left, at.x)
    is_fixed = at.x not in at.right.symbols
    left, right = _powers(at.left), [(at.right, ONE)] if is_fixed else _powers(at.right)
    if not found or left is None or right is None or (is_fixed and len(left) > len(found)):
        return
    bases = [base for base, _ in left + right]
    if any(
        1 not in signs(base) or (at.x in base.symbols and not is_positive(base) and not _is_self_powered(at, base))
        for base in bases
    ):
        return
    base = TEN if all(power.base is TEN for power in found) else E
    sides = [total(tidy(exponent * log(inner, base)) for inner, exponent in side) for side in (left, right)]
    needs = [Relation(">", inner, ZERO) for inner in bases if not is_positive(inner)]
    words = f"Take the {'natural ' * (base is E)}logarithm of both sides" + ", and bring down the exponent" * (
        found[0].base is not base
    )
    yield becomes(say(words), equation(*sides), needs=needs, awkwardness=0.5)


def _is_self_powered(at: Line, base: Expr) -> bool:
    """In x^(ln x), the logarithm has already made x positive."""
    return any(call.argument is base for call in calls(at.relation, ["ln", "log"], at.x))


@rule({"4^x + 6^x = 9^x": "(2/3)^x + (4/9)^x - 1 = 0"}, requires=["Pow"])
def divide_by_exponential(at: Line) -> Iterator[Move]:
    """When every term is an exponential, dividing by one of them leaves fewer bases."""
    growths = []
    for monomial, value in terms_of(at.difference).items():
        varying = [(base, as_tree(power)) for base, power in monomial if holds(at.x, base, power)]
        lines = [(base, parts) for base, power in varying if literal(base) and (parts := linear_parts(power, at.x))]
        rate = rational(product(base**slope for base, (slope, _) in lines))
        if not varying or len(lines) < len(varying) or not rate or rate < 0:
            return
        fixed = build_term(tuple(factor for factor in monomial if not holds(at.x, *factor)), value)
        growths.append((product([fixed, *(base**offset for base, (_, offset) in lines)]), rate))
    rates = {rate for _, rate in growths}
    if len(growths) > 2 and len({simplest_base(rate) for rate in rates if rate != 1}) > 1:
        divisor = number(max(rates)) ** at.x
        left = tidy(total(size * (number(rate) / max(rates)) ** at.x for size, rate in growths))
        yield becomes(say("Divide every term by {}", divisor), equation(left), factor=1 / divisor)


@rule({"tanh(2x) = 1/2": "2x = artanh(1/2)"}, Effect.SPLITS, requires=["sinh", "cosh", "tanh"])
def undo_hyperbolic_function(at: Line) -> Iterator[Move]:
    """sinh and tanh are one-to-one, and cosh is even."""
    if isinstance(at.left, Call) and at.left.name in ("sinh", "cosh", "tanh") and at.x not in at.right.symbols:
        value = Call("a" + at.left.name, at.right)
        values = [value, -value] if at.left.name == "cosh" else [value]
        reason = say(f"Apply the inverse of {at.left.name} to both sides" + ", with either sign" * (len(values) > 1))
        yield splits(reason, *(at.tidied(at.left.argument, each) for each in values))


@rule({"sech(x) = 1/2": "2/(e^x + e^(-x)) = 1/2"}, requires=HYPERBOLIC)
def hyperbolic_definition(at: Line) -> Iterator[Move]:
    """Write hyperbolic functions with exponentials."""
    found = calls(at.relation, HYPERBOLIC, at.x)
    can_be_undone = len(found) == 1 and found[0].name in ("sinh", "cosh", "tanh")
    if found and not can_be_undone:
        line = substitute(at.relation, {call: as_exponentials(call) for call in found})
        yield becomes(say("Write the hyperbolic functions with exponentials"), line, factor=ONE)
