"""One question, and what every attempt at it shares: the model, the clock and the bill."""

import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from abacist.agent.context import Context
from abacist.agent.multiple_choice import listed_choices
from abacist.agent.prepare import Briefing
from abacist.agent.scorers import logprob
from abacist.agent.steps import Delta, Step, Usage
from abacist.agent.transcript import Transcript
from abacist.cancellation import Cancellation
from abacist.models import Message, Request, ToolSpec
from abacist.models.replies import Reply
from abacist.models.tags import spell


@dataclass
class Task:
    question: str
    briefing: Briefing
    context: Context
    cancellation: Cancellation
    _started: float = field(default_factory=time.monotonic)
    _calls: list[Usage] = field(default_factory=list)

    @cached_property
    def choices(self) -> list[str]:
        return listed_choices(self.question)

    @property
    def seconds_left(self) -> float:
        return self._started + self.context.settings.max_seconds - time.monotonic()

    @property
    def usage(self) -> Usage:
        return sum(self._calls, Usage())

    def spelled(self, messages: Sequence[Message], keep_native: bool = True) -> tuple[Message, ...]:
        return tuple(spell(messages, lambda text: self.context.prompts.render("result", text=text), keep_native))

    def generate(
        self, transcript: Transcript, tools: Sequence[ToolSpec], sample: int, tokens: int, seconds: float
    ) -> Generator[Step, None, Reply]:
        """Stream one reply. Sample 0 takes the likeliest words."""
        settings = self.context.settings
        request = Request(
            messages=(),
            max_tokens=tokens,
            prefill=transcript.prefill,
            logprobs=self.context.scorer is logprob and settings.strategy != "single",
            shared=len(transcript.preamble),
            tools=tools if transcript.native else (),
            cancellation=self.cancellation,
            **settings.sampling(sample),
        )
        caller = self.context.model.caller()
        for event in caller.reply(request, seconds, tools, lambda room: self.spelled(transcript.fit(room).messages)):
            if not isinstance(event, Reply):
                yield Delta(event.text, event.part)
        assert isinstance(event, Reply)
        self._calls.append(Usage.of(event.finish))
        return event
