"""One-sided limits, by comparing rates of growth. When it can't be sure, it says so."""

from fractions import Fraction
from typing import NamedTuple

from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.exact_values import as_exponentials, in_sine_and_cosine
from abacist.solver.algebra.factoring import cancel
from abacist.solver.algebra.normal import expand, expanded_terms, rational, tidy
from abacist.solver.algebra.precise import constant_value
from abacist.solver.algebra.signs import is_negative, is_positive
from abacist.solver.algebra.terms import build_term
from abacist.solver.tree import (
    HYPERBOLIC,
    INFINITY,
    ONE,
    PI,
    TRIG,
    ZERO,
    Add,
    Call,
    Div,
    E,
    Expr,
    Mul,
    Neg,
    Pow,
    Rational,
    Sym,
    addends,
    ln,
    rewrite,
    substitute,
    total,
)

T = Sym("t→∞")
_POWER, _LOG, _LOG_LOG = 0, -1, -2  # e^(t^p) has the rank p, above all of these
_MAX_DIFFERENTIATIONS = 3


class UnknownLimitError(ArithmeticError):
    def __init__(self) -> None:
        super().__init__("a limit is beyond the rules")


class Growth(NamedTuple):
    """The leading term as T grows: a coefficient, which may oscillate, and an exponent for each rank."""

    coefficient: Expr
    rates: dict[Rational, float]

    @property
    def direction(self) -> int:
        """1 if it grows without bound, -1 if it fades away, and 0 if neither."""
        leading = max((rank for rank, rate in self.rates.items() if abs(rate) > 1e-12), default=None)
        return 0 if leading is None else 1 if self.rates[leading] > 0 else -1

    def times(self, other: "Growth", power: Rational = 1) -> "Growth":
        if power < 0 and T in other.coefficient.symbols:
            raise UnknownLimitError
        rates = {
            rank: self.rates.get(rank, 0) + power * other.rates.get(rank, 0) for rank in {*self.rates, *other.rates}
        }
        return Growth(tidy(self.coefficient * other.coefficient**power), rates)


def approaching(expr: Expr, x: Sym, point: Expr, side: int) -> Expr:
    """The expression as a function of T, where x nears the point from above (1) or below (-1) as T grows."""
    path = -side * T if "oo" in point.kinds else point + side / T
    return tidy(substitute(rewrite(expr, _in_few_functions), {x: path}))


def limit(expr: Expr, x: Sym, point: Expr, side: int) -> Expr | None:
    """A value, or plus or minus `INFINITY`, or None if it oscillates for ever."""
    moving = tidy(rewrite(approaching(expr, x, point, side), _without_bars))
    moving = expand(rewrite(moving, _with_growth_outside))
    growths = [growth(term) for term in addends(moving)]
    lasting = [each for each in growths if each.direction >= 0]
    result = _largest(lasting) if lasting else Growth(ZERO, {})
    if T in result.coefficient.symbols:
        values = [constant_value(substitute(result.coefficient, {T: ONE * k})) for k in (100, 101, 102, 103, 104, 105)]
        if None in values or min(values) >= max(values) - 1e-9:  # type: ignore[type-var, operator]
            raise UnknownLimitError
        return None
    if result.direction <= 0:
        return result.coefficient
    return INFINITY if _sign(result.coefficient) > 0 else -INFINITY


def growth(expr: Expr, depth: int = 0) -> Growth:
    if T not in expr.symbols:
        return Growth(tidy(expr), {})
    result = _leading_term(expr, depth)
    if result.coefficient is not ZERO and constant_value(result.coefficient) != 0:
        return result
    if result.direction > 0 or depth >= _MAX_DIFFERENTIATIONS:
        raise UnknownLimitError
    slope = expand(cancel(derivative(expr, T)))
    if slope is ZERO:
        raise UnknownLimitError
    return _from_slope(growth(slope, depth + 1))


def _leading_term(expr: Expr, depth: int) -> Growth:
    match expr:
        case Neg(inner):
            return Growth(-ONE, {}).times(growth(inner, depth))
        case Add(terms):
            return _largest([growth(term, depth) for term in terms])
        case Mul((first, *rest)):
            return growth(first, depth).times(growth(rest[0] if len(rest) == 1 else Mul(*rest), depth))
        case Div(top, bottom):
            return growth(top, depth).times(growth(bottom, depth), -1)
        case Pow(base, exponent) if (power := rational(exponent)) is not None:
            return Growth(ONE, {}).times(growth(base, depth), power)
        case Pow(base, exponent) if (size := constant_value(exponent)) is not None:
            leading = growth(base, depth)
            _sign(leading.coefficient)  # it must not oscillate
            rates = {rank: rate * float(size) for rank, rate in leading.rates.items()}
            return Growth(tidy(leading.coefficient**exponent), rates)
        case Pow(base, exponent):
            return _exponential(exponent * ln(base), depth)
        case Call(name, argument):
            return _of_function(name, argument, growth(argument, depth))
    if expr is not T:  # such as a factorial
        raise UnknownLimitError
    return Growth(ONE, {_POWER: 1})


def _largest(growths: list[Growth]) -> Growth:
    leaders = growths[:1]
    for other in growths[1:]:
        comparison = Growth(ONE, other.rates).times(Growth(ONE, leaders[0].rates), -1).direction
        leaders = [other] if comparison > 0 else [*leaders, other] if comparison == 0 else leaders
    return Growth(expand(total(leader.coefficient for leader in leaders)), leaders[0].rates)


def _from_slope(slope: Growth) -> Growth:
    """l'Hôpital's idea: how fast something fades to zero, from how fast its derivative does."""
    rates = {rank: rate for rank, rate in slope.rates.items() if rate}
    if rates.keys() != {_POWER} or rates[_POWER] >= -1 or T in slope.coefficient.symbols:
        raise UnknownLimitError
    power = Fraction(rates[_POWER]).limit_denominator(1000) + 1
    return Growth(tidy(slope.coefficient / power), {_POWER: float(power)})


def _exponential(exponent: Expr, depth: int) -> Growth:
    result = Growth(ONE, {})
    for monomial, value in expanded_terms(exponent).items():
        part = growth(term := build_term(monomial, value), depth)
        rate, power = constant_value(part.coefficient), dict(monomial).get(T)
        if part.direction <= 0 and T not in part.coefficient.symbols:
            result = result.times(Growth(E ** (ZERO if part.direction else part.coefficient), {}))
        elif rate is not None and not isinstance(power, Expr) and power and T not in tidy(term / T**power).symbols:
            result = result.times(Growth(ONE, {power: float(rate)}))
        else:
            raise UnknownLimitError
    return result


def _of_function(name: str, argument: Expr, inner: Growth) -> Growth:
    if name in ("sin", "cos") and inner.direction > 0:
        return Growth(Call(name, argument), {})
    if name == "abs":
        return Growth(tidy(Call("abs", inner.coefficient)), inner.rates)
    if T in inner.coefficient.symbols:
        raise UnknownLimitError
    if name == "ln" and inner.direction:
        rank = max(rank for rank, rate in inner.rates.items() if abs(rate) > 1e-12)
        rate = Fraction(inner.rates[rank]).limit_denominator(1000)
        if abs(rate - inner.rates[rank]) > 1e-12 or rank == _LOG_LOG or _sign(inner.coefficient) < 0:
            raise UnknownLimitError
        return Growth(tidy(ONE * rate), {_POWER: float(rank)} if rank > 0 else {rank - 1: 1})
    if inner.direction <= 0:
        return Growth(tidy(Call(name, ZERO if inner.direction else inner.coefficient)), {})
    if name not in ("atan", "asec"):
        raise UnknownLimitError
    return Growth(tidy(PI / 2 * (_sign(inner.coefficient) if name == "atan" else 1)), {})


def _sign(coefficient: Expr) -> int:
    if not is_positive(coefficient) and not is_negative(coefficient):
        raise UnknownLimitError
    return 1 if is_positive(coefficient) else -1


def _in_few_functions(node: Expr) -> Expr | None:
    if not isinstance(node, Call):
        return None
    inner = Call(node.name, *(rewrite(child, _in_few_functions) for child in node.children))
    if node.name == "log":
        return ln(inner.argument) / ln(inner.base)
    return (
        in_sine_and_cosine(inner) if node.name in TRIG else as_exponentials(inner) if node.name in HYPERBOLIC else inner
    )


def _with_growth_outside(node: Expr) -> Expr | None:
    """ln(T² + 1) as 2·ln T + ln(1 + 1/T²), so that logarithms that cancel are seen to."""
    if not isinstance(node, Call) or node.name != "ln" or T not in node.symbols:
        return None
    rates = {rank: Fraction(rate).limit_denominator(1000) for rank, rate in growth(node.argument).rates.items() if rate}
    if not rates or min(rates) < _POWER:
        return node
    outside = total(rate * (T**rank if rank else ln(T)) for rank, rate in rates.items())
    return outside + ln(expand(node.argument / tidy(E**outside)))


def _without_bars(node: Expr) -> Expr | None:
    if not isinstance(node, Call) or node.name != "abs" or T not in node.symbols:
        return None
    inside = rewrite(node.argument, _without_bars)
    leading = growth(tidy(inside)).coefficient
    return node if leading.symbols else _sign(leading) * inside
