"""Choose the model that the settings name. Each kind imports its libraries only when chosen."""

import os
import threading
from importlib.util import find_spec

from abacist.errors import InputError, SetupError
from abacist.models.protocol import Model
from abacist.models.settings import DEFAULT_MODEL, ModelSettings

LOCAL = "local:"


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
        if not find_spec("transformers"):  # As in the service image.
            raise SetupError("This installation has no embedded model. Name an endpoint with ABACIST_BASE_URL.")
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
        self._loaded: Model | None = None
        self._lock = threading.Lock()

    def get(self) -> Model:
        with self._lock:
            try:
                self._loaded = self._given or self._loaded or load_model(self._settings)
            except InputError as error:  # It is no fault of the question that happened to come first.
                raise SetupError(f"The model can't be loaded: {error}") from None
            return self._loaded

    def close(self) -> None:
        with self._lock:
            model, self._loaded = self._loaded, None
        if model and model is not self._given:
            model.close()
