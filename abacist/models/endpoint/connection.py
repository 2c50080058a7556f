"""HTTP to an endpoint: requests that can be hung up at any moment."""

import json
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import httpx2

from abacist.cancellation import Cancellation
from abacist.errors import ModelError
from abacist.models.endpoint.access import Access
from abacist.models.endpoint.refusals import RefusalError

SILENCE_SECONDS = 600
MAX_EVENT_BYTES = 64 * 2**20
DONE = {"done": True}


class UnreachableError(ModelError):
    """No reply began, so the request can be sent again."""


class Connection:
    def __init__(self, access: Access, follow_redirects: bool) -> None:
        self._access = access
        self._client = httpx2.Client(
            headers=access.headers,
            timeout=httpx2.Timeout(SILENCE_SECONDS, connect=10),
            # A socket can be had only as it connects, and hanging up needs it.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            follow_redirects=follow_redirects,
        )

    def close(self) -> None:
        self._client.close()

    def events(
        self, route: str, body: dict[str, Any] | None, cancellation: Cancellation
    ) -> Generator[dict[str, Any], None, None]:
        """Each event of a stream, ending with `DONE` if the server says so, or else the whole reply as one."""
        endpoint, begun = f"The endpoint at {self._access.host}", False
        try:
            with self._request(route, body, cancellation) as response:
                begun = True
                for event in _events(response):
                    cancellation.check()
                    if event.get("error") or event.get("type") == "error" or event.get("object") == "error":
                        raise RefusalError(200, event)
                    yield event
        except (httpx2.ReadTimeout, httpx2.WriteTimeout):
            raise ModelError(f"{endpoint} was silent for {SILENCE_SECONDS} s.") from None
        except httpx2.HTTPError as error:
            cancellation.check()
            cause = self._access.without_secrets(str(error))
            if begun:
                raise ModelError(f"{endpoint} broke off its reply: {cause}") from None
            advice = "Check --base-url, and that the server is running."
            raise UnreachableError(f"{endpoint} can't be reached ({cause}). {advice}") from None

    @contextmanager
    def _request(
        self, route: str, body: dict[str, Any] | None, cancellation: Cancellation
    ) -> Iterator[httpx2.Response]:
        with ExitStack() as stack:

            def trace(event: str, details: dict[str, Any]) -> None:
                if event.endswith("connect_tcp.complete"):
                    # A copy, since TLS takes the original.
                    twin = stack.enter_context(details["return_value"].get_extra_info("socket").dup())
                    stack.enter_context(cancellation.hanging_up(twin))

            request = self._client.stream(
                "POST" if body else "GET",
                self._access.address(route),
                content=json.dumps(body) if body else None,  # Escaped, since a text may hold half a character.
                headers={"content-type": "application/json"},
                extensions={"trace": trace},
            )
            response = stack.enter_context(request)
            if not response.is_success:
                response.read()
                raise RefusalError(response.status_code, _parsed(response.text), response.headers)
            yield response


def _events(response: httpx2.Response) -> Iterator[dict[str, Any]]:
    if "event-stream" in response.headers.get("content-type", ""):
        texts = (event.data.strip() for event in httpx2.EventSource(response, MAX_EVENT_BYTES))
    else:
        texts = (text for text in [response.read().decode(errors="replace")])
    for text in texts:
        if text == "[DONE]":
            yield DONE
            return
        if isinstance(event := _parsed(text), dict):
            yield event
        elif event:  # Proxies send null to keep a stream alive.
            raise RefusalError(200, event)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
