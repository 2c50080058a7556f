"""How the model goes about a question, and what it may spend."""

from pathlib import Path
from typing import Any, Literal, TypedDict

from pydantic import Field, SecretStr

from abacist.models.settings import ModelSettings, Precision

Mode = Literal["auto", "text", "code"]
Route = Literal["text", "code", "solve", "sql"]
Strategy = Literal["single", "crosscheck", "vote", "refine", "search"]


class AgentSettings(ModelSettings):
    mode: Mode = Field("auto", description="text never runs code, code insists on it, auto lets the model choose.")
    prompts: Path | None = Field(None, description="A folder of prompt files that replace the built-in ones.")
    encoding: str = Field("utf-8", description="The encoding of your text files, such as gbk or cp1252.")

    tools: str = Field("", description="Your own tools, each FILE.py:NAME or MODULE:NAME, parted by commas.")
    templates: bool = Field(True, description="Offer the model ready-made functions that fit the question.")
    router: bool = Field(False, description="In auto mode, have a classifier advise text, code, the solver or SQL.")
    router_weights: Path | None = Field(None, description="Weights from `abacist train router`.")
    route: Route | None = Field(None, description="In auto mode, choose the tool yourself, in the router's place.")

    max_steps: int = Field(8, ge=1, le=1000, description="Most replies of the model in one answer.")
    max_seconds: float = Field(1800, gt=0, description="Most seconds for one question, set-up aside.")

    strategy: Strategy | None = Field(
        None, description="How answers are chosen. Default: crosscheck for the embedded model, and single for others."
    )
    samples: int = Field(5, ge=1, le=64, description="Most answers for vote and crosscheck; steps tried by search.")
    rounds: int = Field(2, ge=1, le=16, description="Rounds of critique and revision for refine.")
    scorer: str = Field(
        "execution",
        description="Ranks answers for refine, search and ties in vote: execution, heuristic, logprob or MODULE:NAME.",
    )

    def strategy_for(self, is_embedded: bool) -> Strategy:
        """An endpoint's tokens cost money. Text mode is the model alone, which is what a baseline needs."""
        return self.strategy or ("crosscheck" if is_embedded and self.mode != "text" else "single")


class AgentOptions(TypedDict, total=False):
    """The same settings as keywords, for a type checker. `Agent` names `model`, `tools` and `scorer` itself."""

    think: bool
    temperature: float | None
    top_p: float | None
    seed: int
    max_tokens: int | None
    context_tokens: int | None
    base_url: str | None
    model_key: str | SecretStr | None
    api: Literal["auto", "chat", "responses"]
    tool_format: Literal["auto", "native", "tags"]
    reasoning_effort: str | None
    extra_body: dict[str, Any]
    extra_headers: dict[str, str]
    engine: Literal["auto", "llama", "torch"]
    precision: Precision
    threads: int | None
    mode: Mode
    prompts: str | Path | None
    encoding: str
    templates: bool
    router: bool
    router_weights: str | Path | None
    route: Route | None
    max_steps: int
    max_seconds: float
    strategy: Strategy | None
    samples: int
    rounds: int
