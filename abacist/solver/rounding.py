"""An answer to the number of decimal places or significant figures that was asked for."""

import re
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal

from abacist.solver.problem import Problem, Rounding
from abacist.solver.solution import Solution

_SAFE_DIGITS = 8  # of the ten in `Solution.decimals`; rounding those again could move a later one


def with_rounding(problem: Problem, solution: Solution) -> Solution:
    """The exact answer stays, and its approximation is the rounded one."""
    if not problem.rounding or not solution.solutions:
        return solution
    if text := rounded_answer(problem, solution):
        return replace(solution, approximation=text)
    return replace(solution, notes=[*solution.notes, "This answer has not been rounded as was asked."])


def rounded_answer(problem: Problem, solution: Solution) -> str | None:
    """Such as "x ≈ 1.41 or x ≈ -1.41". None unless the answer is a list of real numbers."""
    is_solving = problem.kind in ("equations", "critical_points")
    if not problem.rounding or problem.kind == "ode" or (is_solving and len(problem.unknowns) > 1):
        return None
    texts = [_rounded(digits, problem.rounding) for digits in solution.decimals]
    name = f"{problem.unknowns[0].name} " if is_solving else ""
    return " or ".join(f"{name}≈ {text}" for text in texts) if all(texts) else None


def _rounded(digits: str, rounding: Rounding) -> str | None:
    if not re.fullmatch(r"-?\d+(?:\.\d+)?(?:e[-+]?\d\d?)?", digits) or rounding == (0, True):
        return None
    value = Decimal(digits)
    last = value.adjusted() + 1 - rounding.digits if rounding.is_significant else -rounding.digits
    if value.adjusted() + 1 - last > _SAFE_DIGITS:
        return None
    return format(value.quantize(Decimal(1).scaleb(last), ROUND_HALF_UP) + 0, "f")
