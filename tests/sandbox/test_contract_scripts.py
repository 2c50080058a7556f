"""One run as a script has it: its input, its time, and files that are whole when it ends."""

import gzip
import io
import os
import zipfile

import pytest

from abacist.errors import InputError, SandboxError
from abacist.sandbox import File

ROWS = "".join(f"{n},{n * n}\n" for n in range(2000)).encode()
WRITE = "for n in range(2000): f.write(f'{n},{n * n}\\n')"


@pytest.mark.parametrize(
    "code",
    [
        f"f = open('o', 'w')\n{WRITE}",
        f"f = open('o', 'w')\n{WRITE}\nexit()",
        f"f = open('o', 'w')\n{WRITE}\n1 / 0",
        f"import sys\nsys.stdout = f = open('o', 'w')\n{WRITE}",
        f"import os\nos.kept = f = open('o', 'w')\n{WRITE}",
        f"import atexit\n@atexit.register\ndef end():\n    f = open('o', 'w')\n    {WRITE}",
        f"import threading, time\ndef work():\n    time.sleep(0.1)\n    f = open('o', 'w')\n    {WRITE}\n"
        "threading.Thread(target=work).start()",
    ],
    ids=["left open", "exit", "error", "standard output", "held by a module", "at exit", "thread"],
)
def test_a_file_is_whole_without_being_closed(sandbox, code):
    assert sandbox.run(code).files == (File("o", ROWS),)


def test_an_archive_is_whole_without_being_closed(sandbox):
    code = (
        f"import gzip, zipfile\nf = gzip.open('a.gz', 'wt')\n{WRITE}\nz = zipfile.ZipFile('b.zip', 'w')\nz.mkdir('d')"
    )
    packed, zipped = sandbox.run(code).files
    assert gzip.decompress(packed.data) == ROWS
    assert zipfile.ZipFile(io.BytesIO(zipped.data)).namelist() == ["d/"]


def test_in_a_session_the_file_is_whole_and_stays_open(session):
    assert session.run(f"f = open('o', 'w')\n{WRITE}").files == (File("o", ROWS),)
    assert session.run("f.write('end')").files == (File("o", ROWS + b"end"),)


def test_a_write_that_fails_only_at_the_end_is_an_error(make_sandbox):
    result = make_sandbox(disk_mb=1, timeout=60).run("f = open('o', 'wb', 2**22)\nf.write(bytes(2**21))")
    assert result.status == "error"
    assert "No space left" in result.stderr or "File too large" in result.stderr


@pytest.mark.parametrize("read", ["input() + '\\n' + input()", "open(0).read()", "sys.stdin.buffer.read().decode()"])
def test_standard_input(sandbox, read):
    assert sandbox.run(f"import sys\nprint({read})", stdin="3 4\n答案").stdout == "3 4\n答案\n"


def test_input_is_for_one_block(session):
    assert (
        session.run("import os\nlen(input()), os.listdir()", stdin=b"x" * 10**6 + b"\nmore\n").value == "(1000000, [])"
    )
    assert "EOFError" in session.run("input()").stderr
    assert session.run("os.read(0, 9)").value == "b''"


def test_a_time_limit_is_for_one_block(session):
    result = session.run("import time\ntime.sleep(60)", timeout=0.2)
    assert (result.status, "time limit of 0.2 s" in result.stderr) == ("timeout", True)
    assert session.run("__import__('time').sleep(0.3)").status == "ok"


@pytest.mark.parametrize(
    "options", [{"timeout": 0}, {"timeout": float("nan")}, {"timeout": "1"}, {"stdin": 1}, {"stdin": bytes(2**24 + 1)}]
)
def test_bad_options(sandbox, options):
    with pytest.raises(InputError, match=next(iter(options))):
        sandbox.run("1", **options)


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("math.floor(np.mean([1, 4]))", "2"),
        ("def root(): return sympy.solve(x**2 - 4)\nroot()", "[-2, 2]"),
        ("x = sympy.solve(x - 3)[0]\nx", "3"),
        ("[k * x for k in (1, 2)]", "[x, 2*x]"),
        ("np = 5\nnp", "5"),
    ],
)
def test_the_prelude_has_the_usual_names(sandbox, code, value):
    with sandbox.session(prelude=True) as session:
        assert session.run(code).value == value


def test_the_prelude_stops_a_conversion_that_would_lose_most_numbers(sandbox):
    mean = "import pandas as pd\nfloat(pd.to_numeric(pd.Series({}), errors='coerce').mean())".format
    with sandbox.session(prelude=True) as session:
        assert "2 of 3 cells, such as '5 kg'" in session.run(mean(["5 kg", "$7", "0", None])).stderr
        assert session.run(mean(["5", "7", "6?"])).value == session.run(mean(["6", "none", "unknown"])).value == "6.0"
    assert sandbox.run(mean(["5 kg", "$7", "0"])).value == "0.0"


def test_the_prelude_makes_only_what_is_used(sandbox):
    code = "def f(x, np=1): return x + pd\npd = 1\nfor plt in (1, 2): stats = [f(x) for x in [plt]]\nstats.x = 0"
    with sandbox.session(prelude=True) as session:
        assert "AttributeError" in session.run(code).stderr
        assert session.run("sorted(name for name in dir() if name[0] != '_')").value == "['f', 'pd', 'plt', 'stats']"
        assert "NameError" in session.run("df").stderr
    assert "NameError" in sandbox.run("np").stderr


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_sandbox_works_in_a_forked_child_and_stays_the_parents(make_sandbox):
    sandbox = make_sandbox(timeout=60, pool_size=1, pool_wait=5)
    with sandbox.session() as session:
        session.run("x = 21")
        if not (pid := os.fork()):
            try:
                with pytest.raises(SandboxError, match="forked"):
                    session.run("x = 0")
                session.close()
                value = sandbox.run("6 * 7").value
                sandbox.close()
                os._exit(int(value))
            finally:
                os._exit(1)
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 42
        assert session.run("x").value == "21"
