"""Exported notebooks, run cell by cell in a session that has no prelude and no files."""

import re
from pathlib import Path

import nbformat
from markdown_it import MarkdownIt

from abacist.agent.jupyter import export_notebook
from abacist.agent.saved_chat import load_chat, save_chat
from abacist.agent.steps import Code, Ran, Text
from abacist.agent.turn import Turn
from abacist.sandbox import File

SALES = 'Sales in March\n\nitem,price\npen,"$1,020"\nink,$22\nTotal,"$1,042"\n'


def cells_of(turns):
    notebook = nbformat.reads(export_notebook(turns).decode(), nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    return notebook.cells


def printed(cells, sandbox):
    with sandbox.session() as session:
        results = [session.run(cell.source) for cell in cells if cell.cell_type == "code"]
    assert [result.stderr for result in results if result.status != "ok"] == []
    return re.findall(r"(?m)^is (.*)", "".join(result.stdout for result in results))


def test_it_runs_and_prints_what_the_conversation_did(make, docker_sandbox, tmp_path):
    replies = [
        "<CODE>print('is', df.price.sum(), np.sqrt(4), sympy.diff(x**2)); plt.plot([1, 2])</CODE>",
        '<CODE>words = """a\nb"""\nfor n in range(3):\n\tpass\n1 / 0</CODE>',
        "<CODE>%timeit 1</CODE>",
        "<SQL>CREATE TABLE dear AS SELECT * FROM sales WHERE item = 'pen'</SQL>",
        "<CODE>print('is', repr(words), n, sql('SELECT count(*) FROM dear').iloc[0, 0]); exit()\nn = 9</CODE>",
        "\\boxed{1042}",
        "<CODE>print('is', df.price.sum(), n, round(irr_percent([-1000, 300, 400, 500, 600]), 2))</CODE>",
        "\\boxed{24.89}",
    ]
    agent, _ = make(*replies)
    with agent.conversation() as chat:
        chat.ask("x^2 = 4")
        chat.add_files([File("sales.csv", SALES.encode())])
        chat.ask("Total?")
        chat.add_files([File("sales.csv", b"item,price\npen,5\nink,6\n")])
        chat.ask("What is the IRR of -1000, 300, 400, 500, 600?")
        save_chat(chat, tmp_path / "chat.json")
    cells = cells_of(chat.turns)
    said = "".join(step.stdout for turn in chat.turns for step in turn.work if step.kind == "result")
    expected = ["1042 2.0 2*x", "'a\\nb' 2 1", "11 2 24.89"]
    assert printed(cells, docker_sandbox) == re.findall(r"(?m)^is (.*)", said) == expected
    assert any("image/png" in output.get("data", ()) for cell in cells for output in cell.get("outputs", ()))
    assert "x = -2 or x = 2" in str(cells) and "Exact: " in str(cells)
    assert cells_of(load_chat(agent, tmp_path / "chat.json").turns) == cells


def test_a_chat_of_version_1_is_exported_with_its_code(make, docker_sandbox):
    turns = load_chat(make()[0], Path(__file__).parents[1] / "data/v1/chat.json").turns
    later = Turn("?", (Code("print('is', sacks)"), Ran()))
    assert printed(cells_of([*turns, later]), docker_sandbox) == ["3046.0"]


def test_a_block_that_ran_out_of_time_still_sets_what_it_did(docker_sandbox):
    work = [Code("n = 7\nwhile True: pass"), Ran("timeout", seconds=0.3), Code("while True: pass"), Ran("timeout")]
    assert printed(cells_of([Turn("?", (*work, Code("print('is', n)"), Ran()))]), docker_sandbox) == ["7"]


def test_text_stays_text():
    words = "<b>a</b> ![p](/p.png) \\(<img src=x> [a](b)\\) costs $5 or $10 ``` <i> `x<y` \\boxed{5%}\n~~~\n```\n<a>"
    for cell in cells_of([Turn(words, (Text(words),))])[1:]:
        assert not re.search(r"<(b|img|a|i)\b", MarkdownIt().render(cell.source))
        assert r"\\$5 or \\$10" in cell.source and r"$\boxed{5\%}$" in cell.source
