"""Names that a model uses without importing or defining them. Each is made when a block first needs it."""

from __future__ import annotations

import builtins
import dis
from collections.abc import Callable, Iterator
from importlib import import_module
from types import CodeType
from typing import Any

from .coercion import guard_to_numeric

MODULES = {
    **{name: name for name in ("math", "sympy", "numpy", "scipy", "pandas")},
    **{"np": "numpy", "pd": "pandas", "stats": "scipy.stats", "plt": "matplotlib.pyplot"},
}
_MAKERS: dict[str, Callable[[], Any]] = {"x": lambda: import_module("sympy").Symbol("x")}


def provide(codes: list[CodeType], namespace: dict[str, Any]) -> list[str]:
    """Bind the names that the code would find undefined, and return those that were given a table."""
    names = {name for code in codes for each in _nested(code) for name in each.co_names}
    if "to_numeric" in names:
        guard_to_numeric()
    if not (candidates := set(filter(_is_offered, names)) - namespace.keys() - vars(builtins).keys()):
        return []
    frames = []
    for name in sorted(candidates & read_before_set(codes)):
        if name in MODULES:
            namespace[name] = import_module(MODULES[name])
        elif name in _MAKERS:
            namespace[name] = _MAKERS[name]()
        elif (frame := _frame(name)) is not None:
            namespace[name] = frame
            frames.append(name)
    return frames


def _is_offered(name: str) -> bool:
    return name in MODULES or name in _MAKERS or name == "df" or name.startswith("df_")


def _frame(name: str) -> Any:
    from .tables.blocks import frame

    return frame(name)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def read_before_set(codes: list[CodeType]) -> set[str]:
    """A function may be called at any later time, so what it reads counts only if the block never sets it."""
    read: set[str] = set()
    read_in_functions: set[str] = set()
    stored = set()
    for code in codes:
        for each in _nested(code):
            for instruction in dis.get_instructions(each):
                name = instruction.argval
                if instruction.opname == "STORE_GLOBAL" or (instruction.opname == "STORE_NAME" and each is code):
                    stored.add(name)
                elif instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL") and name not in stored:
                    runs_now = each is code or each.co_name in ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
                    (read if runs_now else read_in_functions).add(name)
    return read | (read_in_functions - stored)
