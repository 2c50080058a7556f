"""What a model is taught: made-up problems, and a data set's as they are said."""

import json
import random
import re

import pytest

from abacist import solve
from abacist.errors import InputError
from abacist.words.learning.course import choose_examples
from abacist.words.learning.datasets import training_examples
from abacist.words.learning.example import Example
from abacist.words.learning.generating import generate
from abacist.words.learning.mentions import find_mentions, with_other_numbers
from abacist.words.learning.shapes import as_said
from abacist.words.replies import read_translation


def record(text, equation, *answers):
    return {"original_text": text, "equation": equation, "ans": list(answers)}


def save(path, *records):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\ufeff" + json.dumps(records, indent=1).replace("\n", "\r\n"), encoding="utf-8")


def test_made_up_problems_are_whole_and_their_replies_can_be_read():
    rng = random.Random(0)
    for number in range(500):
        example = generate(rng)
        assert not re.search(r"[\[\]{}|@]", example.text + example.reply)
        translation = read_translation(example.reply)
        assert translation.equations == ["; ".join(example.equations)]
        assert tuple(translation.meanings.values()) == example.meanings
        assert set(re.findall("[xyz]", translation.equations[0])) == set(translation.meanings)
        if number < 40:
            assert solve(example.equations, method="steps", timeout=60).status != "invalid"


def test_mentions():
    text = "Twice forty-two is $1,200.50, or .5 of 7.5 % of two-thirds of half of 3/4."
    said = ["2", "42", "1200.50", "0.5", "7.5%", "(2/3)", "(1/2)", "(3/4)"]
    assert [mention.maths for mention in find_mentions(text)] == said


@pytest.mark.parametrize(
    ("text", "gold", "said"),
    [
        ("A is 3 less than twice B. They make 39.", "m+n=39.0 ; 2.0*m-n=3.0", "x = 2y - 3; x + y = 39"),
        ("A is 9 years younger than B. They make 41.", "m+n=41 ; m-n=9", "x = y - 9; x + y = 41"),
        ("A is five times B. In 12 years, thrice.", "m-3*n=3*12-12;m-5*n=0", "x = 5y; x + 12 = 3(y + 12)"),
        ("$900 at 4% and 6% gave $50.", "0.01*6*m+0.01*4*n=50;n+m=900", "x + y = 900; 4%x + 6%y = 50"),
        ("Add 65% to 12 l of 20% for 38%.", "65*m-38*m=38*12-12*20", "65%x + 12*20% = 38%(x + 12)"),
        ("No shape has 3, 4, 5, 6 and 7.", "3.0*m*4=5+6/7", "3x*4 = 5 + 6/7"),
    ],
)
def test_equations_are_written_as_they_are_said(text, gold, said):
    assert "; ".join(as_said(gold.split(";"), text)) == said


def test_other_numbers_change_the_text_and_the_equations_alike():
    text = "Of ${:,}, part earned {}% and three parts 2%. It made ${} with the {}%."
    example = Example(text.format(15000, 6, "70.50", 6), ("x + y = 15000", "6%x + 3*2%y = 70.50"))
    totals = set()
    for seed in range(30):
        other = with_other_numbers(example, random.Random(seed))
        total, rate, gain = re.fullmatch(r"x \+ y = (\d+000); (\d+)%x \+ 3\*2%y = (.+)\n", other.reply).groups()
        assert other.text == text.format(int(total), rate, gain, rate)
        totals.add(total)
    assert len(totals) > 5


def test_a_seed_fixes_the_examples_and_little_data_is_not_learnt_by_heart():
    data = [Example("A number is one.", ("x = 1",))]
    examples = choose_examples(data, 100, seed=1)
    assert examples == choose_examples(data, 100, seed=1) != choose_examples(data, 100, seed=2)
    assert (len(examples), examples.count(data[0])) == (100, 5)


def test_problems_of_any_held_out_split_are_left_out(tmp_path):
    kept = record("Tom 's 4 pens cost $ 8 -LRB- in all -RRB- .", "4.0*m=8.0", 2)
    same_words, same_numbers = record("Twice it is 6 .", "2*m=6", 3), record("It and 5 make 7 .", "m+5=7", 2)
    save(tmp_path / "a" / "trainset.json", kept, same_words, same_numbers)
    save(tmp_path / "b" / "TrainSet.json")
    save(tmp_path / "b" / "testset.json", record("twice it is 6", "m=3"), record("Seven less five ?", "m=7.0-5.0", 2.0))
    assert training_examples([tmp_path]) == [Example("Tom's 4 pens cost $8 (in all).", ("4x = 8",))]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[", "not JSON"),
        ("{}", "list of problems"),
        ("[]", "no problem"),
        ('[{"original_text": "A"}]', "problem 1: it needs"),
        *(
            (json.dumps([record("A", equation)]), "problem 1: ")
            for equation in ("m+1", "3=3", "2m=4", "m=open(n)", "m=9**9**9", "m=1/0", "m=" + "-" * 400 + "1")
        ),
    ],
)
def test_bad_data_names_its_fault(tmp_path, content, cause):
    (tmp_path / "mine.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        training_examples([tmp_path / "mine.json"])


def test_training_data_in_another_encoding(tmp_path):
    row = {"original_text": "A café sells 3 teas for 12 euros. What does one cost?", "equation": "3*x=12", "ans": [4]}
    (tmp_path / "trainset.json").write_text(json.dumps([row], ensure_ascii=False), encoding="cp1252")
    with pytest.raises(InputError, match="--encoding"):
        training_examples([tmp_path])
    assert "café" in training_examples([tmp_path], "cp1252")[0].text
