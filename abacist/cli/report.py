"""`abacist report`: compare runs."""

from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.table import Table

from abacist.cli.console import err, out, print_json, printable
from abacist.cli.options import JsonFlag, option
from abacist.cli.writable import check_output, open_output
from abacist.errors import InputError


def command(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders that eval wrote, the baseline first.")],
    html: Annotated[Path | None, option("--html", "Write one page with the plot and every transcript.")] = None,
    csv: Annotated[Path | None, option("--csv", "Write a row for each answer of each run.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare runs: accuracy with intervals, a paired test, verdicts, subjects, cost and settings."""
    from abacist.eval.comparison import Comparison
    from abacist.eval.report_files import is_csv_report, is_html_report, write_csv, write_html
    from abacist.eval.report_tables import report_tables

    if html and csv and html.resolve() == csv.resolve():
        raise InputError("--html and --csv name the same file.")
    comparison = Comparison(runs)
    for path, is_report in ((html, is_html_report), (csv, is_csv_report)):
        if path:
            check_output(path, "such a report", is_report)
    if as_json:
        print_json(comparison.to_dict())
    else:
        for table in report_tables(comparison):
            _show(*table)
    for path, write in ((html, write_html), (csv, write_csv)):
        if path:
            with open_output(path) as file:
                write(comparison, file)
            err.print(printable(f"Wrote {path}"))


def _show(title: str, header: list[str], rows: list[list[str]], note: str) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        table.add_column(printable(name), justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    out.print(title, style="bold")
    out.print(table, soft_wrap=False)
    out.print(printable(note) + "\n" * bool(note), style="dim")
