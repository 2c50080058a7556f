"""The ways in which endpoints differ, played by a server on loopback."""

import json
import threading
import time

import pytest

from abacist import Agent
from abacist.agent import AgentSettings
from abacist.errors import ContextOverflowError, InputError, ModelError, SetupError
from abacist.models import Call, Message, Request, ToolSpec
from abacist.models.endpoint import Endpoint
from abacist.models.endpoint.access import Access
from abacist.models.endpoint.refusals import RefusalError
from abacist.models.local.source import Source
from abacist.models.local.weights import as_gguf
from tests.llama_server import llama_server
from tests.scripted import SILENCE, Refusal, ScriptedServer, chunk

STOPS = ["</CODE>", "b", "c", "d", "e"]
QUESTION = (Message("user", "Well?"),)
DONE = "So \\boxed{42}."
LONG_HISTORY = [{"role": role, "content": "word " * 500} for role in ["user", "assistant"] * 8]


def connect(server, **settings):
    return Endpoint(AgentSettings(model="any", base_url=server.url, **settings))


def reply(endpoint, messages=QUESTION, **request):
    *pieces, finish = endpoint.generate(Request(messages, max_tokens=50, **request))
    return "".join(piece.text for piece in pieces if not piece.thinking), finish


def calling(arguments='{"code": "print(6 * 7)"}', name="python", index=0, **more):
    """A native call, with its arguments in pieces."""
    first = {"index": index, "id": f"call_{index}", "function": {"name": name, "arguments": arguments[:5]}} | more
    return [chunk(tool_calls=[first]), chunk(tool_calls=[{"index": index, "function": {"arguments": arguments[5:]}}])]


CALL = [*calling(), chunk("tool_calls")]


def refusing(message, when, then=DONE, status=400):
    return lambda request: Refusal(status, {"message": message}) if when(request) else then


def roles(request):
    return [message["role"] for message in request["messages"]]


@pytest.fixture
def ask(docker_sandbox):
    def ask(*replies, history=(), times=1, path="", **settings):
        with ScriptedServer(*replies) as server:
            with Agent("any", base_url=server.url + path, sandbox=docker_sandbox, **settings) as agent:
                answers = [agent.ask("Six sevens?", history) for _ in range(times)]
            return answers[-1], server

    return ask


def outputs(answer):
    return [step.stdout for step in answer.steps if step.kind == "result"]


def test_tools_are_offered_natively_and_every_call_is_run(ask):
    answer, server = ask([*calling(), *calling('{"code": "print(1)"}', index=1), chunk("tool_calls")], DONE)
    first, second = server.requests
    assert [tool["function"]["name"] for tool in first["tools"]] == ["python", "solve"]
    assert "<CODE>" not in json.dumps(first) and not {"temperature", "max_tokens", "stop"} & first.keys()
    assert (answer.answer, outputs(answer)) == ("42", ["42\n", "1\n"])
    results = [(each["tool_call_id"], each["content"]) for each in second["messages"][-2:]]
    assert results == [("call_0", "42"), ("call_1", "1")]
    assert answer.to_dict()["messages"][:-1] == second["messages"] and answer.to_dict()["tools"] == first["tools"]


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        (400, "registry.ollama.ai/library/gemma2:latest does not support tools"),
        (404, "No endpoints found that support tool use."),
        (500, "tools param requires --jinja flag"),
    ],
)
def test_tags_take_the_place_of_tools_that_are_refused(ask, status, message):
    def server(request):
        if "tools" in request:
            return Refusal(status, {"message": message})
        return DONE if "42" in request["messages"][-1]["content"] else "<CODE>print(6 * 7)</CODE>"

    answer, seen = ask(server, times=2)
    assert (answer.answer, outputs(answer), len(seen.requests)) == ("42", ["42\n"], 5)
    assert "<CODE>" in seen.requests[1]["messages"][0]["content"] and "</CODE>" in seen.requests[1]["stop"]


def test_a_forced_tool_format_stands(ask):
    answer, _ = ask(Refusal(400, {"message": "It does not support tools."}), tool_format="native")
    assert answer.status == "error" and "does not support tools" in answer.error
    assert "tools" not in ask(DONE, tool_format="tags")[1].requests[0]


def test_gpt_oss_calls_python_unasked_and_gets_its_reasoning_back_within_the_answer(docker_sandbox):
    call = [chunk(reasoning="Multiply."), *calling("print(6 * 7)", "python<|channel|>analysis"), chunk("tool_calls")]
    with ScriptedServer(call, DONE) as server:
        agent = Agent("any", base_url=server.url, sandbox=docker_sandbox, tool_format="tags")
        with agent.conversation() as chat:
            assert outputs(chat.ask("Six sevens?")) == ["42\n"]
            chat.ask("Sure?")
    called, result = server.requests[1]["messages"][-2:]
    assert (called["reasoning"], result["role"]) == ("Multiply.", "tool")
    assert json.loads(called["tool_calls"][0]["function"]["arguments"]) == {"code": "print(6 * 7)"}
    assert "Multiply." not in json.dumps(server.requests[2]) and "<CODE>\\nprint(6" in json.dumps(server.requests[2])


def test_a_call_in_text_mode_is_neither_run_nor_an_answer(ask):
    answer, server = ask(CALL, DONE, mode="text")
    assert (answer.answer, outputs(answer)) == ("42", []) and "in words" in server.requests[1]["messages"][-1][
        "content"
    ]


def test_signed_thinking_goes_back_whole(ask):
    signature = {"google": {"thought_signature": "abc"}}
    details = [
        {"type": "reasoning.text", "index": 0} | each for each in ({"text": "A"}, {"text": "B"}, {"signature": "s"})
    ]
    call = [*(chunk(reasoning_details=[each]) for each in details), *calling(extra_content=signature), chunk("stop")]
    called = ask(call, DONE)[1].requests[1]["messages"][-2]
    assert called["reasoning_details"] == [{"type": "reasoning.text", "index": 0, "text": "AB", "signature": "s"}]
    assert called["tool_calls"][0]["extra_content"] == signature


def test_reasoning_is_left_out_where_it_is_refused(ask):
    strict = refusing("property 'reasoning_content' is unsupported", lambda request: "Hm" in json.dumps(request))
    assert ask([chunk(reasoning_content="Hm"), *CALL], strict)[0].answer == "42"


def test_a_fence_beside_a_guess_runs_once_code_has_been_asked_for(ask):
    fenced = "```python\nprint(6 * 7)\n```\nThat prints \\boxed{41}."
    answer, _ = ask(fenced, fenced, DONE, mode="code")
    assert (answer.answer, outputs(answer)) == ("42", ["42\n"])


def test_qwen_writes_its_call_as_text(ask):
    answer, server = ask('<tool_call>\n{"name": "python", "arguments": {"code": "print(6 * 7)"}}\n</tool_call>', DONE)
    assert (answer.answer, outputs(answer)) == ("42", ["42\n"])
    assert server.requests[1]["messages"][-1] == {"role": "user", "content": "<tool_response>\n42\n</tool_response>"}


@pytest.mark.parametrize(("name", "arguments"), [("browser", "{}"), ("python", '{"code": "1'), ("python", "{}")])
def test_a_bad_call_goes_back_to_the_model(ask, name, arguments):
    answer, server = ask([*calling(arguments, name), chunk("tool_calls")], CALL, DONE)
    assert (answer.steps[0].status, answer.answer) == ("error", "42") and roles(server.requests[1])[-2] == "tool"


def test_a_call_that_was_cut_off_is_dropped(ask):
    answer, server = ask([*calling('{"code": "print(6'), chunk("length")], DONE)
    assert (answer.status, outputs(answer)) == ("budget", []) and "tool_calls" not in json.dumps(server.requests[1])


def test_what_the_user_asks_for_is_sent(ask):
    chosen = {"temperature": 0, "top_p": 0.9, "max_tokens": 60_000, "reasoning_effort": "high"}
    _, server = ask(DONE, **chosen, extra_body='{"top_k": 20, "seed": null}', extra_headers={"X-Title": "Sums"})
    assert server.requests[0].items() >= (chosen | {"top_k": 20}).items() and "seed" not in server.requests[0]
    assert server.headers[0]["X-Title"] == "Sums"


@pytest.mark.parametrize(
    "setting", [{"extra_body": "top_k=1"}, {"extra_body": "[1]"}, {"extra_headers": {"a": "b\nc"}}]
)
def test_bad_extras_are_refused(setting):
    with pytest.raises(InputError, match="extra_"):
        Agent(**setting)


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (413, "Request too large for model on tokens per minute (TPM): Limit 12000, Requested 25000"),
        (400, "This endpoint's maximum context length is 12000 tokens. However, you requested about 25000 tokens"),
        (400, "The request exceeds the available context size."),
    ],
)
def test_on_an_overflow_the_reply_shrinks_before_the_history_and_that_is_remembered(ask, status, message):
    history = LONG_HISTORY[:6]
    limited = refusing(message, lambda request: request["max_tokens"] > 9500, status=status)
    answer, server = ask(limited, history=history, max_tokens=16_384, times=2)
    assert (answer.answer, len(server.requests)) == ("42", 3) and server.requests[-1]["messages"][1:-1] == history


@pytest.mark.parametrize(
    "error",
    [
        {"message": "Too long.", "code": "context_length_exceeded"},
        {"message": "This model's maximum context length is 4096 tokens. Reduce max_tokens."},
        {"message": "Too long.", "type": "exceed_context_size_error"},
        {"message": "the input length exceeds the context length"},
        {"message": "Trying to keep the first 9000 tokens when context the overflows. Its context length of only 4096"},
        {"message": "Provider returned error", "metadata": {"raw": "prompt is too long: 9000 tokens > 8000 maximum"}},
    ],
)
def test_overflow(error):
    for refusal in (Refusal(400, error), [{"error": error}]):
        with ScriptedServer(refusal) as server, pytest.raises(ContextOverflowError):
            reply(connect(server))


def test_ollama_drops_turns_silently_so_its_reply_is_asked_for_again(ask, caplog):
    def ollama(request):
        tokens = len(json.dumps(request["messages"])) // 4
        usage = {"choices": [], "usage": {"prompt_tokens": min(tokens, 4096), "completion_tokens": 1}}
        return [chunk("stop", content=DONE if tokens <= 4096 else "\\boxed{0}"), usage]

    answer, server = ask(ollama, history=LONG_HISTORY, times=2)
    assert (answer.answer, len(server.requests)) == ("42", 3) and "only 4,096 tokens" in caplog.text


def test_a_rate_limit_is_waited_out(ask):
    gemini = Refusal(429, [{"error": {"message": "Quota.", "details": [{"retryDelay": "0.01s"}]}}])
    assert (
        ask(*[gemini] * 3, *[Refusal(429, {"message": "Slow."}, {"Retry-After": "0.01"})] * 3, DONE)[0].answer == "42"
    )


@pytest.mark.parametrize(
    ("body", "delay"),
    [({"retryDelay": "37s"}, 37), ("Please try again in 1m2.5s.", 62.5), ("try again in 20ms", 0.02), ("Busy.", None)],
)
def test_the_delay_is_read_from_the_body(body, delay):
    assert RefusalError(429, body).delay == delay


@pytest.mark.parametrize(
    "refusal",
    [
        Refusal(429, {"message": "The real cause.", "code": "insufficient_quota"}),
        Refusal(429, {"message": "The real cause."}, {"Retry-After": "86400"}),
        Refusal(400, {"message": "Provider returned error", "metadata": {"raw": "The real cause."}}),
        Refusal(400, [{"error": {"message": "The real cause."}}]),
    ],
)
def test_an_error_keeps_the_servers_reason(ask, refusal):
    answer, server = ask(refusal)
    assert (answer.status, len(server.requests)) == ("error", 1) and "The real cause." in answer.error


def test_a_403_may_be_about_the_model(ask):
    with pytest.raises(SetupError, match="does not have access to model"):
        ask(Refusal(403, {"message": "Project p does not have access to model `any`"}))


def test_a_model_that_refuses_to_stream(ask):
    def whole(request):
        if "stream" in request or "stream_options" in request:
            return Refusal(400, {"message": "Your organization must be verified to stream.", "param": "stream"})
        call = {"id": "a", "function": {"name": "python", "arguments": '{"code": "print(6 * 7)"}'}}
        message = {"content": DONE} if "tool" in roles(request) else {"content": None, "tool_calls": [call]}
        usage = {"prompt_tokens_details": {"cached_tokens": 3}, "completion_tokens_details": {"reasoning_tokens": 2}}
        return {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage | {"cost": 0.25}}

    answer, _ = ask(whole)
    assert (answer.answer, outputs(answer)) == ("42", ["42\n"])
    assert (answer.usage.cached_tokens, answer.usage.reasoning_tokens, answer.usage.cost) == (6, 4, 0.5)


@pytest.mark.parametrize(
    "events",
    [
        *([chunk(content=DONE), chunk(ending)] for ending in ("content_filter", "error", "abort")),
        [chunk(content=DONE)],
        [chunk("stop", content="")],
        [chunk("stop", refusal="I can't help with 42.")],
        [],
        ["junk"],
        [{"error": {"message": "Out of memory."}}],
        [{"choices": 3}],
    ],
)
def test_a_reply_that_was_filtered_aborted_or_never_begun_is_an_error(ask, events):
    answer, _ = ask(events)
    assert (answer.status, answer.answer) == ("error", None)


def test_a_proxy_keeps_the_stream_alive(ask):
    assert ask([None, chunk(content=DONE), None, {}, chunk("stop")])[0].answer == "42"


def test_azures_query_stays_at_the_end(ask):
    _, server = ask(DONE, path="/?api-version=2024-10-21", model_key="azure-key")
    assert server.paths == ["/v1/chat/completions?api-version=2024-10-21"]
    assert server.headers[0]["api-key"] == "azure-key"


def test_mistral_streams_parts_and_takes_no_user_after_a_tool(ask):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Maybe \\boxed{5}"}]}
    parts = [chunk(content=[thought]), chunk("stop", content=[{"type": "text", "text": DONE}])]
    strict = refusing("Unexpected role 'user' after role 'tool'", lambda r: roles(r)[-2:] == ["tool", "user"], parts)
    answer, _ = ask([*calling('{"code": "1/0"}'), chunk("tool_calls")], strict, mode="code")
    assert (answer.answer, answer.text, answer.steps[-2].kind) == ("42", DONE, "thinking")


def test_gemma_refuses_the_system_role(ask):
    answer, server = ask(refusing("System role not supported", lambda request: "system" in roles(request)), times=2)
    assert (answer.answer, len(server.requests)) == ("42", 3)
    assert server.requests[-1]["messages"][0]["content"].startswith("You answer maths")


def test_a_hang_up_closes_the_connection_before_any_reply(docker_sandbox):
    with ScriptedServer(SILENCE) as server, Agent("any", base_url=server.url, mode="text") as agent:
        stream = agent.stream("Well?")
        threading.Thread(target=list, args=(stream,), daemon=True).start()
        while not server.requests:
            time.sleep(0.01)
        stream.close()
        assert server.hung_up.wait(60)


def responses_server(request):
    if "input" not in request:
        return Refusal(404, {"message": "This model is only supported in v1/responses."})
    usage = {"input_tokens": 9, "output_tokens": 5, "output_tokens_details": {"reasoning_tokens": 2}}
    if request["input"][-1]["type"] == "function_call_output":
        deltas, output = [{"type": "response.output_text.delta", "delta": DONE}], []
    else:
        call = {"type": "function_call", "call_id": "c", "name": "python", "arguments": '{"code": "print(6 * 7)"}'}
        deltas, output = [], [{"type": "reasoning", "summary": [], "encrypted_content": "sealed"}, call]
    return [
        *deltas,
        {"type": "response.completed", "response": {"status": "completed", "output": output, "usage": usage}},
    ]


def test_the_responses_api_is_taken_where_a_model_needs_it(ask):
    answer, server = ask(responses_server, reasoning_effort="low")
    assert (answer.answer, outputs(answer), answer.usage.reasoning_tokens) == ("42", ["42\n"], 4)
    assert server.paths == ["/v1/chat/completions", "/v1/responses", "/v1/responses"]
    last = server.requests[-1]
    assert (last["store"], last["reasoning"], last["tools"][0]["name"]) == (False, {"effort": "low"}, "python")
    assert last["input"][-3]["encrypted_content"] == "sealed" and last["input"][-1]["output"] == "42"


@pytest.mark.parametrize(("cause", "status"), [("content_filter", "error"), ("max_output_tokens", "budget")])
def test_an_incomplete_response(ask, cause, status):
    ending = {
        "type": "response.incomplete",
        "response": {"status": "incomplete", "incomplete_details": {"reason": cause}},
    }
    answer, _ = ask([{"type": "response.output_text.delta", "delta": "It is 4"}, ending], api="responses")
    assert (answer.status, answer.answer) == (status, None)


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

    with ScriptedServer(thinker) as server, Agent("any", base_url=server.url, tool_format="tags") as agent:
        answer = agent.ask("Two twos?")
    assert (answer.answer, answer.text, answer.steps[0].kind) == ("4", "\\boxed{4}", "thinking")
    assert answer.to_dict()["messages"][-1]["reasoning_content"] == "Hm"


@pytest.mark.parametrize(("status", "kind"), [(401, SetupError), (404, SetupError), (400, ModelError)])
def test_errors_never_show_a_key(status, kind):
    refusal = Refusal(status, {"message": "Bad: sk-very-secret and other-secret"})
    with ScriptedServer(refusal) as server, pytest.raises(kind) as caught:
        reply(connect(server, model_key="sk-very-secret", extra_headers={"X-Key": "other-secret"}))
    assert server.keys[0] == "Bearer sk-very-secret" and "secret" not in str(caught.value)


def test_openais_key_goes_to_no_other_address(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    with ScriptedServer(Refusal(401, {"message": "No key."}), "4") as server:
        with pytest.raises(SetupError, match="Set ABACIST_MODEL_KEY"):
            reply(connect(server))
        monkeypatch.setenv("OPENAI_BASE_URL", server.url + "/")
        reply(connect(server))
    assert server.keys == [None, "Bearer sk-very-secret"]
    addresses = ["https://api.openai.com/v1", "http://api.openai.com/v1", "https://api.openai.com.example/v1"]
    sent = ["authorization" in Access.of(AgentSettings(base_url=address)).headers for address in addresses]
    assert sent == [True, False, False]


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


@pytest.fixture(scope="module")
def llama_url():
    with llama_server(as_gguf(Source.find("HuggingFaceTB/SmolLM2-135M-Instruct"), "q8_0")) as url:
        yield url


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_real_server_makes_a_native_call_and_takes_its_result(llama_url, api):
    parameters = {"type": "object", "properties": {"city": {"enum": ["Oslo", "Lima"]}}, "required": ["city"]}
    tools, messages = [ToolSpec("weather", "WEATHER", "A city's weather.", parameters)], []
    for city in ("Lima", "Oslo", "Lima"):  # So small a model needs showing, and the server's grammar as well.
        call = Call("weather", json.dumps({"city": city}))
        messages += [Message("user", f"{city}?"), Message("assistant", "", (call,))]
        messages += [Message("tool", "Rain", call_id=call.id), Message("assistant", "Rain.")]
    endpoint = Endpoint(AgentSettings(base_url=llama_url, api=api, extra_body={"tool_choice": "required"}))
    _, finish = reply(endpoint, [*messages, Message("user", "Oslo?")], tools=tools)
    assert [(call.name, tools[0].read(call)) for call in finish.calls] == [("weather", {"city": "Oslo"})]


def test_a_real_server_in_tags_and_with_too_long_a_question(llama_url, docker_sandbox):
    settings = {"tool_format": "tags", "mode": "code", "max_steps": 2, "max_tokens": 100, "temperature": 0}
    with Agent(base_url=llama_url, sandbox=docker_sandbox, **settings) as agent:
        answer = agent.ask("What is 123 * 456?")
        assert answer.error is None and answer.steps and answer.usage.prompt_tokens > 400
        assert agent.ask("1 2 3 4 5 " * 1000).overflowed
