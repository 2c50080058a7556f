import json
import os
import socket
import subprocess
import sys

from tests.server.serving import FOREVER, PATIENCE, containers, kill_containers, sandbox_ids, serve_command, until

NO_MODEL = ("--no-page", "--sandbox", "docker", "--timeout", "600", "--model", "local:./no-such-model")


def refusal(*arguments):
    command = [sys.executable, "-m", "abacist", "serve", *arguments]
    run = subprocess.run(
        command, capture_output=True, text=True, timeout=PATIENCE, env=os.environ | {"ABACIST_API_KEY": " "}
    )
    assert (run.returncode, run.stdout) == (2, "")
    assert "Traceback" not in run.stderr
    return run.stderr


def test_a_public_address_needs_a_key():
    assert "ABACIST_API_KEY" in refusal("--host", "0.0.0.0")


def test_a_port_that_is_taken():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal("--port", str(taken.getsockname()[1]))


def test_with_no_model_it_computes_survives_killed_containers_and_finishes_its_work_on_sigterm():
    with serve_command(*NO_MODEL) as server:
        ids = sandbox_ids(server)
        assert server.post("/solve", json={"input": "2x = 6"}).json()["solutions"] == ["3"]
        assert server.post("/ask", json={"question": "Why is that?"}).status_code == 503
        session = f"/sessions/{server.post('/sessions').json()['id']}/exec"
        assert server.post(session, json={"code": "6 * 7"}).json()["value"] == "42"

        doomed = server.begin(session, {"code": FOREVER})
        until(lambda: server.metric("abacist_running"))
        assert kill_containers(ids) in (1, 2)  # The question may have warmed one too.
        result = json.load(doomed.getresponse())
        assert (result["status"], result["state_lost"]) == ("error", True)
        assert "stopped from outside" in result["stderr"]

        running = server.begin(session, {"code": "import time; time.sleep(2); 'finished'"})
        until(lambda: server.metric("abacist_running"))
        server.process.terminate()
        assert json.load(running.getresponse())["value"] == "'finished'"
        assert server.process.wait(PATIENCE) == 0
        assert containers(ids, stopped_too=True) == []
        assert "Traceback" not in server.log()


def test_work_that_outlasts_the_shutdown_wait_is_told_so():
    with serve_command(*NO_MODEL, "--shutdown-wait", "0.5", "--pool-size", "1") as server:
        ids = sandbox_ids(server)
        endless = [server.begin("/exec", {"code": FOREVER}) for _ in range(2)]
        until(lambda: server.busy_containers() and server.metric("abacist_waiting"))
        server.process.terminate()
        for reply in (each.getresponse() for each in endless):
            assert reply.status == 503
            assert "shut down" in json.load(reply)["error"]["message"]
        assert server.process.wait(PATIENCE) == 0
        assert containers(ids, stopped_too=True) == []
