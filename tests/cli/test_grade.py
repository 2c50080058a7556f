import json
import subprocess
import sys
from pathlib import Path

import pytest

CASES = Path(__file__).parents[1] / "data/cases.jsonl"


def run_grade(*arguments, rows=()):
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    command = [sys.executable, "-m", "abacist", "grade", *arguments]
    return subprocess.run(command, input=lines, capture_output=True, text=True, check=False)


def test_each_row_gets_a_line():
    done = run_grade(CASES)
    verdicts = [json.loads(line) for line in done.stdout.splitlines()]
    labels = [json.loads(line) for line in CASES.read_text().splitlines()]
    assert [(v["id"], v["correct"]) for v in verdicts] == [(row["id"], row["correct"]) for row in labels]
    assert verdicts[5] == {"id": "case-6", "extracted": "73", "correct": True}
    assert (done.returncode, done.stderr) == (0, "19 of 30 correct\n")


def test_numbers_nulls_and_tolerances():
    rows = [
        {"response": "It is 18.", "gold": 18.0},
        {"response": None, "gold": 0},
        {"response": "It is 6.", "gold": "B", "choices": [4, 6]},
        {"response": "3.14", "gold": r"\pi", "tolerance": 0.01},
    ]
    verdicts = [json.loads(line) for line in run_grade("-", rows=rows).stdout.splitlines()]
    assert [(v["id"], v["correct"]) for v in verdicts] == [(1, True), (2, False), (3, True), (4, True)]


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ({"response": "1"}, "no 'gold'"),
        ({"response": "1", "gold": None}, "The gold answer is empty"),
        ({"response": {}, "gold": "1"}, "'response' must be text"),
        ({"response": "1", "gold": "A", "choices": "AB"}, "'choices' must be a list"),
    ],
)
def test_a_bad_row_is_named(row, fault):
    done = run_grade("-", rows=[row])
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: standard input, line 1: {fault}")


def test_strict_and_another_encoding(tmp_path):
    rows = [{"response": "答案是5。", "gold": "['5']"}, {"response": r"\boxed{2+3}", "gold": 5}]
    (path := tmp_path / "rows.jsonl").write_text("\n".join(json.dumps(r, ensure_ascii=False) for r in rows), "gbk")
    assert run_grade(path, "--strict", "--encoding", "gbk").stderr == "1 of 2 correct\n"
