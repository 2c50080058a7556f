"""What only the jail does."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from abacist.errors import SetupError
from abacist.sandbox import Sandbox, backend
from tests.sandbox.conftest import leaving_nothing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the jail needs Linux")
CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def sandbox():
    with leaving_nothing(backend="jail", timeout=60, pool_size=1) as sandbox:
        yield sandbox


@pytest.mark.parametrize(
    "attempt",
    [
        f"open({__file__!r})",
        "os.listdir('/')",
        "os.listdir('/proc')",
        "os.listdir('../..')",
        "open('../../left', 'w')",
        "os.open(os.__file__, os.O_APPEND | os.O_WRONLY)",
        "os.symlink('a', 'b')",
        "os.fork()",
        "subprocess.run([sys.executable, '-V'])",
        "os.execv(sys.executable, [sys.executable, '-V'])",
        "socket.socket(socket.AF_UNIX)",
        "socket.socketpair(type=socket.SOCK_DGRAM)",
        "os.setsid()",
        "os.setpriority(os.PRIO_PROCESS, os.getppid(), 1)",
        "resource.prlimit(os.getppid(), resource.RLIMIT_AS)",
        "fcntl.fcntl(1, fcntl.F_SETOWN, os.getppid())",
    ],
)
def test_it_is_refused(sandbox, attempt):
    result = sandbox.run(f"import fcntl, os, resource, socket, subprocess, sys\n{attempt}")
    assert "PermissionError" in result.stderr


def test_the_memory_limit_cannot_be_raised(sandbox):
    assert "ValueError" in sandbox.run("import resource\nresource.setrlimit(resource.RLIMIT_AS, (-1, -1))").stderr


@pytest.mark.parametrize(
    ("module", "old", "new", "told"),
    [
        ("landlock", "444, 445, 446", "9999, 445, 446", "needs Landlock"),
        ("seccomp", "libseccomp.so.2", "libmissing.so", "libseccomp"),
        ("jail", "seccomp.install(self.filter)", "pass", "could still open a socket"),
    ],
)
def test_it_refuses_to_run_where_it_cannot_confine(monkeypatch, tmp_path, module, old, new, told):
    sources = backend._runner_sources()
    monkeypatch.setattr(backend, "_runner_sources", lambda: sources | {module: sources[module].replace(old, new)})
    with leaving_nothing(backend="jail") as sandbox, pytest.raises(SetupError, match=told):
        sandbox.run(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("setting", [{"network": True}, {"image": "mine"}, {"runtime": "runsc"}])
def test_it_refuses_settings_that_it_cannot_honour(setting):
    with Sandbox(backend="jail", **setting) as sandbox, pytest.raises(SetupError, match="needs Docker"):
        sandbox.run("1")


@pytest.mark.skipif(sys.platform == "linux" and os.getuid() != 0, reason="the suite is running as an ordinary user")
def test_the_contract_holds_for_an_ordinary_user_inside_a_container(docker_sandbox):
    """Root's Python is often closed to other users, so the sandbox image supplies the interpreter."""
    listing = subprocess.check_output(["/sbin/ldconfig", "-p"], text=True)
    mounts = {
        CHECKOUT: "/checkout",
        sysconfig.get_path("purelib"): "/libraries/site-packages",
        Path(re.search(r"libseccomp\.so\.2 .*=> (.*)", listing)[1]).resolve(): "/extra/libseccomp.so.2",
    }
    command = [
        *("docker", "run", "--rm", "--init", "--user=65534", "--cap-drop=ALL", "--network=none", "--read-only"),
        *("--tmpfs=/tmp", "--workdir=/checkout", "--env=HOME=/tmp", "--env=LD_LIBRARY_PATH=/usr/local/lib:/extra"),
        *(f"--volume={source}:{target}:ro" for source, target in mounts.items()),
        *("--env=PYTHONPATH=/libraries/site-packages", docker_sandbox.check().image, "python3", "-m", "pytest"),
        *(
            "-q",
            "--disable-plugin-autoload",
            "-p",
            "no:cacheprovider",
            "-k",
            "test_contract_ and jail and not test_jail",
            "tests/sandbox",
        ),
    ]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-5000:] + run.stderr[-2000:]
    assert re.search(r"\b\d{2,} passed", run.stdout)
