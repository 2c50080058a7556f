"""How every back end copes with its callers, and with what happens outside it."""

import gc
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from abacist.errors import CancelledError, SandboxBusyError
from abacist.sandbox import PoolStats, Sandbox
from tests.sandbox.runners import eventually, kill_runners, runners, traces, wait_until_running

FOREVER = "import time\nwhile True: time.sleep(0.01)"


def test_a_sandbox_starts_nothing_until_it_is_used(make_sandbox, backend):
    sandbox = make_sandbox()
    with sandbox.session():
        assert (sandbox.stats(), traces(backend, sandbox.id)) == (PoolStats(0, 0, 0), [])


def test_the_first_block_takes_the_runner_that_was_warmed(make_sandbox, backend):
    sandbox = make_sandbox(timeout=60)
    sandbox.warm()
    assert sandbox.run("import sys\n'sym' + 'py' in sys.modules").value == "True"
    assert (sandbox.stats(), len(runners(backend, sandbox.id))) == (PoolStats(1, 0, 0), 1)


def test_closing_while_it_warms(make_sandbox):
    sandbox = make_sandbox()
    sandbox.warm()
    eventually(lambda: sandbox.stats().idle)
    sandbox.close()
    with pytest.raises(CancelledError):
        sandbox.run("1")


def test_check_reads_the_limits_back(make_sandbox, backend):
    report = make_sandbox(memory_mb=300, open_files=100, disk_mb=5).check()
    assert (report.backend, report.limits["open files"], report.limits["network"]) == (backend, "100", "none")
    assert report.limits["memory"].startswith("300 MiB")
    assert report.limits["disk"].startswith("5 MiB")


def test_sixteen_threads_on_a_pool_of_two(make_sandbox, backend):
    sandbox = make_sandbox(pool_size=2, timeout=60, pool_wait=300)

    def work(number):
        with sandbox.session() as session:
            session.run(f"mine = {number}\nopen('mine', 'a').write(str(mine))")
            assert sandbox.stats().busy <= 2
            return session.run("import os\nprint(mine, open('mine').read())\nif mine % 5 == 0: os._exit(1)").stdout

    with ThreadPoolExecutor(16) as threads:
        assert list(threads.map(work, range(64))) == [f"{number} {number}\n" for number in range(64)]
    assert len(runners(backend, sandbox.id)) == 2


def test_a_pool_that_stays_busy(make_sandbox):
    sandbox = make_sandbox(pool_size=1, pool_wait=0.2, timeout=60)
    with sandbox.session(single_block=True) as holder:
        holder.run("1")
        with pytest.raises(SandboxBusyError, match="pool-size"):
            sandbox.run("2")
    assert sandbox.run("3").value == "3"


def test_a_forgotten_session_gives_its_runner_back(sandbox):
    sandbox.session().run("1")
    gc.collect()
    assert sandbox.stats().busy == 0


def test_a_forgotten_sandbox_lives_as_long_as_its_sessions(backend):
    sandbox = Sandbox(backend=backend, timeout=60)
    session, sandbox_id = sandbox.session(single_block=True), sandbox.id
    del sandbox
    gc.collect()
    assert session.run("1").value == "1"
    del session
    gc.collect()
    assert traces(backend, sandbox_id) == []


def test_closing_a_session_stops_its_block_or_its_wait(sandbox):
    running, waiting = sandbox.session(), sandbox.session()
    with ThreadPoolExecutor(2) as threads:
        block = threads.submit(running.run, FOREVER)
        wait_until_running(sandbox)
        wait = threads.submit(waiting.run, "1")
        eventually(lambda: sandbox.stats().waiting)
        waiting.close()
        running.close()
        assert {type(block.exception()), type(wait.exception())} == {CancelledError}
    with pytest.raises(CancelledError):
        running.run("1")


def test_closing_the_sandbox_stops_its_blocks(make_sandbox):
    sandbox = make_sandbox(timeout=600)
    with ThreadPoolExecutor() as threads:
        block = threads.submit(sandbox.run, FOREVER)
        wait_until_running(sandbox)
        sandbox.close()
        assert isinstance(block.exception(), CancelledError)


def test_a_runner_killed_during_a_block(sandbox, session):
    with ThreadPoolExecutor() as threads:
        block = threads.submit(session.run, FOREVER)
        wait_until_running(sandbox)
        kill_runners(sandbox)
    assert (block.result().status, block.result().state_lost) == ("error", True)
    assert "stopped from outside" in block.result().stderr
    assert session.run("1 + 1").value == "2"


def test_a_runner_killed_between_blocks(sandbox, session):
    session.run("x = 1")
    kill_runners(sandbox)
    result = session.run("x")
    assert (result.status, result.state_lost) == ("error", True)
    assert session.run("1 + 1").value == "2"


def test_an_idle_runner_that_was_killed_goes_unnoticed(sandbox):
    sandbox.run("1")
    kill_runners(sandbox)
    assert sandbox.run("2").value == "2"


@pytest.mark.parametrize(("loop", "kept"), [(FOREVER, True), ("import itertools; sum(itertools.repeat(0))", False)])
def test_ctrl_c(sandbox, session, loop, kept):
    def press():
        wait_until_running(sandbox)
        threading.Event().wait(0.3)
        os.kill(os.getpid(), signal.SIGINT)

    session.run("import itertools\nx = 1")
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
    threading.Thread(target=press).start()
    with pytest.raises(KeyboardInterrupt):
        session.run(loop)
    signal.signal(signal.SIGINT, previous)
    assert session.run("'x' in globals()").value == str(kept)


@pytest.mark.parametrize("last_line", [f"session.run({FOREVER!r})", "input()"], ids=["running", "idle"])
def test_kill_9_of_the_client(backend, last_line):
    program = f"""
from abacist.sandbox import Sandbox
sandbox = Sandbox(backend={backend!r}, timeout=600)
session = sandbox.session(single_block=True)
session.run("open('a', 'w').close()")
print(sandbox.id, flush=True)
{last_line}
"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        sandbox_id = client.stdout.readline().decode().strip()
        assert len(runners(backend, sandbox_id)) == 1
        client.kill()
    eventually(lambda: not traces(backend, sandbox_id))
