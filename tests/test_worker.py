import multiprocessing
import operator
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from abacist import solve
from abacist.cancellation import Cancellation
from abacist.errors import CancelledError
from abacist.worker import WorkerError, WorkerMemoryError, WorkerTimeoutError, run_in_worker


def test_a_worker_is_another_process_and_stays_warm():
    first = run_in_worker(os.getpid, timeout=30)
    assert first != os.getpid()
    assert run_in_worker("os:getpid", timeout=30) == first


def test_the_functions_own_error_arrives_and_spares_the_worker():
    pid = run_in_worker(os.getpid, timeout=30)
    with pytest.raises(ZeroDivisionError):
        run_in_worker(operator.truediv, 1, 0, timeout=30)
    with pytest.raises(ModuleNotFoundError):
        run_in_worker("no_such_module:f", timeout=30)
    assert run_in_worker(print, "noise", timeout=30) is None
    assert run_in_worker(os.getpid, timeout=30) == pid


@pytest.mark.parametrize(
    ("call", "timeout", "error"),
    [
        ((pow, 9, 9**9), 0.3, WorkerTimeoutError),
        ((bytearray, 2 << 30), 30, WorkerMemoryError),
        ((os._exit, 3), 30, WorkerError),
    ],
)
def test_a_killed_call_fails_no_other(call, timeout, error):
    with ThreadPoolExecutor(6) as threads:
        others = [threads.submit(run_in_worker, time.sleep, 0.5, timeout=30)]
        doomed = threads.submit(run_in_worker, *call, timeout=timeout)
        others += [threads.submit(run_in_worker, abs, -n, timeout=30) for n in range(20)]
    assert type(doomed.exception()) is error
    assert [other.result() for other in others] == [None, *range(20)]


def test_a_worker_that_died_while_idle_is_replaced():
    worker = psutil.Process(run_in_worker(os.getpid, timeout=30))
    worker.kill()
    while worker.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.01)
    assert run_in_worker(abs, -1, timeout=30) == 1


def test_it_works_inside_a_pools_worker():
    ours = run_in_worker(os.getpid, timeout=30)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(run_in_worker, (os.getpid,), {"timeout": 30}) != ours
    assert run_in_worker(os.getpid, timeout=30) == ours


def test_imports_are_not_timed_and_a_script_needs_no_guard(tmp_path):
    (tmp_path / "slow.py").write_text("import os, time\ntime.sleep(1.5)\npid = os.getpid")
    script = tmp_path / "script.py"
    script.write_text("from abacist.worker import run_in_worker\nprint(run_in_worker('slow:pid', timeout=1))")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stderr == ""
    assert not psutil.pid_exists(int(done.stdout))


@pytest.mark.parametrize("then", ["time.sleep(600)", "run(pow, 9, 9**10, timeout=600)"])
def test_a_worker_dies_with_its_parent(then):
    imports = "import os, time; from abacist.worker import run_in_worker as run"
    script = f"{imports}; print(run(os.getpid, timeout=30), flush=True); {then}"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        time.sleep(0.3)
        parent.kill()
    deadline = time.monotonic() + 30
    while is_running(worker):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_cancelling_stops_the_worker_and_the_solver():
    cancellation = Cancellation()
    threading.Timer(0.2, cancellation.request).start()
    with cancellation.ambient():
        with pytest.raises(CancelledError):
            run_in_worker(time.sleep, 600, timeout=600)
        with pytest.raises(CancelledError):
            solve("x^2 - 5x + 6 = 0")
