"""`abacist train router`."""

from pathlib import Path
from typing import Annotated

from abacist.cli.console import err, print_json, printable
from abacist.cli.options import Encoding, JsonFlag, option
from abacist.cli.writable import check_writable
from abacist.paths import data_dir


def router(
    data: Annotated[
        Path | None, option("--data", "A folder with the training splits of GSM8K, ALG514 and DRAW, to learn from too.")
    ] = None,
    questions: Annotated[int, option("--questions", "How many to make up.", min=100, max=1_000_000)] = 60_000,
    epochs: Annotated[int, option("--epochs", "How often to go through them.", min=1)] = 3,
    seed: Annotated[int, option("--seed", "The same seed gives the same weights.", min=0, max=2**31 - 1)] = 1,
    out: Annotated[
        Path | None, option("--out", "Where to save them. By default, the data folder.", envvar="ABACIST_WEIGHTS_OUT")
    ] = None,
    encoding: Encoding = "utf-8",
    as_json: JsonFlag = False,
) -> None:
    """Train the router, which advises text, code, the solver or SQL, on generated questions."""
    from abacist.router.examples import Grammar
    from abacist.router.word_problems import read_word_problems

    path = out or data_dir() / "router.safetensors"
    check_writable(path)
    grammar = Grammar(seed, read_word_problems(data, encoding) if data else ())
    losses = []

    def report(loss: float) -> None:
        losses.append(loss)
        err.print(f"Epoch {len(losses)} of {epochs}: loss {loss:.3f}")

    from abacist.router.training import train

    options = f"{'--data DATA ' if data else ''}--questions {questions} --epochs {epochs} --seed {seed}"
    train(list(grammar.examples(questions)), epochs, seed, f"abacist train router {options}", report).save(path)
    if as_json:
        print_json({"weights": str(path), "losses": losses})
    else:
        err.print(printable(f"Saved to {path}"))
