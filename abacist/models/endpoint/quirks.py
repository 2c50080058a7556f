"""Learn a server's ways from its refusals, not from a list of models, and write requests to suit."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from abacist.models.endpoint.chat import CONTINUATION
from abacist.models.endpoint.refusals import RefusalError
from abacist.models.messages import Message
from abacist.models.protocol import Request

# A request can do without these. The name of one that was refused is a quirk, as are the constants below.
OPTIONAL = (
    *("max_tokens", "max_completion_tokens", "max_output_tokens", "stop", "temperature", "top_p", "seed"),
    *("stream_options", "stream", "reasoning_effort", "reasoning", "include", "store", *CONTINUATION),
)
NO_TOOLS, NO_SYSTEM_ROLE, NO_REASONING_BACK = "no tools", "no system role", "no reasoning back"
NO_USER_AFTER_TOOL, NEEDS_LIMIT = "no user after a tool", "needs a limit"

_REFUSES = "support|requir|unknown|unrecogni|unexpected|not permitted|not allowed|not enabled|disabled|invalid"


def find_quirk(refusal: RefusalError, request: Request, sent: Collection[str]) -> str | None:
    """What the request that was refused should do without. llama.cpp refuses with a 500, and OpenRouter a 404."""
    if refusal.status not in (200, 400, 404, 422, 500, 501) or refusal.is_overflow or "tool_use_failed" in refusal.text:
        return None
    if request.schema and refusal.says("response.format|schema|grammar"):  # The next schema may well be taken.
        return None
    roles = [message.role for message in request.messages]
    if refusal.param in OPTIONAL and refusal.param in sent:
        return refusal.param
    if "system" in roles and refusal.says(r"system\W+(?:role|message|prompt)|role\W+system|developer instr|alternate"):
        return NO_SYSTEM_ROLE
    if "tool" in roles and refusal.says(r"user\W+after role\W+tool"):
        return NO_USER_AFTER_TOOL
    if any(message.reasoning for message in request.messages) and refusal.says(r"reasoning(?!.effort)|'rs_|thinking"):
        return NO_REASONING_BACK
    is_about_tools = refusal.says("tool|function.call|reasoning_content") and not refusal.says("parsing tool call")
    if (request.tools or "tool" in roles) and is_about_tools and refusal.says(f"{_REFUSES}|must be|^tool"):
        return NO_TOOLS
    if refusal.status not in (400, 422):
        return None
    if named := next((name for name in OPTIONAL if name in sent and refusal.says(rf"\b{name}\b")), None):
        return named
    if refusal.says(r"max_\w*tokens") and refusal.says("requir|missing"):
        return NEEDS_LIMIT
    # A server that won't go on with an assistant's turn says so in its own words.
    return "continue_final_message" if "continue_final_message" in sent else None


def suited_messages(messages: Sequence[Message], quirks: Collection[str]) -> list[Message]:
    suited: list[Message] = []
    for message in messages:
        message = replace(message, reasoning="") if NO_REASONING_BACK in quirks else message
        last = suited[-1] if suited and message.role == "user" else message
        if last.role == "system" and NO_SYSTEM_ROLE in quirks and last is not message:
            suited[-1] = Message("user", f"{last.content}\n\n{message.content}")
        elif last.role == "tool" and NO_USER_AFTER_TOOL in quirks and last is not message:
            suited[-1] = replace(last, content=f"{last.content}\n\n{message.content}")
        else:
            suited.append(message)
    return suited


def suited_body(body: dict[str, Any], quirks: Collection[str]) -> dict[str, Any]:
    if "max_tokens" in quirks:
        body = body | {"max_completion_tokens": body.get("max_tokens")}
    return {name: value for name, value in body.items() if value is not None and name not in quirks}
