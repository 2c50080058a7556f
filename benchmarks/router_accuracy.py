"""Compare the router with keyword rules and a language model, on questions that it wasn't trained on.

    python benchmarks/router_accuracy.py DATA SPIDER_DEV.sql [--split development] [--every N] [--model] [--show]

router_labels.json has the questions' ids and labels, and docs/methods/router.md says what DATA holds.
The language model is the one that the ABACIST_* variables name.
"""

import argparse
import json
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from scipy.stats import binomtest

from abacist.agent.settings import AgentSettings
from abacist.eval import formats
from abacist.models import Message, Piece, Request, load_model
from abacist.reading import read_jsonl, read_text
from abacist.router import advise
from abacist.router.features import read
from abacist.router.network import CHOICES, load_network

LABELS = Path(__file__).with_name("router_labels.json")

PROMPT = """Say which tool a question needs. Do not answer the question. Reply with one word.
text: nothing to calculate: a concept, a definition, a proof, or which statement of theory is true
solve: an equation, inequality, system, derivative, integral or ODE is written out, and is the whole task
sql: a look-up, filter, group or aggregate over an attached table
code: any other calculation, word problems too"""
SHOTS = {
    "Pens cost $3 each. How much do 14 cost?": "code",
    "Which is true of a median?\nA. It resists outliers\nB. It is the mean": "text",
    "[A table is attached.] Which city has the most orders?": "sql",
    "Find x if 2x + 1 = 9.": "solve",
    "What is the sum of the divisors of 84?": "code",
}


class Case(NamedTuple):
    source: str
    id: str
    question: str
    label: str

    @property
    def has_tables(self) -> bool:
        return self.source == "Spider"


def questions(data: Path, spider: Path) -> Iterator[tuple[str, str, str]]:
    """The source, id and text of every question that could be chosen."""
    folder = data / "benchmarks"
    published = [("MMLU", formats.read_mmlu(path)) for path in sorted(folder.glob("mmlu/test/*.csv"))]
    published += [
        ("MATH-500", formats.read_math500(folder / "math500/test.jsonl")),
        ("SVAMP", formats.read_svamp(folder / "svamp/SVAMP.json")),
        ("MGSM", formats.read_mgsm(folder / "mgsm/mgsm_zh.tsv")),
    ]
    yield from ((source, question.id, question.prompt) for source, found in published for question in found)
    for name in ("algebra", "calculus", "odes"):
        yield from (("OpenStax", row["id"], row["input"]) for _, row in read_jsonl(data / f"problems/{name}.jsonl"))
    for line, row in read_jsonl(data / "replays/mint_gpt4_theoremqa.jsonl"):
        yield (
            "TheoremQA",
            str(line),
            re.sub(r"^.*?True or False. |\s*Output format.*", "", row["task"]["prompt"], flags=re.S),
        )
    for number, question in re.findall(r"^Question (\d+): +(.*?) \|\|\|", read_text(spider), re.MULTILINE):
        yield "Spider", number, question


def cases(data: Path, spider: Path, split: str) -> list[Case]:
    texts = {(source, id): text for source, id, text in questions(data, spider)}
    return [
        Case(source, id, texts[source, id], label)
        for source, by_label in json.loads(read_text(LABELS))[split].items()
        for label, ids in by_label.items()
        for id in ids.split()
    ]


def by_keywords(case: Case) -> str:
    """The first rule that fits. They were tuned on the development set, as the router was."""
    text, _, choices = case.question.lower().partition("\n\na. ")

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, text))

    if says(r"\b(plot|chart|histogram|simulat|forecast)") and not choices:
        return "code"
    if case.has_tables:
        return "code" if says(r"regress|correlat|predict|significan|\bfit\b") else "sql"
    words = re.findall(r"(?<!\\)\b(?!sqrt|root|sin|cos|tan|sec|log|abs|arc|theta)[a-z]{4,}", text)
    asks_to_solve = says(
        r"\bsolve|values? of \W?[a-z]\b(?!\W?[-+(])|find \W?[a-z]\W*$|find (all|the) .*(roots|solutions)"
    )
    if says(r"[=<>≤≥∫](?!\s*$)|\\int|\\[lg]e|d/d|d\^") and (not words or (len(words) < 12 and asks_to_solve)):
        return "solve"
    if says(r"^\W*(differentiate|integrate|integral)|(derivative|integral) of") and len(words) < 8:
        return "solve"
    choices = choices.partition("\n\n")[0]
    if choices:
        is_wordy = len(re.findall(r"[a-z]{3,}|\bi+\b", choices)) > 2 * len(re.findall(r"\d+(?:[.,]\d+)*", choices))
        return "text" if is_wordy else "code"
    if says(
        r"\b(explain|why|prove|define|true|false|statements?|describes?|interpret|difference between|meant?s? by)\b"
    ):
        return "text"
    return "code" if says(r"\d|how many|how much|calculate|compute|number of") else "text"


def by_model(chosen: list[Case]) -> list[str | None]:
    opening = [Message("system", PROMPT)]
    for question, label in SHOTS.items():
        opening += [Message("user", f"{question}\nTool?"), Message("assistant", label)]

    def ask(case: Case) -> str | None:
        question = case.question.removesuffix("\n\nGive the letter of the right choice.")
        asked = Message("user", f"{'[A table is attached.] ' * case.has_tables}{question}\nTool?")
        pieces = model.generate(Request([*opening, asked], max_tokens=2, shared=len(opening)))
        reply = "".join(piece.text for piece in pieces if isinstance(piece, Piece)).lower()
        return next((choice for choice in CHOICES if choice in reply), None)

    with closing(load_model(AgentSettings())) as model, ThreadPoolExecutor(16) as pool:
        return list(pool.map(ask, chosen))


def share(hits: list[bool]) -> str:
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits)} of {len(hits)}, {sum(hits) / len(hits):.1%} ({low:.0%} to {high:.0%})"


def row(title: str, answers: list[tuple[Case, str | None]]) -> None:
    """No choice counts as a wrong one."""
    compute = [choice is not None and (choice == "text") == (case.label == "text") for case, choice in answers]
    print(f"| {title} | {share(compute)} | {share([choice == case.label for case, choice in answers])} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("spider", type=Path)
    parser.add_argument("--split", choices=["held-out", "development"], default="held-out")
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth question")
    parser.add_argument("--model", action="store_true", help="also ask the language model")
    parser.add_argument("--show", action="store_true", help="list where the router and the labels differ")
    arguments = parser.parse_args()
    chosen = cases(arguments.data, arguments.spider, arguments.split)[:: arguments.every]
    network = load_network(arguments.weights)

    advice, milliseconds = [], []
    for case in chosen:
        start = time.process_time()
        advice.append(advise(case.question, has_tables=case.has_tables, weights=arguments.weights))
        milliseconds.append(1000 * (time.process_time() - start))
    advised = [(case, each.choice) for case, each in zip(chosen, advice, strict=True)]
    forced = [(case, CHOICES[network.probabilities(read(case.question), case.has_tables).argmax()]) for case in chosen]
    keywords = [(case, by_keywords(case)) for case in chosen]

    methods = {"Router, made to choose": forced, "Keyword rules": keywords}
    if arguments.model:
        methods["Language model"] = list(zip(chosen, by_model(chosen), strict=True))

    print("| | Whether to compute | The tool |\n|---|---|---|")
    row("Router, where it advises", [answer for answer in advised if answer[1]])
    row("Router, no advice counted as wrong", advised)
    for title, answers in methods.items():
        row(title, answers)
    print(f"\n| The right tool | Questions | {' | '.join(methods)} |\n{'|---' * (len(methods) + 2)}|")
    for group in [*dict.fromkeys(case.source for case in chosen), *CHOICES]:
        hits = [
            [choice == case.label for case, choice in answers if group in (case.source, case.label)]
            for answers in methods.values()
        ]
        print(f"| {group} | {len(hits[0])} | {' | '.join(str(sum(each)) for each in hits)} |")
    for title, answers in {"Router, where it advises": advised, **methods}.items():
        slips = Counter(f"{choice} for {case.label}" for case, choice in answers if choice != case.label)
        print(f"\n{title}: {dict(slips.most_common())}", end="")
    print(f"\nAdvice on {share([bool(each.choice) for each in advice])}.")
    print(f"A median of {statistics.median(milliseconds):.2f} ms, and at most {max(milliseconds):.2f} ms.")
    for (case, choice), each in zip(forced, advice, strict=True):
        if arguments.show and choice != case.label:
            print(
                f"{case.source} {case.id}: labelled {case.label}, chose {choice} ({each.confidence}): {case.question!r}"
            )


if __name__ == "__main__":
    main()
