import json
import subprocess
import sys

import pytest

from tests.scripted import ScriptedServer


@pytest.fixture
def chat(tmp_path):
    def chat(lines, *arguments, replies=("Hello. \\boxed{1}",)):
        with ScriptedServer(*replies) as server:
            command = [sys.executable, "-m", "abacist", "chat", "--base-url", server.url, "--model", "scripted"]
            done = subprocess.run([*command, *arguments], input=lines, capture_output=True, cwd=tmp_path)
        assert (done.returncode, b"Traceback" in done.stderr) == (0, False)
        return done.stdout.decode() + done.stderr.decode()

    return chat


def questions(path):
    return [each["content"].split()[0] for each in json.loads(path.read_text())["messages"] if each["role"] == "user"]


def test_saving_never_costs_a_chat(chat, tmp_path):
    later = json.dumps({"format": "abacist-chat", "version": 99})
    (tmp_path / "abacist-chat.json").write_text(later)
    bad_names = ["abacist-chat.json", "missing/chat.json", ".", "x" * 300, "a\tb/c"]
    lines = ["One", *(f"/save {name}" for name in bad_names), "/load ~nobody-here", "/save", "Two", "/save"]
    lines += ["/save ~chat.json", "/reset", "Three", "/save", "/reset", "/load", "Four", "/save"]
    said = chat("\n".join(lines).encode(), "--mode", "text")
    assert (said.count("error: "), "unexpectedly" in said) == (6, False)
    assert (tmp_path / "abacist-chat.json").read_text() == later
    assert questions(tmp_path / "abacist-chat-2.json") == questions(tmp_path / "~chat.json") == ["One", "Two"]
    assert questions(tmp_path / "abacist-chat-3.json") == ["Three", "Four"]


def test_another_encoding(chat, tmp_path):
    (tmp_path / "note.txt").write_bytes("销量".encode("gbk"))
    replies = ["<CODE>print(open('note.txt').read() * 2)</CODE>", "\\boxed{1}"]
    said = chat("读文件\n/save c.json".encode("gbk"), "--file", "note.txt", "--encoding", "gbk", replies=replies)
    assert ("销量销量" in said, "读文件" in (tmp_path / "c.json").read_text("utf-8")) == (True, True)


def test_a_file_comes_later_and_a_turn_is_taken_back(chat, tmp_path):
    (tmp_path / "my sales.csv").write_text("item,price\npen,20\nink,22\n")
    (tmp_path / "empty.csv").touch()
    lines = ["/undo", "/file nowhere.csv", "/file empty.csv", "Lost?", "/file my\\ sales.csv", "Total?", "More?"]
    lines += ["/retry", "/undo", "Now?"]
    more = ["<CODE>n += 100; print('is', n)</CODE>", "So $\\frac{n}{2}$ is \\boxed{71\\%} of $5."]
    said = chat("\n".join(lines).encode(), replies=["<CODE>n = df.price.sum()</CODE>", "\\boxed{42}", *more * 3])
    assert (said.count("error: "), said.count("Table my_sales"), said.count("is 142\n")) == (3, 1, 3)
    assert "So n/2 is 71% of $5." in said and "boxed" not in said


def test_exporting_overwrites_only_its_own_notebook(chat, tmp_path):
    (tmp_path / "abacist-chat.ipynb").write_text("mine")
    lines = ["/export", "One", "/export abacist-chat.ipynb", "/export .", "/export", "Two", "/export", "/save"]
    lines += ["/reset", "/load", "/export abacist-chat-2.ipynb", "/export loaded"]
    said = chat("\n".join(lines).encode(), "--mode", "text")
    assert (said.count("error: "), (tmp_path / "abacist-chat.ipynb").read_text()) == (4, "mine")
    assert "Two" in (exported := (tmp_path / "abacist-chat-2.ipynb").read_text())
    assert (tmp_path / "loaded.ipynb").read_text() == exported
