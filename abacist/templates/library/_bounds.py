"""The chance that a continuous value lies within bounds."""

from collections.abc import Callable
from typing import Any

from abacist.templates.library._common import _need, _one_of

_Pair = tuple[float, float]


def _between(lower: Callable[[float], float], upper: Callable[[float], float], **bounds: object) -> tuple[float, str]:
    """Each tail has its own function, since 1 minus the other would lose a small one."""
    _need(bounds.keys() <= {"above", "below", "between", "outside"}, "A bound is above=, below=, between= or outside=.")
    _need(not any(isinstance(each, bool) for each in bounds.values()), "A bound is a number, as in below=12.")
    bounds = dict.fromkeys(["above", "below", "between"]) | bounds
    if bounds["above"] is not None and bounds["below"] is not None:
        bounds |= {"between": (bounds["above"], bounds["below"]), "above": None, "below": None}
    name = _one_of(**bounds)
    bound: Any = bounds[name]
    if name in ("above", "below"):
        return (upper if name == "above" else lower)(float(bound)), f"{name} {float(bound):g}"
    low, high = map(float, bound)
    _need(low < high, "Give the lower bound first. For both tails, use outside=(a, b).")
    inside = upper(low) - upper(high) if lower(low) > 0.5 else lower(high) - lower(low)
    return inside if name == "between" else lower(low) + upper(high), f"{name} {low:g} and {high:g}"
