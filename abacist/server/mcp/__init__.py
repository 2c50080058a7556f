"""The Model Context Protocol server: the sandbox, the solver and the agent as another assistant's tools."""

from abacist.server.mcp.tools import create_server

__all__ = ["create_server"]
