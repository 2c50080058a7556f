import json
import threading

import pytest

from abacist.errors import InputError, SetupError
from abacist.eval import runner
from abacist.eval.store import Run, writing
from tests.eval.helpers import number_in, run_here, saved_ids, write_sums, wrong_on_threes
from tests.scripted import Refusal, ScriptedServer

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
    assert (manifest["format"], manifest["model"], manifest["settings"]["mode"]) == (1, "scripted", "text")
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
    for manifest, fault in [('{"format": 2}', "from a newer Abacist"), ("[]", "is damaged")]:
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
