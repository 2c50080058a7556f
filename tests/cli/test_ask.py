"""`ask`, `chat` and `doctor`, as whole processes."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from abacist.cli import COMMANDS
from tests.scripted import SILENCE, Refusal, ScriptedServer

ABACIST = [sys.executable, "-m", "abacist"]
PLOT = "<CODE>import matplotlib.pyplot as plt\nplt.plot([1, 2])\nprint('[red]\\x1b[2J')</CODE>"


def run(*arguments, **options):
    return subprocess.run([*ABACIST, *arguments], capture_output=True, text=True, timeout=300, **options)


def test_ask_shows_the_work_and_saves_the_plot(tmp_path):
    with ScriptedServer(f"Draw it.\n{PLOT}", "So \\boxed{2}") as server:
        done = run("ask", "-1 to 1: how long?", "--base-url", server.url, "--timeout", "60", cwd=tmp_path)
    assert done.returncode == 0
    assert done.stdout.count("Draw it.") == 1 and "plt.plot" in done.stdout and "Answer: 2" in done.stdout
    assert "[red]\\x1b[2J" in done.stdout and "\x1b" not in done.stdout
    assert [path.suffix for path in (tmp_path / "abacist-files").iterdir()] == [".png"]


@pytest.mark.parametrize(
    ("reply", "status", "code"),
    [
        ("\\boxed{4}", "answered", 0),
        ("I cannot say.", "no_answer", 1),
        (Refusal(400, {"message": "No."}), "error", 1),
        (Refusal(401, {"message": "No."}), "error", 2),
    ],
)
def test_json_and_exit_status(reply, status, code):
    with ScriptedServer(reply) as server:
        done = run("ask", "Well?", "--json", env=os.environ | {"ABACIST_BASE_URL": server.url, "ABACIST_MODE": "text"})
    assert (json.loads(done.stdout)["status"], done.returncode) == (status, code)
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [([""], "empty"), (["q", "--file", "nowhere.csv"], "nowhere.csv"), (["q", "--max-steps", "0"], "max_steps")],
)
def test_bad_input_names_its_cause(arguments, cause):
    done = run("ask", *arguments)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_chat_saves_resets_and_loads(tmp_path):
    replies = ["<CODE>x = 21</CODE>", "\\boxed{21}", "<CODE>'x' in dir()</CODE>", "\\boxed{0}"]
    lines = "Keep it\n/save my chat.json\n/reset\nGone?\n/nonsense\n/load my chat.json\nDouble it\n"
    with ScriptedServer(*replies, "<CODE>2 * x</CODE>", "\\boxed{1}") as server:
        done = run("chat", "--base-url", server.url, input=lines, cwd=tmp_path)
    assert done.returncode == 0 and "\nFalse\n" in done.stdout and "\n42\n" in done.stdout
    assert "no command /nonsense" in done.stderr
    assert "Keep it" in str(server.requests[-1]) and "Gone?" not in str(server.requests[-1])


def test_ctrl_c_stops_the_answer_and_not_the_chat():
    replies = [
        "<CODE>x = 21</CODE>",
        "\\boxed{21}",
        "<CODE>while True: pass</CODE>",
        "<CODE>2 * x</CODE>",
        "\\boxed{1}",
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with (
        ScriptedServer(*replies) as server,
        subprocess.Popen([*ABACIST, "chat", "--base-url", server.url, "--timeout", "200"], **pipes) as chat,
    ):
        print("Keep it\nSpin", file=chat.stdin, flush=True)
        assert any("while True" in line for line in chat.stdout)
        chat.send_signal(signal.SIGINT)
        assert any("Stopped" in line for line in chat.stdout)
        shown, _ = chat.communicate("Double it\n", timeout=200)
    assert chat.returncode == 0 and "\n42\n" in shown


def test_something_moves_while_the_model_is_silent():
    screen, terminal = pty.openpty()
    with ScriptedServer(SILENCE) as server, open(screen, "rb", buffering=0) as shown:  # noqa: PTH123
        command = [*ABACIST, "ask", "Well?", "--base-url", server.url, "--mode", "text"]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"}
        ) as ask:
            os.close(terminal)
            frames = b""
            while frames.count(b"Working, ") < 5:
                frames += shown.read(4096)
            ask.terminate()
            assert ask.stdout.read() == b""


def test_doctor_reports_the_limits_and_a_bad_key():
    with ScriptedServer(Refusal(401, {"message": "No."})) as server:
        done = run("doctor", "--sandbox", "docker", "--base-url", server.url, "--json")
    checks = json.loads(done.stdout)
    assert checks["sandbox"]["ok"] and "256 MiB" in str(checks["sandbox"])
    assert done.returncode == 2 and "OPENAI_API_KEY" in checks["model"]["facts"]["problem"]


def test_help_loads_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *ABACIST[1:], "--help"], capture_output=True, text=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert all(name in done.stdout for name in COMMANDS)
    assert "typer" in loaded and not loaded & {"torch", "sympy", "numpy", "docker", "openai"}
