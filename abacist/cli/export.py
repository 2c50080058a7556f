"""`abacist export`: write a run's conversations for fine-tuning."""

import itertools
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from abacist.cli.console import err, printable
from abacist.cli.options import option
from abacist.cli.writable import check_output, open_output
from abacist.errors import InputError


def command(
    folders: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders that eval wrote.")],
    out: Annotated[Path | None, option("--out", "The file to write. Default: standard output.", envvar=None)] = None,
    only_correct: Annotated[bool, option("--only-correct", "Leave out the wrong answers.")] = False,
    for_openai: Annotated[
        bool, option("--for-openai", "For OpenAI's fine-tuning: arguments as text, no thinking.")
    ] = False,
) -> None:
    """Write JSONL of `messages`, a line for each answer, exactly as the model saw and wrote them."""
    from abacist.eval.datasets import NAMES
    from abacist.eval.fine_tuning import conversations, is_export_of
    from abacist.eval.store import Run

    runs = [Run.open(folder) for folder in dict.fromkeys(folder.resolve() for folder in folders)]
    if out:
        check_output(out, "an export of the same runs", lambda path: is_export_of(path, runs))
    left_out: Counter[str] = Counter()
    lines, written = conversations(runs, only_correct, for_openai, left_out), 0
    if first := next(lines, None):
        with open_output(out) if out else nullcontext(sys.stdout) as file:
            for line in itertools.chain([first], lines):
                file.write(line)
                written += 1
    reasons = f" Left out: {', '.join(f'{count} {why}' for why, count in left_out.items())}." * bool(left_out)
    if not written:
        raise InputError(f"There is no conversation to export.{reasons}")
    err.print(printable(f"Wrote {written} conversations{f' to {out}' if out else ''}.{reasons}"))
    tested = {run.manifest.dataset for run in runs if run.manifest.settings.get("split") == "test"} & set(NAMES)
    for name in sorted(tested):
        err.print(f"These are test questions: a model that is tuned on them can't be measured on {name}.")
