"""The chat tab. Each browser tab has a `Visit` of its own, so visitors share nothing."""

import asyncio
import html
import shutil
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

import gradio as gr

from abacist.errors import InputError
from abacist.sandbox import File
from abacist.sandbox.file import safe_name
from abacist.server.page.markup import DELIMITERS
from abacist.server.page.visit import Visit
from abacist.server.service import Service

MAX_VISITS = 256
FRAME_SECONDS = 0.15
UPLOAD_SECONDS = 3600
EXAMPLES = (
    "What is the IRR of -1000, 300, 400, 500, 600?",
    "How likely is it that two of 30 people share a birthday?",
    "Plot sin(x)/x from -20 to 20",
    "Solve x^2 - 5x + 6 = 0",
    "Integrate x^2 e^x dx",
    "Check my working: 3(x - 2) = 12; 3x - 2 = 12; x = 14/3",
)

_DOWNLOAD = """(file) => {
    if (file) Object.assign(document.createElement("a"), {href: file.url, download: file.orig_name}).click();
}"""

Frames = AsyncIterator[tuple[Any, Any]]
"""Of the messages and the question's box."""


def add_chat(blocks: gr.Blocks, service: Service, folder: Path) -> None:
    chat = _Chat(service, folder)
    messages = gr.Chatbot(
        show_label=False,
        height="calc(100dvh - 300px)",
        min_height=280,
        latex_delimiters=DELIMITERS,
        buttons=[],
        editable="user",
        examples=[{"text": example} for example in EXAMPLES],
        feedback_options=None,
        placeholder="Ask in words, attach a data file, or type an equation.",
        elem_id="messages",
    )
    box = gr.MultimodalTextbox(
        show_label=False,
        placeholder="Ask a maths question",
        file_count="multiple",
        max_plain_text_length=100_000,
        autofocus=True,
        elem_id="question",
    )
    export = gr.Button("Export as a Jupyter notebook", size="sm", elem_id="export")
    notebook = gr.File(visible="hidden")
    answering = {"outputs": [messages, box], "show_progress": "hidden"}
    box.submit(chat.ask, box, **answering, api_name="ask")
    messages.example_select(chat.ask_example, **answering)
    messages.retry(chat.retry, **answering)
    messages.edit(chat.edit, **answering)
    export.click(chat.export, None, notebook, show_progress="hidden").success(None, notebook, js=_DOWNLOAD)
    box.stop(chat.stop)
    messages.clear(chat.clear)
    blocks.unload(chat.leave)


class _Chat:
    def __init__(self, service: Service, folder: Path) -> None:
        self._service, self._folder = service, folder
        self._visits: dict[str, Visit] = {}
        """The one that was last used comes last."""
        self._departures: dict[str, asyncio.TimerHandle] = {}

    async def ask(self, typed: dict[str, Any] | None, request: gr.Request) -> Frames:
        if not typed or not (typed["text"].strip() or typed["files"]):
            yield gr.skip(), gr.skip()
            return
        files = [_read_upload(Path(path)) for path in typed["files"]]
        async for frame in self._frames(request, lambda visit: visit.ask(typed["text"], files), value=None):
            yield frame

    async def ask_example(self, example: gr.SelectData, request: gr.Request) -> Frames:
        async for frame in self._frames(request, lambda visit: visit.ask(example.value["text"], ())):
            yield frame

    async def retry(self, request: gr.Request) -> Frames:
        async for frame in self._frames(request, Visit.retry):
            yield frame

    async def edit(self, edit: gr.EditData, request: gr.Request) -> Frames:
        place = edit.index if isinstance(edit.index, int) else edit.index[0]
        async for frame in self._frames(request, lambda visit: visit.edit(place, edit.value)):
            yield frame

    async def export(self, request: gr.Request) -> str | None:
        try:
            return str(await asyncio.to_thread(self._visit(request.session_hash).export))
        except InputError as error:
            _warn(str(error))
            return None

    async def _frames(self, request: gr.Request, begin: Callable[[Visit], None], **box: Any) -> Frames:
        visit = self._visit(request.session_hash)
        try:
            if visit.busy:
                raise InputError("Wait for the answer, or stop it.")
            begin(visit)
        except InputError as error:
            _warn(str(error))
            yield visit.messages or gr.skip(), gr.skip()
            return
        answering = visit.answering
        assert answering
        yield visit.messages, gr.update(**box, submit_btn=False, stop_btn=True)
        while not (await asyncio.wait([answering], timeout=FRAME_SECONDS))[0]:
            yield visit.messages, gr.skip()
        cleared = visit is not self._visits.get(request.session_hash)
        yield [] if cleared else visit.messages, gr.update(submit_btn=True, stop_btn=False)
        if not answering.cancelled():
            answering.result()

    async def stop(self, request: gr.Request) -> None:
        if visit := self._visits.get(request.session_hash):
            visit.stop()

    async def clear(self, request: gr.Request) -> None:
        self._forget(request.session_hash)

    async def leave(self, request: gr.Request) -> None:
        """The conversation is kept a while, since the tab may only have lost its connection."""
        if (tab := request.session_hash) in self._visits:
            self._visits[tab].stop()
            self._stay(tab)
            loop = asyncio.get_running_loop()
            self._departures[tab] = loop.call_later(self._service.settings.session_ttl, self._forget, tab)

    def _visit(self, tab: str) -> Visit:
        self._stay(tab)
        self._visits[tab] = self._visits.pop(tab) if tab in self._visits else Visit(self._service, self._folder)
        if len(self._visits) > MAX_VISITS:
            self._forget(next(iter(self._visits)))
        return self._visits[tab]

    def _stay(self, tab: str) -> None:
        if departure := self._departures.pop(tab, None):
            departure.cancel()

    def _forget(self, tab: str) -> None:
        self._stay(tab)
        if visit := self._visits.pop(tab, None):
            visit.close()
        for upload in self._folder.iterdir():
            if not upload.name.startswith("visit-") and time.time() - upload.stat().st_mtime > UPLOAD_SECONDS:
                shutil.rmtree(upload, ignore_errors=True)


def _warn(text: str) -> None:
    gr.Warning(html.escape(text))


def _read_upload(path: Path) -> File:
    try:
        return File(safe_name(path.name), File.read(path).data)
    except ValueError:
        raise gr.Error("An upload is too large or too old. Attach it again.", print_exception=False) from None
