"""The tables of a report, as text, for the terminal and the page alike."""

from typing import NamedTuple

from abacist.eval.comparison import Comparison, Entry, Pair
from abacist.eval.summary import Summary


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""


def report_tables(comparison: Comparison) -> list[Table]:
    entries = comparison.entries
    tables = [
        Table(
            "Accuracy",
            ["Run", "Right", "Accuracy", "95% interval", "No answer", "Errors"],
            [_accuracy_row(entry) for entry in entries],
            " ".join(
                f"{entry.name} is unfinished, at {entry.total.n} of {entry.run.manifest.questions} questions."
                for entry in entries
                if entry.total.n < entry.run.manifest.questions
            ),
        ),
        Table(
            "Paired",
            ["Run", "Against", "Common", "Mended", "Broken", "Points", "p"],
            [_pair_row(pair) for pair in comparison.pairs],
            "On the questions that both had graded. p is from McNemar's exact test.",
        ),
        Table(
            "By subject",
            ["Subject", *(entry.name for entry in entries)],
            [[subject, *(_score(e.by_subject.get(subject)) for e in entries)] for subject in comparison.subjects],
        ),
        Table(
            "Cost and code",
            ["Run", "Tokens in", "Tokens out", "Seconds", "Ran code", "Blocks failed"],
            [_cost_row(entry) for entry in entries],
            "Tokens and seconds are means for one graded question.",
        ),
        Table("Settings", ["Run", "Data set", "Model", "Mode", "Strategy"], [_settings_row(e) for e in entries]),
    ]
    return [table for table in tables if table.rows]


def _accuracy_row(entry: Entry) -> list[str]:
    total = entry.total
    interval = "{:.1%} to {:.1%}".format(*total.ci95)
    accuracy = ["–", "–"] if total.accuracy is None else [f"{total.accuracy:.1%}", interval]
    return [entry.name, f"{total.correct}/{total.graded}", *accuracy, str(total.no_answer), str(total.errors)]


def _pair_row(pair: Pair) -> list[str]:
    counts = map(str, (pair.common, pair.mended, pair.broken))
    return [pair.run, pair.baseline, *counts, f"{100 * pair.difference:+.1f}", f"{pair.p:.2g}"]


def _cost_row(entry: Entry) -> list[str]:
    total, count = entry.total, entry.total.graded or 1
    return [
        entry.name,
        f"{total.prompt_tokens / count:,.0f}",
        f"{total.completion_tokens / count:,.0f}",
        f"{total.seconds / count:.1f}",
        f"{total.used_code / count:.0%}",
        f"{total.failed_blocks}/{total.blocks}",
    ]


def _settings_row(entry: Entry) -> list[str]:
    manifest = entry.run.manifest
    return [
        entry.name,
        manifest.dataset,
        manifest.model,
        *(str(manifest.settings.get(k)) for k in ("mode", "strategy")),
    ]


def _score(summary: Summary | None) -> str:
    if not summary or summary.accuracy is None:
        return "–"
    return f"{summary.accuracy:.0%} ({summary.correct}/{summary.graded})"
