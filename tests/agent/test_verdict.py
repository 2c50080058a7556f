"""Verdicts, crosscheck, and the checks that need no model."""

import pytest

from abacist import Agent, Sandbox
from abacist.agent.agreement import agree
from abacist.agent.doubts import impossibility, unused_numbers
from abacist.sandbox import File
from tests.scripted import ScriptedModel

QUESTION = "A shop has 12 crates of 7 pears, and 4 go bad. What is left?"


def is_second_way(request):
    return "Reason step by step" in request.messages[0].content


def ways(code, words, program=None):
    """The first way runs `code`, and the second says `words` and then runs `program`. The lists go by sample."""

    def reply(request):
        last, sample = request.messages[-1].content, request.seed
        if last.startswith("<RESULT>"):
            return f"\\boxed{{{last.split()[1]}}}"
        if not is_second_way(request):
            return f"<CODE>print({code[sample]})</CODE>"
        return f"<CODE>print({program[sample]})</CODE>" if "in Python" in last else f"\\boxed{{{words[sample]}}}"

    return reply


def test_two_ways_that_agree_confirm_and_do_not_see_each_other(make):
    agent, model = make(ways(["12 * 7 - 4"], [80]), strategy="crosscheck")
    answer = agent.ask(QUESTION)
    assert (answer.answer, answer.verdict, answer.alternatives, len(model.requests)) == ("80", "confirmed", (), 3)
    assert [message.content for message in model.requests[-1].messages[1:]] == [QUESTION]
    assert answer.code == ("print(12 * 7 - 4)",)


def test_a_slip_in_the_reasoning_is_mended_by_its_program(make):
    answer = make(ways(["12 * 7 - 4"], [81], ["7 * 12 - 4"]), strategy="crosscheck")[0].ask(QUESTION)
    assert (answer.answer, answer.verdict, answer.usage.model_calls) == ("80", "confirmed", 5)


def test_ways_that_differ_are_disputed_and_say_where_they_part(make):
    reply = ways(["12 * 7", "12 * 7"], [80, 80], ["12 * 7 - 4"])
    shown = make(reply, strategy="crosscheck")[0].ask(QUESTION).to_dict()
    assert (shown["answer"], shown["verdict"]) == ("80", "disputed")
    assert shown["alternatives"] == [
        {"answer": "84", "attempts": 2, "difference": "its code leaves out the question's 4"}
    ]


def test_two_ways_beat_one_but_do_not_confirm_against_it(make):
    reply = ways(["12 * 7 - 4", "12 + 7"], [84, 80], ["12 * 7"])
    answer = make(reply, strategy="crosscheck")[0].ask(QUESTION)
    assert (answer.answer, answer.verdict) == ("80", "disputed")


@pytest.mark.parametrize(("reasoned", "chosen"), [(81, "80"), (40, "84")])
def test_a_tie_goes_to_the_reasoning_only_if_its_program_bears_it_out(make, reasoned, chosen):
    answer = make(ways(["12 * 7"], [reasoned], ["12 * 7 - 4"]), strategy="crosscheck", samples=2)[0].ask(QUESTION)
    assert (answer.answer, answer.verdict) == (chosen, "disputed")


def test_the_second_way_is_what_text_mode_asks(make):
    (agent, model), (baseline, alone) = make("\\boxed{80}", strategy="crosscheck"), make("\\boxed{80}", mode="text")
    agent.ask(QUESTION), baseline.ask(QUESTION)
    assert model.requests[1].messages == alone.requests[0].messages


def test_when_all_differ_a_sample_ranks_below_a_first_attempt(make):
    reply = ways(["12 * 7 - 4", "12"], [7, 84], ["3", "12 * 7"])
    answer = make(reply, strategy="crosscheck")[0].ask(QUESTION)
    assert (answer.answer, answer.verdict, len(answer.alternatives)) == ("80", "disputed", 3)


def test_the_second_way_with_a_table_is_a_program_and_its_box(make):
    agent, model = make(*["<CODE>df['n'].sum()</CODE>", "\\boxed{9}"] * 2, strategy="crosscheck")
    assert agent.ask("What is the sum?", files=[File("t.csv", b"n\n4\n5\n")]).verdict == "confirmed"
    assert [request.prefill for request in model.requests] == ["", "", "<CODE>\n", "\\boxed{"]


def test_a_block_that_only_repeats_the_last_is_asked_for_its_answer(make):
    agent, model = make("<CODE>12 * 7 - 4</CODE>", "<CODE>12 * 7 - 4</CODE>", "\\boxed{80}")
    assert agent.ask(QUESTION).answer == "80"
    assert [request.prefill for request in model.requests] == ["", "", "\\boxed{"]


@pytest.mark.parametrize(
    ("result", "box", "calls"),
    [("51032080.71", "510320.80", 3), ("51032080.71", "51,032,081", 2), ("0.248912", "24.8912", 2)],
)
def test_a_result_whose_point_was_moved_is_read_again(make, result, box, calls):
    agent, model = make(f"<CODE>{result}</CODE>", f"\\boxed{{{box}}}", f"\\boxed{{{result}}}")
    assert agent.ask("What is the mean?").usage.model_calls == calls and result in model.told()


@pytest.mark.parametrize("passage", ["It is not listed.\n\nBut the closest is 62.\n\n", "no, ", "所以答案不在选项中。"])
def test_a_reply_that_goes_round_in_circles_is_stopped(make, passage):
    agent, model = make(f"The mean is 62.5. {passage * 200}", "\\boxed{62.5}", mode="text")
    assert agent.ask("What is the mean?").answer == "62.5"
    assert len(model.requests[1].messages[-2].content) < 600


@pytest.mark.parametrize(
    "reply",
    [
        "".join(f"In year {year} it earns interest on all that it has, and none is taken out.\n" for year in range(60)),
        f"It is 0.{'142857' * 200}, and so on.",
    ],
    ids=["steps", "digits"],
)
def test_steps_that_are_alike_and_recurring_digits_are_no_circle(make, reply):
    answer = make(f"{reply} \\boxed{{1}}", mode="text")[0].ask("What is it?")
    assert (answer.status, answer.usage.model_calls) == ("answered", 1)


def test_a_program_about_a_table_runs_though_the_reply_imagines_its_result(make):
    fenced = "```python\nprint(df['n'].sum())\n```\nThe sum is \\boxed{1.23}."
    agent, _ = make("<CODE>df['n'].sum()</CODE>", "\\boxed{9}", fenced, "\\boxed{9}", strategy="crosscheck")
    answer = agent.ask("What is the sum?", files=[File("t.csv", b"n\n4\n5\n")])
    assert (answer.answer, answer.verdict, answer.usage.model_calls) == ("9", "confirmed", 4)
    assert [step.status for step in answer.steps if step.kind == "result"] == ["ok", "ok"]


@pytest.mark.parametrize(("program", "prefill"), [("12 * 7 - 4", "\\boxed{"), ("float('nan')", "")])
def test_a_checking_program_is_boxed_at_once_if_it_gave_a_value(make, program, prefill):
    agent, model = make(ways(["12 * 7 - 4"], [81], [program]), strategy="crosscheck", samples=2)
    agent.ask(QUESTION)
    assert model.requests[4].prefill == prefill


def test_three_against_one_confirm(make):
    reply = ways(["12 * 7", "12 * 7 - 4"], [80, 80], ["12 * 7 - 4"])
    answer = make(reply, strategy="crosscheck")[0].ask(QUESTION)
    assert (answer.answer, answer.verdict, answer.reason) == ("80", "confirmed", "3 of 4 independent ways agree")


def test_the_default_strategy():
    endpoint = Agent("any", base_url="http://127.0.0.1:1")
    assert Agent().context.strategy == "crosscheck"
    assert endpoint.context.strategy == Agent(mode="text").context.strategy == "single"


def test_a_rounded_answer_does_not_join_two_that_differ(make):
    reply = ways(["2.5", "2.46", "2.54", "2.5"], [])
    answer = make(reply, strategy="vote", samples=4)[0].ask(QUESTION)
    assert [step.tally for step in answer.steps if step.kind == "votes"] == [{"2.5": 3, "2.54": 1}]


def test_samples_of_one_way_confirm_nothing(make):
    assert make(ways(["12 * 7 - 4"] * 5, []), strategy="vote")[0].ask(QUESTION).verdict == "unconfirmed"


def test_crosscheck_keeps_a_chats_variables_on_a_pool_of_one():
    replies = ["<CODE>y = 80; y</CODE>", "\\boxed{80}", "\\boxed{80}", "<CODE>y + 1</CODE>", "\\boxed{81}"]
    with Sandbox(backend="docker", pool_size=1) as sandbox:
        chat = Agent(ScriptedModel(*replies), sandbox=sandbox, strategy="crosscheck").conversation()
        chat.ask(QUESTION)
        assert [step.value for step in chat.ask("And one more?").steps if step.kind == "result"] == ["81"]


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        (["\\boxed{80}"], "nothing was computed"),
        (["<CODE>12 * 7 - 4</CODE>", "\\boxed{90}"], "no result shows this answer"),
        (["<CODE>12 * 7  # less 4</CODE>", "\\boxed{84}"], "no code used the question's 4"),
        (["<CODE>12 * 7 - 4</CODE>", "\\boxed{80}"], "worked out in one way only"),
    ],
)
def test_one_attempt_is_unconfirmed_with_its_doubt(make, replies, reason):
    answer = make(*replies)[0].ask(QUESTION)
    assert (answer.verdict, answer.reason) == ("unconfirmed", reason)


def test_an_impossible_answer_is_asked_for_again_and_then_set_aside(make):
    question = "What is the probability of two heads?"
    assert make("\\boxed{-2}", "\\boxed{1/4}")[0].ask(question).answer == "1/4"
    answer = make("\\boxed{-2}")[0].ask(question)
    assert (answer.status, answer.answer, answer.verdict) == ("no_answer", None, None)


@pytest.mark.parametrize("budget", [{"max_steps": 1}, {"max_steps": 8}])
def test_a_value_that_could_not_be_computed_is_not_made_up(make, budget):
    answer = make("<CODE>1/0</CODE>", "Beta is \\boxed{1.05}", **budget)[0].ask("What is beta?")
    assert answer.answer is None and "1.05" not in answer.text


def test_an_earlier_guess_does_not_beat_the_result(make):
    agent, model = make("I think \\boxed{70}.\n<CODE>12 * 7 - 4</CODE>", "\\boxed{70}", "\\boxed{80}")
    assert agent.ask(QUESTION).answer == "80" and "result again" in model.told()


def test_an_unboxed_value_that_no_result_shows_is_asked_for_in_a_box(make):
    agent, _ = make("<CODE>-(-1000 // 12)</CODE>", "84 boxes hold 1,000 eggs.", "\\boxed{84}")
    assert agent.ask("Eggs come 12 to a box. How many boxes hold 1,000 eggs?").answer == "84"


def test_two_close_values_stay_two(make):
    assert make("\\boxed{2.5, 2.54}")[0].ask("Which lengths fit?").answer == "2.5, 2.54"
    assert make("\\boxed{2.5} and \\boxed{2.54}")[0].ask("Which lengths fit?").answer == "2.5, 2.54"


def test_a_reply_with_several_results_and_no_box_is_asked_which(make):
    agent, _ = make("<CODE>0.07, 17</CODE>", "The p-value is 0.07, with 17 degrees of freedom.", "\\boxed{0.07}")
    answer = agent.ask("What is the p-value?")
    assert (answer.answer, answer.steps[-2].text) == ("0.07", "The reply has no final answer. Asking for one.")


def test_a_misused_template_is_shown_again(make):
    agent, model = make("<CODE>loan_payment(5000)</CODE>", "I can't.")
    agent.ask("What is the monthly payment on a loan of 5000 at 6% over 3 years?")
    assert "Name every argument, as in loan_payment(principal=..." in model.told(1)


def test_of_two_boxes_the_last_is_not_simply_taken(make):
    both = "The mean is \\boxed{5} and the median \\boxed{4}."
    assert make(both, "\\boxed{5}")[0].ask("What is the mean?").answer == "5"
    assert make(both)[0].ask("What are the mean and median?").answer == "5, 4"
    assert make("\\boxed{0.25}, which is \\boxed{25\\%}")[0].ask("What share?").usage.model_calls == 1
    assert make("It is \\boxed{25\\%}, or \\boxed{0.25} as a decimal.")[0].ask("What share?").answer == "25%"


@pytest.mark.parametrize(
    ("question", "replies"),
    [
        ("Plot 252 squares.", ["<CODE>plt.plot([1, 4, 9])</CODE>", "Here are all 252. \\boxed{252}"]),
        ("Plot its growth.", ["<CODE>1.6</CODE>", "\\boxed{1.6}", "<CODE>plt.plot([1, 1.6])</CODE>", "Here."]),
        ("Plot it.", ["<CODE>open('a.txt', 'w').write('1')</CODE>", "Done.", "<CODE>plt.plot([1])</CODE>", "Here."]),
        ("Plot it.", ["<CODE>plt.figure().savefig('a.png'); 1/0</CODE>", "Done.", "<CODE>plt.plot([1])</CODE>", "So."]),
        ("Hello!", ["Hello. I can do 2 things."]),
        ("Explain step 2.", ["It adds 3 to both sides."]),
        ("What is the interest on 5000?", ["At what rate, and is it for 1 year?"]),
    ],
)
def test_an_ending_that_needs_no_value(make, question, replies):
    answer = make(*replies, strategy="crosscheck")[0].ask(question)
    assert (answer.status, answer.answer, answer.verdict) == ("answered", None, None)
    assert answer.usage.model_calls == len(replies)


def test_a_chinese_question_is_reminded_of_its_language_to_the_end(make):
    agent, model = make("<CODE>1/0</CODE>", "<CODE>42</CODE>", "\\boxed{42}")
    agent.ask("小明有六袋糖，每袋七颗，一共多少？")
    assert all(model.told(call).endswith("请用中文回答。") for call in range(3))


@pytest.mark.parametrize(("question", "prefill"), [("6袋糖，每袋7颗，一共多少？", "已知："), ("解释第2步", "")])
def test_a_chinese_problem_is_begun_in_chinese(make, question, prefill):
    agent, model = make("\\boxed{42}")
    agent.ask(question)
    assert model.requests[0].prefill == prefill


def test_the_solver_is_exact_and_a_follow_up_sees_its_steps(make):
    agent, model = make("It takes 3 from both sides.")
    with agent.conversation() as chat:
        solved = chat.ask("Solve 2x + 3 = 11")
        assert (solved.verdict, solved.usage.model_calls) == ("exact", 0)
        chat.ask("Explain step 2")
        assert f"2. {solved.steps[0].solution.steps[1].reason}" in model.requests[0].messages[-2].content
        assert chat.ask("And for n = 20?").usage.model_calls
    assert agent.ask("Solve 2x + 3 = 11", [{"role": "system", "content": "Reply in French."}]).usage.model_calls


def test_working_is_checked_with_no_model(make):
    answer = make()[0].ask("Check my working: (x+3)^2 = 25, so x+3 = 5, so x = 2")
    assert (answer.verdict, answer.to_dict()["steps"][0]["first_wrong"]) == ("exact", 2) and "-8" in answer.answer


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("0.45", "0.4498", True),
        ("24.89%", "0.24888", True),
        ("-24.9%", "-0.2489", True),
        ("1/3", "0.333", True),
        ("$1,199.10", "1199.10105", True),
        ("275513", "275513.31", True),
        ("0.45", "0.46", False),
        ("0.5", "0.4998", False),
        ("12", "11.6", False),
        ("-0.45", "0.4498", False),
        ("4.5 km", "4.52 m", False),
        ("4264827", "4264828", False),
        ("A", "B", False),
    ],
)
def test_agreement(a, b, expected):
    assert agree(a, b) is agree(b, a) is expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How long is it, to the nearest foot?", True),
        ("How long is it, to the nearest centimetre?", True),
        ("How long does it take, to the nearest month?", True),
        ("有多长？四舍五入到整数。", True),
        ("How many boxes are needed?", False),
        ("How long is it, to the nearest tenth of a foot?", False),
        ("Round to the nearest ten-thousandth.", False),
        ("What does it cost, to the nearest cent?", False),
        ("Round to the nearest 0.01.", False),
        ("有多长？四舍五入到两位小数。", False),
    ],
)
def test_a_whole_number_agrees_with_a_decimal_only_where_a_whole_number_is_asked_for(question, expected):
    assert agree("52", "51.76", question) is expected


@pytest.mark.parametrize(
    ("question", "answer", "impossible"),
    [
        ("Find the probability that it rains.", "1.2", True),
        ("Find the probability that it rains.", "45%", False),
        ("Find the probability that it rains.", "1.6e-25", False),
        ("Find the probability that it rains.", "7/5", True),
        ("The probability of a win is 0.2. What is the expected gain?", "12", False),
        ("What is the probability density at 0?", "3.9", False),
        ("下雨的概率是多少？", "-0.1", True),
        ("How many buses are needed for 130 people?", "2.6", True),
        ("How many people come on average?", "2.6", False),
        ("How many hours does it take?", "2.6", False),
        ("What is the mean?", "nan", True),
    ],
)
def test_impossibility(question, answer, impossible):
    assert bool(impossibility(question, answer)) is impossible


def test_a_number_may_be_used_at_another_scale():
    question = "In 2020, $32,100 grew by 2% for 8 years. Give the 95% bound to 3 decimal places."
    assert unused_numbers(question, ["32_100 * 1.02**8, norm.ppf(0.975)"]) == []
