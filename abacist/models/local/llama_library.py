"""The little of llama.cpp's C interface that Abacist uses."""

import codecs
import ctypes
import os
from collections import deque
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

import llama_cpp as c
import numpy as np

from abacist.errors import ModelError, SetupError
from abacist.models.local.engine import MAX_ROWS, SEQUENCES, Row
from abacist.models.local.huge_pages import advise_huge_pages
from abacist.models.local.source import fingerprint

_complaints: deque[str] = deque(maxlen=3)
_ERROR = 4  # GGML_LOG_LEVEL_ERROR


@c.llama_log_callback
def _on_log(level: int, text: bytes, _: ctypes.c_void_p) -> None:
    if level == _ERROR:
        _complaints.append(text.decode(errors="replace").strip())


@c.llama_progress_callback
def _on_loading(progress: float, _: ctypes.c_void_p) -> bool:
    if progress == 0:  # The buffers exist, and are still untouched.
        advise_huge_pages()
    return True


c.llama_log_set(_on_log, ctypes.c_void_p(0))
c.llama_backend_init()


def _cause() -> str:
    cause = _complaints[0] if _complaints else "it gave no reason"
    _complaints.clear()
    return cause


def quantise(source: Path, target: Path, precision: str) -> None:
    options = c.llama_model_quantize_default_params()
    options.ftype = getattr(c, f"LLAMA_FTYPE_MOSTLY_{precision.upper()}")
    options.allow_requantize = True
    if c.llama_model_quantize(os.fsencode(source), os.fsencode(target), ctypes.byref(options)):
        raise SetupError(f"llama.cpp could not quantise the model: {_cause()}")


class Vocabulary:
    def __init__(self, model: c.llama_model_p) -> None:
        self._vocabulary = c.llama_model_get_vocab(model)
        self.size = c.llama_vocab_n_tokens(self._vocabulary)
        self.bos = self._special(c.llama_vocab_bos(self._vocabulary))
        self.eos = self._special(c.llama_vocab_eos(self._vocabulary))

    def encode(self, text: str) -> list[int]:
        data = text.encode(errors="replace")
        tokens = (c.llama_token * (len(data) + 2))()
        return tokens[: c.llama_tokenize(self._vocabulary, data, len(data), tokens, len(tokens), False, True)]

    def encode_prompt(self, text: str) -> list[int]:
        lacks_bos = c.llama_vocab_get_add_bos(self._vocabulary) and not text.startswith(self.bos)
        return self.encode(self.bos + text if lacks_bos else text)

    def piece(self, token: int, controls: bool = False) -> bytes:
        buffer = ctypes.create_string_buffer(512)
        length = c.llama_token_to_piece(self._vocabulary, token, buffer, len(buffer), 0, controls)
        return buffer.raw[: max(length, 0)]

    def decoder(self) -> Callable[[int], str]:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        return lambda token: decoder.decode(self.piece(token))

    def ends_turn(self, token: int) -> bool:
        return c.llama_vocab_is_eog(self._vocabulary, token)

    def controls(self, text: str) -> set[str]:
        tokens = set(self.encode(text))
        return {self._special(token) for token in tokens if c.llama_vocab_is_control(self._vocabulary, token)}

    def _special(self, token: int) -> str:
        return self.piece(token, controls=True).decode(errors="replace") if token >= 0 else ""


class Llama:
    # From 64 rows, llama.cpp attends by tiles, and each row then pays for the context of every reply in the pass.
    most_mixed_rows = 63

    def __init__(self, path: Path, context_tokens: int, threads: int) -> None:
        self.identity = f"{fingerprint(path)} {version('llama-cpp-python')}"
        options = c.llama_model_default_params()
        options.load_mode = c.LLAMA_LOAD_MODE_NONE  # The weights are repacked, so mapping them would hold them twice.
        options.progress_callback = _on_loading
        self._model = c.llama_model_load_from_file(os.fsencode(path), options)
        if not self._model:
            raise SetupError(f"llama.cpp can't load {path}: {_cause()}")
        self.context_tokens = min(context_tokens, c.llama_model_n_ctx_train(self._model))
        self.vocabulary = Vocabulary(self._model)
        self.chat_template: str | None = (c.llama_model_chat_template(self._model, None) or b"").decode()
        self.can_rewind = not (c.llama_model_is_recurrent(self._model) or c.llama_model_is_hybrid(self._model))
        shape = c.llama_context_default_params()
        shape.n_ctx, shape.n_seq_max, shape.kv_unified = self.context_tokens, SEQUENCES, True
        shape.n_batch = shape.n_ubatch = MAX_ROWS
        shape.n_outputs_max = SEQUENCES
        shape.n_threads = shape.n_threads_batch = threads
        self._context = c.llama_init_from_model(self._model, shape)
        if not self._context:
            raise SetupError(f"llama.cpp can't make a context of {self.context_tokens} tokens: {_cause()}")
        self._memory = c.llama_get_memory(self._context)
        self._batch = c.llama_batch_init(MAX_ROWS, 0, 1)

    def forward(self, rows: Sequence[Row]) -> bool:
        batch = self._batch
        batch.n_tokens = len(rows)
        for index, row in enumerate(rows):
            batch.token[index], batch.pos[index], batch.seq_id[index][0], batch.logits[index] = row
            batch.n_seq_id[index] = 1
        code = c.llama_decode(self._context, batch)
        if code not in (0, 1):
            raise ModelError(f"llama.cpp failed with code {code}: {_cause()}")
        return code == 0

    def logits(self, row: int) -> np.ndarray:
        return np.ctypeslib.as_array(c.llama_get_logits_ith(self._context, row), (self.vocabulary.size,))

    def truncate(self, sequence: int, length: int) -> bool:
        return c.llama_memory_seq_rm(self._memory, sequence, length, -1)

    def share(self, source: int, target: int, length: int) -> None:
        c.llama_memory_seq_cp(self._memory, source, target, 0, length)

    def state(self, sequence: int) -> bytearray:
        data = bytearray(c.llama_state_seq_get_size(self._context, sequence))
        c.llama_state_seq_get_data(self._context, (ctypes.c_uint8 * len(data)).from_buffer(data), len(data), sequence)
        return data

    def restore(self, sequence: int, state: bytes) -> bool:
        """llama.cpp may abort the process if the state is damaged, so check it first."""
        start = ctypes.cast(ctypes.c_char_p(state), ctypes.POINTER(ctypes.c_uint8))
        return bool(c.llama_state_seq_set_data(self._context, start, len(state), sequence))

    def close(self) -> None:
        c.llama_batch_free(self._batch)
        c.llama_free(self._context)
        c.llama_model_free(self._model)
