"""What a server means when it refuses a request. Each words it in its own way."""

import json
import re
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from time import time
from typing import Any

from abacist.errors import AbacistError, ContextOverflowError, ModelError, SetupError
from abacist.models.endpoint.access import Access

_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum (?:context|model|prompt) length|n_keep|request too large"
    r"|(?:exceed|greater than|longer than|larger).{0,40}context|context.{0,30}(?:exceeded|overflow|of only)"
    r"|(?:prompt|input) (?:is )?too long|input token count.{0,20}exceeds",
    re.IGNORECASE,
)
_CONTEXT_SIZE = re.compile(
    r"(?:maximum context length(?: is| of)?|context length of only|n_ctx\W*|\(TPM\): Limit) *\(?(\d{3,9})",
    re.IGNORECASE,
)
_DELAY = re.compile(r"(?:retryDelay\W+|(?:try again|retry) in )(?:(\d+)m(?!s))?(\d+(?:\.\d+)?) ?(ms|s)", re.IGNORECASE)
_NO_CREDIT = re.compile("insufficient_quota|insufficient balance", re.IGNORECASE)


class RefusalError(Exception):
    """An HTTP error, or an error inside a stream, which has the status 200."""

    def __init__(self, status: int, body: Any, headers: Mapping[str, str] | None = None) -> None:
        self.status, self._headers = status, headers or {}
        self.text = (body if isinstance(body, str) else json.dumps(body, ensure_ascii=False))[:20_000]
        error = _unwrapped(body)
        self.param = str(error.get("param") or "") if isinstance(error, dict) else ""
        self.reason = " ".join(_reason(error)[:2000].split())

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, f"{self.param} {self.reason}", re.IGNORECASE))

    @property
    def is_overflow(self) -> bool:
        return self.status == 413 or bool(_OVERFLOW.search(self.text))

    @property
    def context_size(self) -> int | None:
        named = _CONTEXT_SIZE.search(self.text) if self.is_overflow else None
        return int(named[1]) if named else None

    @property
    def is_rate_limit(self) -> bool:
        return self.status == 429 and not self.is_overflow and not _NO_CREDIT.search(self.text)

    @property
    def is_passing(self) -> bool:
        """Whether the same request may work next time. Groq answers 400 when its model garbles a call."""
        is_servers = self.status in (408, 409) or self.status >= 500 or "tool_use_failed" in self.text
        return is_servers and not self.is_overflow

    @property
    def delay(self) -> float | None:
        """How many seconds the server asks us to wait."""
        after = self._headers.get("retry-after", "").strip()
        if re.fullmatch(r"\d+(\.\d+)?", after):
            return float(after)
        if said := _DELAY.search(self.text):
            return 60 * int(said[1] or 0) + float(said[2]) / (1000 if said[3].lower() == "ms" else 1)
        try:
            return max(parsedate_to_datetime(after).timestamp() - time(), 0)
        except ValueError:
            return None

    def explained(self, access: Access) -> AbacistError:
        said, endpoint = access.without_secrets(self.reason)[:500], f"The endpoint at {access.host}"
        if self.is_overflow:
            return ContextOverflowError(f"The conversation is too long for the model: {said}")
        match self.status:
            case 200:
                return ModelError(f"{endpoint} failed in the middle of its reply: {said}")
            case 401:
                return SetupError(f"{endpoint} refused the key (HTTP 401). {access.key_advice} It said: {said}")
            case 403 if not self.says("moderation|flagged"):
                cause = "refused the key, or its use of this model (HTTP 403)"
                return SetupError(f"{endpoint} {cause}. {access.key_advice} It said: {said}")
            case 404:
                return SetupError(f"{endpoint} has no such model or path. Check --model and --base-url: {said}")
            case 400 if self.says("logprobs"):
                return SetupError(f"{endpoint} gives no log-probabilities. Choose another --scorer. It said: {said}")
        return ModelError(f"{endpoint} answered HTTP {self.status}: {said}")


def _unwrapped(body: Any) -> Any:
    match body:
        case [first, *_]:  # Gemini's errors come in a list.
            return _unwrapped(first)
        case {"error": dict(inner)}:
            return inner
    return body


def _reason(error: Any) -> str:
    match error:
        case {"message": str(message), "metadata": {"raw": raw}}:  # OpenRouter's own message says little.
            return f"{message}: {raw}"
        case {"message": said} | {"error": said} | {"detail": said} if said:
            return _reason(said)
        case [{"msg": _}, *_]:  # FastAPI's complaints also repeat the whole request.
            return "; ".join(f"{each.get('loc')}: {each.get('msg')}" for each in error if isinstance(each, dict))
    return str(error)
