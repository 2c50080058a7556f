"""Run untrusted Python in a locked-down container or jail."""

from abacist.sandbox.result import File, Result
from abacist.sandbox.settings import SandboxSettings

__all__ = ["File", "Result", "SandboxSettings"]
