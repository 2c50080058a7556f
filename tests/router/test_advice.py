import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies
from safetensors.numpy import save_file

from abacist.errors import InputError
from abacist.router import Advice, advise
from abacist.router.features import read
from abacist.router.network import SHIPPED, load_network

CHOOSE = "\n\nA. {}\nB. {}\nC. {}\nD. {}\n\nGive the letter of the right choice."


@pytest.mark.parametrize(
    ("question", "has_tables", "choice"),
    [
        ("Why is the determinant of a singular matrix zero?", False, "text"),
        ("Prove that there is no largest prime.", False, "text"),
        ("What does a confidence interval mean?", True, "text"),
        ("Qu'est-ce qu'une matrice ?", False, "text"),
        (
            "Which holds for every field?" + CHOOSE.format("It is finite", "It is a ring", "It is open", "None"),
            False,
            "text",
        ),
        ("What is the IRR of -1000, 300, 400, 500, 600?", False, "code"),
        ("Ann has 12 pens and gives Bo a third of them. How many has she left?", False, "code"),
        ("小红有 12 支笔，用掉了 5 支。她还剩多少支？", False, "code"),
        ("Plot the price against the area.", True, "code"),
        ("x² − 5x + 6 = 0", False, "solve"),
        (r"Evaluate $\int_0^1 x e^{x} \, dx$.", False, "solve"),
        ("Can you solve 3(x - 2) = 2x + 7 for me?", True, "solve"),
        ("Which region had the highest total sales in 2023?", True, "sql"),
    ],
)
def test_plain_questions(question, has_tables, choice):
    assert advise(question, has_tables=has_tables).choice == choice


@pytest.mark.parametrize(
    ("question", "has_tables", "choice"),
    [
        ("If 2x + 1 = 7, what is the value of x^2 + 3?" + CHOOSE.format(9, 12, 15, 18), False, "code"),
        ("How many penguins are there on each island?", True, "sql"),
    ],
)
def test_close_calls_get_the_right_advice_or_none(question, has_tables, choice):
    assert advise(question, has_tables=has_tables).choice in (choice, None)


@pytest.mark.parametrize(
    "question",
    [
        "",
        " \n",
        "미분이란 무엇인가요?",
        "उसके पास 5 सेब हैं और वह 3 खाता है।",
        "اشرح x^2 + y^2 = 1",
        "Τι είναι η παράγωγος;",
        "🙂",
    ],
)
def test_no_advice_on_what_it_cannot_read(question):
    assert advise(question) == advise(question, has_tables=True) == Advice(None, 0.0)


@pytest.mark.parametrize("question", ["and the other one?", "Which region had the highest total sales?"])
def test_no_advice_on_what_needs_context(question):
    advice = advise(question)
    assert advice.choice is None and advice.confidence > 0


@settings(max_examples=150, derandomize=True, deadline=None)
@given(strategies.text(strategies.characters() | strategies.sampled_from("\ud800 \n?.A)(x=1$\\")))
def test_any_text_gets_a_confidence_and_never_sql_without_tables(text):
    advice = advise(f"How many orders are there? {text}")
    assert advice.choice != "sql" and 0 <= advice.confidence <= 1


def test_spelling_and_layout_do_not_matter():
    assert read(r"Solve $x^2 \le 3 \cdot 4$") == read("SOLVE x² ≤ 3×4") == read("\ufeffsolve ｘ**2 <= 3*4")
    assert read("Which?" + CHOOSE.format(1, 2, 3, 4).replace("\n", "\r\n")) == read("Which? (A) 1 (B) 2 (C) 3 (D) 4")


def test_a_question_is_read_in_three_parts():
    parts = read("Take a set. Is it open? Be brief.\nA. yes\nB. no\n\nGive the letter.")
    assert [" ".join(token.form for token in part) for part in parts] == [
        "take a set . be brief .",
        "is it open ?",
        "yes ¦ no",
    ]


def test_only_the_ends_of_a_long_question_are_read():
    question = "Find the mean of these numbers: " + "12, 7, " * 15_000
    assert sum(map(len, read(question))) < 3000
    assert advise(question).choice == "code"


def test_advice_needs_no_torch():
    script = "import sys, abacist.router; abacist.router.advise('2 + 2'); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_shipped_weights_are_small_and_say_what_made_them():
    assert SHIPPED.stat().st_size < 1_000_000
    assert load_network().command.startswith("abacist train router")


def test_bad_weights_are_refused(tmp_path):
    shipped = load_network()
    (tmp_path / "words").write_text("not weights")
    save_file({"w": np.zeros(1)}, tmp_path / "other")
    save_file({"w": np.zeros(1)}, tmp_path / "newer", {"router_version": "99"})
    replace(shipped, vocabulary=["a"]).save(tmp_path / "shape")
    replace(shipped, weights={name: array * np.nan for name, array in shipped.weights.items()}).save(tmp_path / "nan")
    causes = {
        "missing": "No such file",
        "words": "Can't use",
        "other": "not the router's",
        "newer": "Upgrade Abacist",
        "shape": "wrong shape",
        "nan": "aren't numbers",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            advise("2 + 2", weights=tmp_path / name)


def test_weights_of_format_1_open(tmp_path):
    layout = {"embedding": (4, 32), "filters.weight": (96, 192), "filters.bias": (192,), "hidden.bias": (64,)}
    layout |= {"hidden.weight": (613, 64), "output.weight": (64, 4)}
    weights = {name: np.zeros(shape, "f2") for name, shape in layout.items()}
    weights["output.bias"] = np.array([0, 0, 9, 0], "f2")
    save_file(weights, tmp_path / "v1", {"router_version": "1", "vocabulary": "why not", "command": "by hand"})
    assert advise("why not", weights=tmp_path / "v1") == Advice("solve", 1.0)
