"""Turn a model's safetensors into a GGUF file, one tensor at a time."""

import logging
import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type
from gguf.utility import LocalTensor, SafetensorsLocal

from abacist.errors import SetupError
from abacist.models.local import binding
from abacist.models.local.source import Source
from abacist.models.settings import Precision

log = logging.getLogger(__name__)
logging.getLogger("gguf").setLevel(logging.WARNING)

ROWS_AT_ONCE = 512
_MATRICES = {"q4_0": Type.Q4_0, "q4_k_m": Type.Q4_K, "q8_0": Type.Q8_0, "bf16": Type.BF16}
_IN_SMALL_BLOCKS = {Type.Q4_K: Type.Q5_0, Type.Q6_K: Type.Q8_0}  # For rows that are no multiple of 256.


def convert(source: Source, precision: Precision, path: Path, threads: int) -> None:
    log.info("Converting %s to %s for llama.cpp, once.", source.name, precision)
    config = source.config
    architecture = gguf.MODEL_ARCH.SMOLLM3 if config["model_type"] == "smollm3" else gguf.MODEL_ARCH.LLAMA
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    writer = gguf.GGUFWriter(path, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{precision.upper()}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    _describe_network(writer, config)
    _describe_vocabulary(writer, source)
    tensors = {names.get_name(name, (".weight", ".bias")) or name: each for name, each in _tensors(source.path)}
    output = "output.weight" if "output.weight" in tensors else "token_embd.weight"
    kinds = {name: _kind(name, each.shape, precision, config, name == output) for name, each in tensors.items()}
    for name, tensor in tensors.items():
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kinds[name]))
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, raw_dtype=kinds[name])
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        reported = time.monotonic()
        with ThreadPoolExecutor(threads) as pool:
            for done, (name, tensor) in enumerate(tensors.items(), 1):
                rows = _rows(name, tensor, config)
                parts = np.split(rows, range(ROWS_AT_ONCE, len(rows), ROWS_AT_ONCE))
                quantise = partial(_quantised, stored=Type[tensor.dtype], kind=kinds[name])
                writer.write_tensor_data(np.concatenate(list(pool.map(quantise, parts))))
                if time.monotonic() - reported > 10:
                    log.info("Converted %d of %d tensors.", done, len(tensors))
                    reported = time.monotonic()
    finally:
        writer.close()


def _tensors(folder: Path) -> Iterator[tuple[str, LocalTensor]]:
    for shard in sorted(folder.glob("model*.safetensors")):
        try:
            for name, tensor in SafetensorsLocal(shard).tensors.items():
                if tensor.data_range.offset + tensor.data_range.size > shard.stat().st_size:
                    raise ValueError("it is cut short")
                if tensor.dtype not in ("BF16", "F16", "F32"):
                    raise SetupError(f"{shard} holds {tensor.dtype} weights, which can't be converted.")
                yield name, tensor
        except (ValueError, KeyError) as error:
            raise SetupError(f"{shard} is damaged ({error}). Delete it and fetch it again.") from None


def _kind(name: str, shape: tuple[int, ...], precision: Precision, config: dict[str, Any], is_output: bool) -> Type:
    """The mixture that llama.cpp's quantiser gives each precision: the most sensitive matrices get six bits."""
    if len(shape) == 1:
        return Type.F32
    kind, layers = _MATRICES[precision], config["num_hidden_layers"]
    if kind == Type.Q4_K and name.endswith(("attn_v.weight", "ffn_down.weight")):
        layer = int(name.split(".")[1])
        if not layers // 8 <= layer < 7 * layers // 8 or (layer - layers // 8) % 3 == 2:
            kind = Type.Q6_K
    if is_output and precision.startswith("q4"):
        kind = Type.Q6_K
    return _IN_SMALL_BLOCKS.get(kind, kind) if shape[1] % 256 else kind


def _rows(name: str, tensor: LocalTensor, config: dict[str, Any]) -> np.ndarray:
    """As bytes, mapped from the file."""
    rows = tensor.mmap_bytes().reshape(tensor.shape[0], -1)
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}.get(name.split(".")[-2])
    # llama.cpp rotates neighbouring rows, where Hugging Face rotates a head's two halves.
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape) if heads else rows


def _quantised(rows: np.ndarray, stored: Type, kind: Type) -> np.ndarray:
    numbers = np.ascontiguousarray(gguf.dequantize(np.array(rows), stored), np.float32)
    if kind not in (Type.Q4_K, Type.Q6_K, Type.Q8_0):
        return gguf.quantize(numbers, kind)
    result = np.empty(gguf.quant_shape_to_byte_shape(numbers.shape, kind), np.uint8)
    try:
        binding.quantiser()(kind, numbers.ctypes.data, result.ctypes.data, 0, *numbers.shape, None)
    except ImportError as error:
        raise SetupError(f"llama.cpp can't be loaded: {error}") from None
    except AttributeError:  # Not every platform's build exports it.
        if kind != Type.Q8_0:
            raise SetupError("This build of llama.cpp can't quantise. Use --precision q8_0, or a GGUF file.") from None
        return gguf.quantize(numbers, kind)
    return result


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base((config.get("rope_parameters") or config)["rope_theta"])


def _describe_vocabulary(writer: gguf.GGUFWriter, source: Source) -> None:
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
