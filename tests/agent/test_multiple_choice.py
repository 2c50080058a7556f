import random

import pytest

from abacist.agent.multiple_choice import listed_choices
from abacist.eval.questions import Question

QUESTION = "Which of these is the square root of 2?\nA. 1.2\nB. 1.414\nC. 1.732\nD. 2"


def test_the_choices_of_an_evaluation_are_read_back():
    chance = random.Random(0)
    for _ in range(200):
        choices = [chance.choice(["None", "3", "-1/2", "A. Smith", "True, False"]) for _ in range(chance.randint(3, 9))]
        assert listed_choices(Question("1", "How many?", "A", choices=tuple(choices)).prompt) == choices


@pytest.mark.parametrize("line", ["{}. {}\n", "({}) {}\r\n", "  {}) {} \n\n", "{}: {}\n"])
def test_choices_as_people_type_them(line):
    assert listed_choices("Choose one.\n" + "".join(map(line.format, "ABC", "123"))) == ["1", "2", "3"]


@pytest.mark.parametrize(
    "question",
    [
        "Solve each.\nA. 2x = 4\nB. 3x = 9\nC. x + 1 = 0",
        "Two dice are rolled.\nA. Which is likelier, 7 or 8?\nB. Find the mean.\nC. Find the variance.",
        "Which of these hold?\nI. 2 is prime\nV. 4 is prime\nX. 9 is prime",
    ],
)
def test_parts_of_a_question_are_no_choices(question):
    assert listed_choices(question) == []


@pytest.mark.parametrize("mode", ["auto", "text"])
def test_a_value_that_is_no_choice_is_sent_back_once(make, mode):
    agent, model = make("It is \\boxed{7}.", "\\boxed{8}", mode=mode)
    assert agent.ask("Which is it?\nA. 1\nB. 2\nC. 3").answer == "8"
    assert "closest" in model.told(1) and model.requests[1].prefill == "\\boxed{"


@pytest.mark.parametrize("reply", ["It is about 1.4142, so \\boxed{B}.", "\\boxed{1.414}", "\\boxed{B, C}"])
def test_a_reply_that_picks_a_choice_stands(make, reply):
    assert make(reply)[0].ask(QUESTION).usage.model_calls == 1


def test_long_numbers_are_still_computed(make):
    agent, model = make("\\boxed{A}", "<CODE>print(48271 * 739)</CODE>", "\\boxed{B}")
    assert agent.ask("Which is 48271 times 739?\nA. 35662269\nB. 35672269\nC. 35682269").answer == "B"
    assert "Compute" in model.told(1)


def test_a_spent_budget_asks_for_the_letter(make):
    agent, model = make("<CODE>print(1)</CODE>", "\\boxed{B}", max_steps=1)
    answer = agent.ask(QUESTION)
    assert (answer.status, answer.answer) == ("budget", "B")
    assert "closest" in model.told(1)


@pytest.mark.parametrize(
    ("question", "settings", "told"),
    [(QUESTION, {}, True), (QUESTION, {"route": "text"}, False), ("Two twos?", {}, False)],
)
def test_choices_are_reasoned_in_words_first_unless_the_route_is_given(make, question, settings, told):
    agent, model = make("\\boxed{B}", **settings)
    agent.ask(question)
    assert ("First work through it" in model.told(0)) is told


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("\\boxed{1.414}", "B"),
        ("The correct answer is B. 1.414", "B"),
        ("So the answer is (B), and it is 41 percent over 1.", "B"),
        ("\\boxed{C, B}", "B, C"),
    ],
)
def test_the_answer_is_the_letter_however_the_choice_is_named(make, reply, answer):
    assert make(reply)[0].ask(QUESTION).answer == answer


def test_a_letter_confirms_its_value(make):
    answer = make("<CODE>2**0.5</CODE>", "\\boxed{1.414}", "It is B.", strategy="crosscheck")[0].ask(QUESTION)
    assert (answer.answer, answer.verdict) == ("B", "confirmed")


def test_reasoning_that_picks_a_choice_needs_no_program_and_wins_a_tie(make):
    agent, _ = make("<CODE>3**0.5</CODE>", "\\boxed{C}", "\\boxed{B}", strategy="crosscheck", samples=2)
    answer = agent.ask(QUESTION)
    assert (answer.answer, answer.verdict, answer.usage.model_calls) == ("B", "disputed", 3)
