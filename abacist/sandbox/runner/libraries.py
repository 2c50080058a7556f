"""Set libraries up as they are imported, so that what they show can be copied and read.

Their defaults round large numbers, hide columns, and draw Chinese as boxes. Code can still set any of it otherwise.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

_PANDAS_PRECISION, _NUMPY_PRECISION = 6, 8  # their defaults


def configure_on_import(fonts: str) -> None:
    setups: dict[str, Callable[[Any], None]] = {"numpy": _numpy, "pandas": _pandas, "tabulate": _tabulate}
    for font in map(str, Path(fonts).glob("*.otf")):
        setups["matplotlib.font_manager"] = functools.partial(_text_fallback, font)
        setups["matplotlib._mathtext"] = functools.partial(_maths_fallback, font)
    sys.meta_path.insert(0, _Finder(setups))


class _Finder:
    def __init__(self, setups: dict[str, Callable[[Any], None]]) -> None:
        self.setups = setups

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name in self.setups else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_configure(module: Any) -> None:
                execute(module)
                with suppress(AttributeError, KeyError, ValueError):  # a user's image may hold any version
                    self.setups[name](module)

            spec.loader.exec_module = execute_and_configure
        return spec


def _numpy(numpy: Any) -> None:
    numpy.set_printoptions(legacy="1.25")  # 0.5, not np.float64(0.5)
    formatter = numpy._core.arrayprint.FloatingFormat
    initialise = formatter.__init__

    def keep_the_cents(self: Any, data: Any, precision: int, *args: Any, **kwargs: Any) -> None:
        if precision == _NUMPY_PRECISION and (abs(data[numpy.isfinite(data)]) >= numpy.float64(1e6)).any():
            precision = 14
        initialise(self, data, precision, *args, **kwargs)

    formatter.__init__ = keep_the_cents


def _pandas(pandas: Any) -> None:
    options = {"max_columns": 100, "width": 200, "max_colwidth": 200, "float_format": format_float}
    for name, value in options.items():
        pandas.set_option(f"display.{name}", value)


def format_float(number: Any) -> str:
    """Ten significant digits, or as many as four decimals take."""
    if (precision := sys.modules["pandas"].get_option("display.precision")) != _PANDAS_PRECISION:
        return f"{number:.{precision}f}"
    if not isinstance(number, float):  # complex, or of single precision
        return str(number)
    digits = max(10, len(f"{abs(number):.0f}") + 4)
    return repr(float(f"{number:.{digits}g}"))


def _tabulate(tabulate: Any) -> None:
    """It writes `to_markdown()`, by default with six digits."""
    original = tabulate.tabulate
    tabulate.tabulate = functools.wraps(original)(functools.partial(original, floatfmt=".15g"))


def _text_fallback(font: str, font_manager: Any) -> None:
    """The font follows whichever were asked for, since a style or a wish for SimHei would undo a setting."""
    find = font_manager.FontManager._find_fonts_by_props
    font_manager.FontManager._find_fonts_by_props = lambda *args, **kwargs: [*find(*args, **kwargs), font]
    font_manager._log.addFilter(lambda record: not str(record.msg).startswith("findfont:"))


def _maths_fallback(font: str, mathtext: Any) -> None:
    """A label with a formula in it is set by another engine, which has no list of fallbacks."""
    find = mathtext.UnicodeFonts._get_glyph

    def get_glyph(self: Any, fontname: str, font_class: str, sym: str, *args: Any) -> Any:
        is_east_asian = len(sym) == 1 and sym >= "\u2e80"
        if is_east_asian and (fallback := mathtext.get_font(font)).get_char_index(ord(sym)):
            return fallback, ord(sym), False
        return find(self, fontname, font_class, sym, *args)

    mathtext.UnicodeFonts._get_glyph = get_glyph
