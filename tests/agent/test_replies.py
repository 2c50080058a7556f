import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abacist.agent.replies import LiveReply, read_reply

TAGS = ("CODE", "SOLVE")
RECORDED = [json.loads(line) for line in (Path(__file__).parents[1] / "data/replies.jsonl").read_text().splitlines()]
FRAGMENTS = ["<CODE>", "</CODE>", "<code>", "<RESULT>", "```python\n", "```", "`", "\n", "\r\n", "a < b ", "x = 1"]
FRAGMENTS += ["<SOLVE>", " tags", "\\boxed{4}", "你好", " ", "</"]


def code_in(text):
    call = read_reply(text, TAGS).call
    return call and call.source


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
    reply = read_reply("So:\n<CODE>print(17*24)</CODE>\n<RESULT>400</RESULT>\n\\boxed{400}")
    assert (reply.prose, reply.said) == ("So:", "So:\n<CODE>print(17*24)</CODE>")
    assert read_reply("It gives <RESULT>400</RESULT> \\boxed{400}").said == "It gives"


def test_without_tags_nothing_is_a_call():
    assert read_reply("<CODE>print(1)</CODE>", tags=()).call is None


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=10).map("".join), st.integers(1, 9))
def test_streamed_text_is_the_prose_however_it_is_cut(text, size):
    live = LiveReply(TAGS)
    deltas = [delta for start in range(0, len(text), size) for delta in live.add(text[start : start + size])]
    reply = read_reply(live.text, TAGS)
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
