"""Reading, matching, generalising and storing. The code that these tests run on the host is their own."""

import json
import random

import pytest

from abacist.errors import InputError
from abacist.templates import TemplateStore, read_templates
from abacist.templates.generalising import generalise
from abacist.templates.matching import fitting

BMI = '''
def _square(x):
    """A helper."""
    return x * x

def body_mass_index(weight_kg: float, height_m: float = 1.7) -> float:
    """Body mass index, from
    weight and height.

    >>> body_mass_index(80, 2)
    20.0
    """
    return weight_kg / _square(height_m)
'''


def names(question, templates):
    return [template.name for template in fitting(question, templates)]


def test_a_function_is_read_without_its_annotations():
    (template,) = read_templates(BMI)
    assert template.signature == "body_mass_index(weight_kg, height_m=1.7)"
    assert template.summary == "Body mass index, from weight and height."


@pytest.mark.parametrize(
    ("source", "cause"),
    [("def f(:", "line 1"), ("def f(): pass", "docstring"), ("x" * 200_000, "longer"), ("-" * 90_000 + "1", "nested")],
    ids=["syntax", "docstring", "size", "nesting"],
)
def test_a_bad_file_is_refused(source, cause):
    with pytest.raises(InputError, match=cause):
        read_templates(source)


def test_a_template_without_words_is_found_by_likeness():
    own = read_templates(BMI)
    assert names("My weight is 80 kg and my height 1.8 m. What is my BMI?", own) == ["body_mass_index"]
    assert names("What is the height of a tree whose shadow is 12 m long?", own) == []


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
    old, new = rng.sample(range(101, 9000), 3), rng.sample(range(101, 9000), 3)
    named, signs = [rng.random() < 0.5 for _ in old], rng.choices("+-*", k=3)

    def code(numbers):
        terms = [f"v{i}" if named[i] else str(number) for i, number in enumerate(numbers)]
        lines = [f"v{i} = {number}" for i, number in enumerate(numbers) if named[i]]
        return "\n".join(
            [*lines, f"result = {terms[0]} {signs[0]} {terms[1]} {signs[1]} {terms[2]} {signs[2]} {terms[0]}"]
        )

    made, expected = generalise("f", "Take {:,}, then {} with {}.".format(*old), [code(old)]), {}
    exec(code(new), expected)
    parameters = made.template.signature[2:-1].split(", ")
    assert call(made, **dict(zip(parameters, new, strict=True))) == expected["result"]


def test_the_store_keeps_lists_and_removes(tmp_path):
    store, (template,) = TemplateStore(tmp_path / "new"), read_templates(BMI)
    assert store.templates() == []
    store.keep(template)
    with pytest.raises(InputError, match="already"):
        store.keep(template)
    store.keep(template, replace=True)
    assert TemplateStore(tmp_path / "new").templates() == [template]
    store.remove("body_mass_index")
    assert store.templates() == []
    for name in ("body_mass_index", "../other"):
        with pytest.raises(InputError):
            store.remove(name)


def test_version_1_opens_and_other_files_are_passed_over(tmp_path):
    stored = {"format": "abacist-template", "version": 1, "name": "body_mass_index", "source": BMI}
    (tmp_path / "body_mass_index.json").write_text("\ufeff" + json.dumps(stored))
    (tmp_path / "newer.json").write_text(json.dumps(stored | {"version": 2}))
    (tmp_path / "broken.json").write_text("{")
    assert [template.name for template in TemplateStore(tmp_path).templates()] == ["body_mass_index"]
    assert len(list(tmp_path.iterdir())) == 3


def test_a_docstring_says_when_a_template_fits_and_how_it_is_shown():
    fields = "Example: f(grams=3)\n    Words: gram$ + <number>\n    Words: how much ... weigh\n    Unless: on mars"
    own = read_templates(f'def f(grams):\n    """Weight.\n\n    {fields}\n    """')
    assert own[0].offer == "f(grams=3): Weight."
    questions = ["5 grams", "How much does it weigh?", "5 grammars", "grams", "How much? Weigh it.", "5 grams on Mars"]
    assert [names(question, own) for question in questions] == [["f"], ["f"], [], [], [], []]
