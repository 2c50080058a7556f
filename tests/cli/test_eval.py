import json
import os
import pty
import resource
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress

import pytest

from abacist.eval.runner import SEED_STEP
from tests.eval.helpers import number_in, saved_ids, start_eval, write_sums, wrong_on_threes
from tests.scripted import Refusal, ScriptedServer


@pytest.fixture
def data(tmp_path):
    return write_sums(tmp_path / "sums.jsonl", 30)


def finish(run):
    output, errors = run.communicate(timeout=120)
    assert run.returncode == 0, errors
    return json.loads(output)


@pytest.mark.parametrize(("how", "repeats"), [(signal.SIGKILL, 3), (signal.SIGINT, 1)])
def test_a_stopped_run_resumes_and_a_second_writer_is_refused(data, tmp_path, how, repeats):
    """It is stopped ten answers into its last repeat."""
    options, kept = ("--repeats", str(repeats)), 30 * repeats - 20
    out, midway, stopped = tmp_path / "run", threading.Event(), threading.Event()

    def reply(request):
        if number_in(request) > 10 and request["seed"] == (repeats - 1) * SEED_STEP:
            midway.set()
            stopped.wait(120)
        return wrong_on_threes(request)

    with ScriptedServer(reply) as server:
        first = start_eval(data, server, out, *options, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        assert midway.wait(120)
        while len(saved_ids(out)) < kept and first.poll() is None:
            time.sleep(0.05)
        second = start_eval(data, server, out)
        assert "Another process is writing" in second.communicate(timeout=120)[1]
        assert second.returncode == 2
        first.send_signal(how)
        assert "Traceback" not in first.communicate(timeout=60)[1]
        stopped.set()
        result = finish(start_eval(data, server, out, *options))

    assert [result[key] for key in ("n", "correct", "errors", "tokens")] == [
        30 * repeats,
        20 * repeats,
        0,
        3300 * repeats,
    ]
    assert result["ci95"][0] < result["accuracy"] == 20 / 30 < result["ci95"][1]
    assert result["pass_at_k"] == result["majority_at_k"] == 20 / 30
    assert saved_ids(out) == sorted([*range(1, 31)] * repeats)
    asked = Counter(map(number_in, server.requests))
    assert all(asked[n] == repeats for n in range(1, 11))
    assert asked.total() <= 30 * repeats + 8


def test_a_run_with_an_error_says_so_and_fails(data, tmp_path):
    failure = Refusal(500, {"message": "overloaded"}, {"x-should-retry": "false"})
    with ScriptedServer(lambda request: failure if number_in(request) == 7 else wrong_on_threes(request)) as server:
        run = start_eval(data, server, tmp_path / "run")
        output, errors = run.communicate(timeout=120)
    assert (run.returncode, json.loads(output)["errors"]) == (1, 1)
    assert "1 failed, and are left out of the score" in errors


def test_a_run_that_runs_out_of_room_resumes(data, tmp_path):
    out = tmp_path / "run"
    with ScriptedServer(wrong_on_threes) as server:
        full = start_eval(
            data, server, out, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        )
        assert "What was saved is safe" in full.communicate(timeout=120)[1]
        assert full.returncode == 2
        kept = saved_ids(out)
        assert finish(start_eval(data, server, out))["correct"] == 20
    asked = Counter(map(number_in, server.requests))
    assert 0 < len(kept) < 30
    assert all(asked[n] == 1 for n in kept)
    assert saved_ids(out) == list(range(1, 31))


def test_a_terminal_shows_progress_and_the_default_folder_resumes(data, tmp_path):
    ours, theirs = pty.openpty()
    with ScriptedServer(wrong_on_threes) as server:
        command = [sys.executable, "-m", "abacist", "eval", data, "--base-url", server.url, "--mode", "text"]
        terminal = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
        with subprocess.Popen(command, stdout=theirs, stderr=theirs, cwd=tmp_path, env=terminal):
            os.close(theirs)
            shown = b""
            with suppress(OSError):
                while piece := os.read(ours, 4096):
                    shown += piece
        os.close(ours)
        again = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=True)
    assert b"20 of 30 right: 66.7% (48.8% to 80.8%), 0:00:00 left" in shown
    assert "Saved in runs/sums-scripted-text-single-" in again.stdout
    assert len(server.requests) == 30
