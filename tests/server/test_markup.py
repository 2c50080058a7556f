import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abacist import solver
from abacist.agent.steps import Answer, Code, Delta, Note, Text
from abacist.server.narration import Narrator
from abacist.server.page import figures, markup, solver_tab

PIECES = ["<b>", "<script>", "![a](b)", "[a](b)", "<a@b.c>", "$", "$$", "\\(", "\\)", "\\[", "\\]", "\\boxed{", "}"]
TEXTS = st.lists(st.sampled_from([*PIECES, "`", "```", "\n", "\r", "*", "x", " ", "&lt;", "\ue000", "\ud800"])).map(
    "".join
)


@settings(derandomize=True, deadline=None)
@given(TEXTS, st.sampled_from([markup.prose, markup.typed, markup.python, markup.output]))
def test_no_text_becomes_a_tag_or_leaves_its_line(text, render):
    made = render(text)
    assert not {"b", "script", "img", "a"} & set(re.findall(r"<(\w+)", made))
    assert not re.search("[\r\n\ud800]", made)
    assert made.count("\ue000") == made.count("\ue001")


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("It costs $5, not $10.", []),
        ("Between $5-$10", []),
        ("So $a_1 * b_1 < 2$ and \\(c\\).", ["a_1 * b_1 < 2", "c"]),
        ("$$a\n- b$$ and \\[c\n=\nd\\]", ["a - b", "c = d"]),
        ("It is \\boxed{\\frac{1}{2}} or $\\boxed{\\$3}$", ["\\boxed{\\frac{1}{2}}", "\\boxed{\\$3}"]),
        ("`$a$` and\n```\n$$b$$\n```", []),
    ],
)
def test_what_counts_as_maths(text, formulas):
    assert re.findall("[\ue000\ue002](.*?)[\ue001\ue003]", html.unescape(markup.prose(text))) == formulas


def narrated(*steps):
    return "".join(map(Narrator(images=False).tell, steps))


def test_code_cannot_close_its_own_fence():
    assert narrated(Code("'```'")) == "````python\n'```'\n````"


def test_the_chosen_answer_comes_last_when_a_strategy_tried_others():
    told = narrated(Delta("One"), Text("One"), Note("Sample 2"), Text("Two"), Answer("answered", "1", "One"))
    assert told == "One\n\n> Sample 2\n\nTwo\n\nOne"


@pytest.mark.parametrize("problem", [*solver_tab.EXAMPLES, "1/x = 2", "tan(x) = 1", "x = x", "sqrt(-1 - x^2) = 1"])
def test_examples_and_awkward_curves_can_be_drawn(problem):
    solution, sides = solver.solve(problem, tree=True, timeout=120), solver.sample_sides(problem)
    assert solution.answer
    assert 'class="answer"' in solver_tab.solution_html(solution)
    assert not sides or "data:image/png;base64,iVBOR" in figures.sides_picture(sides)
    assert not solution.tree or figures.tree_picture(solution.tree).count('<g class="chosen"') >= 1
