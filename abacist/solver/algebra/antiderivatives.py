"""The table of integrals, for arguments that are linear in x."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from abacist.solver.algebra.normal import rational, terms_of, tidy, without_bars
from abacist.solver.algebra.polynomials import linear_parts, quadratic_parts, split_coefficient
from abacist.solver.algebra.signs import is_never_negative
from abacist.solver.algebra.terms import Monomial, as_tree
from abacist.solver.tree import ONE, TRIG, ZERO, Call, Expr, Integral, Rational, Sym, ln, product, sqrt


class Entry(NamedTuple):
    value: Expr
    name: str
    assumes_non_zero: Expr = ONE


class TrigPowers(NamedTuple):
    """sin(angle)^sines · cos(angle)^cosines."""

    angle: Expr
    sines: Rational
    cosines: Rational


_AS_SINE_AND_COSINE = {"sin": (1, 0), "cos": (0, 1), "tan": (1, -1), "sec": (0, -1), "csc": (-1, 0), "cot": (-1, 1)}
_TRIG: dict[tuple[Rational, Rational], Callable[[Expr], Expr]] = {
    (1, 0): lambda u: -Call("cos", u),
    (0, 1): lambda u: Call("sin", u),
    (0, -2): lambda u: Call("tan", u),
    (-2, 0): lambda u: -Call("cot", u),
    (1, -2): lambda u: Call("sec", u),
    (-2, 1): lambda u: -Call("csc", u),
    (1, -1): lambda u: -ln_abs(Call("cos", u)),
    (-1, 1): lambda u: ln_abs(Call("sin", u)),
    (0, -1): lambda u: ln_abs(Call("sec", u) + Call("tan", u)),
    (-1, 0): lambda u: -ln_abs(Call("csc", u) + Call("cot", u)),
}
_HYPERBOLIC: dict[tuple[str, object], Callable[[Expr], Expr]] = {
    ("sinh", 1): lambda u: Call("cosh", u),
    ("cosh", 1): lambda u: Call("sinh", u),
    ("tanh", 1): lambda u: ln(Call("cosh", u)),
    ("coth", 1): lambda u: ln_abs(Call("sinh", u)),
    ("sech", 1): lambda u: Call("atan", Call("sinh", u)),
    ("sech", 2): lambda u: Call("tanh", u),
    ("cosh", -2): lambda u: Call("tanh", u),
    ("csch", 2): lambda u: -Call("coth", u),
    ("sinh", -2): lambda u: -Call("coth", u),
}


def ln_abs(expr: Expr) -> Expr:
    return ln(Call("abs", expr))


def integral(body: Expr, x: Sym) -> Expr:
    """With any constant factor outside, so that an integral that comes round again is the same node."""
    coefficient, core = split_coefficient(body, x)
    return ZERO if core is ZERO else product([coefficient, Integral(core, x)])


def trig_powers(expr: Expr) -> TrigPowers | None:
    """For a product of whole powers of trigonometric functions of one angle."""
    terms = terms_of(expr)
    if list(terms.values()) != [1]:
        return None
    (monomial,) = terms
    found = [(b, k) for b, k in monomial if isinstance(b, Call) and b.name in TRIG and isinstance(k, int)]
    if len(found) < len(monomial) or len({call.argument for call, _ in found}) != 1:
        return None
    sines, cosines = (sum(_AS_SINE_AND_COSINE[call.name][part] * k for call, k in found) for part in (0, 1))
    return TrigPowers(found[0][0].argument, sines, cosines)


@lru_cache(maxsize=4096)
def look_up(expr: Expr, x: Sym) -> Entry | None:
    """An antiderivative of one term, if it is a constant times something in the table."""
    if x not in expr.symbols:
        return Entry(tidy(expr * x), "the rule for a constant")
    coefficient, core = split_coefficient(expr, x)
    terms = terms_of(core)
    entry = _standard_form(next(iter(terms)), core, x) if len(terms) == 1 else None
    return entry and entry._replace(value=tidy(coefficient * entry.value))


def _standard_form(monomial: Monomial, core: Expr, x: Sym) -> Entry | None:
    if (powers := trig_powers(core)) and powers[1:] in _TRIG:
        return _over_slope(_TRIG[powers.sines, powers.cosines](powers.angle), powers.angle, x, "the table")
    if powers and powers[1:] == (0, 0):
        return Entry(x, "the rule for a constant")
    if len(monomial) != 1:
        return _arcsecant(monomial, x) or _product_of_exponentials(monomial, core, x)
    ((base, power),) = monomial
    if isinstance(power, Expr) and x in power.symbols:
        return _product_of_exponentials(monomial, core, x)
    if isinstance(base, Call) and (base.name, power) in _HYPERBOLIC:
        return _over_slope(_HYPERBOLIC[base.name, power](base.argument), base.argument, x, "the table")
    if isinstance(base, Call) and base.name == "abs" and power == 1:
        return _over_slope(base.argument * base / 2, base.argument, x, "∫ |u| du = u|u|/2")
    if power == -1 and linear_parts(base, x):
        return _over_slope(ln_abs(base), base, x, "∫ du/u = ln|u|")
    if linear_parts(base, x):
        raised = tidy(as_tree(power) + 1)
        entry = _over_slope(base**raised / raised, base, x, "the power rule")
        return entry and entry._replace(assumes_non_zero=entry.assumes_non_zero * raised)
    return _over_quadratic(base, power, x) if power in (-1, -0.5) else None


def _over_slope(value: Expr, inside: Expr, x: Sym, name: str) -> Entry | None:
    parts = linear_parts(inside, x)
    return parts and Entry(value / parts[0], name, parts[0])


def _product_of_exponentials(monomial: Monomial, core: Expr, x: Sym) -> Entry | None:
    rate: Expr = ZERO
    for base, power in monomial:
        parts = linear_parts(power, x) if isinstance(power, Expr) and x not in base.symbols else None
        if not parts:
            return None
        rate += parts[0] * ln(base)
    return Entry(core / rate, "the rule for an exponential", tidy(rate))


def _root(expr: Expr) -> Expr | None:
    return tidy(sqrt(expr)) if is_never_negative(tidy(expr)) else None


def _over_quadratic(base: Expr, power: object, x: Sym) -> Entry | None:
    """1/(ax² + c) and 1/√(ax² + c)."""
    parts = quadratic_parts(base, x)
    if not parts or parts[1] is not ZERO or parts[2] is ZERO:
        return None
    a, _, c = parts
    up, down, above, below = _root(a), _root(-a), _root(c), _root(-c)
    if power == -1 and (scale := _root(a / c)):
        scale = scale if rational(scale) else without_bars(scale)
        return Entry(Call("atan", scale * x) / (c * scale), "∫ du/(a² + u²) = arctan(u/a)/a", scale)
    if power == -1 and (root := _root(-c / a)) and rational(root) is None:
        root = without_bars(root)
        return Entry(ln_abs((x - root) / (x + root)) / (2 * a * root), "the table", root)
    if power == -0.5 and down and above:
        return Entry(Call("asin", down * x / above) / down, "∫ du/√(a² - u²) = arcsin(u/a)", down * above)
    if power == -0.5 and up and (above or below):
        total = up * x + sqrt(base)
        return Entry((ln(total) if above else ln_abs(total)) / up, "∫ du/√(u² ± a²) = ln|u + √(u² ± a²)|", up)
    return None


def _arcsecant(monomial: Monomial, x: Sym) -> Entry | None:
    powers = dict(monomial)
    outside = next((base for base in (x, Call("abs", x)) if powers.get(base) == -1), None)
    radicand = next((base for base, power in monomial if power == -0.5), None)
    parts = quadratic_parts(radicand, x) if outside and radicand and len(monomial) == 2 else None
    if not parts or parts[1] is not ZERO or not (up := _root(parts[0])) or not (size := _root(-parts[2])):
        return None
    angle = Call("asec", up * (Call("abs", x) if outside is x else x) / size)
    return Entry(angle / size, "∫ du/(|u|√(u² - a²)) = arcsec(u/a)/a", size)
