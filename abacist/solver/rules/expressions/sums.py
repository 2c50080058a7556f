"""Opening brackets, and collecting like terms."""

import math
from collections.abc import Iterator

from abacist.solver.algebra.factoring import Factors
from abacist.solver.algebra.integers import checked, whole_power
from abacist.solver.algebra.normal import MAX_EXPANDED_POWER
from abacist.solver.algebra.terms import Exponent, as_tree
from abacist.solver.algebra.written import (
    Term,
    base_and_exponent,
    exponent_of,
    factors_of,
    in_descending_order,
    index_of,
    multiplied_out,
    raised,
    term_of,
    with_roots_undone,
    written,
)
from abacist.solver.expression_focus import Setting
from abacist.solver.rules.expressions.base import Rewrite, Rewrites, rewriting
from abacist.solver.state import say
from abacist.solver.tree import (
    ONE,
    TRIG,
    TWO,
    ZERO,
    Add,
    Div,
    Expr,
    Mul,
    Neg,
    Num,
    Pow,
    Rational,
    TooLargeError,
    addends,
    literal,
    negated,
    product,
    total,
)

MAX_TERMS = 500  # in a product that is multiplied out
_MOST_SHOWN = 16  # products of one term by another that are worth a line before they are worked out


@rewriting({"simplify 7y^2 + 2y + 11 + 3y^2 - 8": "10y² + 2y + 3", "evaluate 5sqrt(3) - 9sqrt(3)": "-4√3"})
def combine_like_terms(node: Add, setting: Setting) -> Rewrites:
    groups = _like_terms(node)
    if len(groups) == len(node.children) and ZERO not in node.children:
        return
    if ZERO in node.children and len(_like_terms(total(node.children))) == len(addends(total(node.children))):
        yield say("Adding zero changes nothing"), total(node.children)
        return
    repeated = [shape for shape, terms in groups.items() if len(terms) > 1]
    if "i" in node.kinds and not node.symbols:
        words = "Combine the real parts, and the imaginary parts"
    elif not any(repeated):
        words = "Combine the numbers"
    elif all(any(index_of(base) for base, _ in shape) for shape in repeated):
        words = "Combine like radicals"
    else:
        words = "Combine like terms"
    yield say(words), collected(node, setting)


def _like_terms(expr: Expr) -> dict[frozenset[tuple[Expr, Exponent]], list[Expr]]:
    groups: dict[frozenset[tuple[Expr, Exponent]], list[Expr]] = {}
    for term in addends(expr):
        groups.setdefault(frozenset(factors_of(term).powers.items()), []).append(term)
    return groups


def collected(expr: Expr, setting: Setting) -> Expr:
    def joined(terms: list[Expr]) -> Expr:
        coefficient = checked(sum(factors_of(term).coefficient for term in terms))
        return terms[0] if len(terms) == 1 else setting.product(Factors(coefficient, factors_of(terms[0]).powers))

    return in_descending_order(map(joined, _like_terms(expr).values()))


@rewriting({"expand (8n - 4)(n^2 + 9)": "8n³ - 4n² + 72n - 36"})
def descending_order(node: Add, setting: Setting) -> Rewrites:
    is_polynomial = bool(node.symbols) and node.kinds <= {"Add", "Mul", "Neg", "Div", "Pow", "Num", "Sym"}
    ordered = in_descending_order(node.children)
    if ordered is not node and "i" in node.kinds and not node.symbols:
        yield say("Write the real part first"), ordered
    elif ordered is not node and is_polynomial and len(node.children) > 2 and len(node.symbols) == 1:
        yield say("Write the terms in descending order"), ordered


@rewriting({"simplify 7(3n + 9) - (4n - 13)": "21n + 63 - 4n + 13", "simplify (x + 3)^2 - 9": "x² + 6x + 9 - 9"})
def open_brackets(node: Add, setting: Setting) -> Rewrites:
    yield from _opened(node, setting)


@rewriting({"expand (x + 2)(x - 5)": "x² - 5x + 2x - 10", "expand (a + b)^3": "a³ + 3a²b + 3ab² + b³"})
def multiply_out(node: Mul | Pow | Neg, setting: Setting) -> Rewrites:
    yield from _opened(node, setting)


@rewriting({"simplify (k + 3)(k - 6)": "k² - 6k + 3k - 18"})
def multiply_out_product(node: Mul | Pow | Neg, setting: Setting) -> Rewrites:
    """(x + 1)²(x + 1)³ is simpler as (x + 1)⁵."""
    degree = sum(k for base, k in factors_of(node).powers.items() if isinstance(base, Add) and isinstance(k, int))
    if degree <= 3 or not setting.joins_brackets:
        yield from _opened(node, setting)


@rewriting({"simplify 2/((1 - sin(x))(1 + sin(x)))": "2/(1 - sin²(x))"})
def multiply_conjugates(node: Mul, setting: Setting) -> Rewrites:
    brackets = [factor for factor in node.children if isinstance(factor, Add) and not factor.kinds.isdisjoint(TRIG)]
    if any(_as_conjugates(first, second) for first in brackets for second in brackets):
        yield from _two_brackets(node, setting)


@rewriting({"evaluate (2 - 3i)(3 + 6i)/5": "(6 + 12i - 9i - 18i²)/5"})
def multiply_out_numbers(node: Mul | Pow, setting: Setting) -> Rewrites:
    if not node.symbols:
        yield from _opened(node, setting)


def _opened(expr: Expr, setting: Setting) -> Rewrites:
    """Powers of brackets first, then one bracket times another, and last what stands outside."""
    terms = addends(expr)
    for opening in (_power_of_bracket, _two_brackets):
        found = {term: lines for term in terms if (lines := list(opening(term, setting)))}
        if found:
            reasons = [reason for reason, _ in next(iter(found.values()))]
            alike = {term: lines for term, lines in found.items() if [line[0] for line in lines] == reasons}
            for place, reason in enumerate(reasons):
                parts = (addends(alike[term][place][1]) if term in alike else (term,) for term in terms)
                yield reason, _sum([part for each in parts for part in each])
            return
    yield from _distributed(terms, setting)


def _sum(terms: list[Expr]) -> Expr:
    return Add(*terms) if len(terms) > 1 else terms[0]


def _times(first: Expr, second: Expr, setting: Setting) -> Expr:
    """Two terms multiplied. A product of roots is left for a step of its own."""
    return setting.product(factors_of(first * second))


def _with(term: Expr, old: list[Expr], new: Expr) -> Expr:
    """A term in which one factor takes the place of some others."""
    sign, top, bottom = term_of(term)
    factors = list(top)
    places = [factors.index(old[0])]
    places += [factors.index(factor, places[0] + 1) for factor in old[1:]]
    factors = [new if place == places[0] else factor for place, factor in enumerate(factors) if place not in places[1:]]
    if not bottom:
        return Term(sign, tuple(factors)).tree()
    numbers = tuple(factor for factor in factors if isinstance(factor, Num))
    return product([Term(sign, numbers, bottom).tree(), *(factor for factor in factors if factor not in numbers)])


def _factors_to_open(term: Expr) -> tuple[Expr, ...]:
    """A fraction keeps its brackets, unless it is only a coefficient."""
    size = term.inner if isinstance(term, Neg) else term
    _, top, bottom = term_of(size)
    return () if isinstance(size, Div) or any(factor.symbols for factor in bottom) else top


def _power_of_bracket(term: Expr, setting: Setting) -> Iterator[Rewrite]:
    for factor in _factors_to_open(term):
        base, times = base_and_exponent(factor)
        if isinstance(base, Add) and isinstance(times, int) and times > 1:
            for reason, form in _power_of_sum(base, times, setting):
                yield reason, _with(term, [factor], form)
            return


def _power_of_sum(base: Add, times: int, setting: Setting) -> Iterator[Rewrite]:
    count = len(base.children)
    if times > MAX_EXPANDED_POWER or math.comb(times + count - 1, times) > MAX_TERMS:
        raise TooLargeError("an expansion is too long")
    if count > 2:
        if times == 2:
            yield say("Write the square as a product"), base * base
            yield from _each_by_each(base, base, setting)
        else:
            yield say("Multiply {} by itself, and collect like terms", base), multiplied_out(base**times)
        return
    a, b = base.children
    sign, size = (-1, b.inner) if isinstance(b, Neg) and times == 2 else (1, b)
    pattern = [
        Term(sign**k, (Num(math.comb(times, k)), *_power(a, times - k), *_power(size, k))) for k in range(times + 1)
    ]
    line = Add(*(_unmerged(term) for term in pattern))
    if times == 2:
        yield say("Use (a + b)² = a² + 2ab + b²" if sign > 0 else "Use (a - b)² = a² - 2ab + b²"), line
    else:
        row = ", ".join(str(math.comb(times, k)) for k in range(times + 1)) if times <= 12 else f"C({times}, k)"
        yield say(f"Use the binomial theorem, with the coefficients {row}"), line
    parts = (
        product([Num(math.comb(times, k)), raised_term(a, times - k), raised_term(b, k)]) for k in range(times + 1)
    )
    yield say("Work out each term"), Add(*(setting.product(factors_of(part)) for part in parts))


def _power(base: Expr, times: int) -> tuple[Expr, ...]:
    return (raised(base, times),) if times else ()


def _unmerged(term: Term) -> Expr:
    """Each factor keeps its own brackets, as in 2(3x)(-5)."""
    first, *rest = term.top
    factors = rest if first is ONE else term.top
    size = Mul(*factors) if len(factors) > 1 else factors[0]
    return Neg(size) if term.sign < 0 else size


def raised_term(term: Expr, times: int) -> Expr:
    found = factors_of(term)
    value: Rational = whole_power(found.coefficient, times)
    powers = {base: exponent_of(as_tree(k) * times) for base, k in found.powers.items() if times}
    return written(with_roots_undone(Factors(value, powers)))


def _two_brackets(term: Expr, setting: Setting) -> Iterator[Rewrite]:
    brackets = [factor for factor in _factors_to_open(term) if isinstance(factor, Add)]
    if len(brackets) < 2:
        return
    pairs = [(a, b) for k, a in enumerate(brackets) for b in brackets[k + 1 :]]
    first, second = next((pair for pair in pairs if _as_conjugates(*pair)), pairs[0])
    if conjugates := _as_conjugates(first, second):
        a, b = conjugates
        lines = [(say("Use (a + b)(a - b) = a² - b²"), a**TWO - b**TWO)]
        squares = (setting.product(factors_of(raised_term(part, 2))) for part in (a, b))
        lines.append((say("Work out each term"), Add(next(squares), negated(next(squares)))))
    else:
        lines = list(_each_by_each(first, second, setting))
    for reason, form in lines:
        yield reason, _with(term, [first, second], form)


def _as_conjugates(first: Add, second: Add) -> tuple[Expr, Expr] | None:
    same = [term for term in first.children if term in second.children]
    opposite = [term for term in first.children if negated(term) in second.children]
    if len(first.children) == len(second.children) == 2 and len(same) == len(opposite) == 1 and same != opposite:
        return same[0], opposite[0].inner if isinstance(opposite[0], Neg) else opposite[0]
    return None


def _each_by_each(first: Add, second: Add, setting: Setting) -> Iterator[Rewrite]:
    count = len(first.children) * len(second.children)
    if count > MAX_TERMS:
        raise TooLargeError("an expansion is too long")
    result = Add(*(_times(a, b, setting) for a in first.children for b in second.children))
    if count <= _MOST_SHOWN:
        line = Add(*(product([a, second]) for a in first.children))
        yield say("Multiply the second bracket by each term of the first"), line
        yield say("Distribute"), result
    else:
        yield say("Multiply each term of one bracket by each term of the other"), result


def _distributed(terms: tuple[Expr, ...], setting: Setting) -> Rewrites:
    parts: list[Expr] = []
    outsides = []
    for term in terms:
        bracket = next((factor for factor in _factors_to_open(term) if isinstance(factor, Add)), None)
        if bracket is None or (term is bracket and len(terms) == 1):
            parts.append(term)
            continue
        sign, top, bottom = term_of(term)
        outside = Term(sign, tuple(factor for factor in top if factor is not bracket), bottom).tree()
        outsides.append(outside)
        for inner in bracket.children:
            is_sign = literal(outside) in (1, -1)
            parts.append((inner if outside is ONE else negated(inner)) if is_sign else _times(outside, inner, setting))
    if not outsides:
        return
    if any(literal(outside) not in (1, -1) for outside in outsides):
        words = "Distribute"
    elif any(outside is not ONE for outside in outsides):
        words = "Remove the brackets; a minus in front changes every sign inside"
    else:
        words = "Remove the brackets"
    is_pair = len(parts) == 2 and not any(part.symbols or literal(part) is not None for part in parts[1:])
    yield say(words), in_descending_order(parts) if is_pair and not parts[0].symbols else Add(*parts)
