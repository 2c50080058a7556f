"""What the Chat and Responses APIs have in common."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from typing import Any, ClassVar

from abacist.models.messages import Call, estimate_tokens, size
from abacist.models.protocol import Finish, Piece, Request


class IncompleteError(Exception):
    """The reply was filtered, aborted or never begun. The message finishes a sentence about the endpoint."""


class Exchange(ABC):
    """One request in an API's own form, and its reply as that is gathered."""

    route: ClassVar[str]
    limit: ClassVar[str]
    """The parameter for the most tokens."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.written: list[str] = []
        self.logprobs: list[float] = []

    @abstractmethod
    def body(self, quirks: Collection[str], reasoning_effort: str | None) -> dict[str, Any]:
        """The parameters that are particular to this API."""

    @abstractmethod
    def read(self, event: dict[str, Any]) -> Iterator[Piece]:
        """Take in one event of a stream, or a whole reply."""

    @abstractmethod
    def finish(self) -> Finish: ...

    @property
    def _format(self) -> dict[str, Any]:
        """Not strict, since OpenAI would then refuse any schema that has an optional field."""
        return {"name": "reply", "schema": self.request.schema, "strict": False}

    def _finish(self, usage: dict[str, Any], cut_off: bool, calls: list[Call], reasoning: object) -> Finish:
        # A turn that the model was asked to go on with may have been finished already.
        if not ("".join(self.written).strip() or calls or cut_off or self.request.messages[-1].role == "assistant"):
            raise IncompleteError("sent an empty reply")
        read = usage.get("prompt_tokens_details") or usage.get("input_tokens_details") or {}
        wrote = usage.get("completion_tokens_details") or usage.get("output_tokens_details") or {}
        estimate = estimate_tokens(["".join([*self.written, *(call.arguments for call in calls)])])
        return Finish(
            prompt_tokens=int(usage.get("prompt_tokens") or usage.get("input_tokens") or size(self.request.messages)),
            completion_tokens=int(usage.get("completion_tokens") or usage.get("output_tokens") or estimate),
            cut_off=cut_off,
            logprobs=self.logprobs,
            calls=calls,
            reasoning=json.dumps({self.route: reasoning}) if reasoning else "",
            reasoning_tokens=int(wrote.get("reasoning_tokens") or 0),
            cached_tokens=int(read.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0),
            cost=cost if isinstance(cost := usage.get("cost"), int | float) else None,
        )

    def _reasoning_in(self, stored: str) -> Any:
        return json.loads(stored or "{}").get(self.route)

    def _piece(self, text: object, thinking: bool = False) -> Iterator[Piece]:
        if text and isinstance(text, str):
            self.written.append(text)
            yield Piece(text, thinking)


def as_object(arguments: str) -> str:
    """Servers parse the arguments of earlier calls, and refuse any that aren't a JSON object."""
    try:
        if isinstance(json.loads(arguments), dict):
            return arguments
    except (ValueError, RecursionError):
        pass
    return json.dumps({"code": arguments} if arguments else {})
