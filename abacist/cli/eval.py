"""`abacist eval`: measure the agent on a data set."""

import sys
import time
from contextlib import redirect_stdout
from typing import Annotated

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from abacist.agent import AgentSettings
from abacist.cli.console import err, out, print_json, printable
from abacist.cli.options import JsonFlag
from abacist.cli.setting_options import with_settings
from abacist.eval.runner import evaluate
from abacist.eval.settings import EvalSettings
from abacist.eval.summary import Summary
from abacist.sandbox import SandboxSettings

LOG_EVERY_SECONDS = 30

_DATASET_HELP = "gsm8k, mmlu, gsm-hard, math500, svamp, mgsm, everyday, or a CSV or JSONL file of your own."


@with_settings
def command(
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help=_DATASET_HELP)],
    run: EvalSettings,
    agent: AgentSettings,
    sandbox: SandboxSettings,
    as_json: JsonFlag = False,
) -> None:
    """Measure accuracy on a data set. The same command resumes; `abacist grade RUN` grades a run again."""
    progress = _Progress()
    try:
        with redirect_stdout(sys.stderr):  # Ray prints its warnings
            stored, summary = evaluate(dataset, run, agent, sandbox, progress.show)
    except KeyboardInterrupt:
        err.print("Stopped. The same command goes on from here.")
        raise
    finally:
        progress.stop()
    if summary.errors:
        first = next(record.error for record in stored.records() if record.is_error)
        err.print(printable(f"{summary.errors} failed, and the same command tries them again. The first: {first}"))
    if as_json:
        print_json(summary.to_dict() | {"questions": stored.manifest.questions, "run": str(stored.folder)})
    else:
        out.print(printable(f"{_score(summary)}, {summary.tokens:,} tokens\nSaved in {stored.folder}"))
    raise typer.Exit(0 if summary.graded and summary.n >= stored.manifest.questions else 1)


class _Progress:
    """A bar on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        text = TextColumn("{task.description}", markup=False)
        self._bar = Progress(BarColumn(20), MofNCompleteColumn(), text, console=err, transient=True)
        self._task = self._bar.add_task("")
        self._start: tuple[float, int] | None = None
        self._logged = 0.0

    def show(self, summary: Summary, total: int) -> None:
        now = time.monotonic()
        if self._start is None:
            self._start, self._logged = (now, summary.n), now
        started, resumed_at = self._start
        status = _score(summary)
        if summary.n > resumed_at:
            left = round((now - started) / (summary.n - resumed_at) * (total - summary.n))
            status += f", {left // 3600}:{left // 60 % 60:02}:{left % 60:02} left"
        if err.is_terminal:
            self._bar.update(self._task, completed=summary.n, total=total, description=status)
            self._bar.start()
        elif now - self._logged >= LOG_EVERY_SECONDS:
            self._logged = now
            err.print(f"{summary.n}/{total} {status}")

    def stop(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


def _score(summary: Summary) -> str:
    errors = f", {summary.errors} failed" if summary.errors else ""
    if summary.accuracy is None:
        return f"nothing graded{errors}"
    low, high = summary.ci95
    return f"{summary.correct} of {summary.graded} right: {summary.accuracy:.1%} ({low:.1%} to {high:.1%}){errors}"
