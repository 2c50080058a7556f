"""`abacist serve`: the HTTP API and the web page."""

from abacist.agent import AgentSettings
from abacist.cli.serving import open_service
from abacist.cli.setting_options import with_settings
from abacist.sandbox import SandboxSettings
from abacist.server import ServerSettings


@with_settings
def command(server: ServerSettings, agent: AgentSettings, sandbox: SandboxSettings) -> None:
    """Serve an OpenAI-compatible API, Abacist's own routes, MCP and a web page. The key is ABACIST_API_KEY."""
    libraries = ["fastapi", "fastapi_offline", "uvicorn", "prometheus_client", "mcp", *["gradio"] * server.page]
    with open_service(server, agent, sandbox, libraries) as service:
        from abacist.server.running import Server

        Server(service).serve_until_stopped()
