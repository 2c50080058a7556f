"""The Responses API. The requests have the shapes that the OpenAI Agents SDK sends by default."""

import base64

import openai
import pytest

from abacist.errors import ModelError
from abacist.models import Finish, Piece
from tests.server.serving import events

COMPUTED = ("Multiply.\n<CODE>print(6 * 7)</CODE>", "It is \\boxed{42}.")
QUESTION = {"content": "What are six sevens?", "role": "user"}
REQUEST = {"model": "abacist", "include": [], "input": [QUESTION], "instructions": "Be brief.", "tools": []}


def test_a_response_shows_the_work_and_comes_back_as_history(api, script):
    model = script(*COMPUTED)
    first = api.responses.create(**REQUEST)
    assert first.output_text == "Multiply.\n\n```python\nprint(6 * 7)\n```\n\n```output\n42\n```\n\nIt is \\boxed{42}."
    assert (first.status, first.usage.total_tokens, first.abacist["answer"]) == ("completed", 220, "42")
    assert model.requests[0].messages[0].content.endswith("Be brief.")

    model = script("<CODE>print(open('n.txt').read())</CODE>", "\\boxed{done}")
    file = {"type": "input_file", "filename": "n.txt", "encoding": "gbk"}
    file["file_data"] = base64.b64encode("七".encode("gbk")).decode()
    again = {"role": "user", "content": [file, {"type": "input_text", "text": "And this?"}]}
    second = api.responses.create(**REQUEST | {"input": [QUESTION, *first.output, again]})
    assert model.requests[0].messages[-2].content == first.output_text
    assert "```output\n七\n```" in second.output_text


def test_a_stream_builds_the_same_items_in_order(api, script):
    thinking = [Piece("Hmm.", thinking=True), Piece("It is "), Piece("\\boxed{yes}"), Finish(1, 1)]
    script(thinking)
    sent = list(api.responses.create(**REQUEST, stream=True))
    assert [each.sequence_number for each in sent] == list(range(len(sent)))
    assert (sent[0].type, sent[-1].type) == ("response.created", "response.completed")
    assert [each.item for each in sent if each.type == "response.output_item.done"] == sent[-1].response.output
    with api.responses.stream(model="abacist", input="Is it so?") as stream:
        *_, last = (each for each in stream if each.type == "response.output_text.delta")
        reasoning, message = stream.get_final_response().output
    assert (reasoning.summary[0].text, message.content[0].text) == ("Hmm.", "It is \\boxed{yes}")
    assert last.snapshot == message.content[0].text


def test_a_spent_budget_makes_the_response_incomplete(api, script):
    script([Piece("Let me"), Finish(1, 50, cut_off=True)], "\\boxed{yes}")
    assert api.responses.create(**REQUEST, max_output_tokens=50).incomplete_details.reason == "max_output_tokens"


def test_a_failure_has_its_status_or_ends_the_stream(api, client, script):
    script(ModelError("It is down."))
    with pytest.raises(openai.InternalServerError, match="It is down"):
        api.responses.create(**REQUEST, stream=True)
    script(COMPUTED[0], ModelError("It is down."))
    *_, (failed, _), (error, _) = events(client.post("/v1/responses", json=REQUEST | {"stream": True}).text)
    assert (failed, error) == ("response.failed", "error")


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"previous_response_id": "resp_1"}, "stores nothing"),
        ({"input": [{"type": "item_reference", "id": "msg_1"}]}, "item_reference"),
        ({"input": [{"role": "user", "content": [{"type": "input_image"}]}]}, "input_image"),
        ({"input": [], "instructions": None}, "last message"),
        ({"tool_choice": {"type": "web_search"}}, "hand over its answer"),
    ],
)
def test_what_cannot_be_honoured_is_refused(api, change, told):
    with pytest.raises(openai.BadRequestError, match=told):
        api.responses.create(**REQUEST | change)
