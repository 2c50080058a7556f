"""Which sandbox session an MCP client's code runs in. No two clients ever share one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mcp.server.mcpserver import Context
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from abacist.sandbox import File, Result
from abacist.server.service import Service
from abacist.server.sessions import KeptSession

_NO_SESSION = (
    "This connection has no MCP session, so variables and files don't last between calls. "
    "Put all the code in one call, or connect with `initialize` (protocol 2025-11-25)."
)


def session_name(headers: Mapping[str, str]) -> str:
    return f"mcp-{headers.get('mcp-session-id')}"


class Variables:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._only_session = KeptSession(service.sandbox)
        """For standard input and output, which have one client."""

    async def run(self, client: Context, code: str, fresh: bool, files: Sequence[File]) -> Result:
        service, sessions = self._service, self._service.sessions
        if client.headers is None:
            return await service.run_in(self._only_session, code, fresh, files)
        # The SDK checks a session's id only in the protocols that have sessions.
        if client.headers.get("mcp-protocol-version") not in (None, *HANDSHAKE_PROTOCOL_VERSIONS):
            return replace(_noted(await service.run(code, files), _NO_SESSION), state_lost=True)
        name = session_name(client.headers)
        if is_new := name not in sessions:
            sessions.open((), name)
        with sessions.using(name) as session:
            result = await service.run_in(session, code, fresh, files)
        if is_new and result.status == "error" and ("NameError" in result.stderr or "FileNotFound" in result.stderr):
            note = f"This call began a new session. One ends with its connection, or after {sessions.ttl:g} s unused."
            return _noted(result, note)
        return result


def _noted(result: Result, note: str) -> Result:
    return replace(result, stderr=f"{result.stderr}{note}\n")
