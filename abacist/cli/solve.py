"""`abacist solve`: one problem in steps, or a file of them."""

import os
import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from abacist.cli.console import out, print_json, printable
from abacist.cli.options import Encoding, JsonFlag, option
from abacist.cli.solution_view import latex_of, show_solution
from abacist.errors import InputError
from abacist.solver import Solution
from abacist.wolfram import Wolfram

CONTEXT_SETTINGS = {"ignore_unknown_options": True}  # so that a problem may begin with a minus sign
_EXIT_STATUS = {"unsolved": 1, "invalid": 2}


class Method(StrEnum):
    auto = "auto"
    steps = "steps"
    sympy = "sympy"
    numeric = "numeric"
    wolfram = "wolfram"


class _WithModelOptions(TyperCommand):
    """Has the model's options only for --words and --help, which keeps start-up short. They arrive as `context.obj`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = {}
        if {"--words", "--help"} & set(args) or os.environ.get("ABACIST_WORDS"):
            from abacist.cli.solve_words import model_options

            options = model_options()
            self.params += options.values()
        rest = super().parse_args(ctx, args)
        ctx.obj = {field: ctx.params.pop(parameter.name) for field, parameter in options.items()}
        return rest


COMMAND_CLASS = _WithModelOptions


def command(
    context: typer.Context,
    problem: Annotated[
        list[str] | None, typer.Argument(help="In quotes. Several make a system.", show_default=False)
    ] = None,
    unknowns: Annotated[list[str] | None, option("--for", "The unknown, or several: x,y.")] = None,
    domain: Annotated[str, option("--domain", "real, complex, or an interval such as '[0, 2pi)'.")] = "real",
    variable: Annotated[str | None, option("--variable", "The independent variable, in calculus.")] = None,
    method: Annotated[
        Method,
        option("--method", "auto tries steps, SymPy, numeric roots and, with ABACIST_WOLFRAM_APP_ID, Wolfram|Alpha."),
    ] = Method.auto,
    rollouts: Annotated[int, option("--rollouts", "The most rollouts that the search may make.", min=1)] = 60,
    depth: Annotated[int, option("--depth", "The most steps in one rollout.", min=1)] = 150,
    timeout: Annotated[float, option("--timeout", "Seconds for one problem.", envvar="ABACIST_SOLVE_TIMEOUT")] = 10.0,
    seed: Annotated[int, option("--seed", "Breaks ties in the search.")] = 0,
    weights: Annotated[Path | None, option("--weights", "Networks from `abacist train solver`.")] = None,
    tree: Annotated[bool, option("--tree", "Show the search tree, with visits and values.")] = False,
    latex: Annotated[bool, option("--latex", "Print the working as LaTeX.")] = False,
    batch: Annotated[Path | None, option("--batch", "A JSONL file of problems, or - for standard input.")] = None,
    jobs: Annotated[
        int | None, option("--jobs", "A batch's problems at once. Default: one a core, or 16 with --words.", min=1)
    ] = None,
    words: Annotated[
        bool, option("--words", "It is a word problem: a language model writes the equations.", rich_help_panel="Words")
    ] = False,
    encoding: Encoding = "utf-8",
    as_json: JsonFlag = False,
) -> None:
    """Work a problem in checked steps: arithmetic, algebra, equations, calculus or matrices."""
    if flags := [text for text in problem or [] if re.fullmatch(r"--[a-z][a-z-]+(=.*)?", text)]:
        raise InputError(
            f"No such option: {flags[0].partition('=')[0]}" + ("" if words else ". A model's options need --words.")
        )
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
        "fallback": Wolfram.from_environment(),
    }
    if batch:
        _solve_file(batch, encoding, settings, jobs, context.obj if words else None)
    elif words:
        from abacist.cli.solve_words import solve_text

        _show(solve_text(" ".join(problem or []), context.obj, settings), as_json, latex)
    else:
        from abacist.solver import solve

        _show(solve(_joined(problem or []), **settings), as_json, latex)


def _joined(arguments: list[str]) -> str:
    """Arguments that are each a whole relation make a system. Others are one problem that the shell has split."""
    are_whole = all(re.search(r"[^=<>≤≥][=<>≤≥]+[^=<>≤≥]", text) for text in arguments)
    return ("; " if are_whole else " ").join(arguments)


def _show(solution: Solution, as_json: bool, latex: bool) -> None:
    if as_json:
        print_json(solution.to_dict())
    elif latex and solution.status != "invalid":
        out.print(printable(latex_of(solution)))
    else:
        show_solution(solution)
    raise typer.Exit(_EXIT_STATUS.get(solution.status, 0))


def _solve_file(
    path: Path, encoding: str, settings: dict[str, Any], jobs: int | None, model: dict[str, Any] | None
) -> None:
    from abacist.reading import place, read_jsonl

    # The whole file is read first, so that a bad line is reported before any work is done.
    rows = [{"id": number} | row for number, row in read_jsonl(path, required=("input",), encoding=encoding)]
    if not rows:
        raise InputError(f"{place(path)} holds no problems.")
    if model is None:
        from abacist.solver.batch import solve_rows

        results = solve_rows(rows, settings, jobs)
    else:
        from abacist.cli.solve_words import solve_word_rows

        results = solve_word_rows(rows, model, settings, jobs)
    for result in results:
        print_json(result)
