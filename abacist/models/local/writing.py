"""One reply in the making, whatever engine gives the logits: choosing each token, and knowing when to stop."""

from collections.abc import Sequence

import numpy as np

from abacist.errors import ContextOverflowError
from abacist.models.protocol import Finish, Request

TOP_K = 40
TOP_P = 0.95
MIN_ROOM = 16


class Writing:
    def __init__(self, request: Request, prompt: Sequence[int], context_tokens: int) -> None:
        if len(prompt) + MIN_ROOM > context_tokens:
            raise ContextOverflowError(
                f"The conversation has {len(prompt):,} tokens, and the context holds {context_tokens:,}. "
                "Shorten the question, or raise --context-tokens."
            )
        self.request = request
        self.tokens = list(prompt)
        self.done = False
        self._prompt_tokens = len(prompt)
        self._limit = min(len(prompt) + request.max_tokens, context_tokens)
        self._random = np.random.default_rng(request.seed)
        self._logprobs: list[float] = []
        self._tail = ""
        self._thinking = self._cut_off = False

    @property
    def room(self) -> int:
        return self._limit - len(self.tokens)

    def choose(self, logits: np.ndarray) -> int:
        token = self._sample(logits) if self.request.temperature else int(logits.argmax())
        if self.request.logprobs:
            shifted = logits - logits.max()
            self._logprobs.append(float(shifted[token] - np.log(np.exp(shifted).sum())))
        return token

    def add(self, token: int, text: str, ends_turn: bool) -> None:
        self.tokens.append(token)
        self._tail = self._tail[-64:] + text
        if "think>" in self._tail:
            self._thinking = not self._tail[: self._tail.rindex("think>")].endswith("/")
            self._tail = ""
        stopped = ends_turn or (not self._thinking and any(stop in self._tail for stop in self.request.stop))
        self._cut_off = not stopped and self.room <= 0
        self.done = stopped or self._cut_off

    def finish(self) -> Finish:
        return Finish(self._prompt_tokens, len(self.tokens) - self._prompt_tokens, self._cut_off, self._logprobs)

    def _sample(self, logits: np.ndarray) -> int:
        best = np.argpartition(logits, -TOP_K)[-TOP_K:]
        best = best[np.argsort(-logits[best])]
        weights = np.exp((logits[best].astype(np.float64) - logits[best[0]]) / self.request.temperature)
        weights[np.cumsum(weights) - weights > TOP_P * weights.sum()] = 0
        return int(self._random.choice(best, p=weights / weights.sum()))


def common_length(a: Sequence[int], b: Sequence[int]) -> int:
    return next((index for index, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
