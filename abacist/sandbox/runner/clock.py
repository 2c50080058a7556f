"""The running block's time, for work that would rather stop and say why than be interrupted."""

from __future__ import annotations

import time


class Clock:
    def __init__(self) -> None:
        self.start(float("inf"))

    def start(self, limit: float) -> None:
        self.started, self.limit = time.monotonic(), limit

    def is_nearly_up(self) -> bool:
        return time.monotonic() - self.started > 0.85 * self.limit


clock = Clock()
