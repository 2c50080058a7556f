"""A small run of the load benchmark's own checks, and of schemathesis."""

import os
import subprocess
import sys

from abacist import Sandbox
from abacist.server.settings import ServerSettings
from benchmarks.server_load import ORDINARY, faults, judge, loading
from tests.scripted import ScriptedModel
from tests.server.serving import PATIENCE, containers, sandbox_ids, serving, until


def test_the_judge_notices_faults():
    reply = '{"status": "ok", "stdout": "77700001\\n"}'
    assert judge("exec", 77700001, 200, reply) == "right"
    assert judge("exec", 77700002, 200, reply).startswith("another")
    assert judge("timeout", 77700001, 200, reply).startswith("wrong")
    assert judge("exec", 77700001, 500, reply).startswith("HTTP 500")


def test_mixed_requests_get_their_own_replies():
    with loading(clients=16, timeout=5, pool_size=2) as load:
        outcomes = load.run(80) + load.run(2, ["memory"]) + load.run(6, ["hang-up"]) + load.run(8, ORDINARY)
        assert faults(outcomes) == [], load.server.log()
        until(lambda: load.server.busy_containers() == len(load.sessions) + 1)  # The MCP client has one too.
        # Docker takes a moment to remove a container that was replaced.
        ids = sandbox_ids(load.server)
        most = 2 * 2 + ServerSettings().max_sessions  # Two pools, and room for the kept sessions.
        until(lambda: len(containers(ids, stopped_too=True)) == load.server.metric("abacist_containers") <= most)
        assert "Traceback" not in load.server.log()


def test_schemathesis_finds_no_fault(tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = ["--checks", checks, "--phases", "examples,fuzzing", "--max-examples", "15", "--generation-deterministic"]
    options += ["--request-timeout", str(PATIENCE)]
    with Sandbox(backend="jail", timeout=5) as sandbox, serving(ScriptedModel("\\boxed{yes}"), sandbox) as client:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.url}/openapi.json", *options]
        run = subprocess.run(command, cwd=tmp_path, env=os.environ | {"NO_PROXY": "*"}, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
        assert client.metric("abacist_requests_total", route="/exec") > 5
