"""OpenAI's chat API, with the whole agent standing in for a model."""

import json
import secrets
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Any

from fastapi import APIRouter, Response

from abacist.agent.steps import Answer, Delta
from abacist.errors import ModelError
from abacist.server import schemas
from abacist.server.chat_request import MODEL, ChatRequest
from abacist.server.narration import Narrator
from abacist.server.refusals import RefusedError
from abacist.server.responses import Events, Json, WatchedRoute, event
from abacist.server.service import Service


def openai_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/v1", route_class=WatchedRoute, responses=schemas.REFUSALS, tags=["OpenAI"])
    card = {"id": MODEL, "object": "model", "created": int(time.time()), "owned_by": "abacist"}

    @router.get("/models")
    async def list_models() -> dict[str, Any]:
        return {"object": "list", "data": [card]}

    @router.get("/models/{model}")
    async def get_model(model: str) -> dict[str, Any]:
        if model != MODEL:
            raise RefusedError(404, "model_not_found", f"The only model here is `{MODEL}`.", "model")
        return card

    @router.post("/chat/completions", response_model=dict[str, Any], responses=schemas.OR_EVENTS)
    async def create_chat_completion(body: ChatRequest) -> Response:
        """The reply is the work in Markdown, ending with the answer. The field `abacist` has the short answer."""
        completion = Completion(service, body)
        return await Events.start(completion.events()) if body.stream else Json(await completion.whole())

    return router


class Completion:
    def __init__(self, service: Service, request: ChatRequest) -> None:
        request.check()
        question, history = request.question_and_history()
        self._request, self._tool = request, request.answer_tool()
        conversation = service.conversation(history, request.files(), **request.choices)
        self._steps = service.follow(conversation.stream(question, last=True))
        self._head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": MODEL}
        self._answer = Answer("no_answer")

    async def whole(self) -> dict[str, Any]:
        deltas = [delta async for delta in self._deltas()]
        message: dict[str, Any] = {"role": "assistant", "refusal": None}
        message["content"] = "".join(delta.get("content", "") for delta in deltas)
        if thinking := "".join(delta.get("reasoning_content", "") for delta in deltas):
            message["reasoning_content"] = thinking
        if self._tool:
            message["tool_calls"] = [self._tool_call(*self._tool)]
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": self._finish_reason}
        return self._head | {"object": "chat.completion", "choices": [choice], "usage": self._usage} | self._outcome

    async def events(self) -> AsyncGenerator[str, None]:
        options = self._request.stream_options
        with_usage = bool(options and options.include_usage)
        head = self._head | {"object": "chat.completion.chunk"} | ({"usage": None} if with_usage else {})
        role = {"role": "assistant"}

        def chunk(delta: dict[str, Any], finish: str | None = None) -> dict[str, Any]:
            return head | {"choices": [{"index": 0, "delta": role | delta, "logprobs": None, "finish_reason": finish}]}

        async for delta in self._deltas():
            yield event(chunk(delta))
            role = {}
        if self._tool:
            yield event(chunk({"tool_calls": [{"index": 0} | self._tool_call(*self._tool)]}))
            role = {}
        yield event(chunk({}, self._finish_reason) | self._outcome)
        if with_usage:
            yield event(head | {"choices": [], "usage": self._usage})
        yield "data: [DONE]\n\n"

    async def _deltas(self) -> AsyncGenerator[dict[str, str], None]:
        narrator, cutter = Narrator(images=True), StopCutter(self._request.stops)
        async with aclosing(self._steps) as steps:
            async for step in steps:
                if isinstance(step, Answer):
                    self._answer = step
                if isinstance(step, Delta) and step.part == "thinking":
                    yield {"reasoning_content": step.text}
                elif text := cutter.add(narrator.tell(step)):
                    yield {"content": text}
        if self._answer.overflowed:
            raise RefusedError(400, "context_length_exceeded", str(self._answer.error), "messages")
        if self._answer.status == "error":
            raise ModelError(self._answer.error)
        if cutter.held:
            yield {"content": cutter.held}

    def _tool_call(self, name: str, parameter: str) -> dict[str, Any]:
        arguments = json.dumps({parameter: self._answer.answer or self._answer.text})
        function = {"name": name, "arguments": arguments}
        return {"id": f"call_{secrets.token_hex(12)}", "type": "function", "function": function}

    @property
    def _finish_reason(self) -> str:
        return "tool_calls" if self._tool else "length" if self._answer.status == "budget" else "stop"

    @property
    def _usage(self) -> dict[str, int]:
        read, written = self._answer.usage.prompt_tokens, self._answer.usage.completion_tokens
        return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}

    @property
    def _outcome(self) -> dict[str, Any]:
        return {"abacist": {name: value for name, value in self._answer.to_dict().items() if name in schemas.OUTCOME}}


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
