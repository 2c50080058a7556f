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
from abacist.eval.report_tables import money, notes
from abacist.eval.runner import run_evaluation
from abacist.eval.settings import EvalSettings
from abacist.eval.summary import Summary
from abacist.sandbox import SandboxSettings

LOG_EVERY_SECONDS = 30

_DATASET_HELP = "gsm8k, mmlu, gsm-hard, math500, aime24, aime25, svamp, mgsm, everyday, or a file of your own."


@with_settings
def command(
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help=_DATASET_HELP)],
    run: EvalSettings,
    agent: AgentSettings,
    sandbox: SandboxSettings,
    as_json: JsonFlag = False,
) -> None:
    """Measure accuracy on a data set. The same command resumes, and a larger --limit or --repeats adds to --out."""
    progress = _Progress()
    try:
        with redirect_stdout(sys.stderr):  # Ray prints its warnings
            stored, summary = run_evaluation(dataset, run, agent, sandbox, progress.show)
    except KeyboardInterrupt:
        err.print("Stopped. The same command goes on from here.")
        raise
    finally:
        progress.stop()
    if summary.errors:
        first = next(record.error for record in stored.records() if record.is_error)
        err.print(printable(f"The same command tries again what failed. The first error: {first}"))
    is_finished = summary.n >= stored.manifest.answers
    if run.max_cost and not is_finished and (summary.cost or 0) >= run.max_cost:
        err.print("Stopped at --max-cost. The same command with a larger one goes on from here.")
    for note in notes(summary, stored.manifest):
        err.print(printable(note))
    figures = summary.to_dict()
    if as_json:
        print_json(figures | {"questions": stored.manifest.questions, "run": str(stored.folder)})
    else:
        cost = "" if summary.cost is None else f", cost {money(summary.cost)}"
        out.print(f"{_score(summary)}, {summary.tokens:,} tokens{cost}")
        for name in ("pass", "majority") if summary.repeats > 1 and summary.pass_at_k is not None else ():
            out.print(f"{name}@{summary.repeats}: {_estimate(figures[f'{name}_at_k'], *figures[f'{name}_at_k_ci95'])}")
        out.print(printable(f"Saved in {stored.folder}"))
    raise typer.Exit(0 if is_finished and not summary.errors else 1)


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
        if not err.is_terminal and now - self._logged < LOG_EVERY_SECONDS:
            return
        started, resumed_at = self._start
        status = _score(summary)
        if summary.n > resumed_at:
            left = round((now - started) / (summary.n - resumed_at) * (total - summary.n))
            status += f", {left // 3600}:{left // 60 % 60:02}:{left % 60:02} left"
        if err.is_terminal:
            self._bar.update(self._task, completed=summary.n, total=total, description=status)
            self._bar.start()
        else:
            self._logged = now
            err.print(f"{summary.n}/{total} {status}")

    def stop(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


def _score(summary: Summary) -> str:
    errors = f", {summary.errors} failed" if summary.errors else ""
    if summary.accuracy is None:
        return f"nothing graded{errors}"
    return f"{summary.correct} of {summary.graded} right: {_estimate(summary.accuracy, *summary.ci95)}{errors}"


def _estimate(share: float, low: float, high: float) -> str:
    return f"{share:.1%} ({low:.1%} to {high:.1%})"
