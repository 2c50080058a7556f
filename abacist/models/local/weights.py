"""The GGUF file that llama.cpp runs for a model: its own, a ready-made one, or a conversion."""

import logging
from pathlib import Path

from abacist.errors import SetupError
from abacist.models.local.source import Source
from abacist.models.settings import Precision
from abacist.storage import Cache

log = logging.getLogger(__name__)

WEIGHTS = Cache("weights", 12 * 2**30)
RECIPE = 1  # Part of the cache's key: raise it when files converted earlier must no longer be used.
READY_MADE = {("HuggingFaceTB/SmolLM3-3B", "q4_k_m"): "ggml-org/SmolLM3-3B-GGUF/SmolLM3-Q4_K_M.gguf"}


def ready_made(source: Source, precision: Precision) -> Source | None:
    name = READY_MADE.get((source.repository or "", precision))
    return Source.find(name) if name else None


def find_gguf(source: Source, precision: Precision) -> Path | None:
    """Only if it takes no download or conversion."""
    if source.is_gguf:
        return source.path if source.is_fetched else None
    if source.is_fetched and (converted := WEIGHTS.find(_name(source, precision))):
        return converted
    ready = ready_made(source, precision)
    return find_gguf(ready, precision) if ready else None


def as_gguf(source: Source, precision: Precision, threads: int = 1) -> Path:
    if source.is_gguf:
        return source.path
    if found := find_gguf(source, precision):
        return found
    if (ready := ready_made(source, precision)) and not source.has_weights():
        try:
            return ready.path
        except SetupError as error:
            log.info("The ready-made file can't be had, so the original, three times its size, will do. %s", error)
    from abacist.models.local.conversion import convert

    source.weights()
    try:
        return WEIGHTS.get(_name(source, precision), lambda path: convert(source, precision, path, threads))
    except OSError as error:
        raise SetupError(f"Can't convert {source.name} in {WEIGHTS.folder}: {error.strerror or error}.") from None


def _name(source: Source, precision: Precision) -> str:
    return f"{Path(source.name).resolve().name}-{source.revision}-{precision}-v{RECIPE}.gguf"
