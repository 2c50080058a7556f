"""SymPy's ways to rewrite an expression. Each answer is checked, in value and in form, as the rules' answers are."""

from collections.abc import Callable, Iterable
from typing import Any

import sympy

from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.written import raised
from abacist.solver.answers import Conclusion, InconclusiveError
from abacist.solver.conclusions.forms import rational_value
from abacist.solver.conclusions.setting import setting_of
from abacist.solver.fallback.translation import from_sympy, to_sympy
from abacist.solver.kinds import condense_log, divide, evaluate, expand, expand_log, factor, partial_fractions, simplify
from abacist.solver.kinds.rewriting import Rewriting
from abacist.solver.problem import Problem
from abacist.solver.rules.expressions.base import worked
from abacist.solver.tree import Expr, Num, number, product


def _theirs(problem: Problem, *, all_positive: bool = False) -> Any:
    known = setting_of(problem).non_negative
    symbols = {
        x: sympy.Symbol(x.name, positive=True) if all_positive or x in known else sympy.Symbol(x.name, real=True)
        for x in problem.expression.symbols
    }
    return to_sympy(problem.expression, symbols)


def _first_checked(kind: Rewriting, problem: Problem, ways: Iterable[Callable[[], Expr]]) -> Conclusion:
    """Our own routine steps put each answer in the usual order."""
    for way in ways:
        try:
            return kind.conclude(problem, worked(tidy(way()), kind.goal(problem), setting_of(problem)))
        except (InconclusiveError, ArithmeticError, sympy.PolynomialError, NotImplementedError):
            continue
    raise InconclusiveError(f"SymPy found nothing that is {kind.form}")


def simplify_by_sympy(problem: Problem) -> Conclusion:
    problem = evaluate.with_values(problem)
    expr = _theirs(problem)
    ways: list[Callable[[], Expr]] = [
        lambda: from_sympy(sympy.simplify(sympy.expand_complex(expr) if expr.is_number else expr)),
        lambda: from_sympy(sympy.simplify(sympy.expand_log(expr, factor=True))),
        lambda: from_sympy(sympy.factor(expr)),
    ]
    if not problem.expression.symbols and (value := rational_value(problem.expression)) is not None:
        ways.append(lambda: number(value))
    return _first_checked(simplify.KIND, problem, ways)


def expand_by_sympy(problem: Problem) -> Conclusion:
    return _first_checked(expand.KIND, problem, [lambda: from_sympy(sympy.expand(_theirs(problem), trig=True))])


def factor_by_sympy(problem: Problem) -> Conclusion:
    """The product is checked, but that its factors are prime rests on SymPy."""
    expr = _theirs(problem)
    if expr.is_Integer:
        primes = sorted(sympy.factorint(abs(expr)).items())
        answer = product([number(int(sympy.sign(expr))), *(raised(Num(int(p)), int(k)) for p, k in primes)])
    else:
        scale, rest = sympy.factor(expr).as_coeff_Mul()
        powers = (part.as_base_exp() for part in sympy.Mul.make_args(rest))
        parts = [(tidy(from_sympy(base)), tidy(from_sympy(k))) for base, k in powers]
        answer = product([from_sympy(scale), *(base if k is Num(1) else base**k for base, k in parts)])
    return factor.KIND.conclude(problem, answer, checks_form=False)


def _in_fractions(problem: Problem, split: Callable[[Any, Any], Any]) -> Expr:
    expr = _theirs(problem)
    x = next((symbol for symbol in expr.free_symbols if symbol.name == problem.variable.name), sympy.Dummy())
    return tidy(from_sympy(split(expr, x)))


def divide_by_sympy(problem: Problem) -> Conclusion:
    def split(expr: Any, x: Any) -> Any:
        top, bottom = sympy.fraction(sympy.together(expr))
        quotient, rest = sympy.div(top, bottom, x)
        return quotient + rest / bottom

    return divide.KIND.conclude(problem, _in_fractions(problem, split))


def partial_fractions_by_sympy(problem: Problem) -> Conclusion:
    return partial_fractions.KIND.conclude(problem, _in_fractions(problem, sympy.apart))


def expand_log_by_sympy(problem: Problem) -> Conclusion:
    expr = _theirs(problem, all_positive=True).replace(sympy.log, lambda u: sympy.log(sympy.factor(u)))
    return _first_checked(expand_log.KIND, problem, [lambda: from_sympy(sympy.expand_log(expr, force=True))])


def condense_log_by_sympy(problem: Problem) -> Conclusion:
    expr = _theirs(problem, all_positive=True)
    return _first_checked(condense_log.KIND, problem, [lambda: from_sympy(sympy.logcombine(expr, force=True))])
