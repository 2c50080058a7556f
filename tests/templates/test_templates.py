"""Reading a template, and matching it to a question."""

import pytest

from abacist.errors import InputError
from abacist.templates import read_templates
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


def test_a_docstring_says_when_a_template_fits_and_how_it_is_shown():
    fields = "Example: f(grams=3)\n    Words: gram$ + <number>\n    Words: how much ... weigh\n    Unless: on mars"
    own = read_templates(f'def f(grams):\n    """Weight.\n\n    {fields}\n    """')
    assert own[0].offer == "f(grams=3): Weight."
    questions = ["5 grams", "How much does it weigh?", "5 grammars", "grams", "How much? Weigh it.", "5 grams on Mars"]
    assert [names(question, own) for question in questions] == [["f"], ["f"], [], [], [], []]
