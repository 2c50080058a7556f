"""A data set of sums, and an endpoint's ways of answering them."""

import json
import re
import subprocess
import sys

from abacist.agent import AgentSettings
from abacist.eval.runner import run_evaluation
from abacist.eval.settings import EvalSettings
from abacist.sandbox import SandboxSettings


def write_sums(path, count):
    """Question n has the id n and the answer 2n."""
    rows = (
        {"id": n, "question": f"Ann has {n} hens and gets as many again. How many?", "answer": 2 * n}
        | {"subject": ("even", "odd")[n % 2]}
        for n in range(1, count + 1)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def number_in(request):
    return int(re.search(r"Ann has (\d+) hens", json.dumps(request["messages"]))[1])


def wrong_on_threes(request):
    n = number_in(request)
    return rf"\boxed{{{2 * n if n % 3 else 0}}}"


def run_here(data, server, out, settings=(), **agent):
    agent = AgentSettings(**{"base_url": server.url, "model": "scripted", "mode": "text"} | agent)
    return run_evaluation(str(data), EvalSettings(out=out, **dict(settings)), agent, SandboxSettings())


def abacist(*arguments):
    return subprocess.run([sys.executable, "-m", "abacist", *arguments], capture_output=True, text=True, check=False)


def start_eval(data, server, out, *options, **details):
    command = ["eval", data, "--base-url", server.url, "--mode", "text", "--out", out, "--json", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-m", "abacist", *command], **pipes, **details)


def saved_ids(out):
    lines = (out / "results.jsonl").read_bytes().split(b"\n")[:-1]
    return sorted(int(json.loads(line)["id"]) for line in lines)
