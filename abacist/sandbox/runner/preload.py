"""Import libraries in the supervisor, so that every later session gets them for the price of a fork."""

from __future__ import annotations

import gc
import io
from contextlib import suppress
from importlib import import_module
from typing import Any

from .confinement import libc


def preload(names: list[str]) -> None:
    for name in names:
        # The image may lack the library. If it matters, the block's own import will say so.
        with suppress(Exception):
            module = import_module(name)
            if name in _FIRST_USES:
                _FIRST_USES[name](module)
    gc.collect()
    with suppress(AttributeError):  # only glibc has it
        libc.malloc_trim(0)


def _use_numpy(numpy: Any) -> None:
    numpy.linalg.inv(numpy.eye(2))


def _use_scipy(linalg: Any) -> None:
    linalg.lu_factor([[1.0, 0.0], [0.0, 1.0]])


def _use_sympy(sympy: Any) -> None:
    x = sympy.Symbol("x")
    for number in range(2, 6):  # Python specialises code that has run a few times
        str(sympy.solve(sympy.Eq(number * x**2 + x, 7), x))
        str(sympy.solve((x - number) * (x + 1) - x - 1))
    str(sympy.simplify(sympy.integrate(x / 2, x)).evalf())
    sympy.core.cache.clear_cache()


def _use_pyplot(pyplot: Any) -> None:
    pyplot.plot([0, 1])
    pyplot.savefig(io.BytesIO(), format="png")
    pyplot.close("all")
    # Open fonts share their file position with every fork.
    import_module("matplotlib.font_manager")._get_font.cache_clear()


# These import much of themselves, or reserve their buffers, only when they are first used.
_FIRST_USES = {"numpy": _use_numpy, "scipy.linalg": _use_scipy, "sympy": _use_sympy, "matplotlib.pyplot": _use_pyplot}
