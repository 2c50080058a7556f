"""A Matplotlib back end that turns figures into pictures, at `plt.show()` and at the end of a block."""

from __future__ import annotations

import io
import os
import sys
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg

_pictures: list[bytes] = []


class FigureCanvas(FigureCanvasAgg):
    saved = False  # as a file in the working folder, which comes back anyway

    def print_figure(self, filename: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(filename, (str, os.PathLike)) and not os.path.relpath(os.fspath(filename)).startswith("."):
            self.saved = True
        return super().print_figure(filename, *args, **kwargs)


def show(*args: Any, **kwargs: Any) -> None:
    """As in a notebook, a figure that has been shown is closed."""
    if not (pyplot := sys.modules.get("matplotlib.pyplot")):
        return
    try:
        for figure in map(pyplot.figure, pyplot.get_fignums()):
            if figure.axes and not getattr(figure.canvas, "saved", False):
                picture = io.BytesIO()
                figure.savefig(picture, format="png")
                _pictures.append(picture.getvalue())
    finally:
        pyplot.close("all")


def take_pictures() -> list[bytes]:
    """Figures still open belong to a block that failed, and mustn't show through in the next one."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    taken, _pictures[:] = _pictures[:], []
    return taken
