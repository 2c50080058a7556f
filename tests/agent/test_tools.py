"""SQL, Wolfram|Alpha, the user's own tools, and the choice between them."""

import json
import threading
from typing import Literal

import pytest

from abacist.agent.saved_chat import load_chat, save_chat
from abacist.errors import CancelledError, InputError
from abacist.sandbox import File
from tests.wolfram_server import APP_ID, WolframServer

DONE = "So \\boxed{42}."
SALES = File("Sales 2024.csv", "\ufeffShop sales\r\n\r\nDay;Sold\r\nMon;1,5\r\nTue;40,5\r\n".encode())


def kinds(answer):
    return [step.kind for step in answer.steps]


def system(model):
    return model.requests[0].messages[0].content


def exchange_rate(pair):
    """The rate for a pair of currencies, such as EUR/USD."""
    return {"EUR/USD": 1.25}[pair]


def test_the_prompt_lists_only_the_tools_that_are_on(make):
    agent, model = make(DONE)
    agent.ask("Well?")
    assert "<CODE>" in system(model) and "<SOLVE>" in system(model)
    assert not any(tag in str(model.requests[0].messages) for tag in ("<SQL>", "<WOLFRAM>"))
    agent, model = make(DONE, mode="text", tools=[exchange_rate])
    agent.ask("Well?", files=[SALES])
    assert "<" not in system(model)


@pytest.mark.parametrize("call", ["<SQL>{}</SQL>", "<sql>\n{};\n", "```sql\n{}\n```", "<SQL>\n```sql\n{}\n```\n</SQL>"])
def test_sql_reads_a_file_as_people_save_it(make, call):
    agent, model = make(call.format("SELECT SUM(sold) FROM sales_2024"), DONE)
    answer = agent.ask("How much in all?", files=[SALES])
    assert "<SQL>" in system(model) and "sales_2024" in model.told(0).lower() and "sold" in model.told(0).lower()
    assert kinds(answer) == ["tables", "sql", "result", "text"] and "42" in answer.steps[2].stdout
    assert answer.steps[1].to_dict()["code"].startswith("SELECT SUM")


def test_a_failed_query_goes_back_and_python_sees_the_tables(make):
    agent, model = make(
        "<SQL>SELECT nope FROM sales_2024</SQL>", "<CODE>len(sql('SELECT * FROM sales_2024'))</CODE>", DONE
    )
    answer = agent.ask("How many?", files=[SALES])
    assert "nope" in model.told(1) and "Traceback" not in model.told(1)
    assert answer.steps[4].value == "2"


def test_every_sample_and_a_loaded_chat_have_the_tables(make, tmp_path):
    def reply(request):
        return (
            DONE if "<RESULT>" in request.messages[-1].content else "<CODE>len(sql('SELECT * FROM sales_2024'))</CODE>"
        )

    agent, _ = make(reply, strategy="vote", samples=2)
    with agent.conversation(files=[SALES]) as chat:
        assert [step.value for step in chat.ask("Rows?").steps if step.kind == "result"] == ["2", "2"]
        save_chat(chat, tmp_path / "chat.json")
    with load_chat(agent, tmp_path / "chat.json") as chat:
        assert {step.value for step in chat.ask("Again?").steps if step.kind == "result"} == {"2"}


def test_no_model_is_asked_if_no_file_can_be_read(make):
    agent, model = make(DONE)
    chinese = "地区,销量\n北京,42\n".encode("gbk")
    with pytest.raises(InputError, match="--encoding"):
        agent.ask("Total?", files=[File("sales.csv", chinese)])
    assert not model.requests


def test_a_function_is_a_tool(make):
    agent, model = make(
        "<EXCHANGE_RATE>GBP/JPY</EXCHANGE_RATE>", "<exchange_rate> EUR/USD", "\\boxed{1.25}", tools=[exchange_rate]
    )
    steps = list(agent.stream("A euro in dollars?"))
    assert "</EXCHANGE_RATE>" in system(model) and "such as EUR/USD" in system(model)
    assert "KeyError: 'GBP/JPY'" in model.told(1) and model.told(2) == "<RESULT>\n1.25\n</RESULT>"
    called = {"kind": "tool", "tool": "EXCHANGE_RATE", "input": "EUR/USD", "output": "1.25", "status": "ok"}
    assert steps[-1].steps[1].to_dict() == called
    assert "EXCHANGE" not in "".join(step.text for step in steps if step.kind == "delta" and step.part == "text")


def test_the_question_recalls_the_tables_and_the_users_tools(make):
    agent, model = make(DONE, DONE, tools=[exchange_rate])
    agent.ask("How much in all?", files=[SALES])
    agent.ask("How much is it?")
    assert "Use the DataFrame" in model.told(0)
    assert "<EXCHANGE_RATE>" in model.told(1) and "DataFrame" not in model.told(1)


def test_a_tool_is_loaded_from_a_file(make, tmp_path):
    (tmp_path / "mine.py").write_text('def shout(text):\n    """Makes text loud."""\n    return text.upper()\n')
    agent, model = make("<SHOUT>hi</SHOUT>", DONE, tools=f"{tmp_path}/mine.py:shout")
    agent.ask("Well?")
    assert "HI" in model.told()


async def convert(amount: float, to: Literal["EUR", "GBP"], *, places: int = 2):
    """Dollars in another currency."""
    return round(amount * {"EUR": 0.8, "GBP": 0.75}[to], places)


def test_a_tool_with_typed_parameters_takes_json(make):
    calls = ['{"amount": 10, "to": "JPY"}', '{"amount": 10, "to": ', '{"amount": "10.55", "to": "EUR", "places": 1}']
    agent, model = make(*(f"<CONVERT>{call}</CONVERT>" for call in calls), "\\boxed{8.4}", tools=[convert])
    answer = agent.ask("In euros?")
    assert '"amount": float' in system(model) and '"places": int (optional)' in system(model)
    assert "'EUR' or 'GBP'" in model.told(1) and "not valid JSON" in model.told(2) and "8.4" in model.told(3)
    assert [step.status for step in answer.steps if step.kind == "tool"] == ["error", "error", "ok"]


def code(text):
    """Takes a built-in tag."""


def locked(lock: threading.Event):
    """Takes what JSON can't give."""


def bare(text):
    return text


@pytest.mark.parametrize(
    ("tools", "cause"),
    [
        ([code], "taken"),
        ([exchange_rate, exchange_rate], "taken"),
        ([locked], "JSON can give"),
        ([bare], "docstring"),
        ([lambda text: text], "tag"),
        ([7], "function"),
        ("nowhere.py:f", "nowhere.py"),
        ("shout", "FILE.py:NAME"),
    ],
)
def test_a_bad_tool_is_refused_at_once(make, tools, cause):
    with pytest.raises(InputError, match=cause):
        make(DONE, tools=tools)


def test_a_tool_that_hangs_does_not_hold_up_a_cancellation(make):
    began, finish = threading.Event(), threading.Event()

    def wait(text):
        """Waits."""
        began.set()
        finish.wait(60)

    stream = make("<WAIT>now</WAIT>", tools=[wait])[0].stream("Well?")
    threading.Thread(target=lambda: (began.wait(60), stream.close())).start()
    with pytest.raises(CancelledError):
        stream.answer()
    finish.set()


def test_wolfram_is_on_with_an_app_id_that_goes_nowhere_else(make, monkeypatch):
    with WolframServer({"Result": ["384400 km"]}) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        agent, model = make("<WOLFRAM>distance to the moon</WOLFRAM>", "<CODE>import os; os.environ</CODE>", DONE)
        answer = agent.ask("How far is the moon?")
    assert "<WOLFRAM>" in system(model) and "384400 km" in model.told(1)
    assert len(server.queries) == 1 and answer.steps[0].tool == "WOLFRAM"
    assert APP_ID not in json.dumps(answer.to_dict()) + str(model.requests) + str(agent.settings)


def test_the_routers_advice_is_a_step_that_the_model_is_held_to(make):
    agent, _ = make("It is \\boxed{42}.", "print(6 * 7)</CODE>", DONE, router=True)
    answer = agent.ask("A crate holds 6 boxes of 7 pears each. How many pears are in the crate?")
    assert (answer.steps[0].kind, answer.steps[0].choice, answer.steps[0].by) == ("route", "code", "router")
    assert "note" in kinds(answer)


def test_the_user_overrides_the_router(make):
    agent, model = make("About \\boxed{123456.7}.", router=True, route="text")
    answer = agent.ask("What is the IRR of -1000, 300, 400, 500, 600?")
    assert kinds(answer) == ["route", "text"] and answer.steps[0].by == "user" and "in words" in model.told()
    agent, model = make("<SOLVE>2x = 84</SOLVE>", DONE, route="solve")
    assert "solve" in kinds(agent.ask("Twice a number is 84.")) and model.requests[0].prefill == "<SOLVE>\n"
    assert "code" in kinds(make("<CODE>84 / 2</CODE>", DONE, route="code")[0].ask("2x = 84"))
    with pytest.raises(InputError, match="--file"):
        make(DONE, route="sql")[0].ask("Total?")
