"""Let through only what the page needs of Gradio, which can also fetch addresses and read paths for its caller."""

import json
import re
from pathlib import Path
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_JOIN = "/gradio_api/queue/join"
_FILE = "/gradio_api/file="
_NEEDED = re.compile(
    r"/(|config|theme\.css|favicon\.ico|manifest\.json|(assets|static|svelte)/.+)"
    r"|/gradio_api/(info|queue/join|queue/data|heartbeat/\w+|upload|upload_progress|file=.+)"
)
# The browser itself then refuses to load anything from elsewhere, or to show the page in another site's frame.
_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"
)


class Fence:
    def __init__(self, gradio: ASGIApp, folder: Path) -> None:
        self._gradio, self._folder = gradio, folder

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"]
        if not _NEEDED.fullmatch(path) or (path.startswith(_FILE) and not self._holds(path.removeprefix(_FILE))):
            raise HTTPException(404)
        if path == _JOIN:
            body = await Request(scope, receive).body()
            try:
                json.loads(body, object_hook=self._check_file)
            except (ValueError, RecursionError):
                raise HTTPException(400, "The body isn't valid JSON") from None
            receive = _replaying(body, receive)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        await self._gradio(scope, receive, send_with_policy)

    def _check_file(self, fields: dict[str, Any]) -> dict[str, Any]:
        if "path" in fields and not self._holds(fields["path"]):
            raise HTTPException(403, "Only a file that was uploaded to the page can be used")
        return fields

    def _holds(self, path: object) -> bool:
        return isinstance(path, str) and Path(path).is_relative_to(self._folder) and ".." not in Path(path).parts


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
