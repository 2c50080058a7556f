import ipaddress
import json
import secrets
import socket
import threading
from collections import Counter

import psutil
import pytest

from abacist.eval.cluster import private_cluster
from tests.eval.helpers import number_in, saved_ids, start_eval, write_sums, wrong_on_threes
from tests.scripted import Refusal, ScriptedServer


@pytest.fixture(scope="module")
def cluster():
    with private_cluster():
        from ray.cluster_utils import Cluster

        nodes = Cluster(enable_token_auth=False)
        try:
            for _ in range(2):
                nodes.add_node(include_dashboard=False, resources={"TPU": 0})
            yield nodes
        finally:
            nodes.shutdown()


def workers_on(node):
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    return [child for child in raylet.children() if "".join(child.cmdline()).startswith("ray::_Worker")]


def test_a_bad_key_stops_the_run(cluster, tmp_path):
    data = write_sums(tmp_path / "sums.jsonl", 100)
    with ScriptedServer(Refusal(401, {"message": "no"})) as server:
        run = start_eval(data, server, tmp_path / "run", "--ray", cluster.address, "--ray-workers", "1")
        _, errors = run.communicate(timeout=300)
    assert run.returncode == 2
    assert "refused the key" in errors
    assert len(server.requests) <= 8


def test_a_dead_address_is_refused(tmp_path):
    with ScriptedServer("1") as server, socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        run = start_eval(write_sums(tmp_path / "sums.jsonl", 1), server, tmp_path / "run", "--ray", address)
        assert f"Can't use the Ray cluster at {address}" in run.communicate(timeout=300)[1]


@pytest.mark.parametrize("victim", ["process", "node"])
def test_a_worker_that_is_killed_midway_changes_nothing(cluster, tmp_path, monkeypatch, victim):
    monkeypatch.setenv("ABACIST_MODEL_KEY", "only-the-driver-has-this")
    midway, killed = threading.Event(), threading.Event()

    def reply(request):
        if number_in(request) > 15:
            midway.set()
            killed.wait(300)
        return wrong_on_threes(request)

    data, out = write_sums(tmp_path / "sums.jsonl", 40), tmp_path / "run"
    with ScriptedServer(reply) as server:
        run = start_eval(data, server, out, "--ray", cluster.address, "--concurrency", "2")
        assert midway.wait(300), run.communicate()
        finished = saved_ids(out)
        (second,) = cluster.worker_nodes
        assert len(workers_on(cluster.head_node)) == len(workers_on(second)) == 1
        workers_on(second)[0].kill() if victim == "process" else cluster.remove_node(second, allow_graceful=False)
        killed.set()
        output, errors = run.communicate(timeout=300)

    assert run.returncode == 0, errors
    assert [json.loads(output)[key] for key in ("n", "correct", "errors")] == [40, 27, 0]
    assert saved_ids(out) == list(range(1, 41))
    asked = Counter(map(number_in, server.requests))
    assert all(asked[n] == 1 for n in finished)
    assert asked.total() <= 42  # only what the dead worker held is asked again
    assert set(server.keys) == {"Bearer only-the-driver-has-this"}


def test_a_local_cluster_runs_code_stays_on_loopback_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())  # or Ray saves one in the home folder
    monkeypatch.delenv("RAY_AUTH_MODE", raising=False)
    monkeypatch.delenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-this-endpoint")
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    processes, listening, commands = [], set(), []
    scorer = tmp_path / "scorer.py"  # which a worker loads as it starts
    scorer.write_text(
        f"import os\nopen({str(tmp_path / 'threads')!r}, 'w').write(os.environ.get('OMP_NUM_THREADS', ''))\nscore = len"
    )

    def reply(request):
        n = number_in(request)
        if str(n * 2_000_006) in request["messages"][-1]["content"]:
            return rf"\boxed{{{2 * n}}}"
        if n == 1:
            processes.extend(psutil.Process(run.pid).children(recursive=True))
            commands.extend(" ".join(process.cmdline()) for process in processes)
            listening.update(c.laddr.ip for p in processes for c in p.net_connections() if c.status == "LISTEN")
        return f"<code>\nprint({n} * 2_000_006, {2 * n})\n</code>"

    with ScriptedServer(reply) as server:
        options = ("--ray", "local", "--mode", "code", "--sandbox", "docker", "--concurrency", "1")
        options += ("--scorer", f"{scorer}:score")
        run = start_eval(write_sums(tmp_path / "sums.jsonl", 3), server, tmp_path / "run", *options)
        output, errors = run.communicate(timeout=600)
    assert run.returncode == 0, errors
    assert [json.loads(output)[key] for key in ("n", "correct", "used_code")] == [3, 3, 3]
    assert set(server.keys) == {None}
    assert int((tmp_path / "threads").read_text()) >= min(psutil.cpu_count(logical=False), 2)
    assert listening
    assert all(ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback for address in listening)
    assert not any("UsageStatsHead" in command for command in commands)
    _, alive = psutil.wait_procs(processes, timeout=30)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
