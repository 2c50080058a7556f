import csv
import json
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from abacist.eval.store import writing
from tests.eval.helpers import number_in, run_here, write_sums, wrong_on_threes
from tests.scripted import Refusal, ScriptedServer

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


def abacist(*arguments):
    return subprocess.run([sys.executable, "-m", "abacist", *arguments], capture_output=True, text=True, check=False)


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


def test_grade_takes_a_run(runs):
    assert abacist("grade", runs[0]).stderr == "10 of 15 correct\n"


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    done = abacist("report", tmp_path)
    assert (done.returncode, done.stderr) == (2, f"error: {tmp_path} is not a run's folder: it has no run.json.\n")
