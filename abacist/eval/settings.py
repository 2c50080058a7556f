"""Which questions a run asks, how it grades and pays for them, and how it shares out the work."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from abacist.settings import Settings


class EvalSettings(Settings):
    data: Path | None = Field(None, description="A local copy of the data set, as a file or a folder.")
    columns: str | None = Field(None, description="Your file's own column names, as question=Frage,answer=Antwort.")
    split: Literal["test", "train"] = Field(
        "test", description="train is for tuning: gsm8k, mmlu and everyday have one."
    )
    subject: str | None = Field(None, description="Only these subjects, languages or kinds, parted by commas.")
    limit: int | None = Field(None, ge=1, le=10_000_000, description="Ask a seeded sample of this many questions.")
    sample_seed: int | None = Field(None, ge=0, description="Seed for the sample and for everyday. Default: 0.")
    repeats: int = Field(1, ge=1, le=1024, description="Ask each question this many times, for pass@k and majority@k.")
    out: Path | None = Field(None, description="The run's folder. Default: one in runs/, named for the settings.")

    tolerance: float | None = Field(None, ge=0, description="How far off a number may be, unless its question says.")
    strict: bool | None = Field(None, description="Judge form too: 2+3 is then no answer for 5.")
    grader: str | None = Field(None, description="Your own grading function, as FILE.py:NAME or MODULE:NAME.")

    input_price: float | None = Field(None, ge=0, description="The price of a million prompt tokens.")
    output_price: float | None = Field(None, ge=0, description="The price of a million written tokens.")
    cached_price: float | None = Field(None, ge=0, description="That of cached prompt tokens. Default: --input-price.")
    max_cost: float | None = Field(None, gt=0, description="Start no question once the run has cost this much.")

    concurrency: int = Field(8, ge=1, le=256, description="Questions at once; with --ray, on each worker.")
    ray: str | None = Field(None, description="Spread the run over the Ray cluster at this address, or 'local'.")
    ray_workers: int | None = Field(None, ge=1, le=1024, description="Workers on the cluster. Default: one a node.")
