"""Compare Abacist's grading with math-verify's on labelled replies.

    python benchmarks/grading.py [--gsm8k gsm8k_model_solutions.jsonl] [--math math_8_samples.jsonl] [--show]

The project's own cases are always included. math-verify runs with its default settings, which pass text to SymPy's
`parse_expr`, so give this script only files that you trust.
"""

import argparse
import logging
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import math_verify

from abacist.answers import grade
from abacist.reading import read_jsonl, read_lines

TESTS = Path(__file__).parent.parent / "tests"


class Case(NamedTuple):
    name: str
    response: str
    gold: str
    correct: bool
    choices: list[str] | None = None
    tolerance: float = 0


def own_cases(name: str) -> Iterator[Case]:
    for _, row in read_jsonl(TESTS / name):
        yield Case(row["id"], row["response"], row["gold"], row["correct"], row.get("choices"), row.get("tolerance", 0))


def awkward_cases() -> Iterator[Case]:
    for number, line in enumerate(read_lines(TESTS / "answers/awkward.txt"), start=1):
        if line.startswith(("+", "-")):
            gold, reply = line[2:].strip().replace("⏎", "\n").split(" ¦ ")
            yield Case(f"line {number}", re.sub("«(.*)»", r"\\boxed{\1}", reply), gold, line[0] == "+")


def gsm8k_cases(path: Path) -> Iterator[Case]:
    for line, row in read_jsonl(path):
        gold = row["ground_truth"].rpartition("A:")[2].strip()
        for model, sample in row.items():
            if isinstance(sample, dict):
                yield Case(f"line {line} {model}", sample["solution"], gold, sample["is_correct"])


def math_cases(path: Path) -> Iterator[Case]:
    for _, row in read_jsonl(path):
        for sample, (response, correct) in enumerate(zip(row["response"], row["score"], strict=True)):
            yield Case(f"idx {row['idx']} sample {sample}", response, row["answer"], correct)


def by_abacist(case: Case) -> bool:
    return grade(case.response, case.gold, case.choices, tolerance=case.tolerance).correct


def by_math_verify(case: Case) -> bool:
    return math_verify.verify(math_verify.parse(f"${case.gold}$"), math_verify.parse(case.response))


def measure(title: str, cases: list[Case], name: str, judge: Callable[[Case], bool]) -> list[Case]:
    start = time.perf_counter()
    missed = [case for case in cases if judge(case) != case.correct]
    milliseconds = (time.perf_counter() - start) * 1000 / len(cases)
    refused = sum(case.correct for case in missed)
    agreed = f"{len(cases) - len(missed):,} of {len(cases):,}"
    print(f"| {title} | {name} | {agreed} | {refused} | {len(missed) - refused} | {milliseconds:.1f} |", flush=True)
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gsm8k", type=Path)
    parser.add_argument("--math", type=Path)
    parser.add_argument("--show", action="store_true", help="list where Abacist and the labels differ")
    arguments = parser.parse_args()
    logging.disable(logging.CRITICAL)
    sets = {Path(name).name: own_cases(name) for name in ("data/cases.jsonl", "answers/misjudged.jsonl")}
    sets |= {"awkward.txt": awkward_cases()}
    sets |= {"GSM8K solutions": gsm8k_cases(arguments.gsm8k)} if arguments.gsm8k else {}
    sets |= {"MATH samples": math_cases(arguments.math)} if arguments.math else {}
    for judge in (by_abacist, by_math_verify):
        judge(Case("warm-up", r"\boxed{\sqrt{4}}", "2", True))

    print("| Replies | Grader | Agrees with label | Right, refused | Wrong, accepted | ms each |")
    print("|---|---|---|---|---|---|")
    differences = []
    for title, found in sets.items():
        cases = list(found)
        differences += measure(title, cases, "Abacist", by_abacist)
        measure(title, cases, "math-verify", by_math_verify)
    for case in differences if arguments.show else []:
        extracted = grade(case.response, case.gold, case.choices).extracted
        print(
            f"{case.name}: labelled {case.correct}, gold {case.gold!r}, found {extracted!r} in …{case.response[-80:]!r}"
        )


if __name__ == "__main__":
    main()
