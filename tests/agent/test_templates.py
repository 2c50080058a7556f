"""Templates in the loop, and in the sandbox."""

import pytest

from abacist.agent.keeping import check_examples, template_from
from abacist.errors import InputError
from abacist.templates import TemplateStore, read_templates
from abacist.templates.template import built_in

DONE = "So \\boxed{42}."
IRR = "What is the IRR of -1000, 300, 400, 500, 600?"
CALL = "<CODE>round(irr_percent([-1000, 300, 400, 500, 600]), 2)</CODE>"


def values(answer):
    return [step.value or step.stdout.strip() for step in answer.steps if step.kind == "result"]


def test_a_template_that_fits_is_offered_and_defined(make):
    agent, model = make(CALL, "\\boxed{24.89}")
    answer = agent.ask(IRR)
    assert answer.steps[0].to_dict()["names"] == ("irr_percent",) and "- irr_percent(" in model.told(0)
    assert values(answer) == ["24.89"]


@pytest.mark.parametrize("settings", [{"templates": False}, {"mode": "text"}])
def test_templates_can_be_off(make, settings):
    agent, model = make(DONE, **settings)
    agent.ask(IRR)
    assert "irr_percent" not in str(model.requests) and "raised_pay" not in str(model.requests)


def test_a_template_outlasts_a_lost_session_and_a_variable_of_its_name(make):
    agent, _ = make(
        "<CODE>import os; os._exit(1)</CODE>",
        "<CODE>irr_percent = irr_percent([-1, 2])</CODE>",
        DONE,
        CALL,
        "\\boxed{24.89}",
    )
    with agent.conversation() as chat:
        assert [step.status for step in chat.ask(IRR).steps if step.kind == "result"] == ["error", "ok"]
        chat.close()
        assert values(chat.ask(IRR)) == ["24.89"]


def test_an_answer_becomes_a_template_for_new_numbers(make, tmp_path):
    question = "A mill packs 48,736 kg of flour into 16 kg sacks and keeps 10% of the sacks. How many sacks are sold?"
    agent, _ = make("<CODE>1 / 0</CODE>", "<CODE>sack = 16\nprint(48736 / sack * (1 - 0.10))</CODE>", "\\boxed{2741.4}")
    store = TemplateStore(tmp_path)
    store.keep(agent.make_template("sacks_sold", question, agent.ask(question)))

    agent, model = make("<CODE>sacks_sold(1000, 20, 0.16)</CODE>", DONE, own_templates=store)
    assert values(agent.ask("The mill has 1000 kg of flour in sacks of 20 kg, and keeps 16%. Sacks sold?")) == ["42.0"]
    assert "sacks_sold(n1, sack, rate1)" in model.told(0) and "2741" not in str(model.requests)


def test_a_kept_answer_brings_the_templates_that_it_calls(docker_sandbox):
    kept = template_from(
        "twice_irr", IRR, ["print(2 * irr_percent([-1000, 300, 400, 500, 600]))"], docker_sandbox, built_in()
    )
    assert docker_sandbox.run(f"{kept.source}\nround(twice_irr([-1, 1.5]))").value == "100"


@pytest.mark.parametrize(
    ("blocks", "cause"),
    [([], "no Python"), (["print(earlier * 300)"], "earlier"), (["print(7)"], "none of the question's numbers")],
)
def test_an_answer_that_cannot_stand_alone_is_refused(docker_sandbox, blocks, cause):
    with pytest.raises(InputError, match=cause):
        template_from("mine", IRR, blocks, docker_sandbox)


def test_a_template_runs_in_the_sandbox_alone(docker_sandbox, tmp_path):
    source = f'open({str(tmp_path / "ran")!r}, "w")\ndef f(x):\n    """Something."""\n'
    with pytest.raises(InputError, match="No such file"):
        check_examples(read_templates(source)[0], docker_sandbox)
    assert not list(tmp_path.iterdir())
