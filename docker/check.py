"""Start a service image with the compose file, use it as a caller would, and take it down again.

python docker/check.py [TAG]
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import httpx

COMPOSE_FILE = Path(__file__).with_name("compose.yaml")
START_SECONDS = 300
PLOT = "import matplotlib.pyplot as plt, pandas, scipy.optimize, statsmodels, sympy\nplt.plot([1, 2]);"


def main(tag: str = "abacist") -> None:
    key = secrets.token_hex(16)
    outer = {name: value for name, value in os.environ.items() if not name.startswith("ABACIST_")}
    variables = outer | {"ABACIST_API_KEY": key, "ABACIST_SERVICE_IMAGE": tag, "ABACIST_PUBLISH": "127.0.0.1:"}
    program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    project = [*program, "-f", str(COMPOSE_FILE), "-p", f"abacist-check-{secrets.token_hex(4)}"]

    def compose(*arguments: str) -> str:
        return subprocess.check_output([*project, *arguments], env=variables, text=True).strip()

    try:
        compose("up", "-d", "--no-build")
        container = compose("ps", "-q")
        check_container(container)
        with httpx.Client(base_url="http://" + compose("port", "abacist", "8000"), timeout=120, trust_env=False) as api:
            check_service(api, key)
        compose("stop")
        expect("it stops cleanly", inspect(container)["State"]["ExitCode"], 0)
    finally:
        sys.stdout.write(compose("logs", "--no-color") + "\n")
        compose("down")


def check_container(container: str) -> None:
    deadline = time.monotonic() + START_SECONDS
    while (details := inspect(container))["State"]["Health"]["Status"] != "healthy" and time.monotonic() < deadline:
        expect("it doesn't restart", details["RestartCount"], 0, quietly=True)
        time.sleep(2)
    expect("it is healthy", details["State"]["Health"]["Status"], "healthy")
    expect("it isn't root", details["Config"]["User"], "10001:10001")
    expect("it mounts nothing of the host", details["Mounts"], [])


def check_service(api: httpx.Client, key: str) -> None:
    def run(code: str) -> dict:
        reply = api.post("/exec", json={"code": code})
        expect(f"/exec answers ({reply.text[:500]})", reply.status_code, 200, quietly=True)
        return reply.json()

    expect("it wants the key", api.post("/exec", json={"code": "1"}).status_code, 401)
    api.headers["Authorization"] = f"Bearer {key}"
    expect("it serves the page", api.get("/").status_code, 200)
    expect("it solves", api.post("/solve", json={"input": "x^2 - 5x + 6 = 0"}).json()["solutions"], ["2", "3"])
    expect("it asks for an endpoint", "ABACIST_BASE_URL" in api.post("/ask", json={"question": "Why?"}).text, True)
    expect("it runs code", run("6 * 7")["value"], "42")
    expect("it plots", [file["media_type"] for file in run(PLOT)["files"]], ["image/png"])
    expect("it limits memory", run("hoard = b'x' * 2**29")["status"], "memory")
    expect("code isn't given the key", key in run("import os; dict(os.environ)")["value"], False)


def inspect(container: str) -> dict:
    return json.loads(subprocess.check_output(["docker", "inspect", container]))[0]


def expect(claim: str, found: object, wanted: object, quietly: bool = False) -> None:
    if found != wanted:
        sys.exit(f"FAILED: {claim}: found {found!r}, not {wanted!r}")
    if not quietly:
        sys.stdout.write(f"ok: {claim}\n")


if __name__ == "__main__":
    main(*sys.argv[1:2])
