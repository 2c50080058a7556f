"""What code can set in Python and its libraries, outside any variable, and that changes later results.

Saved chats hold calls of the setters, so these keep their names and arguments.
"""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Collection, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from .pickling import Call

_OWN_VARIABLES = ("HOME", "TMPDIR", "MPLCONFIGDIR", "HOSTNAME", "PATH", "LD_LIBRARY_PATH")


def settings(packages: Collection[str]) -> Iterator[tuple[str, Callable[[], Call]]]:
    """A name and a way to record each. Only for the packages that the session uses, lest restoring import others."""
    yield "the settings of Python", _python
    for name, record in _RECORDERS.items():
        if name in sys.modules and name.partition(".")[0] in packages:
            yield f"the settings of {name}", functools.partial(record, sys.modules[name])


def _python() -> Call:
    home = os.environ["HOME"]
    paths = [os.path.relpath(entry, home) for entry in map(str, sys.path) if entry.startswith(home)]
    relative = [entry for entry in map(str, sys.path) if not entry.startswith("/")]
    variables = {name: value for name, value in os.environ.items() if name not in _OWN_VARIABLES}
    return Call(_set_python, os.path.relpath(".", home), paths, relative, variables, sys.getrecursionlimit())


def _set_python(folder: str, paths: list[str], relative: list[str], variables: dict[str, str], depth: int) -> None:
    sys.setrecursionlimit(depth)
    entries = [*(str(Path(os.environ["HOME"], path)) for path in paths), *relative]
    sys.path += [entry for entry in entries if entry not in sys.path]
    os.environ.update(variables)
    os.chdir(Path(os.environ["HOME"], folder))


def _call(module: str, function: str, *arguments: Any) -> None:
    getattr(import_module(module), function)(*arguments)


def _set_numpy(printing: dict[str, Any], errors: dict[str, str]) -> None:
    import_module("numpy").set_printoptions(**printing)
    import_module("numpy").seterr(**errors)


def _set_mpmath(bits: int, pretty: bool) -> None:
    context = import_module("mpmath").mp
    context.prec, context.pretty = bits, pretty


def _pandas(pandas: Any) -> Call:
    names = ("max_rows", "min_rows", "max_columns", "max_colwidth", "width", "precision", "float_format")
    return Call(_set_pandas, {name: pandas.get_option(f"display.{name}") for name in names})


def _set_pandas(options: dict[str, Any]) -> None:
    for name, value in options.items():
        import_module("pandas").set_option(f"display.{name}", value)


def _matplotlib(matplotlib: Any) -> Call:
    now, before = (dict(dict.items(each)) for each in (matplotlib.rcParams, matplotlib.rcParamsOrig))
    return Call(_set_matplotlib, {name: now[name] for name in now if name != "backend" and now[name] != before[name]})


def _set_matplotlib(changed: dict[str, Any]) -> None:
    import_module("matplotlib").rcParams.update(changed)


_RECORDERS: dict[str, Callable[[Any], Call]] = {
    "random": lambda random: Call(_call, "random", "setstate", random.getstate()),
    "numpy.random": lambda random: Call(_call, "numpy.random", "set_state", random.get_state()),
    "decimal": lambda decimal: Call(_call, "decimal", "setcontext", decimal.getcontext()),
    "numpy": lambda numpy: Call(_set_numpy, numpy.get_printoptions(), numpy.geterr()),
    "mpmath": lambda mpmath: Call(_set_mpmath, mpmath.mp.prec, mpmath.mp.pretty),
    "pandas": _pandas,
    "matplotlib": _matplotlib,
}
