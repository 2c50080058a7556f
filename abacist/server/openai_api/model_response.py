"""A reply in the form of OpenAI's Responses API: a list of items, and the events that build it."""

import itertools
import time
from collections.abc import AsyncGenerator, Iterator
from typing import Any

from abacist.errors import AbacistError
from abacist.server.openai_api.answering import Answering, Channel, new_id
from abacist.server.openai_api.chat_request import MODEL
from abacist.server.openai_api.response_request import ResponseRequest
from abacist.server.responses import event
from abacist.server.service import Service

Event = tuple[str, dict[str, Any]]

_EVENT_NAMES = {
    "content": "output_text",
    "refusal": "refusal",
    "reasoning_content": "reasoning_summary_text",
    "arguments": "function_call_arguments",
}


class ModelResponse:
    def __init__(self, service: Service, request: ResponseRequest) -> None:
        self._work = Answering(service, request.as_chat())
        self._items: list[_Item] = []
        form = request.text and request.text.format
        self._head = {
            "id": new_id("resp_"),
            "object": "response",
            "created_at": int(time.time()),
            "model": MODEL,
            "error": None,
            "incomplete_details": None,
            "store": False,
            "parallel_tool_calls": False,
            "tool_choice": "auto",
            "tools": [],
            **request.model_dump(include={"instructions", "temperature", "max_output_tokens"}),
            # LangChain parses a stream's JSON only if the format is echoed.
            "text": {"format": form.model_dump(by_alias=True, exclude_unset=True) if form else {"type": "text"}},
        }

    async def whole(self) -> dict[str, Any]:
        async for _ in self._events():
            pass
        return self._finished()

    async def events(self) -> AsyncGenerator[str, None]:
        """The opening waits for the first piece, so that a prompt failure still gets its own HTTP status."""
        begun: dict[str, Any] = {"response": self._head | {"status": "in_progress", "output": [], "usage": None}}
        opening: list[Event] = [("created", begun), ("in_progress", begun)]
        numbers = itertools.count()

        def spelled(name: str, fields: dict[str, Any]) -> str:
            return event({"type": f"response.{name}", "sequence_number": next(numbers)} | fields, f"response.{name}")

        try:
            async for each in self._events():
                yield "".join(itertools.starmap(spelled, [*opening, each]))
                opening = []
        except AbacistError as error:
            if not opening:
                failure = {"status": "failed", "error": {"code": "server_error", "message": str(error)}}
                yield spelled("failed", {"response": begun["response"] | failure})
            raise
        finished = self._finished()
        yield "".join(itertools.starmap(spelled, [*opening, (finished["status"], {"response": finished})]))

    async def _events(self) -> AsyncGenerator[Event, None]:
        items = self._items
        async for channel, text in self._work.pieces():
            if not items or items[-1].channel != channel:
                ending = list(items[-1].closing()) if items else []
                items.append(_Item(channel, len(items), self._work.tool))
                for each in [*ending, *items[-1].opening()]:
                    yield each
            yield items[-1].add(text)
        for each in items[-1].closing() if items else ():
            yield each

    def _finished(self) -> dict[str, Any]:
        spent, is_cut_off = self._work.answer.usage, self._work.is_cut_off
        usage = {
            "input_tokens": spent.prompt_tokens,
            "input_tokens_details": {"cached_tokens": spent.cached_tokens, "cache_write_tokens": 0},
            "output_tokens": spent.completion_tokens,
            "output_tokens_details": {"reasoning_tokens": spent.reasoning_tokens},
            "total_tokens": spent.prompt_tokens + spent.completion_tokens,
        }
        body = {
            "status": "incomplete" if is_cut_off else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if is_cut_off else None,
            "output": [item.to_dict() for item in self._items],
            "usage": usage,
        }
        return self._head | body | self._work.outcome


class _Item:
    """A message, some reasoning or a call of a tool. It has one part."""

    def __init__(self, channel: Channel, index: int, tool: str | None) -> None:
        self.channel, self._index, self._tool = channel, index, tool
        self._id = new_id({"reasoning_content": "rs_", "arguments": "fc_"}.get(channel, "msg_"))
        self._pieces: list[str] = []
        self._place: dict[str, Any] = {"item_id": self._id, "output_index": index}
        if channel != "arguments":
            self._place["summary_index" if channel == "reasoning_content" else "content_index"] = 0

    def opening(self) -> Iterator[Event]:
        yield "output_item.added", {"output_index": self._index, "item": self.to_dict(is_done=False)}
        yield from self._part_event("added")

    def add(self, text: str) -> Event:
        self._pieces.append(text)
        return self._text_event("delta", {"delta": text})

    def closing(self) -> Iterator[Event]:
        text = "".join(self._pieces)
        fields: dict[str, Any] = {"refusal": {"refusal": text}, "arguments": {"arguments": text, "name": self._tool}}
        yield self._text_event("done", fields.get(self.channel, {"text": text}))
        yield from self._part_event("done")
        yield "output_item.done", {"output_index": self._index, "item": self.to_dict()}

    def to_dict(self, is_done: bool = True) -> dict[str, Any]:
        head, parts = {"id": self._id, "status": "completed" if is_done else "in_progress"}, [self._part] * is_done
        if self.channel == "arguments":
            call = {"call_id": self._id.replace("fc_", "call_"), "name": self._tool, "arguments": "".join(self._pieces)}
            return head | {"type": "function_call"} | call
        if self.channel == "reasoning_content":
            return head | {"type": "reasoning", "summary": parts}
        return head | {"type": "message", "role": "assistant", "content": parts}

    @property
    def _part(self) -> dict[str, Any]:
        text = "".join(self._pieces)
        if self.channel == "content":
            return {"type": "output_text", "text": text, "annotations": [], "logprobs": []}
        if self.channel == "refusal":
            return {"type": "refusal", "refusal": text}
        return {"type": "summary_text", "text": text}

    def _part_event(self, stage: str) -> Iterator[Event]:
        if self.channel != "arguments":
            name = "reasoning_summary_part" if self.channel == "reasoning_content" else "content_part"
            yield f"{name}.{stage}", self._place | {"part": self._part}

    def _text_event(self, stage: str, fields: dict[str, Any]) -> Event:
        logprobs: dict[str, Any] = {"logprobs": []} if self.channel == "content" else {}
        return f"{_EVENT_NAMES[self.channel]}.{stage}", self._place | fields | logprobs
