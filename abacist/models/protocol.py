"""What the agent needs of a language model."""

from collections.abc import Collection, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from abacist.cancellation import Cancellation
from abacist.errors import ModelError
from abacist.models.messages import Call, Message, ToolSpec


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
    top_p: float | None = None
    seed: int = 0
    logprobs: bool = False
    shared: int = 0
    """How many leading messages are the same for every question, and so worth caching."""
    tools: Sequence[ToolSpec] = ()
    """Only for a model whose `native_tools` is true."""
    schema: Mapping[str, Any] | None = None
    """A JSON schema to hold the reply to, for a model that can be. Whoever asks still validates the reply."""
    call_is_due: bool = False
    """Whether code in a fence is meant to run, even if the reply goes on to an answer."""
    unasked: Collection[str] = ()
    """Which of `max_tokens` and `temperature` the user didn't choose, so that a model may keep its own default."""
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
    calls: Sequence[Call] = ()
    """Those that were made natively, not in the text."""
    reasoning: str = ""
    """Comes back in the reply's `Message` until the question is answered."""
    reasoning_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None


class Model(Protocol):
    """One that takes tools natively also has `native_tools = True`. Any other sees only text, with calls in tags."""

    context_tokens: int

    def generate(self, request: Request) -> Generator[Piece | Finish, None, None]:
        """Yield the reply in pieces, then a `Finish`. Safe from many threads; closing it stops the model."""

    def close(self) -> None: ...


class ToolsRefusedError(ModelError):
    """The model can't take tools natively after all. The request can be made again in tags."""


def trial(model: Model) -> dict[str, str]:
    """Have the model say a little, to see that it can."""
    for _ in model.generate(Request([Message("user", "Say yes.")], max_tokens=16, unasked=["temperature"])):
        pass
    return {"state": "answers", "context": f"{model.context_tokens:,} tokens"}
