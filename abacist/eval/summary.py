"""Totals over a run's records."""

import functools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from abacist.answers import same_answer
from abacist.eval.manifest import Prices
from abacist.eval.records import Record
from abacist.eval.statistics import Scores, interval, mean, pass_at

_TOKENS = ("prompt_tokens", "completion_tokens", "reasoning_tokens", "cached_tokens")

Tally = list[tuple[str | None, bool]]  # a question's graded answers, each with whether it is right


@dataclass
class Summary:
    repeats: int = 1
    n: int = 0
    """Answers: with repeats, several to a question."""
    correct: int = 0
    errors: int = 0
    """Failures of the endpoint or the sandbox. They count in `n` and `cost`, and in nothing else."""
    no_answer: int = 0
    no_model: int = 0
    """Questions that the solver answered alone, so that they say nothing about the model."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    reasoning_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None
    """None if some tokens have no known price."""
    seconds: float = 0
    used_code: int = 0
    blocks: int = 0
    failed_blocks: int = 0
    prices: Prices | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self.has_unpriced = False
        self._tallies: dict[str, Tally] = {}
        self._counts: Counter[tuple[int, int]] = Counter()  # of questions, by their answers and their right answers
        self._verdicts: Counter[tuple[str, bool]] = Counter()

    @classmethod
    def of(cls, records: Iterable[Record], repeats: int = 1, prices: Prices | None = None) -> "Summary":
        summary = cls(repeats, prices=prices)
        for record in records:
            summary.add(record)
        return summary

    def add(self, record: Record) -> None:
        self.n += 1
        self._add_cost(record)
        if record.is_error:
            self.errors += 1
            return
        tally = self._tallies.setdefault(record.id, [])
        self.no_model += not (tally or record.usage.model_calls)
        right = sum(is_right for _, is_right in tally)
        self._counts[len(tally), right] -= bool(tally)
        self._counts[len(tally) + 1, right + record.correct] += 1
        tally.append((record.extracted if self.repeats > 1 else None, record.correct))
        self._verdicts[record.verdict or "none", record.correct] += 1
        results = [step for step in record.steps if step.get("kind") == "result"]
        self.correct += record.correct
        self.no_answer += record.extracted is None
        for name in _TOKENS:
            setattr(self, name, getattr(self, name) + getattr(record.usage, name))
        self.seconds += record.seconds
        self.used_code += bool(results)
        self.blocks += len(results)
        self.failed_blocks += sum(result.get("status") != "ok" for result in results)

    @property
    def graded(self) -> int:
        return self.n - self.errors

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    @property
    def accuracy(self) -> float | None:
        """The mean of each question's share of right answers."""
        return mean(self._passing(1))

    @property
    def ci95(self) -> tuple[float, float]:
        return interval(self._passing(1), self.graded)

    @property
    def verdicts(self) -> dict[str, dict[str, int]]:
        """For each verdict of the agent's, how many answers had it and how many of those were right."""
        counts, names = self._verdicts, sorted({name for name, _ in self._verdicts})
        return {name: {"n": counts[name, True] + counts[name, False], "correct": counts[name, True]} for name in names}

    @property
    def pass_at_k(self) -> float | None:
        return self.pass_at(self.repeats)

    @property
    def majority_at_k(self) -> float | None:
        return mean(self._majorities())

    def pass_at(self, k: int) -> float | None:
        """Over the questions that have k graded answers or more."""
        return mean(self._passing(k))

    def pass_at_ci95(self, k: int) -> tuple[float, float]:
        return interval(self._passing(k), self.graded // k)

    def to_dict(self) -> dict[str, Any]:
        majorities = self._majorities()
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr} | {
            "accuracy": self.accuracy,
            "ci95": list(self.ci95),
            "pass_at_k": self.pass_at_k,
            "pass_at_k_ci95": list(self.pass_at_ci95(self.repeats)),
            "pass_at": {str(k): self.pass_at(k) for k in range(1, self.repeats + 1)},
            "majority_at_k": mean(majorities),
            "majority_at_k_ci95": list(interval(majorities)),
            "verdicts": self.verdicts,
            "tokens": self.tokens,
            "seconds": round(self.seconds, 3),
        }

    def _add_cost(self, record: Record) -> None:
        cost = self.prices.cost(record.usage) if self.prices else record.usage.cost
        self.has_unpriced |= cost is None and bool(record.tokens) and not record.is_error
        if self.has_unpriced or cost is not None:
            self.cost = None if self.has_unpriced else (self.cost or 0) + (cost or 0)

    def _passing(self, k: int) -> Scores:
        scores: Counter[float] = Counter()
        for (answers, right), questions in self._counts.items():
            if answers >= k:
                scores[right / answers if k == 1 else pass_at(k, answers, right)] += questions
        return scores

    def _majorities(self) -> Scores:
        return Counter(_majority(tuple(tally)) for tally in self._tallies.values() if len(tally) == self.repeats)


@functools.lru_cache(maxsize=4096)
def _majority(tally: tuple[tuple[str | None, bool], ...]) -> float:
    """The chance that the commonest answer is right, if a tie is drawn by lot. A missing answer has no vote."""
    votes = [vote for vote in tally if vote[0] is not None or vote[1]]
    if len(grades := {is_right for _, is_right in votes}) < 2:
        return float(True in grades)
    groups: dict[str, list[bool]] = {}
    for (answer, is_right), count in sorted(Counter(votes).items(), key=lambda item: (-item[1], str(item[0]))):
        same = next((name for name in groups if name == answer or same_answer(name, answer or "")), answer or "")
        groups.setdefault(same, []).extend([is_right] * count)
    most = max(map(len, groups.values()))
    winning = [is_right for group in groups.values() if len(group) == most for is_right in group]
    return sum(winning) / len(winning)
