import sys
from contextlib import ExitStack, contextmanager

import pytest

from abacist.sandbox import Sandbox
from tests.sandbox.runners import eventually, runners, traces

JAIL = pytest.param("jail", marks=pytest.mark.skipif(sys.platform != "linux", reason="the jail needs Linux"))


@contextmanager
def leaving_nothing(**settings):
    with Sandbox(**settings) as sandbox:
        yield sandbox
    assert traces(sandbox.settings.backend, sandbox.id) == []


def assert_healthy(sandbox):
    result = sandbox.run("print(6 * 7)")
    assert (result.status, result.stdout, result.stderr) == ("ok", "42\n", "")
    assert sandbox.stats().busy == 0
    eventually(lambda: len(runners(sandbox.settings.backend, sandbox.id)) <= sandbox.settings.pool_size)


@pytest.fixture(scope="package", params=["docker", JAIL])
def backend(request):
    return request.param


@pytest.fixture(scope="package")
def _patient(backend):
    # One runner, so that every test inherits whatever an earlier one managed to leave in it.
    with leaving_nothing(backend=backend, timeout=90, pool_size=1) as sandbox:
        yield sandbox


@pytest.fixture(scope="package")
def _hasty(backend):
    with leaving_nothing(backend=backend, timeout=1, pool_size=1) as sandbox:
        yield sandbox


@pytest.fixture
def sandbox(_patient):
    """Default limits, but for a time limit that a busy machine won't reach. It must still work after the test."""
    yield _patient
    assert_healthy(_patient)


@pytest.fixture
def hasty(_hasty):
    yield _hasty
    assert_healthy(_hasty)


@pytest.fixture
def session(sandbox):
    with sandbox.session() as session:
        yield session


@pytest.fixture
def make_sandbox(backend):
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(leaving_nothing(backend=backend, **settings))
