"""Critical points, with SymPy solving the equations."""

from abacist.solver.answers import Conclusion
from abacist.solver.conclusions.critical import CriticalPoints
from abacist.solver.fallback.calculus import derivative_by_sympy
from abacist.solver.fallback.symbolic import equations_by_sympy
from abacist.solver.problem import Problem


def critical_points_by_sympy(problem: Problem) -> Conclusion:
    def work(inner: Problem) -> Conclusion:
        return derivative_by_sympy(inner) if inner.kind == "derivative" else equations_by_sympy(inner)

    return CriticalPoints(problem, work).conclude()
