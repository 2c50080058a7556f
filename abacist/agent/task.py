"""One question, and what every attempt at it shares: the model, the clock and the bill."""

import queue
import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property

from abacist.agent.briefing import Briefing
from abacist.agent.multiple_choice import listed_choices
from abacist.agent.replies import LiveReply, Reply, read_reply
from abacist.agent.scorers import Scorer, logprob
from abacist.agent.settings import AgentSettings
from abacist.agent.steps import Delta, Step, Usage
from abacist.agent.transcript import Transcript, size
from abacist.cancellation import Cancellation
from abacist.errors import ContextOverflowError
from abacist.models.protocol import Finish, Model, Piece, Request, estimate_tokens
from abacist.prompts import Prompts

SAMPLING_TEMPERATURE = 0.7
MIN_REPLY_TOKENS = 128


@dataclass
class Task:
    question: str
    briefing: Briefing
    model: Model
    settings: AgentSettings
    prompts: Prompts
    scorer: Scorer
    max_tokens: int
    cancellation: Cancellation
    _started: float = field(default_factory=time.monotonic)
    _calls: list[Usage] = field(default_factory=list)

    @cached_property
    def choices(self) -> list[str]:
        return listed_choices(self.question)

    @property
    def seconds_left(self) -> float:
        return self._started + self.settings.max_seconds - time.monotonic()

    @property
    def usage(self) -> Usage:
        return sum(self._calls, Usage())

    def generate(
        self, transcript: Transcript, tags: Iterable[str], sample: int, tokens: int, seconds: float
    ) -> Generator[Step, None, tuple[Reply, Finish]]:
        """Stream one reply, shortening the transcript for as long as the model finds it too long."""
        tags, context = tuple(tags), self.model.context_tokens
        room = context - min(tokens, context // 4)
        while True:
            request = self._request(transcript.fit(room), tags, sample, tokens)
            try:
                return (yield from self._stream(request, tags, seconds))
            except ContextOverflowError:
                # Some servers count the room for the reply too, so both shrink.
                room, tokens = size(request.messages) * 2 // 3, max(request.max_tokens // 4, MIN_REPLY_TOKENS)
                if tokens >= request.max_tokens and transcript.fit(room).messages == request.messages:
                    raise

    def _request(self, transcript: Transcript, tags: Sequence[str], sample: int, tokens: int) -> Request:
        free = self.model.context_tokens - size(transcript.messages)
        stop = ["</CODE>", "</code>", "```output", "<RESULT>", *(f"</{tag}>" for tag in tags if tag != "CODE")]
        temperature = SAMPLING_TEMPERATURE if sample else 0.0
        return Request(
            messages=transcript.messages,
            max_tokens=min(tokens, max(free, MIN_REPLY_TOKENS)),
            prefill=transcript.lead,
            stop=stop if tags else (),
            temperature=temperature if self.settings.temperature is None else self.settings.temperature,
            seed=self.settings.seed + sample,
            logprobs=self.scorer is logprob and self.settings.strategy != "single",
            shared=len(transcript.preamble),
        )

    def _stream(
        self, request: Request, tags: Sequence[str], seconds: float
    ) -> Generator[Step, None, tuple[Reply, Finish]]:
        """The reply ends early after `seconds`, or where the model starts to invent a result."""
        live, thinking, finish = LiveReply(tags), [], None
        with closing(self._listen(request, time.monotonic() + seconds)) as events:
            for event in events:
                if isinstance(event, Finish):
                    finish = event
                elif event.thinking:
                    thinking.append(event.text)
                    yield Delta(event.text, "thinking")
                else:
                    yield from live.add(event.text)
                    if live.overran:
                        break
        written = estimate_tokens(["".join(thinking), live.text])
        finish = finish or Finish(size(request.messages), written, cut_off=not live.overran)
        self._calls.append(Usage(finish.prompt_tokens, finish.completion_tokens, 1))
        reply = read_reply(f"{''.join(thinking)}</think>{live.text}" if thinking else live.text, tags)
        yield from live.rest(reply)
        return reply, finish

    def _listen(self, request: Request, deadline: float) -> Generator[Piece | Finish, None, None]:
        """The model has a thread of its own, so that a silent one can't hold up a deadline or a cancellation."""
        events: queue.SimpleQueue[Piece | Finish | Exception | None] = queue.SimpleQueue()
        try:
            with self.cancellation.calling(lambda: events.put(None)):
                threading.Thread(target=_relay, args=(self.model, request, events), daemon=True).start()
                yield from _until(deadline, events)
        finally:
            request.cancellation.request()
        self.cancellation.check()


def _relay(model: Model, request: Request, events: queue.SimpleQueue) -> None:
    try:
        with closing(model.generate(request)) as reply:
            for event in reply:
                request.cancellation.check()
                events.put(event)
    except Exception as error:
        events.put(error)
    events.put(None)


def _until(deadline: float, events: queue.SimpleQueue) -> Iterator[Piece | Finish]:
    while (left := deadline - time.monotonic()) > 0:
        try:
            event = events.get(timeout=min(left, threading.TIMEOUT_MAX))
        except queue.Empty:
            return
        if event is None:
            return
        if isinstance(event, Exception):
            raise event
        yield event
