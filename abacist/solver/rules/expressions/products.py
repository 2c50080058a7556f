"""Multiplying and dividing terms, and the laws of exponents."""

import math
from collections import defaultdict

from abacist.solver.algebra.factoring import Factors
from abacist.solver.algebra.integers import exact_log, simplest_base, whole_power
from abacist.solver.algebra.normal import rational
from abacist.solver.algebra.terms import Exponent, as_tree
from abacist.solver.algebra.written import (
    Term,
    add_exponents,
    base_and_exponent,
    exponent_of,
    factors_of,
    index_of,
    is_below,
    raised,
    root,
    term_of,
)
from abacist.solver.expression_focus import Setting
from abacist.solver.rules.expressions.base import Rewrites, rewriting
from abacist.solver.state import say
from abacist.solver.tree import (
    IMAGINARY,
    LOGS,
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Mul,
    Neg,
    Num,
    Pow,
    literal,
    magnitude,
    negated,
    number,
    product,
    total,
)


@rewriting({"simplify m^4/n^0": "m⁴/1"})
def trivial_exponent(node: Pow, setting: Setting) -> Rewrites:
    if node.exponent is ZERO:
        yield say("Anything but 0 to the power 0 is 1"), ONE
    elif node.exponent is ONE:
        yield say("A first power is just its base"), node.base
    elif node.base is ONE and literal(node.exponent) is None:
        yield say("Every power of 1 is 1"), ONE


@rewriting({"simplify 2z * 6z^7": "12z⁸", "evaluate 17*24": "408"})
def multiply(node: Mul, setting: Setting) -> Rewrites:
    """Fractions are left to `multiply_fractions`, unless they are only the coefficients of letters."""
    _, top, bottom = term_of(node)
    if bottom and not _is_coefficient_times_letters(node) and ZERO not in top:
        return
    found = factors_of(node)
    others = [factor for factor in top if not isinstance(factor, Num)]
    first, *rest = node.children
    has_likes = len(found.powers) < len(others)
    has_numbers = ZERO in top or first is ONE or any(map(_has_number_or_sign, rest))
    if not (has_likes or has_numbers or isinstance(first, Neg | Mul) or (bottom and literal(first) is None)):
        return
    if not others or not found.coefficient:
        words = "Multiply"
    elif not has_likes:
        words = "Multiply the numbers" if len(top) - len(others) + len(bottom) > 1 else "Multiply"
    elif all(isinstance(factor, Add | Call) for factor in others):
        words = "Write the repeated factor as a power"
    elif len(top) - len(others) > 1:
        words = "Multiply the numbers, and add the exponents of like bases"
    else:
        words = "Add the exponents of like bases"
    yield say(words), with_exponents_above(found, setting)


def _has_number_or_sign(factor: Expr) -> bool:
    return isinstance(factor, Num | Neg | Mul | Div)


def with_exponents_above(found: Factors, setting: Setting) -> Expr:
    """A product in which a negative exponent stays as it is. A fraction stays in front of a bracket."""
    signed = {base: number(k) if not isinstance(k, Expr) and k < 0 else k for base, k in found.powers.items()}
    if found.coefficient.denominator > 1 and any(isinstance(base, Add) for base in signed):
        return product([setting.number(found.coefficient), setting.product(Factors(1, signed))])
    return setting.product(Factors(found.coefficient, signed))


def _is_coefficient_times_letters(node: Mul) -> bool:
    return bool(node.symbols or not node.kinds.isdisjoint(LOGS)) and all(
        isinstance(factor, Num) for factor in term_of(node).bottom
    )


@rewriting({"evaluate (3/8)(2/15)": "1/20", "simplify (x/3)(2/y)": "2x/(3y)"})
def multiply_fractions(node: Mul, setting: Setting) -> Rewrites:
    sign, top, bottom = term_of(node)
    if not bottom or _is_coefficient_times_letters(node) or ZERO in top:
        return
    is_one = sum(bool(term_of(factor).bottom) for factor in node.children) == 1
    words = "Write the product as one fraction" if is_one else "Multiply the numerators, and the denominators"
    values = [[value for factor in side if isinstance(value := literal(factor), int)] for side in (top, bottom)]
    if [len(side) for side in values] != [len(top), len(bottom)]:
        sides = [product(side) for side in (top, bottom)]
        tidied = [with_exponents_above(factors_of(side), setting) if _is_plain(side) else side for side in sides]
        yield say(words), Term(sign, (tidied[0],), (tidied[1],)).tree()
        return
    yield say(words), term_of(node).tree()
    above, below = _cross_cancelled(*values)
    if [above, below] != values:
        yield say("Cancel the common factors"), Term(sign, tuple(map(Num, above)), tuple(map(Num, below))).tree()
    yield say("Multiply"), Term(sign, (Num(math.prod(above)),), (Num(math.prod(below)),)).tree()


def _is_plain(side: Expr) -> bool:
    """Nothing in it needs a law of exponents."""
    return len(factors_of(side).powers) == sum(not isinstance(factor, Num) for factor in term_of(side).top)


def _cross_cancelled(top: list[int], bottom: list[int]) -> tuple[list[int], list[int]]:
    above, below = list(top), list(bottom)
    pairs = [(j, k) for j in range(len(top)) for k in range(len(bottom))]
    for j, k in sorted(pairs, key=lambda pair: -math.gcd(top[pair[0]], bottom[pair[1]])):
        common = math.gcd(above[j], below[k])
        above[j], below[k] = above[j] // common, below[k] // common
    return above, below


@rewriting({"evaluate (2/3)/(8/9)": "(2/3)(9/8)"})
def divide_by_fraction(node: Div, setting: Setting) -> Rewrites:
    sign, top, bottom = term_of(node.bottom)
    if bottom or term_of(node.top).bottom:
        reciprocal = Term(sign, bottom, top).tree()
        yield say("To divide, multiply by the reciprocal"), reciprocal if node.top is ONE else node.top * reciprocal


@rewriting({"evaluate 16/24": "2/3", "simplify 16x^2 y/(2x y^2)": "8x/y", "evaluate 4.11/0.12": "34.25"})
def cancel(node: Div, setting: Setting) -> Rewrites:
    """Numbers, signs and like bases, as they stand."""
    above, below, found = factors_of(node.top), factors_of(node.bottom), factors_of(node)
    shared = [base for base in above.powers if base in below.powers]
    if len(found.powers.keys() | shared) < len(above.powers.keys() | below.powers.keys()):
        return  # a bracket is written in two orders, which `factor_and_cancel` sorts out
    value = setting.number(found.coefficient)
    is_reduced = "Div" in value.kinds and abs(above.coefficient) == abs(found.coefficient.numerator)
    is_reduced |= abs(below.coefficient) == 1 and bool(below.powers)
    is_reduced |= (
        setting.in_decimals
        and bool(found.powers)
        and all(map(_is_whole, (above, below)))
        and (abs(below.coefficient) == found.coefficient.denominator)
    )
    result = setting.product(found)
    if not found.coefficient:
        yield say("Zero divided by anything but zero is zero"), ZERO
    elif any(isinstance(base, Add | Call) or index_of(base) for base in shared):
        powers = (raised(base, _lesser(above.powers[base], below.powers[base])) for base in shared)
        yield say("Cancel the common factor {}", product(powers)), result
    elif shared:
        words = "Subtract the exponents" if is_reduced else "Divide the numbers, and subtract the exponents"
        is_plain = all(above.powers[base] == below.powers[base] == 1 for base in shared)
        yield say("Cancel the common factors" if is_plain else words + " of like bases"), result
    elif not is_reduced:
        common = magnitude(below.coefficient) // found.coefficient.denominator
        if "Div" in value.kinds and _is_whole(above) and _is_whole(below):
            yield say("Divide the numerator and the denominator by {}", Num(common)), result
        else:
            yield say("Divide"), result
    elif above.coefficient < 0 or below.coefficient < 0:
        is_positive = found.coefficient > 0
        yield say("A negative divided by a negative is positive" if is_positive else "Put the sign in front"), result


def _is_whole(found: Factors) -> bool:
    return found.coefficient.denominator == 1


def _lesser(first: Exponent, second: Exponent) -> Exponent:
    return second if isinstance(first, Expr) or isinstance(second, Expr) else min(first, second)


@rewriting({"evaluate 6^14/6^5": "6⁹", "simplify x^(1/2) x^(1/3)": "x^(5/6)", "simplify 4^x * 2^x": "2^(3x)"})
def join_powers(node: Mul | Div, setting: Setting) -> Rewrites:
    """Powers of one number, before they are worked out, and different roots of one base."""
    if "Pow" not in node.kinds:
        return
    if (rebased := _in_one_base(node)) is not node:
        yield say("Write the powers with one base"), rebased
    sign, top, bottom = term_of(rebased)
    groups: dict[Expr, list[Exponent]] = defaultdict(list)
    for base, exponent in map(base_and_exponent, (*top, *bottom)):
        groups[base].append(exponent)
    sums: dict[Expr, list[Expr]] = {base: [] for base, found in groups.items() if _should_join(base, found, setting)}
    if not sums:
        return
    for place, (base, exponent) in enumerate(map(base_and_exponent, (*top, *bottom))):
        if base in sums:
            sums[base].append(as_tree(exponent) if place < len(top) else negated(as_tree(exponent)))
    rest = [tuple(factor for factor in side if base_and_exponent(factor)[0] not in sums) for side in (top, bottom)]
    words = "Subtract" if any(base_and_exponent(factor)[0] in sums for factor in bottom) else "Add"
    joined = {base: total(parts) for base, parts in sums.items()}
    for reason, powers in (
        (say(f"{words} the exponents of like bases"), [Pow(base, k) for base, k in joined.items()]),
        (say("Work out each exponent"), [raised(base, exponent_of(k)) for base, k in joined.items()]),
    ):
        yield reason, Term(sign, (*rest[0], *powers), rest[1]).tree()


def _should_join(base: Expr, exponents: list[Exponent], setting: Setting) -> bool:
    if len(exponents) < 2 or (isinstance(base, Neg | Mul | Div | Pow) and literal(base) is None):
        return False
    numbers = [k for k in exponents if not isinstance(k, Expr)]
    indexes = {k.denominator for k in numbers} - {1}
    is_plain_root = len(indexes) == 1 and all(k.numerator == 1 or k.denominator == 1 for k in numbers)
    if literal(base) is not None:
        return (len(numbers) < len(exponents) or not is_plain_root) and sum(k != 1 for k in exponents) > (
            len(numbers) == len(exponents)
        )
    return bool(indexes) and (setting.in_exponents or not is_plain_root or len(numbers) < len(exponents))


def _in_one_base(node: Expr) -> Expr:
    """4^x·2^y as 2^(2x)·2^y."""
    sign, top, bottom = term_of(node)
    powers = [f for f in (*top, *bottom) if isinstance(f, Pow) and isinstance(f.base, Num) and f.exponent.symbols]
    values = {value for power in powers if (value := literal(power.base)) and value != 1}
    if len(values) < 2 or len(bases := set(map(simplest_base, values))) > 1:
        return node
    base = bases.pop()
    changes: dict[Expr, Expr] = {
        power: raised(number(base), exponent_of(power.exponent * (exact_log(literal(power.base) or 1, base) or 0)))
        for power in powers
    }
    return Term(sign, *(tuple(changes.get(factor, factor) for factor in side) for side in (top, bottom))).tree()


@rewriting({"simplify (x^7)^4": "x²⁸", "evaluate (2^2)^-2": "2^(-4)"})
def power_of_power(node: Pow, setting: Setting) -> Rewrites:
    if not isinstance(node.base, Pow) or (power := _power_of_power(node.base, node.exponent, setting)) is None:
        return
    if index_of(node.base) and isinstance(literal(node.exponent), int) and not (setting.in_exponents and node.symbols):
        return  # a power of a root
    if (
        not index_of(node)
        or index_of(node.base)
        or (setting.in_exponents and node.symbols)
        or node.base.exponent.symbols
    ):
        yield say("To raise a power to a power, multiply the exponents"), power


def _power_of_power(inner: Expr, outer: Expr, setting: Setting) -> Expr | None:
    """None if the sign of the base matters and is not known."""
    base, first = base_and_exponent(inner)
    second = literal(outer)
    exponent = exponent_of(as_tree(first) * outer)
    if not base.symbols and base is not IMAGINARY and not setting.is_non_negative(base):
        return raised(base, exponent) if isinstance(first, int) and isinstance(second, int) else None
    if base is IMAGINARY and not isinstance(second, int):
        return None
    if (second is not None and second.denominator % 2) or setting.is_non_negative(base):
        return raised(base, exponent)
    if isinstance(first, Expr) or first.numerator % 2:
        return raised(base, exponent)  # the power is defined only where the base is not negative
    return raised(base if isinstance(exponent, int) and not exponent % 2 else Call("abs", base), exponent)


@rewriting({"simplify (2h^2 k)^4": "16h⁸k⁴", "simplify (8x^(3/4))^(2/3)": "8^(2/3)·√x"})
def power_of_product(node: Pow, setting: Setting) -> Rewrites:
    exponent = literal(node.exponent)
    if not isinstance(node.base, Mul | Div | Neg) or literal(node.base) is not None:
        return
    if exponent is None or (index_of(node) and not (setting.in_exponents and node.symbols)):
        return
    sign, top, bottom = term_of(node.base)
    if not exponent.denominator % 2 and (sign < 0 or not all(map(setting.is_non_negative, (*top, *bottom)))):
        return
    if exponent < 0 and bottom:
        yield say("A negative exponent turns the fraction over"), raised(Term(sign, bottom, top).tree(), -exponent)
        return
    new_sign = sign if exponent.numerator % 2 else 1
    each = Term(new_sign, *(tuple(f**node.exponent for f in side if f is not ONE) for side in (top, bottom)))
    words = "Raise each factor to the power" if len(top) > 1 else "Raise the numerator and the denominator to the power"
    if sign < 0 and len(top + bottom) == 1:
        words = "An odd power of a negative is negative" if new_sign < 0 else "An even power of a negative is positive"
    elif sign < 0:
        words += "; an odd power keeps the minus sign" if new_sign < 0 else "; an even power loses the minus sign"
    yield say(words), each.tree()
    done = Term(new_sign, *(tuple(_worked_out(f, setting) for f in side) for side in (each.top, each.bottom)))
    yield say("Work out each power"), done.tree()


def _worked_out(power: Expr, setting: Setting) -> Expr:
    base, exponent = power.children
    if isinstance(base, Num) and isinstance(times := literal(exponent), int) and times > 0:
        return setting.number(whole_power(base.value, times))
    if isinstance(base, Pow) and (setting.in_exponents or not index_of(base) or index_of(base) == literal(exponent)):
        return _power_of_power(base, exponent, setting) or power
    return power


@rewriting({"simplify (sqrt(x))^2": "x", "evaluate (sqrt(2))^3": "√(2³)"})
def power_of_root(node: Pow, setting: Setting) -> Rewrites:
    index, exponent = index_of(node.base), literal(node.exponent)
    if index and isinstance(exponent, int) and exponent > 0 and not (setting.in_exponents and node.symbols):
        radicand = node.base.children[0]
        if not exponent % index:
            yield say("A power undoes its root"), raised(radicand, exponent // index)
        elif node.symbols or (setting.is_non_negative(radicand) and rational(node.base) is None):
            yield say("Take the power inside the root"), root(raised(radicand, exponent), index)


@rewriting({"simplify |x|^2": "x²"})
def even_power_of_bars(node: Pow, setting: Setting) -> Rewrites:
    match node.base, literal(node.exponent):
        case Call("abs", inside), int(exponent) if not exponent % 2 and "i" not in inside.kinds:
            yield say("An even power is never negative, so the bars can go"), Pow(inside, node.exponent)


@rewriting({"simplify 3q^-1": "3/q"})
def positive_exponents(node: Pow | Mul | Div, setting: Setting) -> Rewrites:
    sign, top, bottom = term_of(node)
    moved: list[list[Expr]] = [[], []]
    for place, side in enumerate((top, bottom)):
        for factor in side:
            base, exponent = base_and_exponent(factor)
            if is_below(exponent):
                moved[1 - place].append(raised(base, add_exponents(0, exponent, -1)))
    if any(moved):
        kept = [[factor for factor in side if not is_below(base_and_exponent(factor)[1])] for side in (top, bottom)]
        yield say("Write with positive exponents"), Term(sign, (*kept[0], *moved[0]), (*kept[1], *moved[1])).tree()
