"""See a sandbox's containers or jails from outside, as an operator would."""

import os
import signal
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import docker


def containers(sandbox_id):
    with closing(docker.from_env()) as client:
        return [
            each["Id"] for each in client.api.containers(all=True, filters={"label": f"abacist.sandbox={sandbox_id}"})
        ]


def jail_processes(sandbox_id):
    found = []
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if f"abacist.sandbox={sandbox_id}".encode() in command.read_bytes():
                found.append(int(command.parent.name))
    return found


def jail_folders(sandbox_id):
    return list(Path(tempfile.gettempdir()).glob(f"abacist-jail-{sandbox_id}-*"))


def runners(backend, sandbox_id):
    return containers(sandbox_id) if backend == "docker" else jail_folders(sandbox_id)


def traces(backend, sandbox_id):
    return runners(backend, sandbox_id) + (jail_processes(sandbox_id) if backend == "jail" else [])


def kill_runners(sandbox):
    if sandbox.settings.backend == "docker":
        with closing(docker.from_env()) as client:
            for container in containers(sandbox.id):
                with suppress(docker.errors.APIError):
                    client.api.kill(container)
    else:
        for pid in sorted(jail_processes(sandbox.id)):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)


def wait_until_running(sandbox):
    """Until a block has reached its runner. Nothing public tells that, and a fixed sleep fails on a busy machine."""
    eventually(lambda: any(each.started_at for link in list(sandbox._pool._busy) for each in list(link._exchanges)))
