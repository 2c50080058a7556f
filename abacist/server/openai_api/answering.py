"""The agent's work on a chat, as the pieces that both of OpenAI's APIs send."""

import secrets
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Any, Literal

from abacist.agent.housekeeping import housekeeping, is_housekeeping
from abacist.agent.steps import Answer, Delta
from abacist.agent.structured import StructuredAnswer, structured
from abacist.errors import ModelError
from abacist.server import schemas
from abacist.server.narration import Narrator, written_files
from abacist.server.openai_api.chat_request import ChatRequest
from abacist.server.refusals import RefusedError
from abacist.server.service import Service

Channel = Literal["content", "reasoning_content", "refusal", "arguments"]


class Answering:
    def __init__(self, service: Service, request: ChatRequest) -> None:
        request.check()
        wanted = request.schemas()
        context = service.context(**request.choices)
        if is_housekeeping(request.said):
            stream = housekeeping(request.said, wanted[0] if wanted else None, context)
        else:
            question, history = request.question_and_history()
            conversation = service.conversation(history, request.files(service.encoding), **request.choices)
            stream = conversation.stream(question, last=True)
            stream = structured(stream, question, wanted, context) if wanted else stream
        self._request, self._steps = request, service.follow(stream)
        self._is_json = bool(wanted) and not request.insists_on_a_tool
        self.answer = Answer("no_answer")
        self.tool: str | None = None
        """The name of the tool that the `arguments` are for."""

    async def pieces(self) -> AsyncGenerator[tuple[Channel, str], None]:
        """When the content has to be JSON, the work goes with the reasoning."""
        narrator = Narrator(images=not self._is_json)
        cutter = StopCutter([] if self._is_json else self._request.stops)
        async with aclosing(self._steps) as steps:
            async for step in steps:
                if isinstance(step, Answer):
                    self.answer = step
                if isinstance(step, Delta) and step.part == "thinking":
                    yield "reasoning_content", step.text
                elif text := cutter.add(narrator.tell(step)):
                    yield "reasoning_content" if self._is_json else "content", text
        answer = self.answer
        if answer.overflowed:
            raise RefusedError(400, "context_length_exceeded", str(answer.error), "messages")
        if answer.status == "error":
            raise ModelError(answer.error)
        if cutter.held:
            yield "content", cutter.held
        if isinstance(answer, StructuredAnswer):
            self.tool = answer.schema_name if answer.output and not self._is_json else None
            channel: Channel = "refusal" if answer.refusal else "content" if self._is_json else "arguments"
            yield channel, answer.output or answer.refusal or ""

    @property
    def is_cut_off(self) -> bool:
        """Clients throw away JSON that is said to be cut off, and ours is whole or not there."""
        return self.answer.status == "budget" and not isinstance(self.answer, StructuredAnswer)

    @property
    def outcome(self) -> dict[str, Any]:
        files = [file.to_dict() for file in written_files(self.answer)]
        return {"abacist": schemas.outcome_of(self.answer) | {"files": files}}


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(12)


class StopCutter:
    """Lets text through up to the first stop string, holding back an end that may be the start of one."""

    def __init__(self, stops: Sequence[str]) -> None:
        self._stops = stops
        self._stopped = False
        self.held = ""

    def add(self, piece: str) -> str:
        if self._stopped:
            return ""
        text = self.held + piece
        # The stop string that is complete first is the one that would have fired.
        if found := [(text.index(stop) + len(stop), text.index(stop)) for stop in self._stops if stop in text]:
            self._stopped, self.held = True, ""
            return text[: min(found)[1]]
        starts = range(max(len(text) - max(map(len, self._stops), default=0), 0), len(text))
        safe = next((at for at in starts if any(stop.startswith(text[at:]) for stop in self._stops)), len(text))
        self.held = text[safe:]
        return text[:safe]
