"""One call of any model: within its context and the time, until it is cancelled, and read into a `Reply`."""

import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from abacist.cancellation import Cancellation
from abacist.errors import ContextOverflowError
from abacist.models import tags
from abacist.models.messages import Message, ToolSpec, estimate_tokens, size
from abacist.models.protocol import Finish, Model, Piece, Request
from abacist.models.replies import Fragment, LiveReply, Reply, read_reply
from abacist.models.thinking import CLOSING, closes_unopened
from abacist.threads import Relay

MIN_REPLY_TOKENS = 128
ROOMY_REPLY_TOKENS = 1024
"""On an overflow the reply shrinks to this before any history goes."""
_MOST_CHARACTERS_A_TOKEN = 8

Fit = Callable[[int], Sequence[Message]]
"""Gives the fullest conversation within so many tokens, or else the shortest."""


class Caller:
    """There is one for each model, and it remembers what that model's replies have shown."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._most_in_all: float = math.inf
        self._most_in_prompt: float = math.inf
        self._thinks = self._thinks_unopened = False

    @property
    def native_tools(self) -> bool:
        return getattr(self.model, "native_tools", False)

    def reply(
        self, request: Request, seconds: float, tools: Sequence[ToolSpec] = (), fit: Fit | None = None
    ) -> Iterator[Fragment | Reply]:
        """Fragments as they are written, and last the reply. `tools` are those that it may call, natively or not."""
        deadline, fit = time.monotonic() + seconds, fit or (lambda _: request.messages)
        # A stop string can fire inside the thinking, so a model that thinks gets none.
        stop = () if request.tools or self._thinks else tags.stop_strings(tools)
        reply = yield from self._within_context(replace(request, stop=stop), tools, fit, deadline)
        if stop and reply.message.thinking and not (reply.cut_off or reply.message.content or reply.message.calls):
            spent = reply.finish
            reply = yield from self._within_context(request, tools, fit, deadline)
            read, written = reply.finish.prompt_tokens, reply.finish.completion_tokens
            totals = {
                "prompt_tokens": read + spent.prompt_tokens,
                "completion_tokens": written + spent.completion_tokens,
            }
            reply = replace(reply, finish=replace(reply.finish, **totals))  # type: ignore[arg-type]
        yield reply

    def _within_context(
        self, wanted: Request, tools: Sequence[ToolSpec], fit: Fit, deadline: float
    ) -> Generator[Fragment, None, Reply]:
        in_all, in_prompt = self._most_in_all, self._most_in_prompt
        while True:
            context = self.model.context_tokens
            messages = fit(int(min(context - min(wanted.max_tokens, context // 4), in_prompt)))
            free = max(int(min(context, in_all)) - size(messages), MIN_REPLY_TOKENS)
            request = replace(wanted, messages=messages, max_tokens=min(wanted.max_tokens, free))
            if in_all < math.inf:  # The model's own limit has proved too large.
                request = replace(request, unasked=[name for name in wanted.unasked if name != "max_tokens"])
            try:
                reply = yield from self._stream(request, tools, deadline, wanted.max_tokens)
            except ContextOverflowError:
                if self.model.context_tokens < context:  # The model has learnt its real size.
                    continue
                shorter = size(messages) * 2 // 3
                can_shorten = size(fit(shorter)) < size(messages)
                floor = ROOMY_REPLY_TOKENS if can_shorten else MIN_REPLY_TOKENS
                if request.max_tokens > floor:  # Some servers count the room for the reply too.
                    in_all = size(messages) + max(request.max_tokens // 4, floor)
                elif can_shorten:
                    in_prompt, in_all = shorter, size(fit(shorter)) + request.max_tokens
                else:
                    raise
                continue
            # What worked is kept, unless it is so little that one long question would cramp all the later ones.
            if in_all >= 2 * ROOMY_REPLY_TOKENS:
                self._most_in_all, self._most_in_prompt = in_all, in_prompt
            return reply

    def _stream(
        self, request: Request, tools: Sequence[ToolSpec], deadline: float, budget: int
    ) -> Generator[Fragment, None, Reply]:
        """The reply ends early at the deadline, far past its budget, in a loop, or at an invented result."""
        live, thoughts, characters, finish, overran = LiveReply(tools), [], 0, None, False
        with closing(self._events(request, deadline)) as events:
            for event in events:
                if isinstance(event, Finish):
                    finish = event
                    continue
                characters += len(event.text)
                if event.thinking:
                    thoughts.append(event.text)
                yield from [Fragment(event.text, "thinking")] if event.thinking else live.add(event.text)
                # What looks like an invented result may yet turn out to be thinking.
                overran = live.overran and not (request.tools or self._thinks_unopened)
                if (
                    overran
                    or live.is_looping
                    or characters > max(budget, ROOMY_REPLY_TOKENS) * _MOST_CHARACTERS_A_TOKEN
                ):
                    break
        text, thought = live.text, "".join(thoughts)
        is_silent = not finish and not characters
        finish = finish or Finish(size(request.messages), estimate_tokens([thought + text]), cut_off=not overran)
        if self._thinks_unopened and finish.cut_off and not CLOSING.search(text):
            text, thought = "", thought + text
        reply = read_reply(text, tools, finish, thought, request.call_is_due)
        reply = replace(reply, prompt=request.messages, is_silent=is_silent)
        self._thinks |= bool(reply.message.thinking)
        self._thinks_unopened |= bool(reply.message.thinking) and closes_unopened(text)
        yield from live.rest(reply)
        return reply

    def _events(self, request: Request, deadline: float) -> Generator[Piece | Finish, None, None]:
        """The model is stopped as soon as nobody listens."""
        own = Cancellation()

        def generate() -> Iterator[Piece | Finish]:
            with closing(self.model.generate(replace(request, cancellation=own))) as events:
                for event in events:
                    own.check()
                    yield event

        request.cancellation.check()
        try:
            with request.cancellation.calling(own.request):
                yield from Relay(generate).follow(request.cancellation, deadline - time.monotonic())
        finally:
            own.request()
