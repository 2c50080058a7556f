"""One object for each task. The module `kinds/<name>.py` holds, as `KIND`, the task whose `Problem.kind` is that name.

A module is imported when its task first comes up, so an equation never pays for loading calculus.
"""

from functools import cache
from importlib import import_module

from abacist.solver.kinds.base import Kind
from abacist.solver.problem import Problem

__all__ = ["Kind", "kind_of"]


def kind_of(problem: Problem) -> Kind:
    return _named(problem.kind)


@cache
def _named(name: str) -> Kind:
    return import_module(f"{__name__}.{name}").KIND
