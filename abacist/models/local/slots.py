"""Which tokens each of the server's slots holds, so that nothing is read twice and the shared cache never overflows."""

import hashlib
import logging
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from abacist.cancellation import Cancellation
from abacist.errors import ModelError
from abacist.models.local.llama_server import LlamaServer
from abacist.models.local.template import common_length
from abacist.storage import Cache

log = logging.getLogger(__name__)

PREFIXES = Cache("prefixes", 2**30)
WORTH_KEEPING = 16  # Fewer tokens than this, in common beyond the prefix, are chance.


@dataclass(eq=False)
class Slot:
    number: int
    tokens: list[int] = field(default_factory=list)
    size: int = 0
    """The most cells of the cache that it may hold."""


class Slots:
    """The server would fail every reply if the cache ran out, so a reply waits here until there is room."""

    def __init__(self, server: LlamaServer, count: int, cells: int, identity: str) -> None:
        self._server, self._cells, self._identity = server, cells, identity
        self._slots = [Slot(number) for number in range(count)]
        self._idle = list(self._slots)  # The longest idle comes first.
        self._waiting: list[object] = []
        self._reading: set[str] = set()
        self._changed = threading.Condition()

    @contextmanager
    def claim(self, tokens: list[int], shared: int, more: int, cancellation: Cancellation) -> Iterator[Slot]:
        """A slot with room for `more` tokens after these. It holds the first `shared` already."""
        size, ticket = len(tokens) + more, object()

        def has_room() -> bool:
            return self._waiting[0] is ticket and bool(self._idle) and size <= self._free

        with self._changed:
            self._waiting.append(ticket)
            try:
                self._wait(has_room, cancellation)
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()
            slot = max(self._idle, key=lambda slot: common_length(slot.tokens, tokens))
            if common_length(slot.tokens, tokens) < shared + WORTH_KEEPING:
                slot = min(self._idle, key=lambda slot: bool(slot.tokens))
            self._resize(slot, size)
            self._idle.remove(slot)
        try:
            if common_length(slot.tokens, tokens) < shared:
                slot.tokens = []
                self._load_prefix(slot, tokens[:shared], cancellation)
            yield slot
        finally:
            with self._changed:
                self._idle.append(slot)
                self._changed.notify_all()

    def grow(self, slot: Slot, size: int) -> bool:
        """Make room in a claimed slot, if there is any. Claiming anew could lose it, and all that it has read."""
        with self._changed:
            if has_room := size - slot.size <= self._free:
                self._resize(slot, size)
            return has_room

    @property
    def _free(self) -> int:
        return self._cells - sum(slot.size for slot in self._slots if slot not in self._idle)

    def _resize(self, slot: Slot, size: int) -> None:
        slot.size = size
        for other in [each for each in self._idle if each.size and each is not slot]:
            if sum(each.size for each in self._slots) > self._cells:
                self._server.call(f"/slots/{other.number}?action=erase", {})
                other.tokens, other.size = [], 0

    def _wait(self, ready: Callable[[], bool], cancellation: Cancellation) -> None:
        while not self._changed.wait_for(ready, timeout=0.1):
            cancellation.check()

    def _load_prefix(self, slot: Slot, tokens: list[int], cancellation: Cancellation) -> None:
        """Slots can't share cells. The first to need a prefix reads it, and the others restore it from disk."""
        name = hashlib.sha256(f"{self._identity}{tokens}".encode()).hexdigest()[:32] + ".slot"
        with self._changed:
            self._wait(lambda: name not in self._reading, cancellation)
            self._reading.add(name)
        file = self._server.folder / name
        try:
            if state := _saved_state(name):
                file.write_bytes(state)
                self._server.call(f"/slots/{slot.number}?action=restore", {"filename": name})
            else:
                body = {"prompt": tokens, "n_predict": 0, "id_slot": slot.number}
                list(self._server.stream("/completion", body, cancellation))
                self._server.call(f"/slots/{slot.number}?action=save", {"filename": name})
                PREFIXES.get(name, lambda path: _save_state(file.read_bytes(), path))
        except (OSError, ModelError) as error:  # The reply can still read the prefix for itself.
            log.warning("The prompt can't be cached in %s: %s", PREFIXES.folder, error)
        finally:
            with suppress(OSError):
                file.unlink()
            with self._changed:
                self._reading.remove(name)
                self._changed.notify_all()


def _save_state(state: bytes, path: Path) -> None:
    path.write_bytes(_checksum(state) + state)


def _saved_state(name: str) -> bytes | None:
    """A damaged state could abort the server, or change its replies."""
    if path := PREFIXES.find(name):
        with path.open("rb") as file:
            checksum, state = file.read(4), file.read()
        if state and checksum == _checksum(state):
            return state
        path.unlink()
    return None


def _checksum(state: bytes) -> bytes:
    return zlib.crc32(state).to_bytes(4)
