"""Pick the back end. There is no choice under which code runs unconfined."""

import logging
import threading

from abacist.errors import SetupError
from abacist.sandbox.backend import Backend
from abacist.sandbox.settings import SandboxSettings

log = logging.getLogger(__name__)


class LazyBackend:
    """Chosen and prepared once, on first use. A failure isn't remembered, so the user can mend it and try again."""

    def __init__(self, settings: SandboxSettings, owner: str) -> None:
        self._settings, self._owner = settings, owner
        self._backend: Backend | None = None
        self._choosing, self._preparing = threading.Lock(), threading.Lock()
        self.is_prepared = False

    def chosen(self) -> Backend:
        with self._choosing:
            self._backend = self._backend or _choose(self._settings, self._owner)
            return self._backend

    def prepared(self) -> Backend:
        """This may build an image, which takes minutes."""
        backend = self.chosen()
        with self._preparing:
            if not self.is_prepared:
                backend.prepare()
                self.is_prepared = True
        return backend

    def close(self) -> None:
        if self._backend:
            self._backend.close()


def _choose(settings: SandboxSettings, owner: str) -> Backend:
    if settings.backend == "jail":
        return _jail(settings, owner)
    from abacist.sandbox.container import DockerBackend

    try:
        backend: Backend = DockerBackend(settings, owner)
    except SetupError as no_docker:
        if settings.backend == "docker":
            raise
        try:
            backend = _jail(settings, owner)
        except SetupError as no_jail:
            raise SetupError(f"{no_docker}\nThe jail can't take its place: {no_jail}") from None
        log.warning("Running code in the jail. %s", no_docker)
    else:
        if settings.backend == "auto":
            log.info("Running code in Docker")
    return backend


def _jail(settings: SandboxSettings, owner: str) -> Backend:
    from abacist.sandbox.jail import JailBackend

    return JailBackend(settings, owner)
