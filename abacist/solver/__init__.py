"""Equations, algebra, calculus and matrices, worked in checked steps. Importing this loads nothing heavy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from abacist.solver.checking.report import CheckedLine, CheckedWorking
from abacist.solver.solution import SearchNode, Solution, Step

if TYPE_CHECKING:
    from abacist.solver.checking.request import working_to_check
    from abacist.solver.checking.working import check_working
    from abacist.solver.plotting import Sides, sample_sides
    from abacist.solver.routing import is_bare_problem, shortcut
    from abacist.solver.solving import solve

__all__ = [
    "CheckedLine",
    "CheckedWorking",
    "SearchNode",
    "Sides",
    "Solution",
    "Step",
    "check_working",
    "is_bare_problem",
    "sample_sides",
    "shortcut",
    "solve",
    "working_to_check",
]

_HOMES = {
    "check_working": "checking.working",
    "working_to_check": "checking.request",
    "solve": "solving",
    "is_bare_problem": "routing",
    "shortcut": "routing",
    "sample_sides": "plotting",
    "Sides": "plotting",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
