"""One question, and what every attempt at it shares: the model, the clock and the bill."""

import time
import unicodedata
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from abacist.agent.context import Context
from abacist.agent.multiple_choice import listed_choices
from abacist.agent.prepare import Briefing
from abacist.agent.scorers import logprob
from abacist.agent.steps import Delta, Step, Usage
from abacist.agent.transcript import Transcript
from abacist.cancellation import Cancellation
from abacist.models import Message, Request, ToolSpec
from abacist.models.replies import Reply
from abacist.models.tags import opening_tag, spell

Way = Literal["code", "words"]
"""`code` has examples and templates. `words` has neither: it is the model's own reasoning, as in text mode."""

_MATHS_SCRIPTS = {"GREEK", "MATHEMATICAL", "DOUBLE-STRUCK", "FULLWIDTH", "MICRO", "SUPERSCRIPT", "MODIFIER", "SCRIPT"}


@dataclass
class Task:
    question: str
    briefing: Briefing
    context: Context
    cancellation: Cancellation
    way: Way = "code"
    first_sample: int = 0
    """Above 0 for a retry, since sample 0 would bring the same words again."""
    _started: float = field(default_factory=time.monotonic)
    _calls: list[Usage] = field(default_factory=list)

    @cached_property
    def choices(self) -> list[str]:
        return listed_choices(self.question)

    @cached_property
    def language(self) -> str | None:
        """`chinese`, `other`, or None if it could be English. A small model needs telling."""
        letters = (each for each in set(self.question) if each.isalpha() and not each.isascii())
        scripts = {unicodedata.name(letter, "?").split()[0] for letter in letters} - _MATHS_SCRIPTS
        return "chinese" if scripts == {"CJK"} else "other" if scripts else None

    @property
    def begins_with_code(self) -> bool:
        """Left to reason about a table, a model works on the few rows that it was shown."""
        return self.way == "words" and bool(self.briefing.tables) and self.briefing.choice in (None, "code")

    @property
    def seconds_left(self) -> float:
        return self._started + self.context.settings.max_seconds - time.monotonic()

    @property
    def usage(self) -> Usage:
        return sum(self._calls, Usage())

    def prompt(self, name: str, **values: object) -> str:
        """A prompt that comes after the question. It is in English, which would draw the reply into English."""
        prompts = self.context.prompts
        text = prompts.render(name, mode=self.context.settings.mode, **values)
        return f"{text}\n{prompts.render('language', language=self.language)}".strip()

    def spelled(self, messages: Sequence[Message], keep_native: bool = True) -> tuple[Message, ...]:
        return tuple(spell(messages, lambda text: self.prompt("result", text=text), keep_native))

    def _call_is_due(self, transcript: Transcript) -> bool:
        """With no example to follow, or with a table, a model boxes what it imagines that its code prints."""
        if transcript.prefill.startswith(tuple(map(opening_tag, self.briefing.specs))):
            return True
        return not transcript.work and (self.way == "words" or bool(self.briefing.tables))

    def generate(
        self, transcript: Transcript, tools: Sequence[ToolSpec], sample: int, tokens: int, seconds: float
    ) -> Generator[Step, None, Reply]:
        """Stream one reply. Sample 0 takes the likeliest words."""
        settings = self.context.settings
        request = Request(
            messages=(),
            max_tokens=tokens,
            prefill=transcript.prefill,
            call_is_due=self._call_is_due(transcript),
            logprobs=self.context.scorer is logprob and self.context.strategy not in ("single", "crosscheck"),
            shared=len(transcript.preamble),
            tools=tools if transcript.native else (),
            cancellation=self.cancellation,
            **settings.sampling(self.first_sample + sample),
        )
        caller = self.context.model.caller()
        for event in caller.reply(request, seconds, tools, lambda room: self.spelled(transcript.fit(room).messages)):
            if not isinstance(event, Reply):
                yield Delta(event.text, event.part)
        assert isinstance(event, Reply)
        self._calls.append(Usage.of(event.finish))
        return event
