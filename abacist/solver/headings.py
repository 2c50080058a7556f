"""What to put before a problem as it was read, where the maths alone doesn't show the task."""

from abacist.solver.solution import Solution

_HEADINGS = {
    "evaluate": "Evaluate ",
    "simplify": "Simplify ",
    "expand": "Expand ",
    "expand_log": "Expand ",
    "factor": "Factor ",
    "divide": "Divide ",
    "condense_log": "Condense ",
    "partial_fractions": "Partial fractions of ",
}


def heading(solution: Solution) -> str:
    return _HEADINGS.get(solution.task, "")
