"""A Transformers model as an engine: a pass is one packed row of tokens, and attention reads a shared cache."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
import transformers
from tokenizers.decoders import DecodeStream

from abacist.errors import SetupError
from abacist.models.local import torch_attention
from abacist.models.local.engine import MAX_ROWS, Row
from abacist.models.local.source import fingerprint

FLOAT32_BYTES = 2**30  # Weights up to this size run in float32, which most processors do faster.
# Their attention is plain enough to be replaced by ours.
BATCHED_TYPES = {"llama", "smollm3", "qwen2", "qwen3", "mistral", "phi3", "granite", "olmo2"}


class Vocabulary:
    def __init__(self, tokenizer: Any, ends: int | list[int] | None) -> None:
        self._tokenizer = tokenizer
        self._ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._controls = {token.content for token in tokenizer.added_tokens_decoder.values() if token.special}
        self.bos, self.eos = tokenizer.bos_token or "", tokenizer.eos_token or ""

    def encode_prompt(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False)

    def decoder(self) -> Callable[[int], str]:
        stream = DecodeStream(skip_special_tokens=True)
        return lambda token: stream.step(self._tokenizer.backend_tokenizer, token) or ""

    def ends_turn(self, token: int) -> bool:
        return token in self._ends

    def controls(self, text: str) -> set[str]:
        return {control for control in self._controls if control in text}


class Network:
    """A model as Transformers loads it."""

    def __init__(self, folder: Path, context_tokens: int, threads: int | None) -> None:
        if threads:
            torch.set_num_threads(threads)
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        shards = sorted(folder.glob("*.safetensors"))
        dtype = torch.float32 if sum(shard.stat().st_size for shard in shards) <= FLOAT32_BYTES else "auto"
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            # Left to itself, Transformers would download compiled kernels and run them.
            self.module = transformers.AutoModelForCausalLM.from_pretrained(
                folder, dtype=dtype, trust_remote_code=False, use_kernels=False
            ).to(self.device)
        except Exception as error:  # Transformers has no error class of its own.
            raise SetupError(f"PyTorch can't load the model in {folder}: {str(error).splitlines()[0]}") from None
        self.vocabulary = Vocabulary(tokenizer, self.module.generation_config.eos_token_id)
        self.chat_template = tokenizer.get_chat_template() if tokenizer.chat_template else None
        self.context_tokens = min(context_tokens, getattr(self.module.config, "max_position_embeddings", 2**31))
        self.identity = f"{[fingerprint(shard) for shard in shards]} {transformers.__version__}"

    @property
    def can_batch(self) -> bool:
        config = self.module.config
        layers = transformers.DynamicCache(config=config).layers  # Others have a sliding window, or a recurrent state.
        rope = (getattr(config, "rope_parameters", None) or {}).get("rope_type")
        plain = all(type(layer) is transformers.DynamicLayer for layer in layers)
        # These two scale every position by the longest in the pass.
        return config.model_type in BATCHED_TYPES and plain and rope not in ("dynamic", "longrope")


class Torch:
    can_rewind = True
    most_mixed_rows = MAX_ROWS

    def __init__(self, network: Network) -> None:
        self.vocabulary, self.chat_template = network.vocabulary, network.chat_template
        self.context_tokens, self.identity = network.context_tokens, network.identity
        self._module, self._device, config = network.module, network.device, network.module.config
        self._module.set_attn_implementation(torch_attention.NAME)
        width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        shape = (config.num_hidden_layers, 2, self.context_tokens, config.num_key_value_heads, width)
        self._cache = torch.empty(shape, dtype=self._module.dtype, device=self._device)
        self._sharing = config.num_attention_heads // config.num_key_value_heads
        self._users = np.zeros(self.context_tokens, int)
        self._cells: dict[int, list[int]] = defaultdict(list)
        self._logits: dict[int, np.ndarray] = {}

    @torch.inference_mode()
    def forward(self, rows: Sequence[Row]) -> bool:
        if self._allocate([row.sequence for row in rows]) is None:
            return False
        wanted = [index for index, row in enumerate(rows) if row.wants_logits]
        output = self._module(
            self._tensor([[row.token for row in rows]]),
            position_ids=self._tensor([[row.position for row in rows]]),
            use_cache=False,
            logits_to_keep=self._tensor(wanted),
            this_pass=torch_attention.Pass.of(rows, self._cells, self._cache, self._sharing),
        )
        self._logits = dict(zip(wanted, output.logits[0].float().cpu().numpy(), strict=True))
        return True

    def logits(self, row: int) -> np.ndarray:
        return self._logits[row]

    def truncate(self, sequence: int, length: int) -> bool:
        self._users[self._cells[sequence][length:]] -= 1
        del self._cells[sequence][length:]
        return True

    def share(self, source: int, target: int, length: int) -> None:
        self._cells[target] = self._cells[source][:length]
        self._users[self._cells[target]] += 1

    def state(self, sequence: int) -> bytes:
        return safetensors.torch.save({"cache": self._cache[:, :, self._cells[sequence]].contiguous().cpu()})

    @torch.inference_mode()
    def restore(self, sequence: int, state: bytes) -> bool:
        saved = safetensors.torch.load(state)["cache"]
        if (cells := self._allocate([sequence] * saved.shape[2])) is not None:
            self._cache[:, :, cells] = saved.to(self._cache)
        return cells is not None

    def close(self) -> None:
        del self._module, self._cache

    def _allocate(self, sequences: list[int]) -> list[int] | None:
        """Add a free cell to each, in turn."""
        cells = np.flatnonzero(self._users == 0)[: len(sequences)].tolist()
        if len(cells) < len(sequences):
            return None
        self._users[cells] = 1
        for sequence, cell in zip(sequences, cells, strict=True):
            self._cells[sequence].append(cell)
        return cells

    def _tensor(self, whole_numbers: Any) -> torch.Tensor:
        return torch.tensor(whole_numbers, dtype=torch.long, device=self._device)
