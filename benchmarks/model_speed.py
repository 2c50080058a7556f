"""The embedded model in this checkout against the same in another, taking turns in one run.

    python benchmarks/model_speed.py OTHER_CHECKOUT GSM8K/train.jsonl

Each question gets one attempt. Both run on this Python unless --python names the other's.
The ratio is of this checkout's time to the other's.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from abacist.reading import read_jsonl

# Only the documented interface, so that it runs in any checkout. Each line is a group of questions to ask at once.
ASKER = """
import json, sys, time
from concurrent.futures import ThreadPoolExecutor
from abacist import Agent, Sandbox
with Sandbox(pool_size=8) as sandbox, Agent(sandbox=sandbox, max_tokens=200) as agent, ThreadPoolExecutor(8) as threads:
    for line in sys.stdin:
        started = time.perf_counter()
        answers = list(threads.map(agent.ask, json.loads(line)))
        assert all(answer.usage.completion_tokens for answer in answers), answers
        tokens = sum(answer.usage.completion_tokens for answer in answers)
        print(json.dumps([time.perf_counter() - started, tokens]), flush=True)
"""
SHORT = "A shop takes 15% off a coat that costs $2,480. What does it cost now?"


def start(side, *arguments):
    python, checkout = side
    environment = os.environ | {"PYTHONPATH": str(checkout), "ABACIST_STRATEGY": "single"}
    return subprocess.Popen([python, *arguments], cwd=checkout, env=environment, stdin=-1, stdout=-1, text=True)


def ask(asker, questions):
    print(json.dumps(questions), file=asker.stdin, flush=True)
    return json.loads(asker.stdout.readline())


def whole_questions(name, groups, askers):
    """The two may write replies of different lengths, so the time for each token written is compared too."""
    turns = [[ask(asker, group) for asker in askers] for group in groups]
    ours, theirs = ([sum(each) for each in zip(*side, strict=True)] for side in zip(*turns, strict=True))
    count = sum(map(len, groups))
    cells = " | ".join(f"{seconds / count:.1f} s ({tokens / count:.0f} tokens)" for seconds, tokens in (ours, theirs))
    ratio = ours[0] / theirs[0]
    print(f"| {name} | {cells} | {ratio:.2f} | {ratio * theirs[1] / ours[1]:.2f} |", flush=True)


def first_token(side):
    """Seconds from starting `abacist ask` to its first character."""
    started = time.perf_counter()
    with start(side, "-m", "abacist", "ask", SHORT) as process:
        assert process.stdout.read(1)
        seconds = time.perf_counter() - started
        process.kill()
    time.sleep(1)  # Its server and containers go.
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other", type=Path)
    parser.add_argument("train", help="GSM8K's train.jsonl")
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    sides = [(sys.executable, Path(__file__).resolve().parent.parent), (options.python, options.other.resolve())]
    questions = [row["question"] for _, row in itertools.islice(read_jsonl(options.train), 8 + options.turns)]

    print("| | This checkout | The other | Ratio | For a token written |\n|---|---|---|---|---|")
    with ExitStack() as stack:
        askers = [stack.enter_context(start(side, "-c", ASKER)) for side in sides]
        for asker in askers:
            ask(asker, [SHORT])  # Both have now read their instructions, and cached them on disk.
        whole_questions("A question alone", [[question] for question in questions[8:]], askers)
        whole_questions("A question, of eight at once", [questions[:8]], askers)
    turns = [[first_token(side) for side in sides] for _ in range(options.turns)]
    ours, theirs = map(median, zip(*turns, strict=True))
    print(f"| First token of `ask`, with warm caches | {ours:.1f} s | {theirs:.1f} s | {ours / theirs:.2f} | |")


if __name__ == "__main__":
    main()
