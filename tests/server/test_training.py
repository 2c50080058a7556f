import base64

import pytest


def run(client, code, **fields):
    """As verl sends it."""
    usual = {"compile_timeout": 10, "run_timeout": 600, "memory_limit_MB": 1024, "stdin": None, "language": "python"}
    return client.post("/run_code", json=usual | {"code": code, "files": {}, "fetch_files": []} | fields).json()


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    ("row", "extracted", "correct"),
    [
        ({"response": "So \\boxed{12}.", "gold": "['12']", "prompt": "Another column"}, "12", True),
        ({"response": None, "gold": 12}, None, False),
        ({"response": "\\boxed{12.04}", "gold": 12, "tolerance": 0.05}, "12.04", True),
        ({"response": "\\boxed{2+3}", "gold": 5, "strict": True}, "2+3", False),
        ({"response": "The answer is (B).", "gold": "B", "choices": ["1", "2"]}, "B", True),
    ],
)
def test_a_row_is_graded(client, row, extracted, correct):
    assert client.post("/grade", json=row | {"id": 7}).json() == {"id": 7, "extracted": extracted, "correct": correct}


@pytest.mark.parametrize("row", [{"response": "1"}, {"response": "1", "gold": ""}, {"response": {}, "gold": 1}])
def test_a_row_that_cannot_be_graded_is_refused(client, row):
    assert client.post("/grade", json=row).status_code == 400


@pytest.mark.parametrize(
    ("code", "status", "return_code", "stdout"),
    [
        ("import sys\nprint(sum(map(int, sys.stdin.read().split())))\n5", "Success", 0, "42\n"),
        ("print(input())\n1 / 0", "Failed", 1, "40\n"),
        ("def (", "Failed", 1, ""),
        ("import sys\nsys.exit(3)", "Failed", 3, ""),
        ("print('a')\nexit()", "Success", 0, "a\n"),
        ("import os\nprint('a', flush=True)\nos._exit(0)", "Success", 0, "a\n"),
        ("raise ValueError('\\nSystemExit: 0')", "Failed", 1, ""),
    ],
)
def test_a_program_ends_as_a_script_would(client, code, status, return_code, stdout):
    reply = run(client, code, stdin="40\n2\n")
    ran = reply["run_result"]
    assert (reply["status"], ran["status"], ran["return_code"], ran["stdout"]) == (
        status,
        "Finished",
        return_code,
        stdout,
    )


def test_the_lower_time_limit_holds(client, monkeypatch):
    reply = run(client, "while True: pass", run_timeout=0.2)
    assert (reply["status"], reply["run_result"]["status"]) == ("Failed", "TimeLimitExceeded")
    sandbox = client.service.sandbox
    monkeypatch.setattr(sandbox, "settings", sandbox.settings.model_copy(update={"timeout": 0.3}))
    assert "limit of 0.3 s" in run(client, "while True: pass", run_timeout=10**9)["run_result"]["stderr"]


def test_output_that_was_cut_is_no_success(client):
    assert run(client, "print('x' * 10**6)")["status"] == "SandboxError"


def test_files_go_in_and_come_out_by_their_paths(client):
    files = {"./a.txt": encoded("6"), "data/b.txt": encoded("7"), "none": None}
    code = "open('data/c.txt', 'w').write(open('a.txt').read() + open('data/b.txt').read())"
    reply = run(client, code, files=files, fetch_files=["data/c.txt", "a.txt", "absent"])
    assert reply["files"] == {"data/c.txt": encoded("67"), "a.txt": encoded("6")}


@pytest.mark.parametrize("fields", [{"language": "cpp"}, {"files": {"../a": ""}}, {"files": {"a": "?"}}])
def test_a_program_that_cannot_be_run_is_refused(client, fields):
    assert run(client, "1", **fields)["error"]["type"] == "invalid_request_error"
