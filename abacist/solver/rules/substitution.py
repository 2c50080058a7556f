"""Equations that become polynomials when a part of them is given a name."""

from collections.abc import Iterator

from abacist.solver.algebra.integers import content, exact_log, simplest_base
from abacist.solver.algebra.kernels import in_terms_of, multiple_of, split_terms
from abacist.solver.algebra.normal import expanded_terms, primitive, scaled, terms_of, tidy
from abacist.solver.algebra.polynomials import is_rational_in, linear_parts
from abacist.solver.algebra.terms import build, leading_coefficient
from abacist.solver.focus import Line, Settled
from abacist.solver.rules.base import rule
from abacist.solver.state import Case, Move, Substitution, becomes, say
from abacist.solver.tree import (
    FUNCTIONS,
    ONE,
    Add,
    Call,
    Expr,
    Pow,
    Relation,
    Sym,
    literal,
    number,
    ratio,
    rewrite,
    walk,
)

_LARGE = 50


@rule(
    {
        "x - 7sqrt(x) + 12 = 0": "u² - 7u + 12 = 0",
        "e^(2x) - e^x = 132": "u² - u = 132",
        "2sin(x)^2 + 5sin(x) = -3": "2u² + 5u = -3",
        "(x - 5)^2 - 4(x - 5) = 21": "u² - 4u = 21",
    },
    complex_numbers=True,
)
def substitute(at: Line) -> Iterator[Move]:
    """Name the part through which the unknown always appears."""
    if at.degree == 1:
        return
    is_plain_quadratic = at.degree == 2 and not any(
        isinstance(base, Add) for term in terms_of(at.difference) for base, _ in term
    )
    if is_plain_quadratic or len(at.case.substitutions) > 1 or _occurrences(at.difference, at.x) < 2:
        return
    u = at.fresh()
    for kernel in _kernels(at.difference, at.x):
        left, right = (in_terms_of(side, kernel, u, at.x) for side in (at.left, at.right))
        line = Relation("=", left, right)
        if at.x not in line.symbols and is_rational_in(line, [u]):
            branch = Case((line,), substitutions=(Substitution(u, kernel),))
            yield Move(say("Let {} = {}", u, kernel), [branch], factor=ONE, choice=kernel)


@rule({"4^(x - 900) + 6^(x - 900) = 9^(x - 900)": "4^u + 6^u = 9^u"}, requires=["Pow"])
def name_the_shift(at: Line) -> Iterator[Move]:
    """Where x is always shifted or scaled by the same large number, naming the result keeps the numbers small."""
    if at.degree is not None or at.case.substitutions or _occurrences(at.difference, at.x) < 2:
        return
    inner = next(node for node in walk(at.difference) if at.x in node.symbols and linear_parts(node, at.x))
    sizes = terms_of(inner).values()
    if max(abs(part) for size in sizes for part in size.as_integer_ratio()) > _LARGE:
        u = at.fresh()
        line = at.tidied(*(rewrite(side, {inner: u}.get) for side in (at.left, at.right)))
        if at.x not in line.symbols:
            branch = Case((line,), substitutions=(Substitution(u, inner),))
            yield Move(say("Let {} = {}", u, inner), [branch], factor=ONE, choice=inner, awkwardness=2)


def _occurrences(expr: Expr, x: Sym) -> int:
    return sum(node is x for node in walk(expr))


def _kernels(expr: Expr, x: Sym) -> list[Expr]:
    nodes = [node for node in walk(expr) if x in node.symbols]
    powers = [node for node in nodes if isinstance(node, Pow)]
    found = [_common_exponential([node for node in powers if x in node.exponent.symbols], x)]
    found += [node for node in nodes if isinstance(node, Call) and node.name in FUNCTIONS][:1]
    for base in dict.fromkeys(node.base for node in powers if literal(node.exponent) and x in node.base.symbols):
        exponents = [k for node in powers if node.base is base and (k := literal(node.exponent))]
        is_also_bare = sum(node is base for node in nodes) > len(exponents)
        step = content([*exponents, 1] if is_also_bare or isinstance(base, Add) else exponents)
        found.append(tidy(base ** number(step)))
    return [kernel for kernel in dict.fromkeys(found) if kernel is not None and kernel is not x][:4]


def _common_exponential(powers: list[Pow], x: Sym) -> Expr | None:
    """The exponential of which all of these are whole powers, apart from constant factors."""
    if not powers or x in powers[0].base.symbols:
        return None
    first = literal(powers[0].base)
    if first is not None and (first <= 0 or first == 1):
        return None
    base = number(simplest_base(first)) if first else powers[0].base
    varying = [split_terms(expanded_terms(power.exponent), x)[0] for power in powers]
    _, unit = primitive(varying[0], leading_coefficient(varying[0]))
    steps = []
    for power, terms in zip(powers, varying, strict=True):
        scale = exact_log(literal(power.base) or 0, simplest_base(first)) if first else int(power.base is base)
        steps.append((multiple_of(terms, unit) or 0) * (scale or 0))
    if not all(steps):
        return None
    # In e^(2x + 200) and e^(x + 100) the shift is worth keeping, since it would leave e^100 in every coefficient.
    whole = expanded_terms(powers[0].exponent)
    is_shared = all(
        len(terms := expanded_terms(p.exponent)) == len(whole) and multiple_of(terms, whole) for p in powers
    )
    unit = scaled(whole, ratio(1, multiple_of(whole, unit) or 1)) if is_shared else unit
    return Pow(base, build(scaled(unit, content(steps))))


@rule({}, complex_numbers=True)
def substitute_back(at: Settled) -> Iterator[Move]:
    """Return to the original unknown."""
    for substitution in at.case.substitutions:
        if at.relation.left is substitution.symbol:
            reason = say("Put {} back for {}", substitution.meaning, substitution.symbol)
            yield becomes(reason, Relation(at.op, substitution.meaning, at.relation.right), factor=ONE)
