"""Files that come later, going back, and what a later question is told."""

import pytest

from abacist.errors import InputError
from abacist.sandbox import File

SALES = File("sales.csv", b"item,price\npen,20\nink,22\n")


def descriptions(request):
    return sum("Table sales (from" in message.content and "ink" in message.content for message in request.messages)


def shown(answer):
    return [step.kind for step in answer.steps].count("tables")


def test_a_table_is_described_once_until_it_changes_or_no_longer_fits(make):
    agent, model = make("Hello. " * 200 + "\\boxed{1}", strategy="crosscheck", samples=2)
    with agent.conversation(files=[SALES]) as chat:
        assert [shown(chat.ask("Hi")), shown(chat.ask("Hi again"))] == [1, 0]
        assert set(map(descriptions, model.requests)) == {1}

        model.context_tokens, model.requests = 1000, []
        assert shown(chat.ask("And now?")) == 0
        questions = [
            next(each for each in request.messages if "And now?" in each.content) for request in model.requests
        ]
        assert len(questions) > 1 and all("Table sales (from" in each.content for each in questions)

        model.context_tokens, model.requests = 100_000, []
        chat.add_files([File("sales.csv", SALES.data.replace(b"22", b"23"))])
        assert shown(chat.ask("And after the change?")) == 1
        assert descriptions(model.requests[0]) == 2


def test_a_file_that_cannot_be_read_costs_one_question_and_no_other_file(make):
    agent, _ = make("\\boxed{1}", "\\boxed{1}", "<CODE>print(df.price.sum())</CODE>", "\\boxed{42}")
    with agent.conversation(files=[SALES]) as chat:
        chat.ask("Hi")
        chat.add_files([File("sales.csv", b"")])
        with pytest.raises(InputError, match=r"(?s)it is empty.*Not attached: sales\.csv"):
            chat.ask("Total?")
        assert chat.notebook.files == (SALES,)
        assert chat.ask("Total?").answer


def test_going_back_restores_all_and_a_retry_draws_afresh(make):
    agent, model = make("<CODE>n = 1; n</CODE>", "\\boxed{1}", *["<CODE>n += 1; n</CODE>", "\\boxed{2}"] * 2)
    with agent.conversation() as chat:
        chat.ask("Start")
        before = chat.checkpoint()
        chat.add_files([File("note.txt", b"later")])
        chat.ask("Add one")
        chat.go_back(before)
        answer = chat.stream("Add just one", retries=1).answer()
        assert [step.value for step in answer.steps if step.kind == "result"] == ["2"]
        assert ([turn.question for turn in chat.turns], chat.notebook.files) == (["Start", "Add just one"], ())
    assert "Add one" not in str(model.requests[-1].messages)
    assert model.requests[0].temperature == 0 < model.requests[-1].temperature
