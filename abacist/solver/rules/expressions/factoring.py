"""Factoring over the rationals, by the methods that a student is taught."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from abacist.solver.algebra.factoring import Factors, rational_root
from abacist.solver.algebra.integers import content, exact_root, prime_powers
from abacist.solver.algebra.normal import expand, rational
from abacist.solver.algebra.polynomials import MAX_DENSE_DEGREE, Dense, long_division
from abacist.solver.algebra.terms import Exponent, as_tree
from abacist.solver.algebra.written import (
    add_exponents,
    base_and_exponent,
    exponent_of,
    factors_of,
    fully_factored,
    in_descending_order,
    is_below,
    multiplied_out,
    raised,
    term_of,
)
from abacist.solver.expression_focus import Setting
from abacist.solver.rules.expressions.arithmetic import exact_rational_root
from abacist.solver.rules.expressions.base import Rewrites, rewriting
from abacist.solver.rules.expressions.products import with_exponents_above
from abacist.solver.rules.expressions.sums import collected
from abacist.solver.state import Aside, say
from abacist.solver.tree import (
    ONE,
    ZERO,
    Add,
    Expr,
    Mul,
    Neg,
    Num,
    Rational,
    TooLargeError,
    addends,
    equation,
    negated,
    number,
    product,
    ratio,
    total,
)

_MOST_GROUPED = 6  # terms


def _powers(term: Expr) -> Factors:
    """As `factors_of`, but with √x as a power of x."""
    found = factors_of(term)
    powers: dict[Expr, Exponent] = {}
    for base, k in found.powers.items():
        inner, times = base_and_exponent(base) if base.symbols else (base, 1)
        exponent = k if times == 1 else exponent_of(as_tree(times) * as_tree(k))
        powers[inner] = add_exponents(powers.get(inner, 0), exponent)
    return Factors(found.coefficient, powers)


def _scaled(powers: dict[Expr, Exponent], times: Rational) -> dict[Expr, Exponent]:
    if not times:
        return {}
    return {base: exponent_of(k * times) if isinstance(k, Expr) else ratio(k * times) for base, k in powers.items()}


def _divided(term: Factors, common: Factors, setting: Setting) -> Expr:
    powers = {base: add_exponents(k, common.powers.get(base, 0), -1) for base, k in term.powers.items()}
    powers |= {base: add_exponents(0, k, -1) for base, k in common.powers.items() if base not in powers}
    left = {base: k for base, k in powers.items() if k != 0}
    return setting.product(Factors(ratio(term.coefficient, common.coefficient), left))


def _shared(terms: Sequence[Factors]) -> Factors:
    """The greatest common factor. Of powers of one base that is the lowest, even if it is negative."""
    powers: dict[Expr, Exponent] = {}
    for base, first in terms[0].powers.items():
        if all(base in term.powers for term in terms):
            gaps = [rational(expand(as_tree(term.powers[base]) - as_tree(first))) for term in terms]
            multiples = [rational(as_tree(term.powers[base]) / as_tree(first)) for term in terms]
            if None not in gaps:
                powers[base] = add_exponents(first, min(gap or 0 for gap in gaps))
            elif None not in multiples:
                powers |= _scaled({base: first}, min(times or 0 for times in multiples))
    is_whole = all(term.coefficient.denominator == 1 for term in terms)
    return Factors(content(term.coefficient for term in terms) if is_whole else 1, powers)


def _taken_out(terms: Sequence[Factors], common: Factors, setting: Setting) -> tuple[Expr, Expr]:
    return with_exponents_above(common, setting), total(_divided(term, common, setting) for term in terms)


@rewriting(
    {
        "factor 48x^3 + 72x^2": "24x²(2x + 3)",
        "factor 5x(x + 1) + 3(x + 1)": "(x + 1)(5x + 3)",
        "factor x(x - 2) + 3(2 - x)": "x(x - 2) - 3(x - 2)",
    }
)
def greatest_common_factor(node: Add, setting: Setting) -> Rewrites:
    if (matched := _with_brackets_matched(node)) is not node:
        yield say("Take -1 out of a bracket, so that the brackets match"), matched
    terms = [_powers(term) for term in addends(matched)]
    common = _shared(terms)
    signs = [term_of(term).sign for term in addends(in_descending_order(addends(matched)))]
    if signs[0] < 0 or (terms[0].coefficient < 0 and (common.powers or common.coefficient != 1)):
        common = Factors(-common.coefficient, common.powers)
    if common.powers or common.coefficient != 1:
        outside, inside = _taken_out(terms, common, setting)
        if outside is Neg(ONE):
            yield say("Take out -1, so that the leading term is positive"), Neg(inside)
        else:
            is_bracket = any(isinstance(base, Add) for base in common.powers)
            words = "Take out the common factor {}" if is_bracket else "Take out the greatest common factor, {}"
            yield say(words, outside), product([outside, inside])


def _with_brackets_matched(node: Add) -> Expr:
    """With b - a as -(a - b), where another term has a - b."""
    seen: dict[frozenset[Expr], Expr] = {}
    terms = []
    for term in node.children:
        found = factors_of(term)
        for base, k in found.powers.items():
            if isinstance(base, Add) and isinstance(k, int):
                other = seen.get(frozenset(map(negated, base.children)))
                seen.setdefault(frozenset(base.children), base)
                if other and other not in found.powers:
                    powers = {other if each is base else each: times for each, times in found.powers.items()}
                    term = Setting().product(Factors(-found.coefficient if k % 2 else found.coefficient, powers))
                    del seen[frozenset(base.children)]
                    break
        terms.append(term)
    return Add(*terms)


@rewriting({"factor x^2/2 + 3x/2 + 1": "(1/2)(x² + 3x + 2)"})
def take_out_fraction(node: Add, setting: Setting) -> Rewrites:
    terms = [_powers(term) for term in node.children]
    common = content(term.coefficient for term in terms)
    is_plain = all(term.coefficient.denominator == common.denominator for term in terms)
    if common.denominator > 1 and (is_plain or list(fully_factored(node).powers.values()) != [1]):
        outside, inside = _taken_out(terms, Factors(common, {}), setting)
        yield say("Take out {}, which leaves whole numbers", outside), product([outside, inside])


def _root_of(term: Expr, index: int, setting: Setting) -> Expr | None:
    found = factors_of(term)
    value, powers = exact_rational_root(found.coefficient, index), _scaled(found.powers, ratio(1, index))
    if value is None or any("Div" in as_tree(k).kinds or is_below(k) for k in powers.values()):
        return None
    return setting.product(Factors(value, powers))


def _times(setting: Setting, *parts: Expr) -> Expr:
    return setting.product(factors_of(product(parts)))


@rewriting({"factor 144b^2 - 25c^2": "(12b + 5c)(12b - 5c)"})
def difference_of_squares(node: Add, setting: Setting) -> Rewrites:
    for first, second in (node.children, node.children[::-1]) if len(node.children) == 2 else ():
        if (a := _root_of(first, 2, setting)) and (b := _root_of(negated(second), 2, setting)):
            yield say("Write it as a difference of squares"), a**2 - b**2
            sides = [total([a, b]), total([a, *map(negated, addends(b))])]
            if len(node.symbols) == 1 and len(addends(sides[0])) > 2:
                sides = [in_descending_order(addends(side)) for side in sides]
            yield say("Use a² - b² = (a + b)(a - b)"), Mul(*sides)
            return


@rewriting({"factor 27c^3 - 8": "(3c - 2)(9c² + 6c + 4)"})
def sum_of_cubes(node: Add, setting: Setting) -> Rewrites:
    if len(node.children) != 2:
        return
    first, second = sorted(node.children, key=lambda term: -term_of(term).sign)
    is_sum = term_of(second).sign > 0
    if (a := _root_of(first, 3, setting)) and (b := _root_of(second if is_sum else negated(second), 3, setting)):
        middle = _times(setting, a, b)
        long = total([_squared(a, setting), negated(middle) if is_sum else middle, _squared(b, setting)])
        if is_sum:
            yield say("Write it as a sum of cubes"), a**3 + b**3
            yield say("Use a³ + b³ = (a + b)(a² - ab + b²)"), total([a, b]) * long
        else:
            yield say("Write it as a difference of cubes"), a**3 - b**3
            yield say("Use a³ - b³ = (a - b)(a² + ab + b²)"), total([a, *map(negated, addends(b))]) * long


def _squared(term: Expr, setting: Setting) -> Expr:
    return _times(setting, term, term)


class Homogeneous(NamedTuple):
    """A sum seen as a polynomial in u and v of one degree, such as 3u² + uv - 2v². Often v is 1."""

    values: Dense
    u: dict[Expr, Exponent]
    v: dict[Expr, Exponent]

    def term(self, value: Rational, degree_in_u: int, degree_in_v: int, setting: Setting) -> Expr:
        return setting.product(Factors(value, _scaled(self.u, degree_in_u) | _scaled(self.v, degree_in_v)))

    def polynomial(self, values: Dense, setting: Setting) -> Expr:
        return total(self.term(value, len(values) - 1 - k, k, setting) for k, value in enumerate(values))


def _homogeneous(terms: Sequence[Expr]) -> Homogeneous | None:
    found = [_powers(term) for term in terms]
    for first in sorted(found, key=lambda term: (term.coefficient < 0 and len(found) == 2, not term.powers)):
        if not first.powers:
            continue
        base, highest = next(iter(first.powers.items()))
        shares = [rational(as_tree(term.powers.get(base, 0)) / as_tree(highest)) for term in found]
        known = [share for share in shares if share is not None and 0 <= share <= 1]
        if len(set(known)) < len(found) or 0 not in known:
            continue
        degree, last = math.lcm(*(share.denominator for share in known)), found[known.index(0)]
        if degree > MAX_DENSE_DEGREE or not first.powers.keys().isdisjoint(last.powers):
            continue
        if all(
            term.powers == _scaled(first.powers, share) | _scaled(last.powers, 1 - share)
            for term, share in zip(found, known, strict=True)
        ):
            by_share = {share: term.coefficient for term, share in zip(found, known, strict=True)}
            values = [by_share.get(ratio(k, degree), 0) for k in range(degree, -1, -1)]
            return Homogeneous(values, _scaled(first.powers, ratio(1, degree)), _scaled(last.powers, ratio(1, degree)))
    return None


def _as_square(terms: Sequence[Expr], setting: Setting) -> Expr | None:
    """What one term, or a trinomial, is the square of."""
    if len(terms) == 1:
        return _root_of(terms[0], 2, setting)
    if len(terms) != 3 or not (form := _homogeneous(terms)) or len(form.values) != 3:
        return None
    a, c = (exact_rational_root(value, 2) for value in form.values[::2])
    if a and c and abs(form.values[1]) == 2 * a * c:
        return form.polynomial([a, c if form.values[1] > 0 else -c], setting)
    return None


@rewriting({"factor 4h^2 - 12hk + 9k^2": "(2h - 3k)²"})
def perfect_square(node: Add, setting: Setting) -> Rewrites:
    if len(node.children) == 3 and (base := _as_square(node.children, setting)):
        sign = "+" if term_of(base.children[-1]).sign > 0 else "-"
        yield say(f"This is a perfect square: a² {sign} 2ab + b² = (a {sign} b)²"), base**2


@rewriting({"factor x^2 - 7x + 6": "(x - 1)(x - 6)", "factor 6x^2 + 13x + 2": "6x² + x + 12x + 2"})
def factor_trinomial(node: Add, setting: Setting) -> Rewrites:
    form = _homogeneous(node.children) if len(node.children) == 3 else None
    if not form or len(form.values) != 3 or any(value.denominator > 1 for value in form.values):
        return
    a, b, c = map(int, form.values)
    if b * b < 4 * a * c or (gap := exact_root(b * b - 4 * a * c, 2)) is None:
        return
    p, q = sorted([(b + gap) // 2, (b - gap) // 2], key=abs)
    u = form.term(1, 1, 0, setting)
    opening = "The" if not u.children else "This is a quadratic in {}. The"
    parts = [*([u] if u.children else []), *map(number, (p, q, a * c, b))]
    if a == 1:
        line = form.polynomial([1, p], setting) * form.polynomial([1, q], setting)
        yield say(opening + " numbers {} and {} have the product {} and the sum {}", *parts), line
        return
    split = [form.term(value, k, 2 - k, setting) for value, k in ((a, 2), (p, 1), (q, 1), (c, 0))]
    words = opening + " numbers {} and {} have the product ac = {} and the sum b = {}, so split the middle term"
    yield say(words, *parts), Add(*split)
    first = math.gcd(a, p) * (1 if a > 0 else -1)
    second = ratio(q * first, a)
    shared = form.polynomial([a // first, p // first], setting)
    outsides = form.term(first, 1, 0, setting), form.term(second, 0, 1, setting)
    yield say("Take the common factor out of each pair"), Add(*(_in_front(outside, shared) for outside in outsides))
    yield say("Take out the common factor {}", shared), shared * total(outsides)


def _in_front(outside: Expr, bracket: Expr) -> Expr:
    """A 1 is written, so that it is not lost when the bracket is taken out."""
    if outside in (ONE, Neg(ONE)):
        return Mul(ONE, bracket) if outside is ONE else Neg(Mul(ONE, bracket))
    return product([outside, bracket])


def _splits(terms: Sequence[Expr], smallest: int) -> Iterator[tuple[list[Expr], list[Expr]]]:
    """Each way to make two groups, the most even first."""
    if len(terms) <= _MOST_GROUPED:
        sizes = sorted(range(smallest, len(terms) - smallest + 1), key=lambda size: abs(2 * size - len(terms)))
        for size in sizes:
            for places in combinations(range(1, len(terms)), size - 1):
                yield [terms[k] for k in (0, *places)], [terms[k] for k in range(1, len(terms)) if k not in places]


def _grouped(groups: Sequence[Sequence[Expr]]) -> Expr:
    return Add(*(total(group) for group in groups))


@rewriting({"factor 5pq - 5p + 4q - 4": "(q - 1)(5p + 4)"})
def factor_by_grouping(node: Add, setting: Setting) -> Rewrites:
    whole = _shared([_powers(term) for term in node.children])
    if (
        whole.powers
        or whole.coefficient != 1
        or any(isinstance(b, Add) for t in node.children for b in _powers(t).powers)
    ):
        return
    for groups in _splits(node.children, 2):
        if len(groups[0]) != len(groups[1]):
            return
        first, second = ([_powers(term) for term in group] for group in groups)
        common = _shared(first)
        if first[0].coefficient < 0:
            common = Factors(-common.coefficient, common.powers)
        outside, bracket = _taken_out(first, common, setting)
        for sign in (1, -1):
            common = _shared(second)
            other, again = _taken_out(second, Factors(sign * common.coefficient, common.powers), setting)
            if set(again.children) == set(bracket.children) and collected(bracket, setting).leaves == bracket.leaves:
                yield from _common_bracket(groups, bracket, [outside, other])
                return


def _common_bracket(groups: Sequence[Sequence[Expr]], bracket: Expr, outsides: list[Expr]) -> Rewrites:
    yield say("Group the terms"), _grouped(groups)
    yield say("Factor each group"), Add(*(_in_front(outside, bracket) for outside in outsides))
    yield say("Take out the common factor {}", bracket), bracket * total(outsides)


@rewriting({"factor x^2 - y^2 + 3x + 3y": "(x + y)(x - y + 3)"})
def factor_each_group(node: Add, setting: Setting) -> Rewrites:
    """Groups that share a factor once they are factored by some other method."""
    for groups in _splits(node.children, 2) if len(node.symbols) > 1 else ():
        first, second = (fully_factored(total(group)) for group in groups)
        for bracket in (base for base in first.powers if isinstance(base, Add) and base in second.powers):
            outsides = [_divided(found, Factors(1, {bracket: 1}), setting) for found in (first, second)]
            yield from _common_bracket(groups, bracket, outsides)
            return


@rewriting({"factor a^2 + 6a + 9 - 9b^2": "(a + 3)² - 9b²"})
def group_into_squares(node: Add, setting: Setting) -> Rewrites:
    for groups in _splits(node.children, 1) if len(node.children) > 3 else ():
        for plus, minus in (groups, groups[::-1]):
            opposite = [negated(term) for term in minus]
            if (a := _as_square(plus, setting)) and (b := _as_square(opposite, setting)):
                yield say("Group the terms that make a perfect square"), total(plus) - total(opposite)
                first, second = (base**2 if len(group) > 1 else group[0] for base, group in ((a, plus), (b, opposite)))
                yield say("Factor the perfect square"), first - second
                return


@rewriting({"factor x^4 + 4": "(x² + 2)² - 4x²", "factor x^4 + x^2 + 1": "(x² + 1)² - x²"})
def make_difference_of_squares(node: Add, setting: Setting) -> Rewrites:
    form = _homogeneous(node.children) if len(node.children) < 4 else None
    if not form or len(form.values) > 3:
        return
    ends = [
        _root_of(form.term(value, *degrees, setting), 2, setting)
        for value, degrees in (
            (form.values[0], (len(form.values) - 1, 0)),
            (form.values[-1], (0, len(form.values) - 1)),
        )
    ]
    if not ends[0] or not ends[1]:
        return
    for base in (ends[0] + ends[1], ends[0] - ends[1]):
        square = collected(multiplied_out(base**2), setting)
        added = multiplied_out(square - node)
        if not isinstance(added, Add) and added is not ZERO and _root_of(added, 2, setting):
            yield say("Add and subtract {} to make a perfect square", added), square - added
            yield say("Factor the perfect square"), base**2 - added
            return


@rewriting(
    {"factor x^3 - 6x^2 + 11x - 6": "(x - 1)(x² - 5x + 6)", "factor x^5 - 32": "(x - 2)(x⁴ + 2x³ + 4x² + 8x + 16)"}
)
def factor_theorem(node: Add, setting: Setting) -> Rewrites:
    form = _homogeneous(node.children)
    if form and len(form.values) == 2:  # xⁿ ± aⁿ is a polynomial in x, not only in xⁿ
        form = _in_lowest_powers(form)
    if not form or len(form.values) < 4 or any(value.denominator > 1 for value in form.values):
        return
    try:
        zero = rational_root(form.values)
    except TooLargeError:
        return
    if zero is not None:
        values: Dense = [zero.denominator, -zero.numerator]
        divisor = form.polynomial(values, setting)
        at = equation(form.term(1, 1, 0, setting), form.term(zero, 0, 1, setting))
        words = "Of the possible rational roots, {} works, so {} is a factor. Divide by it"
        yield say(words, at, divisor), divisor * form.polynomial(long_division(form.values, values)[0], setting)


def _in_lowest_powers(form: Homogeneous) -> Homogeneous | None:
    exponents = [*form.u.values(), *form.v.values()]
    times = math.gcd(*(k if isinstance(k, int) else 1 for k in exponents))
    for prime in prime_powers(times):
        if prime <= MAX_DENSE_DEGREE and all(exact_rational_root(value, prime) for value in form.values):
            values = [form.values[0], *[0] * (prime - 1), form.values[1]]
            return Homogeneous(values, _scaled(form.u, ratio(1, prime)), _scaled(form.v, ratio(1, prime)))
    return None


@rewriting({"factor (x + 1)(x + 2) - 6": "x² + 3x - 4"})
def expand_before_factoring(node: Add, setting: Setting) -> Rewrites:
    opened = multiplied_out(node)
    has_bracket = any(
        isinstance(b, Add) and isinstance(k, int) for t in node.children for b, k in _powers(t).powers.items()
    )
    if has_bracket and len(set(addends(opened)) - set(node.children)) + (opened is ZERO):
        terms = (setting.product(factors_of(term)) for term in addends(opened))
        yield say("Multiply out {}, and collect like terms", node), in_descending_order(terms)


@rewriting({"factor 360": "2³·3²·5"})
def prime_factors(node: Num, setting: Setting) -> Rewrites:
    if not isinstance(node.value, int) or node.value < 4 or list(prime_powers(node.value).values()) == [1]:
        return
    primes = [prime for prime, times in sorted(prime_powers(node.value).items()) for _ in range(times)]
    rest = node.value
    for prime in primes[:-1] if len(primes) <= 12 else ():
        yield Aside(
            say("Divide by the smallest prime that goes into it"), (equation(Num(rest) / prime, rest // prime),)
        )
        rest //= prime
    powers = (raised(Num(prime), times) for prime, times in sorted(prime_powers(node.value).items()))
    yield say("Write the product of the primes"), product(powers)
