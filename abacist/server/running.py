"""Listen on a port until told to stop, and then stop in good order."""

import asyncio
import logging
import socket
from contextlib import ExitStack

import uvicorn

from abacist.errors import SetupError
from abacist.server.app import create_app
from abacist.server.service import Service
from abacist.server.settings import ServerSettings, is_loopback

log = logging.getLogger(__name__)

_LAST_REPLIES_SECONDS = 10
_IDLE_CONNECTION_SECONDS = 75  # Longer than clients and proxies keep one, so that they never reuse one as it closes.


class Server(uvicorn.Server):
    """Has its port from the moment that it is made. `serve_until_stopped` heeds SIGTERM, SIGINT and `should_exit`."""

    def __init__(self, service: Service) -> None:
        self._service, settings = service, service.settings
        with ExitStack() as opened:
            self._listener = opened.enter_context(_listen(settings))
            app, self._page = create_app(service), None
            if settings.page:
                from abacist.server.page import Page

                self._page = Page(service, app)
                opened.callback(self._page.close)
            self._opened = opened.pop_all()
        config = uvicorn.Config(
            app,
            ws="none",
            log_level="info" if settings.access_log else "warning",
            access_log=settings.access_log,
            server_header=False,
            timeout_keep_alive=_IDLE_CONNECTION_SECONDS,
            timeout_graceful_shutdown=round(settings.shutdown_wait) + _LAST_REPLIES_SECONDS,
        )
        super().__init__(config)
        host, port = self._listener.getsockname()[:2]
        self.url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def serve_until_stopped(self) -> None:
        with self._opened:
            self.run([self._listener])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        log.info("Serving on %s. OpenAI's clients take %s/v1, and the API is described at /docs.", self.url, self.url)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        finishing = asyncio.create_task(self._finish_work())
        await super().shutdown(sockets)
        finishing.cancel()
        self._service.work.abandon()

    async def _finish_work(self) -> None:
        work, seconds = self._service.work, self._service.settings.shutdown_wait
        if unfinished := work.running + work.waiting:
            log.info("Finishing %d request(s), for at most %g s. Ctrl-C stops them.", unfinished, seconds)
        await work.finish(seconds)
        if self._page:
            self._page.dismiss_visitors()


def _listen(settings: ServerSettings) -> socket.socket:
    host = settings.host.strip("[]")
    if not settings.key and not is_loopback(host):
        raise SetupError(
            f"Listening on {host or 'every address'} lets other machines run code here, so it needs an API key. "
            "Set ABACIST_API_KEY to a long random string."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, settings.port), family=family)
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise SetupError(f"Can't listen on {host}:{settings.port}: {reason}. See --host and --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each reply's body waits 40 ms for an ACK.
    return listener
