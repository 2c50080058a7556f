import asyncio
import base64
import threading

from mcp import Client

from abacist.server.mcp import jobs
from tests.scripted import ScriptedModel
from tests.server.serving import FOREVER, PATIENCE, serving, until


def connect(client, **options):
    return Client(f"{client.url}/mcp", read_timeout_seconds=PATIENCE, **options)


async def call(mcp, tool, **arguments):
    return (await mcp.call_tool(tool, arguments)).structured_content


def test_each_client_keeps_variables_of_its_own(client):
    async def use():
        async with connect(client) as one, connect(client) as other, connect(client, mode="2026-07-28") as stateless:
            await call(one, "run_python", code="x = 1")
            assert "NameError" in (await call(other, "run_python", code="x"))["stderr"]
            assert "don't last" in (await call(stateless, "run_python", code="x = 2"))["stderr"]
            assert "NameError" in (await call(stateless, "run_python", code="x"))["stderr"]
            running = asyncio.create_task(call(one, "run_python", code=FOREVER))
            await asyncio.to_thread(until, lambda: client.metric("abacist_running"))
            running.cancel()
            assert (await call(one, "run_python", code="x"))["value"] == "1"
            assert client.metric("abacist_sessions") == before + 2

    before = client.metric("abacist_sessions")
    asyncio.run(use())
    assert client.metric("abacist_sessions") == before


def test_files_go_in_and_come_out(client):
    async def use():
        async with connect(client) as mcp:
            await call(mcp, "run_python", code="x = '!'")
            given = {"name": "a.txt", "base64": base64.b64encode("七".encode("gbk")).decode(), "encoding": "gbk"}
            code = "open('b.txt', 'w').write(open('a.txt').read() + x)\nopen('c.bin', 'wb').write(bytes(3))"
            result = await mcp.call_tool("run_python", {"code": code, "files": [given]})
            text, binary = result.structured_content["files"]
            assert (text["text"], binary["base64"]) == ("七!", "AAAA")
            assert (result.content[1].resource.text, result.content[2].resource.blob) == ("七!", "AAAA")
            [left_out] = (await call(mcp, "run_python", code="open('d', 'w').write('d')", max_files_kb=0))["files"]
            assert "wasn't sent" in left_out["note"]

    asyncio.run(use())


def test_a_slow_question_hands_back_a_job(client, script, monkeypatch):
    monkeypatch.setattr(jobs, "WAIT_SECONDS", 0.05)
    go = threading.Event()
    script(lambda _: go.wait(PATIENCE) and "<CODE>print(6 * 7)</CODE>", "\\boxed{42}")

    async def use():
        async with connect(client) as mcp:
            job = (result := await call(mcp, "ask", question="What are six sevens?"))["job"]
            assert (await call(mcp, "wait", job=job))["status"] == "working"
            go.set()
            while result["status"] == "working":
                result = await call(mcp, "wait", job=job)
            assert (result["answer"], "print(6 * 7)" in result["working"]) == ("42", True)
            assert (await mcp.call_tool("wait", {"job": job})).is_error

    asyncio.run(use())


def test_a_job_that_nobody_waits_for_is_stopped_and_the_guard_holds(sandbox, monkeypatch):
    monkeypatch.setattr(jobs, "WAIT_SECONDS", 0.05)

    async def use():
        async with connect(client) as mcp:
            await call(mcp, "ask", question="Go on.")

    model = ScriptedModel(lambda request: until(lambda: request.cancellation.requested) and "")
    with serving(model, sandbox, session_ttl=0.2) as client:
        asyncio.run(use())
        until(lambda: client.metric("abacist_running") == 0)
        assert client.post("/mcp", json={}, headers={"Origin": "https://other.example"}).status_code == 403
    with serving(model, sandbox, api_key="key") as client:
        assert client.post("/mcp", json={}, headers={"Authorization": "Bearer other"}).status_code == 401


def test_working_is_checked_by_mcp_and_by_http(client):
    async def use():
        async with connect(client) as mcp:
            return await call(mcp, "check_working", working="2x + 3 = 11\n2x = 14\nx = 7")

    report = asyncio.run(use())
    assert (report["status"], report["first_wrong"]) == ("wrong", 2)
    assert client.post("/check", json={"working": ["2x + 3 = 11", "2x = 14", "x = 7"]}).json() == report
