"""The checks that every request passes first: its Host, the web site that sent it, its key and its size."""

import base64
import secrets
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from abacist.server.refusals import RefusedError, too_large
from abacist.server.responses import refusal_response
from abacist.server.settings import ServerSettings, ip_address, is_loopback


class Guard:
    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app, self._settings = app, settings
        self._hosts, self._origins = [_host_name(host) for host in settings.hosts], settings.origins
        self._private = is_loopback(settings.host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            try:
                self._check_host(headers)
                self._check_origin(headers)
                if self._settings.key and scope["path"] != "/healthz":
                    self._check_key(headers)
                self._check_size(headers)
            except RefusedError as refusal:
                return await refusal_response(refusal)(scope, receive, send)
        return await self._app(scope, receive, send)

    def _check_host(self, headers: Headers) -> None:
        """A site can point its own name at this machine. Off loopback the key stops that, so a list is optional."""
        name = _host_name(headers.get("host", ""))
        public = not self._private and (not self._hosts or ip_address(name))
        if not (is_loopback(name) or name in self._hosts or public):
            message = f"This server doesn't answer to the host name {name[:100]!r}. See --allowed-hosts."
            raise RefusedError(403, "host_not_allowed", message)

    def _check_origin(self, headers: Headers) -> None:
        if origin := headers.get("origin", "").lower():
            host = headers.get("host", "").lower()
            allowed = origin in (f"http://{host}", f"https://{host}", *self._origins)
        else:  # A browser sends no Origin for an image or a script, but does say who asked.
            foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
            allowed = not foreign or headers.get("sec-fetch-dest") == "document"
        if not allowed:
            message = "Pages of other web sites may not call this server. See --allowed-origins."
            raise RefusedError(403, "origin_not_allowed", message)

    def _check_key(self, headers: Headers) -> None:
        if secrets.compare_digest(_given_key(headers), self._settings.key.encode(errors="surrogateescape")):
            return
        # A browser that is asked for Basic prompts for the key, and then sends it with all of the page's requests.
        challenge = 'Basic realm="Abacist", charset="UTF-8"' if "text/html" in headers.get("accept", "") else "Bearer"
        message = "The API key is missing or wrong. Send `Authorization: Bearer KEY`, or give it as the password."
        raise RefusedError(401, "invalid_api_key", message, headers={"WWW-Authenticate": challenge})

    def _check_size(self, headers: Headers) -> None:
        length = headers.get("content-length", "")
        if length.isdecimal() and float(length) > self._settings.max_body_mb * 2**20:
            raise too_large(self._settings.max_body_mb)


def _host_name(host: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(f"//{host}")
        if parts.netloc == host and parts.username is None:
            return parts.hostname or ""
    return host


def _given_key(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").encode("latin-1").partition(b" ")
    if scheme.lower() == b"basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.strip() if scheme.lower() == b"bearer" else b""
