"""The batched PyTorch engine against Transformers' own forward pass, on small random networks."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
import torch
import transformers

from abacist.agent import AgentSettings
from abacist.models.loading import load_model
from abacist.models.local.batched import BatchedModel
from abacist.models.local.engine import Row
from abacist.models.local.source import Source
from abacist.models.local.torch_library import BATCHED_TYPES, Network, Torch
from abacist.models.local.unbatched import UnbatchedModel
from abacist.models.protocol import Message, Request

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
def test_shared_cut_and_restored_sequences_get_the_logits_that_they_would_alone(kind, tmp_path):
    network = Network(save(tmp_path, kind), 64, threads=1)
    assert network.can_batch
    texts = [[5, 6, 7, 10 + number, 20 + number] for number in range(6)]
    with torch.inference_mode():
        expected = network.module(torch.tensor(texts, device=network.device)).logits[:, -1].cpu().numpy()

    engine = Torch(network)
    assert engine.forward([Row(token, at, 0, False) for at, token in enumerate([5, 6, 7, 99])])
    engine.truncate(0, 3)
    assert engine.restore(5, engine.state(0))
    for number in range(1, 5):
        engine.share(0, number, 3)
    assert not engine.forward([Row(9, at, 9, False) for at in range(60)])
    assert engine.forward([Row(text[at], at, n, at == 4) for n, text in enumerate(texts) for at in (3, 4)])
    np.testing.assert_allclose([engine.logits(2 * n + 1) for n in range(6)], expected, atol=2e-3)

    # Two families with cells in common, their members in turn. Some have one row, and some two.
    engine.truncate(4, 0)
    engine.share(5, 4, 3)
    starts = {0: 3, 4: 3, 1: 4, 5: 4, 2: 3, 3: 4}
    for number, start in starts.items():
        engine.truncate(number, start)
    rows = [Row(texts[n][at], at, n, at == 4) for n, start in starts.items() for at in range(start, 5)]
    assert engine.forward(rows)
    found = [engine.logits(index) for index, row in enumerate(rows) if row.wants_logits]
    np.testing.assert_allclose(found, expected[list(starts)], atol=2e-3)


@pytest.mark.parametrize(("window", "kind"), [(None, BatchedModel), (8, UnbatchedModel)])
def test_replies_written_together_are_those_written_alone(window, kind, tmp_path):
    def reply(number):
        *pieces, _ = model.generate(Request([Message("user", f"Count from {number}.")], max_tokens=6))
        return "".join(piece.text for piece in pieces)

    settings = AgentSettings(
        model=f"local:{save(tmp_path, 'mistral', sliding_window=window)}", engine="torch", threads=1
    )
    with closing(load_model(settings)) as model, ThreadPoolExecutor(3) as threads:
        assert type(model) is kind
        assert list(threads.map(reply, range(3))) == [reply(number) for number in range(3)]
