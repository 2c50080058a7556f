"""The embedded model, with replies sharing the passes of either engine."""

import threading
import weakref
from collections.abc import Generator

from abacist.errors import AbacistError, CancelledError
from abacist.models.local.batching import Batcher, Job
from abacist.models.local.engine import Engine
from abacist.models.local.template import ChatTemplate
from abacist.models.local.writing import Writing, common_length
from abacist.models.protocol import Finish, Piece, Request


class BatchedModel:
    def __init__(self, engine: Engine, think: bool, drafting: bool = True) -> None:
        self.context_tokens, self._vocabulary = engine.context_tokens, engine.vocabulary
        self._template = ChatTemplate(engine.chat_template, think, engine.vocabulary)
        self._batcher = Batcher(engine, drafting and engine.can_rewind)
        self._encoding = threading.Lock()
        self._free = weakref.finalize(self, _free, self._batcher, engine, self._encoding)

    def generate(self, request: Request) -> Generator[Piece | Finish, None, None]:
        with self._encoding:
            if not self._free.alive:
                raise CancelledError("The model was closed.")
            prompt = self._vocabulary.encode_prompt(self._template.prompt(request.messages) + request.prefill)
            start = self._template.start(request.messages[: request.shared]) if request.shared else ""
            shared = common_length(self._vocabulary.encode_prompt(start), prompt[:-1]) if start else 0
        job = Job(Writing(request, prompt, self.context_tokens), shared, self._vocabulary.decoder())
        self._batcher.submit(job)
        try:
            yield Piece(request.prefill)
            while isinstance(event := job.events.get(), Piece):
                yield event
        finally:
            job.abandoned = True
        if isinstance(event, AbacistError):
            raise event
        yield event

    def close(self) -> None:
        self._free()


def _free(batcher: Batcher, engine: Engine, encoding: threading.Lock) -> None:
    batcher.close()
    with encoding:
        engine.close()
