import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from abacist.cli import build_app
from tests.eval.helpers import number_in, run_here, write_sums, wrong_on_threes
from tests.scripted import ScriptedServer, chunk


def export(*arguments):
    return CliRunner().invoke(build_app(("export",)), ["export", *map(str, arguments)])


def calls_then_answers(request):
    if request["messages"][-1]["role"] == "tool":
        return wrong_on_threes(request)
    code = json.dumps({"code": f"print({number_in(request)} * 2)"})
    call = {"index": 0, "id": "c1", "type": "function", "function": {"name": "python", "arguments": code}}
    return [chunk(reasoning_content="Twice as many."), chunk("tool_calls", tool_calls=[call])]


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    with ScriptedServer(calls_then_answers) as server:
        run_here(write_sums(folder / "sums.jsonl", 3), server, folder / "run", {"concurrency": 1}, mode="auto")
    return folder / "run", server.requests


def test_each_line_is_what_the_model_saw_and_wrote(asked):
    run, requests = asked
    rows = [json.loads(line) for line in export(run, "--for-openai").stdout.splitlines()]
    assert len(rows) == 3
    seen = [
        {key: value for key, value in each.items() if key != "reasoning_content"} for each in requests[1]["messages"]
    ]
    assert rows[0]["messages"] == [*seen, {"role": "assistant", "content": r"\boxed{2}"}]
    assert rows[0]["tools"] == requests[1]["tools"]
    rows = [json.loads(line) for line in export(run, "--only-correct").stdout.splitlines()]
    calls = [row["messages"][-3]["tool_calls"][0]["function"]["arguments"] for row in rows]
    assert calls == [{"code": "print(1 * 2)"}, {"code": "print(2 * 2)"}]
    assert rows[0]["messages"][-3]["reasoning_content"] == "Twice as many."


def test_only_an_export_of_the_same_run_is_replaced(asked, tmp_path):
    out = tmp_path / "train.jsonl"
    assert export(asked[0], "--out", out).exit_code == export(asked[0], "--out", out, "--only-correct").exit_code == 0
    assert len(out.read_text().splitlines()) == 2
    out.write_text(own := '{"messages": [{"role": "user", "content": "My own data"}]}\n')
    assert "was left as it is" in str(export(asked[0], "--out", out).exception)
    assert out.read_text() == own


def test_a_run_of_format_1_says_why_it_has_nothing():
    failure = export(Path(__file__).parents[1] / "eval/format_1/run").exception
    assert "2 from a release that kept no messages" in str(failure)
