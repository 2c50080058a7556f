"""What only the Docker back end does."""

import contextlib
import logging
import subprocess
import sys

import pytest

import docker
from abacist.errors import SetupError
from abacist.sandbox import Sandbox, container, session
from tests.sandbox.conftest import leaving_nothing
from tests.sandbox.runners import containers, eventually

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the jail needs Linux")


@pytest.fixture(scope="module")
def api():
    with contextlib.closing(docker.from_env()) as client:
        yield client.api


@pytest.fixture(scope="module")
def sandbox():
    with leaving_nothing(backend="docker", timeout=60, pool_size=1) as sandbox:
        yield sandbox


def test_the_container_as_docker_describes_it(sandbox, api):
    sandbox.run("1")
    (described,) = map(api.inspect_container, containers(sandbox.id))
    host = described["HostConfig"]
    assert (host["Memory"], host["MemorySwap"]) == (256 * 2**20, 256 * 2**20)
    assert (host["CpuQuota"], host["CpuPeriod"], host["PidsLimit"]) == (50_000, 100_000, 64)
    assert (host["NetworkMode"], host["CapDrop"], host["ReadonlyRootfs"]) == ("none", ["ALL"], True)
    assert (host["SecurityOpt"], host["Privileged"]) == (["no-new-privileges"], False)
    assert (described["Mounts"], described["Config"]["User"]) == ([], "65534:65534")


def test_only_the_folders_that_are_cleaned_can_be_written(sandbox):
    code = """
import os
mounts = {line.split()[1] for line in open('/proc/self/mounts') if not line.split()[3].startswith('ro')}
sorted(path for path in mounts if os.path.isdir(path) and os.access(path, os.W_OK))
"""
    assert sandbox.run(code).value == "['/dev/mqueue', '/dev/shm', '/tmp']"


def test_processes_can_share_work(sandbox):
    code = "import multiprocessing\ndef square(n): return n * n\nmultiprocessing.Pool(2).map(square, [2, 3])"
    assert sandbox.run(code).value == "[4, 9]"


@pytest.mark.parametrize(
    ("leave", "look"),
    [
        ("open('/tmp/left', 'w')", "os.listdir('/tmp') != ['session']"),
        ("libc.mq_open(b'/left', os.O_CREAT, 0o600, None)", "os.listdir('/dev/mqueue') != []"),
        ("libc.shmget(42, 4096, 0o1600)", "libc.shmget(42, 0, 0) >= 0"),
        ("os.setpriority(os.PRIO_PROCESS, 1, 19)", "os.nice(0) == 19"),
        ("resource.prlimit(1, resource.RLIMIT_CPU, (900, 900))", "resource.getrlimit(resource.RLIMIT_CPU)[0] == 900"),
    ],
    ids=["file", "message queue", "shared memory", "priority", "limit"],
)
def test_what_a_session_leaves_in_its_container_is_not_inherited(sandbox, leave, look):
    imports = "import ctypes, os, resource\nlibc = ctypes.CDLL(None)\n"
    assert sandbox.run(imports + leave).status == "ok"
    assert sandbox.run(imports + look).value == "False"


def test_a_session_cannot_find_an_earlier_one_in_its_own_memory(sandbox):
    sandbox.run("word = 'CONFIDENTIAL-WORD'\nprint(word)\nopen('/tmp/' + word, 'w'), open(word, 'w').write(word), word")
    search = """
import re
found = 0
for start, end in re.findall(r'^(\\w+)-(\\w+) rw', open('/proc/self/maps').read(), re.MULTILINE):
    with open('/proc/self/mem', 'rb', 0) as memory:
        memory.seek(int(start, 16))
        found += bool(re.search(rb'CONFIDENTIAL[-]WORD', memory.read(int(end, 16) - int(start, 16))))
found
"""
    assert sandbox.run(search).value == "0"
    assert sandbox.run("word = 'CONFIDENTIAL-WORD'\n" + search).value != "0", "the search should be able to find it"


def test_the_host_keeps_time_when_the_runner_does_not(api, monkeypatch):
    monkeypatch.setattr(session, "_SLACK_SECONDS", 0.5)
    with leaving_nothing(backend="docker", timeout=1.5) as sandbox, sandbox.session() as notebook:
        notebook.run("1")
        api.pause(containers(sandbox.id)[0])
        result = notebook.run("2")
        assert (result.status, result.state_lost) == ("timeout", True)
        eventually(lambda: not containers(sandbox.id))


@pytest.mark.parametrize(
    ("dropped", "named"), [(("mem_limit", "memswap_limit"), "memory limit"), (("cpu_quota", "pids_limit"), "CPU quota")]
)
def test_a_limit_that_was_not_applied_is_refused(monkeypatch, dropped, named):
    limits = container.host_limits
    monkeypatch.setattr(container, "host_limits", lambda settings: limits(settings) | dict.fromkeys(dropped))
    with leaving_nothing(backend="docker") as sandbox, pytest.raises(SetupError, match=named):
        sandbox.run("1")


def test_the_runtime_is_passed_on():
    with leaving_nothing(backend="docker", runtime="absent") as sandbox, pytest.raises(SetupError, match="absent"):
        sandbox.run("1")


@pytest.fixture
def no_docker(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/docker.sock")
    return tmp_path


def test_without_docker_nothing_runs(no_docker):
    with Sandbox(backend="docker") as sandbox:
        sandbox.warm()
        with pytest.raises(SetupError, match="Docker isn't running"):
            sandbox.run(f"open({str(no_docker / 'ran')!r}, 'w')")
    assert not (no_docker / "ran").exists()


@linux_only
def test_without_permission_it_says_how_to_get_it(no_docker):
    program = """
import os, socket
from abacist.sandbox import Sandbox, choice, container
listener = socket.create_server(os.environ["DOCKER_HOST"].removeprefix("unix://"), family=socket.AF_UNIX)
os.chmod(listener.getsockname(), 0)
container.image.default_tag = lambda *_: "unused"  # the checkout, too, may be closed to the other user
try: container.from_env(version="1.41")  # everything is imported while this user can still read it
finally: os.getuid() or os.setuid(65534)
Sandbox(backend="docker").run("1")
"""
    assert (
        "usermod -aG docker" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    )


@linux_only
def test_auto_takes_docker_or_else_the_jail_and_says_which(request, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("abacist"), "propagate", True)
    caplog.set_level(logging.INFO, "abacist")
    with Sandbox() as sandbox:
        assert sandbox.check().backend == "docker"
    request.getfixturevalue("no_docker")
    with Sandbox() as sandbox:
        assert sandbox.check().backend == "jail"
    assert "Running code in Docker" in caplog.text
    assert "Running code in the jail. Docker isn't running" in caplog.text


def test_auto_does_not_trade_a_chosen_runtime_for_the_jail(no_docker):
    with Sandbox(runtime="runsc") as sandbox, pytest.raises(SetupError, match="The jail can't take its place"):
        sandbox.run("1")
