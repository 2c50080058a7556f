"""The embedded model on llama.cpp's server."""

import threading
from collections.abc import Generator
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

from abacist.errors import CancelledError, ModelError
from abacist.models.local.llama_server import LlamaServer
from abacist.models.local.slots import Slots
from abacist.models.local.source import fingerprint
from abacist.models.local.template import TOP_K, TOP_P, ChatTemplate, common_length, is_thinking, room_after
from abacist.models.protocol import Finish, Piece, Request

SLOTS = 16
BATCH_TOKENS = 128
CACHE_CONTEXTS = 1.5  # The cache is larger than one context, so that eight questions fit with their instructions.
STRETCH = 256  # A reply takes room in the cache for this many tokens at a time, since most end long before their limit.


class LlamaModel:
    def __init__(self, weights: Path, context_tokens: int, threads: int, think: bool) -> None:
        self._weights, self._lock, self._closed = weights, threading.Lock(), False
        cells = int(context_tokens * CACHE_CONTEXTS)
        self._options = {"n_ctx": cells, "n_parallel": SLOTS, "kv_unified": True, "use_jinja": False}
        self._options |= {"n_batch": BATCH_TOKENS, "n_ubatch": BATCH_TOKENS}
        self._options |= {"cpuparams.n_threads": threads, "cpuparams_batch.n_threads": threads}
        self._start()
        facts = self.server.call("/props")
        self.context_tokens = min(context_tokens, facts["default_generation_settings"]["n_ctx"])
        self.bos, self.eos = facts["bos_token"], facts["eos_token"]
        self._adds_bos = self.bos and self.bos in self._pieces("", add_special=True)
        self._template = ChatTemplate(facts["chat_template"], think, self)

    def generate(self, request: Request) -> Generator[Piece | Finish, None, None]:
        with self._lock:
            if not self._closed and not self.server.is_running:
                self.server.close()
                self._start()
        try:
            yield from self._reply(request)
        except ModelError:
            if self._closed:
                raise CancelledError("The model was closed.") from None
            raise

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.server.close()

    def encode(self, text: str) -> list[int]:
        lacks_bos = self._adds_bos and not text.startswith(self.bos)
        return self.server.call("/tokenize", {"content": self.bos + text if lacks_bos else text})["tokens"]

    def controls(self, text: str) -> set[str]:
        unlike = set(self._pieces(text)) - set(self._pieces(text, parse_special=False))
        return {piece for piece in unlike if self._pieces(piece) != self._pieces(piece, parse_special=False)}

    def _pieces(self, text: str, **options: bool) -> list[str]:
        tokens = self.server.call("/tokenize", {"content": text, "with_pieces": True, **options})["tokens"]
        return [token["piece"] for token in tokens if isinstance(token["piece"], str)]  # The rest are parts of letters.

    def _start(self) -> None:
        self.server = LlamaServer(self._weights, self._options)
        identity = f"{fingerprint(self._weights)} {version('xllamacpp')}"
        self._slots = Slots(self.server, SLOTS, self._options["n_ctx"], identity)

    def _reply(self, request: Request) -> Generator[Piece | Finish, None, None]:
        prompt = self._template.prompt(request.messages) + request.prefill
        tokens = self.encode(prompt)
        prompt_tokens = len(tokens)
        limit = min(request.max_tokens, room_after(tokens, self.context_tokens))
        start = self._template.start(request.messages[: request.shared]) if request.shared else ""
        shared = common_length(self.encode(start), tokens[:-1]) if start else 0
        yield Piece(request.prefill)
        text, written, ended, logprobs = "", 0, False, []
        stretch = limit if request.schema else STRETCH  # A grammar would begin anew with each stretch.
        slot = None
        with ExitStack() as claim:
            while not ended and (more := min(stretch, limit - written, self.context_tokens - len(tokens))) > 0:
                if not (slot and self._slots.grow(slot, len(tokens) + more)):
                    claim.close()
                    slot = claim.enter_context(self._slots.claim(tokens, shared, more, request.cancellation))
                slot.tokens = list(tokens)
                body = {"prompt": tokens, "n_predict": more, "id_slot": slot.number, **_sampling(request, written)}
                event: dict[str, Any] = {}
                with closing(self.server.stream("/completion", body, request.cancellation)) as events:
                    for event in events:
                        slot.tokens += event["tokens"]
                        logprobs += [each["logprob"] for each in event.get("completion_probabilities", ())]
                        if piece := event["content"] + event.get("stopping_word", ""):
                            text += piece
                            yield Piece(piece)
                if not event.get("stop"):
                    raise self.server.failure()
                slot.size = event["tokens_cached"]
                written += event["tokens_predicted"]
                ended = event["stop_type"] == "eos" or (event["stop_type"] == "word" and not is_thinking(text))
                if not ended:  # From the text, since the server holds back half a letter or half a stop string.
                    tokens = self.encode(prompt + self._template.as_text(text))
        yield Finish(prompt_tokens, written, cut_off=not ended, logprobs=logprobs)


def _sampling(request: Request, written: int) -> dict[str, Any]:
    return {
        "stream": True,
        "stop": list(request.stop),
        "n_probs": int(request.logprobs),
        "samplers": ["top_k", "temperature", "top_p"],
        "top_k": TOP_K,
        "temperature": request.temperature,
        "top_p": request.top_p or TOP_P,
        "seed": (request.seed + written * 1_000_003) % (2**32 - 1),  # The last value would ask for a random seed.
        **({"json_schema": request.schema} if request.schema else {}),
    }
