import pytest

from abacist.agent.arithmetic import looks_guessed, strays_from


@pytest.mark.parametrize(
    ("question", "reply", "guessed"),
    [
        ("What is 2 + 2?", "It is 4.", False),
        ("12 boxes of 5000 nails?", "12 × 5,000 = 60,000", False),
        ("Who proved it?", "Wiles did.", False),
        ("What is 4321 × 987?", "\\boxed{4{,}264{,}827}", True),
        ("What is the root of 7?", "It is about 2.65.", True),
        ("Is 1234577 prime?", "Yes.", True),
        ("det [[1,2,3],[4,5,6],[7,8,10]]", "\\boxed{-3}", True),
        ("３７×９１是多少？", "是３３６７。", True),
    ],
)
def test_looks_guessed(question, reply, guessed):
    assert looks_guessed(question, reply) is guessed


def test_a_number_from_earlier_in_the_chat_is_no_guess():
    assert not looks_guessed("Say it again.", "It was 4264827.", ["<RESULT>4264827</RESULT>"])


@pytest.mark.parametrize(
    ("answer", "output", "strays"),
    [
        ("24.89%", "0.248883356", False),
        ("1,199.10", "1199.1010503", False),
        ("1200.55", "1199.1010503", True),
        ("4264828", "4264827", True),
        ("12", "7", False),
        ("9" * 5000, "9" * 5000, False),
    ],
)
def test_strays_from(answer, output, strays):
    assert strays_from(answer, [output]) is strays
