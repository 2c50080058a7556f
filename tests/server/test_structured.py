"""Structured output, asked for in the shapes that agent frameworks send by default."""

import json

import openai
import pytest

from abacist.models import Finish, Piece
from tests.scripted import Refusal, ScriptedServer
from tests.server.serving import serving

COMPUTED = ("Multiply.\n<CODE>print(6 * 7)</CODE>", "It is \\boxed{42}.")
ASKED = [{"role": "user", "content": "What are six sevens, in apples?"}]
RIGHT = {"answer": 42, "unit": "apples", "explanation": "6 times 7"}
FIELDS = {"answer": {"type": "integer"}, "unit": {"type": "string"}, "explanation": {"type": "string"}}
SCHEMA = {"properties": FIELDS, "required": list(FIELDS), "type": "object", "additionalProperties": False}
TOOL = {"name": "final_result", "description": "Ends the run.", "parameters": SCHEMA, "strict": True}


def as_format(schema):
    return {"type": "json_schema", "json_schema": {"schema": schema, "name": "Out", "strict": True}}


CHAT_SHAPES = {
    "LangChain": {"response_format": as_format(SCHEMA)},
    "LangChain, by a function": {
        "parallel_tool_calls": False,
        "tool_choice": {"type": "function", "function": {"name": "Out"}},
        "tools": [{"type": "function", "function": TOOL | {"name": "Out"}}],
    },
    "pydantic-ai": {"tool_choice": "required", "tools": [{"type": "function", "function": TOOL}]},
    "any object": {"response_format": {"type": "json_object"}},
}
RESPONSE_SHAPES = {
    "Agents SDK": {
        "include": [],
        "text": {"format": {"type": "json_schema", "name": "final_output", "schema": SCHEMA, "strict": True}},
        "tools": [],
    },
    "pydantic-ai": {"tool_choice": "required", "tools": [TOOL | {"type": "function"}]},
}


def reply_to(api, schema=SCHEMA, messages=ASKED):
    reply = api.chat.completions.create(model="abacist", messages=messages, response_format=as_format(schema))
    return reply.choices[0].message


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("shape", CHAT_SHAPES)
def test_a_chat_completion_carries_the_answer(api, script, shape, stream):
    script(*COMPUTED, json.dumps(RIGHT))
    request = {"model": "abacist", "messages": ASKED} | CHAT_SHAPES[shape]
    if stream:
        with api.chat.completions.stream(**request) as chunks:
            message = chunks.get_final_completion().choices[0].message
    else:
        message = api.chat.completions.create(**request).choices[0].message
    assert json.loads(message.tool_calls[0].function.arguments if "tools" in request else message.content) == RIGHT


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("shape", RESPONSE_SHAPES)
def test_a_response_carries_the_answer(api, script, shape, stream):
    model = script(*COMPUTED, json.dumps(RIGHT))
    response = api.responses.create(model="abacist", input=ASKED, stream=stream, **RESPONSE_SHAPES[shape])
    response = list(response)[-1].response if stream else response
    last = response.output[-1]
    assert json.loads(last.arguments if shape == "pydantic-ai" else response.output_text) == RIGHT
    assert [request.schema for request in model.requests] == [None, None, SCHEMA]
    assert response.usage.total_tokens == 330


@pytest.mark.parametrize("wrong", ["No.", '{"answer": "42"}', json.dumps(RIGHT | {"answer": 36}), '{"answer": NaN}'])
def test_a_wrong_copy_gets_one_retry_and_then_a_refusal(api, script, wrong):
    script(*COMPUTED, wrong, f"Here it is:\n```json\n{json.dumps(RIGHT)}\n```")
    assert json.loads(reply_to(api).content) == RIGHT
    model = script(*COMPUTED, wrong)
    message = reply_to(api)
    assert (message.content, len(model.requests)) == (None, 4)
    assert message.refusal.startswith("The answer is 42, but")


def test_no_answer_is_a_refusal_and_not_invented_fields(api, script):
    model = script([Piece("Well"), Finish(1, 10**6, cut_off=True)])
    response = api.responses.create(model="abacist", input=ASKED, **RESPONSE_SHAPES["pydantic-ai"])
    assert "no answer" in response.output[-1].content[0].refusal
    assert not any(request.schema for request in model.requests)


def test_one_field_is_filled_without_the_model(api, script):
    model = script()
    schema = {"properties": {"response": {"type": "number"}}, "required": ["response"]}
    assert reply_to(api, schema, [{"role": "user", "content": "2x = -2468"}]).content == '{"response": -1234}'
    assert model.requests == []


@pytest.mark.parametrize(
    ("schema", "told"),
    [
        ({"type": "whole"}, "isn't valid"),
        ({"description": "x" * 50_000}, "at most 50,000"),
        (json.loads('{"items":' * 50 + "{}" + "}" * 50), "nested at most"),
        ({"$ref": "#"}, "without end"),
        ({"$ref": "#/$defs/absent"}, "can't be applied"),
    ],
)
def test_a_schema_that_cannot_be_used_is_a_400(api, script, schema, told):
    script(*COMPUTED, json.dumps(RIGHT))
    with pytest.raises(openai.BadRequestError, match=told):
        reply_to(api, schema)


def test_a_reference_to_elsewhere_is_refused(api, client):
    with pytest.raises(openai.BadRequestError, match="only to its own parts"):
        reply_to(api, {"properties": {"a": {"$ref": f"{client.url}/openapi.json"}}})


def test_an_endpoint_is_held_to_the_schema_unless_it_refuses(sandbox, monkeypatch):
    refusal = Refusal(400, {"message": "response_format is not supported"})
    with ScriptedServer(*COMPUTED, refusal, json.dumps(RIGHT)) as model:
        monkeypatch.setenv("ABACIST_BASE_URL", model.url)
        with serving("scripted", sandbox) as client:
            assert json.loads(reply_to(openai.OpenAI(base_url=f"{client.url}/v1", api_key="unused")).content) == RIGHT
    assert model.requests[2]["response_format"]["json_schema"]["schema"] == SCHEMA
    assert "response_format" not in model.requests[3]
