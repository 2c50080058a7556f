"""A session's variables and files, in a form that only a sandbox can read."""

from dataclasses import dataclass, field

from abacist.sandbox.settings import SandboxSettings

_MAX_BYTES = 512 * 2**20


@dataclass(frozen=True)
class Snapshot:
    data: bytes = field(repr=False)
    """Untrusted, like everything else that comes from a sandbox. It holds pickles, and the host never opens it."""
    libraries: tuple[str, ...] = ()
    """What restoring it will import."""
    left_out: tuple[str, ...] = ()
    """The variables and files that were too large, or of a kind that can't be written down."""


def snapshot_limit(settings: SandboxSettings) -> int:
    return min(settings.memory_mb * 2**20 // 4, _MAX_BYTES)
