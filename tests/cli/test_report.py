import csv
import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

from abacist.cli import build_app
from abacist.eval.store import writing
from tests.eval.helpers import abacist, number_in, run_here, write_sums, wrong_on_threes
from tests.scripted import Refusal, ScriptedServer

FORMAT_1 = Path(__file__).parents[1] / "eval/format_1/run"
MARKUP = "<img src=x onerror=\"document.title='ran'\"></details><script>document.title='ran'</script>"
CODE_STEPS = [
    {"kind": "code", "code": "print(1 < 2)"},
    {"kind": "result", "status": "error", "stdout": "True", "stderr": MARKUP, "value": None, "files": []},
]


def second_model(request):
    """Mends 3, 6 and 9, breaks 1, and fails on 12."""
    n = number_in(request)
    if n == 12:
        return Refusal(500, {"message": "overloaded"}, {"x-should-retry": "false"})
    return rf"{MARKUP} \boxed{{{'=1+8' if n == 1 else 2 * n}}}"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for name, reply, count in (("before", wrong_on_threes, 15), ("after", second_model, 12)):
        with ScriptedServer(reply) as server:
            run_here(write_sums(folder / "sums.jsonl", count), server, folder / name)
    with writing(folder / "after") as writer:
        writer.rewrite(r.model_copy(update={"steps": CODE_STEPS + r.steps}) for r in writer.run.records())
    return folder / "before", folder / "after"


def test_runs_are_paired_on_their_common_questions(runs):
    report = json.loads(abacist("report", *runs, "--json").stdout)
    assert report["pairs"] == [
        {"baseline": "before", "run": "after", "common": 11, "mended": 3, "broken": 1, "difference": 2 / 11, "p": 0.625}
    ]
    after = report["runs"][1]
    assert [after[key] for key in ("n", "correct", "errors", "used_code", "failed_blocks")] == [12, 10, 1, 11, 11]
    assert (after["subjects"]["odd"]["correct"], after["subjects"]["odd"]["n"]) == (5, 6)


def test_the_terminal_and_the_csv(runs, tmp_path):
    lines = [
        " ".join(line.split()) for line in abacist("report", *runs, "--csv", tmp_path / "r.csv").stdout.splitlines()
    ]
    assert "after 10/11 90.9% 62.3% to 98.4% 0 1" in lines
    assert "after before 11 3 1 +18.2 0.62" in lines
    assert "odd 62% (5/8) 83% (5/6)" in lines
    rows = {(row["run"], row["id"]): row for row in csv.DictReader((tmp_path / "r.csv").open(encoding="utf-8-sig"))}
    assert len(rows) == 27
    assert (rows["after", "1"]["extracted"], rows["after", "12"]["verdict"]) == ("'=1+8", "error")


def test_the_page_in_a_browser(runs, tmp_path):
    abacist("report", *runs, "--html", tmp_path / "r.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((tmp_path / "r.html").as_uri())
        shown = page.locator(".question:visible")
        assert (page.locator("svg circle").count(), shown.count()) == (2, 15)
        page.get_by_label("Runs differ").check()
        assert shown.count() == 4
        page.get_by_label("before").select_option("wrong")
        page.get_by_label("Subject").select_option("even")
        assert page.locator("output").inner_text() == "1 of 15 questions"
        shown.click()
        assert all(text in shown.inner_text() for text in ("Ann has 6 hens", "print(1 < 2)", MARKUP))
        assert (page.title(), len(requests), complaints) == ("Abacist report", 1, [])


def test_grade_takes_a_run(runs, tmp_path):
    copy = shutil.copytree(runs[0], tmp_path / "run")
    assert abacist("grade", copy).stderr == "10 of 15 correct\n"
    assert abacist("grade", copy, "--tolerance", "12").stderr == "12 of 15 correct\n"


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    done = abacist("report", tmp_path)
    assert (done.returncode, done.stderr) == (2, f"error: {tmp_path} is not a run's folder: it has no run.json.\n")


@pytest.mark.parametrize("option", ["--csv", "--html"])
def test_a_report_replaces_only_an_earlier_report(runs, tmp_path, option):
    (quiz := tmp_path / "quiz.csv").write_text("question,answer\nQ?,1\n")
    app = build_app(("report",))
    results = [
        CliRunner().invoke(app, ["report", str(runs[0]), option, str(path)]) for path in [tmp_path / "r"] * 2 + [quiz]
    ]
    assert [result.exit_code for result in results[:2]] == [0, 0]
    assert "exists and is not such a report" in str(results[2].exception)
    assert quiz.read_text() == "question,answer\nQ?,1\n"


def test_repeats_verdicts_the_solvers_share_and_differing_settings(tmp_path):
    data = write_sums(tmp_path / "sums.jsonl", 3)
    data.write_text(data.read_text() + '{"id": 0, "question": "solve 2x + 3 = 7", "answer": 2}')
    with ScriptedServer(wrong_on_threes) as server:
        run_here(data, server, tmp_path / "a", mode="auto", strategy="single")
        run_here(data, server, tmp_path / "b", {"repeats": 3}, mode="auto", strategy="single", top_p=0.9)
    shown = abacist("report", tmp_path / "a", tmp_path / "b", FORMAT_1, "--html", tmp_path / "r.html").stdout
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    assert "b: No model saw 1 of the 4 questions" in " ".join(lines)
    assert {"b 9/12 75.0% 30.1% to 95.4% 0 0", "b 3 75.0% 30.1% to 95.4% 75.0% 30.1% to 95.4%"} <= set(lines)
    assert {
        "exact 100% (1/1) 100% (3/3) –",
        "top_p – 0.9 –",
        "repeats 1 3 1",
        "run 1/2 50.0% 9.5% to 90.5% 0 0",
    } <= set(lines)
    assert "b, repeat 3" in (tmp_path / "r.html").read_text()
