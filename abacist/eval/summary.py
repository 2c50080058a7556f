"""Totals over records, and the statistics that go with them."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from abacist.eval.records import Record

Z_95 = 1.959963984540054


@dataclass
class Summary:
    n: int = 0
    correct: int = 0
    errors: int = 0
    """Failures of the endpoint or the sandbox. They count in `n` and in nothing else."""
    no_answer: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0
    used_code: int = 0
    blocks: int = 0
    failed_blocks: int = 0

    @classmethod
    def of(cls, records: Iterable[Record]) -> "Summary":
        summary = cls()
        for record in records:
            summary.add(record)
        return summary

    def add(self, record: Record) -> None:
        self.n += 1
        if record.is_error:
            self.errors += 1
            return
        results = [step for step in record.steps if step.get("kind") == "result"]
        self.correct += record.correct
        self.no_answer += record.extracted is None
        self.prompt_tokens += record.usage.prompt_tokens
        self.completion_tokens += record.usage.completion_tokens
        self.seconds += record.seconds
        self.used_code += bool(results)
        self.blocks += len(results)
        self.failed_blocks += sum(result.get("status") != "ok" for result in results)

    @property
    def graded(self) -> int:
        return self.n - self.errors

    @property
    def accuracy(self) -> float | None:
        return self.correct / self.graded if self.graded else None

    @property
    def ci95(self) -> tuple[float, float]:
        return wilson_interval(self.correct, self.graded)

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def to_dict(self) -> dict[str, Any]:
        derived = {"accuracy": self.accuracy, "ci95": list(self.ci95), "tokens": self.tokens}
        return asdict(self) | derived | {"seconds": round(self.seconds, 3)}


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% interval of a proportion. Unlike the usual ± it holds up for few questions, and near 0 or 1."""
    if not total:
        return 0.0, 1.0
    centre = (right + Z_95**2 / 2) / (total + Z_95**2)
    half = Z_95 * math.sqrt(right * (total - right) / total + Z_95**2 / 4) / (total + Z_95**2)
    return centre - half if right else 0.0, centre + half if right < total else 1.0


def mcnemar_p(mended: int, broken: int) -> float:
    """The exact two-sided chance of so uneven a split of the changed verdicts, were the two runs equally good."""
    changed, ways, tail = mended + broken, 1, 0
    for k in range(min(mended, broken) + 1):
        tail, ways = tail + ways, ways * (changed - k) // (k + 1)
    return min(1.0, 2 * tail / 2**changed)
