"""The tables of a report, as text, for the terminal and the page alike."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from abacist.eval.comparison import Comparison, Entry, Pair
from abacist.eval.manifest import Manifest
from abacist.eval.summary import Summary

_VERDICTS = ("exact", "confirmed", "unconfirmed", "disputed", "none")


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""


def report_tables(comparison: Comparison) -> list[Table]:
    entries, names = comparison.entries, [entry.name for entry in comparison.entries]
    repeated = [entry for entry in entries if entry.total.repeats > 1]
    verdicts = [name for name in _VERDICTS if any(name in entry.total.verdicts for entry in entries)]
    test = "a test that swaps each question's two scores at random" if repeated else "McNemar's exact test"
    tables = [
        Table(
            "Accuracy",
            ["Run", "Right", "Accuracy", "95% interval", "No answer", "Errors"],
            [_accuracy_row(entry) for entry in entries],
            " ".join(f"{entry.name}: {note}" for entry in entries for note in notes(entry.total, entry.run.manifest)),
        ),
        Table(
            "Repeats",
            ["Run", "k", "pass@k", "95% interval", "majority@k", "95% interval"],
            [row for entry in repeated for row in _repeats_rows(entry)],
            "Each is over the questions that have k graded answers. A question's repeats count as one cluster.",
        ),
        Table(
            "Paired",
            ["Run", "Against", "Common", "Mended", "Broken", "Points", "p"],
            [_pair_row(pair) for pair in comparison.pairs],
            f"On the questions that both had graded. p is from {test}.",
        ),
        Table(
            "By verdict",
            ["Verdict", *names],
            [[name, *(_share(**e.total.verdicts.get(name, {})) for e in entries)] for name in verdicts]
            * (verdicts != ["none"]),
        ),
        Table(
            "By subject",
            ["Subject", *names],
            [[subject, *(_score(e.by_subject.get(subject)) for e in entries)] for subject in comparison.subjects],
        ),
        Table(
            "Tokens and cost",
            ["Run", "Tokens in", "Cached", "Tokens out", "Reasoning", "Cost"],
            [_cost_row(entry) for entry in entries],
            "Tokens are means for one graded answer, and the cost is the whole run's.",
        ),
        Table("Time and code", ["Run", "Seconds", "Ran code", "Blocks failed"], [_code_row(e) for e in entries]),
        Table("Settings", ["Setting", *names], _settings_rows(comparison)),
    ]
    return [table for table in tables if table.rows]


def notes(total: Summary, manifest: Manifest) -> Iterator[str]:
    """What a reader of the score should know."""
    if total.n < manifest.answers:
        yield f"Unfinished, at {total.n} of {manifest.answers} answers."
    if total.errors:
        yield f"{total.errors} failed, and are left out of the score."
    if total.no_model:
        yield f"No model saw {total.no_model} of the {manifest.questions} questions: the solver answered those."
    yield from filter(None, [manifest.grading.note, *manifest.notes])


def _accuracy_row(entry: Entry) -> list[str]:
    total = entry.total
    accuracy = _estimate(total.accuracy, total.ci95)
    return [entry.name, f"{total.correct}/{total.graded}", *accuracy, str(total.no_answer), str(total.errors)]


def _repeats_rows(entry: Entry) -> Iterator[list[str]]:
    total, figures = entry.total, entry.total.to_dict()
    for k in (2**power for power in range(1, (total.repeats - 1).bit_length())):
        yield [entry.name, str(k), *_estimate(total.pass_at(k), total.pass_at_ci95(k)), "", ""]
    estimates = (_estimate(figures[name], figures[f"{name}_ci95"]) for name in ("pass_at_k", "majority_at_k"))
    yield [entry.name, str(total.repeats), *(cell for estimate in estimates for cell in estimate)]


def _pair_row(pair: Pair) -> list[str]:
    counts = map(str, (pair.common, pair.mended, pair.broken))
    return [pair.run, pair.baseline, *counts, f"{100 * pair.difference:+.1f}", f"{pair.p:.2g}"]


def _cost_row(entry: Entry) -> list[str]:
    total = entry.total
    tokens = (total.prompt_tokens, total.cached_tokens, total.completion_tokens, total.reasoning_tokens)
    return [entry.name, *(f"{each / (total.graded or 1):,.0f}" for each in tokens), money(total.cost)]


def _code_row(entry: Entry) -> list[str]:
    total, count = entry.total, entry.total.graded or 1
    shares = [f"{total.seconds / count:.1f}", f"{total.used_code / count:.0%}"]
    return [entry.name, *shares, f"{total.failed_blocks}/{total.blocks}"]


def _settings_rows(comparison: Comparison) -> list[list[str]]:
    """The main ones, and every other in which the runs differ."""
    described = [entry.run.manifest.flattened() for entry in comparison.entries]
    main = {name: [each.get(name) for each in described] for name in ("dataset", "model", "mode", "strategy")}
    return [
        [name, *(_setting(name, v) for v in values)]
        for name, values in (main | comparison.differing_settings()).items()
    ]


def _setting(name: str, value: Any) -> str:
    text = "–" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text[:8] if name.endswith("_hash") else text


def money(cost: float | None) -> str:
    return "–" if cost is None else f"{cost:,.2f}" if cost >= 1 else f"{cost:.{4 if cost >= 0.001 else 6}f}"


def _estimate(share: float | None, bounds: Sequence[float]) -> list[str]:
    return ["–", "–"] if share is None else [f"{share:.1%}", "{:.1%} to {:.1%}".format(*bounds)]


def _share(n: int = 0, correct: int = 0) -> str:
    return f"{correct / n:.0%} ({correct}/{n})" if n else "–"


def _score(summary: Summary | None) -> str:
    if not summary or summary.accuracy is None:
        return "–"
    return f"{summary.accuracy:.0%} ({summary.correct}/{summary.graded})"
