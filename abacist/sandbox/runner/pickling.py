"""Pickle a session's values so that they behave afterwards as they did before. Used only inside a sandbox.

Saved chats hold these pickles, so the functions that they call keep their names and arguments.
"""

from __future__ import annotations

import copyreg
import functools
import io
import marshal
import os
import sys
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

cloudpickle: Any = import_module(f"{__package__}.cloudpickle")  # the host sends its source in with the runner's

_CACHED_FUNCTION = type(functools.cache(abs))
_BINARY_FILES = (io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.FileIO)
# A copy of one of these would no longer follow seed() or a change of precision.
_SINGLETONS = (
    *(("random", "_inst"), ("numpy.random.mtrand", "_rand"), ("mpmath", "mp"), ("os", "environ")),
    *(("sys", "stdin"), ("sys", "stdout"), ("sys", "stderr")),
)


class Call:
    """Unpickling it makes the call."""

    def __init__(self, function: Callable[..., object], *arguments: Any) -> None:
        self.function, self.arguments = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


class Context:
    """What the picklers of one snapshot share."""

    def __init__(self, namespace: dict[str, Any], imported: list[tuple[str, str]]) -> None:
        self.namespace = namespace
        self.owners = Counter(id(owner(value)) for value in {id(each): each for each in namespace.values()}.values())
        """How many variables see each object's memory."""
        places = [place for place in (*imported, *_SINGLETONS) if hasattr(sys.modules.get(place[0]), place[1])]
        self.places = {id(attribute(*place)): place for place in places}
        self.modules: set[str] = set()
        """Those that the pickled values come from."""


class Pickler(cloudpickle.Pickler):
    def __init__(self, file: Any, context: Context) -> None:
        super().__init__(file, protocol=5)
        self.context = context

    def reducer_override(self, value: Any) -> Any:
        context, kind = self.context, type(value)
        context.modules.add(value.__name__ if kind is ModuleType else str(kind.__module__))
        if id(value) in context.places:
            return attribute, context.places[id(value)]
        if kind is FunctionType and value.__globals__ is context.namespace:
            return self._reduce_function(value)
        if kind is CodeType:
            return _code, (MAGIC_NUMBER, marshal.dumps(value))
        if kind is _CACHED_FUNCTION and value.__module__ == "__main__":
            return _cached, (value.__wrapped__, value.cache_parameters())
        if kind is io.TextIOWrapper or kind in _BINARY_FILES:
            return _reduce_file(value)
        if isinstance(value, Path) and value.is_relative_to(os.environ["HOME"]):
            return _at_home, (str(value.relative_to(os.environ["HOME"])),)  # each jail has a home of its own
        if kind in copyreg.dispatch_table:
            return NotImplemented  # such as sympy.Function("f"), a class that knows how to be pickled
        return _reduce_expression(value) or _reduce_view(value, context) or super().reducer_override(value)

    def _reduce_function(self, function: FunctionType) -> Any:
        """cloudpickle would give it a copy of its globals, and it would miss every later assignment."""
        make, (code, _, *arguments), (attributes, slots), *rest = self._dynamic_function_reduce(function)
        return make, (code, Call(_namespace), *arguments), (attributes, {**slots, "__globals__": {}}), *rest


def _reduce_expression(value: Any) -> Any:
    """SymPy evaluates again as it unpickles, which would turn a factored 2*(x + 1) into 2*x + 2."""
    if not str(type(value).__module__).startswith("sympy."):
        return None
    sympy = sys.modules["sympy"]
    lazy = type(value) in (sympy.Add, sympy.Mul, sympy.Pow) or isinstance(value, sympy.Rel)
    if lazy or (isinstance(value, sympy.Function) and type(value).__new__ in _plain_constructors(sympy)):
        return _unevaluated, (type(value), value.args)
    return None


def _plain_constructors(sympy: Any) -> tuple[Any, ...]:
    return sympy.sin.__new__, sympy.Function.__new__


def owner(value: Any) -> Any:
    """The array that a slice is a window on, or else the value itself."""
    array = getattr(sys.modules.get("numpy"), "ndarray", None)
    return value.base if type(value) is array and type(value.base) is array else value


def _reduce_view(value: Any, context: Context) -> Any:
    """A slice stays a window, if another variable sees the same memory."""
    base = owner(value)
    if base is value or context.owners[id(base)] < 2 or base.dtype.hasobject or not base.flags.c_contiguous:
        return None
    offset = value.__array_interface__["data"][0] - base.__array_interface__["data"][0]
    return type(value), (value.shape, value.dtype, base, offset, value.strides)


def _reduce_file(file: Any) -> Any:
    if file.closed:
        return _closed_file, ()
    if type(getattr(file, "buffer", file)) not in _BINARY_FILES:
        raise TypeError("only a plain file can be opened again")
    if not os.path.samestat(os.fstat(file.fileno()), Path(file.name).stat()):
        raise TypeError("its name no longer leads to it")
    mode = file.mode if file.mode[0] in "ra" else "rb+" if "b" in file.mode else "r+"
    place = os.path.relpath(file.name, os.environ["HOME"])
    return _reopened, (place, mode, getattr(file, "encoding", None), file.tell())


def attribute(module: str, name: str) -> Any:
    found = import_module(module)
    return getattr(found, name) if hasattr(found, name) else import_module(f"{module}.{name}")


def assign(module: str, name: str, value: Any) -> None:
    setattr(import_module(module), name, value)


def _namespace() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def _code(magic: bytes, code: bytes) -> CodeType:
    if magic != MAGIC_NUMBER:
        raise ValueError("it was compiled by another version of Python")
    return marshal.loads(code)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _unevaluated(kind: Any, arguments: tuple[Any, ...]) -> Any:
    return kind(*arguments, evaluate=False)


def _at_home(place: str) -> Path:
    return Path(os.environ["HOME"], place)


def _closed_file() -> io.StringIO:
    with io.StringIO() as file:
        return file


def _reopened(place: str, mode: str, encoding: str | None, position: int) -> Any:
    file = _at_home(place).open(mode, encoding=encoding)
    file.seek(position)
    return file
