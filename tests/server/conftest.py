import openai
import pytest

from abacist import Sandbox
from tests.scripted import ScriptedModel
from tests.server.serving import serving


@pytest.fixture(scope="session")
def sandbox():
    """Only a hang-up can end a block within a test's patience, so a test of that can't pass by a timeout."""
    with Sandbox(backend="docker", timeout=600, pool_size=2) as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def _shared(sandbox):
    model = ScriptedModel()
    with serving(model, sandbox, max_body_mb=1) as client:
        yield client, model


@pytest.fixture
def client(_shared):
    return _shared[0]


@pytest.fixture
def api(client):
    with openai.OpenAI(base_url=f"{client.url}/v1", api_key="unused", _strict_response_validation=True) as api:
        yield api


@pytest.fixture
def script(_shared):
    """Sets the shared server's model's replies, and returns the model."""
    model = _shared[1]

    def set_replies(*replies):
        model.replies, model.requests = replies, []
        return model

    return set_replies
