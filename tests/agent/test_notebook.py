"""What a user has been shown stays true when a session is put aside, copied or cut short, or else they are told."""

import threading

import pytest

from abacist import Sandbox
from abacist.agent.notebook import Notebook
from abacist.cancellation import Cancellation
from abacist.errors import CancelledError
from abacist.sandbox import File
from tests.sandbox.runners import kill_runners, wait_until_running

DIE = "import os\nos._exit(1)"


@pytest.fixture
def notebook(docker_sandbox):
    notebook = Notebook(docker_sandbox, [File("n.csv", b"n\n1\n2\n")])
    yield notebook
    notebook.discard()


def run(notebook, code):
    return notebook.run(code, Cancellation())


def test_a_block_that_timed_out_has_still_set_its_variables():
    with Sandbox(backend="docker", timeout=1) as sandbox:
        notebook = Notebook(sandbox)
        run(notebook, "total = 1")
        assert run(notebook, "total = 500\nwhile True: pass").status == "timeout"
        notebook.release()
        assert (sandbox.stats().busy, run(notebook, "total").value) == (0, "500")

        assert run(notebook, "total = 3").status == "ok"
        kill_runners(sandbox)
        notebook.release()
        assert "were lost" in notebook.take_notice()
        assert "NameError" in run(notebook, "total").stderr


def test_branches_begin_with_what_was_shown_and_then_part(notebook):
    draw = "import random, time\nv = [random.random(), np.random.rand(), np.random.default_rng().random(), time.time()]"
    shown = run(notebook, f"{draw}\nopen('v.txt', 'w').write(str(v))\nprint(v, v)").stdout
    twin = notebook.copy()
    with twin:
        assert run(twin, "print(v, open('v.txt').read())\nv.clear()").stdout == shown
    notebook.release()
    result = run(notebook, "print(v, open('v.txt').read())")
    assert (result.stdout, result.stderr, result.files) == (shown, "", ())


def test_what_was_not_kept_is_told_once(notebook):
    run(notebook, "kept, squares = 1, (n for n in [1])")
    assert "squares" in notebook.copy().take_notice()
    assert (notebook.take_notice(), run(notebook, "next(squares)").value) == (None, "1")
    notebook.release()
    assert notebook.run("1", Cancellation(), remember=False).stderr == ""
    assert run(notebook, "kept").stderr == "These could not be kept from earlier code, and no longer exist: squares.\n"
    notebook.release()
    assert run(notebook, "kept").stderr == ""


def test_a_block_that_dies_goes_back_to_the_snapshot_only_if_that_is_up_to_date(notebook):
    notebook.define("def double(n): return 2 * n")
    run(notebook, "total = 1")
    notebook.release()
    result = run(notebook, f"total = 2\n{DIE}")
    assert (result.state_lost, "as they were before this block" in result.stderr) == (False, True)
    assert run(notebook, "total += double(total)").assigned == "total = 3"
    assert run(notebook, DIE).state_lost
    assert run(notebook, "double(4), 'total' in dir()").value == "(8, False)"


@pytest.mark.parametrize(
    ("loop", "after"), [("while True: pass", "500"), ("import itertools; sum(itertools.repeat(0))", None)]
)
def test_stopping_a_block_keeps_the_variables_or_says_so(notebook, docker_sandbox, loop, after):
    run(notebook, "total = 500")
    cancellation = Cancellation()
    threading.Thread(target=lambda: (wait_until_running(docker_sandbox), cancellation.request())).start()
    with pytest.raises(CancelledError):
        notebook.run(loop, cancellation)
    notebook.release()
    result = run(notebook, "total")
    assert (result.value, "were lost" in result.stderr) in {(after, after is None), ("500", False)}


def test_what_sql_changed_is_kept_and_a_replaced_table_is_read_again(notebook):
    run(notebook, "df['twice'] = 2 * df.n")
    shown = run(notebook, "sql('create table luck as select random() as r; select * from luck')").value
    notebook.release()
    assert run(notebook, "sql('select * from luck')").value == shown
    assert run(notebook, "int(df.twice.sum())").value == "6"
    twin = notebook.copy([File("n.csv", b"n\n10\n20\n")])
    with twin:
        assert run(twin, "int(df.n.sum())").value == "30"
