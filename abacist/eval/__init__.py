"""Data sets, runs and reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from abacist.eval.records import Record
    from abacist.eval.runner import evaluate
    from abacist.eval.store import Run
    from abacist.eval.summary import Summary

__all__ = ["Record", "Run", "Summary", "evaluate"]

_HOMES = {"Record": "records", "Run": "store", "Summary": "summary", "evaluate": "runner"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that grading a file doesn't load the agent."""
    if name not in _HOMES:
        raise AttributeError(f"module 'abacist.eval' has no attribute {name!r}")
    return getattr(import_module(f"abacist.eval.{_HOMES[name]}"), name)
