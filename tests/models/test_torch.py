"""The batched PyTorch engine against Transformers' own forward pass, on small random networks."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import torch
import transformers

from abacist.models import Message, Request
from abacist.models.local import load_embedded, uses_torch
from abacist.models.local.source import Source
from abacist.models.local.torch_network import BATCHED_TYPES, Network
from abacist.models.settings import ModelSettings

SHAPE = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 4, "initializer_range": 0.3}
SHAPE |= {"num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": 49152, "sliding_window": None}


def save(folder, kind, **changes):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **SHAPE | changes, pad_token_id=0, bos_token_id=1, eos_token_id=2)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    for path in Source.find("HuggingFaceTB/SmolLM2-135M-Instruct").path.glob("tokenizer*.json"):
        shutil.copy(path, folder)
    return folder


@pytest.mark.parametrize("kind", sorted(BATCHED_TYPES))
def test_sequences_in_one_pass_get_the_logits_that_they_would_alone(kind, tmp_path):
    network = Network(Source.find(str(save(tmp_path, kind))), 64)
    assert network.can_batch
    texts = [[5, 6, 7, 10 + number, 20 + number] for number in range(3)]
    with torch.inference_mode():
        expected = transformers.AutoModelForCausalLM.from_pretrained(tmp_path)(torch.tensor(texts)).logits[:, -1]
        network.forward([([5, 6, 7, 10, 99], first := network.new_cache())])
        starts = [network.start_of(first, 4), network.start_of(first, 3), network.new_cache()]
        found = network.forward([(text[at:], cache) for text, at, cache in zip(texts, (4, 3, 0), starts, strict=True)])
    torch.testing.assert_close(found, expected, atol=2e-3, rtol=0)


@pytest.mark.parametrize("window", [None, 8])
def test_replies_written_together_are_those_that_transformers_writes_alone(window, tmp_path):
    def reply(messages):
        *pieces, _ = model.generate(Request(messages, max_tokens=6))
        return "".join(piece.text for piece in pieces)

    def alone(messages):
        turns = [{"role": message.role, "content": message.content} for message in messages]
        prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt")
        return tokenizer.decode(network.generate(**prompt, max_new_tokens=6)[0, -6:])

    save(tmp_path, "mistral", sliding_window=window)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    network = transformers.AutoModelForCausalLM.from_pretrained(tmp_path)
    chats = [[Message("user", f"Count from {number}." * 15 * number)] for number in range(3)]
    with closing(load_embedded(str(tmp_path), ModelSettings(threads=1))) as model, ThreadPoolExecutor(3) as threads:
        assert list(threads.map(reply, chats * 2)) == list(map(alone, chats)) * 2


@pytest.mark.parametrize(
    ("free_gb", "has_bfloat16", "has_kernels", "on_gpu"),
    [(24, True, True, True), (6, True, True, False), (24, False, True, False), (24, True, False, False)],
)
def test_a_small_or_old_card_leaves_the_model_to_llama(
    free_gb, has_bfloat16, has_kernels, on_gpu, tmp_path, monkeypatch
):
    def on_card(*shape, device):
        if not has_kernels:
            raise RuntimeError("CUDA error: no kernel image is available for execution on the device")
        return torch.zeros(*shape)

    transformers.SmolLM3Config().save_pretrained(tmp_path)
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(torch, "ones", on_card)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: has_bfloat16)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (free_gb * 10**9, 0))
    assert uses_torch(Source.find(str(tmp_path)), ModelSettings()) is on_gpu
