"""Where an endpoint is, and which key may be sent to it."""

import os
from dataclasses import dataclass, field
from typing import Self

import httpx2

from abacist.errors import InputError, SetupError
from abacist.models.settings import ModelSettings

OPENAI = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Access:
    url: httpx2.URL = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)
    key_advice: str
    """What to do if the key is refused."""

    @classmethod
    def of(cls, settings: ModelSettings) -> Self:
        from_environment = os.environ.get("OPENAI_BASE_URL", "").strip()
        given = settings.base_url or from_environment
        url = _web_address(given or OPENAI)
        is_openais = _is_openai(url) or given.rstrip("/") == from_environment.rstrip("/")
        key, advice = "", "Set ABACIST_MODEL_KEY. OPENAI_API_KEY is sent only to OpenAI or to OPENAI_BASE_URL."
        if settings.model_key:
            key, advice = settings.model_key.get_secret_value().strip(), "Check ABACIST_MODEL_KEY."
        elif is_openais:
            key, advice = os.environ.get("OPENAI_API_KEY", "").strip(), "Check OPENAI_API_KEY."
        if not (key.isascii() and key.isprintable()):
            raise InputError("The API key holds a character that no key has. Copy it again.")
        if not (given or key):
            raise SetupError(
                f"The model {settings.model!r} needs an endpoint: set OPENAI_API_KEY, or give --base-url. "
                f"To run it on this machine, use --model local:{settings.model}."
            )
        headers = {
            "authorization": key and f"Bearer {key}",
            "api-key": key if "api-version" in url.params else "",  # Azure's classic address
            "openai-organization": os.environ.get("OPENAI_ORG_ID", "") if is_openais else "",
            "openai-project": os.environ.get("OPENAI_PROJECT_ID", "") if is_openais else "",
        } | {name.lower(): value for name, value in settings.extra_headers.items()}
        in_url = [value for name, value in url.params.items() if name != "api-version"]
        secrets = [key, url.password, *in_url, *(value.rpartition(" ")[2] for value in settings.extra_headers.values())]
        sent = {name: value for name, value in headers.items() if value}
        return cls(url, sent, tuple(secret for secret in secrets if len(secret) > 3), advice)

    @property
    def is_openai(self) -> bool:
        return _is_openai(self.url)

    @property
    def host(self) -> str:
        return self.url.netloc.decode()

    def address(self, route: str) -> httpx2.URL:
        """People also paste the address of a route. A query stays at the end."""
        base = self.url.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")
        return self.url.copy_with(path=f"{base}/{route}")

    def without_secrets(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, "[key]")
        return text


def _is_openai(url: httpx2.URL) -> bool:
    return url.scheme == "https" and f".{url.host}".endswith(".api.openai.com")


def _web_address(text: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and (url.port is None or 0 < url.port < 2**16):
            return url
    except (httpx2.InvalidURL, ValueError):
        pass
    raise InputError("--base-url must be an http or https address, such as http://localhost:11434/v1.")
