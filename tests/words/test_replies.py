import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abacist.words.replies import read_translation

EQUATIONS = ["x + y = 14", "x = 3y"]
MEANINGS = {"x": "adult tickets", "y": "child tickets"}


@pytest.mark.parametrize(
    "reply",
    [
        "x: adult tickets\ny: child tickets\nx + y = 14\nx = 3y",
        "x + y = 14\r\nx = 3y\r\nx: adult tickets\r\ny: child tickets",
        "Sure!\nLet x be adult tickets.\nLet y = child tickets\n\nEquations:\n1. x + y = 14,\nand\n2. x = 3y.",
        "- **x**: adult tickets\n- `y`: child tickets\n```text\nx + y = 14\nx = 3y\n```",
        "$x$: adult tickets\n\\(y\\): child tickets\n\\[\\begin{cases} x + y &= 14 \\\\ x &= 3y \\end{cases}\\]",
        "x is adult tickets\ny is child tickets\nTotal: x + y = 14\nEquation 2: x = 3y\nSolving gives\ny = 99",
        "x: adult tickets\ny: child tickets\nx + y = 14\nx = 3y\nx + y = 14",
    ],
)
def test_replies_as_models_write_them(reply):
    translation = read_translation(reply)
    assert (translation.equations, translation.meanings) == (EQUATIONS, MEANINGS)


@pytest.mark.parametrize("equation", ["x**2 = 4", "2.5 * x = 5", "-x = 3", "x = adults - kids", "(x + 1)**2 = y**3"])
def test_maths_is_not_taken_for_markup_or_words(equation):
    assert read_translation(equation).equations == [equation]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("xy =:+*$`\\\n12.-<>abc"))
def test_any_reply_gives_single_lines(reply):
    translation = read_translation(reply)
    assert all("\n" not in line for line in [*translation.equations, *translation.meanings.values()])
