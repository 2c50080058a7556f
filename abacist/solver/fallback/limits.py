"""SymPy's limits, one side at a time."""

from dataclasses import replace

from abacist.solver.answers import Conclusion, InconclusiveError
from abacist.solver.conclusions.limit_values import conclude_limit, open_paths
from abacist.solver.fallback.one_sided import one_sided_limit
from abacist.solver.fallback.sums import finite_sum
from abacist.solver.problem import Problem
from abacist.solver.tree import Limit, Sum, rewrite


def limit_by_sympy(problem: Problem) -> Conclusion:
    """A sum within it, as in a Riemann sum, is replaced by its checked formula first."""
    node = rewrite(problem.expression, lambda part: finite_sum(part) if isinstance(part, Sum) else None)
    if not isinstance(node, Limit) or not node.body.kinds.isdisjoint(["Limit", "Integral", "Derivative"]):
        raise InconclusiveError("")
    problem = replace(problem, clauses=((node,),))
    values = [one_sided_limit(node, path.side) for path in open_paths(problem, node)]
    return conclude_limit(problem, list(dict.fromkeys(values)), [])
