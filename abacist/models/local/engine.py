"""What the batcher needs of the library that runs the network."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

MAX_ROWS = 128
SEQUENCES = 64


class Row(NamedTuple):
    """One token of a forward pass."""

    token: int
    position: int
    sequence: int
    wants_logits: bool


class Vocabulary(Protocol):
    bos: str
    eos: str

    def encode_prompt(self, text: str) -> list[int]: ...

    def decoder(self) -> Callable[[int], str]:
        """Gives the text that each token of one reply adds."""

    def ends_turn(self, token: int) -> bool: ...

    def controls(self, text: str) -> set[str]:
        """The control tokens, such as the end of a turn, that a text would be read to hold."""


class Engine(Protocol):
    """A loaded model with one key-value cache, whose cells are shared by numbered sequences. Not thread-safe."""

    context_tokens: int
    chat_template: str | None
    can_rewind: bool
    most_mixed_rows: int
    """The longest pass that is efficient when it serves many replies."""
    identity: str
    """Changes with whatever makes a saved state useless: the weights, or the library's version."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    def forward(self, rows: Sequence[Row]) -> bool:
        """False, with nothing changed, if the cache has no room."""

    def logits(self, row: int) -> np.ndarray:
        """Good until the next pass."""

    def truncate(self, sequence: int, length: int) -> bool: ...

    def share(self, source: int, target: int, length: int) -> None: ...

    def state(self, sequence: int) -> bytes | bytearray: ...

    def restore(self, sequence: int, state: bytes) -> bool: ...

    def close(self) -> None: ...
