"""The messages that the model sees, and how they are shortened to fit its context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from abacist.models.messages import Message, size

OLD_TURN_CHARACTERS = 400


def cut_middle(text: str, limit: int) -> str:
    """Keep both ends: output starts with what it is and ends with the result or the error."""
    if len(text) <= limit:
        return text
    keep = max(limit - 40, 2) // 2
    return f"{text[:keep]}\n[… {len(text) - 2 * keep} characters cut …]\n{text[-keep:]}"


@dataclass(frozen=True)
class Transcript:
    preamble: tuple[Message, ...]
    """The system prompt and the examples."""
    history: tuple[Message, ...]
    question: Message
    work: tuple[Message, ...] = ()
    prefill: str = ""
    """How the next reply should begin."""
    instructions: tuple[str, ...] = ()
    """The caller's own system messages, which the preamble ends with."""
    native: bool = False
    """Whether the prompts were written for tools that are offered natively."""
    question_in_full: Message | None = None
    """With the description of the files, where `question` leaves that to a turn that may have to be cut."""

    @property
    def messages(self) -> tuple[Message, ...]:
        return (*self.preamble, *self.history, self.question, *self.work)

    def add(self, message: Message) -> "Transcript":
        if not (message.content or message.calls or message.role == "tool"):
            return replace(self, prefill="")
        return replace(self, work=(*self.work, message), prefill="")

    def fit(self, tokens: int) -> "Transcript":
        """The fullest version within the limit, or else the shortest. The question is never cut."""
        version = self
        for version in self._ever_shorter():
            if size(version.messages) <= tokens:
                break
        return version

    def _ever_shorter(self) -> Iterator["Transcript"]:
        yield self
        latest = _reply_starts(self.work)[-1]
        question, work = self.question_in_full or self.question, _cut(self.work[:latest]) + self.work[latest:]
        yield (short := replace(self, history=_cut(self.history), question=question, work=work))
        while short.history:
            # A quarter at a time, so that the model's cache of the rest stays good for several turns.
            kept = short.history[len(short.history) // 4 + 1 :]
            start = next((index for index, message in enumerate(kept) if message.role == "user"), len(kept))
            yield (short := replace(short, history=kept[start:]))
        while len(starts := _reply_starts(short.work)) > 1:
            yield (short := replace(short, work=short.work[starts[1] :]))
        yield (short := replace(short, preamble=short.preamble[:1]))
        yield replace(short, work=_cut(short.work))


def _reply_starts(work: Sequence[Message]) -> list[int]:
    """Work is dropped only between replies, so that no result loses its call."""
    return [index for index, message in enumerate(work) if message.role == "assistant"] or [0]


def _cut(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    return tuple(replace(message, content=cut_middle(message.content, OLD_TURN_CHARACTERS)) for message in messages)
