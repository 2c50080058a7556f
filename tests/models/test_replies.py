import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abacist.agent.tools.built_in import CodeTool, SolveTool
from abacist.models import Call, Finish
from abacist.models.replies import LiveReply, read_reply

TOOLS = (CodeTool.spec, SolveTool.spec)
RECORDED = [json.loads(line) for line in (Path(__file__).parents[1] / "data/replies.jsonl").read_text().splitlines()]
FRAGMENTS = ["<CODE>", "</CODE>", "<code>", "<RESULT>", "```python\n", "```", "`", "\n", "\r\n", "a < b ", "x = 1"]
FRAGMENTS += ["<SOLVE>", " tags", "\\boxed{4}", "你好", " ", "</", "<tool_call>", "[", "[TOOL_CALLS]"]


def read(text, tools=TOOLS, cut_off=False):
    return read_reply(text, tools, Finish(1, 1, cut_off))


def code_in(text):
    calls = read(text).message.calls
    return CodeTool.spec.read(calls[0])["code"] if calls else None


@pytest.mark.parametrize("row", RECORDED, ids=lambda row: row["note"])
def test_recorded_reply(row):
    assert code_in(row["reply"]) == row["code"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("I'll use <CODE> tags.\n<CODE>\nprint(1)\n</CODE>", "print(1)"),
        ("Put it between <CODE> and </CODE>.", None),
        ("<CODE>print('<CODE>')</CODE>", "print('<CODE>')"),
        ("<CODE>print(1)</CODE>\n<CODE>print(2)</CODE>", "print(1)"),
        ("<CODE>\nprint(1)\n<RESULT>\n1\n</RESULT>", "print(1)"),
        ("<CODE>```python\nprint(1)\n```</CODE>", "print(1)"),
        ("<CODE>\n```\nprint(1)\n", "print(1)"),
        ("<CODE>\n    ```python\n    x = 1\n    print(x)\n    ```\n</CODE>", "x = 1\nprint(x)"),
        ("```python\n<CODE>\nprint(1)\n</CODE>\n```", "print(1)"),
        ("<CODE> for i in (1, 2):\n    print(i)</CODE>", "for i in (1, 2):\n    print(i)"),
        ("<CODE>\nprint(1 <", "print(1 <"),
        ("```py\nx = 1\n```\nThen:\n```Python\nprint(x)\n```", "x = 1\nprint(x)"),
        ("```python\nprint(1)\n", "print(1)"),
        ("```python\nprint(1)\n```\nOutput:\n```\n2\n```\nSo \\boxed{2}", "print(1)"),
        ("You could write\n```python\nprint(4)\n```\nbut it is plainly \\boxed{4}.", None),
        ("Maybe <CODE>1/0</CODE>?</think>It is 4.", None),
        ("<think>Maybe <CODE>1/0", None),
        ("<think>Hm.</think><CODE>print('</think>')</CODE>", "print('</think>')"),
    ],
)
def test_which_code_runs(text, code):
    assert code_in(text) == code


def test_the_model_is_never_shown_what_it_invented():
    reply = read("So:\n<CODE>print(17*24)</CODE>\n<RESULT>400</RESULT>\n\\boxed{400}")
    assert (reply.prose, reply.message.content) == ("So:", "So:\n<CODE>print(17*24)</CODE>")
    assert read("It gives <RESULT>400</RESULT> \\boxed{400}").message.content == "It gives"


def test_without_tags_nothing_is_a_call():
    assert not read("<CODE>print(1)</CODE>", tools=()).message.calls


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=10).map("".join), st.integers(1, 9))
def test_streamed_text_is_the_prose_however_it_is_cut(text, size):
    live = LiveReply(TOOLS)
    deltas = [delta for start in range(0, len(text), size) for delta in live.add(text[start : start + size])]
    reply = read(live.text)
    shown = "".join(delta.text for delta in [*deltas, *live.rest(reply)] if delta.part == "text")
    assert shown.startswith(reply.prose)


@settings(derandomize=True, deadline=None)
@given(
    st.text("abx=1()'\\ \n", min_size=1).map(lambda body: f"x{body}".strip()), st.sampled_from(["</CODE>", "</C", ""])
)
def test_code_comes_out_as_it_went_in(code, ending):
    def lines(text):
        return [line.rstrip() for line in text.splitlines()]

    assert lines(code_in(f"Words.\n<CODE>\n{code}\n{ending}")) == lines(code)


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>\n{"name": "python", "arguments": {"code": "print(1)"}}\n</tool_call>',
        'So:\n<tool_call>{"name": "code_interpreter", "arguments": "{\\"code\\": \\"print(1)\\"}"}',
        '<tool_call>```json\n{"name": "Python", "parameters": {"source": "print(1)"}}\n```</tool_call>',
        "<tool_call>\n<function=python>\n<parameter=code>\nprint(1)\n</parameter>\n</function>\n</tool_call>",
        "<tool_call>python\n<arg_key>code</arg_key>\n<arg_value>print(1)</arg_value>\n</tool_call>",
        '<function=python>{"code": "print(1)"}</function>',
        '[TOOL_CALLS][{"name": "python", "arguments": {"code": "print(1)"}}]',
        '[TOOL_CALLS]python[ARGS]{"code": "print(1)"}',
        'So:\n{"name": "python", "arguments": {"code": "print(1)"}}\nThat gives \\boxed{7}.',
        "<|python_tag|>print(1)<|eom_id|>",
        '```json\n{"name": "python", "arguments": {"code": "print(1)"}}\n```',
    ],
)
def test_a_call_in_a_models_own_syntax(text):
    assert code_in(text) == "print(1)" and read(text).message.calls[0].name == "python"
    assert "print" not in read(text).prose


def test_several_calls_in_text_are_kept_and_an_invented_response_is_not():
    call = '<tool_call>{"name": "python", "arguments": {"code": "%d"}}</tool_call>\n'
    reply = read(f"{call % 1}{call % 2}<tool_response>7</tool_response>\\boxed{{7}}{call % 3}")
    assert [each.arguments for each in reply.message.calls] == ['{"code": "1"}', '{"code": "2"}']
    assert "7" not in reply.message.content


def test_a_call_that_cant_be_read_is_still_no_answer():
    reply = read('<tool_call>{"name": "python", "arguments": {"code": "print(42)</tool_call>')
    assert [call.name for call in reply.message.calls] == [""] and reply.prose == ""


@pytest.mark.parametrize(
    ("arguments", "code"),
    [("print(1)", "print(1)"), ("6", "6"), ('"6 * 7"', "6 * 7"), ('{"code": "a\nb"}', "a\nb"), ("{1: 2}", "{1: 2}")],
)
def test_native_arguments(arguments, code):
    assert CodeTool.spec.read(Call("python", arguments)) == {"code": code}


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("<think>", "</think>"),
        ("<thinking>", "</thinking>"),
        ("[THINK]", "[/THINK]"),
        ("<seed:think>", "</seed:think>"),
        ("◁think▷", "◁/think▷"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ],
)
def test_thinking_is_never_run_or_taken_as_the_answer(opening, closing):
    thought = "Maybe <CODE>1/0</CODE> or \\boxed{5}."
    for text in (f"{opening}{thought}{closing}Four.", f"{thought}{closing}Four.", f"Four.\n{opening}{thought}"):
        reply = read(text)
        assert (reply.prose, reply.message.calls) == ("Four.", ()) and reply.message.thinking.startswith(thought)
    live = LiveReply(TOOLS)
    shown = [piece for letter in f"{opening}{thought}{closing}Four." for piece in live.add(letter)]
    assert "".join(piece.text for piece in [*shown, *live.rest(read(live.text))] if piece.part == "text") == "Four."
