"""Load `abacist serve` with mixed requests, check every reply, and then kill its containers under load.

    python -m benchmarks.server_load [--requests 5000] [--clients 64] [--sandbox docker]

The model is an instant script behind a real endpoint. One request in ten is a timeout, a memory kill or a hang-up.
Every request carries a number of its own, and its reply must hold that number and no other. Exits 1 on any fault.
"""

import argparse
import http.client
import json
import random
import re
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass

import psutil

from tests.scripted import ScriptedServer
from tests.server.serving import (
    FOREVER,
    containers,
    events,
    kill_containers,
    obedient,
    sandbox_ids,
    serve_command,
    until,
)

ORDINARY = (
    *("exec", "session", "solve", "ask", "ask, streamed", "chat", "chat, streamed"),
    *("responses", "responses, streamed", "responses, structured", "run_code", "grade", "check", "mcp"),
)
TROUBLE = ("timeout", "memory", "hang-up")
FIRST_NUMBER = 77_700_000
KILLED = "stopped from outside"
SCHEMA = {"properties": {"total": {"type": "integer"}, "how": {"type": "string"}}, "required": ["total", "how"]}


@dataclass(frozen=True)
class Outcome:
    kind: str
    seconds: float
    verdict: str
    """right, killed (a clear error about a killed container), or what was wrong."""


class Load:
    def __init__(self, server, clients):
        self.server, self.clients = server, clients
        self.sessions = [server.post("/sessions").json()["id"] for _ in range(2)]
        self.mcp_session, self.sent = self._connect_by_mcp(), 0

    def _connect_by_mcp(self):
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "load", "version": "1"}}
        accept = {"Accept": "application/json, text/event-stream"}
        message = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}
        session = self.server.post("/mcp", json=message, headers=accept).headers["Mcp-Session-Id"]
        headers = accept | {"Mcp-Session-Id": session}
        self.server.post("/mcp", json={"jsonrpc": "2.0", "method": "notifications/initialized"}, headers=headers)
        return headers

    def run(self, count, kinds=None):
        """Every tenth request is trouble, unless the kinds are given."""
        choose = random.Random(self.sent).choice
        mix = [choose(kinds or (ORDINARY if index % 10 else TROUBLE)) for index in range(count)]
        first, self.sent = FIRST_NUMBER + self.sent, self.sent + count
        with ThreadPoolExecutor(self.clients) as threads:
            return list(threads.map(self._send, mix, range(first, first + count)))

    def run_while_killing(self, count):
        """Returns the outcomes, and how many containers were killed."""
        ids = sandbox_ids(self.server)
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(self.run, count, [*ORDINARY, "timeout"])
            until(lambda: self.server.busy_containers() > 3 or running.done())
            killed = kill_containers(ids)
            return running.result(), killed

    def footprint(self):
        """The server's MiB, threads, open files and containers, once it is at rest."""
        until(lambda: self.server.metric("abacist_running") == self.server.metric("abacist_waiting") == 0)
        time.sleep(2)
        process = psutil.Process(self.server.process.pid)
        return {
            "Server's memory, MiB": process.memory_info().rss // 2**20,
            "Threads": process.num_threads(),
            "Open files": process.num_fds(),
            "TCP connections": len(process.net_connections("tcp")),
            "Containers in the pools": int(self.server.metric("abacist_containers")),
            "Containers that Docker lists": len(containers(sandbox_ids(self.server), stopped_too=True)),
            "Containers in use (the three sessions')": int(self.server.busy_containers()),
        }

    def _send(self, kind, number):
        started = time.perf_counter()
        try:
            with closing(self.server.begin(*self._request(kind, number))) as connection:
                if kind == "hang-up":
                    time.sleep(number % 7 / 4)  # Some are still waiting, and some are running.
                    verdict = "right"
                else:
                    reply = connection.getresponse()
                    verdict = judge(kind, number, reply.status, reply.read().decode())
        except (OSError, http.client.HTTPException) as error:
            verdict = f"lost: {error!r}"
        return Outcome(kind, time.perf_counter() - started, verdict)

    def _request(self, kind, number):
        code = f"print({number}, flush=True)\n"
        code += {"timeout": FOREVER, "hang-up": FOREVER, "memory": "hoard = b'x' * 2**29"}.get(kind, "")
        question, stream = f"Run: {code}# end", kind.endswith("streamed")
        if kind == "hang-up":
            kind, stream = ("exec", "ask", "chat", "responses", "run_code")[number % 5], number % 20 < 10
        if kind == "run_code":
            return "/run_code", {"code": code if FOREVER in code else "print(input())", "stdin": str(number)}
        if kind == "grade":
            return "/grade", {"id": number, "response": f"So it is \\boxed{{{number}}}.", "gold": number}
        if kind == "check":
            return "/check", {"working": f"2x = x + {number}\nx = -{number}"}
        if kind == "mcp":
            call = {"name": "run_python", "arguments": {"code": code}}
            return "/mcp", {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": call}, self.mcp_session
        if kind.startswith("responses"):
            form = {"type": "json_schema", "schema": SCHEMA} if kind.endswith("structured") else None
            return "/v1/responses", {"model": "abacist", "input": question, "stream": stream, "text": {"format": form}}
        if kind == "solve":
            return "/solve", {"input": f"3x - x = x + {number}"}
        if kind.startswith("ask"):
            return "/ask", {"question": question, "stream": stream}
        if kind.startswith("chat"):
            messages = [{"role": "user", "content": question}]
            return "/v1/chat/completions", {"model": "abacist", "messages": messages, "stream": stream}
        return f"/sessions/{self.sessions[number % 2]}/exec" if kind == "session" else "/exec", {"code": code}


def judge(kind, number, status, text):
    if status != 200:
        return f"HTTP {status}: {text[:200]}"
    if set(re.findall(r"(?<![\w.])777\d{5}\b", text)) - {str(number)}:
        return f"another request's output: {text[:200]}"
    if KILLED in text:
        return "killed"
    if kind.endswith("streamed"):
        reply = [data for _, data in events(text) if data != "[DONE]"][-1]
    else:
        reply = json.loads(text)
    if kind == "solve":
        right = reply["solutions"] == [str(number)]
    elif kind == "run_code":
        right = (reply["status"], reply["run_result"]["stdout"]) == ("Success", f"{number}\n")
    elif kind == "grade":
        right = reply == {"id": number, "extracted": str(number), "correct": True}
    elif kind == "check":
        right = reply["first_wrong"] == 2 and str(number) in text
    elif kind.endswith("structured"):
        right = reply["output"][-1]["content"][0].get("text") == json.dumps({"total": number, "how": "By code."})
    elif kind.startswith(("ask", "chat", "responses")):
        right = reply.get("response", reply).get("abacist", reply).get("answer") == str(number)
    else:
        reply = reply["result"]["structuredContent"] if kind == "mcp" else reply
        right = (reply["status"], reply["stdout"]) == (kind if kind in TROUBLE else "ok", f"{number}\n")
    return "right" if right else f"wrong: {text[-300:]}"


def instant_model(request):
    if "response_format" not in request:
        return obedient(request)
    total = re.search(r"Final answer: (\d+)", request["messages"][0]["content"])
    return json.dumps({"total": int(total[1]) if total else None, "how": "By code."})


@contextmanager
def loading(clients, sandbox="docker", timeout=1.0, pool_size=4):
    options = ["--no-page", "--sandbox", sandbox, "--timeout", str(timeout), "--pool-size", str(pool_size)]
    options += ["--memory-mb", "64"]  # So that a block runs out of memory well before it runs out of time.
    with ScriptedServer(instant_model) as model, serve_command("--base-url", model.url, *options) as server:
        yield Load(server, clients)


def faults(outcomes, allowed=("right",)):
    return [f"{outcome.kind}: {outcome.verdict}" for outcome in outcomes if outcome.verdict not in allowed]


def print_times(outcomes):
    print("| Request | Sent | Faults | Median, s | 99th percentile, s |\n|---|---|---|---|---|")
    answered = [outcome for outcome in outcomes if outcome.kind != "hang-up"]
    groups = {kind: [outcome for outcome in outcomes if outcome.kind == kind] for kind in ORDINARY + TROUBLE}
    for name, group in (groups | {"all that waited for a reply": answered}).items():
        if len(group) > 1:
            cuts = statistics.quantiles([outcome.seconds for outcome in group], n=100, method="inclusive")
            times = "| " if name == "hang-up" else f"{cuts[49]:.2f} | {cuts[98]:.2f}"
            print(f"| {name} | {len(group)} | {len(faults(group))} | {times} |")


def print_program_rate(load, count):
    """Returns the faults."""
    process = psutil.Process(load.server.process.pid)
    cpu, started = sum(process.cpu_times()[:2]), time.perf_counter()
    outcomes = load.run(count, ["run_code"])
    rate, cost = count / (time.perf_counter() - started), (sum(process.cpu_times()[:2]) - cpu) / count
    print(
        f"\n/run_code alone: {rate:.0f} one-line programs a second, at {cost * 1000:.1f} ms of the server's CPU each."
    )
    return faults(outcomes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=5000)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--sandbox", choices=["docker", "jail"], default="docker")
    parser.add_argument("--timeout", type=float, default=1.0, help="The sandbox's time limit for a block.")
    options = parser.parse_args()

    with loading(options.clients, options.sandbox, options.timeout) as load:
        found = faults(load.run(5 * options.clients))  # The pools fill, and the libraries load.
        before, started = load.footprint(), time.perf_counter()
        outcomes = load.run(options.requests)
        seconds, after = time.perf_counter() - started, load.footprint()
        print(f"{len(outcomes):,} requests from {options.clients} clients: {len(outcomes) / seconds:.1f} a second.\n")
        print_times(outcomes)
        print("\n| At rest | Before | After |\n|---|---|---|")
        print("\n".join(f"| {name} | {before[name]} | {after[name]} |" for name in before))
        found += faults(outcomes)
        found += [f"{name} grew" for name in ("Threads", "TCP connections") if after[name] > before[name]]
        found += print_program_rate(load, options.requests // 2)

        if options.sandbox == "docker":
            during, killed = load.run_while_killing(3 * options.clients)
            later = load.run(2 * options.clients, ORDINARY)
            told, right = (Counter(each.verdict for each in group) for group in (during, later))
            print(f"\nWith all {killed} containers killed under load, {told['killed']} of {len(during)} requests were")
            print(f"told so and {told['right']} were right. Of {len(later)} later ones, {right['right']} were right.")
            found += faults(during, ("right", "killed")) + faults(later)
        found += ["a traceback in the server's log:\n" + load.server.log()] * ("Traceback" in load.server.log())
    print("\n".join(found[:20]), file=sys.stderr)
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
