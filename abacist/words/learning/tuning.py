"""LoRA on a base model, one batch at a time."""

import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import peft
import torch

from abacist.words.adapter import load_base
from abacist.words.learning.example import Example

RANK = 16
LEARNING_RATE = 1e-3
WARM_UP = 0.04
BATCH = 6
BATCHES_SORTED_TOGETHER = 12
UNTOUCHED_LAYERS = 0.25  # The lowest need no gradients, which leaves time for more examples.


class Tokens(NamedTuple):
    prompt: list[int]
    reply: list[int]


class Tuning:
    def __init__(self, base: str, examples: Sequence[Example], seed: int, threads: int | None) -> None:
        if threads:
            torch.set_num_threads(threads)
        self._network, self._tokenizer = load_base(base, _faster_dtype())
        self._network.set_attn_implementation("eager")  # On a CPU the fused kernel's gradient is slower.
        depth = self._network.config.num_hidden_layers
        lora = peft.LoraConfig(
            r=RANK,
            lora_alpha=2 * RANK,
            target_modules=[f"{name}_proj" for name in ("q", "k", "v", "o", "gate", "up", "down")],
            layers_to_transform=list(range(int(depth * UNTOUCHED_LAYERS), depth)),
            task_type="CAUSAL_LM",
        )
        torch.manual_seed(seed)
        self._tuned = peft.get_peft_model(self._network, lora, autocast_adapter_dtype=False)
        lora.base_model_name_or_path = base
        self._working = [weights for weights in self._tuned.parameters() if weights.requires_grad]
        # Small updates would be rounded away in bfloat16, so the optimiser has copies of its own.
        self._exact = [weights.detach().float().clone() for weights in self._working]
        self._optimiser = torch.optim.AdamW(self._exact, betas=(0.9, 0.98), weight_decay=0, fused=True)
        self._batches = _batches([self._tokens(example) for example in examples], seed)
        self.steps = len(self._batches)
        self.done = 0

    def step(self) -> float:
        """Learn from the next batch, and give its loss."""
        loss = self._loss(self._batches[self.done])
        loss.backward()
        for exact, working in zip(self._exact, self._working, strict=True):
            exact.grad, working.grad = working.grad.float(), None
        torch.nn.utils.clip_grad_norm_(self._exact, 1.0)
        pace = min((self.done + 1) / (WARM_UP * self.steps), 1.0, 1.5 * (1 - self.done / self.steps))
        self._optimiser.param_groups[0]["lr"] = LEARNING_RATE * pace
        self._optimiser.step()
        self._use_exact()
        self.done += 1
        return loss.item()

    def save_checkpoint(self, path: Path) -> None:
        with path.open("wb") as file:
            torch.save({"done": self.done, "weights": self._exact, "optimiser": self._optimiser.state_dict()}, file)

    def load_checkpoint(self, path: Path) -> None:
        state = torch.load(path, weights_only=True)
        for exact, saved in zip(self._exact, state["weights"], strict=True):
            exact.copy_(saved)
        self._optimiser.load_state_dict(state["optimiser"])
        self._use_exact()
        self.done = state["done"]

    def save_adapter(self, folder: Path) -> None:
        self._tuned.save_pretrained(str(folder), save_embedding_layers=False)

    @torch.no_grad()
    def _use_exact(self) -> None:
        for exact, working in zip(self._exact, self._working, strict=True):
            working.copy_(exact)

    def _tokens(self, example: Example) -> Tokens:
        prompt = self._tokenizer.apply_chat_template([{"role": "user", "content": example.text}], tokenize=False)
        reply = example.reply + (self._tokenizer.eos_token if example.meanings else "")
        return Tokens(*(self._tokenizer.encode(text, add_special_tokens=False) for text in (prompt, reply)))

    def _loss(self, batch: Sequence[Tokens]) -> torch.Tensor:
        """Over the replies alone: scoring the whole vocabulary at every position would add a quarter to the time."""
        rows = [torch.tensor(prompt + reply[:-1]) for prompt, reply in batch]
        padded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)  # On the right, where no token looks.
        states = self._network.base_model(input_ids=padded, use_cache=False).last_hidden_state
        spans = zip(states, batch, strict=True)
        before_reply = torch.cat([row[len(prompt) - 1 :][: len(reply)] for row, (prompt, reply) in spans])
        logits = self._network.get_output_embeddings()(before_reply).float()
        return torch.nn.functional.cross_entropy(logits, torch.tensor([token for _, reply in batch for token in reply]))


def _batches(examples: list[Tokens], seed: int) -> list[list[Tokens]]:
    """Examples of like length go together, so that little time is spent on padding."""
    rng, batches, size = random.Random(seed), [], BATCH * BATCHES_SORTED_TOGETHER
    for start in range(0, len(examples), size):
        group = sorted(examples[start : start + size], key=lambda tokens: len(tokens.prompt) + len(tokens.reply))
        alike = [group[first : first + BATCH] for first in range(0, len(group), BATCH)]
        batches += rng.sample(alike, len(alike))
    return batches


def _faster_dtype() -> torch.dtype:
    """bfloat16 is twice as fast on a processor with instructions for it, and many times slower on the rest."""

    def seconds(dtype: torch.dtype) -> float:
        square = torch.ones(512, 512, dtype=dtype)
        started = time.process_time()
        square @ square
        return time.process_time() - started

    return min((torch.float32, torch.bfloat16), key=lambda dtype: min(seconds(dtype) for _ in range(5)))
