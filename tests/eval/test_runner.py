import json
import shutil
import threading
from pathlib import Path

import pytest

from abacist.errors import InputError, SetupError
from abacist.eval import evaluate, runner
from abacist.eval.store import Run, writing
from tests.eval.helpers import number_in, run_here, saved_ids, write_sums, wrong_on_threes
from tests.scripted import Refusal, ScriptedServer, chunk

SMALL_MODEL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
FAILURE = Refusal(500, {"message": "overloaded"}, {"x-should-retry": "false"})


@pytest.fixture
def data(tmp_path):
    return write_sums(tmp_path / "sums.jsonl", 12)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def server():
    with ScriptedServer(wrong_on_threes) as server:
        yield server


def test_a_run_keeps_what_was_measured_and_no_key(data, server, out):
    url = server.url.replace("//", "//user:hush-password@")
    run, summary = run_here(data, server, out, base_url=url, model_key="hush-key", model=None)
    assert (summary.n, summary.correct, summary.errors, summary.tokens) == (12, 8, 0, 12 * 110)
    manifest = json.loads((out / "run.json").read_text())
    assert (manifest["format"], manifest["model"], manifest["settings"]["mode"]) == (2, "scripted", "text")
    assert len(manifest["prompt_hash"]) == len(manifest["data_hash"]) == 64
    assert next(r for r in run.records() if r.id == "2").steps == [{"kind": "text", "text": r"\boxed{4}"}]
    assert not any("hush" in path.read_text() for path in out.iterdir())


def test_questions_are_asked_at_once(data, out):
    together = threading.Barrier(6, timeout=60)
    with ScriptedServer(lambda request: (together.wait(), wrong_on_threes(request))[1]) as server:
        assert run_here(data, server, out, {"concurrency": 6})[1].correct == 8


def test_failures_are_counted_apart_and_asked_again(data, server, out):
    server.replies = [lambda request: FAILURE if number_in(request) > 9 else wrong_on_threes(request)]
    _, summary = run_here(data, server, out)
    assert (summary.n, summary.correct, summary.errors, summary.accuracy) == (12, 6, 3, 6 / 9)
    server.replies, server.requests = [wrong_on_threes], []
    _, summary = run_here(data, server, out, {"concurrency": 1})
    assert (summary.n, summary.correct, summary.errors) == (12, 8, 0)
    assert list(map(number_in, server.requests)) == [10, 11, 12]
    assert saved_ids(out) == list(range(1, 13))


def test_a_dead_endpoint_ends_the_run(data, out, monkeypatch):
    monkeypatch.setattr(runner, "MAX_ERRORS_IN_A_ROW", 3)
    with ScriptedServer(FAILURE) as server:
        _, summary = run_here(data, server, out, {"concurrency": 1})
    assert (summary.n, summary.errors, summary.accuracy) == (3, 3, None)


def test_a_bad_key_stops_the_run_and_leaves_the_folder_free(data, server, out):
    server.replies = [Refusal(401, {"message": "no"})]
    with pytest.raises(SetupError, match="refused the key"):
        run_here(data, server, out, {"concurrency": 2}, model="mistyped")
    assert len(server.requests) <= 2
    server.replies = [wrong_on_threes]
    assert run_here(data, server, out)[1].correct == 8


@pytest.mark.parametrize(("cut", "asked_again"), [(0, 0), (1, 0), (2, 1), (200, 1)])
def test_a_line_that_was_cut_short_is_mended(data, server, out, cut, asked_again):
    run, _ = run_here(data, server, out)
    run.results.write_bytes(run.results.read_bytes()[: -cut or None])
    assert run_here(data, server, out)[1].correct == 8
    assert len(server.requests) == 12 + asked_again
    assert saved_ids(out) == list(range(1, 13))


def test_other_settings_prompts_or_data_are_refused(data, server, out, tmp_path):
    run, _ = run_here(data, server, out)
    before = run.results.read_bytes()
    (tmp_path / "system.md").write_text("Be brief.")
    for change, fault in [
        ({"mode": "code"}, "mode was text, not code"),
        ({"model": "other"}, "model was scripted, not other"),
        ({"settings": {"limit": 5}}, "limit was None, not 5"),
        ({"top_p": 0.5}, "top_p was None, not 0.5"),
        ({"prompts": tmp_path}, "the prompts have changed"),
    ]:
        with pytest.raises(InputError, match=fault):
            run_here(data, server, out, **change)
    with pytest.raises(InputError, match="the questions have changed"):
        run_here(write_sums(data, 13), server, out)
    assert run.results.read_bytes() == before


def test_a_newer_or_damaged_run_is_refused(data, server, out):
    run, _ = run_here(data, server, out)
    run.results.write_bytes(b"{}\n" + run.results.read_bytes())
    with pytest.raises(InputError, match="line 1 is damaged"):
        run_here(data, server, out)
    for manifest, fault in [('{"format": 3}', "Upgrade Abacist"), ("[]", "is damaged")]:
        (out / "run.json").write_text(manifest)
        with pytest.raises(InputError, match=fault):
            run_here(data, server, out)


def test_a_run_is_graded_again_without_the_model(data, server, out):
    run_here(data, server, out)
    with writing(out) as writer:
        writer.rewrite(record.model_copy(update={"correct": False}) for record in writer.run.records())
    runner.grade_again(out)
    assert sum(record.correct for record in Run.open(out).records()) == 8
    assert len(server.requests) == 12


@pytest.mark.parametrize(
    ("reply", "mode", "correct"),
    [("I would pick option B here.", "text", 1), (r"\boxed{6}", "text", 1), (r"\boxed{B}", "code", 0)],
)
def test_a_choice_counts_unless_the_agent_set_it_aside(tmp_path, out, reply, mode, correct):
    (tmp_path / "q.csv").write_text("question,A,B,answer\nWhich is larger?,4,6,B")
    with ScriptedServer(reply) as server:
        assert run_here(tmp_path / "q.csv", server, out, mode=mode)[1].correct == correct


@pytest.mark.parametrize("reply", [[], [chunk("abort", content=r"\boxed{2}")]])
def test_a_silent_or_aborted_reply_is_no_miss_of_the_models(tmp_path, out, reply):
    with ScriptedServer(reply) as server:
        _, summary = run_here(write_sums(tmp_path / "one.jsonl", 1), server, out)
    assert (summary.errors, summary.graded) == (1, 0)


def test_a_line_that_is_there_twice_counts_once(data, server, out):
    run, _ = run_here(data, server, out)
    lines = run.results.read_text().splitlines(keepends=True)
    failed = json.dumps(json.loads(lines[0]) | {"status": "error", "correct": False}) + "\n"
    run.results.write_text("".join([failed, *lines[:11], *lines[:5], failed]))
    assert (run.summary().n, run.summary().errors) == (11, 0)
    _, summary = run_here(data, server, out)
    assert (summary.n, summary.correct, len(server.requests)) == (12, 8, 13)


@pytest.mark.parametrize("option", ["tools", "scorer"])
def test_an_edited_function_stops_a_resume(data, server, out, tmp_path, option):
    (source := tmp_path / "own.py").write_text('def own(text: str):\n    """Look it up."""\n    return 1\n')
    run_here(data, server, out, {"limit": 2}, **{option: f"{source}:own"})
    source.write_text(source.read_text().replace("1", "2"))
    with pytest.raises(InputError, match=f"the file of --{option} has changed"):
        run_here(data, server, out, {"limit": 3}, **{option: f"{source}:own"})


def test_a_run_grows_and_asks_only_what_is_new(data, server, out):
    for limit, repeats, asked in [(4, 1, 4), (7, 1, 7), (7, 3, 21), (None, 3, 36), (99, 3, 36)]:
        run, summary = run_here(data, server, out, {"limit": limit, "repeats": repeats})
        assert summary.n == Run.open(out).manifest.answers == len(server.requests) == asked
    assert len({(number_in(request), request["seed"]) for request in server.requests}) == 36
    assert run.summary().to_dict() == summary.to_dict()
    with pytest.raises(InputError, match="repeats was 3, not 2, and a run can only grow"):
        run_here(data, server, out, {"repeats": 2})


def test_the_seed_of_the_answers_leaves_the_sample_as_it_is(data, server, tmp_path):
    for name, settings, seed in [("a", {}, 0), ("b", {}, 5), ("c", {"sample_seed": 5}, 0)]:
        run_here(data, server, tmp_path / name, {"limit": 4} | settings, seed=seed)
    assert saved_ids(tmp_path / "a") == saved_ids(tmp_path / "b") != saved_ids(tmp_path / "c")
    assert run_here(data, server, tmp_path / "c", {"limit": 4})[1].n == 4
    assert len(server.requests) == 12


def test_pass_at_k_and_majority_at_k(tmp_path, out):
    replies = {1: ["2", "2", "2", "2"], 2: ["4", "7", "7.0", "9"], 3: ["6", "12/2", "5", "5"], 4: ["8", "", "", ""]}
    replies[5] = ["1", "1", "1", "1"]

    def reply(request):
        answer = replies[number_in(request)][request["seed"] // runner.SEED_STEP]
        return rf"\boxed{{{answer}}}" if answer else "I can't tell."

    with ScriptedServer(reply) as server:
        figures = run_here(write_sums(tmp_path / "q.jsonl", 5), server, out, {"repeats": 4})[1].to_dict()
    assert (figures["n"], figures["accuracy"], figures["pass_at_k"]) == (20, 8 / 20, 4 / 5)
    assert figures["pass_at"]["2"] == pytest.approx((1 + 1 / 2 + 5 / 6 + 1 / 2 + 0) / 5)
    assert figures["majority_at_k"] == (1 + 0 + 1 / 2 + 1 + 0) / 5


def costing(cost):
    details = {"prompt_tokens_details": {"cached_tokens": 600}, "completion_tokens_details": {"reasoning_tokens": 70}}
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "cost": cost} | details
    return lambda request: [chunk("stop", content=wrong_on_threes(request)), {"choices": [], "usage": usage}]


def test_a_run_stops_at_its_budget_and_goes_on_with_a_larger_one(data, server, out):
    server.replies = [costing(0.25)]
    _, summary = run_here(data, server, out, {"max_cost": 1})
    assert (summary.n, summary.cost, summary.cached_tokens, summary.reasoning_tokens) == (4, 1, 2400, 280)
    assert run_here(data, server, out, {"max_cost": 1})[1].n == len(server.requests) == 4
    assert run_here(data, server, out, {"max_cost": 1.6})[1].n == 7


def test_prices_give_a_cost_and_stay_with_the_run(data, server, out):
    server.replies = [costing(None)]
    with pytest.raises(InputError, match="--max-cost needs --input-price"):
        run_here(data, server, out, {"max_cost": 5})
    assert len(server.requests) == 1
    run_here(data, server, out, {"input_price": 2, "output_price": 10, "cached_price": 0.5})
    assert run_here(data, server, out)[1].cost == pytest.approx(12 * (400 * 2 + 600 * 0.5 + 100 * 10) / 1e6)


def test_a_run_keeps_its_way_of_grading(data, out):
    with ScriptedServer(lambda request: rf"\boxed{{{2 * number_in(request)} + 0.5}}") as server:
        assert run_here(data, server, out, {"limit": 3})[1].correct == 0
        assert runner.grade_again(out, tolerance=0.5).summary().correct == 3
        assert run_here(data, server, out, {"limit": 5})[1].correct == 5
        assert run_here(data, server, out, {"limit": 6, "strict": True})[1].correct == 0
    assert len(server.requests) == 6


def test_python_gives_rows_and_a_grader_of_its_own(server, out):
    rows = [{"question": f"Ann has {n} hens. How many legs?", "answer": "even"} for n in (1, 2)]
    options = {"base_url": server.url, "mode": "text", "out": out, "sandbox": "docker"}
    run = evaluate(iter(rows), grader=lambda record: int(record.answer) > 3, **options)
    assert {record.id: record.correct for record in run.records()} == {"1": False, "2": True}
    assert run.summary().accuracy == 0.5
    with pytest.raises(InputError, match="Give that function again"):
        runner.grade_again(out)
    with pytest.raises(InputError, match="repaets"):
        evaluate(rows, repaets=2, **options)


def test_a_questions_files_reach_its_code(tmp_path, out):
    (tmp_path / "sales.csv").write_bytes("地区,n\n北京,1200\n上海,34\n".encode("gbk"))
    (data := tmp_path / "q.csv").write_bytes("question,answer,file\n一共多少?,1234,sales.csv".encode("gbk"))
    code = "<code>\nimport pandas\nprint(pandas.read_csv('sales.csv').n.sum())\n</code>"
    with ScriptedServer(
        code, lambda request: rf"\boxed{{{request['messages'][-1]['content'].count('1234') * 1234}}}"
    ) as server:
        run, summary = run_here(data, server, out, mode="code", encoding="gbk", tool_format="tags")
        assert (summary.correct, next(run.records()).files) == (1, ("sales.csv",))
        (tmp_path / "sales.csv").write_text("n\n1")
        with pytest.raises(InputError, match="the questions have changed"):
            run_here(data, server, out, mode="code", encoding="gbk", tool_format="tags")


def test_a_run_of_format_1_opens_and_resumes(server, out):
    stored = Path(__file__).parent / "format_1"
    shutil.copytree(stored / "run", out)
    described = (out / "run.json").read_text().replace("python:3.11-slim", "host")  # as the tests' sandbox is built
    (out / "run.json").write_text(described)
    server.replies = [r"\boxed{3046}"]
    settings = {"model": "m", "mode": "auto"}
    run, summary = run_here(stored / "quiz.csv", server, out, **settings)
    assert (summary.n, summary.correct, summary.used_code, server.requests) == (2, 1, 2, [])
    assert (out / "run.json").read_text() == described

    run.results.write_text(run.results.read_text().splitlines(keepends=True)[0])
    with pytest.raises(InputError, match=r"reasoning_effort was None, not high"):
        run_here(stored / "quiz.csv", server, out, reasoning_effort="high", **settings)
    run, summary = run_here(stored / "quiz.csv", server, out, **settings)
    assert (summary.n, summary.correct, run.manifest.format) == (2, 1, 2)
    assert "earlier release" in Run.open(out).manifest.notes[0]


def test_the_embedded_models_repeats_differ(out):
    rows = [{"question": "Make up a story about seven cats.", "answer": 7}]
    run = evaluate(rows, model=SMALL_MODEL, precision="q8_0", threads=1, mode="text", max_tokens=12, repeats=3, out=out)
    assert run.manifest.settings["temperature"] == 0.7
    assert len({record.messages[-1]["content"] for record in run.records()}) > 1
