"""Replies as JSON and as server-sent events, and routes that stop working when their client hangs up."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from abacist.errors import AbacistError
from abacist.server.refusals import RefusedError

KEEP_ALIVE_SECONDS = 10.0
HUNG_UP = 499  # Never sent, but counted in the metrics.


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()  # Escaped, since a caller's or a model's text may hold half a character.


def refusal_response(refusal: RefusedError) -> Json:
    return Json(refusal.to_dict(), refusal.status, refusal.headers)


class WatchedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_while_wanted(request: Request) -> Response:
            try:
                _check_media_type(request, await request.body())
            except ClientDisconnect:
                return Response(status_code=HUNG_UP)
            # Once the body is read, the only message left is the hang-up.
            handling, hang_up = asyncio.create_task(handle(request)), asyncio.ensure_future(request.receive())
            try:
                await asyncio.wait([handling, hang_up], return_when=asyncio.FIRST_COMPLETED)
                return handling.result() if handling.done() else Response(status_code=HUNG_UP)
            finally:
                handling.cancel()
                hang_up.cancel()

        return handle_while_wanted


def _check_media_type(request: Request, body: bytes) -> None:
    if body and request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise RefusedError(415, "not_json", "Send JSON, with the header `Content-Type: application/json`.")


def event(data: Any, name: str | None = None) -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


class Events(StreamingResponse):
    """Server-sent events, with a comment during each silence so that proxies keep the connection."""

    def __init__(self, events: AsyncGenerator[str, None]) -> None:
        self._made: asyncio.Queue[str | None] = asyncio.Queue()
        self._started = asyncio.Event()
        self._making = asyncio.create_task(self._make(events))
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        super().__init__(self._send_made(), headers=headers, media_type="text/event-stream")

    @classmethod
    async def start(cls, events: AsyncGenerator[str, None]) -> "Events":
        """Wait a little for the first event, so that a prompt failure is raised and gets its own HTTP status."""
        response = cls(events)
        try:
            async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                await response._started.wait()
        except TimeoutError:
            pass
        except asyncio.CancelledError:
            response._making.cancel()
            raise
        if response._making.done() and response._made.qsize() == 1:
            response._making.result()
        return response

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._making.cancel()

    async def _make(self, events: AsyncGenerator[str, None]) -> None:
        try:
            async for each in events:
                self._made.put_nowait(each)
                self._started.set()
        finally:
            self._made.put_nowait(None)
            self._started.set()

    async def _send_made(self) -> AsyncIterator[str]:
        while (made := await self._next()) is not None:
            yield made
        try:
            self._making.result()
        except AbacistError as error:
            yield event(RefusedError.of(error).to_dict(), "error")

    async def _next(self) -> str | None:
        try:
            async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                return await self._made.get()
        except TimeoutError:
            return ": waiting\n\n"
