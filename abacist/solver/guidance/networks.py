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
from abacist.solver.guidance.features import FINISHES, MOVE_SIZE, STATE_SIZE, Features
from abacist.storage import check_version, write_file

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
        rng = np.random.default_rng(seed)
        shapes = _shapes(len(rules))
        scales = {name: 1 / np.sqrt(shape[0]) if len(shape) > 1 else 0.0 for name, shape in shapes.items()}
        return cls({name: (scales[name] * rng.uniform(-1, 1, shapes[name])).astype("f4") for name in shapes}, rules)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with safe_open(path, "numpy") as file:
                details = file.metadata() or {}
                weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            version, rules = int(details["format_version"]), json.loads(details["rules"])
        except (OSError, SafetensorError, KeyError, ValueError) as error:
            raise InputError(f"{path} is not a file of solver weights: {error}") from None
        check_version(path, version, FORMAT_VERSION)
        if {name: array.shape for name, array in weights.items()} != _shapes(len(rules)):
            raise InputError(f"{path} holds networks of the wrong shape. Train again.")
        return cls(weights, rules, details.get("command", ""))

    def with_rules(self, rules: list[str]) -> "Networks":
        """The same networks for another list of rules. A rule that they don't know starts from row 0."""
        table = self.weights["policy.rules"][[0, *(self.rows.get(name, 0) for name in rules)]]
        return Networks(self.weights | {"policy.rules": table}, rules, self.command)

    def save(self, path: Path) -> None:
        details = {"format_version": str(FORMAT_VERSION), "rules": json.dumps(self.rules), "command": self.command}
        write_file(path, save(self.weights, details))

    @cached_property
    def rows(self) -> dict[str, int]:
        """Row 0 is for any rule that is newer than the weights."""
        return {name: row for row, name in enumerate(self.rules, 1)}

    def judge(self, moves: list[Features], rules: list[str]) -> tuple[list[float], list[float]]:
        """The prior of each move, and the value of the state that it leads to."""
        offsets, layers = self._side_by_side
        signal = np.array(moves, "f4") @ layers[0][0] + offsets[[self.rows.get(name, 0) for name in rules]]
        for weight, bias in layers[1:]:
            signal = np.maximum(signal, 0) @ weight + bias
        scores, values = signal.T.tolist()
        top = max(scores)
        weights = [math.exp(score - top) for score in scores]
        share, floor = 0.97 / sum(weights), 0.03 / len(rules)  # no move is ever ruled out
        estimates = [1.0 if move[FINISHES] else _sigmoid(value) for move, value in zip(moves, values, strict=True)]
        return [share * weight + floor for weight in weights], estimates

    def value(self, state: Features) -> float:
        signal = np.array(state, "f4")
        for layer in range(len(LAYERS["value"]) - 1):
            signal = np.maximum(signal, 0) @ self.weights[f"value.{layer}.weight"] + self.weights[f"value.{layer}.bias"]
        return _sigmoid(float(signal[0]))

    @cached_property
    def _side_by_side(self) -> tuple[Any, list[tuple[Any, Any]]]:
        """Both networks as one, since at this size each call into NumPy costs more than its arithmetic."""
        layers = []
        for layer in range(len(LAYERS["value"]) - 1):
            policy, value = (self.weights[f"{name}.{layer}.weight"] for name in LAYERS)
            if layer:
                weight = np.block([[policy, np.zeros_like(value)], [np.zeros_like(policy), value]])
            else:  # a move's row starts with the old state and the change, whose sum is the new state
                padding = np.zeros((MOVE_SIZE - 2 * STATE_SIZE, value.shape[1]), "f4")
                weight = np.hstack([policy, np.vstack([value, value, padding])])
            layers.append((weight, np.concatenate([self.weights[f"{name}.{layer}.bias"] for name in LAYERS])))
        rules = self.weights["policy.rules"]
        return np.hstack([rules, np.zeros_like(rules)]) + layers[0][1], layers


def _sigmoid(score: float) -> float:
    return 0.5 + 0.5 * math.tanh(score / 2)


@cache
def load_networks(path: Path | None = None) -> Networks:
    return Networks.load(path or SHIPPED)


def _shapes(rule_count: int) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {"policy.rules": (rule_count + 1, LAYERS["policy"][1])}
    for name, sizes in LAYERS.items():
        for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
            shapes |= {f"{name}.{layer}.weight": (inputs, outputs), f"{name}.{layer}.bias": (outputs,)}
    return shapes
