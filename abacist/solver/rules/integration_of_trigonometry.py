"""Trigonometric identities, as steps in an integral."""

from collections.abc import Iterator

from abacist.solver.algebra.antiderivatives import integral, trig_powers
from abacist.solver.algebra.exact_values import in_sine_and_cosine
from abacist.solver.algebra.factoring import cancel
from abacist.solver.algebra.identities import cos, multiple_angle, pythagorean_square, sin, with_squares_replaced
from abacist.solver.algebra.neatness import weight
from abacist.solver.algebra.normal import expand, terms_of, tidy
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.calculus_focus import Integrating
from abacist.solver.rules.base import rule
from abacist.solver.rules.integration import rewritten
from abacist.solver.state import Move, becomes, say
from abacist.solver.tree import TRIG, Add, Call, Div, Expr, Pow, calls, equation, magnitude, ratio, substitute, walk


def _in_basic_functions(angle: Expr, sines: int, cosines: int) -> Expr:
    """sin^m·cos^n with nothing below the line."""
    if sines < 0 <= cosines:
        return (
            Call("cot", angle) ** cosines * Call("csc", angle) ** (-sines - cosines)
            if sines + cosines <= 0
            else sin(angle) ** sines * cos(angle) ** cosines
        )
    if cosines < 0 <= sines and sines + cosines <= 0:
        return Call("tan", angle) ** sines * Call("sec", angle) ** (-sines - cosines)
    return sin(angle) ** sines * cos(angle) ** cosines


@rule({"integrate sec(x)/tan(x)^3 dx": "∫ csc(x)cot²(x) dx"}, requires=TRIG)
def simplify_trigonometry(at: Integrating) -> Iterator[Move]:
    """Go through sine and cosine, and cancel."""
    if powers := trig_powers(at.body):
        body = tidy(_in_basic_functions(powers.angle, int(powers.sines), int(powers.cosines)))
    else:
        body = tidy(substitute(at.body, {call: in_sine_and_cosine(call) for call in calls(at.body, TRIG, at.x)}))
        body = tidy(cancel(body)) if "Div" in body.kinds and body is not at.body else body
    if body is not at.body:
        yield rewritten(at, say("Rewrite it by the definitions of the trigonometric functions"), body, 0.3)


@rule({"integrate cos(x)^2 dx": "(1/2)∫ (cos(2x) + 1) dx"}, requires=["sin", "cos"])
def reduce_powers(at: Integrating) -> Iterator[Move]:
    """sin² u = (1 - cos 2u)/2 and cos² u = (1 + cos 2u)/2."""
    body = at.body
    for call in calls(at.body, ["sin", "cos"], at.x):
        double = cos(expand(2 * call.argument))
        body = with_squares_replaced(body, call, (1 - double if call.name == "sin" else 1 + double) / 2)
    if body is not at.body and not any(
        isinstance(node, Div) and not node.bottom.kinds.isdisjoint(TRIG) for node in walk(at.body)
    ):
        yield rewritten(at, say("Use sin² u = (1 - cos 2u)/2 and cos² u = (1 + cos 2u)/2"), tidy(body))


@rule({"integrate tan(x)^2 dx": "∫ (sec²(x) - 1) dx"}, requires=TRIG)
def pythagoras_in_integrand(at: Integrating) -> Iterator[Move]:
    """sin² + cos² = 1, and its two relatives."""
    for call in calls(at.body, TRIG, at.x)[:3]:
        square = pythagorean_square(call)
        body = tidy(with_squares_replaced(at.body, call, square))
        powers = trig_powers(at.body)
        if (
            powers
            and powers.sines + powers.cosines == 0
            and call.name in ("tan", "cot")
            and magnitude(powers.sines) > 2
        ):
            body = tidy(at.body / call**2 * square)  # one square at a time brings the power down by two
        is_useful = (
            weight(body) < weight(at.body)
            or call.name in ("tan", "cot")
            or (powers and min(powers[1:]) < 0 and call.name in ("sin", "cos"))
        )
        if body is not at.body and is_useful:
            yield rewritten(at, say("Use {}", equation(call**2, square)), body)


@rule({"integrate sin(2x)cos(3x) dx": "(1/2)∫ (sin(5x) - sin(x)) dx"}, requires=["sin", "cos"])
def product_to_sum(at: Integrating) -> Iterator[Move]:
    """A product of two sines or cosines is half a sum."""
    factors = [factor for monomial in terms_of(at.body) for factor in monomial]
    waves = [b for b, k in factors if isinstance(b, Call) and b.name in ("sin", "cos") and isinstance(k, int) and k > 0]
    if len(waves) < 2 or isinstance(at.body, Add) or not all(linear_parts(wave.argument, at.x) for wave in waves[:2]):
        return
    first, second = waves[:2]
    plus, minus = expand(first.argument + second.argument), expand(first.argument - second.argument)
    form = {
        ("sin", "sin"): cos(minus) - cos(plus),
        ("sin", "cos"): sin(plus) + sin(minus),
        ("cos", "cos"): cos(minus) + cos(plus),
    }[first.name, second.name]
    yield rewritten(
        at, say("Use {}", equation(first * second, tidy(form / 2))), tidy(at.body / (first * second) * form / 2)
    )


@rule(
    {"integrate sin(2x)/cos(x) dx": "2∫ sin(x) dx", "integrate 1/(1 - cos(4x)) dx": "(1/2)∫ 1/sin²(2x) dx"},
    requires=["sin", "cos"],
)
def double_angle_in_integrand(at: Integrating) -> Iterator[Move]:
    """Bring a double angle down to the one beside it, or turn 1 ± cos 2u into a square."""
    found = calls(at.body, TRIG, at.x)
    for call in found:
        half = expand(call.argument / 2)
        is_beside_half = any(other.argument is half for other in found)
        for form in multiple_angle(call.name, 2, half)[:2]:
            body = tidy(substitute(at.body, {call: form, 1 - call: expand(1 - form), call + 1: expand(1 + form)}))
            if is_beside_half or ("Add" in at.body.kinds and "Add" not in body.kinds and _is_trapped(call, at.body)):
                yield rewritten(at, say("Use {}", equation(call, tidy(form))), body)


def _is_trapped(call: Call, body: Expr) -> bool:
    """Whether it is below a line or under a root."""
    return any(call in walk(node.children[isinstance(node, Div)]) for node in walk(body) if isinstance(node, Div | Pow))


@rule({"integrate 1/(1 + sin(x)) dx": "∫ (1 - sin(x))/cos²(x) dx"}, requires=["sin", "cos"])
def multiply_by_conjugate(at: Integrating) -> Iterator[Move]:
    """(1 + sin u)(1 - sin u) = cos² u, and likewise for the cosine."""
    below = [base for monomial in terms_of(at.body) for base, power in monomial if power == -1]
    for call in calls(at.body, ["sin", "cos"], at.x) if not isinstance(at.body, Add) else ():
        partner = Call("cos" if call.name == "sin" else "sin", call.argument)
        for sign in (1, -1):
            if (bracket := tidy(1 + sign * call)) in below:
                conjugate = tidy(1 - sign * call)
                yield rewritten(
                    at,
                    say("Multiply above and below by {}", conjugate),
                    tidy(at.body * bracket * conjugate / partner**2),
                )


@rule({"integrate sec(x)^3 dx": "sec(x)tan(x)/2 + (1/2)∫ sec(x) dx"}, requires=TRIG)
def reduction_formula(at: Integrating) -> Iterator[Move]:
    """∫secⁿ u du = secⁿ⁻² u·tan u/(n - 1) + (n - 2)/(n - 1)·∫secⁿ⁻² u du, which comes from parts. Likewise csc."""
    powers = trig_powers(at.body)
    parts = linear_parts(powers.angle, at.x) if powers and powers.sines * powers.cosines == 0 else None
    if powers and parts and (n := -powers.sines - powers.cosines) > 2:
        name, other = ("sec", Call("tan", powers.angle)) if powers.cosines else ("csc", -Call("cot", powers.angle))
        lower = Call(name, powers.angle) ** (n - 2)
        result = lower * other / ((n - 1) * parts[0]) + ratio(n - 2, n - 1) * integral(lower, at.x)
        yield becomes(say(f"Use the reduction formula for powers of {name}"), result, awkwardness=1.0 * (not n % 2))
