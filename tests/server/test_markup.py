import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abacist import solver
from abacist.agent.steps import Alternative, Answer, Code, Delta, Note, Ran, Text, Usage
from abacist.server.narration import Narrator
from abacist.server.page import figures, markup, solver_tab, working
from abacist.server.page.exchange import Exchange

PIECES = ["<b>", "<script>", "![a](b)", "[a](b)", "<a@b.c>", "$", "$$", "\\(", "\\)", "\\[", "\\]", "\\boxed{", "}"]
TEXTS = st.lists(st.sampled_from([*PIECES, "`", "```", "\n", "\r", "*", "x", " ", "&lt;", "\ue000", "\ud800"])).map(
    "".join
)


@settings(derandomize=True, deadline=None)
@given(TEXTS, st.sampled_from([markup.prose, markup.typed, markup.python, markup.output, markup.short_answer]))
def test_no_text_becomes_a_tag_or_leaves_its_line(text, render):
    made = render(text)
    assert not {"b", "script", "img", "a"} & set(re.findall(r"<(\w+)", made))
    assert render is markup.short_answer or not re.search("[\r\n\ud800]", made)
    assert made.count("\ue000") == made.count("\ue001")


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("It costs $5, not $10.", []),
        ("Between $5-$10", []),
        ("Pay $5 or 10$, and \\boxed{25%}", ["\\boxed{25\\%}"]),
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
    solution = solver.solve(problem, tree=True, timeout=120)
    sides = solution.task == "equations" and solver.sample_sides(problem)
    assert solution.answer
    assert 'class="answer"' in working.solution_html(solution)
    assert not sides or "data:image/png;base64,iVBOR" in figures.sides_picture(sides)
    assert not solution.tree or figures.tree_picture(solution.tree).count('<g class="chosen"') >= 1


def test_the_examples_of_working_are_judged_as_their_labels_say():
    reports = [solver.check_working(text, timeout=120) for text in solver_tab.WORKINGS.values()]
    assert [report.first_wrong for report in reports] == [2, 2, None]
    assert [working.checked_html(report).count('<li class="wrong">') for report in reports] == [1, 1, 0]


def test_only_the_attempt_that_gave_the_answer_stays_open(tmp_path):
    lost, won = [Code("print(1)"), Ran(stdout="1")], [Code("print(2)"), Ran(stdout="2")]
    exchange = Exchange("Which?", [], tmp_path)
    for step in [Note("Some variables were lost."), *lost, Note("Once more."), *won]:
        exchange.add(step)
    exchange.fold_all_but(won)
    others = (Alternative("<b>1</b>", 1, "it computes <i>"),)
    exchange.add(Answer("answered", "2", usage=Usage(model_calls=4), verdict="disputed", alternatives=others))
    exchange.end()
    _, note, folded, code, result, verdict = (message.content for message in exchange.messages)
    assert "were lost" in note and "<details><summary>Other attempts" in folded and "Once more." in folded
    assert "<details open>" in code and "<pre>2</pre>" in result
    assert "abacist-verdict disputed" in verdict and "&lt;b&gt;1&lt;/b&gt;</strong> (it computes &lt;i&gt;)" in verdict
