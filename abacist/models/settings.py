"""Which model answers, and how it is reached or run."""

import json
import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr, field_validator
from pydantic_settings import NoDecode

from abacist.settings import Settings

DEFAULT_MODEL = "local:HuggingFaceTB/SmolLM3-3B"
SAMPLING_TEMPERATURE = 0.7

Precision = Literal["q4_0", "q4_k_m", "q8_0", "bf16"]


def _from_json(value: object) -> object:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise ValueError('must be a JSON object, such as {"name": "value"}') from None


JsonObject = (NoDecode, BeforeValidator(_from_json))


class ModelSettings(Settings):
    model: str | None = Field(
        None,
        description="local:NAME, local:FOLDER, local:FILE.gguf, local:OWNER/REPO/FILE.gguf, or an endpoint's model. "
        f"Default: {DEFAULT_MODEL}.",
    )
    think: bool = Field(False, description="Let the embedded model think before it replies, which is slow.")
    temperature: float | None = Field(
        None, ge=0, le=2, description="Default: an endpoint's own; embedded, 0 at first and 0.7 for further samples."
    )
    top_p: float | None = Field(None, gt=0, le=1, description="Sample from this much of the probability.")
    seed: int = Field(0, ge=0, lt=2**31, description="Seed for sampling.")
    max_tokens: int | None = Field(
        None,
        ge=1,
        description="Most tokens in one answer. Default: 1,536 embedded; 16,384 with --think; 65,536 otherwise.",
    )
    context_tokens: int | None = Field(
        None, ge=256, description="The model's context. Default: 8,192 embedded; 32,768 for endpoints."
    )

    base_url: str | None = Field(None, description="An OpenAI-compatible endpoint. Default: OPENAI_BASE_URL.")
    model_key: SecretStr | None = Field(None, exclude=True, description="Its key.")
    api: Literal["auto", "chat", "responses"] = Field("auto", description="Which of the endpoint's APIs to speak.")
    tool_format: Literal["auto", "native", "tags"] = Field(
        "auto", description="How tools are offered to an endpoint. auto takes tags where native tools are refused."
    )
    reasoning_effort: str | None = Field(None, description="How hard an endpoint's model thinks, such as low or high.")
    extra_body: Annotated[dict[str, Any], *JsonObject] = Field({}, description="JSON to add to each request's body.")
    extra_headers: Annotated[dict[str, str], *JsonObject] = Field(
        {}, exclude=True, repr=False, description="Headers for each request, as JSON. They are never logged or stored."
    )

    engine: Literal["auto", "llama", "torch"] = Field(
        "auto", description="What runs the embedded model. auto takes llama.cpp unless PyTorch suits it better."
    )
    precision: Precision = Field("q4_k_m", description="The embedded model's weights on llama.cpp.")
    threads: int | None = Field(None, ge=1, le=1024, description="Threads for the embedded model. Default: all cores.")

    @field_validator("extra_headers")
    @classmethod
    def _can_be_sent(cls, headers: dict[str, str]) -> dict[str, str]:
        if not all(re.fullmatch(r"[\w-]+:[ -~]*", f"{name}:{value}", re.ASCII) for name, value in headers.items()):
            raise ValueError("a header needs a name of letters, digits and -, and one line of ASCII as its value")
        return {name: value.strip() for name, value in headers.items()}

    def sampling(self, sample: int, varied: bool = True) -> dict[str, Any]:
        """The fields of a `Request` for the sample with this number. The first takes the likeliest words."""
        usual = SAMPLING_TEMPERATURE if sample and varied else 0.0
        return {
            "temperature": usual if self.temperature is None else self.temperature,
            "top_p": self.top_p,
            "seed": self.seed + sample,
            "unasked": [name for name in ("temperature", "max_tokens") if getattr(self, name) is None],
        }
