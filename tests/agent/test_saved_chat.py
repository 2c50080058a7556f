import json
from pathlib import Path

import pytest

from abacist.agent.saved_chat import VERSION, load_chat, save_chat
from abacist.cancellation import Cancellation
from abacist.errors import InputError
from abacist.sandbox import File

DATA = Path(__file__).parents[1] / "data"
DONE = "\\boxed{1}"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "chat.json"


def run(conversation, code):
    return conversation.notebook.run(code, Cancellation())


def test_a_chat_comes_back_with_its_messages_variables_and_files(make, path):
    agent, _ = make("<CODE>import random\nluck = random.random()\nprint(luck)</CODE>", DONE)
    with agent.conversation(files=[File("n", b"2")]) as chat:
        chat.ask("Draw a number.")
        luck = run(chat, "open('out', 'w').write('3')\nlazy = (n for n in [])\nluck").value
        assert "lazy" in save_chat(chat, path)[0]
    with load_chat(agent, path) as loaded:
        assert loaded.history == chat.history
        assert "lazy" in loaded.notebook.take_notice()
        assert run(loaded, "luck, open('n').read() + open('out').read()").value == f"({luck}, '23')"


def test_a_chat_with_a_large_file_opens(make, path):
    agent, file = make()[0], File("large.bin", bytes(13 * 2**20))
    save_chat(agent.conversation(files=[file]), path)
    assert load_chat(agent, path).notebook.files == (file,)


def test_version_1_opens_whole_and_saves_again(make, path):
    agent, saved = make()[0], json.loads((DATA / "v1/chat.json").read_text())
    save_chat(load_chat(agent, DATA / "v1/chat.json"), path)
    with load_chat(agent, path) as chat:
        assert [{"role": each.role, "content": each.content} for each in chat.history] == saved["messages"]
        result = run(chat, "sacks")
        assert (result.value, result.stdout, "may differ" in result.stderr) == ("3046.0", "", True)
        save_chat(chat, path)
    with load_chat(agent, path) as chat:
        assert (run(chat, "sacks").value, chat.notebook.blocks) == ("3046.0", [])


def test_version_2_opens_whole(make):
    with load_chat(make()[0], DATA / "v2/chat.json") as chat:
        result = run(chat, "print(sacks, shape, log.name[-7:], open('log.txt').read(), decimal.getcontext().prec)")
    assert (len(chat.history), result.stdout) == (4, "3046.0 2*(x + 1) log.txt hello 50\n")


def test_a_damaged_snapshot_is_told_of(make, path):
    saved = json.loads((DATA / "v2/chat.json").read_text())
    path.write_text(json.dumps(saved | {"snapshot": {"libraries": [], "base64": "anVuaw=="}}))
    with load_chat(make()[0], path) as chat:
        assert run(chat, "sacks").stderr.startswith("The variables of earlier code, and the files that it wrote, were")


@pytest.mark.parametrize(
    ("content", "on_saving", "on_loading"),
    [
        ("mine", "not a saved chat", "not a saved chat"),
        (json.dumps({"format": "abacist-chat", "version": VERSION + 1}), "later release", "Upgrade"),
    ],
)
def test_other_files_are_left_alone(make, path, content, on_saving, on_loading):
    path.write_text(content)
    with pytest.raises(InputError, match=on_saving):
        save_chat(make()[0].conversation(), path)
    with pytest.raises(InputError, match=on_loading):
        load_chat(make()[0], path)
    assert path.read_text() == content
