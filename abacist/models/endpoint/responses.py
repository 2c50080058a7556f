"""The Responses API. The server is asked to store nothing, so each request carries the whole conversation."""

from collections.abc import Collection, Iterator
from typing import Any

from abacist.models.endpoint.api import Exchange, IncompleteError, as_object
from abacist.models.messages import Call, Message, new_call_id
from abacist.models.protocol import Finish, Piece, Request

_THINKING = ("response.reasoning_text.delta", "response.reasoning_summary_text.delta")
_ENDINGS = ("response.completed", "response.incomplete", "response.failed")


class Responses(Exchange):
    route, limit = "responses", "max_output_tokens"

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._items: list[dict[str, Any]] = []
        self._response: dict[str, Any] = {}
        self._streamed_text = False

    def body(self, quirks: Collection[str], reasoning_effort: str | None) -> dict[str, Any]:
        request = self.request
        items = [item for message in request.messages for item in self._items_of(message)]
        if request.messages[-1].role == "assistant":
            items.append({"role": "user", "content": "Continue."})
        tools = [{"type": "function", "strict": False} | tool.to_dict()["function"] for tool in request.tools]
        return {
            "input": items,
            "tools": tools or None,
            "store": False,
            "include": ["message.output_text.logprobs" if request.logprobs else "reasoning.encrypted_content"],
            "reasoning": reasoning_effort and {"effort": reasoning_effort},
            "text": request.schema and {"format": {"type": "json_schema"} | self._format},
        }

    def read(self, event: dict[str, Any]) -> Iterator[Piece]:
        kind = event.get("type")
        if kind == "response.output_text.delta":
            self._streamed_text = True
            yield from self._piece(event["delta"])
        elif kind in _THINKING:
            yield from self._piece(event["delta"], thinking=True)
        elif kind == "response.output_item.done":
            self._items.append(event["item"])
        elif kind in _ENDINGS or "output" in event:
            self._response = {"status": str(kind).rpartition(".")[2]} | event.get("response", event)
            self._items = self._response.get("output") or self._items
            for part in () if self.written else self._parts("reasoning"):
                yield from self._piece(part.get("text"), thinking=True)
            for part in () if self._streamed_text else self._parts("message"):
                yield from self._piece(part.get("text"))

    def finish(self) -> Finish:
        if not (response := self._response):
            raise IncompleteError("broke off its reply, or doesn't speak the Responses API")
        cause = (response.get("incomplete_details") or {}).get("reason") or (response.get("error") or {}).get("message")
        if response["status"] != "completed" and cause != "max_output_tokens":
            raise IncompleteError(f"ended its reply early: {cause or response['status']}")
        for part in self._parts("message"):
            if part.get("refusal"):
                raise IncompleteError(f"declined to answer: {part['refusal']}")
            self.logprobs += [token["logprob"] for token in part.get("logprobs") or ()]
        calls = [
            Call(item["name"], item.get("arguments") or "", item.setdefault("call_id", new_call_id()))
            for item in self._items
            if item["type"] == "function_call"
        ]
        reasoned = calls and any(item["type"] == "reasoning" for item in self._items)
        usage = response.get("usage") or {}
        return self._finish(usage, response["status"] != "completed", calls, self._items if reasoned else None)

    def _parts(self, kind: str) -> list[dict[str, Any]]:
        items = [item for item in self._items if item["type"] == kind]
        return [part for item in items for part in item.get("content") or item.get("summary") or ()]

    def _items_of(self, message: Message) -> list[dict[str, Any]]:
        if message.role == "tool":
            return [{"type": "function_call_output", "call_id": message.call_id, "output": message.content}]
        if items := self._reasoning_in(message.reasoning):  # Reasoning is taken back only with what followed it.
            return items
        calls = [
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": as_object(call.arguments)}
            for call in message.calls
        ]
        words = [{"type": "message", "role": message.role, "content": message.content}]
        return words + calls if message.content or not calls else calls
