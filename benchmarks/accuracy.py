"""Compare modes, strategies, templates and the router, each with one attempt as its base. The same command resumes.

    python benchmarks/accuracy.py [--runs FOLDER] [--data FOLDER] [--only PART…] [options of `abacist eval`]

--data holds a folder for each published set. Without it they are downloaded.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from abacist.eval.comparison import Comparison
from abacist.eval.published import PUBLISHED
from abacist.eval.summary import Summary

SAMPLES = {"gsm8k": 80, "gsm-hard": 50, "mmlu": 50, "everyday": 40}
STRATEGIES = {"crosscheck": "", "vote": "--samples 3", "refine": "--rounds 1", "search": "--samples 2"}
HEADER = "| Questions | Before | After | Mended, broke | p | Tokens written |\n|---|---|---|---|---|---|"


class Run(NamedTuple):
    name: str
    dataset: str
    options: str


def pairs(recurring: Path) -> Iterator[tuple[str, str, Run, Run]]:
    """Each row's part and title, and the two runs that it compares."""
    single = Run("single", "gsm8k", "--limit 30")
    auto = {name: Run(f"{name}-auto", name, f"--limit {size}") for name, size in SAMPLES.items()}
    for name, run in auto.items():
        yield "modes", name, Run(f"{name}-text", name, f"{run.options} --mode text"), run
    for run in (single, auto["mmlu"], auto["everyday"]):
        yield "router", run.dataset, run, Run(f"{run.dataset}-router", run.dataset, f"{run.options} --router")
    for name, options in STRATEGIES.items():
        yield "strategies", name, single, Run(name, "gsm8k", f"--limit 30 --strategy {name} {options}")
    for name, dataset, options in [("recurring", str(recurring), ""), ("everyday", "everyday", "--limit 40")]:
        plain = Run(f"{name}-plain", dataset, f"{options} --no-templates")
        yield "templates", name, plain, Run(f"{name}-auto", dataset, options)


def evaluate(run: Run, runs: Path, data: Path | None, options: list[str]) -> Path:
    command = [sys.executable, "-m", "abacist", "eval", run.dataset, "--out", runs / run.name, "--strategy", "single"]
    local = ["--data", data / run.dataset] if data and run.dataset in PUBLISHED else []
    if status := subprocess.call([*command, *run.options.split(), *local, *options], stdout=sys.stderr):
        sys.exit(status)
    return runs / run.name


def score(total: Summary) -> str:
    low, high = total.ci95
    return f"{total.correct} of {total.graded}, {total.accuracy:.0%} ({low * 100:.0f} to {high * 100:.0f})"


def row(title: str, comparison: Comparison) -> str:
    totals, (pair,) = [entry.total for entry in comparison.entries], comparison.pairs
    tokens = " → ".join(f"{total.completion_tokens / total.graded:.0f}" for total in totals)
    return f"| {title} | {' | '.join(map(score, totals))} | {pair.mended}, {pair.broken} | {pair.p:.2g} | {tokens} |"


def main() -> None:
    parts = ["modes", "strategies", "templates", "router"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--runs", type=Path, default=Path("runs/accuracy"))
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments, options = parser.parse_known_args()
    arguments.runs.mkdir(parents=True, exist_ok=True)
    recurring = arguments.runs / "recurring.jsonl"
    recurring.write_bytes(subprocess.check_output([sys.executable, Path(__file__).with_name("recurring_questions.py")]))
    for wanted in arguments.only:
        rows = [
            row(title, Comparison([evaluate(run, arguments.runs, arguments.data, options) for run in runs]))
            for part, title, *runs in pairs(recurring)
            if part == wanted
        ]
        print(f"\n{wanted}\n", HEADER, *rows, sep="\n", flush=True)


if __name__ == "__main__":
    main()
