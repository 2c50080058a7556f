import json
import subprocess
import sys

import pytest

from abacist.cli.result_view import show_result
from abacist.sandbox import File, Result


@pytest.fixture
def run(tmp_path):
    def run(*arguments, code=b""):
        command = [sys.executable, "-m", "abacist", "exec", "--timeout", "60", *arguments]
        done = subprocess.run(command, input=code, capture_output=True, cwd=tmp_path)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return run


def test_json_from_standard_input(run, tmp_path):
    status, stdout, _ = run("-", "--json", code=b"print('hi')\nopen('a.txt', 'w').write('abc')")
    result = json.loads(stdout)
    assert (status, result["status"], result["stdout"], result["value"]) == (0, "ok", "hi\n", "3")
    assert result["files"] == [{"name": "a.txt", "media_type": "text/plain", "base64": "YWJj"}]
    assert list(tmp_path.iterdir()) == []


def test_a_file_saved_on_windows_with_data_beside_it(run, tmp_path):
    (tmp_path / "sum.py").write_bytes(b"\xef\xbb\xbftext = open('n.csv').read()\r\nopen('o.txt', 'w').write(text)\r\n")
    (tmp_path / "n.csv").write_text("1,2")
    status, stdout, stderr = run("sum.py", "--file", "n.csv")
    assert (status, stdout) == (0, "3\n")
    assert "o.txt" in stderr
    assert (tmp_path / "abacist-files/o.txt").read_text() == "1,2"


def test_failing_code_exits_1(run):
    status, stdout, stderr = run("-", code=b"print('before')\n1 / 0")
    assert (status, stdout) == (1, "before\n")
    assert "ZeroDivisionError" in stderr


@pytest.mark.parametrize(
    ("arguments", "code", "told"),
    [
        (["missing.py"], b"", "missing.py: No such file"),
        (["-"], "1".encode("utf-16"), "--encoding"),
        (["-", "--file", "missing.csv"], b"1", "missing.csv"),
        (["-", "--memory-mb", "1"], b"1", "memory_mb"),
    ],
)
def test_bad_input_exits_2(run, arguments, code, told):
    status, stdout, stderr = run(*arguments, "--json", code=code)
    assert (status, stdout) == (2, "")
    assert told in stderr
    assert "Traceback" not in stderr


def test_output_cannot_drive_the_terminal(capsys, tmp_path):
    show_result(Result(stdout="\x1b[2J[bold]\n", stderr="\x07", assigned="x = 1"), tmp_path)
    assert tuple(capsys.readouterr()) == ("\\x1b[2J[bold]\nx = 1\n", "\\x07\n")


def test_saving_overwrites_nothing(tmp_path):
    (tmp_path / "plot.png").write_bytes(b"mine")
    (tmp_path / "plot-2.png").symlink_to(tmp_path / "elsewhere")
    assert show_result(Result(files=(File("plot.png", b"new"),)), tmp_path) == [tmp_path / "plot-3.png"]
    assert (tmp_path / "plot.png").read_bytes() == b"mine"
    assert not (tmp_path / "elsewhere").exists()


def test_a_folder_that_cannot_be_made_is_reported(capsys, tmp_path):
    (tmp_path / "taken").touch()
    assert show_result(Result(stdout="kept\n", files=(File("a.txt", b""),)), tmp_path / "taken") == []
    shown = capsys.readouterr()
    assert shown.out == "kept\n"
    assert "Couldn't save a.txt" in shown.err


def test_a_file_that_cannot_be_saved_whole_is_not_saved_and_exits_1(tmp_path):
    resource = pytest.importorskip("resource")
    command = [sys.executable, "-m", "abacist", "exec", "-", "--sandbox", "docker", "--timeout", "60"]
    done = subprocess.run(
        command,
        input=b"large, small = open('large', 'wb'), open('small', 'w')\nlarge.write(bytes(2**21))\nsmall.write('ok')",
        capture_output=True,
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20)),  # as a disk that fills up
    )
    assert (done.returncode, b"Couldn't save large" in done.stderr) == (1, True)
    assert {path.name: path.read_text() for path in (tmp_path / "abacist-files").iterdir()} == {"small": "ok"}


def test_another_encoding(run, tmp_path):
    (tmp_path / "n.csv").write_bytes("地区,销量".encode("gbk"))
    code = "print('表头', open('n.csv').read())".encode("gbk")
    assert run("-", "--file", "n.csv", "--encoding", "gbk", code=code)[:2] == (0, "表头 地区,销量\n")
