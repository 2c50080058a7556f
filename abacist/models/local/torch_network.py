"""A model as Transformers loads it, on the GPU if that can take it, with a pass that serves many replies."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from abacist.errors import SetupError
from abacist.models.local.source import Source

log = logging.getLogger(__name__)

FLOAT32_BYTES = 2**30  # Weights up to this size run in float32, which most processors do faster.
WORKING_BYTES = 2**30  # What a pass needs on the card beside the weights and the cache.
CACHED_CONTEXTS = 4  # The replies' caches together hold about this many times the context.
# Their attention is plain enough to be replaced by ours.
BATCHED_TYPES = {"llama", "smollm3", "qwen2", "qwen3", "mistral", "phi3", "granite", "olmo2"}

Run = tuple[list[int], Any]
"""Tokens to read, and the cache of those before them."""


def gpu_can_run(config: dict[str, Any], context_tokens: int) -> bool:
    if not torch.cuda.is_available():
        return False
    try:
        (torch.ones(2, 2, device="cuda") @ torch.ones(2, 2, device="cuda")).cpu()  # Fails if the build has no kernels.
        if not torch.cuda.is_bf16_supported(including_emulation=False):
            fault = "it is too old"
        elif torch.cuda.mem_get_info()[0] < _bytes_needed(config, context_tokens):
            fault = "it has too little free memory"
        else:
            return True
    except RuntimeError as error:
        fault = str(error).partition("\n")[0]
    log.info("The model runs on the processor, and not on the GPU: %s.", fault)
    return False


def _bytes_needed(config: dict[str, Any], context_tokens: int) -> int:
    """An estimate for 16 bits, from the shape alone, since the weights may not be downloaded yet."""
    width, layers = config.get("hidden_size", 0), config.get("num_hidden_layers", 0)
    keys = width * (config.get("num_key_value_heads") or 1) // (config.get("num_attention_heads") or 1)
    layer = width * (2 * width + 2 * keys + 3 * config.get("intermediate_size", 0))
    layer += 2 * keys * context_tokens * CACHED_CONTEXTS
    return 2 * (layers * layer + width * config.get("vocab_size", 0)) + WORKING_BYTES


def load_pretrained(folder: Path, dtype: Any) -> tuple[Any, Any]:
    """The network and its tokenizer."""
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        # Left to itself, Transformers would download compiled kernels and run them.
        options = {"dtype": dtype, "trust_remote_code": False, "use_kernels": False}
        return transformers.AutoModelForCausalLM.from_pretrained(folder, **options), tokenizer
    except Exception as error:  # Transformers has no error class of its own.
        raise SetupError(f"PyTorch can't load the model in {folder}: {str(error).splitlines()[0]}") from None


class Network:
    def __init__(self, source: Source, context_tokens: int) -> None:
        size = sum(shard.stat().st_size for shard in source.weights().glob("*.safetensors"))
        self.module, self.tokenizer = load_pretrained(source.path, torch.float32 if size <= FLOAT32_BYTES else "auto")
        if gpu_can_run(source.config, context_tokens):
            try:
                self.module.to("cuda")
            except torch.OutOfMemoryError:
                log.info("The model runs on the processor, since the GPU's memory ran out.")
                self.module.to("cpu")
        ends = self.module.generation_config.eos_token_id
        self.ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        self.bos, self.eos = self.tokenizer.bos_token or "", self.tokenizer.eos_token or ""
        self._controls = {token.content for token in self.tokenizer.added_tokens_decoder.values() if token.special}
        # Other layers have a sliding window or a recurrent state, and can't be cut back.
        self.can_rewind = all(type(layer) is transformers.DynamicLayer for layer in self.new_cache().layers)
        rope = (getattr(self.module.config, "rope_parameters", None) or {}).get("rope_type")
        rescales = rope in ("dynamic", "longrope")  # These scale every position by the longest in the pass.
        self.can_batch = self.module.config.model_type in BATCHED_TYPES and self.can_rewind and not rescales
        if self.can_batch:
            self.module.set_attn_implementation("abacist")

    def controls(self, text: str) -> set[str]:
        return {control for control in self._controls if control in text}

    def new_cache(self) -> Any:
        return transformers.DynamicCache(config=self.module.config)

    def start_of(self, cache: Any, length: int) -> Any:
        """A new cache with the first tokens of another."""
        start = self.new_cache()
        for index, layer in enumerate(cache.layers):
            start.update(layer.keys[:, :, :length], layer.values[:, :, :length], index)
        return start

    def forward(self, runs: Sequence[Run]) -> torch.Tensor:
        """Read each run into its cache, and give the logits after each."""

        def tensor(numbers: Iterable[int]) -> torch.Tensor:
            return torch.tensor(list(numbers), device=self.module.device)

        if not self.can_batch:
            outputs = (self.module(tensor(new)[None], cache=cache, logits_to_keep=1) for new, cache in runs)
            return torch.cat([output.logits[0] for output in outputs]).float().cpu()
        positions = (cache.get_seq_length() + index for new, cache in runs for index in range(len(new)))
        output = self.module(
            tensor(token for new, _ in runs for token in new)[None],
            position_ids=tensor(positions)[None],
            logits_to_keep=tensor(len(new) for new, _ in runs).cumsum(0) - 1,
            use_cache=False,
            runs=runs,
        )
        return output.logits[0].float().cpu()


def _attend(module: Any, query: Any, key: Any, value: Any, _: None, **options: Any) -> tuple[torch.Tensor, None]:
    """A pass is one packed row of runs, and each attends to its own cache. Shapes are (1, heads, tokens, width)."""
    runs, parts = options["runs"], []
    split = (each.split([len(new) for new, _cache in runs], dim=2) for each in (query, key, value))
    for (new, cache), queries, *fresh in zip(runs, *split, strict=True):
        keys, values = cache.update(*fresh, module.layer_idx)
        seen = keys.shape[2]
        mask = torch.ones(len(new), seen, dtype=torch.bool, device=keys.device).tril(seen - len(new))
        # Query heads that share their keys are laid out as more tokens, so that the keys aren't copied for each.
        part = torch.nn.functional.scaled_dot_product_attention(
            queries.reshape(1, keys.shape[1], -1, queries.shape[3]),
            keys,
            values,
            mask.repeat(queries.shape[1] // keys.shape[1], 1) if len(new) > 1 else None,
            scale=options["scaling"],
        )
        parts.append(part.reshape(queries.shape))
    return torch.cat(parts, dim=2).transpose(1, 2), None


transformers.AttentionInterface.register("abacist", _attend)
