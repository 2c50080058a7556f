"""A question and the steps of its answer, as the page shows them."""

import itertools
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import gradio as gr

from abacist.agent.conversation import Checkpoint
from abacist.agent.steps import (
    Answer,
    Called,
    Checked,
    Code,
    Critique,
    Delta,
    Note,
    Query,
    Ran,
    Remark,
    Solved,
    Step,
    Tables,
    Text,
    Thinking,
    Votes,
)
from abacist.sandbox import File
from abacist.server import narration
from abacist.server.page import markup
from abacist.server.page.markup import block, escape, panel
from abacist.server.page.working import checked_html, solution_html

_ENDINGS = {"no_answer": "No final answer.", "budget": "No final answer within the budget."}
_RESULTS = {"ok": "Result", "error": "Error", "timeout": "Out of time", "memory": "Out of memory"}
_MARKS = {"exact": "=", "confirmed": "✓", "disputed": "≠", "unconfirmed": "?"}
_WAITING = block("Working", "waiting")


@dataclass(frozen=True)
class _Shown:
    html: str
    step: Step | None = None
    files: Sequence[gr.ChatMessage] = ()


class Exchange:
    def __init__(self, question: str, files: Sequence[File], folder: Path, retries: int = 0) -> None:
        self.question, self.files, self.retries = question, files, retries
        self.before: Checkpoint | None = None
        self._folder = folder
        self._asked = gr.ChatMessage(markup.typed(question, [file.name for file in files]), "user")
        self._shown: list[_Shown] = []
        self._drafts: dict[str, str] = {}
        self._is_over = False

    @property
    def messages(self) -> list[gr.ChatMessage]:
        shown = [message for each in self._shown for message in (gr.ChatMessage(each.html), *each.files)]
        drafts = [_draft(part, text) for part, text in self._drafts.items()]
        return [self._asked, *shown, *map(gr.ChatMessage, [] if self._is_over else drafts or [_WAITING])]

    def add(self, step: Step) -> None:
        if isinstance(step, Delta):
            self._drafts[step.part] = self._drafts.get(step.part, "") + step.text
            return
        self._drafts.clear()
        if html := _html(step):
            self._shown.append(_Shown(html, step, [self._offer(file) for file in getattr(step, "files", ())]))

    def say(self, text: str, kind: str = "remark") -> None:
        self._shown.append(_Shown(block(escape(text), kind)))

    def end(self) -> None:
        self._is_over = True

    def fold_all_but(self, work: Sequence[Step]) -> None:
        """What stays open is the work that gave the answer, and what bears on every attempt."""
        chosen = set(map(id, work))
        opening = list(itertools.takewhile(lambda each: isinstance(each.step, Remark), self._shown))
        rest, self._shown = self._shown[len(opening) :], opening
        for is_kept, run in itertools.groupby(
            rest, lambda each: id(each.step) in chosen or isinstance(each.step, Votes)
        ):
            shown = list(run)
            if is_kept or all(isinstance(each.step, Note) for each in shown):
                self._shown += shown
            else:
                inside = "".join(each.html for each in shown)
                self._shown.append(_Shown(panel("Other attempts", inside, is_open=False)))

    def _offer(self, file: File) -> gr.ChatMessage:
        """A plot is shown. Anything else is only offered for download, since a browser might run it."""
        try:
            path = Path(tempfile.mkdtemp(dir=self._folder), file.name)
            path.write_bytes(file.data)
        except OSError as error:
            return gr.ChatMessage(block(escape(f"Couldn't keep {file.name}: {error.strerror}."), "error"))
        kind = file.media_type if file.media_type in narration.IMAGE_TYPES else "application/octet-stream"
        return gr.ChatMessage(gr.FileData(path=str(path), orig_name=file.name, mime_type=kind))


def _html(step: Step) -> str:
    match step:
        case Text(text):
            return markup.prose(text)
        case Thinking(text):
            return panel("Thinking", markup.prose(text), is_open=False)
        case Query(code):
            return panel("SQL", markup.output(code))
        case Code(code):
            return panel("Code", markup.python(code))
        case Called(tool, text, output):
            return panel(tool.replace("_", " ").title(), markup.output(f"{text}\n\n{output}"))
        case Ran():
            return panel(_RESULTS[step.status], markup.output(narration.output_of(step)), is_open=step.status == "ok")
        case Solved(_, solution):
            return solution_html(solution)
        case Checked(report):
            return checked_html(report)
        case Tables(text):
            return panel("How your files were read", markup.output(text))
        case Remark() | Critique() | Votes():
            return block(escape(narration.remark(step)), "remark")
        case Answer():
            return _conclusion(step)
    return ""


def _draft(part: str, text: str) -> str:
    if part == "text":
        return markup.prose(text)
    return panel(part.capitalize(), markup.python(text) if part == "code" else markup.prose(text))


def _conclusion(answer: Answer) -> str:
    if answer.error:
        return block(escape(answer.error), "error")
    if not answer.verdict:
        return block(_ENDINGS[answer.status], "remark") if answer.status in _ENDINGS else ""
    value = markup.short_answer(answer.answer or "") if answer.usage.model_calls else ""  # Or the solver has shown it.
    others = (
        f"<p>Also found: <strong>{markup.short_answer(other.answer)}</strong> ({escape(other.difference)}).</p>"
        for other in answer.alternatives
    )
    badge = f'<span class="badge">{_MARKS[answer.verdict]} {answer.verdict.capitalize()}</span>'
    parts = [value and f'<div class="value">{value}</div>', f"<p>{badge} {escape(answer.reason)}.</p>", *others]
    return block("".join(parts), f"verdict {answer.verdict}")
