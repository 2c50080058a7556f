import contextlib
import importlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abacist.answers import equality, grade, same_answer, structures
from abacist.answers.expressions import UnreadableError, read_expression

seeded = settings(derandomize=True, deadline=None, max_examples=60)
PIECES = [*"{}()[]$\\.,=-+^<%/ 012Axe", r"\frac", r"\sqrt", r"\pm", r"\text{", " or ", r"\cup", r"\infty"]
scraps = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@seeded
@given(st.integers())
def test_an_integer_equals_its_spellings_and_not_its_neighbour(n):
    assert all(same_answer(form, str(n)) for form in (f"{n:,}", f"{n}.00", f"x = {n}", rf"\frac{{{2 * n}}}{{2}}"))
    assert not same_answer(f"{n + 1:,}", str(n))


@seeded
@given(st.lists(st.fractions(-99, 99, max_denominator=9), min_size=2, max_size=4, unique=True))
def test_order_matters_in_a_tuple_and_not_in_a_list(values):
    forward, backward = (", ".join(map(str, order)) for order in (values, values[::-1]))
    assert same_answer(forward, backward)
    assert not same_answer(f"({forward})", f"({backward})")
    assert not same_answer(forward, str(values[0]))


@settings(seeded, max_examples=300)
@given(scraps, scraps)
def test_any_two_texts_get_the_same_verdict_either_way_round(a, b):
    assert same_answer(a, b) is same_answer(b, a)
    assert grade(rf"\boxed{{{a}}}", "B", [b, "1", a]).correct in (True, False)


def test_endless_work_is_wrong_and_holds_up_no_other_thread(monkeypatch):
    monkeypatch.setattr(equality, "TIMEOUT_SECONDS", 2)
    with ThreadPoolExecutor(4) as threads:
        endless = threads.submit(same_answer, r"\binom{10^{9}}{10^{8}}", "1")
        others = [threads.submit(same_answer, rf"\sqrt{{{n * n}}}", str(n)) for n in range(12)]
    assert not endless.result()
    assert all(other.result() for other in others)


@pytest.mark.parametrize(
    "text", ["1.50", "2e3", "1,000x", r"12.5\%", r"\gcd(4,6)", "f(2)", r"\sum_{k=1}^{3} k", "__import__('os')", "x_1"]
)
def test_no_text_reaches_sympys_own_parser(monkeypatch, text):
    importlib.import_module("sympy.physics.units")  # which parses its own names as it loads
    parsed = []
    monkeypatch.setattr("sympy.parsing.sympy_parser.eval_expr", lambda code, *_: parsed.append(code))
    with contextlib.suppress(UnreadableError):
        read_expression.__wrapped__(text)
    structures.matches(f"x < {text}", "x < 1", 0)
    assert parsed == []


@settings(seeded, max_examples=15)
@given(st.integers(1, 10**9), st.integers(1, 1000), st.sampled_from("+-"))
def test_a_bend_is_found_wherever_it_is(offset, divisor, sign):
    line = rf"\frac{{x}}{{{divisor}}} {sign} {offset}"
    assert not same_answer(f"|{line}|", line)
    assert not same_answer(f"|{line}|", f"-({line})")
    assert same_answer(f"|{line}|", rf"\sqrt{{({line})^2}}")


@pytest.mark.parametrize("word", ["万", " million"])
def test_a_number_with_endless_scales_is_only_wrong(word):
    assert not same_answer("1" + word * (1900 // len(word)), "7")
