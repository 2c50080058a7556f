"""Definite integrals: the fundamental theorem on each stretch between singular points, checked by quadrature."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.limits import T, approaching, growth, limit
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.precise import Point, constant_value
from abacist.solver.algebra.sampled import sample
from abacist.solver.conclusions.answers import Conclusion, InconclusiveError, Result
from abacist.solver.conclusions.families import counts_between
from abacist.solver.conclusions.number_line import in_order, simplest_between
from abacist.solver.conclusions.samples import assignments
from abacist.solver.conclusions.zeros import zeros
from abacist.solver.narration import Writer, step
from abacist.solver.problem import Problem
from abacist.solver.solution import Step
from abacist.solver.state import Reason, say
from abacist.solver.tree import Expr, Integral, Root, Sym, UndefinedError, number, substitute, total


class DivergenceError(Exception):
    """The integral has no value. Its step says why."""

    def __init__(self, why: Step) -> None:
        super().__init__(why)
        self.why = why


@dataclass
class Definite:
    problem: Problem
    node: Integral

    def __post_init__(self) -> None:
        self.x, self.body = self.node.variable, self.node.body
        self.letters = {symbol: float(value) for symbol, value in next(assignments(self.problem.parameters)).items()}
        first, second = (tidy(end) for end in self.node.limits)
        if self.x in first.symbols | second.symbols or math.isnan(self.size(first)) or math.isnan(self.size(second)):
            raise InconclusiveError("the limits of the integral must be real, and not hold its variable")
        self.sign = 1 if self.size(first) <= self.size(second) else -1
        self.low, self.high = (first, second)[:: self.sign]

    def size(self, expr: Expr) -> float:
        return float(sample(expr, self.letters))

    def cuts(self, *functions: Expr) -> list[Expr]:
        """The two ends, and each point between them at which one of the functions may be undefined."""
        edges = dict.fromkeys(e.difference for f in functions for e in restrictions(f) if self.x in e.symbols)
        if edges and not self.problem.parameters.isdisjoint(total([self.low, self.high, *edges]).symbols):
            raise InconclusiveError("where the integrand is singular depends on the letters")
        n, low, high = self.problem.counter, self.size(self.low), self.size(self.high)
        points = []
        for point in (point for edge in edges for point in zeros(edge, self.x, n)):
            counts = counts_between(point, n, max(low, -1e9), min(high, 1e9)) if n in point.symbols else [0]
            points += [substitute(point, {n: number(count)}) for count in counts]
        inside = [point for point, value in in_order(points) if low + 1e-13 < value < high - 1e-13]
        return [self.low, *inside, self.high]

    def grid(self) -> np.ndarray:
        low, high = (math.atan(self.size(end)) for end in (self.low, self.high))
        return np.tan(np.linspace(low, high, 103)[1:-1] + (high - low) * 1e-3 * math.pi)

    def refuse_if_improper(self) -> None:
        """Raises `DivergenceError` if the integrand is undefined on a stretch, or plainly too large near a point."""
        for low, high in pairwise(self.cuts(self.body)):
            if self.problem.parameters or low is high:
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

    def evaluate(self, function: Expr) -> tuple[Expr, list[Step]]:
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
        self.check(value, cuts)
        return value, steps

    def _value_at(self, function: Expr, point: Expr, side: int) -> Expr:
        value = _substituted(function, self.x, point) or limit(function, self.x, point, side)
        if value is None or "oo" in value.kinds:
            where = "" if "oo" in point.kinds else " from above" if side > 0 else " from below"
            outcome = "has no limit" if value is None else "tends to {}"
            raise DivergenceError(
                self._diverges(say(f"As {{}} tends to {{}}{where}, F {outcome}", self.x, point, value or point))
            )
        return neatest(value)

    def _diverges(self, reason: Reason) -> Step:
        return Step(
            "diverge", Writer(self.problem).reason(reason), "the integral diverges", r"\text{the integral diverges}"
        )

    def quadrature(self, cuts: list[Expr]) -> tuple[float, float]:
        """The value and its estimated error."""
        from scipy.integrate import quad

        def integrand(at: float) -> float:
            value = float(sample(self.body, self.letters | {self.x: at}))
            return value if math.isfinite(value) else 0.0  # rounding can land on a singular end

        # With full_output, trouble shows in the error estimate instead of as a warning.
        results = [
            quad(integrand, a, b, limit=400, epsabs=1e-12, epsrel=1e-10, full_output=1)
            for a, b in pairwise(map(self.size, cuts))
        ]
        return self.sign * sum(result[0] for result in results), sum(result[1] for result in results)

    def check(self, value: Expr, cuts: list[Expr]) -> None:
        found, error = self.quadrature(cuts)
        letters = next(assignments(self.problem.parameters))
        claimed = float(Point(letters).value(value))
        scale = max(abs(claimed), abs(found))
        if abs(claimed - found) > 1e-7 * scale + min(10 * error + 1e-12, 1e-3 * scale + 1e-7):
            raise InconclusiveError("the value doesn't agree with numerical integration")


def _substituted(function: Expr, x: Sym, point: Expr) -> Expr | None:
    if "oo" in point.kinds:
        return None
    value = substitute(function, {x: point})
    try:
        Point(next(assignments(value.symbols))).value(value)
    except UndefinedError:
        return None
    return tidy(value)


def integral_numerically(problem: Problem) -> Conclusion:
    (node,) = problem.parts
    if not isinstance(node, Integral) or not node.limits or problem.parameters:
        raise InconclusiveError("")
    definite = Definite(problem, node)
    try:
        definite.refuse_if_improper()
        definite.refuse_by_comparison()
    except DivergenceError as error:
        return Conclusion([], [error.why], why_empty=error.why.result)
    value, error_estimate = definite.quadrature(definite.cuts(definite.body))
    if not error_estimate < 1e-9 * abs(value) + 1e-13:
        raise InconclusiveError("numerical integration didn't settle")
    return Conclusion([Result(Root(f"{value:.12g}", repr(value), "0"))])
