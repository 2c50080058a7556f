"""`abacist train words`."""

import shlex
import statistics
import time
from pathlib import Path
from typing import Annotated

from abacist.cli.console import err, print_json, printable, show_progress
from abacist.cli.options import Encoding, JsonFlag, option
from abacist.paths import data_dir

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
STEPS_A_LINE = 25


def words(
    data: Annotated[
        list[Path] | None,
        option("--data", "A trainset.json, or a folder of them. Repeatable.", envvar="ABACIST_WORDS_DATA"),
    ] = None,
    base: Annotated[str, option("--base", "The model to tune: a name on Hugging Face, or a folder.")] = BASE,
    examples: Annotated[int, option("--examples", "How many to learn from.", min=1, max=1_000_000)] = 6000,
    seed: Annotated[int, option("--seed", "The same seed gives the same examples.", min=0, max=2**31)] = 0,
    threads: Annotated[int | None, option("--threads", "By default, one for each core.", min=1, max=1024)] = None,
    out: Annotated[
        Path | None,
        option("--out", "The adapter's folder. By default, in the data folder.", envvar="ABACIST_ADAPTER_OUT"),
    ] = None,
    encoding: Encoding = "utf-8",
    as_json: JsonFlag = False,
) -> None:
    """Tune a small model to write the equations for `solve --words`. If it is stopped, run it again to go on."""
    from abacist.words.learning.training import train

    show_progress()
    folder = out or data_dir() / "words"
    base = base.removeprefix("local:")
    if Path(base).expanduser().is_dir():
        base = str(Path(base).expanduser().resolve())  # The adapter must find it from any working folder.
    losses: list[float] = []
    started = time.monotonic()

    def report(done: int, steps: int, loss: float) -> None:
        losses.append(loss)
        if len(losses) == 1 or done % STEPS_A_LINE == 0 or done == steps:
            minutes = (time.monotonic() - started) / len(losses) * (steps - done) / 60
            left = f", about {minutes:.0f} min left" if len(losses) > 5 and done < steps else ""
            err.print(f"Step {done} of {steps}: loss {statistics.mean(losses[-STEPS_A_LINE:]):.3f}{left}")

    card = train(folder, base, data or [], examples, seed, threads, report, encoding)
    if as_json:
        loss = statistics.mean(losses[-STEPS_A_LINE:]) if losses else None
        print_json({"adapter": str(folder), "base": card.base, **card.training, "loss": loss})
    else:
        err.print(printable(f"Saved. Use it with: abacist solve --words --adapter {shlex.quote(str(folder))} PROBLEM"))
