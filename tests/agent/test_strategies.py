import math

import pytest

from abacist import Agent, Sandbox
from abacist.agent import Candidate
from abacist.agent.scorers import execution, heuristic
from abacist.agent.steps import Ran
from abacist.errors import InputError, SetupError
from abacist.models import Finish, Piece
from tests.scripted import ScriptedModel


def ask(sandbox, *replies, **settings):
    model = ScriptedModel(*replies)
    return Agent(model, sandbox=sandbox, **settings).ask("How many?"), model


def by_sample(*answers):
    return lambda request: f"\\boxed{{{answers[request.seed]}}}"


def test_vote_stops_once_the_lead_is_safe(docker_sandbox):
    answer, model = ask(docker_sandbox, by_sample("0.5", "\\frac{1}{2}", "1/2", 9, 9), strategy="vote")
    assert (answer.answer, len(model.requests), answer.steps[-1].agreement) == ("0.5", 3, 1)
    assert sorted(request.temperature for request in model.requests) == [0, 0.7, 0.7]


def test_vote_overrules_the_first_sample(docker_sandbox):
    answer, _ = ask(docker_sandbox, by_sample(1, 2, 2, 3, 2), strategy="vote")
    assert (answer.answer, answer.steps[-1].tally, answer.usage.model_calls) == ("2", {"2": 3, "1": 1, "3": 1}, 5)


def test_a_scorer_of_ones_own_breaks_a_tie(docker_sandbox):
    answer, _ = ask(docker_sandbox, by_sample(1, 2), strategy="vote", samples=2, scorer=lambda each: int(each.answer))
    assert answer.answer == "2"


@pytest.mark.parametrize("strategy", ["vote", "refine", "search"])
def test_branches_keep_apart_and_a_chat_keeps_the_winners_variables_on_a_pool_of_one(strategy):
    def reply(request):
        last = request.messages[-1].content
        if last == "First?":
            return "<CODE>seen = 'x' in dir(); x = 7; print(seen)</CODE>"
        return "<CODE>x</CODE>" if last == "Second?" else "\\boxed{7}"

    with Sandbox(backend="docker", pool_size=1) as sandbox:
        chat = Agent(ScriptedModel(reply), sandbox=sandbox, strategy=strategy, samples=3, rounds=1).conversation()
        first, second = chat.ask("First?"), chat.ask("Second?")
    assert {step.stdout for step in first.steps if step.kind == "result"} == {"False\n"}
    assert {step.value for step in second.steps if step.kind == "result"} == {"7"}


def test_refine_keeps_only_a_revision_that_scores_as_well(docker_sandbox):
    replies = [
        "<CODE>6 * 6</CODE>",
        "\\boxed{36}",
        "Six sevens.",
        "<CODE>6 * 7</CODE>",
        "\\boxed{42}",
        "Hm.",
        "\\boxed{5}",
    ]
    answer, model = ask(docker_sandbox, *replies, strategy="refine")
    assert answer.answer == "42"
    assert [step.text for step in answer.steps if step.kind == "critique"] == ["Six sevens.", "Hm."]
    assert "6 * 6" in str(model.requests[2].messages) and "<RESULT>\n36" in model.requests[2].messages[-3].content


def test_search_prunes_a_step_whose_code_fails(docker_sandbox):
    def reply(request):
        if "RESULT" in request.messages[-1].content:
            return "\\boxed{42}"
        return "<CODE>6 * 7</CODE>" if request.seed else "<CODE>1 / 0</CODE>"

    answer, model = ask(docker_sandbox, reply, strategy="search")
    assert answer.answer == "42" and "ZeroDivision" not in str(model.requests)


def test_search_goes_on_alone_if_every_step_fails(docker_sandbox):
    answer, _ = ask(
        docker_sandbox, "<CODE>1/0</CODE>", "<CODE>1/0</CODE>", "<CODE>8</CODE>", "\\boxed{8}", strategy="search"
    )
    assert answer.answer == "8"


def test_logprob_takes_the_surer_answer_or_says_that_it_cannot(docker_sandbox):
    def reply(request):
        assert request.logprobs
        return [Piece(f"\\boxed{{{request.seed}}}"), Finish(1, 2, logprobs=[-2.0 + request.seed] * 2)]

    assert ask(docker_sandbox, reply, strategy="vote", samples=2, scorer="logprob")[0].answer == "1"
    with pytest.raises(SetupError, match="log-probabilities"):
        ask(docker_sandbox, by_sample(1, 2), strategy="vote", samples=2, scorer="logprob")


@pytest.mark.parametrize(("text", "form"), [("\\boxed{4}", 2), ("It is 4", 1), ("No idea", 0)])
def test_heuristic(text, form):
    assert heuristic(Candidate("q", "answered", None, text)) == pytest.approx(form + 1.5 * math.exp(-len(text) / 500))


def test_execution_ranks_by_what_the_code_gave():
    def score(answer, *steps):
        return execution(Candidate("q", "answered", answer, "", steps))

    ran, failed = Ran(stdout="42\n"), Ran(status="error")
    assert (
        score("42", ran) > score("42", failed, ran) > score("43", ran) > score("42") > score("42", failed) > score(None)
    )


@pytest.mark.parametrize("name", ["best", "no_such_module:score"])
def test_an_unknown_scorer_is_refused(name):
    with pytest.raises(InputError, match=name):
        Agent(scorer=name)
