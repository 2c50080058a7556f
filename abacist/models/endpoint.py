"""Any OpenAI-compatible chat endpoint. It learns each server's ways from its replies, not from model names."""

import logging
import os
import re
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai
from openai.types.chat import ChatCompletionChunk

from abacist.errors import AbacistError, ContextOverflowError, InputError, ModelError, SetupError
from abacist.models.protocol import Finish, Piece, Request, estimate_tokens, trial
from abacist.models.settings import ModelSettings

log = logging.getLogger(__name__)

CONTEXT_TOKENS = 32_768
MAX_STOPS = 4
SILENCE_SECONDS = 600

_OVERFLOW = re.compile("context_length_exceeded|maximum context length|exceed_context_size_error")
_CONTINUATION = {"continue_final_message": True, "add_generation_prompt": False}
# What to send in place of a refused parameter. None means that the request can do without it.
_SUBSTITUTES = {
    "max_tokens": "max_completion_tokens",
    **dict.fromkeys(["max_completion_tokens", "stop", "temperature", "seed", "stream_options", *_CONTINUATION]),
}
_CONTINUE = {"role": "user", "content": "Continue."}


class Endpoint:
    def __init__(self, settings: ModelSettings) -> None:
        base_url = settings.base_url or os.environ.get("OPENAI_BASE_URL") or None
        key = settings.model_key.get_secret_value() if settings.model_key else os.environ.get("OPENAI_API_KEY", "")
        self._key = key.strip()
        _check_access(settings.model, base_url, self._key)
        self._client = openai.OpenAI(
            base_url=base_url,
            api_key=self._key or "unused",
            timeout=openai.Timeout(SILENCE_SECONDS, connect=10),
        )
        self.address = self._client.base_url.netloc.decode()
        self._refused: set[str] = set()
        self.context_tokens = settings.context_tokens or CONTEXT_TOKENS
        self.name = settings.model or self._only_model()

    def close(self) -> None:
        self._client.close()

    def served_models(self) -> list[str]:
        with self._plain_errors():
            return [model.id for model in self._client.models.list()]

    def generate(self, request: Request) -> Generator[Piece | Finish, None, None]:
        sent_stop = bool(request.stop) and "stop" not in self._refused
        reply = _Reply(request)
        with self._plain_errors(), self._open(request) as chunks:
            for chunk in chunks:
                request.cancellation.check()
                yield from reply.read(chunk)
        if reply.finish_reason is None and not reply.usage:
            raise ModelError(f"The endpoint at {self.address} broke off its reply, or is not a chat endpoint.")
        if reply.thought:
            self._refused.add("stop")  # A stop string can fire in the thinking, so it gets none from now on.
        if sent_stop and reply.stopped_in_thought:
            yield from self._retry(request, reply.finish())
            return
        self._notice_truncation(reply)
        yield reply.finish()

    def _retry(self, request: Request, spent: Finish) -> Iterator[Piece | Finish]:
        for event in self.generate(request):
            if isinstance(event, Finish):
                prompt, completion = event.prompt_tokens, event.completion_tokens
                yield Finish(
                    spent.prompt_tokens + prompt, spent.completion_tokens + completion, event.cut_off, event.logprobs
                )
            else:
                yield event

    def _open(self, request: Request) -> openai.Stream[ChatCompletionChunk]:
        while True:
            body = self._body(request)
            try:
                # As extra_body, the request skips the SDK's slow walk over its types.
                return self._client.chat.completions.create(model=self.name, messages=[], stream=True, extra_body=body)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if not (parameter := _refused_parameter(error, body)):
                    raise
                self._refused.add(parameter)

    def _body(self, request: Request) -> dict[str, Any]:
        messages = [asdict(message) for message in request.messages]
        body: dict[str, Any] = {
            "messages": messages,
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "seed": request.seed,
            "stream_options": {"include_usage": True},
        }
        if request.stop:
            body["stop"] = list(request.stop[:MAX_STOPS])
        if request.logprobs:
            body["logprobs"] = True
        if messages[-1]["role"] == "assistant":
            if self._refused.isdisjoint(_CONTINUATION):
                body |= _CONTINUATION
            else:
                messages.append(_CONTINUE)
        for parameter, substitute in _SUBSTITUTES.items():
            if parameter in self._refused and parameter in body:
                value = body.pop(parameter)
                if substitute:
                    body[substitute] = value
        return body

    def _only_model(self) -> str:
        names = self.served_models()
        if len(names) != 1:
            offer = ", ".join(names[:20]) or "none"
            raise SetupError(f"Name a model with --model. The endpoint at {self.address} lists: {offer}.")
        return names[0]

    def _notice_truncation(self, reply: "_Reply") -> None:
        """Ollama drops the start of a long prompt without a word; only the count gives it away."""
        read = reply.finish().prompt_tokens
        if 1000 < read < min(reply.prompt_estimate / 2, self.context_tokens):
            log.warning("The endpoint seems to read only %d tokens of the prompt. Raise its context size.", read)
            self.context_tokens = read

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except AbacistError:
            raise
        except (openai.OpenAIError, httpx2.HTTPError, ValueError, AttributeError, TypeError) as error:
            raise self._explain(error) from None

    def _explain(self, error: Exception) -> AbacistError:
        body = getattr(error, "body", None)
        said = str(body.get("message", body) if isinstance(body, dict) else body or error)
        said = (said.replace(self._key, "[key]") if len(self._key) > 3 else said)[:500]
        endpoint = f"The endpoint at {self.address}"
        if _OVERFLOW.search(f"{error} {body}"):
            return ContextOverflowError(f"The conversation is too long for the model: {said}")
        match error:
            case openai.AuthenticationError() | openai.PermissionDeniedError():
                return SetupError(f"{endpoint} refused the key (HTTP {error.status_code}). Check OPENAI_API_KEY.")
            case openai.NotFoundError():
                return SetupError(f"{endpoint} has no such model or path. Check --model and --base-url: {said}")
            case openai.BadRequestError() if "logprobs" in said:
                return SetupError(f"{endpoint} gives no log-probabilities. Choose another --scorer.")
            case openai.APIStatusError():
                return ModelError(f"{endpoint} answered HTTP {error.status_code}: {said}")
            case openai.APITimeoutError() | httpx2.TimeoutException():
                return ModelError(f"{endpoint} did not answer in time.")
            case openai.APIConnectionError():
                return ModelError(f"{endpoint} can't be reached. Check --base-url, and that the server is running.")
        return ModelError(f"{endpoint} failed in the middle of its reply: {said}")


def check_endpoint(settings: ModelSettings) -> dict[str, str]:
    with closing(Endpoint(settings)) as endpoint:
        return {"name": endpoint.name, "endpoint": endpoint.address, **trial(endpoint)}


class _Reply:
    """Gathers what one streamed reply says."""

    def __init__(self, request: Request) -> None:
        self.prompt_estimate = estimate_tokens(message.content for message in request.messages)
        self.finish_reason: str | None = None
        self.usage: openai.types.CompletionUsage | None = None
        self._content: list[str] = []
        self._reasoning: list[str] = []
        self._logprobs: list[float] = []

    def read(self, chunk: ChatCompletionChunk) -> Iterator[Piece]:
        self.usage = chunk.usage or self.usage
        for choice in chunk.choices or ():
            self.finish_reason = choice.finish_reason or self.finish_reason
            if choice.logprobs:
                self._logprobs += [token.logprob for token in choice.logprobs.content or ()]
            if text := getattr(choice.delta, "reasoning", None) or getattr(choice.delta, "reasoning_content", None):
                self._reasoning.append(text)
                yield Piece(text, thinking=True)
            if text := getattr(choice.delta, "content", None) or getattr(choice.delta, "refusal", None):
                self._content.append(text)
                yield Piece(text)

    @property
    def thought(self) -> bool:
        return bool(self._reasoning) or "think>" in "".join(self._content)

    @property
    def stopped_in_thought(self) -> bool:
        content = "".join(self._content).strip()
        unfinished = content.startswith("<think>") and "</think>" not in content
        return self.finish_reason != "length" and (unfinished or (self.thought and not content))

    def finish(self) -> Finish:
        written = estimate_tokens(["".join(self._reasoning + self._content)])
        return Finish(
            prompt_tokens=(self.usage and self.usage.prompt_tokens) or self.prompt_estimate,
            completion_tokens=(self.usage and self.usage.completion_tokens) or written,
            cut_off=self.finish_reason == "length",
            logprobs=self._logprobs,
        )


def _check_access(model: str | None, base_url: str | None, key: str) -> None:
    if not (key.isascii() and key.isprintable()):
        raise InputError("The API key holds a character that no key has. Copy it again.")
    if base_url is None and not key:
        raise SetupError(
            f"The model {model!r} needs an endpoint: set OPENAI_API_KEY, or give --base-url. "
            f"To run it on this machine, use --model local:{model}."
        )
    if base_url is not None and not _is_web_address(base_url):
        raise InputError("--base-url must be an http or https address, such as http://localhost:11434/v1.")


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return text.isprintable() and parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _refused_parameter(error: openai.APIStatusError, body: dict[str, Any]) -> str | None:
    """The optional parameter that a refusal is about, if any."""
    said = f"{error} {error.body}"
    if _OVERFLOW.search(said):
        return None
    sent = [parameter for parameter in _SUBSTITUTES if parameter in body]
    if error.param in sent:
        return error.param
    named = (parameter for parameter in sent if re.search(rf"\b{parameter}\b", said))
    # A server that won't go on with an assistant's turn says so in its own words.
    return next(named, "continue_final_message" if "continue_final_message" in body else None)
