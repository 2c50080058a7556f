"""Simplifying, multiplying and rationalising roots."""

import math
from fractions import Fraction

from abacist.solver.algebra.factoring import Factors
from abacist.solver.algebra.integers import prime_powers, whole_power
from abacist.solver.algebra.normal import rational, tidy
from abacist.solver.algebra.terms import Exponent
from abacist.solver.algebra.written import (
    Term,
    base_and_exponent,
    factors_of,
    fully_factored,
    in_descending_order,
    index_of,
    is_below,
    multiplied_out,
    root,
    term_of,
    written,
)
from abacist.solver.expression_focus import Setting
from abacist.solver.rules.expressions.base import Rewrites, rewriting
from abacist.solver.rules.expressions.fractions import factor_and_cancel
from abacist.solver.rules.expressions.sums import raised_term
from abacist.solver.state import say
from abacist.solver.tree import (
    IMAGINARY,
    ONE,
    TWO,
    Add,
    Call,
    Div,
    Expr,
    Mul,
    Num,
    Pow,
    addends,
    literal,
    negated,
    number,
    product,
    substitute,
    total,
    walk,
)


def _name(index: int) -> str:
    return {2: "square", 3: "cube"}.get(index, f"{index}{_suffix(index)} power")


def _suffix(count: int) -> str:
    return "th" if count % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(count % 10, "th")


def _index(expr: Expr, setting: Setting) -> int | None:
    """As `index_of`, but None where the problem writes such a root as a power."""
    return None if setting.in_exponents and expr.symbols else index_of(expr)


def _may_join(factor: Expr, setting: Setting) -> bool:
    """√(-4)·√(-9) is not √36, and √16 is better worked out than joined to another root."""
    radicand = factor.children[0] if _index(factor, setting) else None
    if radicand is None or radicand.symbols:
        return radicand is not None
    return rational(factor) is None and (bool((index_of(factor) or 0) % 2) or setting.is_non_negative(radicand))


@rewriting({"evaluate sqrt(2) sqrt(6)": "√(2·6)"})
def multiply_roots(node: Mul, setting: Setting) -> Rewrites:
    sign, top, bottom = term_of(node)
    roots = [factor for factor in top if _may_join(factor, setting)]
    for index in dict.fromkeys(map(index_of, roots)):
        alike = [factor for factor in roots if index_of(factor) == index]
        if len(alike) > 1 and index and not bottom:
            rest = tuple(factor for factor in top if factor not in alike)
            if len(alike) == index and len(set(alike)) == 1:
                yield say("A power undoes its root"), Term(sign, (*rest, alike[0].children[0])).tree()
            else:
                joined = root(product(factor.children[0] for factor in alike), index)
                yield say("A product of roots is the root of the product"), Term(sign, (*rest, joined)).tree()
            return


@rewriting({"simplify sqrt(14p^9)/sqrt(2p^5)": "√(14p⁹/(2p⁵))"})
def divide_roots(node: Div, setting: Setting) -> Rewrites:
    """Only where something then cancels."""
    sign, top, bottom = term_of(node)
    for above in (factor for factor in top if _may_join(factor, setting)):
        for below in (factor for factor in bottom if _may_join(factor, setting) and factor is not above):
            inside = Div(above.children[0], below.children[0])
            if (index := index_of(above)) and index == index_of(below) and _cancels(inside, setting):
                rest = [list(side) for side in (top, bottom)]
                rest[0][top.index(above)] = root(inside, index)
                rest[1].remove(below)
                joined = Term(sign, tuple(rest[0]), tuple(rest[1])).tree()
                yield say("A quotient of roots is the root of the quotient"), joined
                return


def _cancels(fraction: Div, setting: Setting) -> bool:
    above, below = map(factors_of, fraction.children)
    shares_number = math.gcd(above.coefficient.numerator, below.coefficient.numerator) > 1
    return (
        shares_number
        or not above.powers.keys().isdisjoint(below.powers)
        or any(factor_and_cancel.lines(fraction, setting))
    )


@rewriting({"evaluate sqrt(4/27)": "√4/√27"})
def root_of_quotient(node: Pow, setting: Setting) -> Rewrites:
    value = literal(node.base)
    is_short_decimal = value is not None and not 100 % value.denominator
    sign, top, bottom = term_of(number(value) if value and is_short_decimal else node.base)
    if (index := _index(node, setting)) and bottom:
        above, below = Term(sign, top).tree(), product(bottom)
        if index % 2 or (setting.is_non_negative(below) and (above.symbols or sign > 0)):
            yield say("The root of a quotient is the quotient of the roots"), root(above, index) / root(below, index)


@rewriting(
    {
        "evaluate sqrt(48)": "4√3",
        "simplify sqrt(169y^2)": "13|y|",
        "simplify sqrt(x^2 + 2x + 1)": "|x + 1|",
        "simplify cbrt(-16x^4)": "-2x∛(2x)",
    }
)
def take_out_of_root(node: Pow, setting: Setting) -> Rewrites:
    index = index_of(node) if isinstance(node.base, Add) else _index(node, setting)
    if not index or (not node.symbols and isinstance(node.base, Add)):
        return
    found = fully_factored(node.base) if isinstance(node.base, Add) else factors_of(node.base)
    if not found.coefficient or (found.coefficient.denominator > 1 and not term_of(node.base).bottom):
        return
    if any(is_below(base_and_exponent(factor)[1]) for factor in term_of(node.base).top):
        return
    outside, inside = _split_powers(found, index)
    if outside.coefficient == 1 and not outside.powers:
        return
    perfect = written(
        Factors(whole_power(outside.coefficient, index), {b: k * index for b, k in outside.powers.items()})
    )
    rest = written(inside)
    if isinstance(node.base, Add) and len(inside.powers) + (inside.coefficient != 1) > 1:
        rest = in_descending_order(addends(multiplied_out(rest)))
    needs_bars = [
        b for b, k in outside.powers.items() if not index % 2 and _is_odd(k) and not setting.is_non_negative(b)
    ]
    taken = Factors(
        outside.coefficient, {Call("abs", b) if b in needs_bars else b: k for b, k in outside.powers.items()}
    )
    why = "; an even root is never negative, hence the bars" if needs_bars else ""
    if rest is ONE:
        if isinstance(node.base, Add):
            yield say("Factor under the root"), root(perfect, index)
        yield say(f"Take the root of the perfect {_name(index)}{why}"), written(taken)
    elif outside.coefficient == -1 and not outside.powers:
        yield say("An odd root of a negative is negative"), -root(rest, index)
    else:
        yield say(f"Split off the largest perfect {_name(index)}"), root(Mul(perfect, rest), index)
        sign, top, bottom = term_of(written(taken))
        yield say(f"Take its root{why}"), Term(sign, (*top, root(rest, index)), bottom).tree()


def _is_odd(exponent: Exponent) -> bool:
    return isinstance(exponent, int) and bool(exponent % 2)


def _split_powers(found: Factors, index: int) -> tuple[Factors, Factors]:
    """a and b such that the product is aⁿ·b, with as little as can be in b."""
    sign = -1 if found.coefficient < 0 and index % 2 else 1
    primes = prime_powers(abs(found.coefficient))
    number = sign * math.prod(whole_power(prime, math.trunc(Fraction(k, index))) for prime, k in primes.items())
    taken: dict[Expr, Exponent] = {
        base: math.trunc(Fraction(k, index))
        for base, k in found.powers.items()
        if isinstance(k, int) and abs(k) >= index and base is not IMAGINARY
    }
    outside = Factors(number, taken)
    perfect = written(Factors(whole_power(number, index), {base: k * index for base, k in taken.items()}))
    return outside, factors_of(written(found) / perfect)


@rewriting({"evaluate root(9, 4)": "√3", "simplify root(x^2, 6)": "∛(|x|)"})
def reduce_index(node: Pow, setting: Setting) -> Rewrites:
    found, index = factors_of(node.base), _index(node, setting)
    exponents = [k for k in found.powers.values() if isinstance(k, int) and k > 0]
    if not index or found.coefficient <= 0 or len(exponents) < len(found.powers) or IMAGINARY in found.powers:
        return
    primes = prime_powers(found.coefficient)
    if 1 < (common := math.gcd(index, *exponents, *primes.values())) < index:
        bases = [
            Call("abs", base) if not common % 2 and k // common % 2 and not setting.is_non_negative(base) else base
            for base, k in zip(found.powers, exponents, strict=True)
        ]
        number = math.prod(whole_power(prime, k // common) for prime, k in primes.items())
        inside = setting.product(Factors(number, {b: k // common for b, k in zip(bases, exponents, strict=True)}))
        yield say("Divide the index and the exponents by {}", Num(common)), root(inside, index // common)


@rewriting({"evaluate sqrt(3 + 2sqrt(2))": "1 + √2"})
def denest_root(node: Pow, setting: Setting) -> Rewrites:
    if index_of(node) == 2 and isinstance(node.base, Add) and not node.symbols:
        simpler = tidy(node)
        if isinstance(simpler, Add) and not any(index_of(part) and "Add" in part.kinds for part in walk(simpler)):
            yield say("{} is the square of {}", node.base, simpler), simpler


@rewriting({"evaluate 10/sqrt(3)": "10√3/3", "evaluate 1/cbrt(7)": "∛49/7", "evaluate 3/i": "3i/(-1)"})
def rationalise_number(node: Div, setting: Setting) -> Rewrites:
    """A root of letters waits until fractions have been added."""
    if not node.bottom.symbols:
        yield from rationalise.lines(node, setting)


@rewriting({"simplify 3/sqrt(2x)": "3√(2x)/(2x)"})
def rationalise(node: Div, setting: Setting) -> Rewrites:
    sign, top, bottom = term_of(node)
    for factor in bottom:
        rest = tuple(other for other in bottom if other is not factor)
        times: Expr
        if factor is IMAGINARY:
            times, below = IMAGINARY, negated(ONE)
        elif (index := _index(factor, setting)) and (setting.rationalises or not factor.symbols):
            if not (completed := _completion(factor.children[0], index, setting)):
                continue
            times, below = completed
        else:
            continue
        line = Div(Term(sign, (*top, times)).tree(), product([*rest, factor, times]))
        yield say("Multiply the numerator and the denominator by {}", times), line
        yield say("Multiply out the denominator"), Div(line.top, product([*rest, below]))
        return


def _completion(radicand: Expr, index: int, setting: Setting) -> tuple[Expr, Expr] | None:
    """The root that makes a root rational, and their product."""
    found = factors_of(radicand)
    powers = {base: k for base, k in found.powers.items() if isinstance(k, int) and k > 0}
    if found.coefficient.denominator > 1 or len(powers) < len(found.powers):
        return None
    if index == 2:
        return root(radicand, 2), radicand
    if found.coefficient < 0 or not (index % 2 or all(map(setting.is_non_negative, found.powers))):
        return None
    missing = math.prod(whole_power(prime, -k % index) for prime, k in prime_powers(found.coefficient).items())
    times = written(Factors(missing, {base: -k % index for base, k in powers.items() if k % index}))
    return root(times, index), written(_split_powers(factors_of(radicand * times), index)[0])


@rewriting({"evaluate 2/(1 + sqrt(3))": "2(1 - √3)/(1² - (√3)²)", "evaluate 5/(2 + i)": "5(2 - i)/(2² - i²)"})
def rationalise_by_conjugate(node: Div, setting: Setting) -> Rewrites:
    sign, top, bottom = term_of(node)
    for factor in bottom:
        parts = addends(factor)
        surds = [term for term in parts if _has_square_root(term, setting)]
        if not surds or (not 2 <= len(parts) <= 3 and len(surds) > 1) or len(parts) < 2:
            continue
        if (factor.symbols and not setting.rationalises and "i" not in factor.kinds) or not all(map(_is_plain, parts)):
            continue
        last = parts[-1] if len(parts) == 2 else surds[-1]
        first = total(term for term in parts if term is not last)
        conjugate = total([first, negated(last)])
        rest = [other for other in bottom if other is not factor]
        line = Div(Term(sign, (*top, conjugate)).tree(), product([*rest, factor, conjugate]))
        yield say("Multiply the numerator and the denominator by the conjugate, {}", conjugate), line
        squares = Pow(first, TWO) - Pow(Term(1, *term_of(last)[1:]).tree(), TWO)
        yield say("Use (a + b)(a - b) = a² - b² in the denominator"), Div(line.top, product([*rest, squares]))
        if len(parts) == 2:
            a, b = (substitute(raised_term(part, 2), {IMAGINARY**2: -ONE}) for part in (first, last))
            below = total(written(factors_of(part)) for part in (a, -b))
            yield say("Work out the squares"), Div(line.top, product([*rest, below]))
        return


@rewriting({"evaluate 1/(cbrt(2) + 1)": "((∛2)² - ∛2 + 1)/((∛2)³ + 1³)"})
def rationalise_cube_roots(node: Div, setting: Setting) -> Rewrites:
    parts = addends(node.bottom)
    roots = [part for part in walk(node.bottom) if isinstance(part, Pow) and index_of(part)]
    are_plain = all(_index(part, setting) == 3 and any(part in term_of(t).top for t in parts) for part in roots)
    if len(parts) == 2 and roots and are_plain and (setting.rationalises or not node.bottom.symbols):
        a, b = parts
        times = total([raised_term(a, 2), written(factors_of(-a * b)), raised_term(b, 2)])
        line = Div(product([node.top, times]), node.bottom * times)
        yield say("Multiply the numerator and the denominator by {}", times), line
        yield say("Use (a + b)(a² - ab + b²) = a³ + b³ in the denominator"), Div(line.top, a**3 + b**3)


def _has_square_root(term: Expr, setting: Setting) -> bool:
    return any(factor is IMAGINARY or _index(factor, setting) == 2 for factor in term_of(term).top)


def _is_plain(term: Expr) -> bool:
    """It has no root that squaring would leave."""
    powers = [node for node in walk(term) if isinstance(node, Pow) and not isinstance(literal(node.exponent), int)]
    return all(index_of(power) == 2 and power in term_of(term).top for power in powers)
