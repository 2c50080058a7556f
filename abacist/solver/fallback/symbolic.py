"""SymPy's answers, as candidates for our own checks."""

from typing import Any

import sympy

from abacist.solver.algebra.normal import tidy
from abacist.solver.algebra.precise import Point, constant_value
from abacist.solver.analysis.isolation import UnprovedError
from abacist.solver.analysis.members import is_among
from abacist.solver.analysis.zeros import zeros
from abacist.solver.answers import Conclusion, InconclusiveError, decimal
from abacist.solver.conclusions.equations import conclude
from abacist.solver.conclusions.families import Extent
from abacist.solver.fallback.translation import from_sympy, to_sympy
from abacist.solver.game import start_of
from abacist.solver.problem import Problem
from abacist.solver.state import Case
from abacist.solver.tree import Expr, Relation, Sym, equation, number, substitute

_NO_FORMULA = "SymPy found no formula"


def equations_by_sympy(problem: Problem) -> Conclusion:
    if problem.is_complex and any("abs" in part.kinds for part in problem.parts):
        raise InconclusiveError("absolute values of complex numbers are not supported")
    symbols = {
        x: sympy.Symbol(x.name, real=None if problem.is_complex or x in problem.unknowns else True)
        for x in problem.symbols
    }
    unknowns = [symbols[x] for x in problem.unknowns]
    cases, complete, has_inequality = [], True, False
    for case in start_of(problem):
        lines = [line for line in case.lines if isinstance(line, Relation)]
        has_inequality |= lines[0].op != "="
        if len(unknowns) > 1:
            found = [_system([to_sympy(line.difference, symbols) for line in lines], unknowns)]
        else:  # one equation gives all the candidates, and every inequality gives boundary points
            found = [_single(line, symbols, problem) for line in (lines[:1] if lines[0].op == "=" else lines)]
        for rows, is_all in found:
            complete &= is_all
            cases += [_case(problem, row) for row in rows]
    if has_inequality and problem.parameters:
        raise InconclusiveError("the answer depends on how the letters compare")
    if has_inequality and not complete:
        raise UnprovedError
    conclusion = conclude(problem, tuple(cases), has_inequality)
    conclusion.complete &= complete
    return conclusion


def _case(problem: Problem, row: tuple[Any, ...]) -> Case:
    pairs = zip(problem.unknowns, map(from_sympy, row), strict=True)
    return Case(tuple(equation(x, tidy(value)) for x, value in pairs if value is not x))


def _single(line: Relation, symbols: dict[Sym, Any], problem: Problem) -> tuple[list[tuple[Any, ...]], bool]:
    """The candidates, and whether they are sure to include every root."""
    gap, x = to_sympy(line.difference, symbols), symbols[problem.unknowns[0]]
    top = sympy.together(gap).as_numer_denom()[0]
    if top.is_polynomial(x) and (polynomial := sympy.Poly(top, x)).domain in (sympy.ZZ, sympy.QQ) and top != 0:
        roots = polynomial.sqf_part().all_roots() if problem.is_complex else polynomial.sqf_part().real_roots()
        return [(root,) for root in roots], True
    try:
        found = sympy.solveset(gap, x, sympy.S.Complexes if problem.is_complex else sympy.S.Reals)
        values = _members(found, sympy.Symbol(problem.counter.name))
    except (InconclusiveError, NotImplementedError):
        if gap.has(sympy.functions.elementary.trigonometric.TrigonometricFunction):
            raise InconclusiveError(_NO_FORMULA) from None
        values = sympy.solve(gap, x, check=False, simplify=False)
    return [(value,) for value in values], _are_all(list(map(from_sympy, values)), line, problem)


def _are_all(candidates: list[Expr], line: Relation, problem: Problem) -> bool:
    """SymPy's word is no proof, so its roots are compared with a list that is known to be complete."""
    (x,), n = problem.unknowns, problem.counter
    if problem.parameters or problem.is_complex:
        return False
    try:
        roots = zeros(line.difference, x, n, Extent(problem, x).window)
    except (InconclusiveError, ArithmeticError):
        return False
    for root in dict.fromkeys(substitute(root, {n: number(count)}) for root in roots for count in range(-6, 7)):
        is_root = (value := constant_value(root)) is not None and Point({x: value}).satisfies(equation(line.difference))
        if is_root and not is_among(float(value or 0), candidates, n):
            raise InconclusiveError(f"SymPy missed the root {decimal(root)}")
    return True


def _members(found: Any, counter: Any) -> list[Any]:
    if isinstance(found, sympy.FiniteSet) or found is sympy.S.EmptySet:
        return list(found)
    if isinstance(found, sympy.Union):
        return [value for part in found.args for value in _members(part, counter)]
    if isinstance(found, sympy.ImageSet) and found.base_sets == (sympy.S.Integers,):
        return [found.lamda(counter)]
    if isinstance(found, sympy.Complement):  # our own checks will take out what doesn't belong
        return _members(found.args[0], counter)
    if isinstance(found, sympy.Intersection):
        return _members(next(part for part in found.args if not isinstance(part, sympy.Interval)), counter)
    raise InconclusiveError(_NO_FORMULA)


def _system(gaps: list[Any], unknowns: list[Any]) -> tuple[list[tuple[Any, ...]], bool]:
    tops = [sympy.together(gap).as_numer_denom()[0] for gap in gaps]
    is_plain = all(top.is_polynomial(*unknowns) and top.free_symbols <= set(unknowns) for top in tops)
    if is_plain and (rows := _by_elimination(tops, unknowns)) is not None:
        return rows, True
    solutions = sympy.solve(gaps, unknowns, dict=True)
    is_linear = is_plain and all(sympy.Poly(top, *unknowns).is_linear for top in tops)
    return [tuple(solution.get(x, x) for x in unknowns) for solution in solutions], is_linear


def _by_elimination(polynomials: list[Any], unknowns: list[Any]) -> list[tuple[Any, ...]] | None:
    """Every solution, if a Gröbner basis gives each unknown in terms of the last."""
    basis = sympy.groebner(polynomials, *unknowns, order="lex")
    if basis.exprs == [1]:
        return []
    *firsts, last = basis.exprs
    shaped = len(firsts) == len(unknowns) - 1 and all(
        sympy.degree(p, x) == 1 for p, x in zip(firsts, unknowns, strict=False)
    )
    if not basis.is_zero_dimensional or not shaped or basis.domain not in (sympy.ZZ, sympy.QQ):
        return None
    formulas = [sympy.solve(polynomial, x)[0] for polynomial, x in zip(firsts, unknowns, strict=False)]
    roots = sympy.Poly(last, unknowns[-1]).sqf_part().all_roots()
    return [(*(formula.subs(unknowns[-1], root) for formula in formulas), root) for root in roots]
