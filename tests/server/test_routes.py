import base64
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from abacist.errors import ModelError
from abacist.server import schemas
from abacist.templates import read_templates
from abacist.templates.catalog import TemplateCatalog
from tests.scripted import ScriptedModel
from tests.server.serving import events, serving, until

COMPUTED = ("Multiply.\n<CODE>print(6 * 7)</CODE>", "It is \\boxed{42}.")
ZORBS = {"role": "user", "content": "How many zorbs have 12 legs?"}


def test_exec_returns_a_result(client):
    result = client.post("/exec", json={"code": "print('é')\n6 * 7"}).json()
    assert (result["status"], result["stdout"], result["value"]) == ("ok", "é\n", "42")
    assert result.keys() == schemas.Result.model_fields.keys()


def test_failing_code_is_a_result_and_calls_share_nothing(client):
    client.post("/exec", json={"code": "secret = 1"})
    reply = client.post("/exec", json={"code": "secret"})
    assert (reply.status_code, reply.json()["status"]) == (200, "error")
    assert "NameError" in reply.json()["stderr"]


def test_files_go_in_and_come_out(client):
    files = [{"name": "a.txt", "text": "ab"}, {"name": "b.bin", "base64": base64.encodebytes(bytes(99)).decode()}]
    code = "open('c.txt', 'w').write(open('a.txt').read() + str(len(open('b.bin', 'rb').read())))"
    [written] = client.post("/exec", json={"code": code, "files": files}).json()["files"]
    again = client.post("/exec", json={"code": "open('c.txt').read()", "files": [written]})
    assert again.json()["value"] == "'ab99'"


def test_ask_returns_the_answer_and_its_steps(client, script):
    model = script(*COMPUTED)
    history = [{"role": "user", "content": "Call six n."}, {"role": "assistant", "content": "Done."}]
    answer = client.post("/ask", json={"question": "What is n times seven?", "history": history}).json()
    assert (answer["status"], answer["answer"], answer["usage"]["model_calls"]) == ("answered", "42", 2)
    assert [step["kind"] for step in answer["steps"]] == ["text", "code", "result", "text"]
    assert answer.keys() == schemas.Answer.model_fields.keys()
    assert "Call six n." in [message.content for message in model.requests[0].messages]


@pytest.mark.parametrize("how", [{"body": {"stream": True}}, {"headers": {"Accept": "text/event-stream"}}])
def test_ask_streams_typed_steps(client, script, how):
    script(*COMPUTED)
    reply = client.post("/ask", json={"question": "Six sevens?"} | how.get("body", {}), headers=how.get("headers"))
    sent = events(reply.text)
    assert reply.headers["content-type"].startswith("text/event-stream")
    assert all(name == data["kind"] for name, data in sent)
    assert sent[0][0] == "delta"
    assert [name for name, _ in sent if name != "delta"] == ["text", "code", "result", "text", "answer"]
    assert sent[-1][1]["answer"] == "42"


def test_a_callers_mode_holds_for_that_call_alone(client, script):
    script(*COMPUTED)
    steps = client.post("/ask", json={"question": "Six sevens?", "mode": "text"}).json()["steps"]
    assert "result" not in [step["kind"] for step in steps]
    script(*COMPUTED)
    assert "result" in [step["kind"] for step in client.post("/ask", json={"question": "Again?"}).json()["steps"]]


def test_an_installation_without_the_embedded_model_says_what_to_set(docker_sandbox, monkeypatch):
    monkeypatch.setattr("abacist.models.local.find_spec", lambda _: None)
    with serving(None, docker_sandbox) as client:
        reply = client.post("/ask", json={"question": "Six sevens?"})
    assert reply.status_code == 503
    assert "ABACIST_BASE_URL" in reply.json()["error"]["message"]


def test_a_failing_model_gives_an_answer_with_an_error(client, script):
    script(ModelError("The endpoint is down."))
    answer = client.post("/ask", json={"question": "Six sevens?"}).json()
    assert (answer["status"], answer["error"]) == ("error", "The endpoint is down.")


@pytest.mark.parametrize(
    ("body", "solutions"),
    [
        ({"input": "x^2 - 5x + 6 = 0"}, ["2", "3"]),
        ({"equation1": "x+y=3", "equation2": "x-y=1"}, ["(2, 1)"]),
        ({"equation3": "z=x+y", "equation1": "x+y=3", "equation2": "x-y=1"}, ["(2, 1, 3)"]),
        ({"equation1": "2x=4", "equation2": ""}, ["2"]),
        ({"input": "a + b = 3", "unknowns": ["b"]}, ["3 - a"]),
        ({"input": "x^2 = 4", "domain": "[0, 5]"}, ["2"]),
    ],
)
def test_solve(client, body, solutions):
    solution = client.post("/solve", json=body).json()
    assert (solution["status"], solution["solutions"]) == ("solved", solutions)


def test_an_unreadable_problem_is_an_invalid_solution(client):
    solution = client.post("/solve", json={"input": "x + = ("}).json()
    assert solution["status"] == "invalid"
    assert solution["error"]


@pytest.mark.parametrize(
    ("path", "body", "status", "told"),
    [
        ("/exec", {}, 400, "code: Field required"),
        ("/exec", {"code": 1}, 400, "code: Input should be a valid string"),
        ("/exec", {"code": "\ud800"}, 400, "code"),
        ("/exec", {"code": "1", "files": ["data.csv"]}, 400, "files.0"),
        ("/exec", {"code": "1", "files": [{"name": "a", "path": "data.csv"}]}, 400, "files.0.path"),
        ("/exec", {"code": "1", "files": [{"name": "../a", "text": ""}]}, 400, "can't be a file name"),
        ("/exec", {"code": "1", "files": [{"name": "a", "base64": "é"}]}, 400, "base64"),
        ("/exec", {"code": "1", "files": [{"name": "a"}]}, 400, "either `text` or `base64`"),
        ("/exec", {"code": "1", "files": [{"name": "a", "text": ""}] * 2}, 400, "both named a"),
        ("/ask", {"question": " "}, 400, "empty"),
        ("/ask", {"question": " ", "stream": True}, 400, "empty"),
        ("/ask", {"question": "x" * 100_001}, 413, "100000 characters"),
        *[("/ask", {"question": "Hi", name: "x"}, 400, name) for name in ("model", "base_url", "scorer", "prompts")],
        ("/solve", {}, 400, "either `input`"),
        ("/solve", {"input": "x=1", "equation1": "y=1"}, 400, "either `input`"),
        ("/solve", {"input": "x=1", "method": "wolfram"}, 400, "no field 'method'"),
        ("/solve", [], 400, "The body"),
        ("/healthz", {}, 405, "Method Not Allowed"),
        ("/nowhere", {}, 404, "Not Found"),
    ],
)
def test_bad_requests_are_told_why(client, path, body, status, told):
    reply = client.post(path, content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert reply.status_code == status
    assert told in reply.json()["error"]["message"]


@pytest.mark.parametrize("content", [b"{", b"\xff\xfe\xff", b"[" * 100_000, b'{"code": ' + b"9" * 5000 + b"}"])
def test_a_body_that_cannot_be_parsed(client, content):
    reply = client.post("/exec", content=content, headers={"Content-Type": "application/json"})
    assert (reply.status_code, reply.json()["error"]["type"]) == (400, "invalid_request_error")


def test_a_form_is_told_to_send_json(client):
    reply = client.post("/exec", data={"code": "1"})
    assert reply.status_code == 415
    assert "Content-Type" in reply.json()["error"]["message"]


def test_sessions_keep_their_own_variables_and_files(client):
    first = client.post("/sessions", json={"files": [{"name": "n.txt", "text": "21"}]}).json()["id"]
    second = client.post("/sessions").json()["id"]
    client.post(f"/sessions/{first}/exec", json={"code": "x = int(open('n.txt').read())"})
    assert client.post(f"/sessions/{first}/exec", json={"code": "2 * x"}).json()["value"] == "42"
    assert "NameError" in client.post(f"/sessions/{second}/exec", json={"code": "x"}).json()["stderr"]
    with ThreadPoolExecutor(8) as threads:
        counts = threads.map(lambda _: client.post(f"/sessions/{first}/exec", json={"code": "x += 1\nx"}), range(8))
        assert sorted(int(reply.json()["value"]) for reply in counts) == list(range(22, 30))

    assert [client.delete(f"/sessions/{name}").status_code for name in (first, second, first)] == [204, 204, 404]
    assert client.post(f"/sessions/{first}/exec", json={"code": "x"}).json()["error"]["code"] == "session_not_found"
    assert client.busy_containers() == 0


def test_a_session_expires_but_not_while_it_is_in_use(sandbox):
    with serving(ScriptedModel(), sandbox, session_ttl=1.5) as client:
        path = f"/sessions/{client.post('/sessions').json()['id']}/exec"
        assert client.post(path, json={"code": "import time; time.sleep(2); 1"}).json()["value"] == "1"
        until(lambda: client.metric("abacist_sessions") == client.busy_containers() == 0)
        assert "expired" in client.post(path, json={"code": "1"}).json()["error"]["message"]


def test_metrics_count_by_route_and_never_show_a_session_id(client, script):
    script("\\boxed{yes}")
    names = [
        ("abacist_requests_total", {"route": "/ask", "status": "200"}),
        ("abacist_tokens_total", {"kind": "prompt"}),
    ]
    before = [client.metric(name, **labels) for name, labels in names]
    client.post("/ask", json={"question": "Is it so?"})
    session = client.post("/sessions").json()["id"]
    client.delete(f"/sessions/{session}")
    assert [client.metric(name, **labels) for name, labels in names] == [before[0] + 1, before[1] + 100]
    assert client.metric("abacist_requests_total", route="/sessions/{id}", status="204")
    assert session not in client.get("/metrics").text


def test_the_docs_need_nothing_from_outside(client):
    page = client.get("/docs").text
    assert "swagger-ui-bundle.js" in page
    assert "://" not in page
    assert {"/ask", "/exec", "/solve", "/v1/chat/completions"} <= client.get("/openapi.json").json()["paths"].keys()


def test_a_caller_is_offered_no_templates_but_the_built_in_ones_and_its_own(sandbox):
    def source(name):
        return f'def {name}(legs):\n    """Count zorbs.\n\n    Words: zorbs\n    """\n    return legs // 3\n'

    def offered(**body):
        steps = client.post("/ask", json={"question": "How many zorbs have 12 legs?"} | body).json()["steps"]
        return [name for step in steps if step["kind"] == "templates" for name in step["names"]]

    model = ScriptedModel(*["It is \\boxed{4}."] * 20)
    with serving(model, sandbox) as client:
        agent, stored = client.service.agent, TemplateCatalog(read_templates(source("operators_count")))
        agent.context = replace(agent.context, catalog=stored)
        assert offered(templates=[source("callers_count")]) == ["callers_count"]
        assert offered() == []
        client.post("/v1/chat/completions", json={"model": "abacist", "messages": [ZORBS]}).raise_for_status()
        assert not any("operators_count" in str(request.messages) for request in model.requests)


def test_a_template_that_is_not_python_is_refused(client):
    reply = client.post("/ask", json={"question": "Six sevens?", "templates": ["def ("]})
    assert reply.status_code == 400
    assert reply.json()["error"]["message"].startswith("Template 1 is not Python")


def test_ask_takes_a_route_and_queries_a_table(client, script):
    script("<SQL>SELECT sum(n) / 4 AS x FROM a</SQL>", "It is \\boxed{1.5}.")
    body = {"question": "What is a quarter of the sum?", "route": "sql"}
    assert client.post("/ask", json=body).status_code == 400
    answer = client.post("/ask", json=body | {"files": [{"name": "a.csv", "text": "n\n2\n4\n"}]}).json()
    steps = {step["kind"]: step for step in answer["steps"]}
    assert (steps["route"]["choice"], steps["result"]["stdout"]) == ("sql", "x\n1.5\n")
