"""Real servers on loopback: in a thread of this process, or as the `abacist serve` command."""

import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from prometheus_client.parser import text_string_to_metric_families

import docker
from abacist import Agent
from abacist.server import ServerSettings
from abacist.server.running import Server
from abacist.server.service import Service

PATIENCE = 120
FOREVER = "import time\nwhile True: time.sleep(0.05)"
PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 4, 9])\nplt.show()"


class Client(httpx.Client):
    def __init__(self, url, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        super().__init__(base_url=url, headers=headers, timeout=PATIENCE, trust_env=False)
        self.url = url

    def metric(self, name, **labels):
        samples = [
            each for family in text_string_to_metric_families(self.get("/metrics").text) for each in family.samples
        ]
        return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())

    def busy_containers(self):
        return self.metric("abacist_containers", state="busy")

    def begin(self, path, body, headers=None):
        """Send a request, and return its connection without reading the reply. Closing that is a hang-up."""
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=PATIENCE)
        connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"} | (headers or {}))
        return connection


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.02)
    return outcome


def events(text):
    """The name and data of each server-sent event."""
    found = re.findall(r"^(?:event: ([\w.]+)\n)?data: (.*)\n\n", text, re.MULTILINE)
    return [(name, data if data == "[DONE]" else json.loads(data)) for name, data in found]


def obedient(request):
    """A script for `ScriptedServer`: run the code that follows `Run:` in the question, and box what it gave."""
    told = request["messages"][-1]["content"]
    if result := re.search(r"<RESULT>\n(.*)", told):
        return f"That gives \\boxed{{{result[1]}}}."
    code = told.partition("Run:")[2].partition("# end")[0].strip()
    return f"I will compute it.\n<CODE>\n{code}\n</CODE>"


@contextmanager
def serving(model, sandbox, **settings):
    settings = ServerSettings(port=0, page=False, **settings)
    with Agent(model, sandbox=sandbox) as agent, Service(agent, settings) as service:
        server = Server(service)
        thread = threading.Thread(target=server.serve_until_stopped, daemon=True)
        thread.start()
        try:
            with Client(server.url, settings.key) as client:
                client.service = service
                yield client
        finally:
            server.should_exit = True
            thread.join(PATIENCE)


@contextmanager
def serve_command(*arguments, **variables):
    """The client also has the server's `process`, and its `log`."""
    command = [sys.executable, "-m", "abacist", "serve", "--port", "0", *arguments]
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as written:
        process = subprocess.Popen(command, stdout=written, stderr=written, env=os.environ | variables)
        try:
            until(lambda: "Serving on" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            with Client(
                re.search(r"http://[\d.]+:\d+", log.read_text())[0], variables.get("ABACIST_API_KEY")
            ) as client:
                client.process, client.log = process, log.read_text
                yield client
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()


def sandbox_ids(client):
    """The labels of the server's own containers."""
    return re.findall(r'^abacist_sandbox_info\{.*?id="(\w+)"', client.get("/metrics").text, re.MULTILINE)


def containers(ids, stopped_too=False):
    api = docker.from_env().api
    try:
        found = [api.containers(all=stopped_too, filters={"label": f"abacist.sandbox={each}"}) for each in ids]
        return [container["Id"] for each in found for container in each]
    finally:
        api.close()


def kill_containers(ids):
    """Returns how many there were."""
    doomed = containers(ids)
    subprocess.run(["docker", "kill", *doomed], capture_output=True, check=False)
    return len(doomed)
