"""What happens when callers send too much, or go away."""

import json
import threading

import pytest

from tests.scripted import ScriptedModel
from tests.server.serving import FOREVER, PATIENCE, serving, until

CHAT = {"model": "abacist", "messages": [{"role": "user", "content": "Go on."}]}
QUESTIONS = [
    ("/ask", {"question": "Go on."}),
    ("/ask", {"question": "Go on.", "stream": True}),
    ("/v1/chat/completions", CHAT),
    ("/v1/chat/completions", CHAT | {"stream": True}),
    ("/v1/responses", {"model": "abacist", "input": "Go on.", "stream": True}),
    ("/v1/responses", {"model": "abacist", "input": "Go on.", "text": {"format": {"type": "json_object"}}}),
]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_is_refused(client, chunked):
    body = json.dumps({"code": "#" * 2**20}).encode()
    reply = client.post(
        "/exec", content=iter([body]) if chunked else body, headers={"Content-Type": "application/json"}
    )
    assert reply.status_code == 413
    assert "1 MiB" in reply.json()["error"]["message"]


def test_a_full_queue_is_refused_and_other_work_goes_on(sandbox):
    go = threading.Event()
    model = ScriptedModel(lambda _: go.wait(PATIENCE) and "\\boxed{yes}")
    with serving(model, sandbox, max_questions=1, max_queue=2) as client:
        accepted = [client.begin(*QUESTIONS[0])]
        until(lambda: model.requests)
        accepted, gone = [*accepted, client.begin(*QUESTIONS[0])], client.begin(*QUESTIONS[1])
        until(lambda: client.metric("abacist_waiting") == 2)
        for path, body in QUESTIONS:
            reply = client.post(path, json=body)
            assert (reply.status_code, reply.json()["error"]["code"]) == (429, "queue_full")
            assert int(reply.headers["Retry-After"]) > 0
        assert client.post("/exec", json={"code": "1"}).json()["value"] == "1"

        gone.close()
        until(lambda: client.metric("abacist_waiting") == 1)
        go.set()
        assert [json.load(each.getresponse())["answer"] for each in accepted] == ["yes", "yes"]
        assert len(model.requests) == 2


def test_sessions_are_limited(sandbox):
    with serving(ScriptedModel(), sandbox, max_sessions=1) as client:
        first = client.post("/sessions").json()["id"]
        reply = client.post("/sessions")
        assert (reply.status_code, reply.headers["Retry-After"]) == (429, "60")
        client.delete(f"/sessions/{first}")
        assert client.post("/sessions").status_code == 201


def hang_up_once_running(client, path, body, kept=0):
    connection = client.begin(path, body)
    until(lambda: client.busy_containers() == client.metric("abacist_running") == 1)
    connection.close()
    until(lambda: client.metric("abacist_running") == 0 and client.busy_containers() == kept)


@pytest.mark.parametrize(("path", "body"), [("/exec", {"code": FOREVER}), *QUESTIONS])
def test_a_hang_up_stops_the_code_and_frees_its_container(client, script, path, body):
    model = script(f"Wait.\n<CODE>{FOREVER}</CODE>")
    hang_up_once_running(client, path, body)
    assert len(model.requests) <= 1
    assert client.post("/exec", json={"code": "1"}).json()["value"] == "1"


@pytest.mark.parametrize(("path", "body"), QUESTIONS)
def test_a_hang_up_stops_the_model(client, script, path, body):
    model = script(lambda request: until(lambda: request.cancellation.requested) and "")
    connection = client.begin(path, body)
    [request] = until(lambda: model.requests)
    connection.close()
    assert until(lambda: request.cancellation.requested)
    until(lambda: client.metric("abacist_running") == 0)


def test_a_session_outlives_a_hang_up_and_tells_of_any_loss(client):
    session = f"/sessions/{client.post('/sessions').json()['id']}"
    client.post(f"{session}/exec", json={"code": "x = 1"})
    hang_up_once_running(client, f"{session}/exec", {"code": FOREVER}, kept=1)
    assert client.post(f"{session}/exec", json={"code": "x"}).json()["value"] == "1"
    # A block that ignores the interrupt can only be killed.
    client.post(f"{session}/exec", json={"code": "import signal\nsignal.pthread_sigmask(signal.SIG_BLOCK, [2])"})
    hang_up_once_running(client, f"{session}/exec", {"code": FOREVER})
    results = [client.post(f"{session}/exec", json={"code": "'x' in dir()"}).json() for _ in range(2)]
    assert [(result["value"], result["state_lost"]) for result in results] == [("False", True), ("False", False)]
    client.delete(session)


def test_deleting_a_session_stops_its_block(client):
    session = f"/sessions/{client.post('/sessions').json()['id']}"
    running = client.begin(f"{session}/exec", {"code": FOREVER})
    until(client.busy_containers)
    client.delete(session)
    assert json.load(running.getresponse())["error"]["code"] == "session_not_found"
    assert client.busy_containers() == 0
