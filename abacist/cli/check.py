"""`abacist check`: find the first line of some working that doesn't follow."""

from pathlib import Path
from typing import Annotated

import typer

from abacist.cli.console import print_json, show_error
from abacist.cli.options import Encoding, JsonFlag, option
from abacist.cli.solution_view import show_checked
from abacist.errors import InputError
from abacist.reading import read_text

_MAX_FILE_CHARACTERS = 100_000
_EXIT_STATUS = {"correct": 0, "wrong": 1, "invalid": 2, "unjudged": 3}


def command(
    file: Annotated[
        Path,
        typer.Argument(
            help="The problem, and then one line of working a row. - is standard input.", show_default=False
        ),
    ],
    timeout: Annotated[
        float, option("--timeout", "Seconds for the whole check.", envvar="ABACIST_SOLVE_TIMEOUT")
    ] = 10.0,
    encoding: Encoding = "utf-8",
    as_json: JsonFlag = False,
) -> None:
    """Check working line by line, and name the first line that doesn't follow."""
    if not 0 < timeout < float("inf"):
        raise InputError("The timeout must be positive.")
    text = read_text(file, _MAX_FILE_CHARACTERS, encoding)
    from abacist.solver import check_working

    report = check_working(text, timeout=timeout)
    if as_json:
        print_json(report.to_dict())
    elif report.error:
        show_error(report.error)
    else:
        show_checked(report)
    raise typer.Exit(_EXIT_STATUS[report.status])
