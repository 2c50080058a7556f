"""Linear differential equations with constant coefficients, and Cauchy-Euler equations."""

from collections.abc import Iterator
from typing import NamedTuple

from abacist.solver.algebra.antiderivatives import integral
from abacist.solver.algebra.derivatives import derivative
from abacist.solver.algebra.domains import non_zero
from abacist.solver.algebra.factoring import cancel, factorise
from abacist.solver.algebra.identities import cos, pythagorean_square, sin, with_squares_replaced
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand, expanded_terms, tidy, without_bars
from abacist.solver.algebra.polynomials import linear_parts, quadratic_parts, solve_linear, split_coefficient
from abacist.solver.algebra.signs import is_negative, is_never_negative
from abacist.solver.algebra.terms import holds
from abacist.solver.calculus_focus import Differential
from abacist.solver.rules.base import rule
from abacist.solver.state import Aside, Move, becomes, say
from abacist.solver.tree import (
    IMAGINARY,
    ONE,
    ZERO,
    Call,
    E,
    Expr,
    Sym,
    addends,
    calls,
    equation,
    fresh_symbol,
    ln,
    product,
    sqrt,
    substitute,
    total,
)

HOMOGENEOUS, PARTICULAR = Sym("y_h"), Sym("y_p")


class Mode(NamedTuple):
    """The roots rate ± frequency·i, which go with e^(rate·x) times a sine or cosine."""

    rate: Expr
    frequency: Expr

    def functions(self, x: Expr, count: int, skip: int = 0) -> list[Expr]:
        waves = [ONE] if self.frequency is ZERO else [cos(self.frequency * x), sin(self.frequency * x)]
        return [tidy(x**k * E ** (self.rate * x) * wave) for k in range(skip, skip + count) for wave in waves]


class Linear(NamedTuple):
    coefficients: list[Expr]  # of y, y', y'' and so on
    forcing: Expr
    characteristic: Expr
    modes: dict[Mode, int]
    basis: list[Expr]


def _as_linear(at: Differential) -> Linear | None:
    marks = [Sym(f"order {k}") for k in range(at.order + 1)]
    rest = substitute(at.relation.difference, {at.rate(k): mark for k, mark in enumerate(marks)})
    coefficients = []
    for mark in marks:
        parts = linear_parts(rest, mark) if mark in rest.symbols else (ZERO, rest)
        if not parts or not parts[0].symbols.isdisjoint(marks):
            return None
        coefficients.append(parts[0])
        rest = parts[1]
    if is_negative(coefficients[-1]):
        coefficients, rest = [tidy(-c) for c in coefficients], -rest
    r = at.fresh("rms")
    variable: Expr
    if all(at.x not in c.symbols for c in coefficients):
        characteristic, variable = expand(total(c * r**k for k, c in enumerate(coefficients))), at.x
    else:  # Cauchy-Euler: y = x^r
        scale = split_coefficient(coefficients[-1], at.x)[1] / at.x**at.order
        terms = (c / (scale * at.x**k) * product(r - j for j in range(k)) for k, c in enumerate(coefficients))
        characteristic, variable = expand(total(terms)), ln(at.x)
    modes = _modes(characteristic, r) if at.x not in characteristic.symbols else None
    if not modes:
        return None
    basis = [function for mode, times in modes.items() for function in mode.functions(variable, times)]
    return Linear(coefficients, expand(-rest), characteristic, modes, basis)


def _modes(characteristic: Expr, r: Sym) -> dict[Mode, int] | None:
    modes: dict[Mode, int] = {}
    for factor, times in factorise(characteristic).powers.items():
        if r not in factor.symbols:
            continue
        if parts := linear_parts(factor, r):
            found = [Mode(tidy(-parts[1] / parts[0]), ZERO)]
        elif quadratic := quadratic_parts(factor, r):
            a, b, c = quadratic
            middle, square = expand(-b / (2 * a)), expand((b**2 - 4 * a * c) / (4 * a**2))
            if is_never_negative(square):
                found = [Mode(expand(middle + sign * sqrt(square)), ZERO) for sign in (1, -1)]
            elif is_never_negative(tidy(-square)):
                found = [Mode(middle, without_bars(tidy(sqrt(-square))))]
            else:
                return None
        else:
            return None
        for mode in found:
            modes[mode] = modes.get(mode, 0) + int(times)  # type: ignore[arg-type]
    return modes


def _general(linear: Linear) -> Expr:
    return total(product([Sym(f"C{k}"), function]) for k, function in enumerate(linear.basis, 1))


@rule({"y'' - 3y' - 10y = 0": "y = C1·e^(5x) + C2·e^(-2x)"})
def characteristic_equation(at: Differential) -> Iterator[Move]:
    """Each root r gives a solution e^(rx), or x^r for a Cauchy-Euler equation."""
    if at.helper or at.order < 2 or at.constants or not (linear := _as_linear(at)):
        return
    r = at.fresh("rms")
    roots = [neatest(mode.rate + sign * mode.frequency * IMAGINARY) for mode in linear.modes for sign in (1, -1)]
    is_euler = any(at.x in c.symbols for c in linear.coefficients)
    trial = equation(at.y, at.x**r if is_euler else E ** (r * at.x))
    asides = (
        Aside(
            say("Try {} in the homogeneous equation, which gives the characteristic equation", trial),
            (equation(linear.characteristic),),
        ),
        Aside(say("Find its roots"), tuple(equation(r, root) for root in dict.fromkeys(roots)), "or"),
    )
    words = "Each root gives a solution"
    words += ", a complex pair gives a cosine and a sine" * any(mode.frequency is not ZERO for mode in linear.modes)
    words += ", and a repeated root gives one more, times {}" * (max(linear.modes.values()) > 1)
    reason = say(words, ln(at.x) if is_euler else at.x)
    claims = tuple((_applied(linear, function, at.x) + function, function) for function in linear.basis)
    needs = [need for mode in linear.modes for need in non_zero(mode.frequency)]
    lines = (
        [equation(at.y, _general(linear))]
        if linear.forcing is ZERO
        else [equation(HOMOGENEOUS, _general(linear)), at.relation]
    )
    yield becomes(reason, *lines, asides=asides, claims=claims, needs=needs)


def _applied(linear: Linear, function: Expr, x: Sym) -> Expr:
    return total(c * derivative(function, x, k) for k, c in enumerate(linear.coefficients))


@rule({})
def undetermined_coefficients(at: Differential) -> Iterator[Move]:
    """Guess a particular solution of the same shape as the right side, and match coefficients."""
    linear = _as_linear(at) if at.helper and at.helper.left is HOMOGENEOUS else None
    shapes = (
        _shapes(linear.forcing, at.x) if linear and all(at.x not in c.symbols for c in linear.coefficients) else None
    )
    if not linear or not shapes:
        return
    functions = [
        f for mode, degree in shapes.items() for f in mode.functions(at.x, degree + 1, linear.modes.get(mode, 0))
    ]
    letters: list[Sym] = []
    for _ in functions:
        letters.append(fresh_symbol([*at.problem.symbols, *letters], "ABDFGHJKLM"))
    guess = total(product([letter, function]) for letter, function in zip(letters, functions, strict=True))
    matched: dict[Expr, Expr] = {}
    for term in addends(expand(_applied(linear, guess, at.x) - linear.forcing)):
        coefficient, shape = split_coefficient(term, at.x)
        matched[shape] = matched.get(shape, ZERO) + coefficient
    if values := solve_linear(list(matched.values()), letters):
        words = "Guess a particular solution shaped like the right side"
        words += ", times a power of {} where it would solve the homogeneous equation" * bool(
            shapes.keys() & linear.modes
        )
        particular = expand(substitute(guess, values))
        asides = (
            Aside(say(words, at.x), (equation(PARTICULAR, guess),)),
            Aside(
                say("Substitute it, and match coefficients"), tuple(equation(k, neatest(v)) for k, v in values.items())
            ),
        )
        line = equation(at.y, total([_general(linear), particular]))
        claims = ((_applied(linear, particular, at.x), linear.forcing),)
        yield becomes(say("Add the homogeneous and the particular solution"), line, asides=asides, claims=claims)


def _shapes(forcing: Expr, x: Sym) -> dict[Mode, int] | None:
    """For a sum of polynomials times exponentials times sines or cosines, the highest degree that goes with each."""
    shapes: dict[Mode, int] = {}
    for monomial in expanded_terms(forcing):
        rate: Expr = ZERO
        frequency: Expr = ZERO
        degree = 0
        for base, power in (factor for factor in monomial if holds(x, *factor)):
            is_wave = isinstance(base, Call) and base.name in ("sin", "cos") and power == 1 and frequency is ZERO
            inside = power if base is E and isinstance(power, Expr) else base.children[0] if is_wave else None
            if base is x and isinstance(power, int) and 0 < power <= 12:
                degree = power
            elif inside and (parts := linear_parts(inside, x)) and parts[1] is ZERO:
                rate, frequency = (rate, parts[0]) if is_wave else (parts[0], frequency)
            else:
                return None
        shapes[Mode(rate, frequency)] = max(degree, shapes.get(Mode(rate, frequency), 0))
    return shapes


@rule({})
def variation_of_parameters(at: Differential) -> Iterator[Move]:
    """y_p = -y₁∫y₂g/W + y₂∫y₁g/W, where W is the Wronskian."""
    linear = _as_linear(at) if at.helper and at.helper.left is HOMOGENEOUS and at.order == 2 else None
    if not linear:
        return
    (first, second), g = linear.basis, linear.forcing / linear.coefficients[-1]
    wronskian = expand(first * derivative(second, at.x) - second * derivative(first, at.x))
    for call in calls(wronskian, ["sin"], at.x):
        wronskian = expand(with_squares_replaced(wronskian, call, pythagorean_square(call)))
    wronskian = tidy(cancel(wronskian))
    aside = Aside(say("Find the Wronskian of {} and {}", first, second), (equation(Sym("W"), wronskian),))
    parts = [
        -product([first, integral(second * g / wronskian, at.x)]),
        product([second, integral(first * g / wronskian, at.x)]),
    ]
    reason = say("Vary the parameters: y_p = -y₁∫(y₂g/W) + y₂∫(y₁g/W), where g = {}", tidy(g))
    yield becomes(reason, equation(at.y, total([_general(linear), *map(tidy, parts)])), asides=(aside,), awkwardness=1)
