"""Exact values of trigonometric functions, and their identities."""

from collections.abc import Iterator
from fractions import Fraction

from abacist.solver.algebra.exact_values import as_exponentials, exact_value, in_sine_and_cosine
from abacist.solver.algebra.factoring import Factors
from abacist.solver.algebra.identities import (
    PYTHAGOREAN,
    angle_sum,
    angle_sums_in,
    cos,
    multiple_angle,
    pythagorean_square,
    sin,
    sums_as_products,
)
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand, rational, terms_of, tidy
from abacist.solver.algebra.precise import constant_value, sign_of
from abacist.solver.algebra.written import factors_of, raised, term_of, written
from abacist.solver.expression_focus import Setting
from abacist.solver.rules.expressions.base import Rewrites, rewriting
from abacist.solver.rules.expressions.sums import collected
from abacist.solver.state import say
from abacist.solver.tree import (
    HYPERBOLIC,
    INVERSE_HYPERBOLIC,
    INVERSE_TRIG,
    ONE,
    PI,
    TRIG,
    Add,
    Call,
    Div,
    Expr,
    Mul,
    Neg,
    Pow,
    Rational,
    addends,
    equation,
    literal,
    ln,
    negated,
    number,
    product,
    ratio,
    sqrt,
    total,
    walk,
)

_COFUNCTIONS = {"sin": "cos", "cos": "sin", "tan": "cot", "cot": "tan", "sec": "csc", "csc": "sec"}
_RECIPROCALS = {"sec": "cos", "csc": "sin", "cot": "tan"}
_QUADRANTS = ("first", "second", "third", "fourth")
_HALF_TURN = Fraction(1, 2)


def _half_turns(angle: Expr) -> Rational | None:
    return rational(angle / PI)


def _angle(half_turns: Rational) -> Expr:
    return tidy(PI * half_turns)


def _signed(sign: int, expr: Expr) -> Expr:
    return expr if sign > 0 else negated(expr)


def _sign_at(name: str, angle: Expr) -> int:
    return sign_of(constant_value(Call(name, angle)) or 0)


@rewriting({"evaluate sin(7pi/6)": "-sin(π/6)", "evaluate cos(13pi/3)": "cos(π/3)"})
def reference_angle(node: Call, setting: Setting) -> Rewrites:
    if node.name not in TRIG or (turns := _half_turns(node.argument)) is None or -2 < turns <= _HALF_TURN:
        return
    if not 0 <= turns < 2:
        turns %= 2
        yield say("Whole turns change nothing, so add or subtract a multiple of 2π"), Call(node.name, _angle(turns))
    if turns > _HALF_TURN and turns.denominator > 2:
        reference, sign = _angle(min(turns % 1, -turns % 1)), _sign_at(node.name, node.argument)
        words = (
            f"{{}} is in the {_QUADRANTS[int(2 * turns)]} quadrant, where {node.name} is "
            f"{'positive' if sign > 0 else 'negative'}, and its reference angle is {{}}"
        )
        yield say(words, _angle(turns), reference), _signed(sign, Call(node.name, reference))


@rewriting(
    {"evaluate sin(pi/3)": "√3/2", "evaluate cos(arctan(5/12))": "1/√(1 + (5/12)²)", "simplify sin(-x)": "-sin(x)"}
)
def known_value(node: Call, setting: Setting) -> Rewrites:
    if node.name not in TRIG | INVERSE_TRIG | HYPERBOLIC | INVERSE_HYPERBOLIC:
        return
    if (value := exact_value(node, terms_of(node.argument))) is None:
        return
    inner = node.argument
    if isinstance(inner, Call) and inner.name in INVERSE_TRIG and node.name in TRIG:
        if inner.name == "a" + node.name:
            yield say("A function undoes its inverse"), value
        else:
            sides = Setting().product(factors_of(value)) if ONE in value.children else value
            yield say("Draw a right triangle with the angle {}, and find its third side by Pythagoras", inner), sides
    elif (mirrored := value.inner if isinstance(value, Neg) else value).kinds & {node.name}:
        parity = "even" if mirrored is value else "odd"
        yield say(f"The function is {parity}: {{}}", equation(node, value)), value
    elif node.name in INVERSE_TRIG:
        angle = tidy(value)
        yield (
            say("{}, and that angle is in the principal range", equation(Call(node.name[1:], angle), inner)),
            angle,
        )
    else:
        yield say("Use the known exact values"), neatest(value)


@rewriting({"evaluate arcsin(sin(5pi/7))": "2π/7"})
def principal_angle(node: Call, setting: Setting) -> Rewrites:
    inner = node.argument.inner if isinstance(node.argument, Neg) else node.argument
    if node.name in INVERSE_TRIG and isinstance(inner, Call) and inner.name in TRIG and not inner.symbols:
        for sign in (1, -1):
            gap = constant_value((node - sign * inner.argument) / (PI / 2))
            if gap is not None and abs(gap - round(gap)) < 1e-50:
                angle = expand(sign * inner.argument + PI * ratio(round(float(gap)), 2))
                yield say("Find the angle in the principal range that has the same value"), angle
                return


@rewriting({"evaluate cos(pi/12)": "cos(π/4)cos(π/6) + sin(π/4)sin(π/6)", "evaluate sin(pi/8)": "√((1 - cos(π/4))/2)"})
def angle_from_known_angles(node: Call, setting: Setting) -> Rewrites:
    """Only an angle of the first quadrant gets this far."""
    turns = _half_turns(node.argument) if node.name in TRIG else None
    if turns is None or turns.denominator not in (8, 12, 16, 24):
        return
    if node.name in _RECIPROCALS and turns.denominator == 12:
        yield say("Write it as a reciprocal"), 1 / Call(_RECIPROCALS[node.name], node.argument)
    elif turns.denominator == 12:
        a, b, sign = _angle(Fraction(1, 4)), _angle(Fraction(1, 6)), 1 if turns > Fraction(1, 4) else -1
        yield say("Write the angle in terms of two known angles"), Call(node.name, a + _signed(sign, b))
        yield say(f"Use the {'sum' if sign > 0 else 'difference'} formula"), angle_sum(node.name, a, b, sign)
    else:
        yield say("Use the half-angle formula"), _half_angle(node)


def _half_angle(node: Call) -> Expr:
    """The angle is a number, so the sign of the root is known."""
    double = tidy(2 * node.argument)
    less, more = 1 - cos(double), 1 + cos(double)
    if node.name in ("tan", "cot"):
        return (less if node.name == "tan" else more) / sin(double)
    square = {"sin": less / 2, "cos": more / 2, "csc": 2 / less, "sec": 2 / more}[node.name]
    return _signed(_sign_at(node.name, node.argument), sqrt(square))


def _expanded_angle(node: Call) -> Rewrites:
    if isinstance(node.argument, Add) and node.name in ("sin", "cos", "tan"):
        *first, last = node.argument.children
        sign = term_of(last).sign
        form = angle_sum(node.name, total(first), _signed(sign, last), sign)
        if all(part.symbols or constant_value(Call(node.name, part)) is not None for part in (total(first), last)):
            yield say(f"Use the {'sum' if sign > 0 else 'difference'} formula"), form
    elif node.name in TRIG and (times := factors_of(node.argument).coefficient) > 1 and times.denominator == 1:
        times = next((k for k in (2, 3) if not times % k), 1)
        part = tidy(node.argument / times)
        for form in multiple_angle(node.name, times, part)[-1:]:
            form = total(written(factors_of(term)) for term in addends(form))
            form = 2 * Call("tan", part) / (1 - Call("tan", part) ** 2) if node.name == "tan" else form
            yield say(f"Use the {'double' if times == 2 else 'triple'}-angle formula"), form


@rewriting({"evaluate sin(2arccos(3/5))": "2sin(arccos(3/5))cos(arccos(3/5))"})
def angle_of_inverse_functions(node: Call, setting: Setting) -> Rewrites:
    if node.name in TRIG and not node.argument.kinds.isdisjoint(INVERSE_TRIG):
        if node.name in _RECIPROCALS and not isinstance(node.argument, Call):
            yield say("Write it as a reciprocal"), 1 / Call(_RECIPROCALS[node.name], node.argument)
        elif not node.symbols and factors_of(node.argument).coefficient.denominator == 2:
            yield say("Use the half-angle formula"), _half_angle(node)
        else:
            yield from _expanded_angle(node)


@rewriting({"expand sin(x + y)": "sin(x)cos(y) + cos(x)sin(y)"})
def expand_angle(node: Call, setting: Setting) -> Rewrites:
    if node.symbols:
        yield from _expanded_angle(node)


@rewriting({"simplify tan(pi/2 - x)": "cot(x)", "simplify sin(x + pi)": "-sin(x)"})
def shifted_angle(node: Call, setting: Setting) -> Rewrites:
    if node.name not in TRIG or not isinstance(node.argument, Add):
        return
    for term in node.argument.children:
        if (turns := _half_turns(term)) is not None and (2 * turns).denominator == 1:
            rest = total(other for other in node.argument.children if other is not term)
            way = term_of(rest).sign
            name = _COFUNCTIONS[node.name] if turns.denominator == 2 else node.name
            new = _signed(_sign_at(node.name, term + PI * way / 4), Call(name, _signed(way, rest)))
            words = "Use the cofunction identity {}" if turns == _HALF_TURN and way < 0 else "Use the identity {}"
            yield say(words, equation(node, new)), new
            return


@rewriting(
    {"simplify cosh(2ln(x))": "(e^(2ln(x)) + e^(-2ln(x)))/2", "evaluate artanh(1/2)": "(1/2)ln((1 + 1/2)/(1 - 1/2))"}
)
def hyperbolic_value(node: Call, setting: Setting) -> Rewrites:
    u = node.argument
    if node.name in HYPERBOLIC and "ln" in u.kinds:
        yield say("Use the definition in exponentials"), as_exponentials(node)
    elif node.name in INVERSE_HYPERBOLIC and not u.symbols:
        forms = {"asinh": ln(u + sqrt(u**2 + 1)), "acosh": ln(u + sqrt(u**2 - 1))}
        yield say("Write it as a logarithm"), forms.get(node.name, number(_HALF_TURN) * ln((1 + u) / (1 - u)))


@rewriting({"simplify cosh(x) + sinh(x)": "(e^x + e^(-x))/2 + (e^x - e^(-x))/2"})
def in_exponentials(node: Call, setting: Setting) -> Rewrites:
    if node.name in HYPERBOLIC:
        yield say("Use the definitions in exponentials"), as_exponentials(node)


@rewriting({"simplify sec(t)/csc(t)": "(1/cos(t))/(1/sin(t))"})
def in_sines_and_cosines(node: Call, setting: Setting) -> Rewrites:
    if (form := in_sine_and_cosine(node)) is not node:
        yield say("Write everything in terms of sine and cosine"), form


@rewriting({"simplify sin(t)/cos(t)": "tan(t)", "simplify 2/sin(x)": "2csc(x)"})
def quotient_identities(node: Div, setting: Setting) -> Rewrites:
    found = factors_of(node)
    powers, used = dict(found.powers), []
    for call, k in found.powers.items():
        if isinstance(call, Call) and call.name in TRIG and isinstance(k, int) and k < 0:
            partner = Call(_COFUNCTIONS[call.name], call.argument)
            above = powers.get(partner, 0) if call.name in ("sin", "cos") else 0
            paired = min(above, -k) if isinstance(above, int) and above > 0 else 0
            reciprocal = next(a if b == call.name else b for a, b in _RECIPROCALS.items() if call.name in (a, b))
            quotient = Call("tan" if call.name == "cos" else "cot", call.argument)
            for old, new, times in (
                (partner / call, quotient, paired),
                (1 / call, Call(reciprocal, call.argument), -k - paired),
            ):
                if times:
                    powers[new] = powers.get(new, 0) + times
                    used.append(equation(old, new))
            powers[call] = 0
            if paired:
                powers[partner] = above - paired
    if used:
        line = setting.product(Factors(found.coefficient, {base: k for base, k in powers.items() if k != 0}))
        yield say("Use " + " and ".join(["{}"] * len(used)), *used), line


def _with_square_replaced(node: Add, setting: Setting) -> Iterator[tuple[Call, Expr]]:
    """Each way to replace a square in one term: what was squared, and the whole sum, collected."""
    for place, term in enumerate(node.children):
        found = factors_of(term)
        for call, k in found.powers.items():
            if isinstance(call, Call) and call.name in PYTHAGOREAN and isinstance(k, int) and k > 1:
                rest = factors_of(written(found) / call**2)
                parts = [
                    setting.product(factors_of(written(rest) * part)) for part in addends(pythagorean_square(call))
                ]
                yield call, collected(Add(*node.children[:place], *parts, *node.children[place + 1 :]), setting)


@rewriting({"simplify sin(x)^2 + cos(x)^2 + 1": "2", "simplify sec(x)^2 - 1": "tan²(x)"})
def pythagorean_sum(node: Add, setting: Setting) -> Rewrites:
    shorter = [way for way in _with_square_replaced(node, setting) if way[1].leaves < node.leaves]
    if shorter:
        call, result = min(shorter, key=lambda way: way[1].leaves)
        first, second = next(pair for pair in (("sin", "cos"), ("tan", "sec"), ("cot", "csc")) if call.name in pair)
        squares = Call(first, call.argument) ** 2, Call(second, call.argument) ** 2
        identity = equation(squares[0] + squares[1], 1) if first == "sin" else equation(1 + squares[0], squares[1])
        yield say("Use the Pythagorean identity {}", identity), result


@rewriting({"simplify sin(x)^2/(1 + cos(x))": "(1 - cos²(x))/(1 + cos(x))"})
def replace_square(node: Pow, setting: Setting) -> Rewrites:
    call, times = node.base, literal(node.exponent)
    if isinstance(call, Call) and call.name in PYTHAGOREAN and isinstance(times, int) and 1 < times <= 6:
        square = pythagorean_square(call)
        line = product([*([call] if times % 2 else []), raised(square, times // 2)])
        yield say("Use {}", equation(call**2, square)), line


@rewriting({"simplify cos(x)^2 - sin(x)^2": "cos(2x)", "simplify 1 - 2sin(3x)^2": "cos(6x)"})
def cosine_of_double_angle(node: Add, setting: Setting) -> Rewrites:
    for call in dict.fromkeys(part for part in walk(node) if isinstance(part, Call) and part.name in ("sin", "cos")):
        double = cos(tidy(2 * call.argument))
        for form in multiple_angle("cos", 2, call.argument):
            unit, terms = terms_of(form), terms_of(node)
            scales = {ratio(terms.get(monomial, 0), value) for monomial, value in unit.items()}
            if len(scales) == 1 and (scale := scales.pop()):
                line = expand(node - form * scale + double * scale)
                yield say("Use the double-angle formula {}", equation(tidy(form), double)), line
                return


@rewriting({"simplify sin(3x)cos(x) - cos(3x)sin(x)": "sin(2x)", "simplify 2sin(x)cos(x)": "sin(2x)"})
def sum_formula_backwards(node: Add | Mul, setting: Setting) -> Rewrites:
    for found in angle_sums_in(node) if {"sin", "cos"} <= node.kinds else ():
        yield say(found.words), found.result
        return


@rewriting({"simplify (tan(a) + tan(b))/(1 - tan(a)tan(b))": "tan(a + b)"})
def tangent_formula_backwards(node: Div, setting: Setting) -> Rewrites:
    angles = list(dict.fromkeys(part.argument for part in walk(node) if isinstance(part, Call) and part.name == "tan"))
    for sign in (1, -1) if 0 < len(angles) < 3 else ():
        a, b = angles[0], angles[-1]
        top, bottom = map(expand, angle_sum("tan", a, b, sign).children)
        for way in (1, -1):
            if expand(node.bottom) is bottom and expand(way * node.top) is top:
                words = f"This is the {'sum' if sign > 0 else 'difference'} formula for the tangent"
                yield say(words), _signed(way, Call("tan", a + _signed(sign, b)))
                return


@rewriting({"simplify (sin(3x) + sin(x))/cos(x)": "2sin(2x)cos(x)/cos(x)"})
def sum_as_product(node: Add, setting: Setting) -> Rewrites:
    for found in sums_as_products(node) if not node.kinds.isdisjoint(("sin", "cos")) else ():
        yield say(found.words), found.result
        return
