"""Choose the model that the settings name. Each kind imports its libraries only when chosen."""

import os
import threading

from abacist.errors import InputError, SetupError
from abacist.models.caller import Caller
from abacist.models.protocol import Model
from abacist.models.settings import DEFAULT_MODEL, ModelSettings

LOCAL = "local:"
THINKING_TOKENS = 16_384
ENDPOINT_TOKENS = 65_536


def model_name(settings: ModelSettings) -> str | None:
    """None stands for the one model that the endpoint serves."""
    if settings.model:
        return settings.model
    return None if settings.base_url or os.environ.get("OPENAI_BASE_URL") else DEFAULT_MODEL


def embedded_name(settings: ModelSettings) -> str | None:
    """The name, folder or file after `local:`, if the model is embedded."""
    name = model_name(settings) or ""
    return name.removeprefix(LOCAL) if name.startswith(LOCAL) else None


def load_model(settings: ModelSettings) -> Model:
    if (name := embedded_name(settings)) is not None:
        from abacist.models.local import load_embedded

        return load_embedded(name, settings)

    from abacist.models.endpoint import Endpoint

    return Endpoint(settings)


class LazyModel:
    """Loads the model once, for whichever thread first needs it. A model that was given stays its owner's to close."""

    def __init__(self, settings: ModelSettings, given: Model | None) -> None:
        self.is_embedded = not given and embedded_name(settings) is not None
        self._settings = settings
        self._given = given
        self._caller: Caller | None = None
        self._lock = threading.Lock()

    def caller(self) -> Caller:
        with self._lock:
            try:
                self._caller = self._caller or Caller(self._given or load_model(self._settings))
            except InputError as error:  # It is no fault of the question that happened to come first.
                raise SetupError(f"The model can't be loaded: {error}") from None
            return self._caller

    def default_tokens(self, terse: int) -> int:
        """The budget if the user sets none. An endpoint may think at length without being asked."""
        return ENDPOINT_TOKENS if not self.is_embedded else THINKING_TOKENS if self._settings.think else terse

    def close(self) -> None:
        with self._lock:
            caller, self._caller = self._caller, None
        if caller and not self._given:
            caller.model.close()
