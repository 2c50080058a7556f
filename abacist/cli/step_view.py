"""Show the agent's steps in the terminal as they come."""

from collections.abc import Iterable
from dataclasses import replace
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
from abacist.cli.console import Waiting, out, printable, show_error, show_line
from abacist.cli.prose import Prose, prose, short_answer
from abacist.cli.result_view import show_result
from abacist.cli.solution_view import show_checked, show_solution
from abacist.errors import CancelledError

_ENDINGS = {"no_answer": "No final answer.", "budget": "No final answer within the budget."}
_COLOURS = {"disputed": "red", "unconfirmed": "yellow"}


def show_steps(steps: Iterable[Step], folder: Path, waiting: Waiting) -> Answer:
    view = _View(folder, waiting)
    try:
        for step in steps:
            view.show(step)
            if isinstance(step, Answer):
                return step
    finally:
        view.end_stream()
    raise CancelledError("The question was cancelled.")


class _View:
    def __init__(self, folder: Path, waiting: Waiting) -> None:
        self._folder, self._waiting = folder, waiting
        self._prose, self._style = Prose(), ""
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
                show_line(prose(text))
            case Thinking(text):
                show_line(prose(text), "dim italic")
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
                show_checked(report)
            case Remark(text):
                show_line(f"· {text}", "yellow")
            case Critique(text):
                show_line(f"Critique: {prose(text)}", "magenta")
            case Votes(tally, samples, agreement):
                counts = "; ".join(f"{count} for {short_answer(answer)}" for answer, count in tally.items()) or "none"
                show_line(f"Votes of {samples} samples: {counts}. Agreement {agreement:.0%}.", "yellow")
            case Answer():
                _show_answer(step)
                return
        self._waiting.start("Running" if isinstance(step, Code | Query) else "Working")

    def end_stream(self) -> None:
        self._write(self._prose.add("", last=True))
        self._waiting.stop()
        if self._live:
            self._live.stop()
        if self._mid_line:
            out.print()
        self._live, self._code, self._mid_line = None, "", False

    def _write(self, text: str) -> None:
        if text:
            self._waiting.stop()
            out.print(printable(text), end="", style=self._style)
            self._mid_line = not text.endswith("\n")

    def _stream(self, delta: Delta) -> None:
        if delta.part != "code":
            if self._live or delta.part not in self._streamed:
                self.end_stream()
            self._streamed.add(delta.part)
            self._style = "dim italic" if delta.part == "thinking" else ""
            self._write(shown := self._prose.add(delta.text))
            if not (shown or self._mid_line):  # A formula on a line of its own is on its way.
                self._waiting.start("Writing")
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
        show_line(f"\nAnswer: {short_answer(answer.answer)}", f"bold {colour}")
    others = tuple(replace(other, answer=short_answer(other.answer)) for other in answer.alternatives)
    for line in replace(answer, alternatives=others).verdict_lines:
        show_line(line, colour)
    tokens = f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out" if usage.model_calls else "0 tokens"
    show_line(f"{tokens}, {answer.seconds:.1f} s", "dim")
