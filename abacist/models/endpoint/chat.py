"""The Chat Completions API."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from abacist.models.endpoint.api import Exchange, IncompleteError, as_object
from abacist.models.endpoint.connection import DONE
from abacist.models.messages import Call, Message, new_call_id
from abacist.models.protocol import Finish, Piece, Request
from abacist.models.thinking import split_thinking

MAX_STOPS = 4
CONTINUATION = {"continue_final_message": True, "add_generation_prompt": False}

_WHOLE = {
    "stop",
    "stop_sequence",
    "eos",
    "eos_token",
    "end_turn",
    "complete",
    "tool_calls",
    "tool_use",
    "function_call",
}
_CUT_OFF = {"length", "max_tokens", "model_length"}


class Chat(Exchange):
    route, limit = "chat/completions", "max_tokens"

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._ending = ""
        self._usage: dict[str, Any] = {}
        self._content: list[str] = []
        self._thoughts: dict[str, list[str]] = {}
        """By the field that they came in, which is where they go back."""
        self._details: list[dict[str, Any]] = []
        self._calls: list[dict[str, Any]] = []

    def body(self, quirks: Collection[str], reasoning_effort: str | None) -> dict[str, Any]:
        request, messages = self.request, [self._message(message) for message in self.request.messages]
        body = {
            "messages": messages,
            "tools": [tool.to_dict() for tool in request.tools] or None,
            "stream_options": None if "stream" in quirks else {"include_usage": True},
            "seed": request.seed,
            "stop": list(request.stop[:MAX_STOPS]) or None,
            "logprobs": request.logprobs or None,
            "reasoning_effort": reasoning_effort,
            "response_format": request.schema and {"type": "json_schema", "json_schema": self._format},
        }
        if messages[-1]["role"] == "assistant":
            if not any(name in quirks for name in CONTINUATION):
                return body | CONTINUATION
            messages.append({"role": "user", "content": "Continue."})
        return body

    def read(self, event: dict[str, Any]) -> Iterator[Piece]:
        self._usage = event.get("usage") or self._usage
        if event is DONE and self._usage:
            self._ending = self._ending or "stop"
        for choice in event.get("choices") or ():
            self._ending = choice.get("finish_reason") or self._ending
            if choice.get("error"):
                raise IncompleteError(f"failed in the middle of its reply: {choice['error']}")
            self.logprobs += [token["logprob"] for token in (choice.get("logprobs") or {}).get("content") or ()]
            yield from self._read_delta(choice.get("delta") or choice.get("message") or {})

    def finish(self) -> Finish:
        if not self._ending:
            raise IncompleteError("broke off its reply, or is not a chat endpoint")
        if (ending := self._ending.lower()) not in _WHOLE | _CUT_OFF:
            raise IncompleteError(f"ended its reply early: {self._ending}")
        calls = [
            Call(each["name"], "".join(each["parts"]), each["id"] or new_call_id(), signature=each["signature"])
            for each in self._calls
        ]
        return self._finish(self._usage, ending in _CUT_OFF, calls, self._reasoning())

    def _message(self, message: Message) -> dict[str, Any]:
        calls = tuple(replace(call, arguments=as_object(call.arguments)) for call in message.calls)
        sent = replace(message, calls=calls).to_dict()
        for call, spelled in zip(calls, sent.get("tool_calls", ()), strict=True):
            spelled |= {"extra_content": json.loads(call.signature)} if call.signature else {}
        return sent | (self._reasoning_in(message.reasoning) or {})

    def _read_delta(self, delta: dict[str, Any]) -> Iterator[Piece]:
        if delta.get("refusal"):
            raise IncompleteError(f"declined to answer: {delta['refusal']}")
        if field := next((name for name in ("reasoning_content", "reasoning") if delta.get(name)), None):
            yield from self._think(field, delta[field])
        for detail in delta.get("reasoning_details") or ():
            self._add_detail(detail)
        content = delta.get("content") or []
        for part in [{"text": content}] if isinstance(content, str) else content:  # Mistral sends a list.
            inner = part.get("thinking") or []
            for each in [{"text": inner}] if isinstance(inner, str) else inner:
                yield from self._think("content", each.get("text") or "")
            self._content.append(part.get("text") or "")
            yield from self._piece(part.get("text"))
        legacy = [{"index": 0, "function": delta["function_call"]}] if delta.get("function_call") else []
        for call in delta.get("tool_calls") or legacy:
            self._add_call(call)

    def _think(self, field: str, text: str) -> Iterator[Piece]:
        self._thoughts.setdefault(field, []).append(text)
        yield from self._piece(text, thinking=True)

    def _add_detail(self, detail: dict[str, Any]) -> None:
        """OpenRouter streams a signed thought in pieces, and needs it back whole."""
        last = self._details[-1] if self._details else {}
        words = next((name for name in ("text", "summary") if name in last), None)
        if words and all(last.get(key) == detail.get(key) for key in ("type", "index")):
            joined = (last[words] or "") + (detail.get(words) or "")
            last |= {key: value for key, value in detail.items() if value} | {words: joined}
        else:
            self._details.append(dict(detail))

    def _add_call(self, piece: dict[str, Any]) -> None:
        function, index, call_id = piece.get("function") or {}, piece.get("index"), piece.get("id")
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        # Some servers number every call 0, or none, so a new id or a second name also begins a call.
        call = next((each for each in reversed(self._calls) if index in (None, each["index"])), None)
        if not call or (name and (call_id != call["id"] if call_id else index is None)):
            self._calls.append(call := {"index": index, "id": call_id, "name": "", "parts": [], "signature": ""})
        call["name"] = call["name"] or name
        call["parts"].append(arguments if isinstance(arguments, str) else json.dumps(arguments))
        if piece.get("extra_content"):  # Gemini's signature of its thinking
            call["signature"] = json.dumps(piece["extra_content"])

    def _reasoning(self) -> dict[str, Any]:
        fields: dict[str, Any] = {name: "".join(parts) for name, parts in self._thoughts.items()}
        text, in_parts = "".join(self._content), fields.pop("content", None)
        if self._calls and in_parts:
            thought = {"type": "thinking", "thinking": [{"type": "text", "text": in_parts}]}
            fields["content"] = [thought, *([{"type": "text", "text": text}] if text else [])]
        elif self._calls and split_thinking(text)[0]:
            fields["content"] = text
        return fields | ({"reasoning_details": self._details} if self._details else {})
