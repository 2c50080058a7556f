"""The loop, steered by a scripted model, with real containers."""

import asyncio
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from abacist import Agent
from abacist.agent.settings import AgentOptions, AgentSettings
from abacist.errors import ContextOverflowError, InputError, ModelError
from abacist.models import Finish, Piece
from abacist.sandbox import File

DONE = "So \\boxed{42}."
ASSISTANT_DONE = {"role": "assistant", "content": DONE}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def kinds(answer):
    return [step.kind for step in answer.steps]


def test_code_runs_and_its_result_goes_back(make):
    agent, model = make("Multiply.\n<CODE>\nprint(6 * 7)\n", DONE)
    answer = agent.ask("Six sevens?")
    assert (answer.status, answer.answer, answer.text) == ("answered", "42", DONE)
    assert kinds(answer) == ["text", "code", "result", "text"]
    assert [message.content for message in model.requests[1].messages[-2:]] == [
        "Multiply.\n<CODE>\nprint(6 * 7)\n</CODE>",
        "<RESULT>\n42\n</RESULT>",
    ]
    shown = json.loads(json.dumps(answer.to_dict()))
    assert shown["steps"][2]["stdout"] == "42\n"
    assert shown["usage"].items() >= {"prompt_tokens": 200, "completion_tokens": 20, "model_calls": 2}.items()
    assert shown["messages"] == [*(each.to_dict() for each in model.requests[1].messages), ASSISTANT_DONE]


def test_text_streams_before_its_step(make):
    steps = list(make("Plainly it is \\boxed{4}.")[0].stream("Two twos?"))
    assert "".join(step.text for step in steps if step.kind == "delta") == "Plainly it is \\boxed{4}."
    assert [step.kind for step in steps[-3:]] == ["delta", "text", "answer"]


def test_variables_last_within_a_question_only(make):
    agent, model = make("<CODE>y = 21</CODE>", "<CODE>2 * y</CODE>", DONE, "<CODE>y</CODE>", DONE, mode="code")
    agent.ask("First?")
    assert "y = 21" in model.told(1) and "42" in model.told(2)
    agent.ask("Second?")
    assert "NameError" in model.told(4)


def test_an_invented_result_is_dropped(make):
    agent, model = make("<CODE>print(17*24)</CODE>\n<RESULT>4000</RESULT>\nSo it must be \\boxed{4000}", "\\boxed{408}")
    assert agent.ask("Seventeen times 24?").answer == "408"
    assert "4000" not in str(model.requests[1].messages)


def test_a_fence_gets_its_output_in_the_same_turn(make):
    agent, model = make("```python\nprint(6 * 7)\n```\n", DONE)
    agent.ask("Six sevens?")
    assert model.requests[1].messages[-1].role == "assistant"
    assert model.told() == "```python\nprint(6 * 7)\n```\n```output\n42\n```\n"


def test_the_same_failure_twice_gets_a_nudge(make):
    agent, model = make("<CODE>1/0</CODE>", "<CODE>1 / 0</CODE>", "<CODE>42</CODE>", DONE)
    agent.ask("Well?")
    assert "ZeroDivisionError" in model.told(1) and "Change course" not in model.told(1)
    assert "Change course" in model.told(2)


def test_text_mode_runs_nothing(make):
    agent, model = make("<CODE>print(1)</CODE> 1234 × 5678 = \\boxed{7006652}", mode="text")
    assert kinds(agent.ask("x^2 = 4")) == ["text"]
    assert "CODE" not in str(model.requests[0].messages)


def test_code_mode_insists(make):
    assert make(DONE, "<CODE>42</CODE>", DONE, mode="code")[0].ask("Well?").status == "answered"
    assert make(DONE, mode="code")[0].ask("Well?").status == "no_answer"


def test_hard_arithmetic_in_the_head_gets_one_request(make):
    agent, model = make("It is \\boxed{7006000.5}")
    assert agent.ask("What do 1234 bolts at 5678 yen cost?").answer == "7006000.5"
    assert len(model.requests) == 2 and "<CODE>" in model.told()


def test_an_answer_that_the_code_did_not_give_is_sent_back(make):
    agent, _ = make(
        "<CODE>1234 * 5678</CODE>", "Half of it is \\boxed{3503327}", "<CODE>7006652 // 2</CODE>", "3503326"
    )
    assert agent.ask("What do half of 1234 bolts at 5678 yen cost?").answer == "3503326"


def test_the_model_can_call_the_solver(make):
    agent, model = make("<SOLVE>x^2 = 2x + 3</SOLVE>", "\\boxed{3}")
    assert agent.ask("Which positive number's square is three more than its double?").steps[0].solution.solutions == [
        "-1",
        "3",
    ]
    assert "x = 3" in model.told()


def test_a_bare_equation_loads_no_model():
    with Agent("local:/no/such/model") as agent:
        answer = agent.ask("Solve 2x + 3 = 11")
    assert (answer.status, kinds(answer), answer.usage.model_calls) == ("answered", ["solve"], 0)
    assert "4" in answer.answer


@pytest.mark.parametrize("budget", [{"max_steps": 2}, {"max_tokens": 15}])
def test_at_a_budget_it_asks_once_for_the_best_answer(make, budget):
    agent, model = make("<CODE>1</CODE>", "<CODE>2</CODE>", DONE, **budget)
    answer = agent.ask("Well?")
    assert (answer.status, answer.answer, len(model.requests)) == ("budget", "42", 3)
    assert "best answer" in model.told()


@pytest.mark.parametrize(("code", "expected"), [("1", None), ("59875 + 0.65", "59875.65")])
def test_last_words_may_not_borrow_an_examples_answer(make, code, expected):
    answer = make(f"<CODE>{code}</CODE>", "It has \\boxed{59875.65} dollars left.", max_steps=1)[0].ask("Well?")
    assert (answer.status, answer.answer) == ("budget", expected)


def test_code_in_the_last_words_does_not_run(make):
    answer = make("Step 1: <CODE>1</CODE>", max_steps=1)[0].ask("Well?")
    assert (answer.status, answer.answer, kinds(answer).count("result")) == ("budget", None, 1)


def test_a_block_that_was_cut_off_does_not_run(make):
    answer = make([Piece("<CODE>\nprint(1"), Finish(1, 1, cut_off=True)], DONE)[0].ask("Well?")
    assert answer.status == "budget" and "code" not in kinds(answer)


def test_a_model_that_stalls_meets_the_time_budget_and_a_silent_one_is_an_error(make):
    def stall(*pieces):
        yield from pieces
        release.wait()

    release = threading.Event()
    stalled = make(stall(Piece("Well")), DONE, max_seconds=2)[0].ask("Well?")
    silent = make(stall(), DONE, max_seconds=0.2)[0].ask("Well?")
    release.set()
    assert (stalled.status, stalled.answer) == ("budget", "42")
    assert (silent.status, silent.answer) == ("error", None) and "not begun" in silent.error


def test_asking_from_an_event_loop_and_cancelling(make, docker_sandbox):
    async def main():
        assert (await make(DONE)[0].ask_async("Well?")).answer == "42"
        assert [step.kind async for step in make(DONE)[0].stream("Well?")][-1] == "answer"
        spinning = asyncio.create_task(make("<CODE>while True: pass</CODE>")[0].ask_async("Spin."))
        await asyncio.to_thread(wait_until, lambda: docker_sandbox.stats().busy)
        spinning.cancel()

    asyncio.run(main())  # The fixture sees that the container is given back.


def test_long_output_is_cut_in_the_middle(make):
    agent, model = make("<CODE>for i in range(5000): print(i)</CODE>", DONE)
    agent.ask("Count.")
    assert len(model.told()) < 2100 and "\n0\n" in model.told() and "4999" in model.told()


def test_old_turns_are_shortened_when_the_model_overflows(make):
    def reply(request):
        return DONE if len(str(request.messages)) < 5000 else ContextOverflowError("too long")

    history = [{"role": role, "content": "word " * 500} for role in ["user", "assistant"] * 3]
    agent, model = make(reply)
    assert agent.ask("The question?", history=history).answer == "42"
    assert model.told() == "The question?"
    assert agent.ask("word " * 5000).status == "error"


def test_a_failed_model_is_an_error_that_keeps_the_steps(make):
    answer = make("<CODE>1</CODE>", ModelError("gone"))[0].ask("Well?")
    assert (answer.status, answer.error, kinds(answer)) == ("error", "gone", ["code", "result"])


def test_files_reach_the_sandbox_and_the_prompt(make, tmp_path):
    (tmp_path / "sales.csv").write_bytes(b"\xef\xbb\xbfday,sold\r\n\r\nMon,42\r\n")
    agent, model = make("<CODE>import os; sorted(os.listdir())</CODE>", DONE)
    agent.ask("Total?", files=[tmp_path / "sales.csv", File("photo.png", b"\x89PNG\0\0")])
    assert "sales.csv" in model.told(0) and "day TEXT, sold INTEGER" in model.told(0) and "PNG" not in model.told(0)
    assert "['photo.png', 'sales.csv']" in model.told(1)


def test_closing_from_another_thread_stops_the_block(make, docker_sandbox):
    stream = make("<CODE>while True: pass</CODE>")[0].stream("Spin.")
    with ThreadPoolExecutor() as threads:
        steps = threads.submit(list, stream)
        wait_until(lambda: docker_sandbox.stats().busy)
        stream.close()
    assert steps.result()[-1].kind == "code"


def test_questions_in_many_threads_keep_apart(make):
    def reply(request):
        last = request.messages[-1].content
        return f"\\boxed{{{last.split()[1]}}}" if "RESULT" in last else f"<CODE>{last.split()[1]} * 2</CODE>"

    agent, _ = make(reply)
    with ThreadPoolExecutor(8) as threads:
        answers = threads.map(lambda n: agent.ask(f"Double {n} please").answer, range(16))
    assert list(answers) == [str(2 * n) for n in range(16)]


@pytest.mark.parametrize(
    "arguments",
    [
        {"question": " "},
        {"question": "x" * 100_001},
        {"question": "\udcff"},
        {"question": "q", "history": [{"a": "b"}]},
    ],
)
def test_bad_input_is_refused(make, arguments):
    with pytest.raises(InputError):
        make(DONE)[0].ask(**arguments)


def test_a_prompt_can_be_replaced(make, tmp_path):
    (tmp_path / "System.md").write_bytes(b"\xef\xbb\xbfBe brief in {{ mode }} mode.\r\n")
    agent, model = make(DONE, prompts=tmp_path)
    agent.ask("{{ mode }}?")
    assert (model.requests[0].messages[0].content, model.told()) == ("Be brief in auto mode.", "{{ mode }}?")
    (tmp_path / "System.md").write_text("{% if %}")
    with pytest.raises(InputError, match=r"System\.md"):
        make(DONE, prompts=tmp_path)[0].ask("Well?")


def test_every_setting_is_a_typed_keyword():
    assert {*AgentOptions.__annotations__, "model", "tools", "scorer"} == set(AgentSettings.model_fields)
