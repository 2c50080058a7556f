"""`abacist mcp`: Abacist's tools for a desktop assistant, over standard input and output."""

import threading

from abacist.agent import AgentSettings
from abacist.cli.serving import open_service
from abacist.cli.setting_options import with_settings
from abacist.sandbox import SandboxSettings
from abacist.server import ServerSettings


@with_settings
def command(agent: AgentSettings, sandbox: SandboxSettings) -> None:
    """Offer run_python, solve, check_working and ask to an MCP client, over standard input and output."""
    with open_service(ServerSettings(), agent, sandbox, ["mcp"]) as service:
        from abacist.server.mcp import create_server

        # The SDK's read of standard input can't be interrupted, so a signal must find the main thread elsewhere.
        serving = threading.Thread(target=create_server(service).run, daemon=True)
        serving.start()
        serving.join()
