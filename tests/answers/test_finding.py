import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abacist.answers import final_answer, last_box

PIECES = [
    *"{}()[]$\\*.,=-+^ \n12Ax",
    r"\boxed{",
    r"\text{",
    r"\frac",
    "The answer is ",
    " or ",
    "####",
    "```",
    "</think>",
]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (r"\boxed{24.89\%}", "24.89%"),
        (r"\boxed{\text{yes}}", "yes"),
        (r"\boxed{\$1{,}250.50}", "$1,250.50"),
        (r"\boxed{5\,\text{cm}}", "5 cm"),
        (r"\boxed{90^\circ}", "90°"),
        (r"\boxed{\frac{\sqrt{2}}{2}\text{ m}}", r"\frac{\sqrt{2}}{2}\text{ m}"),
        (r"\boxed{\{1, 2\}}", r"\{1, 2\}"),
        (r"So $x = \boxed{2}$ or $x = \boxed{3}$.", "2, 3"),
        (r"The answer is $\frac{1}{2}$.", r"\frac{1}{2}"),
        (r"The answer is \(x = 3\).", "x = 3"),
        ("Final answer: **73**", "73"),
        ("She has 18 eggs left.", "18"),
        (r"It is \boxed{5} km long.", "5"),
        (r"So $x = -\boxed{5}$.", "-5"),
        ("She pays $29.00 in all.", "$29.00"),
        ("Hello! What would you like to work out today?", None),
        (r"It is \boxed{12", None),
        ("", None),
    ],
)
def test_the_final_answer_is_short_and_readable(reply, answer):
    assert final_answer(reply) == answer


@pytest.mark.parametrize(
    ("reply", "box"),
    [
        (r"\boxed{1} \boxed{\frac{2}{3}}", r"\frac{2}{3}"),
        (r"\boxed{\left\{ x \right.}", r"\left\{ x \right."),
        (r"<think>\boxed{1}</think> 2", None),
        (r"<code>print(r'\boxed{1}')</code>", None),
        (r"\boxed{1} \boxed{2", None),
        ("The answer is 2", None),
    ],
)
def test_the_last_box(reply, box):
    assert last_box(reply) == box


def test_finding_and_plain_numbers_need_no_sympy():
    script = (
        "import sys; from abacist.answers import *; from abacist import worker;"
        r"assert final_answer(r'\boxed{\sqrt2}') and same_answer('1/2', '50%');"
        "assert not {'sympy', 'pint'} & set(sys.modules) and not worker._pool.alive"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@settings(derandomize=True, deadline=None, max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join) | st.text())
def test_any_text_gives_an_answer_or_none(text):
    assert final_answer(text) != ""


@settings(derandomize=True, deadline=None)
@given(st.text(), st.integers())
def test_a_closing_box_wins_over_whatever_was_thought(thinking, number):
    assert final_answer(rf"<think>{thinking}</think>So it is \boxed{{{number}}}.") == str(number)
