"""Warm runners, lent to one session at a time, in the order in which sessions asked."""

import os
import threading
import time
import uuid
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from abacist.errors import AbacistError, SandboxBusyError
from abacist.sandbox.backend import Report
from abacist.sandbox.choice import LazyBackend
from abacist.sandbox.link import Link
from abacist.sandbox.preloading import Preloading, heavy_packages
from abacist.sandbox.settings import SandboxSettings

POLL_SECONDS = 0.05
_CLEANING_SECONDS = 0.01
_HURRIED_SESSIONS = 3


@dataclass(frozen=True)
class PoolStats:
    idle: int
    busy: int
    waiting: int
    """Sessions that are waiting for a container."""


class Pool:
    def __init__(self, settings: SandboxSettings) -> None:
        self.settings = settings
        self.closed = False
        self.report: Report | None = None
        """Of the runner that was last given back."""
        self._start_afresh()
        _pools.add(self)

    def _start_afresh(self) -> None:
        self.id = uuid.uuid4().hex
        self._backend = LazyBackend(self.settings, self.id)
        self._warmer: threading.Thread | None = None
        self._lock = threading.RLock()  # reentrant, since a session that is collected gives its runner back
        self._idle: list[Link] = []
        self._busy: set[Link] = set()
        self._hurried = 0
        self._leaving: list[Link] = []
        self._queue: deque[threading.Condition] = deque()

    def after_fork(self) -> None:
        """The threads that served the runners are gone, and the locks may be held. A child starts its own runners."""
        links = [*self._idle, *self._busy, *self._leaving]
        for link in links:
            link.disown()
        _inherited.extend([*links, self._backend])
        self._start_afresh()

    @property
    def backend_name(self) -> str:
        return self._backend.chosen().name

    def preloading(self) -> Preloading:
        if warmer := self._warmer:
            warmer.join()  # or it and the caller would each start a container
        return self._preloading()

    def _preloading(self) -> Preloading:
        return Preloading(self.settings.memory_mb, self._backend.chosen().preloads_take_memory)

    def stats(self) -> PoolStats:
        with self._lock:
            return PoolStats(sum(link.alive for link in self._idle), len(self._busy), len(self._queue))

    def warm(self) -> None:
        warmer = threading.Thread(target=self._warm, name="abacist-sandbox-warm", daemon=True)
        warmer.start()
        self._warmer = warmer

    def _warm(self) -> None:
        with suppress(AbacistError):
            modules = self._preloading().for_any_session()
            with self._lock:
                self._drop_dead()
                if not self.closed and not any(link.loaded.issuperset(modules) for link in self._idle):
                    self._get_ready(modules, self._idle)

    def acquire(self, modules: list[str], lean: bool, check: Callable[[], None]) -> Link:
        """Lend a runner with these modules. If `lean`, it holds no other heavy library. `check` may end the wait."""
        deadline = time.monotonic() + self.settings.pool_wait
        turn = threading.Condition(self._lock)
        with turn:
            self._queue.append(turn)
            try:
                while True:
                    check()
                    if self._queue[0] is turn and len(self._busy) < self.settings.pool_size:
                        return self._take(modules, lean)
                    if not self._backend.is_prepared:  # the wait for an image to build doesn't count
                        deadline = time.monotonic() + self.settings.pool_wait
                    if time.monotonic() >= deadline:
                        raise SandboxBusyError(
                            f"All {self.settings.pool_size} of the sandbox's containers stayed busy for "
                            f"{self.settings.pool_wait:g} s. Close a session, try again, or raise --pool-size."
                        )
                    turn.wait(POLL_SECONDS)
            finally:
                self._queue.remove(turn)
                self._wake_next()

    def _take(self, modules: list[str], lean: bool) -> Link:
        self._drop_dead()
        needed = heavy_packages(modules)
        fitting = [each for each in self._idle if not lean or heavy_packages(each.loaded) <= needed]
        if fitting or len(self._idle) + len(self._busy) >= self.settings.pool_size:
            link = min(fitting or self._idle, key=lambda each: _delay(each, modules))
            self._idle.remove(link)
            if not fitting:
                link.restart()
        else:
            link = Link(self._backend)
        self._busy.add(link)
        link.load(modules)
        self._hurried = self._hurried + 1 if _is_cleaning(link) else 0
        if self._hurried >= _HURRIED_SESSIONS:
            # Sessions keep arriving before the last one has been cleaned up, so let two runners take turns.
            self._get_ready(modules, [each for each in fitting if each is not link])
        return link

    def _get_ready(self, modules: list[str], others: list[Link]) -> None:
        """Have one of these idle runners import the modules, or else a new one."""
        if others:
            min(others, key=lambda each: len(set(modules) - each.loaded)).load(modules)
        elif len(self._idle) + len(self._busy) < self.settings.pool_size:
            self._idle.append(Link(self._backend))
            self._idle[-1].load(modules)

    def release(self, link: Link) -> None:
        """The runner cleans up in its own time. If it can't, it exits before it reads the next session's code."""
        link.reset()
        link.released_at = time.monotonic()
        with self._lock:
            self.report = link.report or self.report
            if link in self._busy:
                self._busy.remove(link)
                self._idle.append(link)
            self._wake_next()

    def _wake_next(self) -> None:
        if self._queue and len(self._busy) < self.settings.pool_size:
            self._queue[0].notify()

    def _drop_dead(self) -> None:
        if dead := [link for link in self._idle if not link.alive]:
            self._idle = [link for link in self._idle if link not in dead]
            self._leaving = [link for link in self._leaving + dead if not link.gone]

    def close(self) -> None:
        with self._lock:
            self.closed = True
            links = [*self._idle, *self._busy]
            self._leaving += links
            self._idle, self._busy = [], set()
        for link in links:
            link.close()
        for link in self._leaving:
            link.join()
        self._backend.close()


_pools: weakref.WeakSet[Pool] = weakref.WeakSet()
_inherited: list[object] = []  # kept from the collector, which would flush and close what is the parent's


def _after_fork() -> None:
    for pool in list(_pools):
        pool.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def _is_cleaning(link: Link) -> bool:
    return time.monotonic() - link.released_at < _CLEANING_SECONDS


def _delay(link: Link, modules: list[str]) -> tuple[float, ...]:
    """Orders runners by how soon they could run a block. One with fewer heavy libraries leaves more room."""
    heavy = len(heavy_packages(link.loaded))
    return len(set(modules) - link.loaded), link.warming, _is_cleaning(link), heavy, link.released_at
