"""Which model answers, and how it is reached or run."""

from typing import Literal

from pydantic import Field, SecretStr

from abacist.settings import Settings

DEFAULT_MODEL = "local:HuggingFaceTB/SmolLM3-3B"

Precision = Literal["q4_0", "q4_k_m", "q8_0", "bf16"]


class ModelSettings(Settings):
    model: str | None = Field(
        None,
        description=f"local:NAME, local:FOLDER, local:FILE.gguf, or an endpoint's model. Default: {DEFAULT_MODEL}.",
    )
    base_url: str | None = Field(None, description="An OpenAI-compatible endpoint. Default: OPENAI_BASE_URL.")
    model_key: SecretStr | None = Field(None, exclude=True, description="Its key. Default: OPENAI_API_KEY.")
    think: bool = Field(False, description="Let the embedded model think before it replies, which is slow.")
    context_tokens: int | None = Field(
        None, ge=256, description="The model's context. Default: 8,192 embedded; 32,768 for endpoints."
    )

    engine: Literal["auto", "llama", "torch"] = Field(
        "auto", description="What runs the embedded model. auto takes llama.cpp where there is no GPU."
    )
    precision: Precision = Field("q4_k_m", description="The embedded model's weights on llama.cpp.")
    threads: int | None = Field(None, ge=1, le=1024, description="Threads for the embedded model. Default: all cores.")
