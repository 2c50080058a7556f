"""Turn a model's safetensors into the GGUF file that llama.cpp runs."""

import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from abacist.errors import SetupError
from abacist.models.local.cache import WEIGHTS
from abacist.models.local.source import Source
from abacist.models.settings import Precision

if TYPE_CHECKING:
    import gguf

log = logging.getLogger(__name__)

RECIPE = 1  # Part of the cache's key: raise it when the same model would convert to another file.
ROWS_AT_ONCE = 512


def gguf_name(source: Source, precision: Precision) -> str:
    return f"{Path(source.name).resolve().name}-{source.revision}-{precision}-v{RECIPE}.gguf"


def is_converted(source: Source, precision: Precision) -> bool:
    return source.is_gguf or WEIGHTS.find(gguf_name(source, precision)) is not None


def as_gguf(source: Source, precision: Precision) -> Path:
    if source.is_gguf:
        return source.path
    try:
        return WEIGHTS.get(gguf_name(source, precision), lambda path: _convert(source, precision, path))
    except OSError as error:
        raise SetupError(f"Can't convert {source.name} in {WEIGHTS.folder}: {error.strerror or error}.") from None


def _convert(source: Source, precision: Precision, path: Path) -> None:
    from abacist.models.local.llama_library import quantise

    source.weights()
    log.info("Converting %s to %s for llama.cpp, once.", source.name, precision)
    if precision in ("q8_0", "bf16"):
        _write(source, precision, path)
        return
    # llama.cpp maps the whole of its input, so going by way of 8 bits halves the memory that it needs.
    q8 = WEIGHTS.find(gguf_name(source, "q8_0"))
    scratch = path.with_name(path.name + ".q8")
    try:
        if not q8:
            _write(source, "q8_0", scratch)
        log.info("Quantising to %s.", precision)
        quantise(q8 or scratch, path, precision)
    finally:
        scratch.unlink(missing_ok=True)


def _write(source: Source, precision: Precision, path: Path) -> None:
    import gguf

    config, matrices = source.config, gguf.GGMLQuantizationType[precision.upper()]
    architecture = gguf.MODEL_ARCH.SMOLLM3 if config["model_type"] == "smollm3" else gguf.MODEL_ARCH.LLAMA
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    writer = gguf.GGUFWriter(path, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{matrices.name}"])
    _describe_network(writer, config)
    _describe_vocabulary(writer, source)
    tensors = list(_list_tensors(source.path))
    for _, name, shape in tensors:
        kind = matrices if len(shape) == 2 else gguf.GGMLQuantizationType.F32
        size = int(np.prod(gguf.quant_shape_to_byte_shape(shape, kind)))
        target = names.get_name(name, try_suffixes=(".weight", ".bias"))
        writer.add_tensor_info(target or name, shape, np.dtype(np.float32), size, raw_dtype=kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        reported = time.monotonic()
        for done, (shard, name, _) in enumerate(tensors, 1):
            writer.write_tensor_data(_read_tensor(shard, name, config, matrices))
            if time.monotonic() - reported > 10:
                log.info("Converted %d of %d tensors.", done, len(tensors))
                reported = time.monotonic()
    finally:
        writer.close()


def _list_tensors(folder: Path) -> Iterator[tuple[Path, str, tuple[int, ...]]]:
    from safetensors import SafetensorError, safe_open

    for shard in sorted(folder.glob("model*.safetensors")):
        try:
            with safe_open(shard, "pt") as tensors:
                yield from ((shard, name, tuple(tensors.get_slice(name).get_shape())) for name in tensors.offset_keys())
        except SafetensorError as error:
            raise SetupError(f"{shard} is damaged ({error}). Delete it and fetch it again.") from None


def _read_tensor(shard: Path, name: str, config: dict[str, Any], kind: "gguf.GGMLQuantizationType") -> np.ndarray:
    import gguf
    from safetensors import safe_open

    with safe_open(shard, "pt") as tensors:  # Opened anew each time, so that what was read leaves memory.
        tensor = tensors.get_tensor(name)
    if tensor.ndim == 1:
        return tensor.float().numpy()
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}.get(name.split(".")[-2])
    if heads:  # llama.cpp rotates neighbouring rows, where Hugging Face rotates a head's two halves.
        tensor = tensor.unflatten(0, (heads, 2, -1)).transpose(1, 2).flatten(0, 2)
    parts = (rows.float().numpy() for rows in tensor.split(ROWS_AT_ONCE))
    return np.concatenate([gguf.quantize(part, kind) for part in parts])


def _describe_network(writer: "gguf.GGUFWriter", config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base((config.get("rope_parameters") or config)["rope_theta"])


def _describe_vocabulary(writer: "gguf.GGUFWriter", source: Source) -> None:
    import gguf

    tokenizer = source.read_json("tokenizer.json")
    entries = {index: (text, gguf.TokenType.NORMAL) for text, index in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        # Tags such as <code> are tokens of their own, which decoding must keep.
        entries[added["id"]] = (
            added["content"],
            gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED,
        )
    unused = gguf.TokenType.UNUSED
    texts, kinds = zip(
        *(entries.get(i, (f"[PAD{i}]", unused)) for i in range(source.config["vocab_size"])), strict=True
    )
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(source.splitter or "default")
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    special = gguf.SpecialVocab(source.path, load_merges=True)
    special.add_special_token["bos"] = False
    special.add_to_gguf(writer, quiet=True)
