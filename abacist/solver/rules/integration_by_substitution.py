"""Changing the variable of an integral, and changing it back."""

from collections.abc import Iterator

from abacist.solver.algebra.antiderivatives import integral
from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.exact_values import trig_ratio
from abacist.solver.algebra.factoring import cancel
from abacist.solver.algebra.identities import cos, sin
from abacist.solver.algebra.integers import content
from abacist.solver.algebra.kernels import in_terms_of, split_terms
from abacist.solver.algebra.normal import expand, rational, terms_of, tidy
from abacist.solver.algebra.polynomials import linear_parts, quadratic_parts, split_coefficient
from abacist.solver.algebra.signs import is_never_negative
from abacist.solver.algebra.terms import build
from abacist.solver.calculus_focus import Integrating, Returning, spread
from abacist.solver.rules.base import rule
from abacist.solver.state import Case, Move, Substitution, becomes, say
from abacist.solver.tree import (
    ONE,
    TRIG,
    ZERO,
    Add,
    Call,
    Div,
    E,
    Expr,
    Pow,
    Sym,
    calls,
    equation,
    literal,
    number,
    product,
    rewrite,
    sqrt,
    substitute,
    walk,
)

_MOST_CANDIDATES = 12
_MOST_NESTED = 4


@rule({"integrate x cos(x^2) dx": "(1/2)∫ cos(u) du", "integrate cos(x)^3 dx": "∫ (1 - u²) du"})
def u_substitution(at: Integrating) -> Iterator[Move]:
    """Each part of the integrand that could be u is a move."""
    u = at.fresh()
    for kernel, body in substitutions(at.body, at.x, u) if len(at.case.substitutions) < _MOST_NESTED else ():
        reason = say(
            f"Substitute {{}}, so d{u.name} = {{}}",
            equation(u, kernel),
            times_differential(derivative(kernel, at.x), at.x),
        )
        uses_identity = isinstance(kernel, Call) and kernel.name in TRIG and "Add" in body.kinds - at.body.kinds
        reason = reason._replace(template=reason.template + ", and use the Pythagorean identity" * uses_identity)
        needs_partial_fractions = any(isinstance(node, Div) and "Add" in node.bottom.kinds for node in walk(body))
        branch = Case((integral(body, u),), substitutions=(Substitution(u, kernel, ((u, kernel),)),))
        yield Move(reason, [branch], choice=kernel, awkwardness=4.0 * (uses_identity and needs_partial_fractions))


def times_differential(expr: Expr, x: Sym) -> Expr:
    """2x·dx, for showing in a reason."""
    return product([expr, Sym("d" + x.name)])


def substitutions(body: Expr, x: Sym, u: Sym, thorough: bool = True) -> Iterator[tuple[Expr, Expr]]:
    """Each kernel that works, with the integrand in terms of u."""
    for kernel in _candidates(body, x):
        slope = derivative(kernel, x)
        if slope is ZERO:
            continue
        for changed in _attempts(tidy(body / slope), kernel, u, x, thorough):
            if x not in changed.symbols:
                has_compound_fraction = any(
                    isinstance(node, Div) and "Div" in node.bottom.kinds for node in walk(changed)
                )
                yield kernel, tidy(cancel(changed)) if has_compound_fraction else changed
                break


def _attempts(quotient: Expr, kernel: Expr, u: Sym, x: Sym, thorough: bool) -> Iterator[Expr]:
    yield (direct := in_terms_of(quotient, kernel, u, x))
    if not thorough:
        return
    if isinstance(kernel, Call) and kernel.name in TRIG:
        yield _by_pythagoras(quotient, kernel, u, x)
    if "Add" in direct.kinds and "Div" in direct.kinds and direct.leaves < 40:
        yield (direct := in_terms_of(tidy(cancel(direct)), kernel, u, x))
    if inverse := _inverse(kernel, u, x):
        yield in_terms_of(direct, *inverse, x)


def _candidates(body: Expr, x: Sym) -> list[Expr]:
    nodes = [node for node in walk(body) if x in node.symbols]
    powers = [node for node in nodes if isinstance(node, Pow)]
    found = [
        part for node in nodes if isinstance(node, Call | Pow | Div) for part in node.children[isinstance(node, Div) :]
    ]
    found += [node for node in nodes if isinstance(node, Call) and node.name != "abs"]
    found += [
        node for node in nodes[1:] if isinstance(node, Add) and "Div" not in body.kinds and len(terms_of(body)) == 1
    ]
    for power in powers:
        if x in power.exponent.symbols and x not in power.base.symbols:
            varying, _ = split_terms(terms_of(power.exponent), x)
            found += [tidy(power.base ** build(dict.fromkeys(varying, 1))), power] if len(varying) == 1 else []
        elif (k := literal(power.exponent)) and k.denominator > 1:
            exponents = [j for other in powers if other.base is power.base and (j := literal(other.exponent))]
            found.append(Pow(power.base, number(content([1, *exponents]))))
        elif k and power.base is x and k < 20:
            found += [tidy(x ** (k + 1))] + [tidy(x ** (k // 2))] * (not k % 2)
    for call in calls(body, TRIG, x)[:1]:
        found += (
            [Call(name, call.argument) for name in ("sin", "cos", "tan", "cot")]
            if linear_parts(call.argument, x)
            else []
        )
        found += [
            Call(name, call.argument) for name, partner in (("sec", "tan"), ("csc", "cot")) if partner in body.kinds
        ]
    kernels = [
        kernel for kernel in dict.fromkeys(found) if x in kernel.symbols and kernel is not x and kernel is not body
    ]
    return kernels[:_MOST_CANDIDATES]


def _by_pythagoras(quotient: Expr, kernel: Call, u: Sym, x: Sym) -> Expr:
    """Write everything with u and one other ratio, whose even powers are known in terms of u."""
    other, angle = Sym("other ratio"), kernel.argument
    sine, cosine, square = {
        "sin": (u, other, 1 - u**2),
        "cos": (other, u, 1 - u**2),
        "tan": (u / other, 1 / other, 1 + u**2),
        "cot": (1 / other, u / other, 1 + u**2),
        "sec": (other / u, 1 / u, u**2 - 1),
        "csc": (1 / u, other / u, u**2 - 1),
    }[kernel.name]
    changed = tidy(substitute(quotient, {Call(name, angle): trig_ratio(name, sine, cosine, ONE) for name in TRIG}))
    if (
        x not in changed.symbols
        and "Add" in changed.kinds
        and other in in_terms_of(changed, other**2, square, other).symbols
    ):
        changed = tidy(cancel(changed))
    changed = in_terms_of(changed, other**2, square, other)
    return quotient if other in changed.symbols else changed


def _inverse(kernel: Expr, u: Expr, x: Sym) -> tuple[Expr, Expr] | None:
    """An inner part of the kernel, and that part in terms of u."""
    if isinstance(kernel, Call) and kernel.name == "ln":
        kernel, u = kernel.argument, E**u
    elif isinstance(kernel, Pow) and (k := literal(kernel.exponent)) and k.numerator == 1:
        kernel, u = kernel.base, u**k.denominator
    varying, fixed = split_terms(terms_of(kernel), x)
    if isinstance(kernel, Div) and (parts := linear_parts(kernel.top - u * kernel.bottom, x)):
        return x, tidy(-parts[1] / parts[0])
    if len(varying) != 1:
        return None
    scale, part = split_coefficient(build(varying), x)
    return part, tidy((u - build(fixed)) / scale)


@rule({"integrate sqrt(9 - x^2) dx": "9∫ cos²(θ) dθ"}, requires=["Pow"])
def trigonometric_substitution(at: Integrating) -> Iterator[Move]:
    """x = a·sin θ, a·tan θ or a·sec θ turns a² - x², a² + x² or x² - a² into a square."""
    powers = [
        node
        for node in walk(at.body)
        if isinstance(node, Pow) and isinstance(node.base, Add) and literal(node.exponent)
    ]
    for base in dict.fromkeys(power.base for power in powers if at.body.kinds.isdisjoint(TRIG)):
        parts = quadratic_parts(base, at.x)
        if parts and parts[1] is ZERO and (move := _by_triangle(at, base, parts[0], parts[2])):
            yield move


def _by_triangle(at: Integrating, base: Expr, a: Expr, c: Expr) -> Move | None:
    signs = [1 if is_never_negative(part) else -1 if is_never_negative(tidy(-part)) else 0 for part in (a, c)]
    if 0 in signs or max(signs) < 0:
        return None
    side, size, root, angle = tidy(sqrt(signs[0] * a) * at.x), tidy(sqrt(signs[1] * c)), sqrt(base), at.fresh("θφψ")
    name, partner, triangle = {
        (-1, 1): ("sin", "cos", (side, root, size)),
        (1, 1): ("tan", "sec", (side, size, root)),
        (1, -1): ("sec", "tan", (root, size, side)),
    }[signs[0], signs[1]]
    x_value, root_value = tidy(Call(name, angle) * size * at.x / side), size * Call(partner, angle)

    def change(node: Expr) -> Expr | None:
        if isinstance(node, Pow) and node.base is base and (k := literal(node.exponent)):
            return root_value ** (2 * k)
        return root_value**2 if node is base else x_value if node is at.x else None

    slope = derivative(x_value, angle)
    body = tidy(rewrite(at.body, change) * slope)
    meaning = tidy(Call("a" + name, (Call("abs", side) if name == "sec" else side) / size))
    undo = {Call(ratio, angle): trig_ratio(ratio, *triangle) for ratio in sorted(TRIG)} | {angle: meaning}
    words = f"Substitute {{}}, so d{at.x.name} = {{}} and {{}}"
    reason = say(words, equation(at.x, x_value), times_differential(slope, angle), equation(root, tidy(root_value)))
    branch = Case((integral(body, angle),), substitutions=(Substitution(angle, meaning, tuple(undo.items())),))
    return Move(reason, [branch], claims=((substitute(body / slope, undo), at.body),), choice=x_value, awkwardness=0.5)


@rule({"integrate 1/(2 + cos(x)) dx": "2∫ 1/(t² + 3) dt"}, requires=TRIG)
def half_angle_substitution(at: Integrating) -> Iterator[Move]:
    """t = tan(θ/2) makes any rational function of sin θ and cos θ a rational function of t."""
    found = calls(at.body, TRIG, at.x)
    is_sum_below = any(isinstance(node, Div) and "Add" in node.bottom.kinds for node in walk(at.body))
    if (
        len({call.argument for call in found}) != 1
        or not is_sum_below
        or not (parts := linear_parts(found[0].argument, at.x))
    ):
        return
    t = at.fresh("twvu")
    body = substitute(at.body, {call: trig_ratio(call.name, 2 * t, 1 - t**2, 1 + t**2) for call in found})
    if at.x not in body.symbols:
        kernel = Call("tan", expand(found[0].argument / 2))
        body = tidy(cancel(body * 2 / (parts[0] * (1 + t**2))))
        reason = say(
            "Substitute {}, so the sine is {} and the cosine is {}",
            equation(t, kernel),
            2 * t / (1 + t**2),
            (1 - t**2) / (1 + t**2),
        )
        yield Move(
            reason,
            [Case((integral(body, t),), substitutions=(Substitution(t, kernel, ((t, kernel),)),))],
            awkwardness=3,
            choice=kernel,
        )


@rule({})
def return_to_variable(at: Returning) -> Iterator[Move]:
    """Undo the latest substitution."""
    symbol, meaning, undo = at.case.substitutions[-1]
    lines, has_triangle = at.case.lines, sin(symbol) in dict(undo)
    if has_triangle:
        lines = tuple(_in_single_angles(line, symbol) for line in lines)
    lines = tuple(spread(substitute(line, dict(undo))) if symbol in line.symbols else line for line in lines)
    words = "Read each ratio from the right triangle in which {}" if has_triangle else "Put back {}"
    yield becomes(say(words, equation(symbol, meaning)), *lines)


def _in_single_angles(expr: Expr, angle: Sym) -> Expr:
    def change(node: Expr) -> Expr | None:
        times = rational(node.argument / angle) if isinstance(node, Call) and node.name in ("sin", "cos") else None
        if not isinstance(times, int) or not 1 < times <= 12:
            return None
        rest = tidy(angle * (times - 1))
        assert isinstance(node, Call)
        form = (
            sin(rest) * cos(angle) + cos(rest) * sin(angle)
            if node.name == "sin"
            else cos(rest) * cos(angle) - sin(rest) * sin(angle)
        )
        return expand(rewrite(form, change))

    return rewrite(expr, change)
