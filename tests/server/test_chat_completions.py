import base64
import json
import threading

import openai
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abacist.errors import ContextOverflowError, ModelError
from abacist.models import Finish, Piece
from abacist.server import responses
from abacist.server.openai_api.answering import StopCutter
from tests.server.serving import PLOT, events, serving

COMPUTED = ("Multiply.\n<CODE>print(6 * 7)</CODE>", "It is \\boxed{42}.")
QUESTION = [{"role": "user", "content": "What are six sevens?"}]


def complete(api, messages=QUESTION, **options):
    return api.chat.completions.create(model="abacist", messages=messages, **options)


def test_the_one_model_is_listed(api):
    assert [model.id for model in api.models.list()] == ["abacist"]
    assert api.models.retrieve("abacist").owned_by == "abacist"
    with pytest.raises(openai.NotFoundError):
        api.models.retrieve("other")


def test_a_reply_shows_the_work_and_its_usage(api, script):
    script(*COMPUTED)
    reply = complete(api)
    content = "Multiply.\n\n```python\nprint(6 * 7)\n```\n\n```output\n42\n```\n\nIt is \\boxed{42}."
    assert (reply.choices[0].message.content, reply.choices[0].finish_reason) == (content, "stop")
    assert (reply.usage.prompt_tokens, reply.usage.completion_tokens, reply.usage.total_tokens) == (200, 20, 220)
    assert (reply.abacist["status"], reply.abacist["answer"]) == ("answered", "42")


def test_a_stream_adds_up_to_the_same_reply(api, script):
    script(*COMPUTED)
    whole = complete(api)
    script(*COMPUTED)
    with api.chat.completions.stream(
        model="abacist", messages=QUESTION, stream_options={"include_usage": True}
    ) as stream:
        pieces = [event.delta for event in stream if event.type == "content.delta"]
        streamed = stream.get_final_completion()
    assert len(pieces) > 5
    assert streamed.choices[0].message.role == "assistant"
    assert (streamed.choices[0].message.content, streamed.usage) == (whole.choices[0].message.content, whole.usage)


def test_a_stream_ends_with_done_and_has_usage_only_on_request(client, script):
    script("\\boxed{yes}")
    sent = events(
        client.post("/v1/chat/completions", json={"model": "abacist", "messages": QUESTION, "stream": True}).text
    )
    assert sent.pop()[1] == "[DONE]"
    assert all(len(chunk["choices"]) == 1 and "usage" not in chunk for _, chunk in sent)


def test_history_system_messages_and_parts_reach_the_model(api, script):
    model = script("\\boxed{yes}")
    parts = [{"type": "text", "text": "And"}, {"type": "text", "text": "now?"}]
    said = [("system", "Be brief."), ("user", "One."), ("user", "Two."), ("assistant", "Three."), ("user", parts)]
    complete(api, [{"role": role, "content": content} for role, content in [*said, ("developer", "Use French.")]])
    system, *_, earlier, replied, asked = model.requests[0].messages
    assert system.content.endswith("Be brief.\n\nUse French.")
    assert (earlier.content, replied.content) == ("One.\n\nTwo.", "Three.")
    assert asked.content.startswith("And\nnow?")


def test_a_file_part_reaches_the_code(api, script):
    script("<CODE>print(open('sales.csv').read())</CODE>", "\\boxed{done}")
    data = "data:text/csv;base64," + base64.b64encode(b"a,b\n1,2").decode()
    parts = [{"type": "file", "file": {"filename": "sales.csv", "file_data": data}}, {"type": "text", "text": "Show."}]
    assert "```output\na,b\n1,2\n```" in complete(api, [{"role": "user", "content": parts}]).choices[0].message.content


def test_a_plot_is_shown_but_not_sent_back_to_the_model(api, script):
    script(f"<CODE>{PLOT}</CODE>", "\\boxed{drawn}")
    reply = complete(api).choices[0].message
    assert "![plot](data:image/png;base64,iVBOR" in reply.content
    model = script("\\boxed{yes}")
    complete(api, [*QUESTION, reply, {"role": "user", "content": "Is it rising?"}])
    assert "[a plot]" in model.requests[0].messages[-2].content
    assert "iVBOR" not in model.requests[0].messages[-2].content


def test_written_files_reach_the_caller_but_not_the_model(api, script):
    script("<CODE>print(open('out.csv', 'w').write('a,b'))</CODE>", "\\boxed{written}")
    reply = complete(api)
    assert reply.abacist["files"] == [{"name": "out.csv", "media_type": "text/csv", "base64": "YSxi"}]
    assert "[out.csv](data:text/csv;base64,YSxi)" in reply.choices[0].message.content
    model = script("\\boxed{yes}")
    complete(api, [*QUESTION, reply.choices[0].message, {"role": "user", "content": "Is it there?"}])
    assert "YSxi" not in model.requests[0].messages[-2].content


def test_a_request_for_a_title_gets_one_plain_reply(api, script):
    chat = "\n\nConversation:\nUser: What is 17% of 2,340.55?\nAI: 397.8935"
    model = script("17% of 2,340.55")
    reply = complete(api, [{"role": "user", "content": f"Provide a short title for the conversation.{chat}"}])
    assert (reply.choices[0].message.content, len(model.requests)) == ("17% of 2,340.55", 1)
    assert "<CODE>" not in str(model.requests[0].messages)

    task = '### Task:\nGenerate 1-3 tags for the chat history.\nJSON format: { "tags": ["a"] }' + chat
    model = script('```json\n{"tags": ["Percentages"]}\n```')
    chunks = complete(api, [{"role": "user", "content": task}], stream=True)
    assert json.loads("".join(chunk.choices[0].delta.content or "" for chunk in chunks)) == {"tags": ["Percentages"]}
    [request] = model.requests
    assert (request.schema["required"], request.schema["additionalProperties"]) == (["tags"], False)


def test_thinking_is_kept_apart(api, script):
    script([Piece("Hmm.", thinking=True), Piece("\\boxed{yes}"), Finish(1, 1)])
    message = complete(api).choices[0].message
    assert (message.reasoning_content, message.content) == ("Hmm.", "\\boxed{yes}")


def test_a_bare_equation_needs_no_model(api, script):
    model = script()
    reply = complete(api, [{"role": "user", "content": "x^2 - 5x + 6 = 0"}])
    assert reply.choices[0].message.content.endswith("x = 2 or x = 3")
    assert (reply.usage.total_tokens, model.requests) == (0, [])


def test_sampling_options_are_honoured_within_the_servers_budget(api, script):
    model = script([Piece("Let me"), Finish(1, 50, cut_off=True)], "\\boxed{yes}")
    assert complete(api, temperature=0.5, seed=7, max_tokens=50).choices[0].finish_reason == "length"
    assert (model.requests[0].temperature, model.requests[0].seed, model.requests[0].max_tokens) == (0.5, 7, 50)
    model = script("One. Two. \\boxed{yes}")
    assert complete(api, stop="Two", max_completion_tokens=10**9).choices[0].message.content == "One. "
    assert model.requests[0].max_tokens <= 16_384


@pytest.mark.parametrize(
    ("options", "refusal", "param"),
    [
        ({"model": "local:some/model"}, openai.NotFoundError, "model"),
        ({"messages": []}, openai.BadRequestError, "messages"),
        ({"messages": [{"role": "assistant", "content": "Hi"}]}, openai.BadRequestError, "messages"),
        ({"messages": [{"role": "robot", "content": "Hi"}]}, openai.BadRequestError, "messages.0.role"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}, openai.BadRequestError, "messages"),
        ({"messages": [{"role": "user", "content": [{"type": "file"}]}]}, openai.BadRequestError, "messages"),
        ({"n": 2}, openai.BadRequestError, "n"),
        ({"response_format": {"type": "yaml"}}, openai.BadRequestError, "response_format.type"),
        ({"tool_choice": "required"}, openai.BadRequestError, "tool_choice"),
    ],
)
def test_refusals_have_openais_shape(api, options, refusal, param):
    with pytest.raises(refusal) as raised:
        api.chat.completions.create(**{"model": "abacist", "messages": QUESTION} | options)
    assert (raised.value.type, raised.value.param) == ("invalid_request_error", param)


@pytest.mark.parametrize("stream", [False, True])
def test_a_failing_model_is_a_502_that_is_not_retried(api, script, stream):
    model = script(ModelError("The endpoint is down."))
    with pytest.raises(openai.APIStatusError, match="The endpoint is down") as raised:
        complete(api, stream=stream)
    assert (raised.value.status_code, len(model.requests)) == (502, 1)


@pytest.mark.parametrize("stream", [False, True])
def test_a_chat_that_the_model_finds_too_long_is_a_400(api, script, stream):
    script(*[ContextOverflowError("Too long.")] * 30)
    with pytest.raises(openai.BadRequestError, match="Too long") as raised:
        complete(api, stream=stream)
    assert (raised.value.code, raised.value.param) == ("context_length_exceeded", "messages")


def test_a_failure_in_mid_stream_is_raised_by_the_client(api, script):
    script(COMPUTED[0], ModelError("The endpoint is down."))
    stream = complete(api, stream=True)
    with pytest.raises(openai.APIError, match="The endpoint is down"):
        list(stream)


def test_a_silent_model_is_covered_by_comments(client, script, monkeypatch):
    monkeypatch.setattr(responses, "KEEP_ALIVE_SECONDS", 0.02)
    heard = threading.Event()
    script(lambda _: heard.wait(60) and "\\boxed{yes}")
    with client.stream(
        "POST", "/v1/chat/completions", json={"model": "abacist", "messages": QUESTION, "stream": True}
    ) as reply:
        lines = reply.iter_lines()
        assert next(lines) == ": waiting"
        heard.set()
        assert "data: [DONE]" in list(lines)


def test_optional_tools_are_left_alone_and_a_named_one_gets_the_answer(api, script):
    tools = [{"type": "function", "function": {"name": "record", "parameters": {"properties": {"total": {}}}}}]
    script(*COMPUTED)
    assert complete(api, tools=tools).choices[0].message.tool_calls is None
    script(*COMPUTED)
    [call] = complete(api, tools=tools, tool_choice=tools[0]).choices[0].message.tool_calls
    assert (call.function.name, json.loads(call.function.arguments)) == ("record", {"total": "42"})


@pytest.mark.parametrize("stream", [False, True])
def test_a_smolagents_agent_uses_abacist_as_its_model(client, script, stream):
    from smolagents import OpenAIModel, ToolCallingAgent

    script(*COMPUTED)
    model = OpenAIModel("abacist", api_base=f"{client.url}/v1", api_key="unused")
    agent = ToolCallingAgent([], model, max_steps=1, verbosity_level=-1, stream_outputs=stream)
    assert agent.run("What are six sevens?") == "42"


def test_a_real_model_streams_through_the_api(sandbox, monkeypatch):
    monkeypatch.setenv("ABACIST_THREADS", "1")
    monkeypatch.setenv("ABACIST_MODE", "text")
    with serving("local:HuggingFaceTB/SmolLM2-135M-Instruct", sandbox) as client:
        api = openai.OpenAI(base_url=f"{client.url}/v1", api_key="unused")
        options = {"stream": True, "stream_options": {"include_usage": True}, "max_tokens": 16}
        *chunks, last = complete(api, [{"role": "user", "content": "Say hello."}], **options)
        task = '### Task:\nGenerate a title for the chat.\nJSON format: { "title": "…" }\nUSER: What is 6 * 7?'
        title = complete(api, [{"role": "user", "content": task}]).choices[0].message.content
    assert isinstance(json.loads(title)["title"], str)
    assert sum(bool(chunk.choices[0].delta.content) for chunk in chunks) > 1
    assert last.usage.prompt_tokens > 30
    assert last.usage.completion_tokens > 1


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab", max_size=4)), st.lists(st.text("ab", min_size=1, max_size=4), max_size=3))
def test_where_text_is_cut_does_not_depend_on_its_pieces(pieces, stops):
    def cut(pieces):
        cutter = StopCutter(stops)
        return "".join(map(cutter.add, pieces)) + cutter.held

    text = "".join(pieces)
    assert cut(pieces) == cut([text]) == cut(text)
    assert text.startswith(cut(pieces))
    assert not any(stop in cut(pieces) for stop in stops)
    assert cut(pieces) == text or any(text.startswith(cut(pieces) + stop) for stop in stops)
