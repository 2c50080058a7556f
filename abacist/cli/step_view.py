"""Show the agent's steps in the terminal as they come."""

from collections.abc import Iterable
from pathlib import Path

from rich.live import Live
from rich.padding import Padding
from rich.syntax import Syntax

from abacist.agent.steps import (
    Answer,
    Called,
    Checked,
    Code,
    Critique,
    Delta,
    Query,
    Ran,
    Remark,
    Solved,
    Step,
    Text,
    Thinking,
    Votes,
)
from abacist.cli.console import out, printable, show_error, show_line
from abacist.cli.result_view import show_result
from abacist.cli.solution_view import show_solution
from abacist.errors import CancelledError

_ENDINGS = {"no_answer": "No final answer.", "budget": "No final answer within the budget."}
_COLOURS = {"disputed": "red", "unconfirmed": "yellow"}


def show_steps(steps: Iterable[Step], folder: Path) -> Answer:
    view = _View(folder)
    try:
        for step in steps:
            view.show(step)
            if isinstance(step, Answer):
                return step
    finally:
        view.end_stream()
    raise CancelledError("The question was cancelled.")


class _View:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._streamed: set[str] = set()
        self._mid_line = False
        self._code = ""
        self._live: Live | None = None

    def show(self, step: Step) -> None:
        if isinstance(step, Delta):
            self._stream(step)
            return
        self.end_stream()
        match step:
            case Text() | Thinking() if step.kind in self._streamed:
                self._streamed.remove(step.kind)
            case Text(text):
                show_line(text)
            case Thinking(text):
                show_line(text, "dim italic")
            case Code(code) | Query(code):
                out.print(_highlighted(code, step.language), soft_wrap=False)
            case Called(tool, text, output, status):
                show_line(f"{tool}: {text}", "cyan")
                show_line(f"{output}\n", "red" if status == "error" else None)
            case Ran():
                out.print("Result:", style="cyan")
                show_result(step, self._folder)
                out.print()
            case Solved(_, solution):
                show_solution(solution)
            case Checked(report):
                show_line(report.text)
            case Remark(text):
                show_line(f"· {text}", "yellow")
            case Critique(text):
                show_line(f"Critique: {text}", "magenta")
            case Votes(tally, samples, agreement):
                counts = "; ".join(f"{count} for {answer}" for answer, count in tally.items()) or "none"
                show_line(f"Votes of {samples} samples: {counts}. Agreement {agreement:.0%}.", "yellow")
            case Answer():
                _show_answer(step)

    def end_stream(self) -> None:
        if self._live:
            self._live.stop()
        if self._mid_line:
            out.print()
        self._live, self._code, self._mid_line = None, "", False

    def _stream(self, delta: Delta) -> None:
        if delta.part != "code":
            if self._live or delta.part not in self._streamed:
                self.end_stream()
            self._streamed.add(delta.part)
            out.print(printable(delta.text), end="", style="dim italic" if delta.part == "thinking" else None)
            self._mid_line = not delta.text.endswith("\n")
        elif out.is_terminal:
            if not self._live:
                self.end_stream()
                self._live = Live(get_renderable=lambda: _highlighted(self._code), console=out, transient=True)
                self._live.start()
            self._code = (self._code + delta.text)[-2000:]


def _highlighted(code: str, language: str = "python") -> Padding:
    syntax = Syntax(printable(code).strip("\n"), language, theme="ansi_dark", word_wrap=True)
    return Padding(syntax, (1, 0, 1, 4), expand=False)


def _show_answer(answer: Answer) -> None:
    usage, colour = answer.usage, _COLOURS.get(answer.verdict or "", "green")
    if answer.error:
        show_error(answer.error)
    elif answer.answer is None and answer.status in _ENDINGS:
        show_line(f"\n{_ENDINGS[answer.status]}", "yellow")
    elif answer.answer and usage.model_calls:  # Otherwise the solver has just shown it.
        show_line(f"\nAnswer: {answer.answer}", f"bold {colour}")
    for line in answer.verdict_lines:
        show_line(line, colour)
    tokens = f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out" if usage.model_calls else "0 tokens"
    show_line(f"{tokens}, {answer.seconds:.1f} s", "dim")
