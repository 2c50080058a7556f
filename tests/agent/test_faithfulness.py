import pytest

from abacist.agent.faithfulness import discrepancy
from abacist.agent.housekeeping import is_housekeeping
from abacist.models import Message

WORK = "What is the rate, from 6 and 7, or 36?\n0.248883\n[1.4142135623730951, 2.5e-07]"


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("42", {"answer": 42.0, "a": 6, "confidence": 0.93, "steps": [{"step": 1, "text": "Multiply."}]}),
        ("42 apples", {"count": 42, "unit": "apples"}),
        ("42", {"summary": "There are 42 of them.", "confidence": 1}),
        ("$1,234.50", {"price": 1234.5, "currency": "USD"}),
        ("24.89%", {"rate": 0.2489}),
        ("24.89%", {"rate": 0.248883, "percent": 24.89}),
        ("24.89%", {"answer": "24.89 %", "why": ""}),
        ("\\frac{1}{3}", {"p": 0.3333}),
        ("\\frac{1}{3}", {"numerator": 1, "denominator": 3}),
        ("\\sqrt{2}", {"length": 1.41421}),
        ("x = -2 or x = 3", {"roots": [3, -2], "count": 2}),
        ("x = 1/2, y = 4", {"x": 0.5, "y": 4}),
        ("(2, -1)", {"x": 2, "y": -1}),
        ("mean 5.5, median 4", {"median": 4, "mean": 5.5}),
        ("3x^2 + 2", {"derivative": "3*x**2 + 2", "degree": 2}),
        ("12 m", {"length": 12, "unit": "metres"}),
        ("2.5 \\times 10^{-7}", {"value": 2.5e-07}),
        ("No", {"is_prime": False, "factor": 7}),
        ("B", {"choice": "B", "why": "It is largest."}),
        (None, {"topic": "Rates", "explanation": "A rate is a ratio."}),
        ("No solution", {"roots": []}),
        (str(2**100), {"n": 2**100}),
    ],
)
def test_json_that_holds_the_answer_is_taken(answer, value):
    assert discrepancy(value, answer, WORK) is None


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("42", {"answer": 36, "explanation": "6 times 7 is 42"}),
        ("42", {"total": "36", "explanation": "It is 42"}),
        ("42", {"answer": "about 420", "n": 42}),
        ("42", {"total": -42}),
        ("42", {"total": 42, "median": 19.5}),
        ("42", {"summary": "There are 42.5 of them."}),
        ("42", {}),
        (None, {"answer": 36}),
        ("397.8", {"total": 398}),
        ("24.89%", {"rate": 24.8912}),
        ("\\frac{1}{3}", {"p": 3}),
        ("x = -2 or x = 3", {"roots": [2, 3]}),
        ("x = 2, y = 4", {"x": 4, "y": 2}),
        ("3x^2 + 2", {"derivative": "3x^2 - 2"}),
        ("No", {"is_prime": True}),
        ("B", {"answer": "C", "why": "Not B"}),
        (str(2**100), {"n": 2**100 + 1}),
    ],
)
def test_json_that_says_something_else_is_refused(answer, value):
    assert discrepancy(value, answer, WORK)


@pytest.mark.parametrize(
    ("system", "user", "expected"),
    [
        ("", "### Task:\nGenerate a concise, 3-5 word title summarizing the chat history.\nUSER: Solve 2*3", True),
        ("", "### Task:\nGenerate 1-3 broad tags categorizing the main themes of the chat history.\n…", True),
        ("", "### Task:\nSuggest 3-5 relevant follow-up questions for this conversation.\n…", True),
        ("", "Provide a concise, 5-word-or-less title for the conversation.\n\nUser: What is 6*7?", True),
        ("", "User: What is 6*7?\nAI: 42\n\nWrite a short title for the chat above.", True),
        ("You are a helper. Generate a short title based on the user's first message.", "What is 6*7?", True),
        ("", "请为以上对话生成一个标题", True),
        ("", "A library has 120 titles. Give the number left after 7 are lent.", False),
        ("", "Give this chat a title and calculate 17% of 2,340.", False),
        ("", "Create a plot of this chat's data with the title Sales.", False),
        ("", "### Task:\nRespond to the user query using the provided context.\nWhat is 6*7?", False),
        ("Answer the user's message and suggest follow-up questions.", "What is 6*7?", False),
    ],
)
def test_a_chat_programs_own_requests_are_told_from_questions(system, user, expected):
    assert is_housekeeping([*[Message("system", system)] * bool(system), Message("user", user)]) is expected
