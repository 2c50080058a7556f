"""What the tasks share whose answer is an equal expression in another form."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import ClassVar

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.precise import Point, constant_value
from abacist.solver.algebra.signs import is_never_negative
from abacist.solver.algebra.written import base_and_exponent, index_of, raised, term_of
from abacist.solver.analysis.samples import sample_points
from abacist.solver.answers import Conclusion, InconclusiveError, Result
from abacist.solver.conclusions.excluded import conditions_of, follows_from, merged, non_negative_parts, why_undefined
from abacist.solver.equivalence import equivalent
from abacist.solver.expression_focus import Expression, Setting
from abacist.solver.focus import Focus
from abacist.solver.game import Play
from abacist.solver.kinds.base import Finder, Kind, Written
from abacist.solver.narration import Writer, step, steps_of
from abacist.solver.notation.sympy_syntax import sympy_text
from abacist.solver.problem import Problem
from abacist.solver.rules.expressions.base import Goal, offers, worked
from abacist.solver.solution import Step
from abacist.solver.state import Case, say
from abacist.solver.tree import (
    LOGS,
    ZERO,
    Add,
    Div,
    Expr,
    Foreign,
    Neg,
    Num,
    Pow,
    Rational,
    Relation,
    Sym,
    TooLargeError,
    UndefinedError,
    literal,
    product,
    rewrite,
    walk,
)


class Rewriting(Kind):
    """A subclass names its goal and its form. Its fallback gives SymPy's answer to `conclude`."""

    fallbacks: ClassVar[Mapping[str, str]] = {}
    growth = 20
    refuses_large = True
    form: ClassVar[str]  # to end the sentence "It is already …"

    def goal(self, problem: Problem) -> Goal:
        raise NotImplementedError

    def has_form(self, problem: Problem, answer: Expr) -> bool:
        raise NotImplementedError

    def conditions(self, problem: Problem, answer: Expr) -> list[Relation]:
        """Those of the problem that can't be seen from the answer, and any value that only the answer excludes."""
        before, after = (conditions_of(expr, problem.is_complex) for expr in (problem.expression, answer))
        lost = [each for each in before if not follows_from(each, after)]
        return lost + [each for each in after if each.op == "!=" and not follows_from(each, before)]

    def foci(self, case: Case, problem: Problem, has_company: bool) -> list[Focus]:
        found = offers(case.lines[0], self.goal(problem), setting_of(problem))
        return [Expression(problem, case, found)] if found else []

    def follows(self, problem: Problem, play: Play, points: list[Point]) -> bool:
        return all(_are_equal(problem, *claim) for claim in play.move.claims)

    def by_steps(self, problem: Problem, find: Finder) -> Conclusion:
        if why := why_undefined(problem.expression, problem.is_complex):
            verdict = "not a real number" if "not a real" in why.template else "undefined"
            return Conclusion(
                [], [Step("undefined", Writer(problem).reason(why), verdict, rf"\text{{{verdict}}}")], why_empty=verdict
            )
        # The search would take a step that grows too large for a dead end. This raises `TooLargeError` instead.
        worked(problem.expression, self.goal(problem), setting_of(problem))
        answer, steps = self.steps(problem, problem.expression, find)
        conclusion = self.conclude(problem, answer)
        conclusion.steps += steps or [step(problem, "finished", say(f"It is already {self.form}"), [answer])]
        return conclusion

    def write(self, problem: Problem, conclusion: Conclusion) -> Written:
        values = [piece.value for piece in conclusion.pieces if isinstance(piece, Result)]
        solutions = [sympy_text(_with_real_roots(value)) for value in values]
        return super().write(problem, conclusion)._replace(solutions=solutions)

    def steps(self, problem: Problem, expr: Expr, find: Finder) -> tuple[Expr, list[Step]]:
        """Checked steps for an expression. The problem, which may be of any kind, gives only what is assumed."""
        inner = replace(problem, kind=self.task, clauses=((expr,),))
        working = find(inner)
        return working.end[0].lines[0], steps_of(inner, working)

    @property
    def task(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    def conclude(self, problem: Problem, answer: Expr, checks_form: bool = True) -> Conclusion:
        """Raises `InconclusiveError` unless the answer equals the problem, and has the form that was asked for."""
        stated = _stated(problem)
        conditions = merged(c for c in self.conditions(problem, answer) if not follows_from(c, stated))
        if not _are_equal(problem, problem.expression, answer) or not _is_defined(problem, answer, conditions):
            raise InconclusiveError("the answer failed its check")
        if checks_form and not self.has_form(problem, answer):
            raise InconclusiveError(f"the answer is not {self.form}")
        return Conclusion([Result(answer)], conditions=conditions)


@lru_cache(maxsize=64)
def setting_of(problem: Problem) -> Setting:
    expr = problem.expression
    nodes = list(walk(expr))
    powers = [node for node in nodes if isinstance(node, Pow) and (literal(node.exponent) or 0).denominator > 1]
    exponents = {part for node in powers for part in walk(node.exponent)}
    terms = [term.inner if isinstance(term, Neg) else term for term in expr.children] if isinstance(expr, Add) else []
    return Setting(
        in_decimals="Percent" in expr.kinds
        or any(type(node) is Num and node.value.denominator > 1 and node not in exponents for node in nodes),
        in_exponents=any(node.symbols and not index_of(node) for node in powers),
        has_roots=bool(powers),
        adds_fractions=bool(terms) and all(isinstance(term, Div) for term in terms),
        non_negative=frozenset() if problem.is_complex else non_negative_parts(expr) | problem.positive,
        variable=problem.variable,
        typical=() if expr.kinds.isdisjoint(LOGS) else _typical_point(expr),
    )


def _typical_point(expr: Expr) -> tuple[tuple[Sym, Rational], ...]:
    """The point of the domain that makes most of its letters and sums positive, as a textbook takes them to be."""
    wanted = restrictions(expr)
    parts = [Relation(">", node, ZERO) for node in dict.fromkeys(walk(expr)) if isinstance(node, Sym | Add)]
    scored = []
    for values in islice(sample_points([expr], expr.symbols, wanted), 30):
        with suppress(ArithmeticError):
            if (point := Point(values)).satisfies(*wanted):
                scored.append((sum(map(point.satisfies, parts)), sum(values.values()), tuple(values.items())))
    return max(scored, key=lambda entry: entry[:2])[2] if scored else ()


def _with_real_roots(expr: Expr, in_fraction: bool = False) -> Expr:
    """SymPy's own odd roots of negative numbers are complex. The form is part of the answer, so these are kept short.

    `real_root` keeps a root in one piece, but SymPy can't cancel a fraction that holds one.
    """

    def change(node: Expr) -> Expr | None:
        if isinstance(node, Div) and not in_fraction:
            return _with_real_roots(node, in_fraction=True)
        power = literal(node.exponent) if isinstance(node, Pow) else None
        if not power or power.denominator == 1 or not power.denominator % 2 or is_never_negative(node.children[0]):
            return None
        radicand = _with_real_roots(node.children[0], in_fraction)
        if not in_fraction:
            return raised(Foreign(f"real_root({sympy_text(radicand)}, {power.denominator})", ""), power.numerator)
        sign, top, bottom = term_of(node.children[0])
        factors = (factor for factor in (*top, *bottom) if not is_never_negative(factor))
        signed = product(base_and_exponent(factor)[0] for factor in factors)
        size = f"Abs({sympy_text(radicand)})**({power})"
        way = f"sign({sympy_text(signed if sign > 0 else -signed)})*" if power.numerator % 2 else ""
        return Foreign(f"({way}{size})", "")

    return rewrite(expr, change)


def _stated(problem: Problem) -> list[Relation]:
    return [Relation(">", x, ZERO) for x in sorted(problem.positive, key=lambda x: x.name)]


def _given(problem: Problem) -> list[Relation]:
    return [*_stated(problem), *conditions_of(problem.expression, problem.is_complex)]


@lru_cache(maxsize=1024)
def _has_complex_part(expr: Expr) -> bool:
    with suppress(TooLargeError):
        return any(isinstance(node, Pow) and not node.symbols and constant_value(node) is None for node in walk(expr))
    return False


def _are_equal(problem: Problem, first: Expr, second: Expr) -> bool:
    is_complex = problem.is_complex or _has_complex_part(problem.expression)
    return bool(equivalent(first, second, given=_given(problem), is_complex=is_complex))


def _is_defined(problem: Problem, answer: Expr, conditions: list[Relation]) -> bool:
    """Whether the answer has a value wherever the problem has one and the conditions hold. √x·√y is not √(xy)."""
    old = restrictions(problem.expression, problem.is_complex)
    new = [each for each in restrictions(answer, problem.is_complex) if each not in old and each.op != "!="]
    wanted = [*old, *_given(problem), *conditions]
    for values in islice(sample_points(new, problem.expression.symbols, wanted), 60) if new else ():
        with suppress(TooLargeError, UndefinedError):
            if (point := Point(values)).satisfies(*wanted) and not point.satisfies(*new):
                return False
    return True
