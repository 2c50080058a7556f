"""Messages, and the calls of tools that they hold."""

import json
import math
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from abacist.errors import InputError


def new_call_id() -> str:
    return secrets.token_hex(5)[:9]  # Mistral takes nine letters and digits, and nothing else.


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str
    """As written: a JSON object, or bare text for the tool's first parameter."""
    id: str = field(default_factory=new_call_id, compare=False)
    spelling: Literal["native", "tag", "fence", "json"] = "native"
    """A result goes back the way that its call came. Unless it is native, the call is in its message's text too."""
    signature: str = ""
    """What the server needs back with the call, as JSON."""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    calls: tuple[Call, ...] = ()
    call_id: str = field(default="", compare=False)
    """The call that a tool's message is the result of."""
    reasoning: str = ""
    """What the model needs back of its thinking, as JSON that only it reads."""
    thinking: str = ""
    """The same in words, for the record. It is never sent."""

    @classmethod
    def of(cls, message: "Message | Mapping[str, Any]") -> "Message":
        """From OpenAI's chat form."""
        match message:
            case Message():
                return message
            case {"role": "assistant", "tool_calls": [_, *_] as calls} if isinstance(message.get("content") or "", str):
                return cls("assistant", message.get("content") or "", tuple(map(_call_of, calls)))
            case {"role": "tool", "content": str(content), "tool_call_id": str(call_id)}:
                return cls("tool", content, call_id=call_id)
            case {"role": "system" | "user" | "assistant" as role, "content": str(content)}:
                return cls(role, content)
        raise InputError("A message needs a role (system, user or assistant) and text as its content.")

    def to_dict(self) -> dict[str, Any]:
        """In OpenAI's chat form, without the reasoning."""
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in self.calls
        ]
        optional = {"tool_calls": calls, "tool_call_id": self.call_id}
        return {"role": self.role, "content": self.content} | {key: value for key, value in optional.items() if value}

    def without_reasoning(self) -> "Message":
        return replace(self, reasoning="", thinking="", calls=tuple(replace(call, signature="") for call in self.calls))


def _call_of(call: object) -> Call:
    match call:
        case {"id": str(call_id), "function": {"name": str(name), "arguments": str(arguments)}}:
            return Call(name, arguments, call_id)
    raise InputError("A tool call needs an id, and a function with a name and its arguments as text.")


@dataclass(frozen=True)
class ToolSpec:
    """What a model is told of a tool."""

    name: str
    tag: str
    description: str
    parameters: Mapping[str, Any]
    """A JSON schema."""

    def to_dict(self) -> dict[str, Any]:
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}

    def read(self, call: Call) -> dict[str, Any]:
        """The call's arguments by name, with their types still unchecked."""
        names = list(self.parameters["properties"])
        takes_text = len(names) == 1 and self.parameters["properties"][names[0]].get("type") == "string"
        if takes_text and call.spelling in ("tag", "fence"):
            return {names[0]: call.arguments}
        try:
            given = json.loads(call.arguments or "{}", strict=False)
        except (ValueError, RecursionError) as error:
            if call.arguments.lstrip().startswith(('{"', "{\n", "{ ")):
                raise InputError(f"The arguments are not valid JSON: {error}") from None
            given = call.arguments
        if not isinstance(given, dict):  # gpt-oss sends its code bare.
            wants_text = names and self.parameters["properties"][names[0]].get("type") == "string"
            return dict.fromkeys(names[:1], call.arguments if wants_text and not isinstance(given, str) else given)
        # Models often misname a tool's only parameter.
        return {names[0]: next(iter(given.values()))} if takes_text and len(given) == 1 else given


def estimate_tokens(texts: Iterable[str]) -> int:
    """Errs on the high side for prose: three bytes make a token in code, numbers and Chinese alike."""
    return sum(math.ceil(len(text.encode(errors="replace")) / 3) + 4 for text in texts)


def size(messages: Iterable[Message]) -> int:
    """In tokens, as estimated. Reasoning is left out, since many servers drop it."""
    return estimate_tokens(
        message.content + "".join(call.arguments for call in message.calls if call.spelling == "native")
        for message in messages
    )
