"""Adding, cancelling and splitting fractions whose parts are sums."""

import math
from collections.abc import Iterator

from abacist.solver.algebra.factoring import Factors
from abacist.solver.algebra.integers import exact_root
from abacist.solver.algebra.terms import Exponent
from abacist.solver.algebra.written import (
    Term,
    base_and_exponent,
    factors_of,
    fully_factored,
    index_of,
    is_below,
    term_of,
    unordered,
    written,
)
from abacist.solver.expression_focus import Setting
from abacist.solver.rules.expressions.base import Rewrite, Rewrites, rewriting
from abacist.solver.state import say
from abacist.solver.tree import (
    ONE,
    Add,
    Div,
    Expr,
    Neg,
    Num,
    Pow,
    addends,
    literal,
    magnitude,
    product,
    ratio,
    total,
    walk,
)


def _is_fraction(term: Expr) -> bool:
    return isinstance(term.inner if isinstance(term, Neg) else term, Div)


def _has_negative_exponent(expr: Expr) -> bool:
    return any(isinstance(node, Pow) and is_below(base_and_exponent(node)[1]) for node in walk(expr))


@rewriting(
    {"simplify 3/(r + 4) + 2/(r - 5)": "(3(r - 5) + 2(r + 4))/((r + 4)(r - 5))", "evaluate pi/3 + pi/4": "(4π + 3π)/12"}
)
def add_fractions(node: Add, setting: Setting) -> Rewrites:
    """Where there is a letter below the line or a sum above it. In x/2 + 3 the fraction is only a coefficient."""
    fractions = [term_of(term) for term in node.children if _is_fraction(term)]
    is_needed = any(
        any(factor.symbols for factor in bottom)
        or any(isinstance(base_and_exponent(factor)[0], Add) and not index_of(factor) for factor in top)
        for _, top, bottom in fractions
    )
    is_exact_value = len(fractions) == len(node.children) and not node.symbols and "i" not in node.kinds
    if is_needed or is_exact_value:
        yield from _over_one_denominator(node)


@rewriting({"simplify (1/p + 1/q)/(1 - 1/p)": "(q + p)/(pq - q)", "evaluate (1 + sqrt(3)/3)/2": "(3 + √3)/6"})
def clear_complex_fraction(node: Div, setting: Setting) -> Rewrites:
    """Fractions of plain numbers are better added first."""
    terms = [term_of(term) for side in node.children for term in addends(side)]
    if not any(isinstance(side, Add) and any(term_of(t).bottom for t in side.children) for side in node.children):
        return
    is_arithmetic = node.kinds <= {"Add", "Neg", "Mul", "Div", "Num"} or (
        not node.symbols and "Pow" in node.kinds and not any(map(index_of, walk(node)))
    )
    is_nested = any(
        isinstance(factor, Add) and "Div" in factor.kinds for term in terms for factor in (*term.top, *term.bottom)
    )
    if is_arithmetic or is_nested or _has_negative_exponent(node) or setting.in_decimals:
        return
    below = {term: fully_factored(product(term.bottom)) for term in terms}
    if any(found.coefficient.denominator > 1 or any(map(is_below, found.powers.values())) for found in below.values()):
        return
    common = written(_least_common_multiple(list(below.values())))

    def cleared(term: Expr) -> Expr:
        found = term_of(term)
        return written(factors_of(Term(found.sign, (*found.top, common), (written(below[found]),)).tree()))

    words = "Multiply the numerator and the denominator by the least common denominator of their fractions, {}"
    sides = (
        total(map(cleared, addends(side)))
        if any(term_of(t).bottom for t in addends(side))
        else written(factors_of(side * common))
        for side in node.children
    )
    yield say(words, common), Div(*sides)


@rewriting({"evaluate -(sqrt(6) - sqrt(2))/4": "(√2 - √6)/4"})
def sign_into_numerator(node: Neg, setting: Setting) -> Rewrites:
    match node.inner:
        case Div(Add((first, Neg(second))), bottom) if not isinstance(first, Neg):
            yield say("Take the minus sign into the numerator"), (second - first) / bottom


@rewriting({"simplify y/2 + 2/3": "(3y + 4)/6"})
def make_one_fraction(node: Add, setting: Setting) -> Rewrites:
    bottoms = [term_of(term).bottom if _is_fraction(term) else () for term in node.children]
    are_numbers = all(len(bottom) == 1 and isinstance(bottom[0], Num) for bottom in bottoms)
    if setting.adds_fractions and node.symbols and are_numbers and "i" not in node.kinds:
        yield from _over_one_denominator(node)


@rewriting({"simplify sqrt(1 - x^2/9)": "√((9 - x²)/9)"})
def one_fraction_under_root(node: Pow, setting: Setting) -> Rewrites:
    if (index := index_of(node)) and isinstance(node.base, Add) and node.symbols and not setting.in_decimals:
        common = math.lcm(*(factors_of(term).coefficient.denominator for term in node.base.children))
        if common > 1 and exact_root(common, index):
            yield from ((reason, Pow(form, node.exponent)) for reason, form in _over_one_denominator(node.base))


def _over_one_denominator(node: Add) -> Iterator[Rewrite]:
    terms = [term_of(term) for term in node.children]
    if any(isinstance(factor, Num) and factor.value.denominator > 1 for term in terms for factor in term.bottom):
        terms = [term_of(written(factors_of(term))) for term in node.children]
    if _has_negative_exponent(node):
        return
    if len({term.bottom for term in terms}) > 1:
        found = [fully_factored(product(term.bottom)) for term in terms]
        if any(is_below(k) for each in found for k in each.powers.values()):
            return
        factored = [_over(term, each) for term, each in zip(terms, found, strict=True)]
        if any(_differs(old, new) for old, new in zip(terms, factored, strict=True)):
            is_flip = all(len(old.bottom) == len(new.bottom) for old, new in zip(terms, factored, strict=True))
            is_flip &= any(each.coefficient < 0 for each in found)
            words = "Take -1 out of a denominator, so that they match" if is_flip else "Factor the denominators"
            yield say(words), Add(*(term.tree() for term in factored))
        common = _least_common_multiple([factors_of(product(term.bottom)) for term in factored])
        below = written(common)
        terms = [_raised_to(term, below) for term in factored]
        if len({term.bottom for term in factored}) > 1:
            line = Add(*(term.tree() for term in terms))
            yield say("Write each term over the least common denominator, {}", below), line
    tops = [Term(term.sign, term.top).tree() for term in terms]
    parts = [part for top in tops for part in (top.children if isinstance(top, Add) else (top,))]
    signs = {term.sign for term in terms[1:]}
    words = (
        "Add the numerators"
        if signs == {1}
        else "Subtract the numerators"
        if signs == {-1}
        else "Combine the numerators"
    )
    yield say(words), Div(Add(*parts), product(terms[0].bottom))


def _over(term: Term, below: Factors) -> Term:
    """The term with its denominator in factors, and any minus sign or fraction from that taken out."""
    sign, top, bottom = term_of(written(below))
    return Term(term.sign * sign, (*bottom, *term.top), top)


def _differs(old: Term, new: Term) -> bool:
    return {*map(unordered, old.bottom), ONE} != {*map(unordered, new.bottom), ONE}


def _least_common_multiple(denominators: list[Factors]) -> Factors:
    powers: dict[Expr, Exponent] = {}
    for each in denominators:
        for base, k in each.powers.items():
            known = powers.setdefault(base, k)
            if known != k:
                powers[base] = known + k if isinstance(known, Expr) or isinstance(k, Expr) else max(known, k)
    return Factors(math.lcm(*(int(each.coefficient) for each in denominators)), powers)


def _raised_to(term: Term, below: Expr) -> Term:
    """The equal fraction over a multiple of its denominator."""
    times = written(factors_of(below / product(term.bottom)))
    return Term(term.sign, (written(factors_of(product([*term.top, times]))),), (below,))


@rewriting({"simplify (t^3 - 27)/(t^2 - 9)": "(t² + 3t + 9)/(t + 3)", "evaluate (4 + 2sqrt(3))/2": "2 + √3"})
def factor_and_cancel(node: Div, setting: Setting) -> Rewrites:
    sides = [term_of(node.top), term_of(node.bottom)]
    if not any(isinstance(base_and_exponent(factor)[0], Add) for side in sides for factor in side.top):
        return
    if _has_negative_exponent(node) or any(side.bottom for side in sides):
        return
    above, below = (fully_factored(side) if side.symbols else _with_number_out(side) for side in node.children)
    if any(is_below(k) for side in (above, below) for k in side.powers.values()):
        return
    shared = {
        base: k if isinstance(k, Expr) or isinstance(other, Expr) else min(k, other)
        for base, k in above.powers.items()
        if (other := below.powers.get(base)) is not None
    }
    value = ratio(above.coefficient, below.coefficient)
    is_whole = above.coefficient.denominator == below.coefficient.denominator == 1
    number = magnitude(below.coefficient) // value.denominator if is_whole else 1
    if not shared and number == 1 and (is_whole or setting.in_decimals):
        return
    factored = Div(*(_in_factors(side) for side in (above, below)))
    result = factors_of(written(above) / written(below))
    if not shared and number == 1:
        yield say("Clear the fractions from the numerator and the denominator"), written(result)
        return
    changed = [
        _differs(Term(1, (), old.top), Term(1, (), term_of(new).top))
        for old, new in zip(sides, factored.children, strict=True)
    ]
    if any(changed):
        where = " and ".join(
            name for name, is_new in zip(("the numerator", "the denominator"), changed, strict=True) if is_new
        )
        yield say(f"Factor {where}"), factored
    yield say("Cancel the common factor {}", written(Factors(number, shared))), setting.product(result)


def _in_factors(found: Factors) -> Expr:
    """A fraction stays in front as a factor."""
    return product([written(Factors(found.coefficient, {})), written(Factors(1, found.powers))])


def _with_number_out(expr: Expr) -> Factors:
    """Sums of surds have no factors worth finding but whole numbers."""
    if not isinstance(expr, Add):
        return factors_of(expr)
    parts = [factors_of(term) for term in expr.children]
    is_whole = all(part.coefficient.denominator == 1 for part in parts)
    common = math.gcd(*(int(part.coefficient) for part in parts)) if is_whole else 1
    if common < 2:
        return factors_of(expr)
    return Factors(common, {Add(*(written(Factors(ratio(p.coefficient, common), p.powers)) for p in parts)): 1})


@rewriting({"divide (10x^2 - 5x - 2)/(5x)": "10x²/(5x) - 5x/(5x) - 2/(5x)"})
def split_fraction(node: Div, setting: Setting) -> Rewrites:
    if isinstance(node.top, Add) and not any(isinstance(base, Add) for base in factors_of(node.bottom).powers):
        yield say("Divide each term by {}", node.bottom), _term_by_term(node)


def _term_by_term(node: Div) -> Expr:
    return Add(*(-(t.inner / node.bottom) if isinstance(t, Neg) else t / node.bottom for t in node.top.children))


@rewriting({"evaluate (3 + 4i)/5": "3/5 + 4i/5"})
def standard_complex_form(node: Div, setting: Setting) -> Rewrites:
    if "i" in node.kinds and not node.symbols and literal(node.bottom) and isinstance(node.top, Add):
        yield say("Write it in the form a + bi"), _term_by_term(node)
