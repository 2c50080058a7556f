"""Make Python behave as those who write blocks expect. Done once in the supervisor, so no session pays for it."""

from __future__ import annotations

import builtins
import os
import site
import sys
from typing import Any

from .libraries import configure_on_import


def prepare_interpreter(fonts: str) -> None:
    sys.argv = [""]
    site.setquit()
    vars(builtins).update(display=_display, sql=_sql)
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)  # long numbers are the point here, and the clock bounds them
    os.environ["MPLBACKEND"] = f"module://{__package__}.plots"
    configure_on_import(fonts)


def _display(*values: object) -> None:
    sys.stdout.writelines(f"{value!r}\n" for value in values)


def _sql(query: str) -> Any:
    """Query the tables in the working folder, and get a DataFrame."""
    from .tables.blocks import sql

    return sql(query)
