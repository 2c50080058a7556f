"""SymPy's sums, checked by adding the terms up."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import sympy

from abacist.solver.algebra.domains import restrictions
from abacist.solver.algebra.neatness import neatest
from abacist.solver.algebra.normal import rational
from abacist.solver.algebra.precise import Point
from abacist.solver.algebra.trends import arithmetic, letter_values, value_at
from abacist.solver.answers import Conclusion, InconclusiveError, Result
from abacist.solver.conclusions.conditions import simplified
from abacist.solver.fallback.convergence import judge_series, refuse_undefined_terms
from abacist.solver.fallback.translation import from_sympy, to_sympy
from abacist.solver.problem import Problem
from abacist.solver.tree import INFINITY, Expr, Relation, Sum, Sym, fresh_symbol, substitute, walk

_DIGITS = 60
_MAX_ADDED = 2000  # a longer sum needs a formula, and it is the formula that is checked
_NO_FORMULA = "SymPy found no formula for the sum"
_FAILED = "SymPy's answer failed its check"


def sum_by_sympy(problem: Problem) -> Conclusion:
    expr, conditions = problem.expression, list[Relation]()
    while innermost := [node for node in walk(expr) if isinstance(node, Sum) and "Sum" not in node.body.kinds]:
        node = innermost[0]
        if (
            any(not isinstance(rational(end), int | None) for end in (node.first, node.last))
            or "oo" in node.first.kinds
        ):
            raise InconclusiveError("a sum must run from one whole number up to another, or to infinity")
        if node.last is not INFINITY:
            value = finite_sum(node)
        elif node.symbols == {node.variable} and not (finding := judge_series(node)).converges:
            if sum(isinstance(each, Sum) for each in walk(problem.expression)) > 1:
                raise InconclusiveError("one of the series diverges")
            return Conclusion([], why_empty=f"the series diverges: {finding.reason}")
        else:
            value, needs = _infinite(node)
            conditions += needs
        expr = substitute(expr, {node: value})
    answer = expr if expr is value else neatest(expr)
    counts = {
        x for each in walk(problem.expression) if isinstance(each, Sum) for x in each.first.symbols | each.last.symbols
    }
    poles = (each for each in restrictions(answer) if each.op == "!=" and not each.symbols <= counts)
    return Conclusion([Result(answer)], conditions=conditions or simplified(poles))


def _in_sympy(node: Sum) -> tuple[Any, tuple[Any, Any, Any]]:
    counts = node.first.symbols | node.last.symbols | {node.variable}
    symbols = {x: sympy.Symbol(x.name, **{"integer" if x in counts else "real": True}) for x in node.symbols}
    body, *limits = (to_sympy(part, symbols) for part in node.children)
    return body, tuple(limits)


def _generic(found: Any) -> tuple[Any, list[Relation]]:
    """The first case that isn't a special value of a letter, and the bound that it needs."""
    found = sympy.piecewise_fold(found)
    if isinstance(found, sympy.Piecewise):
        value, condition = next(pair for pair in found.args if not isinstance(pair.cond, sympy.Eq))
        if condition is sympy.true or isinstance(condition, sympy.Ne):
            return _generic(value)
        bounds = condition.args if isinstance(condition, sympy.And) else [condition]
        if not all(isinstance(bound, sympy.Rel) for bound in bounds):
            raise InconclusiveError(_NO_FORMULA)
        return _generic(value)[0], [
            Relation(each.rel_op, from_sympy(each.lhs), from_sympy(each.rhs)) for each in bounds
        ]
    if found.has(sympy.Sum, sympy.Limit, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
        raise InconclusiveError(_NO_FORMULA)
    return found, []


def _added(node: Sum, values: dict[Sym, Any], count: int) -> Any:
    return sum(_term(node, values, offset) for offset in range(count))


def _agree(first: Any, second: Any, tolerance: float = 1e-40) -> bool:
    return bool(abs(first - second) <= tolerance * max(abs(first), abs(second)) + 1e-50)


def finite_sum(node: Sum) -> Expr:
    refuse_undefined_terms(node)
    count = rational(node.last - node.first + 1)
    if count is not None and count < 0:
        raise InconclusiveError("the sum ends before it starts")
    if count is None or count > _MAX_ADDED or node.first.symbols:
        end = fresh_symbol(node.symbols, "NMK")
        return _nicest(substitute(_formula(node, end), {end: node.last}))
    body, (n, first, _) = _in_sympy(node)
    value = _nicest(from_sympy(sympy.Add(*(body.subs(n, first + k) for k in range(int(count))))))
    if not _agree(_value(value, {}), _added(node, {}, int(count))):
        raise InconclusiveError(_FAILED)
    return value


def _nicest(value: Expr) -> Expr:
    return value if "Root" in value.kinds else neatest(value)


def _value(expr: Expr, values: dict[Sym, Any]) -> Any:
    if "Root" in expr.kinds:
        return arithmetic(_DIGITS).convert(Point(letter_values(expr) | values).value(expr))
    return value_at(expr, values, _DIGITS)


def _formula(series: Sum, end: Sym) -> Expr:
    """For the sum up to a letter."""
    node = Sum(series.body, series.variable, series.first, end)
    found = sympy.piecewise_fold(sympy.summation(*_in_sympy(node)))
    if isinstance(found, sympy.Piecewise):  # its conditions are about counts that aren't whole, or a ratio of 1
        found = next(pair.expr for pair in found.args if not isinstance(pair.cond, sympy.Eq))
    formula = from_sympy(sympy.factor(sympy.combsimp(_generic(found)[0])))
    starts = dict.fromkeys(node.first.symbols, 3)
    first = int(value_at(node.first, starts, _DIGITS))
    for count in (1, 2, 3, 8, 21, 50):
        if not _agree(_value(formula, starts | {end: first + count - 1}), _added(node, starts, count)):
            raise InconclusiveError(_FAILED)
    return formula


def _infinite(node: Sum) -> tuple[Expr, list[Relation]]:
    refuse_undefined_terms(node)
    for found in _candidates(node):
        with suppress(InconclusiveError):
            closed, conditions = _generic(found)
            value = _nicest(from_sympy(sympy.simplify(closed)))
            if _is_borne_out(node, value, conditions):
                return value, conditions
    known = " The series does converge" if node.symbols == {node.variable} else ""
    raise InconclusiveError(f"SymPy found no sum that passed its check.{known}".rstrip("."))


def _candidates(node: Sum) -> Iterator[Any]:
    """A telescoping sum may have no formula that SymPy knows, but its partial sums do."""
    body, (n, first, last) = _in_sympy(node)
    yield sympy.summation(body, (n, first, last))
    end = sympy.Dummy(positive=True, integer=True)
    pieces = body.replace(sympy.log, lambda inside: sympy.expand_log(sympy.log(sympy.factor(inside)), force=True))
    partial = _telescoped(sympy.Add.make_args(sympy.expand_mul(pieces)), n, first, end)
    yield sympy.limit(sympy.logcombine(partial, force=True), end, sympy.oo)


def _telescoped(terms: tuple[Any, ...], n: Any, first: Any, end: Any) -> Any:
    """Shift each term onto an earlier one that it is a multiple of, and keep what the shifts leave at the two ends."""
    shapes: dict[Any, Any] = {}
    ends = sympy.S.Zero
    for times, shape in (term.as_independent(n, as_Add=False) for term in terms):
        match = next(
            ((known, k) for known in shapes for k in range(-4, 5) if sympy.expand(known.subs(n, n + k) - shape) == 0),
            (shape, 0),
        )
        known, shift = match
        shapes[known] = shapes.get(known, 0) + times
        for k in range(min(shift, 0), max(shift, 0)):
            ends += times * sympy.sign(shift) * (known.subs(n, end + 1 + k) - known.subs(n, first + k))
    if any(shapes.values()):
        raise InconclusiveError(_NO_FORMULA + ", though the series converges" * (len(ends.free_symbols) < 2))
    return ends


def _is_borne_out(node: Sum, value: Expr, conditions: list[Relation]) -> bool:
    """Letters are tried at small and large values. Where the conditions hold, the series must converge to the value."""
    letters = sorted(node.symbols - {node.variable}, key=lambda symbol: symbol.name)
    sizes = (
        [Fraction(1, 7), Fraction(-1, 9), Fraction(7, 2), Fraction(-9, 2), Fraction(5, 4)] if letters else [Fraction(0)]
    )
    tried = 0
    for size in sizes:
        values = {x: 3 if x in node.first.symbols else size * (1 + Fraction(k, 11)) for k, x in enumerate(letters)}
        if Point(values).satisfies(*conditions):
            if not any(_agree(_value(value, values), each, 1e-12) for each in _extrapolations(node, values)):
                return False
            tried += 1
    return tried > 0


def _extrapolations(node: Sum, values: dict[Sym, Any]) -> Iterator[Any]:
    """The sum of many terms, and then mpmath's ways of speeding up slow convergence."""
    yield _added(node, values, 200)
    if abs(_term(node, values, 400)) > abs(_term(node, values, 200)) + abs(_term(node, values, 201)):
        return  # extrapolation would give even a divergent series a value
    context, first = arithmetic(_DIGITS // 3), int(value_at(node.first, values, _DIGITS))
    for method in ("richardson+shanks", "levin"):
        with suppress(ArithmeticError):
            yield context.nsum(lambda k: _term(node, values, int(k) - first), [first, context.inf], method=method)


def _term(node: Sum, values: dict[Sym, Any], offset: int) -> Any:
    return value_at(
        node.body, values | {node.variable: int(value_at(node.first, values, _DIGITS)) + offset}, 2 * _DIGITS
    )
