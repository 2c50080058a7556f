"""Naming a usual slip. Each is made on purpose to the line before, to see whether the student's line comes out."""

from collections.abc import Callable, Iterator
from itertools import islice

from abacist.solver.algebra.derivatives import derivative, outer_derivative, with_derivatives_done
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.polynomials import split_coefficient
from abacist.solver.checking.rearranging import scale_between
from abacist.solver.equivalence import equivalent
from abacist.solver.notation.printing import show
from abacist.solver.tree import (
    HALF,
    MIRRORED,
    ONE,
    ZERO,
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Mul,
    Neg,
    Num,
    Pow,
    Relation,
    Sym,
    addends,
    literal,
    negated,
    product,
    total,
)

_MOST_TRIES = 150
Variant = tuple[Expr, str]


def name_slip(before: Expr, after: Expr) -> str:
    """A sentence, or nothing. Both are expressions, or both are relations."""
    if isinstance(before, Relation) and isinstance(after, Relation):
        if scale := scale_between(before, after):
            return _about_the_sign(before, after, scale)
        slips = [*_unbalanced(before), *_everywhere(before, _misrules)]
    else:
        slips = list(_everywhere(before, _misrules))
    found = [(variant, words) for variant, words in islice(slips, _MOST_TRIES) if _are_same(variant, after)]
    if found:  # several slips may give the same equation, so the one that also looks like it is named
        return max(
            found,
            key=lambda slip: tidy(slip[0].children[0]) is tidy(after.children[0]) if isinstance(after, Relation) else 0,
        )[1]
    for variant, words in islice(_everywhere(after, _sign_repairs), _MOST_TRIES):
        if _are_same(before, variant):
            return words
    return ""


def _are_same(first: Expr, second: Expr) -> bool:
    if isinstance(first, Relation) and isinstance(second, Relation):
        return bool(scale_between(first, second))
    return bool(equivalent(with_derivatives_done(first), with_derivatives_done(second), is_complex="i" in first.kinds))


def _about_the_sign(before: Relation, after: Relation, scale: int) -> str:
    if "=" in (before.op, after.op) or after.op == (before.op if scale > 0 else MIRRORED[before.op]):
        return ""
    if after.op[0] == (before.op if scale > 0 else MIRRORED[before.op])[0]:
        return "The inequality sign has changed between strict and not strict."
    if scale < 0:
        return "Multiplying or dividing by a negative number, or swapping the sides, turns the inequality sign round."
    return "The inequality sign turns round only when both sides are multiplied or divided by a negative number."


def _everywhere(expr: Expr, change: Callable[[Expr], Iterator[Variant]]) -> Iterator[Variant]:
    """The whole expression, with one change made at one place."""
    yield from change(expr)
    for index, arg in enumerate(expr.args):
        if isinstance(arg, Expr):
            for variant, words in _everywhere(arg, change):
                yield type(expr)(*expr.args[:index], variant, *expr.args[index + 1 :]), words


def _size(term: Expr) -> Expr:
    return term.inner if isinstance(term, Neg) else term


def _unbalanced(line: Relation) -> Iterator[Variant]:
    """Slips in doing the same to both sides."""
    for here, there in (line.children, line.children[::-1]):
        terms = addends(here)
        for k, term in enumerate(terms):
            rest = total([*terms[:k], *terms[k + 1 :]])
            if len(terms) > 1:
                yield (
                    Relation(line.op, rest, there + term),
                    f"{show(term)} must change its sign when it moves to the other side.",
                )
                yield Relation(line.op, rest, there), f"{show(term)} has gone from one side only."
            times, core = split_coefficient(term, *term.symbols)
            if term.symbols and times is not ONE and len(terms) > 1:
                done = (
                    f"multiplied by {show(tidy(1 / times))}"
                    if isinstance(_size(times), Div)
                    else f"divided by {show(times)}"
                )
                words = f"When both sides are {done}, every term must be."
                yield Relation(line.op, core + rest, there / times), words
            elif term.symbols and times is not ONE:
                undo = (
                    f"multiply by {show(tidy(1 / times))}"
                    if isinstance(_size(times), Div)
                    else f"divide by {show(times)}"
                )
                for wrong in (there * times, there - times, times / there):
                    yield (
                        Relation(line.op, core, wrong),
                        f"To get {show(core)} from {show(term)}, {undo} on both sides.",
                    )


def _misrules(node: Expr) -> Iterator[Variant]:
    """What a wrong rule would make of this node."""
    shown = show(node) if node.children else ""
    match node:
        case Pow(Add((a, b)), Num(2)):
            words = f"{shown} has a middle term: (a + b)² is a² + 2ab + b²."
            for wrong in (a**2 + b**2, a**2 - b**2, a**2 + a * b + b**2):
                yield wrong, words
        case Pow(Add(terms), exponent) if exponent is HALF or isinstance(literal(exponent), int):
            what = "A root" if exponent is HALF else "A power"
            yield (
                total(_with_sign_of(term, _size(term) ** exponent) for term in terms),
                f"{what} of a sum can't be taken term by term.",
            )
        case Pow(Pow(base, inner), outer):
            yield base ** (inner + outer), f"In {shown}, the exponents are multiplied, not added."
        case Pow(Mul((first, *rest)), exponent):
            yield first * product(rest) ** exponent, f"In {shown}, the power applies to {show(first)} as well."
        case Pow(Neg(inner), Num(2)):
            yield -(inner**2), f"{shown} is positive."
        case Pow(base, exponent) if not node.symbols:
            yield base * exponent, f"{shown} is a power, not {show(base)} times {show(exponent)}."
        case Neg(Pow(base, Num(2))) if not node.symbols:
            yield base**2, f"In {shown}, the power comes before the minus sign."
        case Neg(Add((first, *rest))):
            yield (
                total([negated(first), *rest]),
                f"The minus sign before the bracket in {shown} changes every sign inside it.",
            )
        case Neg(Mul((times, Add((first, *rest))))):
            yield total([-(times * first), *(times * term for term in rest)]), _negative_bracket(shown)
            yield total([-(times * first), *rest]), _whole_bracket(Neg(times), shown)
        case Mul((Add((a, b)), Add((c, d)))):
            yield a * c + b * d, f"In {shown}, each term of one bracket multiplies each term of the other."
        case Mul((times, Add((first, *rest)))):
            yield total([times * first, *rest]), _whole_bracket(times, shown)
            yield total([first, *(times * term for term in rest)]), _whole_bracket(times, shown)
            if isinstance(times, Neg):
                yield total([times * first, *(times.inner * term for term in rest)]), _negative_bracket(shown)
        case Mul((Pow(base, first), Pow(other, second))) if base is other:
            yield base ** (first * second), f"In {shown}, the exponents are added, not multiplied."
        case Add((Div(a, b), Div(c, d))):
            yield (
                (a + c) / (b + d),
                "Fractions are added over a common denominator, not top to top and bottom to bottom.",
            )
        case Add((Div(a, b), Neg(Div(c, d)))):
            yield (a - c) / (b - d), "Fractions are subtracted over a common denominator, not part by part."
        case Add((Call("ln" | "log" as name, a) as first, Call(other, b))) if name == other:
            yield (
                Call(name, a + b, *first.args[2:]),
                "A sum of logarithms is the logarithm of the product, not of the sum.",
            )
        case Add((first, Mul((second, *rest)))) if not node.symbols:
            yield (first + second) * product(rest), "Multiplication comes before addition."
        case Div(Add(terms), bottom):
            yield from _cancelled_terms(terms, bottom)
        case Call(name, Add(terms)) if name != "abs":
            parts = (_with_sign_of(term, Call(name, _size(term), *node.args[2:])) for term in terms)
            yield total(parts), f"{shown} can't be taken term by term."
        case Derivative(body, x, 1):
            yield from _misdifferentiated(body, x)


def _with_sign_of(term: Expr, size: Expr) -> Expr:
    return Neg(size) if isinstance(term, Neg) else size


def _whole_bracket(times: Expr, shown: str) -> str:
    return f"In {shown}, {show(times)} multiplies every term in the bracket."


def _negative_bracket(shown: str) -> str:
    return f"In {shown}, the minus sign changes the sign of every term in the bracket."


def _cancelled_terms(terms: tuple[Expr, ...], bottom: Expr) -> Iterator[Variant]:
    words = "Only a factor of the whole numerator and the whole denominator can be cancelled, not a term."
    for term in terms:
        rest = total(other for other in terms if other is not term)
        yield term / bottom + rest, f"Every term of the numerator is divided by {show(bottom)}."
        if term in addends(bottom):
            left = total(other for other in addends(bottom) if other is not term)
            yield rest / (ONE if left is ZERO else left), words


def _misdifferentiated(body: Expr, x: Sym) -> Iterator[Variant]:
    times, core = split_coefficient(body, x)
    if (chain := outer_derivative(core, x)) and chain[1] is not x:
        yield times * chain[0], f"By the chain rule, multiply by the derivative of {show(chain[1])}."
    if isinstance(core, Mul):
        yield (
            times * product(derivative(factor, x) for factor in core.children),
            "The product rule is (fg)' = f'g + fg'.",
        )
    if isinstance(core, Div):
        words = "The quotient rule is (f/g)' = (f'g - fg')/g²."
        yield times * derivative(core.top, x) / derivative(core.bottom, x), words


def _sign_repairs(node: Expr) -> Iterator[Variant]:
    """The student's own line, with one sign changed."""
    if isinstance(node, Add | Relation):
        for k, term in enumerate(node.children):
            if term is not ZERO and not isinstance(term, Add):
                parts = [*node.children[:k], negated(term), *node.children[k + 1 :]]
                mended = Add(*parts) if isinstance(node, Add) else Relation(node.op, *parts)
                plus = "+" if isinstance(node, Add) and isinstance(term, Neg) and k else ""
                yield mended, f"A sign is wrong: {show(term)} should be {plus}{show(negated(term))}."
