"""One browser tab's conversation."""

import asyncio
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import aclosing
from pathlib import Path

import gradio as gr

from abacist.agent import Answer, Stream
from abacist.agent.jupyter import export_notebook
from abacist.errors import AbacistError, InputError
from abacist.sandbox import File
from abacist.server.page.exchange import Exchange
from abacist.server.service import Service
from abacist.storage import write_file

MAX_EARLIER_BYTES = 64 * 2**20
"""Of the snapshots that are kept only for going back."""


class Visit:
    """It holds a container only while it is answering. Between questions its variables are kept as a snapshot."""

    def __init__(self, service: Service, folder: Path) -> None:
        self._service = service
        self._conversation = service.conversation()
        self._folder = Path(tempfile.mkdtemp(prefix="visit-", dir=folder))
        self._exchanges: list[Exchange] = []
        self.answering: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return bool(self.answering and not self.answering.done())

    @property
    def messages(self) -> list[gr.ChatMessage]:
        return [message for exchange in self._exchanges for message in exchange.messages]

    def ask(self, question: str, files: Sequence[File], retries: int = 0) -> None:
        self._exchanges.append(exchange := Exchange(question, files, self._folder, retries))
        exchange.before = self._conversation.checkpoint()
        self._drop_old_checkpoints()
        self.answering = asyncio.create_task(self._answer(exchange))
        self.answering.add_done_callback(lambda _: exchange.end())

    def retry(self) -> None:
        old = self._go_back(len(self._exchanges) - 1)
        self.ask(old.question, old.files, old.retries + 1)

    def edit(self, message: int, question: str) -> None:
        """Ask this in place of the question at that place in `messages`. All that followed it is forgotten."""
        if not question.strip():
            raise InputError("The question is empty.")
        asked = [place for place, each in enumerate(self.messages) if each.role == "user"]
        self.ask(question, self._go_back(asked.index(message) if message in asked else -1).files)

    def export(self) -> Path:
        notebook = export_notebook(tuple(self._conversation.turns))
        write_file(path := self._folder / "abacist-chat.ipynb", notebook)
        return path

    def stop(self) -> None:
        if self.answering and not self.answering.cancelling():
            self.answering.cancel()

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _go_back(self, number: int) -> Exchange:
        if number < 0 or not (before := self._exchanges[number].before):
            raise InputError("The server no longer has the conversation as it was then. Ask it as a new question.")
        self._conversation.go_back(before)
        exchange, self._exchanges = self._exchanges[number], self._exchanges[:number]
        return exchange

    def _drop_old_checkpoints(self) -> None:
        sizes: dict[int, int] = {}
        for exchange in reversed(self._exchanges[:-1]):
            if exchange.before and (snapshot := exchange.before.variables.snapshot):
                sizes[id(snapshot)] = len(snapshot.data)
                if sum(sizes.values()) > MAX_EARLIER_BYTES:
                    exchange.before = None

    async def _answer(self, exchange: Exchange) -> None:
        try:
            if exchange.files:
                encoding = self._service.agent.settings.encoding
                files = await asyncio.to_thread(list, (file.in_utf8(encoding) for file in exchange.files))
                self._conversation.add_files(files)
            if exchange.question.strip():
                await self._follow(exchange)
            else:
                exchange.say("Received. What would you like to know?")
        except AbacistError as error:
            exchange.say(str(error), "error")
        except asyncio.CancelledError:
            exchange.say("Stopped.")

    async def _follow(self, exchange: Exchange) -> None:
        stream = self._conversation.stream(exchange.question, retries=exchange.retries)
        try:
            async with aclosing(self._service.follow(stream)) as steps:
                async for step in steps:
                    if isinstance(step, Answer) and not step.error:
                        exchange.fold_all_but(self._conversation.turns[-1].work)
                    exchange.add(step)
        finally:
            await asyncio.to_thread(self._let_go, stream)  # The next question must not begin before that.

    def _let_go(self, stream: Stream) -> None:
        stream.close()
        self._conversation.close()
