"""The network as NumPy runs it, and the file that holds its weights."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, Self, get_args

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from abacist.errors import InputError
from abacist.router.features import MEASURES, PARTS, Reading, measures
from abacist.storage import check_version, write_file

Choice = Literal["text", "code", "solve", "sql"]
CHOICES: tuple[Choice, ...] = get_args(Choice)

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("weights.safetensors")
UNKNOWN, EDGE = 0, 1  # rows of the embedding, ahead of the vocabulary's
WIDTH, WINDOW, FILTERS, HIDDEN = 32, 3, 192, 64


@dataclass(frozen=True, eq=False)
class Network:
    """Filters slide over the tokens. The most that each finds in each part goes to a perceptron."""

    weights: dict[str, Any]
    vocabulary: list[str]
    command: str = ""  # that made the weights

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with safe_open(path, "numpy") as file:
                details = file.metadata() or {}
                check_version(path, int(details["router_version"]), FORMAT_VERSION)
                weights = {name: file.get_tensor(name).astype("f4") for name in file.keys()}  # noqa: SIM118
            vocabulary = details["vocabulary"].split()
        except InputError:
            raise
        except KeyError:
            raise InputError(f"{path} holds weights, but not the router's.") from None
        except (OSError, SafetensorError, ValueError, TypeError) as error:
            raise InputError(f"Can't use {path} as the router's weights: {error}") from None
        if {name: array.shape for name, array in weights.items()} != shapes(len(vocabulary)):
            raise InputError(f"{path} holds a network of the wrong shape. Train again.")
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise InputError(f"{path} holds weights that aren't numbers. Train again.")
        return cls(weights, vocabulary, details.get("command", ""))

    def save(self, path: Path) -> None:
        details = {
            "router_version": str(FORMAT_VERSION),
            "vocabulary": " ".join(self.vocabulary),
            "command": self.command,
        }
        write_file(path, save({name: array.astype("f2") for name, array in self.weights.items()}, details))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {entry: row for row, entry in enumerate(self.vocabulary, EDGE + 1)}

    def familiarity(self, reading: Reading) -> float:
        """The share of the words that training met, or of the symbols if there are no words."""
        tokens = [token for part in reading for token in part]
        known = [token.root in self._rows for token in [token for token in tokens if token.is_telling] or tokens]
        return sum(known) / max(len(known), 1)

    def encode(self, reading: Reading) -> list[Any]:
        """For each part, the rows of each token's form and root, between two edges."""
        row, edge = self._rows.get, (EDGE, EDGE)
        return [
            np.array([edge, *((row(form, UNKNOWN), row(root, UNKNOWN)) for form, root in part), edge])
            for part in reading
        ]

    def probabilities(self, reading: Reading, has_tables: bool) -> Any:
        """Of each of `CHOICES`."""
        weights = self.weights
        setup, ask, choices = (self._strongest(rows) for rows in self.encode(reading))
        summary = np.concatenate([np.maximum(setup, ask), ask, choices, measures(reading), [has_tables]], dtype="f4")
        hidden = np.maximum(summary @ weights["hidden.weight"] + weights["hidden.bias"], 0)
        scores = hidden @ weights["output.weight"] + weights["output.bias"]
        if not has_tables:
            scores[CHOICES.index("sql")] = -np.inf
        odds = np.exp(scores - scores.max())
        return odds / odds.sum()

    def _strongest(self, rows: Any) -> Any:
        vectors = self.weights["embedding"][rows].sum(axis=1)
        windows = np.hstack([vectors[:-2], vectors[1:-1], vectors[2:]])
        return (windows @ self.weights["filters.weight"] + self.weights["filters.bias"]).max(axis=0, initial=0)


@cache
def load_network(path: Path | None = None) -> Network:
    return Network.load(path or SHIPPED)


def shapes(vocabulary_size: int) -> dict[str, tuple[int, ...]]:
    layers = {
        "filters": (WINDOW * WIDTH, FILTERS),
        "hidden": (PARTS * FILTERS + MEASURES + 1, HIDDEN),
        "output": (HIDDEN, len(CHOICES)),
    }
    return {
        "embedding": (EDGE + 1 + vocabulary_size, WIDTH),
        **{f"{name}.weight": shape for name, shape in layers.items()},
        **{f"{name}.bias": shape[1:] for name, shape in layers.items()},
    }
