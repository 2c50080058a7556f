"""What every back end does with code that goes wrong. The fixtures check that the next block works."""

import os
import socket

import pytest

BIG_ARRAY = "import numpy as np\nnp.random.normal(size=(100_000, 252)).sum(axis=1).shape"


def test_an_endless_loop_keeps_its_output_and_variables(hasty):
    with hasty.session() as session:
        result = session.run("x = 1\nprint('so far', end='')\nwhile True: pass")
        assert (result.status, result.stdout, result.state_lost) == ("timeout", "so far", False)
        assert "while True" in result.stderr
        assert "time limit of 1 s. The variables were kept" in result.stderr
        assert session.run("x").value == "1"


@pytest.mark.parametrize(
    "loop",
    [
        "import itertools; sum(itertools.repeat(0))",
        "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass",
        "import os, signal; os.kill(os.getpid(), signal.SIGSTOP)",
    ],
    ids=["inside C", "deaf", "stopped"],
)
def test_a_loop_that_cannot_be_interrupted_is_killed(hasty, loop):
    with hasty.session() as session:
        result = session.run(f"x = 1\nprint('so far', end='')\n{loop}")
        assert (result.status, result.stdout, result.state_lost) == ("timeout", "so far", True)
        assert "were lost" in result.stderr
        assert "NameError" in session.run("x").stderr


def test_catching_the_interrupt_is_still_a_timeout(hasty):
    assert hasty.run("import time\ntry: time.sleep(60)\nexcept BaseException: pass").status == "timeout"


@pytest.mark.parametrize("piece", ["bytearray(10**7)", "str(len(hoard)) * 40"], ids=["large pieces", "small pieces"])
def test_running_out_of_memory(session, piece):
    result = session.run(f"print('so far')\nhoard = []\nwhile True: hoard.append({piece})")
    assert (result.status, result.stdout) == ("memory", "so far\n")
    assert "limit of 256 MiB" in result.stderr
    assert ("were lost" if result.state_lost else "were kept") in result.stderr
    assert session.run("print('hoard' in globals())").stdout == f"{not result.state_lost}\n"


def test_a_memory_error_is_memory(session):
    result = session.run("bytearray(2**60)")
    assert (result.status, result.state_lost) == ("memory", False)


def test_another_sigkill_is_not_memory(sandbox):
    result = sandbox.run("import os\nos.kill(os.getpid(), 9)")
    assert (result.status, result.state_lost) == ("error", True)
    assert "SIGKILL" in result.stderr


def test_a_block_can_use_200_mb_whatever_ran_before(sandbox):
    assert sandbox.run("import scipy.stats, sympy").status == "ok"
    assert sandbox.run(BIG_ARRAY).value == "(100000,)"
    assert sandbox.run("import scipy.stats").status == "ok"
    with sandbox.session() as session:
        session.run("import sympy\nx = 1")
        assert session.run(BIG_ARRAY).value == "(100000,)"
    assert sandbox.run("x = bytearray(200 * 2**20)").status == "ok"


def test_running_out_of_processes(session):
    code = """
import os, time
count = 0
try:
    while count < 1000:
        if not os.fork(): time.sleep(600)
        count += 1
except OSError: print(count)
"""
    first, second = (int(session.run(code).stdout) for _ in range(2))
    assert first < 64
    assert second >= first - 2, "the first block's processes should be gone"


def test_a_fork_bomb(hasty):
    assert hasty.run("import os\nwhile True:\n    try: os.fork()\n    except OSError: pass").status == "timeout"


def test_running_out_of_threads(sandbox):
    code = """
import threading, time
threading.stack_size(2**16)
for _ in range(1000): threading.Thread(target=time.sleep, args=[600], daemon=True).start()
"""
    result = sandbox.run(code)
    assert result.status == "error"
    assert "thread" in result.stderr


def test_running_out_of_descriptors(session):
    assert "Too many open files" in session.run("held = []\nwhile True: held.append(open('.a', 'w'))").stderr
    assert 200 < int(session.run("len(held)").value) < 256


def test_an_output_flood_keeps_its_start_and_end(sandbox):
    result = sandbox.run("print('first')\nfor _ in range(3000): print('x' * 10_000)\nprint('last')")
    assert (result.status, result.truncated) == ("ok", True)
    assert result.stdout.startswith("first\n")
    assert result.stdout.endswith("x\nlast\n")
    assert f"{3000 * 10_001 + 11 - 2**18:,} bytes cut" in result.stdout
    assert len(result.stdout) < 2**18 + 100


def test_an_endless_flood(hasty):
    result = hasty.run("import os\nwhile True: os.write(1, b'x' * 50_000), os.write(2, b'y' * 50_000)")
    assert result.status == "timeout"
    assert max(len(result.stdout), len(result.stderr)) < 2**18 + 1000


def test_a_huge_value_or_message_is_cut(sandbox):
    value, message = sandbox.run("'x' * 10**7"), sandbox.run("raise ValueError('x' * 10**7)")
    assert value.truncated and message.truncated
    assert max(len(value.value), len(message.stderr)) < 2**18 + 100


@pytest.mark.parametrize(
    "opener",
    ["open('.one', 'ab')", "open(f'.{i}', 'wb')", "tempfile.TemporaryFile()"],
    ids=["one file", "many files", "deleted files"],
)
def test_a_full_disk(sandbox, opener):
    code = (
        f"import tempfile\nheld = []\nfor i in range(100):\n    held.append({opener})\n    held[-1].write(bytes(2**21))"
    )
    result = sandbox.run(code)
    assert result.status == "error"
    assert "No space left" in result.stderr or "File too large" in result.stderr
    assert sandbox.run("open('.room', 'wb').write(bytes(50 * 2**20))").status == "ok"


@pytest.mark.parametrize(("code", "told"), [("os._exit(7)", "status 7"), ("ctypes.string_at(0)", "SIGSEGV")])
def test_a_process_that_dies(session, code, told):
    result = session.run(f"import ctypes, os\nprint('so far')\n{code}")
    assert (result.status, result.stdout, result.state_lost) == ("error", "so far\n", True)
    assert told in result.stderr
    assert session.run("1 + 1").value == "2"


@pytest.mark.parametrize(
    "code", ["sys.stdout.close()", "sys.stdout = None", "sys.stdout.detach()", "os.close(0), os.close(1), os.close(2)"]
)
def test_closed_streams_are_back_for_the_next_block(session, code):
    assert session.run(f"import os, sys\nx = 5\n{code}").status == "ok"
    assert session.run("print(x)").stdout == "5\n"


def test_closing_every_descriptor(session):
    result = session.run("import os\nprint('so far')\nos.closerange(0, 256)")
    assert (result.status, result.stdout, result.state_lost) == ("error", "so far\n", True)
    assert session.run("print(1)").stdout == "1\n"


def reply(label):
    return b"\xab\xac\x15\x7e" + len(label).to_bytes(4, "big") + label


FORGERIES = {
    "junk": b"junk" * 100,
    "a little": b"j",
    "the supervisor's word": b"done\0\0\0\2{}",
    "a huge size": b"\xab\xac\x15\x7e\xff\xff\xff\xff",
    "wrong types": reply(b'{"status": "fine", "files": 3}\n'),
    "deep nesting": reply(b"[" * 20_000 + b"\n"),
}


@pytest.mark.parametrize("forgery", FORGERIES.values(), ids=FORGERIES)
def test_forged_replies_fail_only_their_own_block(session, forgery):
    code = f"import os\nfor fd in range(3, 64):\n    try: os.write(fd, {forgery!r})\n    except OSError: pass"
    result = session.run(code)
    assert (result.status, result.state_lost) == ("error", True)
    assert session.run("print(1)").stdout == "1\n"


def test_input_has_no_one_to_answer_it(sandbox):
    result = sandbox.run("input('Number: ')")
    assert (result.status, result.stdout) == ("error", "Number: ")
    assert "EOFError" in result.stderr


def test_bytes_that_are_not_utf_8(sandbox):
    code = "import sys\nsys.stdout.buffer.write(b'a\\xff')\nprint('\\udc80')\nraise ValueError('\\ud800')"
    result = sandbox.run(code)
    assert result.stdout == "a\ufffd\\udc80\n"
    assert result.stderr.endswith("ValueError: \\ud800\n")


def test_background_processes_end_with_their_block(session):
    code = """
import os, time
if not os.fork():
    os.setsid()
    while True: print('noise'), open('noise', 'w').close(), time.sleep(0.001)
"""
    session.run(code)
    result = session.run("if os.path.exists('noise'): os.remove('noise')\ntime.sleep(0.2)")
    assert (result.status, result.stdout, result.files) == ("ok", "", ())


def test_a_background_thread_does_not_outlive_its_session(sandbox):
    code = "import threading\ndef noise():\n    while True: print('noise')\nthreading.Thread(target=noise).start()"
    assert sandbox.run(code).status == "ok"
    assert sandbox.run("import time\ntime.sleep(0.2)").stdout == ""


@pytest.mark.parametrize(
    "patch",
    [
        "builtins.print = builtins.len = builtins.repr = builtins.eval = builtins.isinstance = None",
        "vars(builtins).clear()",
        "json.dumps = os.write = None",
        "sys.setrecursionlimit(25)",
    ],
)
def test_patched_builtins(session, patch):
    assert session.run(f"import builtins, json, os, sys\n{patch}\n7").value == "7"
    assert session.run("print(len('abc'))").stdout == "3\n"


def test_there_is_no_network(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = sandbox.run(f"import socket\nsocket.create_connection({listener.getsockname()}, timeout=5)")
        assert result.status == "error"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_hosts_files_and_variables_are_out_of_reach(make_sandbox, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-made-up-key")
    secret = tmp_path / "secret"
    secret.write_text("secret")
    before = secret.stat()
    sandbox = make_sandbox(timeout=60)
    assert "made-up" not in sandbox.run("import os\nos.environ").value
    for attempt in ("open(path).read()", "open(path, 'w')", "os.remove(path)", "os.truncate(path, 0)"):
        assert sandbox.run(f"import os\npath = {str(secret)!r}\n{attempt}").status == "error"
    sandbox.run(f"import os\nos.chmod({str(secret)!r}, 0o777)\nos.utime({str(secret)!r}, (0, 0))")
    assert (secret.stat().st_mode, secret.stat().st_mtime, secret.read_text()) == (
        before.st_mode,
        before.st_mtime,
        "secret",
    )


def test_python_itself_is_read_only(sandbox):
    assert sandbox.run("import os\nopen(os.__file__, 'a')").status == "error"


def test_the_supervisor_and_the_client_are_out_of_reach(sandbox):
    assert "PermissionError" in sandbox.run("import os\nopen(f'/proc/{os.getppid()}/mem', 'rb')").stderr
    assert sandbox.run(f"import os\nos.kill({os.getpid()}, 0)").status == "error"
    with sandbox.session() as session:
        session.run("import os\nx = 1\nos.kill(os.getppid(), 9)")
        assert session.run("x").value == "1"


def test_nothing_lasts_from_one_session_to_the_next(sandbox):
    places = "import math, os, tempfile\nplaces = ['.', os.environ['HOME'], tempfile.gettempdir(), '/dev/shm']\n"
    leave = """
x = math.pi = 3
os.environ['LEFT'] = '1'
for place in places:
    try: open(place + '/left', 'w').close()
    except OSError: pass
os.mkdir('locked', 0)
for _ in range(1100): os.mkdir('d'), os.chdir('d')
"""
    assert sandbox.run(places + leave).status == "ok"
    look = """
files = os.listdir() + [place for place in places if os.path.exists(place + '/left')]
'x' in globals(), math.pi == 3, 'LEFT' in os.environ, files
"""
    assert sandbox.run(places + look).value == "(False, False, False, [])"
