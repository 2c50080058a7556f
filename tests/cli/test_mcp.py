import asyncio
import base64
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.scripted import Refusal, ScriptedServer
from tests.server.serving import FOREVER, PATIENCE, PLOT

COMMAND = ["-m", "abacist", "mcp", "--sandbox", "docker", "--timeout", "600"]


def with_client(use, *arguments):
    async def connect():
        server = StdioServerParameters(command=sys.executable, args=[*COMMAND, *arguments], env=dict(os.environ))
        async with Client(server, read_timeout_seconds=PATIENCE) as client:
            await use(client)

    asyncio.run(connect())


def test_run_python_and_solve_need_no_model():
    async def use(client):
        async def run(code, **options):
            return await client.call_tool("run_python", {"code": code, **options})

        names = [tool.name for tool in (await client.list_tools()).tools]
        assert names == ["run_python", "solve", "check_working", "ask", "wait"]
        await run("x = 21")
        result = await run("print('twice')\n2 * x")
        assert (result.content[0].text, result.structured_content["value"], result.is_error) == (
            "twice\n42",
            "42",
            False,
        )
        result = await run("x", fresh=True)
        assert result.is_error
        assert "NameError" in result.content[0].text
        assert len((await run("print('y' * 100_000)")).model_dump_json()) < 50_000

        _, image = (await run(PLOT)).content
        assert (image.mime_type, base64.b64decode(image.data)[:4]) == ("image/png", b"\x89PNG")

        await run("x = 1")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(run(FOREVER), 1)
        assert (await run("x + 1")).structured_content["value"] == "2"

        result = await client.call_tool("solve", {"problem": "x^2 - 5x + 6 = 0"})
        assert result.structured_content["solutions"] == ["2", "3"]
        assert "Answer: x = 2 or x = 3" in result.content[0].text
        assert (await client.call_tool("solve", {"problem": "x + = ("})).is_error

    with_client(use, "--model", "local:./no-such-model")


def test_ask_shows_its_work_its_plots_and_its_failures():
    progress = []

    async def note(*report):
        progress.append(report)

    async def use(client):
        question = {"question": "Plot it. What is the number?", "files": [{"name": "n.txt", "text": "42"}]}
        result = await client.call_tool("ask", question, progress_callback=note)
        while result.structured_content["status"] == "working":
            result = await client.call_tool("wait", {"job": result.structured_content["job"]})
        assert result.structured_content["answer"] == "42"
        assert [part.type for part in result.content] == ["text", "image"]
        assert "```output\n42" in result.content[0].text
        assert progress
        for question, told in [(" ", "empty"), ("Again?", "No such model")]:
            result = await client.call_tool("ask", {"question": question})
            assert result.is_error
            assert told in result.content[0].text

    code = f"<CODE>{PLOT}\nprint(open('n.txt').read())</CODE>"
    with ScriptedServer(code, "\\boxed{42}", Refusal(404, {"message": "No such model"})) as model:
        with_client(use, "--base-url", model.url)


@pytest.mark.parametrize("ending", ["end of input", "SIGTERM"])
def test_standard_output_holds_the_protocol_alone(ending):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    # With auto, the sandbox logs which back end it took.
    command = [sys.executable, *COMMAND, "--sandbox", "auto"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        try:
            assert send(id=1, method="initialize", params=hello)["serverInfo"]["name"] == "abacist"
            send(method="notifications/initialized")
            call = {"name": "run_python", "arguments": {"code": "print('hi')"}}
            assert send(id=2, method="tools/call", params=call)["content"] == [{"type": "text", "text": "hi"}]
            server.terminate() if ending == "SIGTERM" else server.stdin.close()
            assert server.wait(PATIENCE) == 0
            assert server.stdout.read() == ""
        finally:
            server.kill()
