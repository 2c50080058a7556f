"""What the agent needs of a language model."""

import math
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from abacist.cancellation import Cancellation
from abacist.errors import InputError


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str

    @classmethod
    def of(cls, message: "Message | Mapping[str, Any]") -> "Message":
        match message:
            case Message():
                return message
            case {"role": "system" | "user" | "assistant" as role, "content": str(content)}:
                return cls(role, content)
        raise InputError("A message needs a role (system, user or assistant) and text as its content.")


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    """If the last is the assistant's, the model goes on with that turn."""
    max_tokens: int
    stop: Sequence[str] = ()
    """Most needed first, since a model may honour only a few. The reply may keep or drop the one that fired."""
    prefill: str = ""
    """Words to begin the reply with, for a model that can be made to. It yields them as its own."""
    temperature: float = 0.0
    seed: int = 0
    logprobs: bool = False
    shared: int = 0
    """How many leading messages are the same for every question, and so worth caching."""
    cancellation: Cancellation = field(default_factory=Cancellation)


@dataclass(frozen=True)
class Piece:
    text: str
    thinking: bool = False


@dataclass(frozen=True)
class Finish:
    prompt_tokens: int
    completion_tokens: int
    cut_off: bool = False
    """Whether the reply ended for lack of tokens."""
    logprobs: Sequence[float] = ()


class Model(Protocol):
    context_tokens: int

    def generate(self, request: Request) -> Generator[Piece | Finish, None, None]:
        """Yield the reply in pieces, then a `Finish`. Safe from many threads; closing it stops the model."""

    def close(self) -> None: ...


def trial(model: Model) -> dict[str, str]:
    """Have the model say a little, to see that it can."""
    for _ in model.generate(Request([Message("user", "Say yes.")], max_tokens=16)):
        pass
    return {"state": "answers", "context": f"{model.context_tokens:,} tokens"}


def estimate_tokens(texts: Iterable[str]) -> int:
    """Errs on the high side for prose: three bytes make a token in code, numbers and Chinese alike."""
    return sum(math.ceil(len(text.encode(errors="replace")) / 3) + 4 for text in texts)
