"""Whether a series converges, by the usual tests. SymPy finds each test's limit, and far-out terms must bear it out."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.dominance import ratio_of_terms, with_factorials_cancelled
from abacist.solver.algebra.limit_laws import (
    Approach,
    Bounded,
    IndeterminateError,
    by_laws,
    is_zero,
    sign_near,
    tendency,
)
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import expand, rational, tidy
from abacist.solver.algebra.polynomials import linear_parts
from abacist.solver.algebra.precise import constant_value
from abacist.solver.algebra.signs import is_negative
from abacist.solver.algebra.trends import tends_to, value_at
from abacist.solver.analysis.zeros import zeros
from abacist.solver.answers import Conclusion, InconclusiveError, Words
from abacist.solver.fallback.one_sided import one_sided_limit
from abacist.solver.limit_focus import as_product, split_off_swinging, swings, without_whole_turns
from abacist.solver.notation.printing import show
from abacist.solver.problem import Problem
from abacist.solver.tree import (
    INFINITY,
    ONE,
    PI,
    TWO,
    ZERO,
    Call,
    E,
    Expr,
    Pow,
    Sum,
    Sym,
    UndefinedError,
    addends,
    fresh_symbol,
    literal,
    ln,
    rewrite,
    walk,
)

_NO_TEST = "no test for convergence settled it"
_FIRST_TERMS = 30  # are each worked out, to see that they exist


class Finding(NamedTuple):
    converges: bool
    reason: str
    is_absolute: bool = True
    terms_fade: bool = True  # whether they tend to 0


def convergence_by_sympy(problem: Problem) -> Conclusion:
    if not isinstance(series := problem.expression, Sum) or series.last is not INFINITY:
        raise InconclusiveError("give one infinite series")
    finding = judge_series(series)
    manner = " absolutely" if finding.is_absolute else " conditionally"
    verdict = "converges" + manner * problem.asks_absolute if finding.converges else "diverges"
    return Conclusion([Words(verdict), Words(finding.reason)])


def refuse_undefined_terms(series: Sum) -> None:
    """The first few terms are tried, and then each place where a denominator or the like may be zero."""
    n, first, last = series.variable, rational(series.first), rational(series.last)
    if first is None:
        return
    places = {first + k for k in range(_FIRST_TERMS)}
    for edge in (each.difference for each in restrictions(series.body) if each.symbols == {n}):
        with suppress(InconclusiveError, ArithmeticError):
            roots = (constant_value(root) for root in zeros(edge, n, fresh_symbol([n])))
            places |= {int(root) + k for root in roots if root is not None for k in (0, 1)}
    for place in sorted(place for place in places if first <= place and (last is None or place <= last)):
        try:
            value_at(series.body, {n: place}, 30)
        except UndefinedError:
            raise InconclusiveError(f"the term for {n.name} = {place} is undefined") from None
        except ArithmeticError:
            continue


def judge_series(series: Sum) -> Finding:
    if series.body.symbols - {series.variable}:
        raise InconclusiveError("whether it converges may depend on the other letters")
    refuse_undefined_terms(series)
    return _Tests(series.variable).judge(series.body)


@dataclass
class _Tests:
    n: Sym

    def __post_init__(self) -> None:
        self.far = Approach(self.n, INFINITY, -1, whole=True)

    def judge(self, term: Expr) -> Finding:
        term = with_factorials_cancelled(rewrite(term, lambda node: without_whole_turns(node, self.n)))
        if term is ZERO:
            return Finding(True, "every term is 0")
        try:
            return self._as_a_whole(term)
        except (InconclusiveError, IndeterminateError):
            if len(parts := addends(expand(term))) == 1:
                raise InconclusiveError(_NO_TEST) from None
            return self._part_by_part(parts)

    def _part_by_part(self, parts: tuple[Expr, ...]) -> Finding:
        """A sum of series behaves as its worst part does, if there is only one such."""
        findings = {part: self._as_a_whole(part) for part in parts}
        worst = [part for part in parts if not findings[part].converges] or [
            p for p in parts if not findings[p].is_absolute
        ]
        if not worst:
            return Finding(True, "it is a sum of series that each converge absolutely")
        if len(worst) > 1:
            raise InconclusiveError(_NO_TEST)
        finding = findings[worst[0]]
        return finding._replace(reason=f"the other parts converge, and for {show(worst[0])}, {finding.reason}")

    def _as_a_whole(self, term: Expr) -> Finding:
        swinging, size = split_off_swinging(term, self.far)
        if any(map(self._is_wobble, walk(size))):
            return self._by_steadier_series(swinging, size)
        finding = self._of_positive(tidy(sign_near(size, self.far) * size))
        if swinging is ONE:
            return finding
        if finding.converges:
            left_out = "the signs" if self._alternates(swinging) else f"{show(swinging)}, which is bounded"
            return finding._replace(reason=f"leaving out {left_out}, {finding.reason}")
        return self._despite_sizes(swinging, finding)

    def _despite_sizes(self, swinging: Expr, sizes: Finding) -> Finding:
        """Sizes that are built from powers, logarithms and factorials are monotonic in the end, as these tests need."""
        factors = as_product(swinging)[0]
        is_alternating = self._alternates(swinging)
        waves = [(base, power) for base, power in factors if self._is_wave(base) and isinstance(power, int)]
        bounds = by_laws(swinging, self.far)
        is_rectified = isinstance(swinging, Call) and swinging.name == "abs" and self._is_wave(swinging.argument)
        keeps_sign = (isinstance(bounds, Bounded) and bounds.low * bounds.high > 0) or is_rectified
        if not (is_alternating or keeps_sign or len(waves) == len(factors) == 1):
            raise InconclusiveError(_NO_TEST)
        if not sizes.terms_fade:
            return Finding(False, "the terms don't tend to 0")
        if keeps_sign or (waves and not waves[0][1] % 2):
            return Finding(
                False, f"on average the terms are a fixed share of those of a series that diverges: {sizes.reason}"
            )
        test = "the alternating series test" if is_alternating else "Dirichlet's test"
        return Finding(True, f"{test} applies, but the absolute values diverge: {sizes.reason}", is_absolute=False)

    def _by_steadier_series(self, swinging: Expr, size: Expr) -> Finding:
        """For a term such as 1/(n² + sin n), whose wobble fades. It need not be monotonic."""
        steady = tidy(rewrite(size, lambda node: ZERO if self._is_wobble(node) else None))
        if steady is not ZERO and tendency(size / steady, self.far) is not None and self._is(size / steady, ONE):
            finding = self._of_positive(tidy(sign_near(steady, self.far) * steady))
            if finding.converges or swinging is ONE:
                return finding._replace(reason=f"the terms behave as {show(steady)} does, and {finding.reason}")
        raise InconclusiveError(_NO_TEST)

    def _of_positive(self, term: Expr) -> Finding:
        n = self.n
        if n not in (ratio := ratio_of_terms(term, n)).symbols and ratio is not ONE:
            return self._against_one(ratio, f"it is geometric, with ratio {show(ratio)}")
        if "Factorial" in term.kinds:
            return self._by_ratio(ratio)
        if (end := self._limit(term)) is not ZERO:
            return Finding(False, f"the terms tend to {show(end)}, not to 0", terms_fade=False)
        if any(isinstance(node, Pow) and n in node.exponent.symbols for node in walk(term)):
            is_plain = all(
                n not in node.base.symbols
                for node in walk(term)
                if isinstance(node, Pow) and n in node.exponent.symbols
            )
            name, test = ("ratio", ratio) if is_plain and "Add" not in term.kinds else ("root", E ** (ln(term) / n))
            if (end := self._limit(test)) is not ONE:
                return self._against_one(end, f"the {name} test gives {show(end)}")
        return self._by_comparison(term)

    def _by_ratio(self, ratio: Expr) -> Finding:
        if (end := self._limit(ratio)) is not ONE:
            return self._against_one(end, f"the ratio test gives {show(end)}")
        power = self._limit(self.n * (1 / ratio - 1))
        if power is not ONE:
            return Finding(_size(power) > 1, f"Raabe's test gives {show(power)}", terms_fade=self._fades(power, ratio))
        if "oo" not in self._limit(self.n**2 * (1 / ratio - 1 - 1 / self.n)).kinds:
            return Finding(False, "by Gauss's test it behaves as the harmonic series does")
        raise InconclusiveError(_NO_TEST)

    def _fades(self, power: Expr, ratio: Expr) -> bool:
        if is_zero(power) and "oo" in self._limit(self.n**2 * (1 / ratio - 1)).kinds:
            raise InconclusiveError(_NO_TEST)
        return _size(power) > 0

    def _by_comparison(self, term: Expr) -> Finding:
        """With 1/n^p; if p is 1, with 1/(n·(ln n)^p); and so on. The integral test settles all of those."""
        known: Expr = ONE
        for scale in (self.n, ln(self.n), ln(ln(self.n))):
            power = one_sided_limit(self.far.limit_of(-ln(term * known) / ln(scale)), -1)
            converges = power is not ONE and _size(power) > 1
            tries = [] if "oo" in power.kinds else [power]
            tries += [TWO if _size(power) > 2 else neatest((power + 1) / 2)] if converges else [ONE]
            for exponent in dict.fromkeys(tries):
                other = tidy(1 / (known * scale**exponent))
                with suppress(InconclusiveError):
                    end = self._limit(term / other)
                    if end is not (INFINITY if converges else ZERO):
                        return Finding(converges, self._compared(term, other, end, exponent if known is ONE else None))
            if power is not ONE:
                break
            known = known * scale
        raise InconclusiveError(_NO_TEST)

    def _compared(self, term: Expr, other: Expr, end: Expr, power: Expr | None) -> str:
        what = f"a p-series with p = {show(power)}" if power else "which the integral test settles"
        if self.n not in tidy(term / other).symbols:
            return f"it is {what}" if power else f"the integral of {show(other)} does too"
        return f"limit comparison with {show(other)}, {what}, gives {show(end)}"

    def _against_one(self, ratio: Expr, reason: str) -> Finding:
        is_small = _size(ratio) < 1
        return Finding(is_small, f"{reason}, which is {'less' if is_small else 'more'} than 1", terms_fade=is_small)

    def _limit(self, body: Expr) -> Expr:
        found = one_sided_limit(self.far.limit_of(body), -1)
        if not self._is(body, found):
            raise InconclusiveError("the far-out terms don't bear out a limit that SymPy found")
        return found

    def _is(self, body: Expr, value: Expr) -> bool:
        return tends_to(self.far.limit_of(body), value, self.far.path)

    def _is_wobble(self, node: Expr) -> bool:
        if isinstance(node, Pow) and is_negative(node.base):
            return self.n in node.exponent.symbols
        return isinstance(node, Call) and swings(node, self.far)

    def _alternates(self, expr: Expr) -> bool:
        parts = linear_parts(expr.exponent, self.n) if isinstance(expr, Pow) and expr.base is -ONE else None
        return bool(parts and isinstance(literal(parts[0]), int))

    def _is_wave(self, expr: Expr) -> bool:
        """sin(an + b), where a is rational, or is π over a whole number and b is 0."""
        if (
            not isinstance(expr, Call)
            or expr.name not in ("sin", "cos")
            or not (parts := linear_parts(expr.argument, self.n))
        ):
            return False
        return bool(rational(parts[0])) or (parts[1] is ZERO and isinstance(rational(PI / parts[0]), int))


def _size(value: Expr) -> float:
    if "oo" in value.kinds:
        return float("inf" if value is INFINITY else "-inf")
    if (size := constant_value(value)) is None:
        raise InconclusiveError(_NO_TEST)
    return size
