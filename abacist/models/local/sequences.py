"""Which tokens each of the engine's sequences holds, so that nothing is read twice."""

import hashlib
import logging
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from abacist.models.local.cache import PREFIXES
from abacist.models.local.engine import SEQUENCES, Engine
from abacist.models.local.writing import common_length

log = logging.getLogger(__name__)

_SCRATCH = SEQUENCES - 1
_RETOKENISED = 16  # How far back a reply's tokens may change when its text is read again.


@dataclass(eq=False)
class Slot:
    number: int
    tokens: list[int] = field(default_factory=list)


class Sequences:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._slots = [Slot(number) for number in range(_SCRATCH)]
        self._idle = list(self._slots)  # The longest idle comes first.

    def known(self, tokens: Sequence[int]) -> int:
        return max(common_length(slot.tokens, tokens) for slot in self._slots)

    def claim(self, tokens: Sequence[int], shared: int) -> Slot:
        """A slot that holds as long a start of the tokens as memory or the disk has."""
        source = max(self._slots, key=lambda slot: (common_length(slot.tokens, tokens), slot in self._idle))
        length = common_length(source.tokens, tokens)
        goes_on = source in self._idle and length >= len(source.tokens) - _RETOKENISED
        slot = source if goes_on else min(self._idle, key=lambda slot: bool(slot.tokens))
        self._idle.remove(slot)
        if slot is source:
            self.truncate(slot, length)
        else:
            self.truncate(slot, 0)
            self._engine.share(source.number, slot.number, length)
            slot.tokens = list(tokens[:length])
        if length < shared:
            self._restore(slot, tokens[:shared])
        return slot

    def release(self, slot: Slot) -> None:
        """It keeps its tokens for the question's next round, until the room is needed."""
        self._idle.append(slot)

    def truncate(self, slot: Slot, length: int) -> None:
        if not self._engine.truncate(slot.number, length):  # A recurrent model can only start afresh.
            self._engine.truncate(slot.number, length := 0)
        del slot.tokens[length:]

    def evict(self) -> bool:
        """Empty the longest idle slot, if any holds tokens."""
        slot = next((slot for slot in self._idle if slot.tokens), None)
        if slot:
            self.truncate(slot, 0)
        return slot is not None

    def keep_on_disk(self, slot: Slot, length: int) -> None:
        def write(path: Path) -> None:
            state = self._engine.state(_SCRATCH)
            path.write_bytes(_checksum(state) + state)

        self._engine.share(slot.number, _SCRATCH, length)
        try:
            PREFIXES.get(self._file_name(slot.tokens[:length]), write)
        except OSError as error:
            log.warning("The prompt can't be cached in %s: %s", PREFIXES.folder, error)
        finally:
            self._engine.truncate(_SCRATCH, 0)

    def _restore(self, slot: Slot, tokens: Sequence[int]) -> None:
        if not (path := PREFIXES.find(self._file_name(tokens))):
            return
        with suppress(OSError):
            with path.open("rb") as file:
                checksum, state = file.read(4), file.read()
            if checksum != _checksum(state):
                path.unlink()
                return
            self.truncate(slot, 0)
            if self._engine.restore(slot.number, state):
                slot.tokens = list(tokens)

    def _file_name(self, tokens: Sequence[int]) -> str:
        return hashlib.sha256(f"{self._engine.identity}{list(tokens)}".encode()).hexdigest()[:32] + ".state"


def _checksum(state: bytes | bytearray) -> bytes:
    return zlib.crc32(state).to_bytes(4)
