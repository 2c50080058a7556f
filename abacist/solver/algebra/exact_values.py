"""The values and symmetries of functions that a student knows by heart."""

from fractions import Fraction

from abacist.solver.algebra.integers import exact_log, whole_power
from abacist.solver.algebra.signs import is_never_negative, signs
from abacist.solver.algebra.terms import Exponent, Terms, as_rational, as_tree, build, build_term, leading_coefficient
from abacist.solver.tree import (
    INVERSE_TRIG,
    LOGS,
    ONE,
    PI,
    TRIG,
    ZERO,
    Call,
    E,
    Expr,
    Num,
    Rational,
    UndefinedError,
    literal,
    log,
    magnitude,
    negated,
    number,
    product,
    ratio,
    sqrt,
)

# The square of the sine of each standard angle, in half turns.
_SINE_SQUARED: dict[Rational, Rational] = {
    0: 0,
    Fraction(1, 6): Fraction(1, 4),
    Fraction(1, 4): Fraction(1, 2),
    Fraction(1, 3): Fraction(3, 4),
    Fraction(1, 2): 1,
}
_ANGLES = {square: angle for angle, square in _SINE_SQUARED.items()}
_ODD = frozenset("sin tan csc cot asin atan acsc sinh tanh csch coth asinh atanh".split())  # noqa: SIM905
_EVEN = frozenset(["cos", "sec", "cosh", "sech"])
_AT_ZERO = {"sinh": ZERO, "cosh": ONE, "tanh": ZERO, "sech": ONE, "asinh": ZERO, "atanh": ZERO}


def exact_value(call: Call, argument: Terms) -> Expr | None:
    """Something simpler that the call equals, if anything."""
    name = call.name
    if name == "abs":
        return _absolute(call.argument, argument)
    if name in LOGS:
        return _logarithm(call, argument)
    if (name in _ODD or name in _EVEN) and argument and all(value < 0 for value in argument.values()):
        mirrored = Call(name, _opposite(argument))
        return -mirrored if name in _ODD else mirrored
    if name in TRIG:
        return _trig(name, call.argument, argument)
    if name in INVERSE_TRIG:
        return _inverse_trig(name, argument)
    if name == "acosh" and call.argument is ONE:
        return ZERO
    return None if argument else _AT_ZERO.get(name)


def trig_ratio(name: str, opposite: Expr, adjacent: Expr, hypotenuse: Expr) -> Expr:
    return {
        "sin": opposite / hypotenuse,
        "cos": adjacent / hypotenuse,
        "tan": opposite / adjacent,
        "csc": hypotenuse / opposite,
        "sec": hypotenuse / adjacent,
        "cot": adjacent / opposite,
    }[name]


def in_sine_and_cosine(call: Call) -> Expr:
    sine, cosine = Call("sin", call.argument), Call("cos", call.argument)
    return {"tan": sine / cosine, "cot": cosine / sine, "sec": 1 / cosine, "csc": 1 / sine}.get(call.name, call)


def as_exponentials(call: Call) -> Expr:
    up, down = E**call.argument, E ** negated(call.argument)
    odd, even = up - down, up + down
    forms = {"sinh": odd / 2, "cosh": even / 2, "tanh": odd / even, "coth": even / odd, "csch": 2 / odd}
    return forms.get(call.name, 2 / even)


def _opposite(terms: Terms) -> Expr:
    return build({monomial: -value for monomial, value in terms.items()})


def _absolute(inside: Expr, terms: Terms) -> Expr | None:
    if "i" in inside.kinds:
        return None
    if is_never_negative(inside):
        return inside
    if 1 not in signs(inside):
        return _opposite(terms)
    if len(terms) > 1:
        return Call("abs", _opposite(terms)) if all(value < 0 for value in terms.values()) else None
    ((monomial, coefficient),) = terms.items()
    if coefficient == 1 and len(monomial) == 1:
        base, power = monomial[0]
        return None if power == 1 or isinstance(power, Expr) else Call("abs", base) ** power
    if abs(coefficient) != 1 and all(not base.symbols or power == 1 for base, power in monomial):
        return Call("abs", _opposite(terms)) if coefficient < 0 else None  # |3x| is as simple as 3|x|
    return product([number(magnitude(coefficient)), *(Call("abs", build_term((factor,))) for factor in monomial)])


def _logarithm(call: Call, terms: Terms) -> Expr | None:
    base, value = call.base, as_rational(terms)
    if call.name == "log" and base is E:
        return Call("ln", call.argument)
    if value == 0 or base is ONE or base is ZERO:
        raise UndefinedError("a logarithm needs a positive argument")
    if value == 1:
        return ZERO
    if call.argument is base:
        return ONE
    if len(terms) != 1:
        return None
    ((monomial, coefficient),) = terms.items()
    exponents: list[tuple[Rational | None, Exponent]] = [
        (0 if coefficient == 1 else _log_of(number(coefficient), base), 1)
    ]
    exponents += [(_log_of(inner, base), power) for inner, power in monomial]
    if all(times is not None for times, _ in exponents):
        return sum((as_tree(power) * times for times, power in exponents if times), start=ZERO)
    if value is not None and value > 0 and value.numerator == 1:
        return -log(Num(value.denominator), base)
    return None


def _log_of(value: Expr, base: Expr) -> Rational | None:
    if value is base:
        return 1
    first, second = literal(value), literal(base)
    return None if first is None or second is None else exact_log(first, second)


def _trig(name: str, angle: Expr, terms: Terms) -> Expr | None:
    match angle:
        case Call(inverse, side) if inverse == "a" + name:
            return side
        case Call("asin", side):
            return trig_ratio(name, side, sqrt(1 - side**2), ONE)
        case Call("acos", side):
            return trig_ratio(name, sqrt(1 - side**2), side, ONE)
        case Call("atan", side):
            return trig_ratio(name, side, ONE, sqrt(1 + side**2))
    turns = terms.get(((PI, 1),)) if len(terms) == 1 else None if terms else 0
    if turns is None:
        return None
    sine, cosine = _sine(turns), _sine(turns + Fraction(1, 2))
    return None if sine is None or cosine is None else trig_ratio(name, sine, cosine, ONE)


def _sine(half_turns: Rational) -> Expr | None:
    square = _SINE_SQUARED.get(min(half_turns % 1, -half_turns % 1))
    if square is None:
        return None
    return sqrt(number(square)) if half_turns % 2 < 1 else -sqrt(number(square))


def _inverse_trig(name: str, terms: Terms) -> Expr | None:
    square = _rational_square(terms)
    if square is None:
        return None
    if name in ("asec", "acsc") and square:
        square = ratio(1, square)
    elif name in ("asec", "acsc"):
        return None
    elif name in ("atan", "acot"):
        square = ratio(square if name == "atan" else 1, 1 + square)
    if square not in _ANGLES:
        return None
    angle = -_ANGLES[square] if leading_coefficient(terms) < 0 else _ANGLES[square]
    return PI * (Fraction(1, 2) - angle if name in ("acos", "asec") else angle)


def _rational_square(terms: Terms) -> Rational | None:
    if len(terms) != 1:
        return None if terms else 0
    ((monomial, square),) = terms.items()
    square = whole_power(square, 2)
    for base, power in monomial:
        if not isinstance(base, Num) or power != 0.5:
            return None
        square *= base.value
    return square
