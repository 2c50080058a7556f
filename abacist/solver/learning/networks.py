"""The policy and value networks as NumPy runs them, and the file that holds their weights."""

import json
import math
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from abacist.errors import InputError
from abacist.solver.learning.features import MOVE_SIZE, STATE_SIZE, Features

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("weights.safetensors")
LAYERS = {"policy": (MOVE_SIZE, 96, 48, 1), "value": (STATE_SIZE, 96, 48, 1)}


@dataclass(frozen=True, eq=False)
class Networks:
    """Two perceptrons. The policy also has one row of weights for each rule, added to its first layer."""

    weights: dict[str, Any]
    rules: list[str]
    command: str = ""  # that made the weights

    @classmethod
    def untrained(cls, rules: list[str], seed: int = 0) -> Self:
        random = np.random.default_rng(seed)
        shapes = _shapes(len(rules))
        scales = {name: 1 / np.sqrt(shape[0]) if len(shape) > 1 else 0.0 for name, shape in shapes.items()}
        return cls({name: (scales[name] * random.uniform(-1, 1, shapes[name])).astype("f4") for name in shapes}, rules)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with safe_open(path, "numpy") as file:
                details = file.metadata() or {}
                weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            version, rules = int(details["format_version"]), json.loads(details["rules"])
        except (OSError, SafetensorError, KeyError, ValueError) as error:
            raise InputError(f"{path} is not a file of solver weights: {error}") from None
        if version > FORMAT_VERSION:
            raise InputError(f"{path} was made by a newer Abacist. Upgrade, or train again.")
        if {name: array.shape for name, array in weights.items()} != _shapes(len(rules)):
            raise InputError(f"{path} holds networks of the wrong shape. Train again.")
        return cls(weights, rules, details.get("command", ""))

    def save(self, path: Path) -> None:
        details = {"format_version": str(FORMAT_VERSION), "rules": json.dumps(self.rules), "command": self.command}
        draft = path.with_name(path.name + ".part")
        draft.write_bytes(save(self.weights, details))
        draft.replace(path)

    @cached_property
    def rows(self) -> dict[str, int]:
        """Row 0 is for any rule that is newer than the weights."""
        return {name: row for row, name in enumerate(self.rules, 1)}

    def priors(self, moves: list[Features], rules: list[str]) -> list[float]:
        scores = self._run("policy", moves, self.weights["policy.rules"][[self.rows.get(name, 0) for name in rules]])
        top = max(scores)
        weights = [math.exp(score - top) for score in scores]
        share = 0.97 / sum(weights)
        return [share * weight + 0.03 / len(rules) for weight in weights]  # no move is ever ruled out

    def values(self, states: list[Features]) -> list[float]:
        """A finished state's features are all zero, and it is worth 1."""
        scores = zip(self._run("value", states), states, strict=True)
        return [0.5 + 0.5 * math.tanh(score / 2) if any(state) else 1.0 for score, state in scores]

    def _run(self, name: str, rows: list[Features], offset: Any = 0) -> list[float]:
        signal = np.array(rows, "f4") @ self.weights[f"{name}.0.weight"] + self.weights[f"{name}.0.bias"] + offset
        for layer in range(1, len(LAYERS[name]) - 1):
            signal = (
                np.maximum(signal, 0) @ self.weights[f"{name}.{layer}.weight"] + self.weights[f"{name}.{layer}.bias"]
            )
        return signal[:, 0].tolist()


@cache
def load_networks(path: Path | None = None) -> Networks:
    return Networks.load(path or SHIPPED)


def _shapes(rule_count: int) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {"policy.rules": (rule_count + 1, LAYERS["policy"][1])}
    for name, sizes in LAYERS.items():
        for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
            shapes |= {f"{name}.{layer}.weight": (inputs, outputs), f"{name}.{layer}.bias": (outputs,)}
    return shapes
