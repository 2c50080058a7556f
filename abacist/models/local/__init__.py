"""A model that runs in this process: on llama.cpp for a CPU, and on PyTorch for the rest."""

import logging
import os
import shutil
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from abacist.errors import MissingExtraError, SetupError
from abacist.models.local.batched import BatchedModel
from abacist.models.local.source import Source
from abacist.models.protocol import Model, trial
from abacist.models.settings import ModelSettings

log = logging.getLogger(__name__)

CONTEXT_TOKENS = 8192


def load_embedded(name: str, settings: ModelSettings) -> Model:
    source = Source.find(name)
    context_tokens = settings.context_tokens or CONTEXT_TOKENS
    if choose_engine(source, settings) == "torch":
        from abacist.models.local.torch_library import Network, Torch
        from abacist.models.local.unbatched import UnbatchedModel

        network = Network(source.weights(), context_tokens, settings.threads)
        if network.can_batch:
            return BatchedModel(Torch(network), settings.think)
        return UnbatchedModel(network, settings.think)

    from abacist.models.local.conversion import as_gguf
    from abacist.models.local.llama_library import Llama

    threads = settings.threads or _cores()
    return BatchedModel(Llama(as_gguf(source, settings.precision), context_tokens, threads), settings.think)


def check_embedded(name: str, settings: ModelSettings) -> dict[str, str]:
    """Have the model write a token, unless that would take a download or a conversion."""
    from abacist.models.local.conversion import is_converted

    source = Source.find(name)
    engine = choose_engine(source, settings)
    facts = {"name": name, "engine": "PyTorch" if engine == "torch" else "llama.cpp"}
    if engine == "torch" or not is_converted(source, settings.precision):
        if not source.has_weights():
            return facts | {"state": "will be downloaded at the first question"}
        if engine == "llama":
            return facts | {"state": "downloaded; will be converted at the first question"}
    with closing(load_embedded(name, settings)) as model:
        return facts | trial(model)


def choose_engine(source: Source, settings: ModelSettings) -> Literal["llama", "torch"]:
    installed = bool(find_spec("llama_cpp") and find_spec("gguf"))
    if source.is_gguf or settings.engine == "llama":
        if not installed:
            raise MissingExtraError("llama", "Running a model on llama.cpp")
        if not source.fits_llama():
            raise SetupError(f"Abacist can't convert {source.name} for llama.cpp. Use --engine torch, or a GGUF file.")
        return "llama"
    if settings.engine == "torch" or _has_gpu() or not source.fits_llama():
        return "torch"
    if not installed:
        log.info("Running on PyTorch. For four times the speed on a CPU: pip install 'abacist[llama]'")
    return "llama" if installed else "torch"


def _has_gpu() -> bool:
    if not shutil.which("nvidia-smi") and not Path("/dev/kfd").exists():
        return False  # Asking PyTorch would take seconds.
    import torch

    return torch.cuda.is_available()


def _cores() -> int:
    """Physical cores: a second thread on a core only slows llama.cpp down."""
    import psutil

    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)
