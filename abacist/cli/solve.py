"""`abacist solve`: one problem in steps, or a file of them."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from abacist.cli.console import out, print_json, printable
from abacist.cli.options import JsonFlag, option
from abacist.cli.solution_view import latex_of, show_solution
from abacist.errors import InputError

CONTEXT_SETTINGS = {"ignore_unknown_options": True}  # so that a problem may begin with a minus sign
_EXIT_STATUS = {"unsolved": 1, "invalid": 2}


class Method(StrEnum):
    auto = "auto"
    steps = "steps"
    sympy = "sympy"
    numeric = "numeric"


def command(
    problem: Annotated[
        list[str] | None, typer.Argument(help="In quotes. Several make a system.", show_default=False)
    ] = None,
    unknowns: Annotated[list[str] | None, option("--for", "The unknown, or several: x,y.")] = None,
    domain: Annotated[str, option("--domain", "real, complex, or an interval such as '[0, 2pi)'.")] = "real",
    variable: Annotated[str | None, option("--variable", "The independent variable, in calculus.")] = None,
    method: Annotated[Method, option("--method", "auto tries steps, then SymPy, then numeric roots.")] = Method.auto,
    rollouts: Annotated[int, option("--rollouts", "The most rollouts that the search may make.", min=1)] = 60,
    depth: Annotated[int, option("--depth", "The most steps in one rollout.", min=1)] = 150,
    timeout: Annotated[float, option("--timeout", "Seconds for one problem.", envvar="ABACIST_SOLVE_TIMEOUT")] = 10.0,
    seed: Annotated[int, option("--seed", "Breaks ties in the search.")] = 0,
    weights: Annotated[Path | None, option("--weights", "Networks from `abacist train solver`.")] = None,
    tree: Annotated[bool, option("--tree", "Show the search tree, with visits and values.")] = False,
    latex: Annotated[bool, option("--latex", "Print the working as LaTeX.")] = False,
    batch: Annotated[Path | None, option("--batch", "A JSONL file of problems, or - for standard input.")] = None,
    jobs: Annotated[int | None, option("--jobs", "Processes for a batch. One for each core by default.", min=1)] = None,
    as_json: JsonFlag = False,
) -> None:
    """Solve an equation, inequality, system or calculus problem in checked steps."""
    if flags := [text for text in problem or [] if re.fullmatch(r"--[a-z][a-z-]+(=.*)?", text)]:
        raise InputError(f"No such option: {flags[0]}")
    if bool(problem) == bool(batch):
        raise InputError('Give either a problem, as in: abacist solve "2x + 3 = 11", or --batch FILE.')
    settings: dict[str, Any] = {"unknowns": unknowns, "domain": domain, "variable": variable, "method": method.value}
    settings |= {
        "rollouts": rollouts,
        "depth": depth,
        "timeout": timeout,
        "seed": seed,
        "tree": tree,
        "weights": weights,
    }
    if batch:
        _solve_file(batch, settings, jobs)
    else:
        _solve_one(_joined(problem or []), settings, as_json, latex)


def _joined(arguments: list[str]) -> str:
    """Arguments that are each a whole relation make a system. Others are one problem that the shell has split."""
    are_whole = all(re.search(r"[^=<>≤≥][=<>≤≥]+[^=<>≤≥]", text) for text in arguments)
    return ("; " if are_whole else " ").join(arguments)


def _solve_one(text: str, settings: dict[str, Any], as_json: bool, latex: bool) -> None:
    from abacist.solver import solve

    solution = solve(text, **settings)
    if as_json:
        print_json(solution.to_dict())
    elif latex and solution.status != "invalid":
        out.print(printable(latex_of(solution)))
    else:
        show_solution(solution)
    raise typer.Exit(_EXIT_STATUS.get(solution.status, 0))


def _solve_file(path: Path, settings: dict[str, Any], jobs: int | None) -> None:
    from abacist.reading import place, read_jsonl
    from abacist.solver.batch import solve_rows

    # The whole file is read first, so that a bad line is reported before any work is done.
    rows = [{"id": number} | row for number, row in read_jsonl(path, required=("input",))]
    if not rows:
        raise InputError(f"{place(path)} holds no problems.")
    for result in solve_rows(rows, settings, jobs):
        print_json(result)
