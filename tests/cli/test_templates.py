"""`abacist templates`, and where the user's own are offered."""

import json
import os

import pytest

from tests.cli.test_ask import run
from tests.scripted import ScriptedServer

QUESTION = "A crate holds 6 boxes of 7 pears. How many pears are in the crate?"


@pytest.fixture
def options(tmp_path):
    return {"env": os.environ | {"ABACIST_DATA_DIR": str(tmp_path / "data")}, "cwd": tmp_path}


def test_an_answer_is_kept_offered_to_ask_but_not_to_eval_and_removed(options, tmp_path):
    (tmp_path / "quiz.jsonl").write_text(json.dumps({"question": QUESTION, "answer": "42"}))
    assert "Ask a question first" in run("templates", "keep", "pears", **options).stderr
    with ScriptedServer("<CODE>print(6 * 7)</CODE>", "\\boxed{42}") as server:
        options["env"]["ABACIST_BASE_URL"] = server.url
        run("ask", QUESTION, **options)
        assert "Kept pears(n1, n2)" in run("templates", "keep", "pears", **options).stdout
        assert "Templates on offer: pears" in run("ask", QUESTION, **options).stdout
        assert run("eval", "quiz.jsonl", **options).returncode == 0
        assert "pears(n1" not in str(server.requests[-1])
    assert run("templates", "remove", "pears", **options).returncode == 0
    assert {row["origin"] for row in json.loads(run("templates", "list", "--json", **options).stdout)} == {"built-in"}


def test_a_file_is_added_only_if_its_examples_pass(options, tmp_path):
    source = '\ufeffdef double(x):\n    """Twice x.\n\n    >>> double(2)\n    {}\n    """\n    return 2 * x\n'
    for shown, status in ((5, 2), (4, 0)):
        (tmp_path / "mine.py").write_text(source.format(shown), newline="\r\n")
        assert run("templates", "add", "mine.py", **options).returncode == status
    assert "return 2 * x" in run("templates", "show", "double", **options).stdout


def test_a_file_in_another_encoding(options, tmp_path):
    (tmp_path / "mine.py").write_text('def double(x):\n    """两倍。"""\n    return 2 * x\n', encoding="gbk")
    assert "--encoding" in run("templates", "add", "mine.py", **options).stderr
    assert "两倍" in run("templates", "add", "mine.py", "--encoding", "gbk", **options).stdout
