import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from abacist.cli import build_app
from abacist.errors import InputError

FIELDS = {
    "status",
    "method",
    "read_as",
    "unknowns",
    "solutions",
    "decimals",
    "complete",
    "steps",
    "conditions",
    "error",
}


def run(*arguments, **details):
    app = build_app(("solve", "train"))
    return CliRunner().invoke(app, arguments, env={"ABACIST_SOLVE_TIMEOUT": "120"}, catch_exceptions=False, **details)


def test_steps_are_shown_with_reasons():
    result = run("solve", "sqrt(x+7) = x - 5")
    assert result.exit_code == 0
    assert "Square both sides" in result.stdout and "x = 2 is rejected" in result.stdout
    assert result.stdout.endswith("Answer: x = 9\n")


@pytest.mark.parametrize(
    ("arguments", "solutions"),
    [
        (["-3x + 5 = 11"], ["-2"]),
        (["-x=3"], ["-3"]),
        (["2x", "+", "3", "=", "11"], ["4"]),
        (["x + y = 3", "x - y = 1"], ["(2, 1)"]),
        (["x + y = 3", "x - y = 1", "--for", "y,x"], ["(1, 2)"]),
        (["x^2 = -1", "--domain", "complex"], ["I", "-I"]),
        (["cos x = 0", "--domain", "[0, pi]"], ["pi/2"]),
    ],
)
def test_json(arguments, solutions):
    solution = json.loads(run("solve", *arguments, "--json").stdout)
    assert solution.keys() >= FIELDS
    assert solution["solutions"] == solutions


def test_exit_statuses():
    assert run("solve", "x + 1 = x").exit_code == 0
    assert run("solve", "cos x = x", "--method", "steps").exit_code == 1
    invalid = run("solve", "x + = \x1b[2J")
    assert (invalid.exit_code, invalid.stdout) == (2, "")
    assert "\x1b[2J" not in invalid.stderr and "error:" in invalid.stderr


@pytest.mark.parametrize("arguments", [[], ["x = 1", "--jsno"], ["x = 1", "--batch", "file"], ["--batch", "absent"]])
def test_bad_usage(arguments):
    with pytest.raises(InputError):
        run("solve", *arguments)


def test_latex_and_tree():
    assert r"\boxed{x = \frac{1}{2}}" in run("solve", "2x = 1", "--latex").stdout
    assert "divide: visits 1" in run("solve", "2x = 1", "--tree").stdout


def test_a_bad_row_does_not_stop_a_batch(tmp_path):
    rows = [
        {"id": "a", "input": "V = IR", "unknowns": ["I"]},
        {"id": "b", "input": 7},
        {"input": "y' = 1", "variable": "t"},
    ]
    (tmp_path / "rows").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)), encoding="utf-8")
    results = [json.loads(line) for line in run("solve", "--batch", str(tmp_path / "rows")).stdout.splitlines()]
    assert [(row["id"], row["solutions"]) for row in results] == [("a", ["V/R"]), ("b", []), (5, ["t + C1"])]


def test_a_batch_in_several_processes_keeps_its_order():
    rows = "".join(json.dumps({"id": k, "input": f"x - 1 = {k}"}) + "\n" for k in range(90))
    command = [sys.executable, "-m", "abacist", "solve", "--batch", "-", "--jobs", "2", "--timeout", "120"]
    output = subprocess.run(command, input=rows, capture_output=True, text=True, check=True).stdout
    assert [json.loads(line)["solutions"] for line in output.splitlines()] == [[str(k + 1)] for k in range(90)]


def test_training(tmp_path):
    result = run("train", "solver", "--problems", "3", "--rounds", "1", "--out", str(tmp_path / "w"), "--json")
    assert len(json.loads(result.stdout)["rounds"]) == 1
    assert run("solve", "2x = 8", "--weights", str(tmp_path / "w")).stdout.endswith("Answer: x = 4\n")
    with pytest.raises(InputError, match="is a folder"):
        run("train", "solver", "--out", str(tmp_path))


def test_the_task_heads_the_working_and_matrices_are_grids():
    assert run("solve", "factor x^2 - 9").stdout.startswith("Factor x² - 9\n")
    assert run("solve", "invert [[1, 2], [0, 1]]").stdout.endswith("Answer: ⎡1  -2⎤\n        ⎣0   1⎦\n")


def test_a_batch_is_read_in_the_encoding_that_is_named(tmp_path):
    path = tmp_path / "problems.jsonl"
    path.write_text('{"input": "计算：17×24"}\n', encoding="gbk")
    assert json.loads(run("solve", "--batch", str(path), "--encoding", "gbk").stdout)["solutions"] == ["408"]
    with pytest.raises(InputError, match="--encoding"):
        run("solve", "--batch", str(path))
