"""Any OpenAI-compatible endpoint, through its Chat or its Responses API."""

import logging
import random
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from abacist.cancellation import Cancellation
from abacist.errors import AbacistError, ContextOverflowError, ModelError, SetupError
from abacist.models.endpoint import quirks
from abacist.models.endpoint.access import Access
from abacist.models.endpoint.api import Exchange, IncompleteError
from abacist.models.endpoint.chat import Chat
from abacist.models.endpoint.connection import Connection, UnreachableError
from abacist.models.endpoint.refusals import RefusalError
from abacist.models.endpoint.responses import Responses
from abacist.models.messages import size
from abacist.models.protocol import Finish, Piece, Request, ToolsRefusedError, trial
from abacist.models.settings import ModelSettings

log = logging.getLogger(__name__)

CONTEXT_TOKENS = 32_768
REQUIRED_LIMIT = 8192
RETRIES = 2
RATE_LIMIT_TRIES = 12
RATE_LIMIT_SECONDS = 600


class Endpoint:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings, self._access = settings, Access.of(settings)
        # Another host would be sent the user's own headers, which may hold a key.
        has_own_headers = bool(settings.extra_headers) or "api-key" in self._access.headers
        self._connection = Connection(self._access, follow_redirects=not has_own_headers)
        self._quirks: set[str] = set()
        # OpenAI hands reasoning back only through its Responses API.
        suggested = self._access.is_openai or self._access.url.path.rstrip("/").endswith("/responses")
        speaks_responses = suggested if settings.api == "auto" else settings.api == "responses"
        self._api: type[Chat | Responses] = Responses if speaks_responses else Chat
        self.address = self._access.host
        self.context_tokens = settings.context_tokens or CONTEXT_TOKENS + (settings.max_tokens or 0)
        self.name = settings.model or self._only_model()

    @property
    def native_tools(self) -> bool:
        return self._settings.tool_format != "tags" and quirks.NO_TOOLS not in self._quirks

    def close(self) -> None:
        self._connection.close()

    def generate(self, request: Request) -> Generator[Piece | Finish, None, None]:
        patience = _Patience(request.cancellation)
        tried: set[str] = set()
        while True:
            suited = replace(request, messages=quirks.suited_messages(request.messages, self._quirks))
            exchange = self._api(suited)
            body = self._body(exchange)
            try:
                yield from self._exchange(exchange, body)
                return
            except RefusalError as refusal:
                if exchange.written or not (self._adapt(refusal, exchange, body, tried) or patience.waits(refusal)):
                    raise self._explained(refusal) from None
            except UnreachableError as error:
                if not patience.waits(error):
                    raise

    def _body(self, exchange: Exchange) -> dict[str, Any]:
        request, unasked = exchange.request, exchange.request.unasked
        required = min(request.max_tokens, REQUIRED_LIMIT) if quirks.NEEDS_LIMIT in self._quirks else None
        body = exchange.body(self._quirks, self._settings.reasoning_effort) | {
            "model": self.name,
            "stream": True,
            "temperature": None if "temperature" in unasked else request.temperature,
            "top_p": request.top_p,
            exchange.limit: required if "max_tokens" in unasked else request.max_tokens,
        }
        return quirks.suited_body(body, self._quirks)

    def _exchange(self, exchange: Exchange, body: dict[str, Any]) -> Iterator[Piece | Finish]:
        sent = {name: value for name, value in (body | self._settings.extra_body).items() if value is not None}
        try:
            with closing(self._connection.events(exchange.route, sent, exchange.request.cancellation)) as events:
                for event in events:
                    yield from exchange.read(event)
            finish = exchange.finish()
        except IncompleteError as error:
            cause = self._access.without_secrets(str(error))[:500]
            raise ModelError(f"The endpoint at {self.address} {cause}.") from None
        except (ValueError, LookupError, AttributeError, TypeError) as error:
            raise ModelError(f"The endpoint at {self.address} sent a reply that can't be read: {error!r}") from None
        self._notice_truncation(exchange.request, finish)
        yield finish

    def _adapt(self, refusal: RefusalError, exchange: Exchange, body: dict[str, Any], tried: set[str]) -> bool:
        """Whether the next request will differ. Nothing is tried twice for one request."""
        no_route = refusal.status in (404, 405) and not refusal.says("model|tool")
        if self._settings.api == "auto" and isinstance(exchange, Chat) and "api" not in tried:
            if no_route or refusal.says(r"v1/responses|responses api"):
                tried.add("api")
                self._api = Responses
                return True
        elif no_route and "api" in tried:
            self._api = Chat
        quirk = quirks.find_quirk(refusal, exchange.request, body.keys() - self._settings.extra_body.keys())
        if not quirk or quirk in tried or (quirk == quirks.NO_TOOLS and self._settings.tool_format == "native"):
            return False
        if quirk in ("temperature", "top_p", "reasoning_effort", "reasoning") and quirk not in self._quirks:
            log.warning("The endpoint refuses the setting %s, so it is left out.", quirk)
        tried.add(quirk)
        self._quirks.add(quirk)
        if quirk == quirks.NO_TOOLS:
            raise ToolsRefusedError(str(refusal.explained(self._access)))
        return True

    def _explained(self, refusal: RefusalError) -> AbacistError:
        self.context_tokens = min(self.context_tokens, refusal.context_size or self.context_tokens)
        return refusal.explained(self._access)

    def _notice_truncation(self, request: Request, finish: Finish) -> None:
        """Ollama drops the start of a long prompt without a word, and only the count gives it away."""
        if 1000 < (read := finish.prompt_tokens) < size(request.messages) / 2:
            self.context_tokens = min(self.context_tokens, max(read, 2048))
            cause = f"The endpoint seems to read only {read:,} tokens of the prompt. Raise its context size."
            log.warning("%s", cause)
            raise ContextOverflowError(cause)

    def _only_model(self) -> str:
        try:
            listings = list(self._connection.events("models", None, Cancellation()))
            names = [str(model["id"]) for listing in listings for model in listing["data"]]
        except RefusalError as refusal:
            raise refusal.explained(self._access) from None
        except (LookupError, TypeError):
            names = []
        if len(names) != 1:
            offer = ", ".join(names[:20]) or "none"
            raise SetupError(f"Name a model with --model. The endpoint at {self.address} lists: {offer}.")
        return names[0]


class _Patience:
    """How long one request waits for a server that is busy."""

    def __init__(self, cancellation: Cancellation) -> None:
        self._cancellation = cancellation
        self._failures = self._limits = 0
        self._waited = 0.0

    def waits(self, error: RefusalError | UnreachableError) -> bool:
        refusal = error if isinstance(error, RefusalError) else None
        if refusal and refusal.is_rate_limit:
            self._limits += 1
        elif not refusal or refusal.is_passing:
            self._failures += 1
        else:
            return False
        backoff = min(2 ** (self._limits + self._failures - 2), 30) * random.uniform(0.75, 1)
        delay = backoff if not refusal or refusal.delay is None else refusal.delay
        self._waited += delay
        if self._failures > RETRIES or self._limits > RATE_LIMIT_TRIES or self._waited > RATE_LIMIT_SECONDS:
            return False
        if delay > 5:
            log.info("The endpoint is busy. Waiting %.0f s.", delay)
        self._cancellation.sleep(delay)
        return True


def check_endpoint(settings: ModelSettings) -> dict[str, str]:
    with closing(Endpoint(settings)) as endpoint:
        return {"name": endpoint.name, "endpoint": endpoint.address, **trial(endpoint)}
