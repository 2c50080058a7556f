"""The embedded model on llama.cpp."""

import threading
import weakref
from collections.abc import Generator
from importlib.metadata import version
from pathlib import Path

from abacist.agent.models.embedded.batching import Batcher, Job
from abacist.agent.models.embedded.llama_library import Llama
from abacist.agent.models.embedded.sequences import SEQUENCES
from abacist.agent.models.embedded.source import fingerprint
from abacist.agent.models.embedded.template import ChatTemplate
from abacist.agent.models.embedded.writing import Writing, common_length
from abacist.agent.models.protocol import Finish, Piece, Request
from abacist.errors import AbacistError, CancelledError


class LlamaModel:
    def __init__(self, path: Path, context_tokens: int, think: bool, threads: int, drafting: bool = True) -> None:
        llama = Llama(path, context_tokens, SEQUENCES, threads)
        self.context_tokens = llama.context_tokens
        self._vocabulary = words = llama.vocabulary
        self._template = ChatTemplate(
            llama.chat_template, think, words.controls, bos_token=words.bos, eos_token=words.eos
        )
        identity = f"{fingerprint(path)} {version('llama-cpp-python')}"
        self._batcher = Batcher(llama, identity, drafting and llama.can_rewind)
        self._encoding = threading.Lock()
        self._free = weakref.finalize(self, _free, self._batcher, llama, self._encoding)

    def generate(self, request: Request) -> Generator[Piece | Finish, None, None]:
        with self._encoding:
            if not self._free.alive:
                raise CancelledError("The model was closed.")
            prompt = self._vocabulary.encode_prompt(self._template.prompt(request.messages) + request.lead)
            start = self._template.start(request.messages[: request.shared]) if request.shared else ""
            shared = common_length(self._vocabulary.encode_prompt(start), prompt[:-1]) if start else 0
        job = Job(Writing(request, prompt, self.context_tokens), shared)
        self._batcher.submit(job)
        try:
            yield Piece(request.lead)
            while isinstance(event := job.events.get(), Piece):
                yield event
        finally:
            job.abandoned = True
        if isinstance(event, AbacistError):
            raise event
        yield event

    def close(self) -> None:
        self._free()


def _free(batcher: Batcher, llama: Llama, encoding: threading.Lock) -> None:
    batcher.close()
    with encoding:
        llama.close()
