"""A function's domain and inverse, from equations that SymPy solves."""

import sympy

from abacist.solver.answers import Conclusion
from abacist.solver.fallback.symbolic import equations_by_sympy
from abacist.solver.fallback.translation import from_sympy, to_sympy
from abacist.solver.kinds.domain import conclude_domain
from abacist.solver.kinds.inverse_function import conclude_inverse, swapped
from abacist.solver.problem import Problem


def domain_by_sympy(problem: Problem) -> Conclusion:
    return conclude_domain(problem, equations_by_sympy)


def inverse_by_sympy(problem: Problem) -> Conclusion:
    inner = swapped(problem)
    symbols = {x: sympy.Symbol(x.name, real=True) for x in inner.symbols}
    gap = to_sympy(inner.parts[0].children[0] - inner.parts[0].children[1], symbols)
    found = sympy.solve(gap, symbols[inner.unknowns[0]], check=False)
    return conclude_inverse(problem, [from_sympy(value) for value in found if not value.has(sympy.I)])
