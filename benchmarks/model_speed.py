"""The embedded model against llama.cpp's own server, in turn, on the same GGUF file and threads.

python benchmarks/model_speed.py PATH/TO/llama-server GSM8K/train.jsonl
"""

import argparse
import itertools
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from statistics import median

from abacist import Agent, Sandbox
from abacist.agent import AgentSettings
from abacist.models import Message, Request
from abacist.models.endpoint import Endpoint
from abacist.models.local import CONTEXT_TOKENS
from abacist.models.local.batched import BatchedModel
from abacist.models.local.conversion import as_gguf
from abacist.models.local.llama_library import Llama
from abacist.models.local.source import Source
from abacist.reading import read_jsonl

TOPICS = ["rivers", "bridges", "glass", "bees", "maps", "salt", "clocks", "wool"]
fresh_numbers = itertools.count(100)


@contextmanager
def llama_server(program, weights, threads):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "-m", weights, "--host", "127.0.0.1", "--port", port, "-t", threads, "-c", CONTEXT_TOKENS]
    command += ["-np", 8, "--kv-unified", "--chat-template-kwargs", '{"enable_thinking": false}']
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            yield Endpoint(AgentSettings(base_url=f"http://127.0.0.1:{port}/v1", model="peer"))
        finally:
            server.kill()


def request(text, tokens):
    # A new first number leaves nothing in a cache to share, and the override keeps both templates alike.
    system = Message("system", f"{next(fresh_numbers)} /system_override")
    return Request([system, Message("user", text)], tokens)


def reading(model):
    started = time.perf_counter()
    *_, finish = model.generate(request("The tide came in over the sand. " * 30, 1))
    return finish.prompt_tokens / (time.perf_counter() - started)


def decoding(model, streams):
    """Tokens a second, over the stretch in which every stream is writing."""

    def arrivals(topic):
        return [
            time.perf_counter()
            for event in model.generate(request(f"Write an essay on {topic}.", 32))
            if getattr(event, "text", "")
        ]

    with ThreadPoolExecutor(streams) as threads:
        times = list(threads.map(arrivals, TOPICS[:streams]))
    start, end = max(each[0] for each in times), min(each[-1] for each in times)
    middle = [moment for each in times for moment in each if start + 0.02 < moment <= end + 0.02]
    return len(middle) / (end - start)


def compare(name, measure, ours, peer, turns):
    pairs = [(measure(ours), measure(peer)) for _ in range(turns)]
    mine, theirs = map(median, zip(*pairs, strict=True))
    print(f"| {name} | {mine:.1f} | {theirs:.1f} | {median(a / b for a, b in pairs):.2f} |", flush=True)


def whole_questions(name, groups, agents):
    """Each group is asked at once, of each agent in turn."""
    seconds, tokens = [0.0, 0.0], [0, 0]
    for group, (side, agent) in itertools.product(groups, enumerate(agents)):
        started = time.perf_counter()
        with ThreadPoolExecutor(len(group)) as threads:
            answers = list(threads.map(agent.ask, group))
        seconds[side] += time.perf_counter() - started
        tokens[side] += sum(answer.usage.completion_tokens for answer in answers)
    count = sum(map(len, groups))
    cells = [f"{spent / count:.1f} s ({written} tokens)" for spent, written in zip(seconds, tokens, strict=True)]
    ratio = (tokens[0] / seconds[0]) / (tokens[1] / seconds[1])
    print(f"| {name} | {cells[0]} | {cells[1]} | {ratio:.2f} |", flush=True)


def first_token(weights, threads):
    """Seconds from starting `abacist ask` to its first character: with no cached prompt, then with one."""
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            command = [sys.executable, "-m", "abacist", "ask", "What is 15% of 2,480?", "--model", f"local:{weights}"]
            started = time.perf_counter()
            environment = os.environ | {"ABACIST_THREADS": str(threads), "ABACIST_CACHE_DIR": cache}
            with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as ask:
                ask.stdout.read(1)
                yield time.perf_counter() - started
                ask.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server")
    parser.add_argument("train", help="GSM8K's train.jsonl")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    weights = as_gguf(Source.find(options.model), AgentSettings().precision)
    questions = [row["question"] for _, row in itertools.islice(read_jsonl(options.train), 16)]

    def embedded(drafting):
        return closing(BatchedModel(Llama(weights, CONTEXT_TOKENS, options.threads), False, drafting))

    print("| | Abacist | llama-server | Speed ratio |\n|---|---|---|---|")
    with llama_server(options.server, weights, options.threads) as peer:
        with embedded(drafting=False) as ours:
            compare("Reading a prompt, tokens/s", reading, ours, peer, options.turns)
            compare("Decoding one stream, tokens/s", lambda model: decoding(model, 1), ours, peer, options.turns)
            compare("Decoding eight, tokens/s", lambda model: decoding(model, 8), ours, peer, 2)
        with embedded(drafting=True) as ours, Sandbox(pool_size=8) as sandbox:
            agents = [Agent(model, sandbox=sandbox, max_tokens=600) for model in (ours, peer)]
            for agent in agents:
                agent.ask("What is 2 + 2?")  # Both have now read the system prompt and the examples.
            whole_questions("A question, asked alone", [[question] for question in questions[:3]], agents)
            whole_questions("A question, of eight at once", [questions[8:]], agents)
    cold, warm = first_token(weights, options.threads)
    print(f"\nFirst token of ask: {cold:.1f} s without the cached prompt, {warm:.1f} s with it ({warm / cold:.2f}).")


if __name__ == "__main__":
    main()
