"""Run untrusted Python in a locked-down container or jail."""

from abacist.sandbox.backend import Report
from abacist.sandbox.file import File
from abacist.sandbox.pool import PoolStats
from abacist.sandbox.result import Result
from abacist.sandbox.sandbox import Sandbox
from abacist.sandbox.session import Session
from abacist.sandbox.settings import SandboxSettings
from abacist.sandbox.snapshot import Snapshot

__all__ = ["File", "PoolStats", "Report", "Result", "Sandbox", "SandboxSettings", "Session", "Snapshot"]
