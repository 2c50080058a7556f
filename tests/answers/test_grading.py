import json
import re
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

from abacist.answers import grade
from abacist.errors import InputError

HERE = Path(__file__).parent
LABELLED = (HERE.parent / "data/cases.jsonl", HERE / "misjudged.jsonl")
CASES = [json.loads(line) for file in LABELLED for line in file.read_text().splitlines()]
AWKWARD = [line for line in (HERE / "awkward.txt").read_text().splitlines() if line.startswith(("+", "-"))]
NUMBERS = ["4", "6", "8", "12"]
TRUTHS = ["True, True", "False, False", "True, False", "False, True"]
PHRASES = ["A two-sample z-test", "A paired t-test", "None", "I and II only"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_answers_that_graders_get_wrong(case):
    result = grade(case["response"], case["gold"], case.get("choices"), tolerance=case.get("tolerance", 0))
    assert result.correct is case["correct"]


@pytest.mark.parametrize("line", AWKWARD)
def test_awkward_answers(line):
    gold, reply = line[2:].replace("⏎", "\n").split(" ¦ ")
    result = grade(re.sub("«(.*)»", r"\\boxed{\1}", reply), gold)
    assert result.correct is (line[0] == "+"), result


@pytest.mark.parametrize(
    ("choices", "reply", "chosen"),
    [
        (NUMBERS, "Several look right. In this case, C is the best answer because it fits.", "C"),
        (NUMBERS, "B", "B"),
        (NUMBERS, "A", "A"),
        (NUMBERS, "b", "B"),
        (NUMBERS, "**C.** 8", "C"),
        (NUMBERS, "B\n\nTwo threes make it.", "B"),
        (NUMBERS, r"\boxed{\text{B}}", "B"),
        (NUMBERS, r"\boxed{\textbf{(D) } 12}", "D"),
        (NUMBERS, r"\boxed{B. 6}", "B"),
        (NUMBERS, r"\boxed{x = 6.0}", "B"),
        (NUMBERS, r"\boxed{\sqrt{64}}", "C"),
        (NUMBERS, "The answer is A.", "A"),
        (NUMBERS, "The answer is A because it is smallest.", "A"),
        (NUMBERS, "The answer is (c).", "C"),
        (NUMBERS, "The correct answer is option D: 12.", "D"),
        (NUMBERS, "The answer is 8, which is choice C.", "C"),
        (NUMBERS, "The answer is a multiple of 5, so none fits. It is 12.", None),
        (NUMBERS, "The answer is B, not C.", "B"),
        (NUMBERS, "Answer: B. Option A is too small.", "B"),
        (NUMBERS, "Option A is wrong. Option C is correct.", "C"),
        (NUMBERS, "I choose D.", "D"),
        (NUMBERS, "A careful look shows it is C.", "C"),
        (NUMBERS, "So there are 6 of them.", "B"),
        (NUMBERS, "答案是Ｂ。", "B"),
        (NUMBERS, r"\boxed{B) 8}", "B or C"),
        (NUMBERS, r"\boxed{A, B}", "A or B"),
        (NUMBERS, r"\boxed{A} or \boxed{B}", "A or B"),
        (NUMBERS, "The answer is A or B.", "A or B"),
        (NUMBERS, "The answer is (A) 4 or (B) 6.", "A or B"),
        (NUMBERS, "The answer is B. Or maybe C.", "B or C"),
        (NUMBERS, "It is either B or C.", "B or C"),
        (NUMBERS, r"\boxed{7}", "7"),
        (NUMBERS, "The answer is", None),
        (NUMBERS, "Let us try each.\nA. 4\nB. 6", None),
        (NUMBERS, "It can't be B.", None),
        (NUMBERS, "I don't know.", None),
        (TRUTHS, r"\boxed{\text{False, True}}", "D"),
        (TRUTHS, "The answer is true, false.", "C"),
        (PHRASES, "The answer is a paired t-test.", "B"),
        (PHRASES, r"\boxed{\text{A paired t-test}}", "B"),
        (PHRASES, r"\boxed{None}", "C"),
        (PHRASES, "Answer: I and II only", "D"),
        (PHRASES, "So we should use a paired t-test.", "B"),
        (["1/2", "2/4", "3", "4"], r"\boxed{2/4}", "B"),
        (["−37", "−9", "9", "37"], r"\boxed{-9}", "B"),
        (["2 boxes", "4 boxes", "14,572", "$28"], r"\boxed{14572}", "C"),
        (["a + b", "a - b", "b", "ab"], r"\boxed{b + a}", "A"),
    ],
)
def test_a_choice_is_made_by_letter_or_by_value(choices, reply, chosen):
    right = [letter for letter in "ABCD" if grade(reply, letter, choices).correct]
    assert right == ([chosen] if chosen in ("A", "B", "C", "D") else [])
    assert chosen is None or grade(reply, "A", choices).extracted == chosen


def test_gold_may_be_a_choices_value_or_a_worked_solution():
    assert grade(r"\boxed{D}", "12", NUMBERS).correct
    assert grade("18", "She sells 9 eggs.\n#### 18").correct
    assert grade("0.5", r"Half of 1 is $\boxed{\frac12}$.").correct


@pytest.mark.parametrize(
    ("gold", "choices"),
    [(" ", None), (float("nan"), None), ("#N/A", None), ("E", NUMBERS), ("7", NUMBERS), ("A", ["1"] * 27)],
)
def test_an_unusable_gold_answer_is_an_error(gold, choices):
    with pytest.raises(InputError):
        grade("1", gold, choices)


@pytest.mark.parametrize(
    ("answer", "correct"), [("24.89", True), (r"24.9\%", True), (r"\sqrt{619.5}", True), ("24.91", False)]
)
def test_a_tolerance_is_absolute(answer, correct):
    assert grade(rf"\boxed{{{answer}}}", "24.89", tolerance=0.01).correct is correct


@pytest.mark.parametrize("gold", [18, 18.0, Fraction(36, 2), Decimal("18.00")])
def test_gold_may_be_a_number(gold):
    assert grade("It is 18.", gold).correct
    assert not grade("It is 19.", gold).correct
    assert grade("It is 18.", "B", [4, gold]).correct


@pytest.mark.parametrize(
    ("gold", "worked_out", "as_asked"),
    [
        ("5", "2 + 3 = 5", "2+3"),
        ("18", r"\$18.00", r"\frac{36}{2}"),
        ("1024", "1,024", "2^{10}"),
        ("10", "10", r"\binom{5}{2}"),
        ("2", "x = 2", r"\sum_{k=1}^{2} 1"),
        (r"\frac12", "0.5", "2/4"),
        ("0.5", r"\dfrac{1}{2}", r"\sin 30^\circ"),
        (r"2\sqrt3", r"\sqrt{3} \cdot 2 \text{ cm}", r"\sqrt{12}"),
        (r"\frac{\sqrt3}{3}", r"\sqrt{3}/3", r"\frac{1}{\sqrt3}"),
        ("x^2+2x+1", "1 + 2x + x^2", "(x+1)^2"),
        ("(x-1)(x+1)", "(1+x)(x-1)", "x^2-1"),
        ("2x+2", "2+2x", "2(x+1)"),
        (r"\frac{x}{2}", "0.5x", r"\frac{x^2}{2x}"),
        ("x = 3", "3", "2x+1=7"),
        ("y = 2x+3", "y = 3+2x", "2y = 4x+6"),
        ("x > 3", r"(3, \infty)", "2x > 6"),
        (r"(-\infty,-1]\cup[1,\infty)", r"x \le -1 \text{ or } x \ge 1", r"|x| \ge 1"),
        ("(1, 2)", "x = 1, y = 2", "(3-2, 2)"),
        ("3, -1", "-1, 3", r"1 \pm 2"),
    ],
)
def test_strict_grading_wants_the_answer_worked_out(gold, worked_out, as_asked):
    assert grade(rf"\boxed{{{worked_out}}}", gold, strict=True).correct
    assert grade(rf"\boxed{{{as_asked}}}", gold).correct
    assert not grade(rf"\boxed{{{as_asked}}}", gold, strict=True).correct
