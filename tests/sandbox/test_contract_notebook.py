"""What every back end does with well-meant code."""

import pytest

from abacist.errors import InputError
from abacist.sandbox import File


def test_variables_and_files_last_within_a_session(session):
    session.run("x = 21\nopen('kept.txt', 'w').write('here')")
    assert session.run("2 * x, open('kept.txt').read()").value == "(42, 'here')"


@pytest.mark.parametrize(
    ("code", "value", "assigned"),
    [
        ("1 + 1", "2", None),
        ("'text'", "'text'", None),
        ("None", None, None),
        ("1 + 1;", None, None),
        ("", None, None),
        ("for i in range(2): i", None, None),
        ("answer = 6 * 7", None, "answer = 42"),
        ("a, b = 1, [2]", None, "a = 1, b = [2]"),
        ("n = 1\r\nn += 1\r\n", None, "n = 2"),
        ("d = {}\nd['k'] = 1", None, None),
        ("'答案 ✓'", "'答案 ✓'", None),
        ("len(str(7**20_000))", "16902", None),
        ("import numpy as np\n[np.float64(0.5)]", "[0.5]", None),
        ("__name__", "'__main__'", None),
        ("exit()", None, None),
    ],
)
def test_the_closing_value(sandbox, code, value, assigned):
    result = sandbox.run(code)
    assert (result.status, result.value, result.assigned) == ("ok", value, assigned)


def test_showing_an_assignment_cannot_fail_a_block(sandbox):
    assert sandbox.run("class A:\n    def __repr__(self): 1 / 0\na = A()").status == "ok"
    assert len(sandbox.run("numbers = list(range(10**6))").assigned) < 200


def test_the_streams_stay_apart(sandbox):
    result = sandbox.run("import sys\nprint('out')\nprint('err', file=sys.stderr)")
    assert (result.stdout, result.stderr, result.truncated, result.state_lost) == ("out\n", "err\n", False, False)


def test_a_traceback_shows_the_blocks_own_lines(session):
    session.run("def half(n):\n    return n / 0")
    result = session.run(
        "print('before')\ntry:\n    half(1)\nexcept Exception as e:\n    raise ValueError('no') from e"
    )
    assert (result.status, result.stdout, result.state_lost) == ("error", "before\n", False)
    assert 'File "<block 1>", line 2, in half\n    return n / 0' in result.stderr
    assert result.stderr.endswith("ValueError: no\n")
    assert "runner" not in result.stderr


@pytest.mark.parametrize("code", ["1 +", "x = '\0'", "x = '\ud800'", "(" * 1000, "def f(): f()\nf()", "exit(3)"])
def test_code_that_cannot_run_is_an_error_that_loses_nothing(session, code):
    session.run("kept = 1")
    result = session.run(code)
    assert (result.status, result.state_lost) == ("error", False)
    assert "runner" not in result.stderr
    assert session.run("kept").value == "1"


def test_a_missing_library_names_those_that_are_installed(sandbox):
    stderr = sandbox.run("import no_such_library").stderr
    assert "No module named 'no_such_library'" in stderr
    assert "numpy, scipy, sympy, mpmath, pandas, statsmodels, matplotlib" in stderr


def test_the_standard_library_works(sandbox):
    code = """
import asyncio, concurrent.futures, dataclasses, decimal, hashlib, pickle, shutil, sqlite3, tempfile, time
@dataclasses.dataclass
class Point: x: int
with tempfile.NamedTemporaryFile() as file: shutil.copy2(file.name, 'copy')
sqlite3.connect('.db').execute('create table t (x)')
with concurrent.futures.ThreadPoolExecutor(4) as threads: total = sum(threads.map(abs, [-1, -2]))
pickle.loads(pickle.dumps(Point(total))), asyncio.run(asyncio.sleep(0, 5))
"""
    result = sandbox.run(code)
    assert (result.value, result.stderr) == ("(Point(x=3), 5)", "")


def test_every_library_can_be_imported_late_in_a_session(session):
    session.run("x = [1, 2, 3, 4]")
    code = "import sympy, scipy.stats, pandas, statsmodels.api as sm\nround(sm.OLS([2, 4, 6, 8], x).fit().params[0])"
    assert session.run(code).value == "2"
    result = session.run("import matplotlib.pyplot as plt\nplt.plot(x);")
    assert ([file.name for file in result.files], result.stderr) == (["plot-1.png"], "")


def test_plots_come_back_once_each(session):
    code = "import matplotlib.pyplot as plt\nplt.plot([1, 2]); plt.show(); plt.close()\nplt.bar([1], [2]);"
    shown, left_open = session.run(code).files
    assert (shown.media_type, shown.data[:4], left_open.name) == ("image/png", b"\x89PNG", "plot-2.png")
    assert shown.data != left_open.data
    assert [file.name for file in session.run("plt.plot([3]); plt.savefig('mine.svg'); plt.show()").files] == [
        "mine.svg"
    ]
    assert session.run("plt.plot([3]); 1 / 0").files == session.run("pass").files == ()


def test_only_new_and_changed_files_come_back(sandbox):
    with sandbox.session([File("given.csv", b"1,2"), File("helper.py", b"N = 7")]) as session:
        assert session.run("import helper, os\nhelper.N, open('given.csv').read()").files == ()
        written = session.run("os.mkdir('out')\nopen('out/a.txt', 'w').write('1')\nopen('.hidden', 'w').close()")
        assert written.files == (File("out_a.txt", b"1"),)
        assert session.run("open('given.csv', 'w').write('3,4')").files == (File("given.csv", b"3,4"),)


def test_a_large_file_goes_in_and_comes_back(sandbox):
    data = bytes(range(256)) * 40_000
    result = sandbox.run("import shutil\nshutil.copyfile('in.bin', 'out.bin')", [File("in.bin", data)])
    assert result.files == (File("out.bin", data),)


def test_files_past_the_limit_are_counted(sandbox):
    result = sandbox.run("for i in range(105): open(f'{i}.txt', 'w').close()")
    assert (len(result.files), result.truncated) == (100, True)
    assert "Files not returned: 5" in result.stderr


def test_odd_file_names_come_back_safe(sandbox):
    result = sandbox.run(r"for name in (b'a\xff', b'b\n\x1b', b'c\\..\\d'): open(name, 'w').close()")
    assert [file.name for file in result.files] == ["a\ufffd", "b__", "c_.._d"]


def test_given_files_are_there_again_after_lost_state(sandbox):
    with sandbox.session([File("given.txt", b"abc")]) as session:
        assert session.run("import os\nos.remove('given.txt')\nos._exit(0)").state_lost
        assert session.run("open('given.txt').read()").value == "'abc'"


def test_sessions_do_not_share_random_numbers(sandbox):
    code = "import random, numpy, sympy\nprint(random.random(), numpy.random.rand(), sympy.randprime(1, 10**15))"
    first, second = (sandbox.run(code).stdout.split() for _ in range(2))
    assert len({*first, *second}) == 6


def test_bad_input_is_refused_before_anything_starts(make_sandbox):
    sandbox = make_sandbox(disk_mb=1)
    with pytest.raises(InputError, match="at most"):
        sandbox.run("#" * 5_000_000)
    with pytest.raises(InputError, match="must be text"):
        sandbox.run(b"1")
    with pytest.raises(InputError, match="both named"):
        sandbox.session([File("a", b""), File("a", b"")])
    with pytest.raises(InputError, match="don't fit"):
        sandbox.session([File("a", bytes(2**20 + 1))])
    assert sandbox.stats().idle == 0
