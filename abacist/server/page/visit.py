"""One browser tab's conversation, and the messages that show it."""

import asyncio
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import aclosing
from pathlib import Path

import gradio as gr

from abacist.agent import Stream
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
from abacist.errors import AbacistError
from abacist.sandbox import File
from abacist.server import narration
from abacist.server.page import markup
from abacist.server.page.solver_tab import solution_html
from abacist.server.service import Service

_ENDINGS = {"no_answer": "No final answer.", "budget": "No final answer within the budget."}
_RESULTS = {"ok": "Result", "error": "Error", "timeout": "Out of time", "memory": "Out of memory"}


class Visit:
    """It holds a container only while it is answering. Between questions its variables are kept as a snapshot."""

    def __init__(self, service: Service, folder: Path) -> None:
        self._service = service
        self._conversation = service.conversation()
        self._folder = Path(tempfile.mkdtemp(prefix="visit-", dir=folder))
        self._shown: list[gr.ChatMessage] = []
        self._drafts: dict[str, str] = {}
        self.answering: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return bool(self.answering and not self.answering.done())

    @property
    def messages(self) -> list[gr.ChatMessage]:
        drafts = [_draft(part, text) for part, text in self._drafts.items()]
        return self._shown + (drafts or ([_folded("Working", "<div></div>", "pending")] if self.busy else []))

    def ask(self, question: str, files: Sequence[File]) -> asyncio.Task[None]:
        attached = "".join(f"\n📎 {file.name}" for file in files)
        self._shown.append(gr.ChatMessage(markup.typed((question + attached).strip()), "user"))
        self.answering = asyncio.create_task(self._answer(question, files))
        return self.answering

    def stop(self) -> None:
        if self.answering and not self.answering.cancelling():
            self.answering.cancel()

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    async def _answer(self, question: str, files: Sequence[File]) -> None:
        try:
            self._attach(files)
            if files and not question.strip():
                self._say("Received. What would you like to know?", "remark")
            else:
                await self._follow(question)
        except AbacistError as error:
            self._say(str(error), "error")
        except asyncio.CancelledError:
            self._say("Stopped.", "remark")
        finally:
            self._drafts.clear()

    def _attach(self, files: Sequence[File]) -> None:
        old = self._conversation.notebook
        latest = list({file.name: file for file in (*old.files, *files)}.values())
        old.sandbox.session(latest).close()  # Refuses files that don't fit, before they spoil the conversation.
        self._conversation.notebook = old.copy(latest)

    async def _follow(self, question: str) -> None:
        stream = self._conversation.stream(question)
        try:
            async with aclosing(self._service.follow(stream)) as steps:
                async for step in steps:
                    self._show(step)
        finally:
            await asyncio.to_thread(self._let_go, stream)  # The next question must not begin before that.

    def _let_go(self, stream: Stream) -> None:
        stream.close()
        self._conversation.close()

    def _show(self, step: Step) -> None:
        if isinstance(step, Delta):
            self._drafts[step.part] = self._drafts.get(step.part, "") + step.text
            return
        self._drafts.clear()
        match step:
            case Text(text):
                self._shown.append(gr.ChatMessage(markup.prose(text)))
            case Thinking(text):
                self._shown.append(_folded("Thinking", markup.prose(text)))
            case Query(code):
                self._shown.append(_folded("SQL", markup.output(code)))
            case Code(code):
                self._shown.append(_folded("Code", markup.python(code)))
            case Called(tool, text, output):
                self._shown.append(_folded(tool.replace("_", " ").title(), markup.output(f"{text}\n\n{output}")))
            case Ran():
                self._shown.append(_folded(_RESULTS[step.status], markup.output(narration.output_of(step))))
                self._shown += [self._offer(file) for file in step.files]
            case Solved(_, solution):
                self._shown.append(gr.ChatMessage(solution_html(solution)))
            case Checked(report):
                self._shown.append(gr.ChatMessage(markup.output(report.text)))
            case Remark() | Critique() | Votes():
                self._say(narration.remark(step), "remark")
            case Answer():
                self._conclude(step)

    def _conclude(self, answer: Answer) -> None:
        if answer.error:
            self._say(answer.error, "error")
        elif answer.answer is None and answer.status in _ENDINGS:
            self._say(_ENDINGS[answer.status], "remark")
        elif answer.answer and self._service.agent.context.strategy != "single" and answer.usage.model_calls:
            self._shown.append(gr.ChatMessage(markup.prose(f"**The chosen answer:** {answer.text}")))
        for line in answer.verdict_lines:
            self._say(line, "remark")

    def _say(self, text: str, kind: str) -> None:
        self._shown.append(_remark(text, kind))

    def _offer(self, file: File) -> gr.ChatMessage:
        """A plot is shown. Anything else is only offered for download, since a browser might run it."""
        try:
            path = Path(tempfile.mkdtemp(dir=self._folder), file.name)
            path.write_bytes(file.data)
        except OSError as error:
            return _remark(f"Couldn't keep {file.name}: {error.strerror}.", "error")
        kind = file.media_type if file.media_type in narration.IMAGE_TYPES else "application/octet-stream"
        return gr.ChatMessage(gr.FileData(path=str(path), orig_name=file.name, mime_type=kind))


def _remark(text: str, kind: str) -> gr.ChatMessage:
    return gr.ChatMessage(markup.block(markup.escape(text), kind))


def _draft(part: str, text: str) -> gr.ChatMessage:
    if part == "text":
        return gr.ChatMessage(markup.prose(text))
    return _folded(part.capitalize(), markup.python(text) if part == "code" else markup.prose(text), "pending")


def _folded(title: str, content: str, status: str = "done") -> gr.ChatMessage:
    return gr.ChatMessage(content, metadata={"title": title, "status": status})
