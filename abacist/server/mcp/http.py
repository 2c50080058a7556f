"""MCP over streamable HTTP. The server's own guard has already checked the host, the origin and the key."""

from contextlib import AbstractAsyncContextManager

from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import UNSUPPORTED_PROTOCOL_VERSION
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from abacist.server.mcp.tools import create_server
from abacist.server.mcp.variables import session_name
from abacist.server.refusals import RefusedError
from abacist.server.responses import Json, refusal_response
from abacist.server.service import Service

_IDLE_SECONDS = 86_400  # Few clients connect again by themselves. Their containers go sooner, by --session-ttl.


class McpEndpoint:
    def __init__(self, service: Service) -> None:
        self._sessions, server = service.sessions, create_server(service)
        # Replies are plain JSON, because the SDK cuts its event streams as soon as the server is told to stop.
        server.streamable_http_app(
            json_response=True,
            json_cancel_on_disconnect=True,
            max_request_body_size=service.settings.max_body_mb * 2**20,
            session_idle_timeout=max(_IDLE_SECONDS, service.settings.session_ttl),
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        self._manager = server.session_manager

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if request.method not in ("POST", "DELETE"):  # The server never speaks first, so it offers no stream to GET.
            refusal = RefusedError(405, "method_not_allowed", "MCP takes POST.", headers={"Allow": "POST, DELETE"})
            return await refusal_response(refusal)(scope, receive, send)
        if request.headers.get("mcp-method") == "server/discover":
            return await (await _ask_for_a_handshake(request))(scope, receive, send)
        if request.method == "DELETE" and (name := session_name(request.headers)) in self._sessions:
            await self._sessions.close(name)
        return await self._manager.handle_request(scope, receive, send)


async def _ask_for_a_handshake(request: Request) -> Json:
    """The protocol of 2026 has no sessions, so a client that can speak an earlier one keeps its variables that way."""
    try:
        call = (await request.json())["id"]
    except (ValueError, LookupError, TypeError, RecursionError):
        call = None
    data = {"supported": HANDSHAKE_PROTOCOL_VERSIONS, "requested": request.headers.get("mcp-protocol-version", "")}
    error = {
        "code": UNSUPPORTED_PROTOCOL_VERSION,
        "message": "Begin with `initialize`, to get a session.",
        "data": data,
    }
    return Json({"jsonrpc": "2.0", "id": call, "error": error}, 400)
