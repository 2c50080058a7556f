import os
import signal

import pytest

from abacist import Sandbox

# The tests see none of the user's settings, and contact no image registry.
for name in [name for name in os.environ if name.startswith(("ABACIST_", "OPENAI_")) and name != "ABACIST_CACHE_DIR"]:
    del os.environ[name]
os.environ["ABACIST_BASE_IMAGE"] = "host"
# A shell's background job ignores Ctrl-C, and so would every process that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def _own_data_dir(tmp_path_factory):
    os.environ["ABACIST_DATA_DIR"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def docker_sandbox():
    """Shared, for tests that use a sandbox rather than test it."""
    with Sandbox(backend="docker") as sandbox:
        yield sandbox
