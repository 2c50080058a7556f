"""Choose the model that the settings name. Each kind imports its libraries only when chosen."""

import os

from abacist.agent.models.protocol import Model
from abacist.agent.settings import DEFAULT_MODEL, AgentSettings

LOCAL = "local:"


def model_name(settings: AgentSettings) -> str | None:
    """None stands for the one model that the endpoint serves."""
    if settings.model:
        return settings.model
    return None if settings.base_url or os.environ.get("OPENAI_BASE_URL") else DEFAULT_MODEL


def embedded_name(settings: AgentSettings) -> str | None:
    """The name, folder or file after `local:`, if the model is embedded."""
    name = model_name(settings) or ""
    return name.removeprefix(LOCAL) if name.startswith(LOCAL) else None


def load_model(settings: AgentSettings) -> Model:
    if (name := embedded_name(settings)) is not None:
        from abacist.agent.models.embedded import load_embedded

        return load_embedded(name, settings)

    from abacist.agent.models.endpoint import Endpoint

    return Endpoint(settings)
