"""Making a template of an answer's code. The code that these tests run on the host is their own."""

import random
import re

import pytest

from abacist.agent.keeping import template_from
from abacist.errors import InputError
from abacist.templates.generalising import generalise
from abacist.templates.matching import fitting


def names(question, templates):
    return [template.name for template in fitting(question, templates)]


def call(made, **arguments):
    space = {}
    exec(made.template.source, space)
    return space[made.template.name](**arguments) if arguments else eval(made.example, space)


def test_a_number_that_the_model_worked_in_its_head_stays_fixed():
    question = "Ada saves 250 a month for 30 years. How much does Ada save?"
    template = generalise("saved", question, ["print(250 * 360)"]).template
    assert (template.signature, template.numbers) == ("saved(n1)", ("30",))
    assert names("Ada saves 90 a month for 30 years. How much does Ada save?", [template]) == ["saved"]
    assert names("Ada saves 90 a month for 20 years. How much does Ada save?", [template]) == []


def test_a_number_that_may_be_part_of_the_method_stays_fixed():
    made = generalise("area", "2 discs of radius 7: area?", ["print(2 * 3 * 7 ** 2)"])
    assert made.template.numbers == ("2",) and call(made, n1=1) == 6
    made = generalise("pay", "500 a month for 12 years?", ["years = 12\nprint(500 * 12 * years)"])
    assert made.template.numbers == ("12",) and call(made, n1=1) == 144
    made = generalise("total", "5 bags of 5 pens, and 9 more?", ["5 * 5 + 9"])
    assert made.template.numbers == ("5",) and call(made, n1=0) == 25


def test_a_list_is_one_parameter_and_quotes_stay_text():
    made = generalise(
        "spread", 'The """range""" \\ of -3, 8 and 5?', ["from math import *\nxs = [-3, 8, 5]\ny = max(xs) - min(xs)"]
    )
    assert made.template.summary == 'Answers: The """range""" \\ of {xs}?' and call(made, xs=[1, 2, 3, 9]) == 8


@pytest.mark.parametrize("seed", range(40))
def test_a_template_answers_as_the_code_would_with_the_new_numbers(seed):
    rng = random.Random(seed)
    old, new = rng.sample(range(10_001, 80_000), 3), rng.sample(range(101, 9000), 3)
    named, signs = [rng.random() < 0.5 for _ in old], rng.choices("+-*", k=3)

    def code(numbers):
        terms = [f"v{i}" if named[i] else str(number) for i, number in enumerate(numbers)]
        lines = [f"v{i} = {number}" for i, number in enumerate(numbers) if named[i]]
        return "\n".join([*lines, f"result = {terms[0]} {signs[0]} {terms[1]} {signs[1]} {terms[2]} {signs[2]} 2"])

    made, expected = generalise("f", "Take {:,}, then {} with {}.".format(*old), [code(old)]), {}
    exec(code(new), expected)
    parameters = made.template.signature[2:-1].split(", ")
    assert call(made, **dict(zip(parameters, new, strict=True))) == expected["result"]


# A question, and code as a model might write it for any numbers, some of it worked out in its head.
WAYS = [
    ("Convert {} degrees Celsius.", lambda c: f"c = {c}\nc * 9/5 + 32"),
    ("Convert {} degrees Celsius.", lambda c: f"{c} * 1.8 + 32"),
    ("Convert {} degrees Celsius.", lambda c: f"{c * 9 / 5} + 32"),
    ("At {} o'clock it is {} degrees. In Fahrenheit?", lambda _, c: f"{c} * 9/5 + 32"),
    ("Convert -{} degrees Celsius.", lambda c: f"32 - {c} * 9/5"),
    ("A club of {} pays {} a year. How much a month?", lambda _, dues: f"{dues} / 12"),
    ("The mean of the numbers from one to {}?", lambda n: f"n = {n}\nsum(range(1, {n + 1})) / n"),
    ("{} a month for {} years, and a yearly fee of {}?", lambda a, y, f: f"{a} * {y * 12} + {f} * {y}"),
    ("{} at {}% for a year: the total, and the interest?", lambda p, r: f"p = {p}\np * {1 + r / 100}, p * {r / 100}"),
    ("A disc is {} across. Its rim and its area?", lambda d: f"r = {d / 2}\n3.14159 * {d}, 3.14159 * r**2"),
    ("{} boys and {} girls. The share of boys?", lambda a, b: f"boys = {a}\nboys / {a + b}"),
    ("{} metres in {} s, with g?", lambda d, t: f"d = {d}\n{d} / {t} + 9.81 * d"),
    ("The mean of {}, {} and {}?", lambda a, b, c: f"sum([{a}, {b}, {c}]) / 3"),
    (
        "How far is the last of {}, {} and {} from the mean?",
        lambda a, b, c: f"v = [{a}, {b}, {c}]\n{c} - sum(v) / len(v)",
    ),
    ("Twice {}, as text?", lambda n: f"n = {n}\nf'Twice {n} is {{2 * n}}'"),
]
NUMBERS = [*range(1, 13), 24, 25, 30, 32, 37, 60, 100, 144, 365, 1000, 4873]


def evaluate(code):
    *statements, last = code.split("\n")
    exec("\n".join(statements), space := {})
    return eval(last, space)


@pytest.mark.parametrize(("wording", "code"), WAYS, ids=range(len(WAYS)))
def test_a_template_is_right_for_other_numbers_or_is_not_made(wording, code):
    rng = random.Random(0)
    for _ in range(200):
        old = rng.choices(NUMBERS, k=wording.count("{}"))
        try:
            made = generalise("f", wording.format(*old), [code(*old)])
        except InputError:
            continue
        fixed = set(map(int, made.template.numbers))
        new = [number if number in fixed else rng.randrange(200, 900) for number in old]
        changed = {str(before): str(after) for before, after in zip(old, new, strict=True) if before != after}
        changed |= {str(int(before) / 100): str(int(after) / 100) for before, after in changed.items()}
        if len(set(old)) == len(old):
            example = re.sub(r"(?<=[=\[ ])[\d.]+", lambda number, to=changed: to[number[0]], made.example)
            exec(made.template.source, space := {})
            assert eval(example, space) == pytest.approx(evaluate(code(*new))), (old, made.template.source)


@pytest.mark.parametrize("code", ["c = 32\nprint(c*9/5 + 32)", "print(32*9/5 + 32)", "print(57.6 + 32)"])
def test_a_number_that_is_also_a_constant_of_the_method_is_refused(code):
    with pytest.raises(InputError, match=r"safely change|doesn't give"):
        generalise("fahrenheit", "Convert 32 degrees Celsius to Fahrenheit.", [code])


@pytest.mark.parametrize(
    ("question", "code", "example"),
    [
        ("Convert 25 degrees Celsius.", "c = 25\nprint(c*9/5 + 32)", "f(c=25)"),
        ("Convert -40 degrees Celsius.", "print(-40*9/5 + 32)", "f(n1=-40)"),
        ("26.2 miles in km?", "print(round(26.2 * 1.60934, 2))", "f(n1=26.2)"),
        ("The mean of 4, 8 and 15?", "v = [4, 8, 15]\nprint(f'{sum(v) / len(v):.4f}')", "f(v=[4, 8, 15])"),
        (
            "The payment on $250,000 at 6% over 30 years?",
            "p = 250000\nr = 0.06 / 12\nn = 30 * 12\nprint(p * r / (1 - (1 + r)**-n))",
            "f(p=250000, rate1=0.06, n1=30)",
        ),
    ],
)
def test_ordinary_answers_are_still_kept(question, code, example):
    assert generalise("f", question, [code]).example == example


def test_a_number_from_nowhere_is_refused():
    with pytest.raises(InputError, match="7312, which the question doesn't give"):
        generalise("f", "Take 250 and 17.", ["print(250 * 17 + 7312)"])


def test_a_template_makes_for_itself_what_the_models_session_supplied(docker_sandbox):
    kept = template_from("root", "Solve x*x = 49.", ["roots = sympy.solve(x**2 - 49)"], docker_sandbox)
    assert docker_sandbox.run(f"{kept.source}\nx = sympy = 5\nroot(16)").value == "[-4, 4]"
    with pytest.raises(InputError, match="'x' is not defined"):
        template_from("more", "Add 49 to that.", ["x + 49"], docker_sandbox)
