"""Pick the back end. There is no choice under which code runs unconfined."""

import logging
import threading
import weakref
from collections import deque

from abacist.errors import SetupError
from abacist.sandbox.backend import Backend
from abacist.sandbox.settings import SandboxSettings

log = logging.getLogger(__name__)


class LazyBackend:
    """Chosen and prepared on first use. A failure isn't remembered, so the user can mend it and try again.

    Only a first runner shows whether a back end works, and until one has started the choice can change.
    """

    def __init__(self, settings: SandboxSettings, owner: str) -> None:
        self._settings, self._owner = settings, owner
        self._backend: Backend | None = None
        self._prepared: weakref.WeakSet[Backend] = weakref.WeakSet()
        self._given_up: deque[Backend] = deque(maxlen=8)
        self._is_settled = False
        self._no_docker: SetupError | None = None
        self._choosing, self._preparing = threading.Lock(), threading.Lock()

    @property
    def is_prepared(self) -> bool:
        return self._backend in self._prepared

    def chosen(self) -> Backend:
        with self._choosing:
            self._backend = self._backend or self._choose()
            return self._backend

    def prepare(self, backend: Backend) -> None:
        """This may build an image, which takes minutes."""
        with self._preparing:
            if backend not in self._prepared:
                backend.prepare()
                self._prepared.add(backend)

    def settle(self, backend: Backend) -> None:
        """One of its runners has started, and holds every limit."""
        with self._choosing:
            if self._is_settled or backend is not self._backend:
                return
            self._is_settled = True
        if self._no_docker:
            log.warning("Running code in the jail. %s", self._no_docker)
        elif self._settings.backend == "auto":
            log.info("Running code in Docker")

    def after_failure(self, backend: Backend, error: SetupError) -> Backend:
        """Another way of starting runners. Raises SetupError if there is none."""
        with self._choosing:
            if backend is self._backend and not self._is_settled:
                self._given_up.append(backend)  # other runners may still be starting on it
                self._backend = None
                self._backend = backend.adapted(error) or self._in_place_of_docker(error)
            if self._backend is None or self._backend is backend:
                raise error
            return self._backend

    def close(self) -> None:
        for backend in filter(None, [*self._given_up, self._backend]):
            backend.close()

    def _choose(self) -> Backend:
        self._no_docker = None
        if self._settings.backend == "jail":
            return self._jail()
        from abacist.sandbox.container import DockerBackend

        try:
            return DockerBackend(self._settings, self._owner)
        except SetupError as error:
            return self._in_place_of_docker(error)

    def _in_place_of_docker(self, error: SetupError) -> Backend:
        if self._settings.backend != "auto":
            raise error
        if not self._no_docker:
            self._no_docker = error
            try:
                return self._jail()
            except SetupError as no_jail:
                error = no_jail
        raise SetupError(f"{self._no_docker}\nThe jail can't take its place: {error}")

    def _jail(self) -> Backend:
        from abacist.sandbox.jail import JailBackend

        return JailBackend(self._settings, self._owner)
