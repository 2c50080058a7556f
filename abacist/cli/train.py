"""`abacist train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from abacist.cli.console import err, print_json, printable
from abacist.cli.options import JsonFlag, option
from abacist.cli.train_router import router
from abacist.cli.train_words import words
from abacist.cli.writable import check_writable
from abacist.paths import data_dir

if TYPE_CHECKING:
    from abacist.solver.learning.training import Round

command = typer.Typer(no_args_is_help=True)


@command.callback()
def train() -> None:
    """Train Abacist's own networks."""


command.command()(router)
command.command()(words)


@command.command()
def solver(
    problems: Annotated[int, option("--problems", "How many to make up and search.", min=1)] = 3000,
    rounds: Annotated[int, option("--rounds", "How often to stop and learn from the searches.", min=1)] = 10,
    seed: Annotated[int, option("--seed", "The same seed gives the same problems.", min=0)] = 0,
    out: Annotated[
        Path | None, option("--out", "Where to save them. By default, the data folder.", envvar="ABACIST_WEIGHTS_OUT")
    ] = None,
    start: Annotated[
        Path | None,
        option("--start", "Go on from these weights, instead of from none.", envvar="ABACIST_WEIGHTS_START"),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Train the solver's policy and value networks on generated problems. The weights are saved after each round."""
    from dataclasses import asdict

    from rich.progress import MofNCompleteColumn, Progress

    from abacist.solver.guidance.networks import Networks
    from abacist.solver.learning.training import train

    path = out or data_dir() / "solver.safetensors"
    check_writable(path)
    earlier = Networks.load(start) if start else None
    history = []
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=err, transient=True) as progress:
        task = progress.add_task("Searching", total=max(problems // rounds, 1) * rounds)

        def report(result: "Round", networks: Networks) -> None:
            networks.save(path)
            history.append(asdict(result))
            losses = f"policy loss {result.policy_loss:.3f}, value loss {result.value_loss:.3f}"
            err.print(f"Round {result.number} of {rounds}: solved {result.solved:.1%}, {losses}")

        made_by = f"abacist train solver --problems {problems} --rounds {rounds} --seed {seed}"
        made_by += " --start EARLIER" if start else ""
        train(problems, rounds, seed, made_by, lambda: progress.advance(task), report, earlier)
    if as_json:
        print_json({"weights": str(path), "rounds": history})
    else:
        err.print(printable(f"Saved. Use them with: abacist solve --weights {path} PROBLEM"))
