"""Definite integrals: the fundamental theorem on each stretch between singular points, checked by quadrature."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.limits import T, UnknownLimitError, approaching, growth, limit
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.precise import (
    Point,
    Value,
    accurate_value,
    add_up,
    constant_value,
    inexact,
    sign_of,
)
from abacist.solver.algebra.sampled import sample
from abacist.solver.analysis.members import counts_between
from abacist.solver.analysis.number_line import in_order, simplest_between
from abacist.solver.analysis.oscillation import integrate_wave
from abacist.solver.analysis.quadrature import Estimate, integrate
from abacist.solver.analysis.samples import assignments, sample_points
from abacist.solver.analysis.zeros import zeros
from abacist.solver.answers import InconclusiveError
from abacist.solver.conclusions.conditions import on_letters, possible, sign_options, sufficient
from abacist.solver.narration import Writer, step
from abacist.solver.problem import Problem
from abacist.solver.solution import Step
from abacist.solver.state import Reason, say
from abacist.solver.tree import (
    TRIG,
    ZERO,
    Expr,
    Integral,
    Pow,
    Relation,
    Sym,
    UndefinedError,
    calls,
    number,
    rewrite,
    substitute,
    total,
)

TOLERANCE = 1e-7
_MOST_TRIALS = 16


class DivergenceError(Exception):
    """The integral has no value. Its step says why."""

    def __init__(self, why: Step) -> None:
        super().__init__(why)
        self.why = why


@dataclass
class Definite:
    problem: Problem
    node: Integral
    given: tuple[Relation, ...] = ()  # what is known of the letters, such as the limits of an outer integral

    def __post_init__(self) -> None:
        self.x, self.body = self.node.variable, self.node.body
        if not self.node.kinds.isdisjoint(("Derivative", "Limit", "Sum")) or "Integral" in self.body.kinds:
            raise InconclusiveError("the integrand can't be worked out as a number")
        letters = self.node.symbols.union(*(each.symbols for each in self.given)) - {self.x}
        points = chain(assignments(letters, 2), sample_points([], letters, self.given))
        # Typical values, which put the limits and the singular points in order.
        self.letters = next((point for point in points if Point(point).satisfies(*self.given)), {})
        if len(self.letters) < len(letters):
            raise InconclusiveError("no point was found within the limits")
        first, second = (tidy(end) for end in self.node.limits)
        if self.x in first.symbols | second.symbols or math.isnan(self.size(first)) or math.isnan(self.size(second)):
            raise InconclusiveError("the limits of the integral must be real, and not hold its variable")
        self.sign = 1 if self.size(first) <= self.size(second) else -1
        self.low, self.high = (first, second)[:: self.sign]
        self.window = self.size(self.low), self.size(self.high)

    def size(self, expr: Expr) -> float:
        return float(sample(expr, self.letters))

    def at(self, letters: Mapping[Sym, Value]) -> "Definite":
        """With numbers for the letters."""
        return Definite(self.problem, substitute(self.node, {x: number(value) for x, value in letters.items()}))

    def cuts(self, *functions: Expr) -> list[Expr]:
        """The two ends, and each point between them at which one of the functions may be undefined."""
        edges = dict.fromkeys(e.difference for f in functions for e in restrictions(f) if self.x in e.symbols)
        edges |= dict.fromkeys(call.argument for f in functions for call in calls(f, ["acot"], self.x))
        numbers = {x: number(value) for x, value in self.letters.items()}
        n, (low, high) = self.problem.counter, self.window
        points = []
        for edge in edges:
            found = [
                substitute(point, {n: number(count)})
                for point in zeros(substitute(edge, numbers), self.x, n, self.window)
                for count in (counts_between(point, n, max(low, -1e9), min(high, 1e9)) if n in point.symbols else [0])
            ]
            ends = [constant_value(substitute(end, numbers)) for end in (self.low, self.high)]
            found = [point for point, value in in_order(found) if _is_between(value, *ends)]
            if found and edge.symbols != {self.x}:
                raise InconclusiveError("where the integrand is singular depends on the letters")
            points += found
        return [self.low, *(point for point, _ in in_order(points)), self.high]

    def refuse_if_improper(self) -> None:
        """Raises `DivergenceError` if the integrand is undefined on a stretch, or plainly too large near a point."""
        for low, high in pairwise(self.cuts(self.body)):
            if self.letters or low is high:
                return
            inside = simplest_between(constant_value(low), constant_value(high))
            try:
                Point({self.x: inside}).value(self.body)
            except UndefinedError:
                reason = say("The integrand is not a real number between {} and {}", low, high)
                raise DivergenceError(
                    replace(
                        step(self.problem, "domain", reason, [self.node]), result="undefined", latex=r"\text{undefined}"
                    )
                ) from None

    def refuse_by_comparison(self) -> None:
        """The limit comparison test, for when there is no antiderivative to take limits of."""
        for low, high in pairwise(self.cuts(self.body)):
            for point, side in ((low, 1), (high, -1)):
                with suppress(ArithmeticError):
                    near = approaching(self.body, self.x, point, side) * (T if "oo" in point.kinds else 1 / T)
                    leading = growth(tidy(near))
                    if leading.direction >= 0 and not leading.coefficient.symbols:
                        reason = say(
                            "Near {} the integrand is at least as large as a multiple of {}, whose integral diverges",
                            point,
                            tidy(1 / (self.x if "oo" in point.kinds else self.x - point)),
                        )
                        raise DivergenceError(self._diverges(reason))

    def evaluate(self, function: Expr) -> tuple[Expr, list[Step], list[Relation]]:
        """The value from an antiderivative, its steps, and its conditions."""
        cuts = self.cuts(self.body, function)
        steps, parts = [], []
        if len(cuts) > 2:
            pieces = total(Integral(self.body, self.x, low, high) for low, high in pairwise(cuts))
            words = (
                "The integrand or F is undefined at "
                + ", ".join(["{}"] * len(cuts[1:-1]))
                + ", so split the integral there"
            )
            steps.append(
                step(self.problem, "split_integral", say(words, *cuts[1:-1]), [pieces if self.sign > 0 else -pieces])
            )
        for low, high in pairwise(cuts):
            ends = [self._value_at(function, high, -1), self._value_at(function, low, 1)][:: self.sign]
            parts.append(ends[0] - ends[1])
        is_improper = len(cuts) > 2 or any(
            _substituted(f, self.x, end) is None for end in cuts for f in (self.body, function)
        )
        first, second = self.node.limits
        words = "Take F({}) - F({})" if len(cuts) == 2 else "Take the change in F over each part"
        steps.append(
            step(
                self.problem,
                "evaluate",
                say(words + ", using one-sided limits" * is_improper, second, first),
                [total(parts) if len(parts) > 1 else parts[0]],
            )
        )
        value = neatest(total(parts))
        return value, steps, self.checked(value, is_derived=True)

    def _value_at(self, function: Expr, point: Expr, side: int) -> Expr:
        value = _substituted(function, self.x, point) or self._limit(function, point, side)
        if value is None or "oo" in value.kinds:
            where = "" if "oo" in point.kinds else " from above" if side > 0 else " from below"
            outcome = "has no limit" if value is None else "tends to {}"
            raise DivergenceError(
                self._diverges(say(f"As {{}} tends to {{}}{where}, F {outcome}", self.x, point, value or point))
            )
        return neatest(value)

    def _limit(self, function: Expr, point: Expr, side: int) -> Expr | None:
        """Where it depends on the letters, try the case in which F fades away. The check finds the conditions."""
        try:
            return limit(function, self.x, point, side)
        except UnknownLimitError:
            for letters in islice(assignments(self.letters), 2) if self.letters else ():
                numbers = {x: number(value) for x, value in letters.items()}
                if limit(substitute(function, numbers), self.x, point, side) is ZERO:
                    return ZERO
            raise

    def _diverges(self, reason: Reason) -> Step:
        shape = total([*self.node.limits, *(edge.difference for edge in restrictions(self.body))])
        if not shape.symbols.isdisjoint(self.letters):
            raise InconclusiveError("whether the integral converges depends on the letters")
        return Step(
            "diverge", Writer(self.problem).reason(reason), "the integral diverges", r"\text{the integral diverges}"
        )

    def estimate(self, tolerance: float, *, is_thorough: bool = True) -> Estimate:
        cuts, found = self.cuts(self.body), None
        if "oo" in self.node.kinds and calls(self.body, TRIG, self.x):
            with suppress(InconclusiveError, ArithmeticError):
                found = integrate_wave(self.body, self.x, cuts, tolerance)
        if found is None or not found.is_within(tolerance):
            found = integrate(self.body, self.x, cuts, tolerance, is_thorough=is_thorough)
        return found._replace(value=self.sign * found.value)

    def checked(self, value: Expr, *, is_derived: bool = False) -> list[Relation]:
        """The conditions under which this is the value. `is_derived` says that an antiderivative gave it."""
        if not self.letters:
            if not self._agrees(value, is_derived):
                raise InconclusiveError("the value couldn't be confirmed by numerical integration")
            return []
        letters = frozenset(self.letters)
        known = on_letters(value, letters)
        edges = [edge.difference for edge in restrictions(self.body) if self.x in edge.symbols]
        at_ends = [
            substitute(edge, {self.x: end}) for edge in edges for end in self.node.limits if "oo" not in end.kinds
        ]
        signs = [*(each.difference for each in known), *at_ends, *sorted(letters, key=repr), self.high - self.low]
        options = sign_options(each for each in signs if "oo" not in each.kinds)
        is_plain = not edges and self.node.kinds.isdisjoint(["oo", "abs"])
        points = sample_points([value, *options], letters, [*known, *self.given])
        points = islice((at for at in points if Point(at).satisfies(*self.given)), 2 if is_plain else _MOST_TRIALS)
        trials = [(point, self._agrees_at(point, value, is_derived)) for point in (self.letters, *points)]
        if (conditions := sufficient(known, options, trials)) is None:
            raise InconclusiveError("the value couldn't be confirmed by numerical integration")
        if any(not each.symbols <= free_symbols(self.problem.parts[0]) for each in conditions if each not in known):
            raise InconclusiveError("the inner integral has different formulas in different places")
        return possible(conditions)

    def _agrees_at(self, letters: dict[Sym, Value], value: Expr, is_derived: bool) -> bool:
        with suppress(InconclusiveError, ArithmeticError, DivergenceError):
            instance = self.at(letters)
            instance.refuse_if_improper()
            instance.refuse_by_comparison()
            claimed = substitute(value, {x: number(each) for x, each in letters.items()})
            return instance._agrees(claimed, is_derived and letters is self.letters, is_thorough=False)
        return False

    def _agrees(self, value: Expr, is_derived: bool, is_thorough: bool = True) -> bool:
        """With no singular point or infinite end, the fundamental theorem is a proof that quadrature can only veto."""
        if self.low is self.high:
            return not accurate_value(value)
        cuts = self.cuts(self.body)
        is_proved = is_derived and all(_substituted(self.body, self.x, cut) is not None for cut in cuts)
        found = self.estimate(TOLERANCE, is_thorough=is_thorough and not is_proved)
        if not found.is_within(TOLERANCE) or ((not is_thorough or is_proved) and not found.mass > 1e-250):
            return is_proved
        return bool(abs(inexact(accurate_value(value)) - found.value) <= 10 * found.error + 1e-9 * found.mass)


def _is_between(value: Value, low: Value | None, high: Value | None) -> bool:
    """Strictly. An infinite end is None."""
    return all(end is None or side * sign_of(add_up(value, -end)) > 0 for end, side in ((low, 1), (high, -1)))


def _substituted(function: Expr, x: Sym, point: Expr) -> Expr | None:
    if "oo" in point.kinds:
        return None
    value = substitute(function, {x: point})
    try:
        Point(next(assignments(value.symbols))).value(value)
    except UndefinedError:
        return None
    # Zero to the power of a letter is 0 wherever it is defined, and the check finds where that is.
    return tidy(rewrite(tidy(value), lambda node: ZERO if isinstance(node, Pow) and node.base is ZERO else None))


def free_symbols(expr: Expr) -> frozenset[Sym]:
    """All but the variables of definite integrals."""
    if isinstance(expr, Integral) and expr.limits:
        return (free_symbols(expr.body) - {expr.variable}).union(*map(free_symbols, expr.limits))
    return frozenset[Sym]().union(*map(free_symbols, expr.children)) if "Integral" in expr.kinds else expr.symbols
