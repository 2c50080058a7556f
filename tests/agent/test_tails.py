"""The check for a chance of the opposite event."""

import random

import pytest

from abacist.agent.tails import side_missed

OVER = "Heights have mean 170 and sd 8. What is the probability that one is over 180?"


@pytest.mark.parametrize(
    ("question", "program", "missed"),
    [
        (OVER, "print(norm.cdf(1.25))", "above"),
        (OVER, "p = stats.norm(170, 8).cdf(180)\nprint(f'{round(p * 100, 2)}%')", "above"),
        (OVER, "1 - normal_chance(mean=170, sd=8, above=180)", "above"),
        (OVER, "above = 180\nprint(1 - norm.cdf(above, 170, 8))", None),
        (OVER, "print(norm.cdf(-1.25))", None),
        (OVER, "print(norm.cdf(9) - norm.cdf(1.25))", None),
        (OVER, "p = norm.cdf(1.25)\nprint(p, 1 - p)", None),
        (OVER, "p = norm.cdf(1.25)\nif p > 0.5:\n    p = 1 - p\nprint(p)", None),
        (OVER, "print(0.1056)", None),
        (OVER, "print(", None),
        (OVER, "-" * 100_000 + "1", None),
        ("Find the chance that it lasts less than 5 hours.", "expon.sf(5)", "below"),
        ("Find the chance that it lasts less than 5 hours.", "norm.cdf(5, 6, p * (1 - p))", None),
        ("Find the chance that it lasts no less than 5 hours.", "expon.sf(5)", None),
        ("What is the chance of a loss of more than 5%?", "norm.cdf(z)", None),
        ("What is the chance of ruin over 252 days?", "norm.cdf(z)", None),
        ("What is the chance that at least 3 of 10 fail?", "binom.cdf(7, 10, 0.9)", None),
        ("Which height are more than 10% of them above?", "norm.cdf(z)", None),
        ("身高超过180的概率是多少？", "print(norm.cdf(1.25))", "above"),
        ("身高不超过180的概率是多少？", "print(norm.cdf(1.25))", None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_side_missed(question, program, missed):
    assert side_missed(question, program) == missed


def test_every_complement_turns_the_side_round():
    rng = random.Random(0)
    for _ in range(200):
        is_above = rng.random() < 0.5
        lines = [f"p = norm.{'sf' if is_above else 'cdf'}(z)"]
        for step in rng.choices(["1 - p", "1.0 - p", "round(p, 4)", "float(p)"], k=rng.randint(0, 5)):
            lines.append(f"p = {step}")
            is_above ^= "-" in step
        assert side_missed(OVER, "\n".join([*lines, "print(p)"])) == (None if is_above else "above")


def test_the_chance_of_the_opposite_event_is_sent_back(make):
    wrong, right = (f"<CODE>normal_chance(mean=170, sd=8, {side}=180)</CODE>" for side in ("below", "above"))
    agent, model = make(wrong, "\\boxed{0.8944}", right, "\\boxed{0.1056}")
    assert agent.ask(OVER).answer == "0.1056" and "above the limit" in model.told(2)


def test_a_reply_that_takes_the_complement_itself_is_left_alone(make):
    agent, _ = make("<CODE>normal_chance(mean=170, sd=8, below=180)</CODE>", "\\boxed{0.106}")
    assert agent.ask(OVER).usage.model_calls == 2
