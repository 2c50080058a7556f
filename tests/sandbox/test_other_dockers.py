"""Hosts that refuse an option, add a mount or lack a call. Real containers run, behind a proxy with the quirk."""

import logging
import sys
import tempfile
from contextlib import ExitStack

import pytest

from abacist.errors import SetupError
from abacist.sandbox import Sandbox
from tests.sandbox.daemons import RefusalError, proxy

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the proxy and the jail need Linux")


@pytest.fixture
def behind(monkeypatch):
    with ExitStack() as stack:

        def behind(create, replies=None, **settings):
            folder = stack.enter_context(tempfile.TemporaryDirectory())  # a socket's path must be short
            monkeypatch.setenv("DOCKER_HOST", stack.enter_context(proxy(f"{folder}/docker.sock", create, replies)))
            return stack.enter_context(Sandbox(**{"backend": "docker", "timeout": 60, "pool_size": 1} | settings))

        yield behind


def before_the_runner(request, code):
    boot = request["Entrypoint"].index("-c") + 1
    request["Entrypoint"][boot] = f"{code}\n{request['Entrypoint'][boot]}"


def podman(request):
    tmpfs = request["HostConfig"]["Tmpfs"]
    if "nr_inodes" in tmpfs["/tmp"]:
        raise RefusalError('container create: unknown mount option "nr_inodes=10000": invalid mount option')
    for folder in ("/run", "/var/tmp", "/unheard-of"):
        tmpfs.setdefault(folder, "mode=1777")


def test_podman(behind):
    sandbox = behind(podman)
    sandbox.warm()
    assert sandbox.run("import sys\n'sym' + 'py' in sys.modules").value == "True", "warming outlasts the refusal"
    assert (
        sandbox.run("import os\nos.access('/run', os.W_OK), os.access('/var/tmp', os.W_OK)").value == "(False, False)"
    )
    assert sandbox.run("open('/unheard-of/left', 'w').close()").status == "ok"
    assert sandbox.run("import os\nos.listdir('/unheard-of')").value == "[]"
    flood = sandbox.run("import time\nfor n in range(10_100): open(f'.{n}', 'w').close()\ntime.sleep(50)")
    assert "10,000 files" in flood.stderr


def test_ubuntus_snap(behind):
    def snap(request):
        if request["HostConfig"].get("SecurityOpt"):
            before_the_runner(request, "raise SystemExit('exec /usr/local/bin/python3: operation not permitted')")

    sandbox = behind(snap)
    sandbox.warm()
    assert sandbox.run("'NoNewPrivs:\\t1' in open('/proc/self/status').read()").value == "True"


def test_gvisor_as_the_default_runtime(behind):
    asked = []

    def gvisor(request):
        asked.append(request["HostConfig"])
        # It hides the host's cgroup, and its /proc has no NoNewPrivs.
        request["HostConfig"]["Tmpfs"]["/sys/fs/cgroup"] = "ro,size=4k"
        read = "pathlib.Path.read_text"
        before_the_runner(request, f"import pathlib\nr = {read}\n{read} = lambda p: r(p).replace('NoNewPrivs', '_')")

    report = behind(gvisor, {"/info$": lambda info: info.update(DefaultRuntime="runsc")}, processes=1000).check()
    assert (report.limits["runtime"], report.limits["processes"]) == ("runsc", "1000")
    assert asked[0]["PidsLimit"] > 2000, "its own threads need room"
    assert {"Name": "nproc", "Soft": 1000, "Hard": 1000} in asked[0]["Ulimits"]


def test_alpine(behind):
    musl = "import os\ndef fail(pid): raise OSError(38, 'Function not implemented')\nos.sched_getscheduler = fail"
    started = []
    sandbox = behind(lambda request: started.append(before_the_runner(request, musl)))
    assert ([sandbox.run("6 * 7").value for _ in range(2)], len(started)) == (["42", "42"], 1)


def without_memory_limit(request):
    request["HostConfig"].update(Memory=0, MemorySwap=0)


def refusing(request):
    raise RefusalError("authorization denied by plugin")


@pytest.mark.parametrize(("quirk", "why"), [(without_memory_limit, "memory limit"), (refusing, "denied by plugin")])
def test_auto_goes_on_to_the_jail_and_says_why(behind, quirk, why, caplog):
    caplog.set_level(logging.INFO, "abacist")
    assert behind(quirk, backend="auto").check().backend == "jail"
    (said,) = (line for line in caplog.messages if line.startswith("Running code"))
    assert said.startswith("Running code in the jail.") and why in said


def test_when_the_jail_cannot_stand_in_both_reasons_are_given_and_not_remembered(behind):
    quirks = [refusing]
    sandbox = behind(lambda request: [quirk(request) for quirk in quirks], backend="auto", runtime="runc")
    with pytest.raises(SetupError, match=r"denied by plugin.*\nThe jail can't take its place"):
        sandbox.run("1")
    quirks.clear()
    assert sandbox.check().backend == "docker"
