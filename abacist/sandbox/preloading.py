"""Decide which libraries a runner imports ahead of a session.

A runner imports a library the first time that a session opens with it, and keeps it. In a container that comes out
of the session's memory, so heavy libraries are kept away from sessions that didn't ask for them.
"""

import re
from collections.abc import Collection

LIGHT = ("numpy", "numpy.random", "mpmath", "sympy")
_SCIPY = ("special", "linalg", "sparse", "optimize", "integrate", "interpolate", "spatial", "stats", "signal", "fft")
_HEAVY = (
    *(f"scipy.{name}" for name in _SCIPY),
    *("pandas", "matplotlib.pyplot", "statsmodels.api", "statsmodels.formula.api"),
)
_LEAST_MB_FOR_LIGHT = 128
_LEAST_MB_FOR_HEAVY = 256


def affordable(memory_mb: int) -> tuple[str, ...]:
    return LIGHT + _HEAVY if memory_mb >= _LEAST_MB_FOR_HEAVY else LIGHT if memory_mb >= _LEAST_MB_FOR_LIGHT else ()


def wanted_by(code: str, memory_mb: int) -> list[str]:
    """The modules whose every part the code names. A wrong guess only costs time, and needs no parser on the host."""
    candidates = [name for name in affordable(memory_mb) if name.partition(".")[0] in code]
    words = set(re.findall(r"\w+", code)) if candidates else set()
    return [name for name in candidates if words.issuperset(name.split("."))]


def heavy_packages(modules: Collection[str]) -> set[str]:
    return {name.partition(".")[0] for name in modules if name not in LIGHT}
