"""Abacist as a back end: an HTTP API, a web page and an MCP server. Importing this loads none of their libraries."""

from abacist.server.settings import ServerSettings

__all__ = ["ServerSettings"]
