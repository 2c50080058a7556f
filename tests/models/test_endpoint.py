import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from abacist import Agent
from abacist.agent import AgentSettings
from abacist.errors import ContextOverflowError, InputError, ModelError, SetupError
from abacist.models import Message, Piece, Request
from abacist.models.endpoint import Endpoint
from tests.scripted import Refusal, ScriptedServer, chunk

STOPS = ["</CODE>", "b", "c", "d", "e"]
QUESTION = (Message("user", "Well?"),)


def connect(server, **settings):
    return Endpoint(AgentSettings(model="any", base_url=server.url, **settings))


def reply(endpoint, messages=QUESTION, **request):
    *pieces, finish = endpoint.generate(Request(messages, max_tokens=50, **request))
    return "".join(piece.text for piece in pieces if not piece.thinking), finish


def test_it_sends_four_stops_and_reads_the_usage():
    with ScriptedServer("<CODE>1</CODE>2") as server:
        text, finish = reply(connect(server), stop=STOPS)
    assert (text, finish.prompt_tokens, finish.completion_tokens) == ("<CODE>1", 100, 10)
    assert server.requests[0]["stop"] == STOPS[:4] and server.requests[0]["max_tokens"] == 50


def test_refused_parameters_are_dropped_or_renamed_and_remembered():
    def reasoning_model(request):
        for name in ("stop", "temperature", "max_tokens"):
            if name in request:
                return Refusal(400, {"message": f"Unsupported parameter: '{name}'.", "param": None})
        return "4"

    with ScriptedServer(reasoning_model) as server:
        endpoint = connect(server)
        assert [reply(endpoint, stop=STOPS)[0] for _ in range(2)] == ["4", "4"]
    assert len(server.requests) == 5 and server.requests[-1]["max_completion_tokens"] == 50


def test_a_turn_is_continued_where_the_server_can():
    def strict(request):
        return "on" if request["messages"][-1]["role"] == "user" else Refusal(400, {"message": "The user goes last."})

    messages = [*QUESTION, Message("assistant", "So")]
    with ScriptedServer(strict) as server:
        assert reply(connect(server), messages)[0] == "on"
    assert server.requests[0]["continue_final_message"] and "continue_final_message" not in server.requests[1]


@pytest.mark.parametrize("delta", [{"reasoning": "Hm"}, {"reasoning_content": "Hm"}, {"content": "<think>Hm"}])
def test_a_stop_that_fires_in_the_thinking_is_not_sent_again(delta):
    def thinker(request):
        rest = [] if "stop" in request else [chunk(content="</think>" * ("content" in delta) + "\\boxed{4}")]
        return [chunk(**delta), *rest, chunk("stop")]

    with ScriptedServer(thinker) as server, Agent("any", base_url=server.url, mode="auto") as agent:
        answer = agent.ask("Two twos?")
    assert (answer.answer, answer.text, answer.steps[0].kind) == ("4", "\\boxed{4}", "thinking")


@pytest.mark.parametrize(
    "error",
    [
        {"message": "Too long.", "code": "context_length_exceeded"},
        {"message": "This model's maximum context length is 4096 tokens. Reduce max_tokens."},
        {"message": "Too long.", "type": "exceed_context_size_error"},
    ],
)
def test_overflow(error):
    with ScriptedServer(Refusal(400, error)) as server, pytest.raises(ContextOverflowError):
        reply(connect(server))


def test_silent_truncation_lowers_the_context(caplog):
    usage = {"choices": [], "usage": {"prompt_tokens": 2048, "completion_tokens": 1}}
    with ScriptedServer([chunk("stop", content="4"), usage]) as server:
        endpoint = connect(server)
        reply(endpoint, [Message("user", "word " * 5000)])
    assert endpoint.context_tokens == 2048 and "only 2048 tokens" in caplog.text


def test_a_busy_server_is_tried_again():
    with ScriptedServer(Refusal(429, {"message": "Slow down."}, {"Retry-After": "0.01"}), "4") as server:
        assert reply(connect(server))[0] == "4"


@pytest.mark.parametrize(("status", "kind"), [(401, SetupError), (404, SetupError), (400, ModelError)])
def test_errors_never_show_the_key(status, kind, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    with ScriptedServer(Refusal(status, {"message": "Bad: sk-very-secret"})) as server, pytest.raises(kind) as caught:
        reply(connect(server))
    assert server.keys == ["Bearer sk-very-secret"] and "very-secret" not in str(caught.value)


@pytest.mark.parametrize("events", [[], ["junk"], [{"error": {"message": "Out of memory."}}], [{"choices": 3}]])
def test_a_broken_stream_is_an_error(events):
    with ScriptedServer(events) as server, pytest.raises(ModelError):
        reply(connect(server))


def test_log_probabilities():
    with ScriptedServer([chunk("stop", {"content": [{"token": "4", "logprob": -0.5}]}, content="4")]) as server:
        assert reply(connect(server), logprobs=True)[1].logprobs == [-0.5]


def test_an_address_alone_is_enough(monkeypatch):
    with ScriptedServer("\\boxed{4}") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert Agent(mode="text").ask("Two twos?").answer == "4"
    assert server.requests[0]["model"] == "scripted"


def test_a_name_alone_or_a_bad_address_says_what_to_do():
    with pytest.raises(SetupError, match="OPENAI_API_KEY"):
        Endpoint(AgentSettings(model="gpt"))
    with pytest.raises(InputError, match="http"):
        Endpoint(AgentSettings(model="gpt", base_url="localhost:8000"))


@pytest.fixture
def transformers_serve():
    from abacist.models.local.source import Source

    folder = str(Source.find("HuggingFaceTB/SmolLM2-135M-Instruct").weights())
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", folder, "--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    with subprocess.Popen(command) as server:
        try:
            deadline = time.monotonic() + 300
            while server.poll() is None and time.monotonic() < deadline:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield {"model": folder, "base_url": f"http://127.0.0.1:{port}/v1"}
        finally:
            server.kill()


def test_a_real_third_party_server(transformers_serve, docker_sandbox):
    request = Request([Message("user", "What is the capital of France?")], max_tokens=12)
    *pieces, finish = Endpoint(AgentSettings(**transformers_serve)).generate(request)
    assert all(isinstance(piece, Piece) for piece in pieces) and "Paris" in "".join(piece.text for piece in pieces)
    assert finish.prompt_tokens > 20

    with Agent(**transformers_serve, sandbox=docker_sandbox, mode="code", max_steps=3, max_tokens=150) as agent:
        answer = agent.ask("What is 123 * 456?")
    assert answer.error is None and answer.steps and answer.usage.prompt_tokens > 400
