from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from abacist.agent.transcript import Transcript, cut_middle
from abacist.models.messages import Message, size


def turns(lengths, first):
    roles = ["user", "assistant"] if first == "user" else ["assistant", "user"]
    return tuple(Message(role, "w" * length) for pair in lengths for role, length in zip(roles, pair, strict=True))


PAIRS = st.lists(st.tuples(st.integers(1, 5000), st.integers(1, 5000)), max_size=12)


@settings(derandomize=True, deadline=None)
@given(PAIRS, PAIRS, st.integers(700, 8000))
def test_fitting_keeps_the_question_and_the_order_of_turns(history, work, limit):
    preamble = (Message("system", "Be exact."), *turns([(300, 300)], "user"))
    question = Message("user", "q" * 600)
    messages = Transcript(preamble, turns(history, "user"), question, turns(work, "assistant")).fit(limit).messages
    assert size(messages) <= limit
    assert messages[0] == preamble[0] and question in messages
    assert messages[1].role == "user" and all(a.role != b.role for a, b in pairwise(messages))


def test_long_output_keeps_both_ends():
    cut = cut_middle("start" + "x" * 10_000 + "end", 200)
    assert len(cut) <= 200 and cut.startswith("start") and cut.endswith("end") and "characters cut" in cut
