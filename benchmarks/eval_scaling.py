"""How the time and memory of `abacist eval` grow, against an endpoint that answers at once.

    python benchmarks/eval_scaling.py [--gsm8k test.jsonl] [--sizes 1319 13190] [--mode auto]

GSM8K's questions are repeated to reach each size. Without the file, generated ones stand in.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CHUNK = {
    "choices": [{"index": 0, "delta": {"content": r"The answer is \boxed{18}."}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
}
REPLY = f"data: {json.dumps(CHUNK)}\n\ndata: [DONE]\n\n".encode()
STAND_IN = {
    "question": "Ann has 9 hens, and her brother gives her as many again. How many has she?",
    "answer": "#### 18",
}


class InstantServer(ThreadingHTTPServer):
    request_queue_size = 256


class InstantEndpoint(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n" + REPLY)


def measure(rows: list[str], size: int, url: str, mode: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "test.jsonl")
        data.write_text("\n".join(itertools.islice(itertools.cycle(rows), size)), encoding="utf-8")
        options = ["--data", data, "--base-url", url, "--model", "instant", "--mode", mode, "--out", f"{folder}/run"]
        start = time.perf_counter()
        run = subprocess.Popen(
            [sys.executable, "-m", "abacist", "eval", "gsm8k", "--json", *options], stdout=subprocess.PIPE
        )
        result = json.load(run.stdout)
        _, _, used = os.wait4(run.pid, 0)
        seconds = time.perf_counter() - start
    assert (result["n"], result["errors"]) == (size, 0), result
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"| {size:,} | {seconds:.1f} | {used.ru_utime + used.ru_stime:.1f} | {megabytes:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gsm8k", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1319, 13190])
    parser.add_argument("--mode", default="auto")
    arguments = parser.parse_args()
    rows = (
        arguments.gsm8k.read_text(encoding="utf-8").strip().split("\n") if arguments.gsm8k else [json.dumps(STAND_IN)]
    )
    server = InstantServer(("127.0.0.1", 0), InstantEndpoint)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print("| Questions | Seconds | CPU seconds | Peak memory, MB |\n|---|---|---|---|")
    for size in arguments.sizes:
        print(measure(rows, size, f"http://127.0.0.1:{server.server_port}/v1", arguments.mode), flush=True)


if __name__ == "__main__":
    main()
