"""A reply in the form of OpenAI's Chat Completions API."""

import time
from collections import defaultdict
from collections.abc import AsyncGenerator
from typing import Any

from abacist.server.openai_api.answering import Answering, new_id
from abacist.server.openai_api.chat_request import MODEL, ChatRequest
from abacist.server.responses import event
from abacist.server.service import Service


class Completion:
    def __init__(self, service: Service, request: ChatRequest) -> None:
        self._request, self._work = request, Answering(service, request)
        self._head = {"id": new_id("chatcmpl-"), "created": int(time.time()), "model": MODEL}

    async def whole(self) -> dict[str, Any]:
        pieces = defaultdict(list)
        async for channel, text in self._work.pieces():
            pieces[channel].append(text)
        message: dict[str, Any] = {"role": "assistant", "content": None if "refusal" in pieces else "", "refusal": None}
        message |= {channel: "".join(texts) for channel, texts in pieces.items()}
        if self._work.tool is not None:
            message["tool_calls"] = [self._tool_call(message.pop("arguments"))]
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": self._finish_reason}
        body = {"object": "chat.completion", "choices": [choice], "usage": self._usage}
        return self._head | body | self._work.outcome

    async def events(self) -> AsyncGenerator[str, None]:
        options = self._request.stream_options
        with_usage = bool(options and options.include_usage)
        head = self._head | {"object": "chat.completion.chunk"} | ({"usage": None} if with_usage else {})
        role = {"role": "assistant"}

        def chunk(delta: dict[str, Any], finish: str | None = None) -> dict[str, Any]:
            return head | {"choices": [{"index": 0, "delta": role | delta, "logprobs": None, "finish_reason": finish}]}

        async for channel, text in self._work.pieces():
            is_call = channel == "arguments"
            yield event(chunk({"tool_calls": [{"index": 0} | self._tool_call(text)]} if is_call else {channel: text}))
            role = {}
        yield event(chunk({}, self._finish_reason) | self._work.outcome)
        if with_usage:
            yield event(head | {"choices": [], "usage": self._usage})
        yield "data: [DONE]\n\n"

    def _tool_call(self, arguments: str) -> dict[str, Any]:
        function = {"name": self._work.tool, "arguments": arguments}
        return {"id": new_id("call_"), "type": "function", "function": function}

    @property
    def _finish_reason(self) -> str:
        return "tool_calls" if self._work.tool is not None else "length" if self._work.is_cut_off else "stop"

    @property
    def _usage(self) -> dict[str, int]:
        read, written = self._work.answer.usage.prompt_tokens, self._work.answer.usage.completion_tokens
        return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
