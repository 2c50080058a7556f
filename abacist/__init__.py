"""Abacist answers maths questions by computing instead of guessing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from abacist.errors import AbacistError

if TYPE_CHECKING:
    from abacist.agent import Agent
    from abacist.sandbox import Sandbox
    from abacist.solver import solve

__all__ = ["AbacistError", "Agent", "Sandbox", "solve"]

_HOMES = {"Agent": "abacist.agent", "Sandbox": "abacist.sandbox", "solve": "abacist.solver"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a program pays only for the part it needs."""
    if name not in _HOMES:
        raise AttributeError(f"module 'abacist' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
