"""Which questions a run asks, and how it shares out the work."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from abacist.settings import Settings


class EvalSettings(Settings):
    data: Path | None = Field(None, description="A local copy of the data set, as a file or a folder.")
    split: Literal["test", "train"] = Field(
        "test", description="train is for tuning: gsm8k, mmlu and everyday have one."
    )
    subject: str | None = Field(None, description="Only these subjects, languages or kinds, parted by commas.")
    limit: int | None = Field(None, ge=1, le=10_000_000, description="Ask a seeded sample of this many questions.")
    sample_seed: int | None = Field(None, ge=0, description="Seed for the sample and for everyday. Default: --seed.")
    out: Path | None = Field(None, description="The run's folder. Default: one in runs/, named for the settings.")
    concurrency: int = Field(8, ge=1, le=256, description="Questions at once; with --ray, on each worker.")
    ray: str | None = Field(None, description="Spread the run over the Ray cluster at this address, or 'local'.")
    ray_workers: int | None = Field(None, ge=1, le=1024, description="Workers on the cluster. Default: one a node.")
