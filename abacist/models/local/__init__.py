"""A model that runs on this machine: on llama.cpp's server, or on PyTorch."""

import logging
import os
import shutil
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from abacist.errors import MissingExtraError, SetupError
from abacist.models.local.llama_model import LlamaModel
from abacist.models.local.llama_server import unmet_need
from abacist.models.local.source import Source
from abacist.models.local.weights import as_gguf, find_gguf, ready_made
from abacist.models.protocol import Model, trial
from abacist.models.settings import ModelSettings

log = logging.getLogger(__name__)

CONTEXT_TOKENS = 8192


def load_embedded(name: str, settings: ModelSettings) -> Model:
    source = Source.find(name)
    context_tokens = settings.context_tokens or CONTEXT_TOKENS
    if uses_torch(source, settings):
        from abacist.models.local.torch_model import TorchModel

        return TorchModel(source, context_tokens, settings.threads, settings.think)
    threads = settings.threads or _cores()
    return LlamaModel(as_gguf(source, settings.precision, threads), context_tokens, threads, settings.think)


def check_embedded(name: str, settings: ModelSettings) -> dict[str, str]:
    """Have the model write a token, unless that would take a download or a conversion."""
    source = Source.find(name)
    on_torch = uses_torch(source, settings)
    facts = {"name": name, "engine": "PyTorch" if on_torch else "llama.cpp"}
    if on_torch or not find_gguf(source, settings.precision):
        if not source.has_weights():
            return facts | {"state": "will be downloaded at the first question"}
        if not on_torch:
            return facts | {"state": "downloaded; will be converted at the first question"}
    with closing(load_embedded(name, settings)) as model:
        return facts | trial(model)


def uses_torch(source: Source, settings: ModelSettings) -> bool:
    """Raises if the engine that the model needs isn't installed."""
    has_torch = bool(find_spec("torch") and find_spec("transformers"))
    may_choose = settings.engine == "auto" and not source.is_gguf
    if not has_torch and not find_spec("xllamacpp"):  # As in the service image.
        raise SetupError("This installation has no embedded model. Name an endpoint with ABACIST_BASE_URL.")
    fits_llama = source.is_gguf or ready_made(source, settings.precision) or source.can_convert()
    if (settings.engine == "torch" and not source.is_gguf) or (may_choose and not fits_llama):
        if not has_torch:
            raise MissingExtraError("torch", f"Running {source.name} on PyTorch, and not from a GGUF file,")
        return True
    if not fits_llama:
        raise SetupError(f"Abacist can't convert {source.name} for llama.cpp. Use --engine torch, or a GGUF file.")
    if may_choose and (need := unmet_need()):
        if not has_torch:
            raise SetupError(f"llama.cpp can't run here: {need}")
        log.info("Running on PyTorch, which is slower. llama.cpp can't run here: %s", need)
        return True
    return may_choose and has_torch and _has_usable_gpu(source, settings)


def _has_usable_gpu(source: Source, settings: ModelSettings) -> bool:
    if not shutil.which("nvidia-smi") and not Path("/dev/kfd").exists():
        return False  # Asking PyTorch would take seconds.
    from abacist.models.local.torch_network import gpu_can_run

    return gpu_can_run(source.config, settings.context_tokens or CONTEXT_TOKENS)


def _cores() -> int:
    """Physical cores: a second thread on a core only slows llama.cpp down."""
    import psutil

    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)
