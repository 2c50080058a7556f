"""Expert iteration: search with the networks, learn from the searches, and repeat."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from abacist.solver.guidance.networks import LAYERS, Networks
from abacist.solver.learning.experience import Choice, practise
from abacist.solver.learning.practice import practice_problems
from abacist.solver.rules import RULES

_BATCH = 128
_LEARNING_RATE = 2e-3
_RATE_FOR_GOING_ON = 2e-4  # so that a short run keeps what the networks know


@dataclass(frozen=True)
class Round:
    number: int
    solved: float  # the share of its problems
    policy_loss: float
    value_loss: float


class Perceptron(torch.nn.Module):
    """The same arithmetic as `Networks`, under the same names, but with gradients."""

    def __init__(self, name: str, start: Networks) -> None:
        super().__init__()
        self.name = name
        own = {key: value for key, value in start.weights.items() if key.startswith(name)}
        self.arrays = {key: torch.nn.Parameter(torch.tensor(value)) for key, value in own.items()}
        self.registered = torch.nn.ParameterList(self.arrays.values())

    def forward(self, rows: Any, rules: Any = None) -> Any:
        signal = rows @ self.arrays[f"{self.name}.0.weight"] + self.arrays[f"{self.name}.0.bias"]
        if rules is not None:
            signal = signal + self.arrays[f"{self.name}.rules"][rules]
        for layer in range(1, len(LAYERS[self.name]) - 1):
            signal = (
                signal.relu() @ self.arrays[f"{self.name}.{layer}.weight"] + self.arrays[f"{self.name}.{layer}.bias"]
            )
        return signal[:, 0]


def train(
    problems: int,
    rounds: int,
    seed: int = 0,
    command: str = "",
    on_problem: Callable[[], None] = lambda: None,
    on_round: Callable[[Round, Networks], None] = lambda *_: None,
    earlier: Networks | None = None,
) -> Networks:
    """Go on from `earlier`, or else search the first round by plain UCT, since there is nothing yet to guide it."""
    torch.set_num_threads(1)  # the networks are too small to gain from more
    start = earlier.with_rules(sorted(RULES)) if earlier else Networks.untrained(sorted(RULES), seed)
    rate = _RATE_FOR_GOING_ON if earlier else _LEARNING_RATE
    command = f"{earlier.command}; {command}" if earlier else command
    policy, value = Perceptron("policy", start), Perceptron("value", start)
    optimiser = torch.optim.AdamW([*policy.parameters(), *value.parameters()], rate, weight_decay=0.02)
    rng, texts = random.Random(seed), practice_problems(f"training {seed}")
    choices: list[Choice] = []
    values: list[tuple[np.ndarray, float]] = []
    networks = start if earlier else None
    for number in range(1, rounds + 1):
        if number == 4 and not earlier:  # what the first, blind searches found is by now more misleading than useful
            del choices[: len(choices) // 3], values[: len(values) // 3]
        count, solved = max(problems // rounds, 1), 0
        for _, text in islice(texts, count):
            experience = practise(text, networks, rng.getrandbits(32))
            choices += experience.choices
            values += experience.values
            solved += experience.is_solved
            on_problem()
        steps = count * (6 if number == rounds and not earlier else 1)
        losses = []
        for done in range(steps if choices else 0):
            optimiser.param_groups[0]["lr"] = rate * (1 - 0.95 * done / steps)
            pair = (
                _policy_loss(policy, rng.choices(choices, k=_BATCH), start),
                _value_loss(value, rng.choices(values, k=_BATCH)),
            )
            optimiser.zero_grad()
            (pair[0] + pair[1]).backward()
            optimiser.step()
            losses.append([loss.item() for loss in pair])
        weights = {key: array.detach().numpy().copy() for key, array in (policy.arrays | value.arrays).items()}
        networks = Networks(weights, start.rules, command)
        on_round(Round(number, solved / count, *np.mean(losses[-50:] or [[0, 0]], axis=0)), networks)
    return networks or start


def _policy_loss(policy: Perceptron, batch: list[Choice], start: Networks) -> Any:
    """Cross-entropy among the moves of each state."""
    rules = torch.tensor([start.rows[name] for choice in batch for name in choice.rules])
    rules[torch.arange(len(rules)) % 50 == 0] = 0  # so that the row for rules added later learns something
    scores = policy(torch.from_numpy(np.concatenate([choice.moves for choice in batch])).float(), rules)
    sizes = torch.tensor([len(choice.rules) for choice in batch])
    is_move = torch.arange(int(sizes.max())) < sizes[:, None]
    table = torch.full(is_move.shape, -1e9).masked_scatter(is_move, scores)
    shares = torch.from_numpy(np.concatenate([choice.shares for choice in batch])).float()
    return -(shares * table.log_softmax(dim=1)[is_move]).sum() / len(batch)


def _value_loss(value: Perceptron, batch: list[tuple[np.ndarray, float]]) -> Any:
    scores = value(torch.from_numpy(np.stack([features for features, _ in batch])).float())
    return 10 * functional.mse_loss(scores.sigmoid(), torch.tensor([target for _, target in batch]))
