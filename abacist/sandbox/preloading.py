"""Decide which libraries a runner imports ahead of a session.

A runner imports a library the first time that a session opens with it, and keeps it. In a container that comes out
of the session's memory, so heavy libraries are kept away from sessions that didn't ask for them. In the jail it is
the other way round: what the runner has imported is free, and what a session imports uses up its address space.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

_SCIPY = ("special", "linalg", "sparse", "optimize", "integrate", "interpolate", "spatial", "stats", "signal", "fft")
# Each module, and the words that a block must have to be given it.
_LIGHT = {"numpy": {"numpy"}, "numpy.random": {"numpy", "random"}, "mpmath": {"mpmath"}, "sympy": {"sympy"}}
_HEAVY = {
    **{f"scipy.{name}": {"scipy", name} for name in _SCIPY},
    "pandas": {"pandas"},
    "matplotlib.pyplot": {"matplotlib"},
    "statsmodels.api": {"statsmodels"},
}
# NumPy and SciPy reserve about 250 MB of address space between them, and use little of it.
_ADDRESS_HUNGRY = (*_LIGHT, "scipy.linalg", "scipy.optimize")
_PRELUDE = {r"np\.": "numpy", r"pd\.": "pandas", r"plt\.": "matplotlib", r"stats\.": "scipy"}
_PRELUDE_TABLES = {r"df(_\w+)?[.\[]": "pandas"}
_SQL = {r"sql\(": "pandas"}
_LEAST_MB_FOR_LIGHT = 128
_LEAST_MB_FOR_HEAVY = 256


@dataclass(frozen=True)
class Preloading:
    memory_mb: int
    takes_memory: bool

    def for_any_session(self) -> list[str]:
        return self._affordable(_LIGHT if self.takes_memory else _ADDRESS_HUNGRY)

    def for_session(self, first_block: str, more_may_follow: bool) -> list[str]:
        """Judged by words, so that the host parses no code. A wrong guess only costs time."""
        words = set(re.findall(r"\w+", first_block))
        named = [name for name, signs in (_LIGHT | _HEAVY).items() if signs <= words]
        if "sympy" in named:  # beside SymPy, a fork that imported NumPy itself would have under 200 MB left
            named = list(dict.fromkeys([*_LIGHT, *named]))
        if not self.takes_memory and (more_may_follow or "scipy" in words):
            named = list(dict.fromkeys([*_ADDRESS_HUNGRY, *named]))
        return self._affordable(named)

    def _affordable(self, modules: Collection[str]) -> list[str]:
        if not self.takes_memory or self.memory_mb >= _LEAST_MB_FOR_HEAVY:
            return list(modules)
        return [name for name in modules if name in _LIGHT and self.memory_mb >= _LEAST_MB_FOR_LIGHT]


def implied_libraries(code: str, prelude: bool, has_files: bool) -> str:
    """The names of the libraries that the code uses without naming them."""
    patterns = (_PRELUDE if prelude else {}) | (_PRELUDE_TABLES if prelude and has_files else {})
    patterns |= _SQL if has_files else {}
    return "".join(f" {names}" for pattern, names in patterns.items() if re.search(rf"(?<![\w.]){pattern}", code))


def heavy_packages(modules: Collection[str]) -> set[str]:
    return {name.partition(".")[0] for name in modules if name in _HEAVY}
