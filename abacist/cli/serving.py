"""What `serve` and `mcp` share."""

import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec

from abacist.agent import AgentSettings
from abacist.cli.agent_options import open_agent
from abacist.errors import MissingExtraError
from abacist.sandbox import SandboxSettings
from abacist.server import ServerSettings
from abacist.server.service import Service


@contextmanager
def open_service(
    server: ServerSettings, agent: AgentSettings, sandbox: SandboxSettings, libraries: Iterable[str]
) -> Iterator[Service]:
    """Being told to stop is a server's normal end, so either signal removes the containers and exits with 0."""
    if not all(map(find_spec, libraries)):
        raise MissingExtraError("server", "This command")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), open_agent(agent, sandbox) as opened, Service(opened, server) as service:
        yield service
