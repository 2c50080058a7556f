"""Any other architecture that Transformers runs, such as one with a sliding window or a recurrent state."""

import threading
from collections.abc import Generator

import numpy as np
import torch
import transformers

from abacist.errors import CancelledError
from abacist.models.local.engine import MAX_ROWS
from abacist.models.local.template import ChatTemplate
from abacist.models.local.torch_library import Network
from abacist.models.local.writing import Writing, common_length
from abacist.models.protocol import Finish, Piece, Request


class UnbatchedModel:
    """Serves one request at a time, and keeps the key-value cache of the last."""

    def __init__(self, network: Network, think: bool) -> None:
        self._network, self.context_tokens = network, network.context_tokens
        self._template = ChatTemplate(network.chat_template, think, network.vocabulary)
        self._cache = transformers.DynamicCache(config=network.module.config)
        self._cached: list[int] = []
        self._turn = threading.Lock()
        self._closed = False

    def generate(self, request: Request) -> Generator[Piece | Finish, None, None]:
        vocabulary = self._network.vocabulary
        with self._turn:
            prompt = vocabulary.encode_prompt(self._template.prompt(request.messages) + request.prefill)
            writing, decode = Writing(request, prompt, self.context_tokens), vocabulary.decoder()
            self._rewind(common_length(self._cached, prompt[:-1]))
            yield Piece(request.prefill)
            while not writing.done:
                token = writing.choose(self._next_logits(writing))
                writing.add(token, text := decode(token), vocabulary.ends_turn(token))
                yield Piece(text)
        yield writing.finish()

    def close(self) -> None:
        self._closed = True
        if self._turn.acquire(timeout=60):  # The interpreter must not exit in the middle of a forward pass.
            self._turn.release()

    def _rewind(self, length: int) -> None:
        if length == len(self._cached):
            return
        # A sliding window or a recurrent state can't be cut back.
        if length and all(type(layer) is transformers.DynamicLayer for layer in self._cache.layers):
            self._cache.crop(length - len(self._cached))
            del self._cached[length:]
        else:
            self._cache, self._cached = transformers.DynamicCache(config=self._network.module.config), []

    def _next_logits(self, writing: Writing) -> np.ndarray:
        while unread := writing.tokens[len(self._cached) :][:MAX_ROWS]:
            if self._closed or writing.request.cancellation.requested:
                raise CancelledError("The reply was cancelled.")
            with torch.inference_mode():
                tokens = torch.tensor([unread], device=self._network.device)
                output = self._network.module(tokens, cache=self._cache, use_cache=True, logits_to_keep=1)
            self._cached += unread
        return output.logits[0, -1].float().cpu().numpy()
