"""The embedded model on PyTorch. One thread serves every reply, in the same passes where the network allows."""

import queue
import threading
import weakref
from collections import deque
from collections.abc import Generator
from itertools import accumulate
from typing import Any

import torch
from tokenizers.decoders import DecodeStream

from abacist.errors import AbacistError, CancelledError, ModelError
from abacist.models.local.source import Source
from abacist.models.local.template import TOP_K, TOP_P, ChatTemplate, common_length, is_thinking, room_after
from abacist.models.local.torch_network import CACHED_CONTEXTS, Network
from abacist.models.protocol import Finish, Piece, Request

BATCH_TOKENS = 128
MAX_REPLIES = 48


class Reply:
    def __init__(self, request: Request, prompt: list[int], limit: int) -> None:
        self.tokens, self.read, self.done = list(prompt), 0, False
        self.cache: Any = None
        self.events: queue.SimpleQueue[Piece | Finish | AbacistError] = queue.SimpleQueue()
        self._request, self._prompt_tokens, self._limit = request, len(prompt), limit
        self._rng = torch.Generator().manual_seed(request.seed)
        self._decoder = DecodeStream(skip_special_tokens=True)
        self._text, self._logprobs = "", list[float]()

    def write(self, logits: torch.Tensor, network: Network) -> None:
        request, token = self._request, int(logits.argmax())
        if request.temperature:
            scores, best = logits.topk(TOP_K)
            weights = ((scores - scores[0]).double() / request.temperature).softmax(0)
            weights[weights.cumsum(0) - weights > (request.top_p or TOP_P)] = 0
            token = int(best[torch.multinomial(weights, 1, generator=self._rng)])
        if request.logprobs:
            self._logprobs.append(float(logits[token] - logits.logsumexp(0)))
        self.tokens.append(token)
        piece = self._decoder.step(network.tokenizer.backend_tokenizer, token) or ""
        self._text += piece
        self.events.put(Piece(piece))
        stopped = any(stop in self._text[-len(stop) - len(piece) :] for stop in request.stop)
        ended = token in network.ends or (stopped and not is_thinking(self._text))
        written = len(self.tokens) - self._prompt_tokens
        if ended or written >= self._limit:
            self.end(Finish(self._prompt_tokens, written, cut_off=not ended, logprobs=self._logprobs))

    def end(self, event: Finish | AbacistError) -> None:
        self.done = True
        self.events.put(event)


class TorchModel:
    def __init__(self, source: Source, context_tokens: int, threads: int | None, think: bool) -> None:
        if threads:
            torch.set_num_threads(threads)
        self._network = network = Network(source, context_tokens)
        self.context_tokens = min(context_tokens, getattr(network.module.config, "max_position_embeddings", 2**31))
        template = network.tokenizer.get_chat_template() if network.tokenizer.chat_template else None
        self._template = ChatTemplate(template, think, network)
        self._inbox: queue.SimpleQueue[Reply | None] = queue.SimpleQueue()
        thread = threading.Thread(target=_serve, args=(network, self._inbox, self.context_tokens), daemon=True)
        thread.start()
        self._lock = threading.Lock()
        self._stop = weakref.finalize(self, _stop, self._inbox, thread)

    def generate(self, request: Request) -> Generator[Piece | Finish, None, None]:
        with self._lock:
            if not self._stop.alive:
                raise CancelledError("The model was closed.")
            text = self._template.prompt(request.messages) + request.prefill
            prompt = self._network.tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False)
            reply = Reply(request, prompt, min(request.max_tokens, room_after(prompt, self.context_tokens)))
            self._inbox.put(reply)
        try:
            with request.cancellation.calling(lambda: reply.end(CancelledError("The reply was cancelled."))):
                yield Piece(request.prefill)
                while isinstance(event := reply.events.get(), Piece):
                    yield event
        finally:
            reply.done = True
        if isinstance(event, AbacistError):
            raise event
        yield event

    def close(self) -> None:
        with self._lock:
            self._stop()


def _stop(inbox: queue.SimpleQueue[Reply | None], thread: threading.Thread) -> None:
    inbox.put(None)
    thread.join()  # The interpreter must not exit in the middle of a pass.


@torch.inference_mode()
def _serve(network: Network, inbox: queue.SimpleQueue[Reply | None], context_tokens: int) -> None:
    replies, finished = list[Reply](), deque[Reply]()
    while True:
        while not replies or not inbox.empty():
            if (reply := inbox.get()) is None:
                for reply in replies:
                    reply.end(CancelledError("The model was closed."))
                return
            replies.append(reply)
        finished += [reply for reply in replies if reply.done and reply.read]
        while sum(reply.read for reply in finished) > context_tokens:
            finished.popleft()
        replies = [reply for reply in replies if not reply.done]
        totals = accumulate(len(reply.tokens) for reply in replies[:MAX_REPLIES])
        active = replies[: sum(total <= (CACHED_CONTEXTS - 1) * context_tokens for total in totals)]
        try:
            _pass(network, active, finished)
        except Exception as error:  # Whatever it was, the callers must hear of it rather than wait for ever.
            for reply in active:
                reply.read = 0
                reply.end(ModelError(f"The model failed: {error!r}"))


def _pass(network: Network, active: list[Reply], finished: deque[Reply]) -> None:
    """A token for each reply being written, then prompts. A prompt waits for those before, to reuse what they read."""
    plan = {reply: reply.tokens[-1:] for reply in active if reply.read and reply.read == len(reply.tokens) - 1}
    for reply in [each for each in active if each not in plan]:
        if reply.cache is None:
            _reuse(network, reply, active, finished)
        plan[reply] = reply.tokens[reply.read :][:BATCH_TOKENS]
        if sum(map(len, plan.values())) >= BATCH_TOKENS:
            break
    logits = network.forward([(new, reply.cache) for reply, new in plan.items()]) if plan else ()
    for (reply, new), row in zip(plan.items(), logits, strict=True):
        reply.read += len(new)
        if reply.read == len(reply.tokens):
            reply.write(row, network)


def _reuse(network: Network, reply: Reply, active: list[Reply], finished: deque[Reply]) -> None:
    shared = {each: min(each.read, common_length(each.tokens, reply.tokens[:-1])) for each in [*active, *finished]}
    best = max(shared, key=shared.__getitem__)
    if best in finished and shared[best] == best.read:  # Its next round.
        finished.remove(best)
        reply.read, reply.cache = best.read, best.cache
    elif shared[best] and network.can_rewind:
        reply.read, reply.cache = shared[best], network.start_of(best.cache, shared[best])
    else:
        reply.cache = network.new_cache()
